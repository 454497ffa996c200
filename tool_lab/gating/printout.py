"""The gate's result in words, for a terminal and as Markdown for a pull request."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import cli
from tool_lab.core.wording import amount, cut, listing, p_value, plural, series
from tool_lab.gating.results import Change, Collapse, Figure, GatedMethod, GateResult, Remark
from tool_lab.pages.terminal import block, fitted_table

MOST_CHANGES = 50  # of each kind, since a comment on a pull request has a size limit
MOST_COLLAPSES = 5
RARE = (
    "unanswered",
    "asked",
    "further",
    "state",
    "order",
    "forbidden",
)  # figures that are shown only if they occur
NEW_BASELINE = "If that is meant, make a new baseline."
REMARKS = {
    "unreadable": "{detail}",
    "no_baseline": "There is no baseline to compare with.",
    "lost": "NEW lacks {units} of OLD: {items}. " + NEW_BASELINE,
    "edited": "NEW asks something else than OLD in {units}: {items}. " + NEW_BASELINE,
    "unjudged": "NEW's {name} is unjudged in {units}: {items}. In the first, {detail}. "
    "Play them again, or mend their cases.",
    "not_run": "NEW's {name} never ran {units}: {items}. Play them.",
    "unanswered": "NEW's {name} has no answer to {units}: {items}. For the first: {detail}. "
    "Run the router again.",
    "unreliable": "Over a tenth of {name}'s picks in NEW are unanswered or not on offer. "
    "Mend the run or the tools' names.",
    "lost_method": "NEW did not run {items}. Run it, or choose what is gated with --method.",
    "lost_picks": "OLD's threshold for {name} cannot be applied to a folder of an earlier release. "
    "Run compare.py again for that folder.",
    "no_texts": "The two runs read different files, and without both rows.csv a changed request "
    "cannot be seen. Put rows.csv back.",
    "no_call_judged": "No call of NEW's {name} was judged, since none of its tools counts as a "
    "write. Check --writes, or score it with a --catalog.",
    "other_writes": "Only one of the two runs counts {items} as writing. Score both alike.",
    "under_half": "Only {numbers[0]} of {name}'s {numbers[1]} {unit}s can be compared. "
    "Run the old version on today's {unit}s for a new baseline.",
    "too_small": "{name}'s {detail} rose, and on so few {unit}s ({numbers[0]}) no rise could be "
    "told from chance. Add more, or use --strict.",
    "only_new": "Not compared, since only NEW has them, {units}: {items}.",
    "no_old_answer": "Not compared, since OLD's {name} gave no answer, {units}: {items}.",
    "relabelled": "Both runs are held to NEW's answer, which differs in {units}: {items}.",
    "own_answers": "Each run is held to its own answer in {units}, where NEW's is a tool that OLD "
    "did not have.",
    "new_method": "Not gated, since only NEW has it: {items}.",
    "other_name": "NEW's {name} is compared with OLD's {detail}.",
    "own_thresholds": "Each run judges {name} with its own threshold, which went from "
    "{numbers[0]} to {numbers[1]}.",
    "no_confidence": "In NEW, {name} gives no confidence, so nothing is refused.",
    "other_prices": "Both runs are priced as NEW is. The prices differ: {items}.",
    "never_unchecked": "Neither run lists {items}, so the spelling of --never was not checked.",
    "new_look_ups": "Only NEW has {items}. As look-ups, their calls were not judged; add any that "
    "writes to --writes.",
    "caution": "In NEW: {detail}",
}
COST_CAUSES = {
    "repeats": "a repeated request counts once",
    "left_out": "rows that cannot be compared are left out",
    "answers": "both runs get NEW's answers",
    "prices": "both runs get NEW's prices",
    "threshold": "both runs get OLD's thresholds",
}


def remark_text(remark: Remark, unit: str) -> str:
    name, items, numbers = (
        remark.get("name", ""),
        remark.get("items", []),
        remark.get("numbers", []),
    )
    if remark["kind"] in ("old_threshold", "held_out_thresholds"):
        bounds = [f"threshold, {numbers[0]}", *(f"bound for asking, {n}" for n in numbers[1:])]
        bounds += [f"higher thresholds for {listing(items, 3)}"] if items else []
        told = f"In both runs, {name} is judged with OLD's {', and its '.join(bounds)}"
        if remark["kind"] == "old_threshold":
            return f"{told}."
        return f"{told}. For a fair test, each row gets the one that OLD fitted without that row."
    if remark["kind"] == "other_cost":
        return (
            f"compare.py gave {name} the costs {amount(numbers[0])} and {amount(numbers[1])}. "
            f"Here {series([COST_CAUSES[cause] for cause in items])}."
        )
    if remark["kind"] == "never_class":
        return (
            f"{name} matches {plural(len(items), 'tool')}{': ' if items else ''}{listing(items)}."
        )
    return REMARKS[remark["kind"]].format(
        name=name,
        unit=unit,
        units=plural(len(items), unit),
        items=listing(items),
        numbers=[f"{number:,}" for number in numbers],
        detail=cut(remark.get("detail", ""), 400),
    )


def moves(result: GateResult, verb: str, is_meant: Callable[[Figure], bool]) -> str:
    return "; ".join(
        f"{method['name']}'s {f['name']} {verb} from {amount(f['old'])} to {amount(f['new'])}"
        for method in result["methods"]
        for f in filter(is_meant, method["figures"])
    )


def collapse_text(collapse: Collapse, unit: str) -> str:
    name, old, new = collapse["name"], collapse["old"], collapse["new"]
    if collapse["kind"] == "task":
        return f"the task {name} went from {old:.0%} of its trials to {new:.0%}"
    subject = "those that need no tool" if collapse["kind"] == "no_tool" else f"the tool {name}"
    return (
        f"{subject} went from {amount(old)} to {amount(new)} right of "
        f"{plural(collapse['units'], unit)}"
    )


def collapses_text(result: GateResult, *, failing: bool) -> str:
    parts = []
    for method in result["methods"]:
        collapses = [c for c in method["collapses"] if c["fails"] == failing]
        texts = [collapse_text(c, result["unit"]) for c in collapses[:MOST_COLLAPSES]]
        if rest := collapses[MOST_COLLAPSES:]:
            texts.append(f"{len(rest):,} more lost as much")
        parts += [f"for {method['name']}, {series(texts)}"] if texts else []
    return "; ".join(parts)


def extent(result: GateResult) -> str:
    def of(method: GatedMethod) -> str:
        units = plural(method["units"], result["unit"])
        if method["results"] == method["units"]:
            return units
        if result["unit"] == "task":
            return f"{units} in {plural(method['results'], 'trial')}"
        return f"{units} ({plural(method['results'], 'row')}, with each repeat counted once)"

    return series(list(dict.fromkeys(map(of, result["methods"]))))


def shown_figures(method: GatedMethod) -> list[Figure]:
    return [f for f in method["figures"] if f["name"] not in RARE or f["old"] or f["new"]]


def headline(result: GateResult) -> str:
    if result["verdict"] == "none":
        return f"NO VERDICT: {remark_text(result['gaps'][0], result['unit'])}"
    if result["verdict"] == "passed":
        figures = [figure for method in result["methods"] for figure in shown_figures(method)]
        gated = ", ".join(dict.fromkeys(f["name"] for f in figures if f["is_gated"]))
        rule = "" if result["strict"] else " by more than chance"
        claims = [f"no gated figure{f' ({gated})' if gated else ''} rose{rule}"]
        claims += [f"{series(result['never'])} had no new call in error"] if result["never"] else []
        return f"Passed: {', and '.join(claims)}, on {extent(result)}."
    causes = [
        f"{method['name']} has new calls in error to {listing(tools)}, which --never forbids"
        for method in result["methods"]
        if (tools := dict.fromkeys(change["tool"] for change in method["forbidden"]))
    ]
    causes.append(collapses_text(result, failing=True))
    if risen := moves(result, "rose", lambda figure: figure["is_gated"] and figure["rose"]):
        causes.append(risen if result["strict"] else f"{risen}, which is more than chance")
    return f"FAILED: {'; '.join(filter(None, causes))}. That is on {extent(result)}."


def blind_spot(method: GatedMethod, unit: str) -> str:
    """How large a rise in a method's gated figures could have passed."""
    parts = []
    for figure in (figure for figure in shown_figures(method) if figure["is_gated"]):
        size, name = figure["could_miss"], figure["name"]
        if size is None:
            parts.append(f"any rise in {name} (too few {unit}s have room for one)")
        else:
            parts.append(f"a rise in {name} of up to about {amount(float(f'{size:.2g}'))}")
    return ", or ".join(parts)


