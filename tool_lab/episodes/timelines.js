// Draws the tasks that task_list.py wrote, and the timeline of each trial that is open.
const SIGNS = { passed: "✓", failed: "✗", unjudged: "?" };
const MENUS = { run: "run", verdict: "verdict", kind: "fault", tool: "tool" };
const episodes = data.tasks.flatMap((task) => task.trials.map((trial) => Object.assign(trial, { task })));
const everyEpisode = [...episodes, ...data.rest];
const everyFault = everyEpisode.flatMap((episode) => episode.faults);
const ids = data.tasks.map((task) => task.id);

fillMenu("run", everyEpisode.map((episode) => episode.run));
fillMenu("verdict", Object.keys(SIGNS));
fillMenu("kind", everyFault.map(([kind]) => kind).sort());
fillMenu("tool", everyFault.flatMap(([, ...tools]) => tools).sort());

const keyOf = (episode) => [episode.run, texts[episode.task.id], episode.number]
  .map((part) => String(part).replace(/[%,:]/g, encodeURIComponent)).join(":");
const openKeys = () => new Set(element("open").value.split(",").filter(Boolean));
const nameOf = (episode) => `${element("run") ? `${episode.run}, trial` : "Trial"} ${episode.number}`;

// The fault and the tool must be those of one fault. A refusal fails nothing, so it must be asked for.
const faultsThatFit = (episode, { kind, tool }) => episode.faults.filter(([own, ...tools]) => (
  (kind ? own === kind : own !== "refused") && (!tool || tools.includes(tool))));
const fitsMenus = (episode, filters) => (!filters.run || episode.run === filters.run)
  && (!filters.verdict || episode.verdict === filters.verdict)
  && (!(filters.kind || filters.tool) || faultsThatFit(episode, filters).length > 0);

function textsOf(episode) {
  const ofEvent = ([, label, text, result, , sides]) => [label, text, result, ...(sides ?? []).flat().map(([line]) => line)];
  const { id, request, demands } = episode.task;
  return (episode.texts ??= [id, request, ...demands, ...episode.events.flatMap(ofEvent)]);
}

function side(title, lines) {
  const drawn = lines.map(([line, isMarked]) => make("code", "", isMarked ? make("mark", "", longText(line, Infinity)) : longText(line)));
  return make("div", "", make("p", "note", title), ...(lines.length ? drawn : [make("i", "", "nothing")]));
}

function entry([style, label, text, result, , sides]) {
  const isCall = /write|aside/.test(style);
  return make(
    "li", style, make("b", "", texts[label]), " ",
    text && make(isCall ? "code" : "span", "", longText(text, style === "whole" ? Infinity : SHORT)),
    sides && make("div", "sides", side("Expected", sides[0]), side("Actual", sides[1])),
    result && make("p", "note", "→ ", longText(result, SHORT / 3)),
  );
}

function column(episode) {
  const timeline = make("ol", "timeline", ...episode.events.map(entry));
  timeline.tabIndex = 0;
  const title = make("h4", episode.verdict, `${SIGNS[episode.verdict]} ${nameOf(episode)}: ${episode.verdict}`);
  return { timeline, node: make("div", "", title, timeline) };
}

// Scrolls a timeline within its own box, and leaves the page where it is.
function reveal(timeline, position) {
  const target = timeline.children[position];
  if (target) timeline.scrollTop = target.offsetTop - timeline.clientHeight / 3;
}

function fill(details, episode, filters) {
  const passing = episode.task.trials.filter((trial) => trial.verdict === "passed" && episode.verdict !== "passed");
  const other = passing.find((trial) => trial.run === episode.run) ?? passing[0];
  const own = column(episode);
  const beside = other && column(other);
  function line(position) { // Brings an event into view, beside the passing trial's call for it.
    reveal(own.timeline, position);
    const wanted = episode.events[position][4];
    const partner = other && wanted >= 0 ? other.events.findIndex((event) => event[4] === wanted) : -1;
    if (beside) reveal(beside.timeline, partner >= 0 ? partner : other.events.length - 1);
  }
  const faults = [...episode.events.keys()].filter((position) => /fault|unjudged/.test(episode.events[position][0]));
  const labelOf = (position) => texts[episode.events[position][1]];
  const jumps = faults.map((position) => make("li", "", button(labelOf(position), () => {
    line(position);
    moveTo(own.timeline.children[position], false);
    own.timeline.children[position].scrollIntoView({ block: "nearest" });
  })));
  details.append(make(
    "div", "opened",
    episode.isDisputed && make("p", "note", "The log's own reward passes this episode."),
    make("p", "note", "What the case asks"),
    make("ul", "demands", ...episode.task.demands.map((demand) => make("li", "", longText(demand)))),
    jumps.length && make("p", "note", "Go to"),
    jumps.length && make("ul", "jumps", ...jumps),
    make("div", beside ? "columns two" : "columns", own.node, beside?.node),
  ));
  const isSought = (position) => labelOf(position).includes(filters.kind) && labelOf(position).includes(filters.tool);
  if (faults.length) line(faults.find(isSought) ?? faults[0]);
}

