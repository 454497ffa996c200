"""One figure to ship: short, the same everywhere, and with every pick as it was."""

import random
import unittest
from fractions import Fraction

from tests.lab.support import MINILM, CompareCase
from tests.support import RUDECIDE, needs_data, read_jsonl
from tool_lab.comparison.cost_curves import ScoredPick, above
from tool_lab.comparison.rounding import shortened


class RoundingTest(unittest.TestCase):
    def test_no_pick_changes_and_no_shorter_figure_would_do(self):
        chance = random.Random(1)
        for _ in range(300):
            scores = sorted(round(chance.uniform(1, 1.5), 6) for _ in range(chance.randint(1, 90)))
            picks = [ScoredPick(score, 0, "", "", 0) for score in scores]
            for bound in (chance.choice(scores), above(chance.choice(scores))):
                short = shortened(bound, picks)
                kept = [score >= bound for score in scores]
                self.assertEqual([score >= short for score in scores], kept)
                figures = (float(Fraction(n, 100)) for n in range(100, 152))
                if any([score >= figure for score in scores] == kept for figure in figures):
                    self.assertEqual(short, round(short, 2))

    def test_negative_scores_and_refusing_nothing(self):
        picks = [ScoredPick(score, 0, "", "", 0) for score in (-2.3456, 0.5)]
        self.assertEqual(
            [shortened(bound, picks) for bound in (-2.3456, 0.0, 0.5)], [-2.35, 0, 0.5]
        )


class ReportTest(CompareCase):
    @needs_data
    def test_held_out_figures_are_told_from_those_of_the_bounds_to_ship(self):
        flags = "--predictions", f"minilm={MINILM}", "--cost", "spurious=5,wrong=5,ask=0.5"
        result = self.compare(RUDECIDE, *flags)
        record = result["thresholds"]["minilm+ask"]
        chances = (row["probabilities"] for row in read_jsonl(MINILM))
        tops = [max(row.values()) for row in chances if max(row, key=row.get) != "none"]
        asked = sum(record["ask_from"] <= top < record["fitted_on_all_rows"] for top in tops)
        self.assertEqual((record["asked_on_all_rows"], asked), (176, 176))
        self.assertRegex(self.report(), "Held out, it asks the person on 149 .* ask on 176 of them")
        data = self.page_data()
        shipped, differing = result["thresholds"]["minilm+threshold"]["fitted_on_all_rows"], 0
        for method, outcome, *_, remark, why, _ in (
            [data["texts"][n] for n in r] for r in data["held"]
        ):
            if (method, outcome) == ("minilm+threshold", "missed") and why:
                is_below = float(remark.split()[1]) < shipped
                self.assertEqual("is below the threshold" in why, is_below)
                differing += not is_below
        self.assertGreater(differing, 0)
