import itertools
import math
import random
import unittest
from collections import Counter

from tool_lab.stats import intervals as stats
from tool_lab.stats.paired import exact_p, mcnemar, sign_flip

SIZES = [56, 53, 51, 50, 49, 41]  # RuDecide's six catalogs


def beta_draw(rng, mean, correlation=0.05):
    """A group's own rate, such that two of its rows have this correlation."""
    weight = 1 / correlation - 1
    return rng.betavariate(mean * weight, (1 - mean) * weight)


def interval(gains, sizes):
    return stats.mean_interval(Counter(zip(gains, sizes)))


class StatsTest(unittest.TestCase):
    def test_t_against_scipy(self):
        for freedom, expected in {1: 12.706205, 2: 4.302653, 5: 2.570582, 30: 2.042272}.items():
            self.assertAlmostEqual(stats.t_quantile(freedom), expected, places=6)
        for freedom, expected in {100: 1.983972, 101: 1.983731, 20000: 1.960083}.items():
            self.assertAlmostEqual(stats.t_quantile(freedom), expected, places=6)

    def test_single_rows_give_the_textbook_variance(self):
        self.assertAlmostEqual(stats.mean_variance({(1, 1): 2, (0, 1): 3}), 0.4 * 0.6 / 4)

    def test_an_se_of_zero(self):
        self.assertIsNone(interval([1, 2, 3], [7, 14, 21]))
        t2 = 2.570582**2
        low, high = stats.rate_interval([0] * 6, SIZES)
        self.assertEqual(low, 0)
        self.assertAlmostEqual(high, t2 / (300 + t2), places=6)

    def test_a_difference_is_clipped(self):
        self.assertEqual(interval([1, -1], [1, 1]), (-1, 1))

    def test_sign_flip_against_every_signing(self):
        rng = random.Random(4)
        for size in [*range(10), *range(10), 17, 17, 18]:
            gains = [rng.choice([-5, -2, -1, 1, 1, 2, 3, 9]) for _ in range(size)]
            sums = map(sum, itertools.product(*[(gain, -gain) for gain in gains]))
            seen = abs(sum(gains))
            expected = sum(abs(total) >= seen for total in sums) / 2**size
            self.assertAlmostEqual(sign_flip(Counter([0, *gains])).p, expected, places=6)

    def test_mcnemar_is_the_binomial_tail(self):
        for fixed, broken in [(15, 3), (40, 60), (0, 30)]:
            tail = sum(math.comb(fixed + broken, k) for k in range(min(fixed, broken) + 1))
            expected = 2 * tail / 2 ** (fixed + broken)
            self.assertAlmostEqual(mcnemar(fixed, broken).p / expected, 1, places=5)

    def test_twenty_thousand_groups_approach_the_normal_curve(self):
        gains = [1, -1, 2, -2, 3, -3] * 3300 + [3] * 200
        z = sum(gains) / math.sqrt(sum(gain**2 for gain in gains))
        self.assertAlmostEqual(
            sign_flip(Counter(gains)).p, math.erfc(z / math.sqrt(2)), delta=0.001
        )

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
            low, high = interval(gains, SIZES) or (1, 0)
            covered += low <= 0.04 <= high
        self.assertGreaterEqual(covered / 4000, 0.90)

    def test_rare_clustered_errors_are_covered_far_less(self):
        """docs/statistics.md quotes this figure."""
        rng, covered = random.Random(7), 0
        for _ in range(2000):
            rates = [beta_draw(rng, 0.05, 0.3) for _ in range(6)]
            hits = [sum(rng.random() < p for _ in range(50)) for p in rates]
            low, high = stats.rate_interval(hits, [50] * 6)
            covered += low <= 0.05 <= high
        self.assertAlmostEqual(covered / 2000, 0.78, delta=0.02)

    def test_the_approximation_is_marked_and_close_to_the_exact_value(self):
        for gains in [
            {1: 700, -1: 640},
            {1: 601, -1: 599},
            {1: 900, -1: 400},
            {1: 400, -1: 380, 5: 160, -5: 130, 4: 20, -4: 25},
            {2: 2000, -2: 1900, 50: 3, -50: 1},
        ]:
            found = sign_flip(gains)
            self.assertTrue(found.approximate, gains)
            self.assertAlmostEqual(found.p / exact_p(gains), 1, delta=0.01)
        self.assertFalse(sign_flip({1: 520, -1: 480}).approximate)
