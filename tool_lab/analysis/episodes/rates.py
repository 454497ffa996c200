"""Pass rates with the task as the unit: pass^k, and two runs side by side."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from itertools import combinations

from tool_lab.analysis.episodes.results import DO_NOTHING, EpisodeRow, Pair
from tool_lab.stats.intervals import ALPHA, rounded
from tool_lab.stats.verdicts import judge

TaskKey = tuple[str, str]  # a case's id and its digest
Tasks = dict[TaskKey, list[EpisodeRow]]
FINEST = 10**9


def judged_rows(rows: Iterable[EpisodeRow]) -> list[EpisodeRow]:
    return [row for row in rows if "unjudged" not in row]


def by_task(rows: Iterable[EpisodeRow]) -> Tasks:
    """Each task's judged trials."""
    tasks: Tasks = {}
    for row in judged_rows(rows):
        tasks.setdefault((row["id"], row["case"]), []).append(row)
    return tasks


def passes(rows: Iterable[EpisodeRow]) -> int:
    return sum(row["passed"] for row in rows)


def pass_k(counts: Collection[tuple[int, int]]) -> list[float]:
    """The chance that k trials of a task all pass, from each task's passes and trials, for each k
    that every task has: the mean of C(passes, k) / C(trials, k) (Yao and others, 2024).

    >>> pass_k([(2, 2), (1, 2)])
    [0.75, 0.5]
    """
    kinds = Counter(counts)
    chances, means = dict.fromkeys(kinds, 1.0), []
    for done in range(min((trials for _, trials in kinds), default=0)):
        for passed, trials in kinds:
            chances[passed, trials] *= max(0, passed - done) / (trials - done)
        means.append(rounded(math.fsum(chances[one] * n for one, n in kinds.items()) / len(counts)))
    return means


def whole_units(gains: Collection[Fraction]) -> tuple[Counter[int], int]:
    """Tasks' gains as whole numbers for a test, and how many of those make 1."""
    scale = min(FINEST, math.lcm(*{gain.denominator for gain in gains}))
    return Counter(round(gain * scale) for gain in gains), scale


def pair_of(names: tuple[str, str], base: Tasks, other: Tasks, level: float) -> Pair | None:
    gains = [
        Fraction(passes(other[key]), len(other[key])) - Fraction(passes(rows), len(rows))
        for key, rows in base.items()
        if key in other
    ]
    if not gains:
        return None
    units, scale = whole_units(gains)
    judgement = judge({(gain, 1): count for gain, count in units.items()}, 1.0, scale)
    return {
        "base": names[0],
        "other": names[1],
        "tasks": len(gains),
        "better": sum(gain > 0 for gain in gains),
        "worse": sum(gain < 0 for gain in gains),
        "difference": rounded(judgement.total / scale / len(gains)),
        "interval": list(map(rounded, judgement.interval)) if judgement.interval else None,
        "sign_flip_p": judgement.test.p,
        "is_clear": judgement.test.p < level,
    }


def pairs_of(runs: Mapping[str, Tasks]) -> list[Pair]:
    """Every two runs that share a task. The 5% is shared among all pairs (Bonferroni)."""
    names = [DO_NOTHING, *(name for name in runs if name != DO_NOTHING)]
    level = ALPHA / math.comb(len(names), 2)
    pairs = (pair_of((a, b), runs[a], runs[b], level) for a, b in combinations(names, 2))
    return [pair for pair in pairs if pair]
