"""What run_episodes.py prints when it is done."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from runfiles import Json
from tool_lab.analysis.episodes.faults import Judged
from tool_lab.analysis.episodes.results import FAILING
from tool_lab.analysis.episodes.scores import judged_log, toolset_of
from tool_lab.core.episodes import NOT_SENT
from tool_lab.core.types import Catalog
from tool_lab.core.wording import cut, plural
from tool_lab.formats.columns import Record
from tool_lab.readers.episodes.own_logs import own_log
from tool_lab.reports.episodes.differences import difference_line
from tool_lab.reports.episodes.sentences import fault_text
from tool_lab.reports.terminal import block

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
    elif episode.end_state and episode.end_state.differences:
        for difference in episode.end_state.differences[:3]:
            yield f"{name}: {difference_line(difference)}"
    else:
        yield from (f"{name}: {fault_text(f)}" for f in judged.faults if f["kind"] in FAILING)


def calls_lines(lines: Sequence[Json], is_unattended: bool) -> Iterator[str]:
    given = Counter(permission for line in lines for permission in line["permissions"])
    yield (
        f"Of the agent's {plural(sum(given.values()), 'call')}, the rules allowed "
        f"{given['allowed']:,}, denied {given['denied']:,} and left {given['asked']:,} to approval."
    )
    if given[NOT_SENT]:
        yield f"The other {given[NOT_SENT]:,} had no known tool or no object of arguments."
    if is_unattended and (
        given["asked"] or any("not approved" in line["broken"] for line in lines)
    ):
        yield (
            "With no terminal to ask at, no call was approved. Allow them with --permissions, "
            "or add --approve yes."
        )


def printout(lines: Sequence[Json], played: int, out: Path, is_unattended: bool) -> str:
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
        f"Wrote {out}. For the report, run score_episodes.py {shlex.quote(str(out))} --out DIR"
    ]
    if again := sum(line["may_retry"] for line in lines):
        closing.insert(0, f"A server failed in {again:,}, which the same command plays again.")
    blocks = (
        block([opening, *calls_lines(lines, is_unattended)]),
        block(details, "  "),
        block(closing),
    )
    return "\n".join(filter(None, blocks))
