import math
import random

import study
from tests import support
from tests.lab.support import EXAMPLE, MINILM, REQUESTS, ROUTER, CompareCase, pair, picks, row_of
from tests.support import RUDECIDE, jsonl
from tool_lab.comparison.cost_curves import fit, scored_picks
from tool_lab.comparison.pairs import catalog_groups, interval_groups, request_groups
from tool_lab.comparison.prices import kind_prices, prices_of
from tool_lab.comparison.thresholds import folds_of, in_its_folds, with_threshold
from tool_lab.core.types import Decision, calls_to, described
from tool_lab.stats.intervals import numbered

DESCRIPTION, NAMES = "bm25_description", "bm25_name_description"


def parse_prices(texts):
    return prices_of(kind_prices(texts), {})


@support.needs_data
class ReferenceTest(CompareCase):
    """The expected values are the article's, or were computed apart with NumPy and SciPy."""

    def test_default_prices(self):
        result = self.compare(RUDECIDE, "--pair", f"{DESCRIPTION},{NAMES}")
        methods, article = result["methods"], pair(result, DESCRIPTION, NAMES)
        self.assertEqual({m: support.four(methods[m]) for m in support.TABLE_1}, support.TABLE_1)
        self.assertEqual([group["rows"] for group in result["by_group"]], [56, 53, 51, 50, 49, 41])
        interval = methods[NAMES]["intervals"]["correct"]
        self.assertEqual([round(bound, 4) for bound in interval], [0.3019, 0.4437])
        self.assertEqual([round(bound, 4) for bound in article["interval"]], [0.0117, 0.0683])
        keys = ("fixed", "broken", "difference", "mcnemar_p", "sign_flip_p", "sign_flip_floor")
        found = [round(article[key], 6) for key in keys]
        self.assertEqual(found, [15, 3, 0.04, 0.007538, 0.0625, 0.0625])
        self.assertEqual([methods[m]["top_score_tied"] for m in (DESCRIPTION, NAMES)], [20, 14])
        self.assertEqual([methods[m]["all_scores_zero"] for m in (DESCRIPTION, NAMES)], [32, 28])
        self.assertEqual(methods[NAMES]["skill"], 0.296394)
        scripts = {
            s["scripts"]: (s["rows"], *(s["methods"][m]["correct"] for m in (DESCRIPTION, NAMES)))
            for s in result["by_script"]
        }
        self.assertEqual((scripts["different"], scripts["same"]), ((103, 0, 13), (131, 67, 68)))
        self.assertGreaterEqual(methods["subword"]["correct"], 180)
        self.assertLessEqual(methods["subword"]["spurious"], 34)
        self.assertEqual(article["verdict"], "suggestive")
        self.assertNotIn("better", self.last.out)

    def test_the_price_at_which_another_method_wins(self):
        # From the article's counts: 34 s + 49 + 118, and 234, against 36 s + 46 + 107.
        for rival, price in ((DESCRIPTION, 7), ("always_none", 2.25)):
            flags = "--methods", f"{rival},{NAMES}"
            steps = self.compare(RUDECIDE, *flags)["cheapest_by_spurious_price"]
            found = [(step["method"], step["from_price"]) for step in steps]
            self.assertEqual(found, [(NAMES, 0), (rival, price)])

    def test_minilm_at_other_prices(self):
        flags = ("--predictions", f"minilm={MINILM}", "--cost", "spurious=5,missed=1,wrong=5")
        result = self.compare(RUDECIDE, *flags)
        methods, advice = result["methods"], result["recommendation"]
        found = [advice[key] for key in ("method", "threshold", "too_close_to_call")]
        self.assertEqual(found, ["minilm+threshold", 0.8886, ["subword"]])
        for text in (self.last.said, self.report()):
            self.assertIn("Ship minilm, refusing when its confidence is below 0.8886.", text)
            self.assertIn("beats minilm alone (by 287) and doing nothing (by 52)", text)
            self.assertIn("too close to call against subword, which needs no model", text)
        self.assertEqual(
            methods["minilm"]["rates"]["spurious"], {"count": 48, "of": 66, "rate": 0.727273}
        )
        names = [*support.TABLE_1, "minilm", "minilm+threshold"]
        self.assertEqual([methods[m]["cost"] for m in names], [1258, 234, 809, 761, 469, 182])
        self.assertEqual(support.four(methods["minilm"]), (203, 48, 4, 45))
        calibration = methods["minilm"]["calibration"]
        self.assertEqual([round(calibration[key], 4) for key in ("brier", "ece")], [0.4799, 0.0574])


