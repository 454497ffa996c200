"""The gate's result on picks or on episodes, for a terminal and as Markdown for a pull request."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter

import cli
from tool_lab.core.wording import amount, cut, listing, p_value, plural, series
from tool_lab.gating.episodes import EpisodeGate, GatedRun, Trials
from tool_lab.gating.picks import Gate, Gated
from tool_lab.gating.rules import Figure
from tool_lab.gating.saved_rows import Change
from tool_lab.pages.terminal import block
from tool_lab.stats.intervals import ALPHA


def moves(
    methods: Iterable[tuple[str, Sequence[Figure]]], verb: str, is_meant: Callable[[Figure], bool]
) -> str:
    return "; ".join(
        f"{method}'s {figure.name} {verb} from {amount(figure.old)} to {amount(figure.new)}"
        for method, figures in methods
        for figure in filter(is_meant, figures)
    )


def figures_table(method: str, figures: Sequence[Figure]) -> list[list[str]]:
    rows = [[method, "old", "new", "p of a rise", "gate"]]
    for name, old, new, test, _, _, is_gated, fails in figures:
        if name not in ("unanswered", "asked", "state") or old or new or is_gated:
            p = (("about " if test.approximate else "") + p_value(test.p)) if new > old else ""
            rows.append(
                [
                    name,
                    amount(old),
                    amount(new),
                    p,
                    "FAILED" if fails else ("ok" if is_gated else ""),
                ]
            )
    return rows


def inert(text: str) -> str:
    """Users' text that Markdown shows as it is: no link, no HTML, and no one is mentioned."""
    text = re.sub(r"(?<![^\W_])_|_(?![^\W_])|[\\`*\[\]|~$#]", r"\\\g<0>", cli.printable(text))
    text = html.escape(text, quote=False)
    return re.sub(r"@|:(?=//)|(?<=www)\.", "\\g<0>\u2060", text)


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(inert, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


MOST_ROWS = 50  # of each kind; a comment on a pull request has a size limit
MOST_TEXT = 90


def picks_headline(gate: Gate) -> str:
    rules, rows = gate.rules, plural(gate.rows, "row")
    if gate.requests < gate.rows:
        rows += f", or {plural(gate.requests, 'request')} with each repeat counted once"
    if not gate.fails:
        rule = "" if rules.is_strict else " by more than chance"
        never = f", and {series(rules.never)} had no new error as a pick" if rules.never else ""
        line = f"Passed: no gated figure ({', '.join(rules.figures)}) rose{rule}{never}, on {rows}."
        return " But: ".join([line, " ".join(gate.caveats)]) if gate.caveats else line
    causes = []
    for gated in gate.methods:
        if tools := listing({change.new or "": None for change in gated.forbidden}):
            count = plural(len(gated.forbidden), "new error")
            causes.append(f"{gated.method} has {count} with {tools}, which --never forbids")
    if risen := moves(gate.figures, "rose", attrgetter("fails")):
        causes.append(risen + ("" if rules.is_strict else ", which is more than chance"))
    return f"FAILED: {'; '.join(causes)}, on {rows}."


def picks_blind_spot(gated: Gated, requests: int) -> str:
    """How large a rise in a method's gated figures could have passed."""
    parts = []
    for figure in filter(attrgetter("is_gated"), gated.figures):
        size, what = figure.could_miss, "cost" if figure.name == "cost" else f"{figure.name} picks"
        if size is None:
            parts.append(f"any rise in {what} (too few requests have room for one)")
        elif figure.name == "cost":
            parts.append(f"a rise in cost of up to about {amount(size)}")
        else:
            points = amount(float(f"{100 * size / requests:.2g}"))
            parts.append(f"up to about {size:,} more {what} ({points} in 100 requests)")
    return ", or ".join(parts)


def blind_spot_lines(gate: Gate) -> list[str]:
    methods: dict[str, list[str]] = {}
    for gated in gate.methods:
        methods.setdefault(picks_blind_spot(gated, gate.requests), []).append(gated.method)
    return [
        f"For {series(names)}, these rows could have missed {rise}."
        for rise, names in methods.items()
    ]


def picks_verdict_lines(gate: Gate) -> list[str]:
    """What follows the headline: the limits of a pass, any other sure change, and the notes."""
    lines = [*gate.caveats] if gate.fails else blind_spot_lines(gate)
    if cheaper := moves(gate.figures, "fell", lambda f: f.name == "cost" and f.fall.p < ALPHA):
        opening = (
            "Even so, by more than chance" if gate.fails else "NEW is better by more than chance"
        )
        lines.append(f"{opening}: {cheaper}.")
    if ungated := moves(gate.figures, "rose", lambda f: not f.is_gated and f.rise.p < ALPHA):
        lines.append(f"Not gated, but more than chance: {ungated}.")
    if fewer := moves(gate.figures, "fell", lambda f: f.name != "cost" and f.fall.p < ALPHA):
        lines.append(f"Fewer errors of one kind, by more than chance: {fewer}.")
    return [*lines, *gate.notes]


def change_tables(gated: Gated) -> list[tuple[str, list[list[str]]]]:
    kinds = {
        "Forbidden": gated.forbidden,
        "Broke": gated.broken,
        "Fixed": gated.fixed,
        "Another error than before": gated.shifted,
    }
    return [
        (title(kind, changes), changes_table(changes)) for kind, changes in kinds.items() if changes
    ]


def by_tool(changes: Sequence[Change]) -> list[tuple[str, list[Change]]]:
    grouped: dict[str, list[Change]] = {}
    for change in changes:
        grouped.setdefault(change.tool, []).append(change)
    return sorted(grouped.items(), key=lambda item: -len(item[1]))


def title(kind: str, changes: Sequence[Change]) -> str:
    tools = [f"{tool} {len(of_tool):,}" for tool, of_tool in by_tool(changes)]
    rest = f" and {plural(len(tools) - 10, 'more tool')}" if len(tools) > 10 else ""
    shown = f" The first {MOST_ROWS} follow." if len(changes) > MOST_ROWS else ""
    return f"{kind}, {plural(len(changes), 'row')}: {', '.join(tools[:10])}{rest}.{shown}"


def changes_table(changes: Sequence[Change]) -> list[list[str]]:
    rows = [["tool", "id", "error", "old pick", "new pick", "request"]]
    for change in [change for _, of_tool in by_tool(changes) for change in of_tool][:MOST_ROWS]:
        text = " ".join((change.row.request or "").split())
        picks = [pick or "(no answer)" for pick in (change.old, change.new)]
        rows.append([change.tool, change.row.id, change.outcome, *picks, cut(text, MOST_TEXT)])
    return rows


def picks_printout(gate: Gate) -> str:
    blocks = ["\n".join(map(cli.printable, [picks_headline(gate), *picks_verdict_lines(gate)]))]
    for gated in gate.methods:
        blocks.append(cli.table(figures_table(gated.method, gated.figures)))
        for heading, rows in change_tables(gated):
            lines = ("  {}: {} ({}), {} -> {}  {}".format(*row).rstrip() for row in rows[1:])
            blocks.append("\n".join(map(cli.printable, [heading, *lines])))
    return "\n\n".join(blocks)


def picks_markdown(gate: Gate) -> bytes:
    blocks = [f"**{inert(picks_headline(gate))}**", *map(inert, picks_verdict_lines(gate))]
    for gated in gate.methods:
        blocks.append(markdown_table(figures_table(gated.method, gated.figures)))
        for heading, rows in change_tables(gated):
            blocks += [inert(heading), markdown_table(rows)]
    return ("\n\n".join(blocks) + "\n").encode("utf-8")


MOST_TASKS = 50
UNIT = "Each figure counts tasks. A task with several trials counts by the share of them."


def episodes_headline(gate: EpisodeGate) -> str:
    rules, tasks = gate.rules, series(list({plural(run.tasks, "task"): 0 for run in gate.runs}))
    if not gate.fails:
        rule = "" if rules.is_strict else " by more than chance"
        never = f", and {series(rules.never)} had no new call in error" if rules.never else ""
        line = (
            f"Passed: no gated figure ({', '.join(rules.figures)}) rose{rule}{never}, on {tasks}."
        )
        return " But: ".join([line, " ".join(gate.caveats)]) if gate.caveats else line
    causes = [
        f"{run.name} has new calls in error to {listing({t: 0 for _, t in run.forbidden})}, "
        "which --never forbids"
        for run in gate.runs
        if run.forbidden
    ]
    if risen := moves(gate.figures, "rose", attrgetter("fails")):
        causes.append(risen + ("" if rules.is_strict else ", which is more than chance"))
    return f"FAILED: {'; '.join(causes)}, on {tasks}."


def episodes_blind_spot(run: GatedRun) -> str:
    rises = [
        f"any rise in {figure.name} (too few tasks have room for one)"
        if figure.could_miss is None
        else f"a rise in {figure.name} of up to about {plural(int(figure.could_miss), 'task')}"
        for figure in run.figures
        if figure.is_gated
    ]
    return f"For {run.name}, these tasks could have missed {', or '.join(rises)}."


def episodes_verdict_lines(gate: EpisodeGate) -> list[str]:
    lines = [*gate.caveats] if gate.fails else list(map(episodes_blind_spot, gate.runs))
    if fewer := moves(gate.figures, "fell", lambda f: f.fall.p < ALPHA):
        lines.append(f"Better by more than chance: {fewer}.")
    if ungated := moves(gate.figures, "rose", lambda f: not f.is_gated and f.rise.p < ALPHA):
        lines.append(f"Not gated, but more than chance: {ungated}.")
    return [*lines, *gate.notes, UNIT]


def passes(trials: Trials) -> str:
    return f"{sum(trial.passed for trial in trials)} of {len(trials)}"


def faults_in(trials: Trials) -> str:
    named = {" ".join(f).strip(): 0 for trial in trials for f in trial.faults if f[0] != "refused"}
    return ", ".join(list(named)[:5]) + (", …" if len(named) > 5 else "")


def task_tables(run: GatedRun) -> Iterator[tuple[str, list[Sequence[str]]]]:
    def title(kind: str, count: int) -> str:
        return f"{kind}, {count:,}." + (
            f" The first {MOST_TASKS} follow." if count > MOST_TASKS else ""
        )

    if run.forbidden:
        yield (
            title("Forbidden", len(run.forbidden)),
            [("task", "tool"), *run.forbidden[:MOST_TASKS]],
        )
    for kind, tasks in (("Tasks that got worse", run.broken), ("Tasks that got better", run.fixed)):
        rows: list[Sequence[str]] = [("task", "passed before", "passes now", "faults now")]
        rows += [(t.id, passes(t.old), passes(t.new), faults_in(t.new)) for t in tasks[:MOST_TASKS]]
        if tasks:
            yield title(kind, len(tasks)), rows


def episodes_printout(gate: EpisodeGate) -> str:
    blocks = [block([episodes_headline(gate), *episodes_verdict_lines(gate)])]
    for run in gate.runs:
        blocks.append(cli.table(figures_table(run.name, run.figures)))
        for heading, (header, *rows) in task_tables(run):
            form = "{}: {}" if len(header) == 2 else "{}: passed {}, now {}  {}"
            blocks.append(f"{heading}\n{block((form.format(*row).rstrip() for row in rows), '  ')}")
    return "\n\n".join(blocks)


def episodes_markdown(gate: EpisodeGate) -> bytes:
    blocks = [f"**{inert(episodes_headline(gate))}**", *map(inert, episodes_verdict_lines(gate))]
    for run in gate.runs:
        blocks.append(markdown_table(figures_table(run.name, run.figures)))
        for heading, rows in task_tables(run):
            blocks += [inert(heading), markdown_table(rows)]
    return ("\n\n".join(blocks) + "\n").encode("utf-8")
