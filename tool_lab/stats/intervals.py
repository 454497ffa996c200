"""Intervals for rows that come in groups, and an exact bound on a rate. Nothing here is random.

Totals and gains are whole numbers, one a group. docs/statistics.md gives the assumptions.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, Optional

Z = 1.959963984540054  # The normal distribution's 97.5% point.
ALPHA = 0.05
MIN_GROUPS = 5
Interval = Optional[list[float]]
# (a group's total, its size) -> the number of such groups. Most of 20,000 small groups are alike.
GroupTally = Mapping[tuple[int, int], int]


class Groups(NamedTuple):
    rule: str
    of_row: list[int]
    sizes: list[int]

    def totals(self, values: Iterable[int]) -> list[int]:
        """A value for each row, summed within each group."""
        sums = [0] * len(self.sizes)
        for group, value in zip(self.of_row, values):
            sums[group] += value
        return sums


def numbered(rule: str, keys: Iterable[Hashable]) -> Groups:
    numbers: dict[Hashable, int] = {}
    of_row = [numbers.setdefault(key, len(numbers)) for key in keys]
    return Groups(rule, of_row, list(Counter(of_row).values()))


def rounded(value: float) -> float:
    return round(value, 6) + 0.0  # The sum turns -0.0 into 0.0.


def significant(value: float) -> float:
    return float(f"{value:.6g}")


def t_coverage(t: float, freedom: int) -> float:
    """P(|T| < t) for Student's t: Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    angle = math.atan(t / math.sqrt(freedom))
    odd = freedom % 2
    term, series = math.cos(angle) if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series


@cache
def t_quantile(freedom: int) -> float:
    """The 97.5% point of Student's t.

    >>> round(t_quantile(5), 4)
    2.5706
    """
    if freedom > 100:  # Abramowitz and Stegun, 26.7.5.
        g1 = (Z**3 + Z) / 4
        g2 = (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96
        g3 = (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
        g4 = (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160
        return Z + (g1 + (g2 + (g3 + g4 / freedom) / freedom) / freedom) / freedom
    low, high = Z, 13.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if t_coverage(middle, freedom) < 1 - ALPHA else (low, middle)
    return high


def totals_of(tally: GroupTally) -> tuple[int, int]:
    """The sum over all groups, and their rows."""
    cells = tally.items()
    return sum(part * n for (part, _), n in cells), sum(size * n for (_, size), n in cells)


def mean_variance(tally: GroupTally, scale: int = 1) -> float:
    """SE² of the mean a row, in units of 1 / scale, by the leave-one-group-out jackknife."""
    total, rows = totals_of(tally)
    groups = sum(tally.values())
    if all(part * rows == total * size for part, size in tally):
        return 0.0  # Settled in integers, so that rounding cannot leave a tiny SE.
    means = [((total - part) / ((rows - size) * scale), n) for (part, size), n in tally.items()]
    centre = math.fsum(mean * n for mean, n in means) / groups
    return (groups - 1) / groups * math.fsum((mean - centre) ** 2 * n for mean, n in means)


def rate_interval(hits: Sequence[int], sizes: Sequence[int]) -> list[float] | None:
    """Wilson's 95% interval on the effective number of rows. One group gives none."""
    if len(sizes) < 2:
        return None
    rows: float = sum(sizes)
    rate, variance = sum(hits) / rows, mean_variance(Counter(zip(hits, sizes)))
    if variance:
        rows = min(rows, rate * (1 - rate) / variance)
    pull = t_quantile(len(sizes) - 1) ** 2 / rows
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return [rounded(max(0.0, centre - margin)), rounded(min(1.0, centre + margin))]


def mean_interval(
    tally: GroupTally, limit: float = 1.0, scale: int = 1
) -> tuple[float, float] | None:
    """The 95% interval of the mean gain a row, within ±limit. An SE of 0 gives none."""
    variance = mean_variance(tally, scale)
    if not variance:
        return None
    total, rows = totals_of(tally)
    mean, margin = total / (rows * scale), t_quantile(sum(tally.values()) - 1) * math.sqrt(variance)
    return max(-limit, mean - margin), min(limit, mean + margin)


def percentile(values: Sequence[float], percent: int) -> float:
    """The smallest value that this share of the values does not exceed."""
    return sorted(values)[max(0, -(-len(values) * percent // 100) - 1)]


def t_test_p(tally: GroupTally) -> float:
    """The two-sided p of a mean gain of 0, by the t that `mean_interval` rests on."""
    total, rows = totals_of(tally)
    unit = max(abs(gain) for gain, _ in tally) or 1  # Keeps the squares within a float's range.
    if not (variance := mean_variance(tally, unit)):
        return 0.0 if total else 1.0
    t = abs(total) / (rows * unit) / math.sqrt(variance)
    return significant(max(0.0, 1 - t_coverage(t, sum(tally.values()) - 1)))


def allowed_errors(rows: int, rate: float, level: float = ALPHA) -> int:
    """The most errors in so many rows that still bound their rate by `rate`, or -1 if none does.

    That is the largest k with P(X <= k) <= level, for X binomial at that very rate.

    >>> allowed_errors(1000, 0.01), allowed_errors(299, 0.01), allowed_errors(298, 0.01)
    (4, 0, -1)
    """
    log_chance, tail = rows * math.log1p(-rate), 0.0
    for errors in range(rows):
        if (tail := tail + math.exp(log_chance)) > level:
            return errors - 1
        log_chance += math.log((rows - errors) / (errors + 1) * rate / (1 - rate))
    return rows - 1


def rows_needed(rate: float, level: float = ALPHA) -> int:
    """The fewest rows that can show this rate, if none of them errs."""
    return math.ceil(math.log(level) / math.log1p(-rate))
