"""The rules that say how sure a difference between methods is, and what more rows would show."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

from tool_lab.stats import intervals
from tool_lab.stats.intervals import GroupTally
from tool_lab.stats.paired import Test, floor, sign_flip

Verdict = Literal["unclear", "suggestive", "established"]
POWER = 0.8416212335729143  # The normal distribution's 80% point.
FEW_GROUPS = 20
MOST_GROWTH = 1000  # times the present rows


class Judgement(NamedTuple):
    total: int
    interval: tuple[float, float] | None  # of the mean a row
    test: Test
    floor: float
    verdict: Verdict


def gains_of(tally: GroupTally) -> Counter[int]:
    gains: Counter[int] = Counter()
    for (gain, _), count in tally.items():
        gains[gain] += count
    return gains


def judge(tally: GroupTally, limit: float = 1.0, scale: int = 1) -> Judgement:
    """The test alone establishes a difference, since a larger gain can only lower its p.

    The interval has no such property: one very large gain widens it, and equal gains leave none.
    """
    gains, interval = gains_of(tally), intervals.mean_interval(tally, limit, scale)
    test = sign_flip(gains)
    is_unanimous = sum(gains.values()) > 1 and (min(gains) > 0 or max(gains) < 0)
    is_clear = is_unanimous or (interval is not None and (interval[0] > 0 or interval[1] < 0))
    verdict: Verdict = "suggestive" if is_clear else "unclear"
    verdict = "established" if test.p < intervals.ALPHA else verdict
    return Judgement(intervals.totals_of(tally)[0], interval, test, floor(gains), verdict)


def clearly_beaten(
    gaps: Mapping[str, GroupTally], twins: Mapping[str, str]
) -> tuple[set[str], float]:
    """The rivals that a winner beats although it was chosen among them, and the level reached.

    `gaps` has each rival's excess over the winner, and `twins` one name for all methods that never
    differ. Any two of those still in the running could have come first and last, so the level is
    shared among all their pairs (Bonferroni). It eases as rivals drop out, as in Holm's method.
    """
    evidence = {}
    for name, tally in gaps.items():
        if (p := sign_flip(gains_of(tally)).p) < intervals.ALPHA:
            # With six groups that p cannot go below 0.03, however vast the gap, but a t's can.
            is_coarse = sum(tally.values()) <= FEW_GROUPS
            evidence[name] = min(p, intervals.t_test_p(tally)) if is_coarse else p
    beaten: set[str] = set()
    while True:
        running = len({twin for name, twin in twins.items() if name not in beaten})
        level = intervals.ALPHA / max(1, math.comb(running, 2))
        if not (more := {name for name, p in evidence.items() if p < level} - beaten):
            return beaten, level
        beaten |= more


def more_rows_to_settle(tally: GroupTally, scale: int, level: float) -> int | None:
    """How many more such rows give an 80% chance of a verdict, if the gap is what it seems.

    None for a gap so small that no likely number of rows would settle it.
    """
    from statistics import NormalDist  # Slow to import, and scoring BFCL does not need it.

    total, rows = intervals.totals_of(tally)
    if not (mean := total / (rows * scale)) or not (mean**2):
        return None
    groups, differing = sum(tally.values()), sum(n for (gain, _), n in tally.items() if gain)
    by_spread = (
        (NormalDist().inv_cdf(1 - level / 2) + POWER) ** 2
        * intervals.mean_variance(tally, scale)
        / mean**2
    )
    # The test cannot reach 5% with under six groups that differ.
    more = rows * (max(by_spread, 6 / differing, 1 + 1 / groups) - 1)
    return math.ceil(float(f"{more:.2g}")) if more < MOST_GROWTH * rows else None