function trialItem(episode, filters) {
  const failing = faultsThatFit(episode, {}).map(([kind, tool]) => `${kind} ${tool}`.trim());
  const cause = episode.verdict === "unjudged" ? texts[episode.events.at(-1)[1]] : [...new Set(failing)].join(", ");
  const title = make("b", episode.verdict, `${SIGNS[episode.verdict]} ${nameOf(episode)}`);
  const details = make("details", "episode", make("summary", "", title, ` ${cause || episode.verdict}`));
  details.fill = () => details.children.length > 1 || fill(details, episode, filters);
  details.open = openKeys().has(keyOf(episode));
  details.firstChild.addEventListener("click", (event) => {
    event.preventDefault();
    const keys = openKeys();
    details.open = !details.open;
    keys[details.open ? "add" : "delete"](keyOf(episode));
    element("open").value = [...keys].join(",");
    writeAddress();
    if (details.open) details.fill();
  });
  return details;
}

function taskItem([task, matching], filters) {
  const { passed = 0, failed = 0, unjudged = 0 } = task.verdicts;
  const score = `${figure(passed)} of ${plural(passed + failed + unjudged, "trial")} passed${unjudged ? `, ${figure(unjudged)} unjudged` : ""}`;
  const signs = task.trials.map((trial) => Object.assign(make("span", trial.verdict, SIGNS[trial.verdict]), { title: `${nameOf(trial)}: ${trial.verdict}` }));
  return make(
    "li", "task",
    make("h3", "", `Task ${texts[task.id]} `, make("span", "note", score), " ", make("span", "signs", ...signs)),
    make("p", "request", longText(task.request)),
    ...matching.map((episode) => trialItem(episode, filters)),
  );
}

// The true count needs the episodes that the page left out, of which it has no text.
function countLine(filters, { found, unsure, label, hint }) {
  const sum = (rows, each = () => 1) => rows.reduce((total, row) => total + (row.count ?? 1) * each(row), 0);
  const absent = data.rest.filter((row) => fitsMenus(row, filters));
  const counted = label ? found : [...found, ...absent];
  const named = Object.keys(MENUS).filter((id) => filters[id]).map((id) => `${MENUS[id]} ${filters[id]}`);
  const unknown = label ? sum(absent) : 0;
  let line = `${unknown || unsure ? "At least " : ""}${figure(sum(counted))} of ${plural(sum(everyEpisode), "episode")} match`
    + ` (${[...named, label].filter(Boolean).join(", ") || "no filter"})`;
  if (filters.kind || filters.tool) {
    line += `, with ${plural(sum(counted, (row) => faultsThatFit(row, filters).length), "such fault")}`;
    const passedOver = sum(counted, (row) => faultsThatFit(row, filters).filter(([, , wanted]) => wanted && wanted === filters.tool).length);
    if (passedOver) line += `, in ${figure(passedOver)} of which another tool was called in its place`;
  }
  return `${line}.${sum(counted) > found.length ? ` This page holds ${figure(found.length)} of them.` : ""}`
    + (unknown ? ` ${figure(unknown)} more are not on this page and were not searched.` : "") + (hint ?? "");
}

filteredList((filters, most) => {
  const searched = search(episodes.filter((episode) => fitsMenus(episode, filters)), ids, (episode) => episode.task.id, textsOf);
  const tasks = new Map();
  for (const episode of searched.found) (tasks.get(episode.task) ?? tasks.set(episode.task, []).get(episode.task)).push(episode);
  const keys = openKeys();
  const isShown = ([, matching], position) => position < most || matching.some((episode) => keys.has(keyOf(episode)));
  const shown = [...tasks].filter(isShown);
  element("list").replaceChildren(...shown.map((task) => taskItem(task, filters)));
  for (const details of element("list").querySelectorAll("details[open]")) details.fill();
  element("count").textContent = countLine(filters, searched);
  return shown.length < tasks.size;
});
