"""The tables of episodes' verdicts, and the printout."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import cli
from tool_lab.analysis.episodes.results import CALL_FAULTS, KINDS, EpisodeRow, EpisodeScores, Run
from tool_lab.core.episodes import Difference
from tool_lab.core.wording import cut, plural, span
from tool_lab.reports.episodes.differences import difference_line
from tool_lab.reports.episodes.sentences import (
    agents,
    fault_text,
    judged_count,
    method_lines,
    opening_lines,
    permission_lines,
    unjudged_lines,
)
from tool_lab.reports.terminal import block, reading_lines

Rows = list[list[str]]
MOST_K, MOST_TOOLS, MOST_FAILURES = 8, 10, 5


def runs_table(scores: EpisodeScores) -> Rows:
    most = min(MOST_K, max(len(run["pass_k"]) for run in scores["runs"].values()))
    rows = [["run", "passed", "95% interval", *(f"pass^{k}" for k in range(1, most + 1))]]
    for name, run in scores["runs"].items():
        chances = [*(f"{chance:.3f}" for chance in run["pass_k"]), *[""] * most][:most]
        passed = f"{run['passed']:,} of {judged_count(run):,}"
        rows.append([name, passed, span(run["interval"]), *chances])
    return rows


def kinds_table(name: str, run: Run) -> Rows:
    rows = [[f"{name}'s faults", "count", "episodes", "failed by it alone"]]
    for kind in KINDS:
        counts = run["by_kind"][kind]
        if counts["faults"] or kind != "state":
            alone = "" if kind == "refused" else f"{counts['alone']:,}"
            rows.append([kind, f"{counts['faults']:,}", f"{counts['episodes']:,}", alone])
    return rows


def tools_table(run: Run, most: int) -> Rows:
    tools = list(run["by_tool"].items())
    rows = [[tool, *(f"{count:,}" for count in counts.values())] for tool, counts in tools[:most]]
    if rest := [counts.values() for _, counts in tools[most:]]:
        rows.append([plural(len(rest), "other tool"), *(f"{sum(c):,}" for c in zip(*rest))])
    return [["tool", *CALL_FAULTS, "refused"], *rows]


def calls_line(name: str, run: Run) -> str:
    calls = run["calls"]
    at_fault = calls["spurious"] + calls["wrong"] + calls["arguments"]
    detours = f"{calls['detours']:,} on another way to the same end, " * bool(calls["detours"])
    unjudged = f"{calls['unjudged']:,} unjudged, " if calls["unjudged"] else ""
    return (
        f"{name} made {plural(calls['total'], 'call')}: {plural(calls['look_ups'], 'look-up')}, "
        f"{plural(calls['right'], 'right write')}, {detours}{unjudged}{at_fault:,} at fault and "
        f"{calls['refused']:,} refused."
    )


def failure_lines(run: Run) -> Iterator[str]:
    """The first failed episode of the first few tasks that have one."""
    failed: dict[str, EpisodeRow] = {}
    for row in (row for row in run["rows"] if not row["passed"] and "unjudged" not in row):
        failed.setdefault(row["id"], row)
    for key, row in islice(failed.items(), MOST_FAILURES):
        faults = Counter(fault_text(f) for f in row["faults"] if f["kind"] != "refused")
        texts = (text + f" ({count} times)" * (count > 1) for text, count in faults.items())
        yield cut(f"{key}, trial {row['trial']}: {' | '.join(texts)}", 200)
        for one in row.get("differences", [])[:3]:
            difference = Difference(str(one["part"]), one["expected"], one["actual"])
            yield cut(f"  end state: {difference_line(difference)}", 200)
    if len(failed) > MOST_FAILURES:
        yield f"The report shows these and {plural(len(failed) - MOST_FAILURES, 'more task')}."


def printout(scores: EpisodeScores, summaries: Sequence[str]) -> str:
    blocks = [block(opening_lines(scores)), cli.table(runs_table(scores))]
    for name, run in agents(scores).items():
        blocks.append(block([calls_line(name, run)]))
        if any(counts["faults"] for counts in run["by_kind"].values()):
            blocks[-1] += f"\n{cli.table(kinds_table(name, run))}"
        blocks += [cli.table(tools_table(run, MOST_TOOLS))] * bool(run["by_tool"])
        if failures := block(failure_lines(run), "  "):
            blocks.append(f"{block([f'Where {name} failed:'])}\n{failures}")
        if reasons := block(unjudged_lines(run["rows"], MOST_FAILURES), "  "):
            blocks.append(f"{block([f'Where {name} is unjudged:'])}\n{reasons}")
    blocks += [block(permission_lines(scores)), reading_lines([*summaries, *method_lines(scores)])]
    return "\n\n".join(filter(None, blocks))
