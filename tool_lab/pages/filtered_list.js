// What every report's list shares: its texts, the search, the filters, the address and the print.
// Users' text only ever goes into text nodes, never into HTML.
const PAGE = 50;
const SHORT = 450; // A longer text is shown in part until the reader asks for the rest.
const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const { texts } = data;
const cutTexts = new Set(data.cut);
const controls = [...element("filters").querySelectorAll("select, input")];
const figure = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

function make(name, style, ...children) {
  const node = document.createElement(name);
  if (style) node.className = style;
  node.append(...children.filter(Boolean));
  return node;
}

function button(label, action) {
  const node = make("button", "link", label);
  node.type = "button";
  node.addEventListener("click", action);
  return node;
}

function moveTo(node, scroll = true) {
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus({ preventScroll: true });
  if (scroll) node.scrollIntoView();
}

function fillMenu(id, names) {
  for (const name of new Set(names)) if (name) element(id)?.add(new Option(name, name));
}

const fold = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "")
  .replace(/[‘’‚`]/g, "'").replace(/[“”„«»]/g, '"').replace(/\s+/g, " ");
const folded = [];
const foldedText = (number) => (folded[number] ??= fold(texts[number]));

// Words in any order, and "a phrase" as it stands. Quotes around a word are not part of it.
function searchTerms() {
  const typed = fold(element("text").value.trim());
  const terms = (typed.match(/"[^"]*"|[^ "]+/g) ?? []).map((term) => term.replace(/^["']+|["']+$/g, ""));
  return terms.some(Boolean) ? terms.filter(Boolean) : [typed].filter(Boolean);
}

// Searches the `rows` that fit the menus. If what was typed is one of the `ids`, it means that id.
// `unsure` counts the rows that might match in a part of a text that the page does not hold.
function search(rows, ids, idOf, textsOf) {
  const typed = element("text").value.trim();
  if (!typed) return { found: rows, unsure: 0 };
  const isId = (text) => ids.some((id) => foldedText(id) === text);
  const wanted = [fold(typed), fold(typed).replace(/^task /, "")].find(isId);
  if (wanted) {
    const found = rows.filter((row) => foldedText(idOf(row)) === wanted);
    return { found, unsure: 0, label: `id ${wanted}`, hint: " To search the texts for it, put it in quotes." };
  }
  const terms = searchTerms();
  const found = [];
  let unsure = 0;
  for (const row of rows) {
    const numbers = textsOf(row);
    if (terms.every((term) => numbers.some((number) => foldedText(number).includes(term)))) found.push(row);
    else if (numbers.some((number) => cutTexts.has(number))) unsure += 1;
  }
  const hint = unsure ? ` In ${figure(unsure)} more, a text is cut, and its rest was not searched.` : "";
  return { found, unsure, label: `words “${typed}”`, hint };
}

// A text by its number. A long one opens on request, or by itself if a sought word is in its rest.
function longText(number, short = SHORT) {
  const text = texts[number];
  const start = [...text.slice(0, short + 1)].slice(0, -1).join("");
  const hides = (term) => foldedText(number).includes(term) && !fold(start).includes(term);
  if (text.length <= short * 1.25 || searchTerms().some(hides)) return text;
  const node = make("span", "", `${start}… `, button(`Show all ${figure(text.length)} characters`, () => {
    node.replaceChildren(text);
    moveTo(node, false);
  }));
  return node;
}

const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);
const chosen = () => Object.fromEntries(controls.map((control) => [control.id, valueOf(control)]));
const query = (filters = chosen()) => String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));

// The address is the one record of the place and the filters, as in #the-errors&method=mine, so
// Back, a reload and a shared link all agree. All that is typed in one go is one step of the history.
function writeAddress(isTyping = false) {
  if (`#${query()}` === (location.hash || "#")) return false;
  history[isTyping && history.state?.isTyping ? "replaceState" : "pushState"]({ isTyping }, "", `#${query()}`);
  return true;
}

// `draw(filters, most)` fills the list and its count, and says whether there is more to show.
function filteredList(draw) {
  let limit = PAGE;
  const show = (most = limit) => { element("more").hidden = !draw(chosen(), most); };
  const filtersAlone = () => query({ ...chosen(), open: "" });

  function readAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    const before = filtersAlone();
    for (const control of controls) {
      const value = wanted.get(control.id) ?? "";
      // A link may name what this page lacks, and must then match nothing and not everything.
      if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
      if (control.type === "checkbox") control.checked = wanted.has(control.id);
      else control.value = value;
    }
    if (filtersAlone() !== before) limit = PAGE;
    show();
    if (history.state) return; // This entry was seen before, and the browser returns to its place.
    history.replaceState({}, "");
    const named = [...document.querySelectorAll("section")].find((section) => wanted.has(section.id));
    const listed = element("list").querySelector("details[open] > summary") ?? element("list").closest("section").querySelector("h2");
    const place = named?.querySelector("h2") ?? (query() ? listed : null);
    if (place) moveTo(place);
  }

  function refilter(isTyping) {
    if (!writeAddress(isTyping)) return;
    limit = PAGE;
    show();
  }

  for (const control of controls) {
    for (const event of ["input", "change"]) control.addEventListener(event, () => refilter(control.id === "text"));
  }
  element("clear").addEventListener("click", () => {
    for (const control of controls) control[control.type === "checkbox" ? "checked" : "value"] = "";
    refilter(false);
  });
  element("more").addEventListener("click", () => {
    const shown = element("list").children.length;
    limit = shown + 4 * PAGE;
    show();
    moveTo(element("list").children[shown], false);
  });
  addEventListener("hashchange", readAddress);
  addEventListener("pageshow", (event) => { if (event.persisted) readAddress(); });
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
    show(filtersAlone() ? Infinity : 0);
    if (!query()) element("count").append(" Set a filter to print its rows.");
  });
  addEventListener("afterprint", () => show());
  readAddress();
}
