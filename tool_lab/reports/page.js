// Filters the errors. It only reads and hides rows, so no user's text is ever parsed as HTML.
const PAGE = 50;
const [method, outcome, text, count, more] =
  ["method", "outcome", "text", "count", "more"].map((id) => document.getElementById(id));
const fold = (words) => words.normalize("NFC").toLowerCase();
const rows = [...document.querySelectorAll("#errors li")].map((item) => ({
  item,
  words: fold([...item.children].map((part) => part.textContent).join("\n")),
}));
let limit = PAGE;

function show() {
  const wanted = fold(text.value.trim());
  let found = 0;
  for (const { item, words } of rows) {
    const fits = (!method.value || item.dataset.method === method.value)
      && (!outcome.value || item.dataset.outcome === outcome.value)
      && words.includes(wanted);
    item.hidden = !fits || ++found > limit;
  }
  count.textContent = `${found} of ${rows.length} match`
    + (found > limit ? `; the first ${limit} are shown.` : ".");
  more.hidden = found <= limit;
}

for (const control of [method, outcome, text]) {
  for (const event of ["input", "change"]) {
    control.addEventListener(event, () => { limit = PAGE; show(); });
  }
}
more.addEventListener("click", () => { limit += 4 * PAGE; show(); });
show();
