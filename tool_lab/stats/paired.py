"""The paired test: were the methods equal, each group's gain could as well have the other sign."""

from __future__ import annotations

import math
import operator
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from cli import progress
from tool_lab.stats.intervals import GroupTally, significant

EXACT_GROUPS = 1000
EXACT_STEPS = 100_000
FEW_STEPS = 200  # So few are quick for any number of groups.
Gains = Mapping[int, int]  # a gain -> the number of groups that have it


class Test(NamedTuple):
    p: float
    approximate: bool = False


def sign_flip(gains: Gains) -> Test:
    """The share of all ways to sign the gains whose sum is as far from 0 as the real one.

    >>> sign_flip({0: 1, 1: 1, 2: 1, 3: 3})
    Test(p=0.0625, approximate=False)
    """
    counts, lighter = weights(gains)
    is_small = sum(counts.values()) <= EXACT_GROUPS
    exact = exact_p(gains, EXACT_STEPS if is_small else FEW_STEPS)
    return Test(saddlepoint_p(counts, lighter), approximate=True) if exact is None else Test(exact)


@lru_cache(maxsize=4096)
def mcnemar(fixed: int, broken: int) -> Test:
    """McNemar's test is the sign-flip test with each row as a group of its own."""
    return sign_flip({1: fixed, -1: broken})


def floor(gains: Gains) -> float:
    """The smallest p that this many groups with a gain could give."""
    return significant(min(1.0, math.ldexp(2, -sum(n for gain, n in gains.items() if gain))))


def weights(gains: Gains) -> tuple[Counter[int], int]:
    """The magnitudes in their common unit, and what the lighter sign weighs in all.

    A signing is as extreme as the real one if its lighter side weighs no more than that.
    """
    nonzero = {gain: count for gain, count in gains.items() if gain and count}
    unit = math.gcd(*nonzero)
    counts: Counter[int] = Counter()
    sides = [0, 0]
    for gain, count in nonzero.items():
        counts[abs(gain) // unit] += count
        sides[gain > 0] += abs(gain) // unit * count
    return counts, min(sides)


def exact_p(gains: Gains, max_steps: float = math.inf) -> float | None:
    """The two-sided p, counted in whole numbers. None if that takes over `max_steps`."""
    if sum(gain * count for gain, count in gains.items()) == 0:
        return 1.0
    counts, lighter = weights(gains)
    light = Counter({size: count for size, count in counts.items() if size <= lighter})
    groups = sum(counts.values())
    if groups <= 16:
        sums = [0]
        for magnitude in light.elements():
            sums += [total + magnitude for total in sums if total + magnitude <= lighter]
        ways = len(sums)
    elif lighter * len(light) <= max_steps:
        ways = subsets_up_to(frozenset(light.items()), lighter)
    else:
        return None
    return significant(2 * ways / (1 << groups))


@lru_cache(maxsize=4096)  # Where each row is a group, both tests of a pair ask the same.
def subsets_up_to(counts: frozenset[tuple[int, int]], limit: int) -> int:
    """How many subsets of these magnitudes sum to `limit` or less.

    They are the coefficients p of P(x) = ∏ (1 + x^m)^c, for c copies of the magnitude m.
    Differentiating gives n p[n] = Σ c m q[n], where q = P x^m / (1 + x^m), which is
    q[n] = p[n - m] - q[n - m]. So a coefficient takes one step for each distinct magnitude.
    """
    coming = [(c * m, deque([0] * (m - 1) + [1])) for m, c in counts]  # q[n .. n + m - 1]
    ways = 1
    for n in progress(range(1, limit + 1), "exact test"):
        coefficient = sum([weight * q[0] for weight, q in coming]) // n
        for _, q in coming:
            q.append(coefficient - q.popleft())
        ways += coefficient
    return ways


def saddlepoint_p(counts: Counter[int], lighter: int) -> float:
    """Lugannani and Rice's (1980) tail formula, with Daniels's (1987) correction for a lattice."""
    largest = max(counts)
    halves = [(magnitude / (2 * largest), count) for magnitude, count in sorted(counts.items())]
    excess = (sum(m * n for m, n in counts.items()) - 2 * lighter - 1) / (2 * largest)

    def variance(t: float) -> float:
        return math.fsum(n * h * h * (1 - math.tanh(h * t) ** 2) for h, n in halves)

    z = excess / math.sqrt(variance(0))
    if z < 0.01:  # The formula divides 0 by 0 at the centre, where the normal curve is as good.
        return float(f"{math.erfc(z / math.sqrt(2)):.4g}")
    t = 0.0
    for _ in range(50):  # Newton's method, which here closes in from below.
        if not variance(t):
            return floor(counts)
        step = (excess - math.fsum(n * h * math.tanh(h * t) for h, n in halves)) / variance(t)
        t += step
        if step < 1e-12 * t:
            break
    log_cosh = (n * (h * t + math.log1p(math.expm1(-2 * h * t) / 2)) for h, n in halves)
    w = math.sqrt(2 * (t * excess - math.fsum(log_cosh)))
    half_step = t * (1 / largest) / 2
    u = t * (math.sinh(half_step) / half_step if half_step else 1) * math.sqrt(variance(t))
    density = math.exp(-w * w / 2) / math.sqrt(2 * math.pi)
    p = math.erfc(w / math.sqrt(2)) + (2 * density * (1 / u - 1 / w) if u else 0)
    return float(f"{min(1.0, max(p, floor(counts))):.4g}")


def differences(base: Sequence[int], other: Sequence[int], sizes: Sequence[int]) -> GroupTally:
    """Other minus base, in each group."""
    return Counter(zip(map(operator.sub, other, base), sizes))