def gain_lines(result: GateResult) -> Iterator[str]:
    opening = "NEW is better by more than chance"
    if not result["improved"]:
        opening = "Better in part, by more than chance"
    if not any(method["unread"] for method in result["methods"]):
        if fallen := moves(result, "fell", lambda figure: figure["fell"]):
            yield f"{opening}: {fallen}."
        return
    for method in result["methods"]:
        [cost], unread = [f for f in method["figures"] if f["name"] == "cost"], method["unread"]
        if not unread or (cost["new"] >= cost["old"] and not unread["fell"]):
            continue
        name, held = method["name"], plural(unread["units"], "held-back request")
        move = f"from {amount(unread['old'])} to {amount(unread['new'])}"
        if unread["fell"]:
            yield f"{opening}: on {held}, {name}'s cost fell {move}."
            continue
        fall = f"No gain is claimed. {name}'s cost fell from {amount(cost['old'])} to "
        fall += amount(cost["new"])
        if unread["units"]:
            yield f"{fall}, but on {held} it went {move}, which shows no gain beyond chance."
        else:
            yield (
                f"{fall}, but on requests that the edit may have been fitted to. To test an edit, "
                "use --hold-back before you read any error."
            )


def change_lines(result: GateResult) -> Iterator[str]:
    tools = result["changed_tools"]
    parts = [f"{plural(len(tools), 'tool')}: {listing(tools)}"] if tools else []
    edits, settings = [*result["changed_instructions"], *parts], result["changed_settings"]
    if edits or settings:
        doubt = " So the scores cannot show what the edit alone did." if edits and settings else ""
        yield f"The runs differ in {series([*settings, *edits])}.{doubt}"


