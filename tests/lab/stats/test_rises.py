"""The gate's tests, against counting every possible outcome."""

import math
import unittest
from fractions import Fraction
from itertools import combinations, product
from unittest import mock

from tool_lab.stats.rises import Rise, Trials, among, trials_rise, unsteadiness, worst_case_p


class RisesTest(unittest.TestCase):
    def test_trials_against_every_way_to_deal_them(self):
        tasks = [Trials(0, 2, 2, 3), Trials(1, 1, 3, 4), Trials(1, 4, 1, 1), Trials(2, 2, 3, 3)]
        deals = [
            [
                sum(n < t.old_errors + t.new_errors for n in new)
                for new in combinations(range(t.old + t.new), t.new)
            ]
            for t in tasks
        ]
        totals = list(map(sum, product(*deals)))
        rise, mean = trials_rise(tasks), sum(totals) / len(totals)
        self.assertAlmostEqual(rise.p, sum(total >= 9 for total in totals) / len(totals), 5)
        self.assertAlmostEqual(rise.floor, totals.count(max(totals)) / len(totals), 5)
        self.assertAlmostEqual(rise.variance, sum((t - mean) ** 2 for t in totals) / len(totals))
        self.assertEqual(trials_rise(task.swapped() for task in tasks).p, 1)

    def test_the_normal_curve_is_close_to_the_exact_chance(self):
        tasks = [Trials(0, 4, 1, 4)] * 230 + [Trials(1, 4, 0, 4)] * 190
        with mock.patch("tool_lab.stats.rises.EXACT_SPAN", 100):
            rough = trials_rise(tasks)
        exact = sum(math.comb(420, k) for k in range(230, 421)) / 2**420
        self.assertAlmostEqual(trials_rise(tasks).p, exact, 6)
        self.assertTrue(rough.approximate and abs(rough.p / exact - 1) < 0.01)

    def test_the_worst_case(self):
        self.assertAlmostEqual(worst_case_p(5, 5, Fraction(4, 5)), 11 / 1024, 6)
        # One pass and then eight failures are likeliest if 8 in 9 trials fail.
        self.assertAlmostEqual(worst_case_p(1, 8, Fraction(1)), (8 / 9) ** 8 / 9, 3)

    def test_only_tests_that_could_be_as_sure_share_the_level(self):
        test = Rise(0.02, 0.01)
        self.assertEqual(among(test, [test, Rise(1, 0.02), Rise(0.03, 0.03)]), 0.04)

    def test_coins_count_as_one_on_average(self):
        for size in (2, 3, 5):
            outcomes = list(product([0, 1], repeat=size))
            self.assertAlmostEqual(sum(map(unsteadiness, outcomes)) / len(outcomes), 1)
        self.assertEqual(unsteadiness([0.5]), 1)
