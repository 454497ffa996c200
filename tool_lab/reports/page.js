// Draws and filters the errors. Users' text only ever goes into textContent, never into HTML.
const PAGE = 50;
const MENUS = ["method", "outcome", "expected", "picked"];
const element = (id) => document.getElementById(id);
const { texts, held, rest } = JSON.parse(element("data").textContent);
const controls = [...MENUS, "either", "text"].map(element).filter(Boolean);
const fold = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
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

function fitsMenus(row, { method, outcome, expected, picked, either }) {
  const is = (column, name) => !name || texts[row[column]] === name;
  return is(0, method) && is(1, outcome)
    && ((is(2, expected) && is(3, picked)) || (either && is(3, expected) && is(2, picked)));
}

function fitsWords(row, typed) {
  const id = foldedText(row[4]);
  const within = (word) => row.slice(5).some((number) => foldedText(number).includes(word));
  return typed === id || typed.split(/\s+/).every((word) => word === id || within(word));
}

function item(row) {
  const [method, outcome, , , id, request, expected, got, remark] = row.map((n) => texts[n]);
  const entry = document.createElement("li");
  for (const text of [[outcome, method, id, remark].filter(Boolean).join(" · "), request, expected, got]) {
    entry.appendChild(document.createElement("p")).textContent = text;
  }
  return entry;
}

// The true count needs the errors that the page left out, of which it has the totals and no text.
function countLine(filters, found) {
  const sum = (rows) => rows.reduce((total, row) => total + row[4], 0);
  const named = MENUS.filter((id) => filters[id]).map((id) => `${id} ${filters[id]}`);
  if (filters.either && (filters.expected || filters.picked)) named.push("either way round");
  if (filters.text.trim()) named.push(`words “${filters.text.trim()}”`);
  const absent = sum(rest.filter((row) => fitsMenus(row, filters)));
  const broad = { method: filters.method, outcome: filters.outcome };
  const unknown = (filters.text.trim() ? absent : 0)
    + (filters.expected || filters.picked ? sum(rest.filter((row) => !row[2] && fitsMenus(row, broad))) : 0);
  const total = found + (filters.text.trim() ? 0 : absent);
  return `${unknown ? "At least " : ""}${figure(total)} of ${figure(held.length + sum(rest))} errors match`
    + ` (${named.join(", ") || "no filter"}); ${figure(Math.min(limit, found))} shown`
    + (total > found ? `, of the ${figure(found)} that this page holds.` : ".")
    + (unknown ? ` ${figure(unknown)} more are not on this page and were not searched.` : "");
}

function show() {
  const filters = chosen();
  const typed = fold(filters.text.trim());
  const found = held.filter((row) => fitsMenus(row, filters) && (!typed || fitsWords(row, typed)));
  element("errors").replaceChildren(...found.slice(0, limit).map(item));
  element("count").textContent = countLine(filters, found.length);
  element("more").hidden = found.length <= limit;
}

// The address is the one record of the filters, so Back, a reload and a shared link all agree.
function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = wanted.has(control.id);
    else control.value = wanted.get(control.id) ?? "";
  }
  limit = PAGE;
  show();
}

for (const control of controls) {
  for (const event of ["input", "change"]) {
    control.addEventListener(event, () => {
      const address = `#${new URLSearchParams(Object.entries(chosen()).filter(([, value]) => value))}`;
      if (address === (location.hash || "#")) return;
      history[control.id === "text" ? "replaceState" : "pushState"](null, "", address);
      limit = PAGE;
      show();
    });
  }
}
addEventListener("hashchange", readAddress);
addEventListener("pageshow", readAddress);
element("more").addEventListener("click", () => { limit += 4 * PAGE; show(); });

addEventListener("click", (event) => {
  const address = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (address?.includes("=")) element("the-errors").scrollIntoView();
  else if (address) {
    event.preventDefault(); // A jump to a heading must not wipe the filters from the address.
    element(address.slice(1)).scrollIntoView();
  }
});

let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open])")];
  for (const details of closed) details.open = true;
});
addEventListener("afterprint", () => { for (const details of closed) details.open = false; });
readAddress();