def verdict_lines(result: GateResult) -> Iterator[str]:
    """What follows the headline: the limits of the verdict, any other change, and the notes."""
    unit = result["unit"]
    gaps = result["gaps"][1:] if result["verdict"] == "none" else result["gaps"]
    yield from (remark_text(gap, unit) for gap in gaps)
    blind: dict[str, list[str]] = {}
    for method in result["methods"] if result["verdict"] == "passed" else ():
        blind.setdefault(blind_spot(method, unit), []).append(method["name"])
    for rise, names in blind.items():
        if rise:
            yield f"For {series(names)}, these {unit}s could have missed {rise}."
    if doubtful := collapses_text(result, failing=False):
        yield f"Worth a look, though it may be chance: {doubtful}."
    yield from gain_lines(result)
    if ungated := moves(result, "rose", lambda figure: figure["rose"] and not figure["is_gated"]):
        yield f"Not gated, but more than chance: {ungated}."
    yield from change_lines(result)
    if hidden := max((method["hidden_changes"] for method in result["methods"]), default=0):
        yield f"The result also changed on {plural(hidden, 'held-back request')}."
    yield from (remark_text(note, unit) for note in result["notes"])
    if unit == "task" and any(method["results"] > method["units"] for method in result["methods"]):
        yield "Each figure counts tasks. A task with several trials counts by the share of them."


def figures_table(method: GatedMethod) -> list[list[str]]:
    rows = [[method["name"], "old", "new", "p of a rise", "gate"]]
    for figure in shown_figures(method):
        p = f"{'about ' if figure['approximate'] else ''}{p_value(figure['p'])}"
        gate = ("FAILED" if figure["rose"] else "ok") if figure["is_gated"] else ""
        old, new = figure["old"], figure["new"]
        rows.append([figure["name"], amount(old), amount(new), p if new > old else "", gate])
    return rows


def change_tables(method: GatedMethod, unit: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each kind of change under its title, with the tools that have the most changes first."""
    kinds: dict[str, list[Change]] = {
        "Forbidden": method["forbidden"],
        "Broke": method["broken"],
        "Fixed": method["fixed"],
        "Another error than before": method["shifted"],
    }
    for kind, changes in kinds.items():
        if not (counts := Counter(change["tool"] for change in changes).most_common()):
            continue
        tools = [f"{tool} {count:,}" for tool, count in counts[:10]]
        tools += [plural(len(counts) - 10, "more tool")] if len(counts) > 10 else []
        shown = f" The first {MOST_CHANGES} follow." if len(changes) > MOST_CHANGES else ""
        order = {tool: place for place, (tool, _) in enumerate(counts)}
        listed = sorted(changes, key=lambda change: order[change["tool"]])[:MOST_CHANGES]
        rows = [[c["tool"], c["id"], c["old"], c["new"], c["text"]] for c in listed]
        yield f"{kind}, {plural(len(changes), unit)}: {', '.join(tools)}.{shown}", rows


def printout(result: GateResult) -> str:
    blocks = [block([headline(result), *verdict_lines(result)])]
    for method in (method for method in result["methods"] if method["units"]):
        blocks.append(fitted_table(figures_table(method)))
        for title, rows in change_tables(method, result["unit"]):
            lines = ("{}: {}, {} -> {}  {}".format(*row).rstrip() for row in rows)
            blocks.append(f"{block([title])}\n{block(lines, '  ')}")
    return "\n\n".join(blocks)


def inert(text: str) -> str:
    """Users' text that Markdown shows as it is: no link, no HTML, and no one is mentioned."""
    text = re.sub(r"(?<![^\W_])_|_(?![^\W_])|[\\`*\[\]|~$#]", r"\\\g<0>", cli.printable(text))
    text = html.escape(text, quote=False)
    return re.sub(r"@|:(?=//)|(?<=www)\.", "\\g<0>\u2060", text)


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(inert, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def markdown(result: GateResult) -> bytes:
    blocks = [f"**{inert(headline(result))}**", *map(inert, verdict_lines(result))]
    header = ["tool", "id", "old", "new", "request"]
    for method in (method for method in result["methods"] if method["units"]):
        blocks.append(markdown_table(figures_table(method)))
        for title, rows in change_tables(method, result["unit"]):
            width = len(header) if any(row[-1] for row in rows) else len(header) - 1
            blocks += [inert(title), markdown_table([row[:width] for row in [header, *rows]])]
    return ("\n\n".join(blocks) + "\n").encode("utf-8")
