// Filters the failed episodes. Users' text only ever goes into textContent, never into HTML.
const MENUS = ["run", "kind", "tool"];
const element = (id) => document.getElementById(id);
const episodes = [...document.querySelectorAll(".episode")].map((node) => ({
  node, ...Object.fromEntries(MENUS.map((id) => [id, JSON.parse(node.dataset[id])])),
}));

function show() {
  const words = element("text").value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (one) => words.every((word) => (one.text ??= one.node.textContent.toLowerCase()).includes(word));
  const fits = (one) => MENUS.every((id) => !element(id).value || one[id].includes(element(id).value));
  for (const one of episodes) one.node.hidden = !(fits(one) && hasWords(one));
  const shown = episodes.filter((one) => !one.node.hidden).length;
  element("count").textContent = `${shown.toLocaleString("en")} of the ${episodes.length.toLocaleString("en")} on this page match.`;
}

if (episodes.length) {
  for (const id of MENUS) {
    for (const name of [...new Set(episodes.flatMap((one) => one[id]))].sort()) element(id).add(new Option(name, name));
  }
  element("filters").addEventListener("input", show);
  show();
}
