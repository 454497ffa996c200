"""The tools and tasks that stopped working, which a total over many others would hide.

A tool has too few requests for a test of its own changes alone. So its loss is set against the most
that chance could do, with a coin tossed for each result. That chance is then multiplied by the
number of tools and tasks that are seen to be as unsteady as a coin.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Literal, NamedTuple

from study import NONE
from tool_lab.comparison.prices import plain
from tool_lab.gating.results import Collapse
from tool_lab.gating.units import Result, Suite, Unit
from tool_lab.stats.intervals import significant
from tool_lab.stats.rises import unsteadiness, worst_case_p

LEVEL = 0.02
WORTH_TELLING = 0.1  # A loss that a coin shows more often than this is not even mentioned.
Kind = Literal["tool", "task", "no_tool"]


class Score(NamedTuple):
    """How many of a unit's results are right in each run, and of how many."""

    old_right: int
    old: int
    new_right: int
    new: int


class Part(NamedTuple):
    """The units of one tool, or one task."""

    method: str
    kind: Kind
    name: str
    units: int
    old: Fraction
    new: Fraction
    p: float  # by itself, or 1 if it has kept over half of what was right
    floor: float
    unsteadiness: float


def part_of(method: str, key: tuple[Kind, str], scores: Sequence[Score], suite: Suite) -> Part:
    size, scale = len(scores), math.lcm(*{n for score in scores for n in (score.old, score.new)})
    old = Fraction(sum([score.old_right * scale // score.old for score in scores]), scale)
    new = Fraction(sum([score.new_right * scale // score.new for score in scores]), scale)
    old_count = new_count = size
    if suite.has_trials:
        # So many trials in one lot would give a mean that is as steady as the mean of these shares.
        old_count = size**2 * scale // sum([scale // score.old for score in scores])
        new_count = size**2 * scale // sum([scale // score.new for score in scores])
    has_collapsed = old > 0 and old >= 2 * new
    p = worst_case_p(old_count, new_count, (old - new) / size) if has_collapsed else 1.0
    share = old_count / (old_count + new_count)
    floor = significant(share**old_count * (1 - share) ** new_count)
    shares = ((score.old_right / score.old, score.new_right / score.new) for score in scores)
    changes = [before * (1 - after) + after * (1 - before) for before, after in shares]
    return Part(method, *key, size, old, new, p, floor, unsteadiness(changes))


def parts_of(suite: Suite, method: str, units: Sequence[Unit]) -> list[Part]:
    columns = [suite.figures.index(name) for name in suite.gated]

    @cache
    def right_count(results: tuple[Result, ...]) -> int:
        return sum(not any(result.amounts[column] for column in columns) for result in results)

    members: dict[tuple[Kind, str], list[Score]] = {}
    for unit in units:
        score = Score(right_count(unit.old), len(unit.old), right_count(unit.new), len(unit.new))
        for tool in unit.tools:
            members.setdefault(("no_tool" if tool == NONE else "tool", tool), []).append(score)
        if suite.has_trials and score.old + score.new > 2:
            members["task", unit.id] = [score]
    return [part_of(method, key, scores, suite) for key, scores in members.items()]


def collapses_of(suite: Suite, methods: Mapping[str, Sequence[Unit]]) -> dict[str, list[Collapse]]:
    parts = [part for name, units in methods.items() for part in parts_of(suite, name, units)]
    # A method and its threshold often have the very same results, which count as noise once.
    distinct = list({part[1:]: part for part in parts if part.unsteadiness}.values())
    coins = {
        # What has collapsed as surely is no sign of noise either, or two would hide each other.
        p: 1 + math.fsum(part.unsteadiness for part in distinct if part.floor <= 1.01 * p < part.p)
        for p in {part.p for part in parts if part.p < WORTH_TELLING}
    }
    collapses: dict[str, list[Collapse]] = {name: [] for name in methods}
    for part in sorted((part for part in parts if part.p in coins), key=lambda part: part.p):
        p = significant(min(1.0, part.p * coins[part.p]))
        collapses[part.method].append(
            {
                "kind": part.kind,
                "name": part.name,
                "units": part.units,
                "old": plain(part.old),
                "new": plain(part.new),
                "p": p,
                "fails": p < LEVEL,
            }
        )
    return collapses
