"""Tests of whether errors rose from an old run to a new one. docs/statistics.md has the method."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from statistics import NormalDist
from typing import NamedTuple

from tool_lab.stats import paired
from tool_lab.stats.intervals import significant
from tool_lab.stats.verdicts import POWER

EXACT_SPAN = 1500  # Up to so many possible totals, their chances are worked out one by one.
RATES = [step / 50 for step in range(1, 50)]  # of errors, among which the worst case is sought


class Rise(NamedTuple):
    p: float = 1.0  # one-sided
    floor: float = 1.0  # the lowest p that the same changes could have given
    variance: float = 0.0  # of new minus old, if the runs are equal
    approximate: bool = False


def paired_rise(gains: Mapping[int, int], scale: int = 1) -> Rise:
    """The sign-flip test, for units that have one result in each run.

    `gains` counts the units with each change, in which `scale` stands for 1.

    >>> paired_rise({1: 5}).p, paired_rise({-1: 5}).p
    (0.03125, 1.0)
    """
    variance = sum(gain * gain * count for gain, count in gains.items()) / scale**2
    floor = paired.floor(gains) / 2 if any(gains) else 1.0
    if sum(gain * count for gain, count in gains.items()) <= 0:
        return Rise(1.0, floor, variance)
    test = paired.sign_flip(gains)
    return Rise(significant(test.p / 2), floor, variance, test.approximate)


class Trials(NamedTuple):
    """How often one task was tried in each run, and how often it had an error."""

    old_errors: int
    old: int
    new_errors: int
    new: int

    def swapped(self) -> Trials:
        return Trials(self.new_errors, self.new, self.old_errors, self.old)

    def chances(self) -> dict[int, float]:
        """The chance of each count of new errors, if any trial could as well be the other run's."""
        errors, ways = self.old_errors + self.new_errors, math.comb(self.old + self.new, self.new)
        right = self.old + self.new - errors
        return {
            count: math.comb(errors, count) * math.comb(right, self.new - count) / ways
            for count in range(max(0, errors - self.old), min(errors, self.new) + 1)
        }


def trials_rise(tasks: Iterable[Trials]) -> Rise:
    """Fisher's exact test within each task, summed over the tasks (Birch, 1964).

    >>> trials_rise([Trials(0, 4, 4, 4)]).p  # 1 / C(8, 4)
    0.0142857
    """
    counts = Counter(tasks)
    chances = {task: task.chances() for task in counts}
    varying = [task for task in sorted(counts.elements()) if len(chances[task]) > 1]
    means = [math.fsum(n * chance for n, chance in chances[task].items()) for task in varying]
    variance = math.fsum(
        chance * (n - mean) ** 2
        for task, mean in zip(varying, means)
        for n, chance in chances[task].items()
    )
    floor = significant(math.prod(chances[task][max(chances[task])] for task in varying))
    excess = sum(task.new_errors for task in varying) - math.fsum(means)
    if excess < 1e-9:
        return Rise(1.0, floor, variance)
    if sum(len(chances[task]) - 1 for task in varying) > EXACT_SPAN:
        p = NormalDist().cdf((0.5 - excess) / math.sqrt(variance))
        return Rise(significant(max(p, floor)), floor, variance, approximate=True)
    totals = [1.0]  # the chance of each total, counted from the lowest
    for task in varying:
        wider = [0.0] * (len(totals) + len(chances[task]) - 1)
        for shift, chance in enumerate(chances[task].values()):
            for total, so_far in enumerate(totals, shift):
                wider[total] += so_far * chance
        totals = wider
    observed = sum(task.new_errors - min(chances[task]) for task in varying)
    return Rise(significant(math.fsum(totals[observed:])), floor, variance)


def among(test: Rise, family: Iterable[Rise]) -> float:
    """A test's p, allowing for its whole family, which includes it.

    It is Bonferroni's rule, less the tests that could not have given so low a p (Tarone, 1990).
    """
    rivals = sum(other.floor <= test.p for other in family)
    return significant(min(1.0, test.p * max(1, rivals)))


def binomial_chances(count: int, rate: float) -> list[float]:
    logs = (
        math.lgamma(count + 1)
        - math.lgamma(hits + 1)
        - math.lgamma(count - hits + 1)
        + hits * math.log(rate)
        + (count - hits) * math.log1p(-rate)
        for hits in range(count + 1)
    )
    return list(map(math.exp, logs))


@lru_cache(maxsize=4096)
def worst_case_p(old: int, new: int, rise: Fraction) -> float:
    """The chance that the share of errors rises so much between two equal runs of so many results,
    at the rate of errors that makes this likeliest (Barnard, 1945).

    >>> worst_case_p(4, 4, Fraction(1))  # as for eight tosses of a coin
    0.00390625
    """
    # For each count of old errors, the fewest new ones that make such a rise.
    fewest = [math.ceil((rise + Fraction(errors, old)) * new) for errors in range(old + 1)]
    worst = 0.0
    for rate in [0.5] if old == new else RATES:
        at_least = list(accumulate(reversed(binomial_chances(new, rate))))[::-1]
        chances = zip(binomial_chances(old, rate), fewest)
        worst = max(worst, math.fsum(c * at_least[count] for c, count in chances if count <= new))
    return significant(worst)


def unsteadiness(changes: Sequence[float]) -> float:
    """How much some units act like tosses of a coin: about 1 if they do, and 0 if they are steady.

    `changes` has for each the chance that an old and a new result differ, which is 1/2 for a coin.
    The square of that chance is estimated from pairs of units, so that one change alone is no sign.

    >>> unsteadiness([1, 0, 0, 0]), unsteadiness([0.5, 0.5])
    (0.0, 1.0)
    """
    total, count = math.fsum(changes), len(changes)
    if count == 1:
        return 4 * total**2
    return 4 * (total**2 - math.fsum(change**2 for change in changes)) / (count * (count - 1))


def smallest_sure_rise(churn: float, *, level: float, odds: float = 1.0) -> int:
    """How many more errors a one-sided test at this level notices four times in five.

    `churn` is the variance of the errors that come and go by chance, and `odds` the number of new
    results for each old one. A rise r then has the variance churn + r × odds, and must stand so
    many standard errors above 0, with half an error more since counts are whole.

    >>> smallest_sure_rise(0, level=0.05), smallest_sure_rise(10, level=0.05)
    (7, 13)
    """
    k = POWER + NormalDist().inv_cdf(1 - level)
    return math.ceil(k * k * odds / 2 + k * math.sqrt((k * odds) ** 2 / 4 + churn) + 0.5)
