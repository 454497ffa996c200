"""How often the verdicts are wrong, by seeded simulation. docs/statistics.md quotes these."""

import random
import unittest
from collections import Counter

from tests.support import long_simulation
from tool_lab.stats.intervals import t_test_p
from tool_lab.stats.rises import paired_rise, smallest_sure_rise
from tool_lab.stats.verdicts import clearly_beaten, judge

DRAWS = 1000


def false_claims(sizes, error_rate, costs=(1,), spread=0.0, others=(), seed=0):
    """The shares of draws in which the winner beats one of five equal systems: now, and by pairs.

    `spread` moves each system's rate in each group, and `others` are the rates of worse systems.
    """
    rng, claims, by_pairs = random.Random(seed), 0, 0

    def total(size, rate):
        rate += rng.uniform(-spread, spread)
        return sum([rng.choice(costs) for _ in range(size) if rng.random() < rate])

    for _ in range(DRAWS):
        totals = [[total(size, rate) for size in sizes] for rate in [error_rate] * 5 + [*others]]
        best = min(totals, key=sum)
        gaps = {
            n: Counter(zip(map(int.__sub__, own, best), sizes))
            for n, own in enumerate(totals)
            if own is not best
        }
        beaten, _ = clearly_beaten(gaps, {n: n for n in range(len(totals))})
        claims += any(n < 5 for n in beaten)
        by_pairs += any(judge(gap).verdict == "established" for n, gap in gaps.items() if n < 5)
    return claims / DRAWS, by_pairs / DRAWS


class ClearlyBeatsTest(unittest.TestCase):
    @long_simulation
    def test_five_equal_systems(self):
        for arguments in [
            ([1] * 80, 0.3),
            ([1] * 300, 0.3),
            ([1] * 100, 0.3, (1, 1, 5)),
            ([20] * 6, 0.3, (1,), 0.15),
            ([10] * 12, 0.3, (1,), 0.15),
            ([1] * 80, 0.3, (1,), 0, (0.8, 0.9)),
        ]:
            claims, by_pairs = false_claims(*arguments)
            self.assertLessEqual(claims, 0.07, arguments[1:])
            self.assertGreater(by_pairs, 0.07)  # Or the draws would show nothing.

    def test_the_level_eases_as_rivals_drop_out(self):
        # Seven rows of 100 give p = 2/128 = 0.016: under 0.05/3, and not under 0.05/6.
        near, far, level = {(1, 1): 7, (0, 1): 93}, {(1, 1): 50, (0, 1): 50}, {(0, 1): 100}
        names = {name: name for name in ("best", "a", "b", "c")}
        self.assertEqual(
            clearly_beaten({"a": near, "b": level, "c": level}, names), (set(), 0.05 / 6)
        )
        self.assertEqual(
            clearly_beaten({"a": near, "b": level, "c": far}, names), ({"a", "c"}, 0.05)
        )
        twins = {**names, "b": "best", "c": "best"}
        self.assertEqual(clearly_beaten({"a": near, "b": level, "c": level}, twins)[0], {"a"})

    def test_six_groups_can_show_a_vast_gap_and_five_cannot(self):
        names = {name: name for name in ("best", "a", "b", "c")}
        for groups, beaten in [(6, {"a"}), (5, set())]:
            gaps = {name: {(1, 50): 3, (-1, 50): groups - 3} for name in "bc"}
            gaps["a"] = {(30 + n, 50): 1 for n in range(groups)}
            self.assertEqual(clearly_beaten(gaps, names)[0], beaten)
        gaps = {"a": {(1, 50): 5, (40, 50): 1}, "b": {(0, 50): 6}, "c": {(0, 50): 6}}
        self.assertEqual(clearly_beaten(gaps, names)[0], set())

    def test_the_t_test_is_scipys(self):
        # scipy.stats.ttest_1samp([1, 2, 3, 3, 0, 3], 0)
        self.assertAlmostEqual(t_test_p(Counter((g, 1) for g in (1, 2, 3, 3, 0, 3))), 0.0117248, 6)


class CouldHaveMissedTest(unittest.TestCase):
    def test_the_stated_rise_is_noticed_four_times_in_five_and_half_of_it_is_not(self):
        rng = random.Random(0)

        def power(rows, churn, rise):
            weights = [churn / 2, rows - churn - rise, churn / 2 + rise]
            draws = (Counter(rng.choices([-1, 0, 1], weights, k=rows)) for _ in range(DRAWS))
            return sum(paired_rise(draw).p < 0.05 for draw in draws) / DRAWS

        for rows, churn in [(80, 0), (80, 8), (300, 30), (1000, 150)]:
            rise = smallest_sure_rise(churn, level=0.05)
            self.assertTrue(0.78 < power(rows, churn, rise) < 0.9, (rows, churn))
            self.assertLess(power(rows, churn, rise / 2), 0.5)
