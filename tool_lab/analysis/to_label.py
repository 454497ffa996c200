"""Which unlabelled rows to label first: those on which the two cheapest methods disagree."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tool_lab.analysis.methods import Settings, source_of
from tool_lab.analysis.results import Comparison
from tool_lab.analysis.thresholds import to_deploy
from tool_lab.core.model import Pick, Task, refused_below


class ToLabel(NamedTuple):
    leaders: Sequence[str]
    rows: list[tuple[Task, list[str | None]]]  # each with the leaders' picks
    disagreements: int


def to_label(
    tasks: Sequence[Task],
    systems: Mapping[str, Sequence[Pick]],
    settings: Settings,
    result: Comparison,
) -> ToLabel:
    """`systems` has the user's picks for these tasks. A missing pick is no disagreement."""

    def deployed(name: str) -> list[str | None]:
        source = source_of(name)
        picks = systems[source] if source in systems else settings.controls[source].router(tasks)
        if name in result["thresholds"]:
            picks = [refused_below(to_deploy(result["thresholds"][name]), pick) for pick in picks]
        return [pick.name for pick in picks]

    def agree(picks: list[str | None]) -> bool:
        return len(set(picks) - {None}) < 2

    leaders = result["ranking"][:2]
    rows = list(zip(tasks, map(list, zip(*map(deployed, leaders)))))
    rows.sort(key=lambda row: agree(row[1]))
    return ToLabel(leaders, rows, sum(not agree(picks) for _, picks in rows))
