// Draws and filters the errors. Users' text only ever goes into textContent, never into HTML.
const PAGE = 50;
// A row of `held` has a number for each menu and then for each text; one of `rest`, a count instead.
const MENUS = ["method", "outcome", "expected", "picked", "category"];
const [METHOD, OUTCOME, EXPECTED, PICKED, CATEGORY, ID, COUNT] = [0, 1, 2, 3, 4, 5, 5];
const element = (id) => document.getElementById(id);
const { texts, held, rest } = JSON.parse(element("data").textContent);
const controls = [...MENUS, "either", "text"].map(element).filter(Boolean);
const fold = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "")
  .replace(/[‘’‚`]/g, "'").replace(/[“”„«»]/g, '"').replace(/\s+/g, " ");
const folded = [];
const foldedText = (number) => (folded[number] ??= fold(texts[number]));
const figure = (count) => count.toLocaleString("en");
let limit = PAGE;

MENUS.forEach((id, column) => {
  const names = [...new Set([...held, ...rest].map((row) => row[column]))].filter(Boolean).map((n) => texts[n]);
  for (const name of column ? names.sort() : names) element(id)?.add(new Option(name, name));
});

const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);
const chosen = () => Object.fromEntries(controls.map((control) => [control.id, valueOf(control)]));
const query = () => String(new URLSearchParams(Object.entries(chosen()).filter(([, value]) => value)));

function fitsMenus(row, { method, outcome, expected, picked, category, either }) {
  const is = (column, name) => !name || texts[row[column]] === name;
  return is(METHOD, method) && is(OUTCOME, outcome) && is(CATEGORY, category)
    && ((is(EXPECTED, expected) && is(PICKED, picked)) || (either && is(PICKED, expected) && is(EXPECTED, picked)));
}

// Words in any order, and "a phrase" as it stands. Quotes around a word are not part of it.
function searchTerms(typed) {
  const terms = (typed.match(/"[^"]*"|[^ "]+/g) ?? []).map((term) => term.replace(/^["']+|["']+$/g, ""));
  return terms.some(Boolean) ? terms.filter(Boolean) : [typed].filter(Boolean);
}

function matches(filters) {
  const typed = fold(filters.text.trim());
  const terms = searchTerms(typed);
  const has = (row, term) => row.slice(CATEGORY).some((number) => foldedText(number).includes(term));
  const rows = held.filter((row) => fitsMenus(row, filters) && terms.every((term) => has(row, term)));
  const isExact = (row) => foldedText(row[ID]) === typed;
  return typed ? rows.sort((one, other) => isExact(other) - isExact(one)) : rows;
}

function item(row) {
  const [method, outcome, , , , id, request, expected, got, remark, why, earlier] = row.map((n) => texts[n]);
  const entry = document.createElement("li");
  for (const text of [[outcome, method, id, remark].filter(Boolean).join(" · "), request, expected, got, why]) {
    entry.appendChild(document.createElement("p")).textContent = text;
  }
  if (earlier) {
    const turns = Object.assign(document.createElement("blockquote"), { textContent: earlier });
    entry.firstChild.after(turns);
  }
  return entry;
}

// The true count needs the errors that the page left out, of which it has the totals and no text.
function countLine(filters, matched, shown) {
  const sum = (rows) => rows.reduce((total, row) => total + row[COUNT], 0);
  const named = MENUS.filter((id) => filters[id]).map((id) => `${id} ${filters[id]}`);
  if (filters.either && (filters.expected || filters.picked)) named.push("either way round");
  if (filters.text.trim()) named.push(`words “${filters.text.trim()}”`);
  const absent = sum(rest.filter((row) => fitsMenus(row, filters)));
  const broad = { ...filters, expected: "", picked: "" };
  const unknown = (filters.text.trim() ? absent : 0)
    + (filters.expected || filters.picked ? sum(rest.filter((row) => !row[EXPECTED] && fitsMenus(row, broad))) : 0);
  const total = matched + (filters.text.trim() ? 0 : absent);
  return `${unknown ? "At least " : ""}${figure(total)} of ${figure(held.length + sum(rest))} errors match`
    + ` (${named.join(", ") || "no filter"}); ${figure(shown)} shown`
    + (total > matched ? `, of the ${figure(matched)} that this page holds.` : ".")
    + (unknown ? ` ${figure(unknown)} more are not on this page and were not searched.` : "");
}

function show(most = limit) {
  const filters = chosen();
  const rows = matches(filters);
  element("errors").replaceChildren(...rows.slice(0, most).map(item));
  element("count").textContent = countLine(filters, rows.length, Math.min(most, rows.length));
  element("more").hidden = rows.length <= most;
}

// The address is the one record of the place and the filters, as in #the-errors&method=mine, so
// Back, a reload and a shared link all agree. An entry of the history gets a state once it is seen.
function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const before = query();
  for (const control of controls) {
    const value = wanted.get(control.id) ?? "";
    // A link may name what this page lacks, and must then match nothing and not everything.
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
    if (control.type === "checkbox") control.checked = wanted.has(control.id);
    else control.value = value;
  }
  if (query() !== before) limit = PAGE;
  show();
  if (history.state) return; // On Back, the browser itself returns to where the reader was.
  history.replaceState({}, "");
  const named = [...document.querySelectorAll("section")].find((section) => wanted.has(section.id));
  const heading = (named ?? (query() ? element("the-errors") : null))?.querySelector("h2");
  if (heading) {
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
    heading.scrollIntoView();
  }
}

// All that is typed in one go is one step of the history.
function writeAddress(isTyping) {
  if (`#${query()}` === (location.hash || "#")) return;
  history[isTyping && history.state?.isTyping ? "replaceState" : "pushState"]({ isTyping }, "", `#${query()}`);
  limit = PAGE;
  show();
}

for (const control of controls) {
  for (const event of ["input", "change"]) control.addEventListener(event, () => writeAddress(control.id === "text"));
}
element("clear").addEventListener("click", () => {
  for (const control of controls) control[control.type === "checkbox" ? "checked" : "value"] = "";
  writeAddress(false);
});
element("more").addEventListener("click", () => { limit += 4 * PAGE; show(); });
addEventListener("hashchange", readAddress);
addEventListener("pageshow", readAddress);

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const filters = link.closest("nav") ? query() : ""; // A jump to a heading keeps them.
  const address = [link.hash, filters].filter(Boolean).join("&");
  if (address !== location.hash) location.hash = address;
  else {
    history.replaceState(null, "");
    readAddress();
  }
});

addEventListener("beforeprint", () => {
  show(query() ? Infinity : 0);
  if (!query()) element("count").append(" Set a filter to print its rows.");
});
addEventListener("afterprint", () => show());
readAddress();