class PricesTest(CompareCase):
    def test_bad_prices(self):
        for text in ("wrong=-1", "wrong=nan", "wrong=inf", "wrong=x", "rong=1", "wrong=1,wrong=2"):
            self.refuses(self.attempt(*self.small(), "--cost", text), "--cost", "rong")

    def test_tenths_add_up_exactly(self):
        prices = parse_prices(["spurious=0.1,missed=0.2,wrong=0.3"])
        totals = [prices.of(("none",), "a") + prices.of(("a",), "none"), prices.of(("a",), "b")]
        self.assertEqual([prices.amount(total) for total in totals], [0.3, 0.3])


class GroupsTest(CompareCase):
    def groups(self, lists, column=None):
        rows = [
            row_of(f"request {n // 2}", "none", described(dict.fromkeys([*tools, "none"], "")))
            for n, tools in enumerate(lists)
        ]
        found = interval_groups(catalog_groups(rows, column), request_groups(rows))
        return found.rule, found.sizes

    def test_each_rule(self):
        linked = ["ab", "cd", "bc", "e", "e", "f", "g", "h", "i"]
        self.assertEqual(self.groups(linked), ("linked", [3, 2, 1, 1, 1, 1]))
        self.assertEqual(self.groups(linked, "vvvvvwxyz"), ("column", [5, 1, 1, 1, 1]))
        crowded = ["ab", "ba", "ac", "ad", "ae", "f"]
        self.assertEqual(self.groups(crowded), ("tool_list", [2, 1, 1, 1, 1]))
        self.assertEqual(self.groups(["ab"] * 6), ("request", [2, 2, 2]))
        self.assertEqual(self.groups(crowded, "xxxyyy"), ("request", [2, 1, 1, 1, 1]))

    def test_a_single_row_has_no_interval(self):
        result = self.compare(*self.small("request,answer\nhello,none\n"))
        self.assertIsNone(result["methods"]["first"]["intervals"]["correct"])
        self.assertIn("these catalogs only", self.report())
        self.assertIn("only rows with the answer none", self.last.err)


class PairsTest(CompareCase):
    def primary(self, *flags):
        pairs = self.compare(*EXAMPLE, *flags)["pairs"]
        return [(found["base"], found["other"]) for found in pairs if found["primary"]]

    def test_the_primary_pair(self):
        self.assertEqual(self.primary(), [(DESCRIPTION, NAMES)])
        self.assertEqual(self.primary("--pair", "subword,first"), [("first", "subword")])
        twin = ("--predictions", ROUTER[1].replace("router", "twin", 1))
        self.assertEqual(self.primary(*ROUTER, *twin), [("router", "twin")])
        self.assertEqual(self.primary(*ROUTER), [("subword", "router")])
        self.assertNotRegex(self.last.out, "McNemar|sign-flip|groups")
        self.refuses(self.attempt(*EXAMPLE, "--pair", "first,nobody"), "--pair")

    def test_a_cost_interval_is_the_accuracy_interval_in_other_units(self):
        result = self.compare(*EXAMPLE, "--cost", "spurious=0.5,missed=0.5,wrong=0.5")
        found = pair(result, "first", "subword")
        for cost, accuracy in zip(found["cost_interval"], reversed(found["interval"])):
            self.assertAlmostEqual(cost, -accuracy * 80 * 0.5, places=3)


