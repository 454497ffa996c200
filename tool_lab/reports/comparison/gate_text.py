"""The gate's result, for a terminal and as Markdown for a pull request."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter

import cli
from tool_lab.analysis.comparison.gate import Gate, Gated
from tool_lab.analysis.comparison.gate_rows import Change
from tool_lab.core.wording import amount, cut, listing, plural, series
from tool_lab.reports.gate_parts import figures_table, inert, markdown_table, moves
from tool_lab.stats.intervals import ALPHA

MOST_ROWS = 50  # of each kind; a comment on a pull request has a size limit
MOST_TEXT = 90


def headline(gate: Gate) -> str:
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


def blind_spot(gated: Gated, requests: int) -> str:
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
        methods.setdefault(blind_spot(gated, gate.requests), []).append(gated.method)
    return [
        f"For {series(names)}, these rows could have missed {rise}."
        for rise, names in methods.items()
    ]


def verdict_lines(gate: Gate) -> list[str]:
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
    tools = [f"{tool} {len(own):,}" for tool, own in by_tool(changes)]
    rest = f" and {plural(len(tools) - 10, 'more tool')}" if len(tools) > 10 else ""
    shown = f" The first {MOST_ROWS} follow." if len(changes) > MOST_ROWS else ""
    return f"{kind}, {plural(len(changes), 'row')}: {', '.join(tools[:10])}{rest}.{shown}"


def changes_table(changes: Sequence[Change]) -> list[list[str]]:
    rows = [["tool", "id", "error", "old pick", "new pick", "request"]]
    for change in [change for _, own in by_tool(changes) for change in own][:MOST_ROWS]:
        text = " ".join((change.row.request or "").split())
        picks = [pick or "(no answer)" for pick in (change.old, change.new)]
        rows.append([change.tool, change.row.id, change.outcome, *picks, cut(text, MOST_TEXT)])
    return rows


def printout(gate: Gate) -> str:
    blocks = ["\n".join(map(cli.printable, [headline(gate), *verdict_lines(gate)]))]
    for gated in gate.methods:
        blocks.append(cli.table(figures_table(gated.method, gated.figures)))
        for heading, rows in change_tables(gated):
            lines = ("  {}: {} ({}), {} -> {}  {}".format(*row).rstrip() for row in rows[1:])
            blocks.append("\n".join(map(cli.printable, [heading, *lines])))
    return "\n\n".join(blocks)


def markdown(gate: Gate) -> bytes:
    blocks = [f"**{inert(headline(gate))}**", *map(inert, verdict_lines(gate))]
    for gated in gate.methods:
        blocks.append(markdown_table(figures_table(gated.method, gated.figures)))
        for heading, rows in change_tables(gated):
            blocks += [inert(heading), markdown_table(rows)]
    return ("\n\n".join(blocks) + "\n").encode("utf-8")
