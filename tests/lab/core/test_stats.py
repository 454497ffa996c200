import itertools
import math
import random
import unittest

from tool_lab.core import stats

SIZES = [56, 53, 51, 50, 49, 41]  # RuDecide's six catalogs


def beta_draw(rng, mean, correlation=0.05):
    """A group's own rate, such that two of its rows have this correlation."""
    weight = 1 / correlation - 1
    return rng.betavariate(mean * weight, (1 - mean) * weight)


class StatsTest(unittest.TestCase):
    def test_t_against_scipy(self):
        for freedom, expected in {1: 12.706205, 2: 4.302653, 5: 2.570582, 30: 2.042272}.items():
            self.assertAlmostEqual(stats.t_quantile(freedom), expected, places=6)
        for freedom, expected in {100: 1.983972, 101: 1.983731, 20000: 1.960083}.items():
            self.assertAlmostEqual(stats.t_quantile(freedom), expected, places=6)

    def test_single_rows_give_the_textbook_variance(self):
        self.assertAlmostEqual(stats.jackknife_variance([1, 1, 0, 0, 0], [1] * 5), 0.4 * 0.6 / 4)

    def test_an_se_of_zero(self):
        self.assertIsNone(stats.difference_interval([1, 2, 3], [7, 14, 21]))
        t2 = 2.570582**2
        low, high = stats.rate_interval([0] * 6, SIZES)
        self.assertEqual(low, 0)
        self.assertAlmostEqual(high, t2 / (300 + t2), places=6)

    def test_a_difference_is_clipped(self):
        self.assertEqual(stats.difference_interval([1, -1], [1, 1]), (-1, 1))

    def test_sign_flip_against_every_signing(self):
        rng = random.Random(4)
        for size in [*range(10), *range(10), 17, 17, 18]:
            gains = [rng.choice([-5, -2, -1, 1, 1, 2, 3, 9]) for _ in range(size)]
            sums = map(sum, itertools.product(*[(gain, -gain) for gain in gains]))
            seen = abs(sum(gains))
            expected = sum(abs(total) >= seen for total in sums) / 2**size
            self.assertAlmostEqual(stats.sign_flip_p([0, *gains]), expected, places=6)

    def test_mcnemar_is_the_binomial_tail(self):
        for fixed, broken in [(15, 3), (40, 60), (0, 30)]:
            tail = sum(math.comb(fixed + broken, k) for k in range(min(fixed, broken) + 1))
            expected = 2 * tail / 2 ** (fixed + broken)
            self.assertAlmostEqual(stats.mcnemar_p(fixed, broken) / expected, 1, places=5)

    def test_twenty_thousand_groups_approach_the_normal_curve(self):
        gains = [1, -1, 2, -2, 3, -3] * 3300 + [3] * 200
        z = sum(gains) / math.sqrt(sum(gain**2 for gain in gains))
        self.assertAlmostEqual(stats.sign_flip_p(gains), math.erfc(z / math.sqrt(2)), delta=0.001)

    def test_coverage_of_a_rate(self):
        rng, covered = random.Random(5), 0
        for _ in range(2000):
            rates = [beta_draw(rng, 0.37) for _ in SIZES]
            hits = [sum(rng.random() < p for _ in range(n)) for p, n in zip(rates, SIZES)]
            low, high = stats.rate_interval(hits, SIZES)
            covered += low <= 0.37 <= high
        self.assertGreaterEqual(covered / 2000, 0.90)

    def test_coverage_of_a_difference(self):
        """Dirichlet shares of fixed, broken and unchanged rows. No interval counts as a miss."""
        rng, covered = random.Random(6), 0
        for _ in range(4000):
            shares = [[rng.gammavariate(19 * p, 1) for p in (0.05, 0.01, 0.94)] for _ in SIZES]
            gains = [sum(rng.choices([1, -1, 0], w, k=n)) for w, n in zip(shares, SIZES)]
            low, high = stats.difference_interval(gains, SIZES) or (1, 0)
            covered += low <= 0.04 <= high
        self.assertGreaterEqual(covered / 4000, 0.90)
