// Draws the errors that error_list.py wrote.
// A row of `held` has a number for each menu and then for each text; one of `rest`, a count instead.
const MENUS = ["method", "outcome", "expected", "picked", "category"];
const [METHOD, OUTCOME, EXPECTED, PICKED, CATEGORY, ID, COUNT] = [0, 1, 2, 3, 4, 5, 5];
const ids = [...new Set(data.held.map((row) => row[ID]))];

MENUS.forEach((id, column) => {
  const names = [...new Set([...data.held, ...data.rest].map((row) => texts[row[column]]))];
  fillMenu(id, column === METHOD ? names : names.sort());
});

function fitsMenus(row, { method, outcome, expected, picked, category, either }) {
  const is = (column, name) => !name || texts[row[column]] === name;
  return is(METHOD, method) && is(OUTCOME, outcome) && is(CATEGORY, category)
    && ((is(EXPECTED, expected) && is(PICKED, picked)) || (either && is(PICKED, expected) && is(EXPECTED, picked)));
}

function item(row) {
  const [method, outcome, , , , id, request, expected, got, remark, why, earlier] = row;
  return make(
    "li", "error",
    make("p", "note", [outcome, method, id, remark].map((number) => texts[number]).filter(Boolean).join(" · ")),
    earlier && make("blockquote", "", texts[earlier]),
    make("p", "request", longText(request)),
    make("p", "expected", longText(expected)),
    make("p", "got", longText(got)),
    why && make("p", "why", texts[why]),
  );
}

filteredList((filters, most) => {
  // A question to the person is no error, so those rows are a list of their own.
  const isAsked = filters.outcome === "asked";
  const [held, rest] = [data.held, data.rest].map((rows) => rows.filter((row) => (texts[row[OUTCOME]] === "asked") === isAsked));
  const fitting = held.filter((row) => fitsMenus(row, filters));
  const { found, unsure, label, hint } = search(fitting, ids, (row) => row[ID], (row) => row.slice(CATEGORY));
  element("list").replaceChildren(...found.slice(0, most).map(item));

  // The true count needs the rows that the page left out, of which it has the totals and no text.
  const sum = (rows) => rows.reduce((total, row) => total + row[COUNT], 0);
  const byTool = filters.expected || filters.picked;
  const absent = sum(rest.filter((row) => fitsMenus(row, filters)));
  const broad = { ...filters, expected: "", picked: "" };
  const unknown = (label ? absent : 0) + (byTool ? sum(rest.filter((row) => !row[EXPECTED] && fitsMenus(row, broad))) : 0);
  const total = found.length + (label ? 0 : absent);
  const named = MENUS.filter((id) => filters[id]).map((id) => `${id} ${filters[id]}`);
  named.push(filters.either && byTool && "either way round", label);
  element("count").textContent = `${unknown || unsure ? "At least " : ""}${figure(total)} of `
    + `${plural(held.length + sum(rest), isAsked ? "question" : "error")} match`
    + ` (${named.filter(Boolean).join(", ") || "no filter"}); ${figure(Math.min(most, found.length))} shown`
    + (total > found.length ? `, of the ${figure(found.length)} that this page holds.` : ".")
    + (unknown ? ` ${figure(unknown)} more are not on this page and were not searched.` : "") + (hint ?? "");
  return found.length > most;
});
