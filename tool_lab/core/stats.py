"""Intervals and exact tests for rows that come in groups. Nothing here is random.

Totals and gains are whole numbers, one a group. docs/statistics.md gives the assumptions.
"""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from cli import progress

Z = 1.959963984540054  # The normal distribution's 97.5% point.
ALPHA = 0.05
MIN_GROUPS = 5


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


def jackknife_variance(totals: Sequence[int], sizes: Sequence[int], scale: int = 1) -> float:
    """SE² of the mean sum(totals) / scale / sum(sizes), leaving one group out at a time."""
    total, rows, groups = sum(totals), sum(sizes), len(sizes)
    kinds = Counter(zip(totals, sizes))  # Most of 20,000 small groups are alike.
    if all(part * rows == total * size for part, size in kinds):
        return 0.0  # Settled in integers, so that rounding cannot leave a tiny SE.
    means = [((total - part) / ((rows - size) * scale), n) for (part, size), n in kinds.items()]
    centre = math.fsum(mean * n for mean, n in means) / groups
    return (groups - 1) / groups * math.fsum((mean - centre) ** 2 * n for mean, n in means)


def rate_interval(hits: Sequence[int], sizes: Sequence[int]) -> list[float] | None:
    """Wilson's 95% interval on the effective number of rows. One group gives none."""
    if len(sizes) < 2:
        return None
    rows: float = sum(sizes)
    rate, variance = sum(hits) / rows, jackknife_variance(hits, sizes)
    if variance:
        rows = min(rows, rate * (1 - rate) / variance)
    pull = t_quantile(len(sizes) - 1) ** 2 / rows
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return [rounded(max(0.0, centre - margin)), rounded(min(1.0, centre + margin))]


def difference_interval(
    gains: Sequence[int], sizes: Sequence[int], limit: float = 1.0, scale: int = 1
) -> tuple[float, float] | None:
    """The 95% interval of the mean gain a row, within ±limit. An SE of 0 gives none."""
    variance = jackknife_variance(gains, sizes, scale)
    if not variance:
        return None
    mean = sum(gains) / (sum(sizes) * scale)
    margin = t_quantile(len(sizes) - 1) * math.sqrt(variance)
    return max(-limit, mean - margin), min(limit, mean + margin)


def sign_flip_p(gains: Iterable[int], max_steps: float = math.inf) -> float | None:
    """The share of all 2^k ways to sign the gains whose sum is as far from 0 as the real one.

    >>> sign_flip_p([1, 2, 3, 3, 0, 3])
    0.0625

    None if that would take more than `max_steps`, which only finely divided prices can cause.
    """
    nonzero = [gain for gain in gains if gain]
    if sum(nonzero) == 0:
        return 1.0
    unit = math.gcd(*nonzero)
    magnitudes = [abs(gain) // unit for gain in nonzero]
    # A signing is as extreme as the real one if its lighter side weighs no more than this.
    lighter = (sum(magnitudes) - abs(sum(nonzero)) // unit) // 2
    counts = Counter(magnitude for magnitude in magnitudes if magnitude <= lighter)
    if len(magnitudes) <= 16:
        sums = [0]
        for magnitude in magnitudes:
            sums += [total + magnitude for total in sums if total + magnitude <= lighter]
        ways = len(sums)
    elif lighter * len(counts) <= max_steps:
        ways = subsets_up_to(counts, lighter)
    else:
        return None
    return significant(2 * ways / (1 << len(magnitudes)))


def subsets_up_to(counts: Counter[int], limit: int) -> int:
    """How many subsets of these magnitudes sum to `limit` or less.

    They are the coefficients p of P(x) = ∏ (1 + x^m)^c, for c copies of the magnitude m.
    Differentiating gives n p[n] = Σ c m q[n], where q = P x^m / (1 + x^m), which is
    q[n] = p[n - m] - q[n - m]. So a coefficient takes one step for each distinct magnitude.
    """
    coming = [(c * m, deque([0] * (m - 1) + [1])) for m, c in counts.items()]  # q[n .. n + m - 1]
    ways = 1
    for n in progress(range(1, limit + 1), "exact test"):
        coefficient = sum([weight * q[0] for weight, q in coming]) // n
        for _, q in coming:
            q.append(coefficient - q.popleft())
        ways += coefficient
    return ways


def sign_flip_floor(gains: Iterable[int]) -> float:
    """The smallest p that this many groups with a gain could give."""
    return significant(min(1.0, 2 / (1 << sum(map(bool, gains)))))


def mcnemar_p(fixed: int, broken: int) -> float | None:
    """McNemar's exact test is the sign-flip test with each row as a group of its own."""
    return sign_flip_p([1] * fixed + [-1] * broken)