class ThresholdsTest(CompareCase):
    def sample(self, rng, size):
        rows = [row_of(f"request {n}", rng.choice(["a", "none"])) for n in range(size)]
        return rows, [
            Decision(calls_to(rng.choice(["a", "b", "none"])), rng.randint(1, 9) / 10) for _ in rows
        ]

    def test_the_fit_is_the_lowest_of_the_cheapest(self):
        rng = random.Random(7)
        for _ in range(300):
            rows, guesses = self.sample(rng, rng.randint(1, 12))
            prices = parse_prices([f"spurious={rng.randint(0, 4)},wrong={rng.randint(0, 4)}"])

            def after(limit, guesses=guesses):
                return [g.pick if g.confidence >= limit else "none" for g in guesses]

            costs = [
                sum(prices.units[study.outcome(p, *r.answer)] for p, r in zip(after(n / 10), rows))
                for n in range(11)
            ]
            best = costs.index(min(costs)) / 10
            self.assertEqual(after(fit(scored_picks(rows, guesses, prices))), after(best))

    def test_a_folds_own_answers_never_move_its_picks(self):
        rng, prices = random.Random(8), parse_prices(["spurious=2"])
        for count, scheme in [(5, "leave"), (20, "leave"), (21, "five"), (4, "five")]:
            rows, guesses = self.sample(rng, 60)
            groups = numbered("column", (n % count for n in range(60)))
            name, fold_of, _ = folds_of(rows, groups)
            self.assertIn(scheme, name)
            for fold in set(fold_of):
                found = []
                for answer in ("a", "none"):
                    edited = [
                        r._replace(answer=(answer,)) if f == fold else r
                        for r, f in zip(rows, fold_of)
                    ]
                    folded = in_its_folds(edited, guesses, folds_of(edited, groups), prices)
                    refused, *_ = with_threshold(edited, folded, prices, None)
                    found.append([g for g, f in zip(refused, fold_of) if f == fold])
                self.assertEqual(*found)

    def test_a_given_threshold_and_the_handover(self):
        text = "id,pick,score\na,mail,0.9\nb,mail,0.2\nc,mail,0.4\nd,weather,0.5\n"
        arguments = (*self.small(), *self.system(text))
        result = self.compare(*arguments, "--threshold", "0.5")
        self.assertEqual(picks(result, "mine+threshold"), ["mail", "none", "none", "weather"])
        modes = {name: found["mode"] for name, found in result["thresholds"].items()}
        self.assertEqual(modes, {"subword": "held_out", "mine+threshold": "given"})
        self.assertEqual(result["confused_pairs"]["mine"], [{"tools": ["Taxi", "mail"], "rows": 1}])
        self.refuses(self.attempt(*arguments, "--threshold", "first=1"), "'first'")

    def test_no_none_rows_warns(self):
        self.compare(*self.small(REQUESTS.replace("none", "weather")))
        self.assertIn("no rows with the answer none", self.last.err)

    def test_brier_and_ece_by_hand(self):
        lines = [{"id": key, "probabilities": {"mail": 0.8, "none": 0.2}} for key in "abcd"]
        result = self.compare(*self.small(), *self.system(jsonl(lines), "p.jsonl"))
        found = result["methods"]["mine"]["calibration"]
        self.assertAlmostEqual(found["brier"], (0.08 + 1.68 + 1.28 + 1.68) / 4)
        self.assertAlmostEqual(found["ece"], 0.8 - 0.25)
        self.assertAlmostEqual(
            found["ece_if_perfectly_calibrated"], math.sqrt(2 / math.pi * 4 * 0.16) / 4, places=6
        )

    def test_the_threshold_to_deploy_and_its_curve(self):
        # Refusing below 0.5 turns the spurious pick (0.4) right, and a wrong one (0.2) into a miss.
        text = "id,pick,score\na,mail,0.9\nb,mail,0.2\nc,mail,0.4\nd,weather,0.5\n"
        found = self.compare(*self.small(), *self.system(text))["thresholds"]["mine+threshold"]
        self.assertEqual(found["fitted_on_all_rows"], 0.5)
        curve = [tuple(point.values()) for point in found["curve"]]
        self.assertEqual(
            curve, [(0.2, 1, 0), (0.4, 1, 1), (0.5, 0, 1), (0.9, 0, 2), (0.900001, 0, 3)]
        )
