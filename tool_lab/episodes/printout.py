"""What score_episodes.py and run_episodes.py print, and the tables that the report shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import cli
from runfiles import Json
from tool_lab.core.episodes import NOT_SENT
from tool_lab.core.permissions import CASE_NOT_APPROVED
from tool_lab.core.types import Catalog
from tool_lab.core.wording import cut, plural, span
from tool_lab.episodes.judging import Judged
from tool_lab.episodes.results import CALL_FAULTS, FAILING, KINDS, EpisodeRow, EpisodeScores, Run
from tool_lab.episodes.sentences import (
    agents,
    difference_line,
    difference_lines,
    failing_kinds,
    fault_text,
    judged_count,
    method_lines,
    opening_lines,
    permission_lines,
    state_name,
    unjudged_lines,
)
from tool_lab.episodes.study import judged_log, toolset_of
from tool_lab.formats.columns import Record
from tool_lab.pages.terminal import block, fitted_table, reading_lines
from tool_lab.readers.episodes.own_logs import own_log, program_cautions

Rows = list[list[str]]
RARE = ("state", "order", "forbidden")  # the kinds that are shown only if they occur
MOST_K, MOST_TOOLS, MOST_FAILURES = 8, 10, 5


def runs_table(scores: EpisodeScores) -> Rows:
    most = min(MOST_K, max(len(run["pass_k"]) for run in scores["runs"].values()))
    rows = [
        [
            "run",
            "passed",
            "95% interval",
            "precision",
            "recall",
            *(f"pass^{k}" for k in range(1, most + 1)),
        ]
    ]
    for name, run in scores["runs"].items():
        chances = [*(f"{chance:.3f}" for chance in run["pass_k"]), *[""] * most][:most]
        shares = ["" if run[key] is None else f"{run[key]:.1%}" for key in ("precision", "recall")]
        passed = f"{run['passed']:,} of {judged_count(run):,}"
        rows.append([name, passed, span(run["interval"]), *shares, *chances])
    return rows


def kinds_table(name: str, run: Run) -> Rows:
    rows = [[f"{name}'s faults", "count", "episodes", "failed by it alone"]]
    for kind in dict.fromkeys([*failing_kinds(run), *KINDS]):
        counts = run["by_kind"][kind]
        if counts["faults"] or kind not in RARE:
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
    detours = f"{calls['detours']:,} on another way to the same end, " if calls["detours"] else ""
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
        ranked = sorted(row["faults"], key=lambda fault: fault["kind"] != "unfinished")
        faults = Counter(fault_text(f) for f in ranked if f["kind"] != "refused")
        texts = (
            text + (f" ({count} times)" if count > 1 else "") for text, count in faults.items()
        )
        yield cut(f"{key}, trial {row['trial']}: {' | '.join(texts)}", 200)
        yield from (cut(f"  {line}", 200) for line in difference_lines(row)[:3])
    if len(failed) > MOST_FAILURES:
        yield f"The report shows these and {plural(len(failed) - MOST_FAILURES, 'more task')}."


def scores_printout(scores: EpisodeScores, summaries: Sequence[str]) -> str:
    blocks = [block(opening_lines(scores)), fitted_table(runs_table(scores))]
    for name, run in agents(scores).items():
        blocks.append(block([calls_line(name, run)]))
        if any(counts["faults"] for counts in run["by_kind"].values()):
            blocks[-1] += f"\n{fitted_table(kinds_table(name, run))}"
        blocks += [fitted_table(tools_table(run, MOST_TOOLS))] if run["by_tool"] else []
        if failures := block(failure_lines(run), "  "):
            blocks.append(f"{block([f'Where {name} failed:'])}\n{failures}")
        if reasons := block(unjudged_lines(run["rows"], MOST_FAILURES), "  "):
            blocks.append(f"{block([f'Where {name} is unjudged:'])}\n{reasons}")
    blocks += [block(permission_lines(scores)), reading_lines([*summaries, *method_lines(scores)])]
    return "\n\n".join(filter(None, blocks))


MOST_LINES = 20


def verdicts(lines: Sequence[Json], out: Path) -> list[Judged]:
    """What score_episodes.py will make of the log, if it is given nothing else."""
    log = own_log([Record(f"{out}, line {n}", line) for n, line in enumerate(lines, 1)], "")
    return judged_log(log, toolset_of([log], Catalog(), ())[0])


def troubles(judged: Judged) -> Iterator[str]:
    episode = judged.episode
    name = f"{episode.id}, trial {episode.trial}"
    if judged.unjudged:
        yield f"{episode.id} is unjudged: {judged.unjudged}"
    elif episode.unfinished:
        yield f"{name}: unfinished, since {episode.unfinished}"
    elif episode.end_state and episode.end_state.differences:
        for difference in episode.end_state.differences[:3]:
            yield f"{name}, {state_name(judged.differing_turn)}: {difference_line(difference)}"
    else:
        yield from (f"{name}: {fault_text(f)}" for f in judged.faults if f["kind"] in FAILING)


def calls_lines(lines: Sequence[Json], *, is_unattended: bool) -> Iterator[str]:
    given = Counter(permission for line in lines for permission in line["permissions"])
    yield (
        f"Of the agent's {plural(sum(given.values()), 'call')}, the rules allowed "
        f"{given['allowed']:,}, denied {given['denied']:,} and left {given['asked']:,} to approval."
    )
    if given[NOT_SENT]:
        yield f"The other {given[NOT_SENT]:,} had no known tool or no object of arguments."
    if is_unattended and (
        given["asked"] or any(line["broken"].endswith(CASE_NOT_APPROVED) for line in lines)
    ):
        yield (
            "With no terminal to ask at, no call was approved. Allow them with --permissions, "
            "or add --approve yes."
        )


def run_printout(lines: Sequence[Json], played: int, out: Path, *, is_unattended: bool) -> str:
    episodes = verdicts(lines, out)
    passed, failed = sum(e.passed for e in episodes), sum(e.failed for e in episodes)
    kept = f", of which {len(lines) - played:,} had been run before" if played < len(lines) else ""
    opening = (
        f"{plural(len(lines), 'episode')}{kept}: {passed:,} passed, {failed:,} failed and "
        f"{len(lines) - passed - failed:,} unjudged."
    )
    details = list(dict.fromkeys(cut(text, 400) for e in episodes for text in troubles(e)))
    if len(details) > MOST_LINES:
        details[MOST_LINES:] = ["The report will show the rest."]
    closing = [
        *program_cautions(lines),
        f"Wrote {out}. For the report, run:",
    ]
    if again := sum(line["may_retry"] for line in lines):
        closing.insert(0, f"A server failed in {again:,}, which the same command plays again.")
    blocks = (
        block([opening, *calls_lines(lines, is_unattended=is_unattended)]),
        block(details, "  "),
        block(closing),
        "  " + cli.printable(cli.typed("tool_lab/score_episodes", out, "--out", "scored")),
    )
    return "\n".join(filter(None, blocks))
