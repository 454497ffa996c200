import random
from fractions import Fraction

from study import Row, outcome
from tests import support
from tests.lab.support import MINILM, REQUESTS, CompareCase, pair, picks
from tests.support import EXAMPLES, RUDECIDE, jsonl
from tool_lab.analysis.breakdown import counted
from tool_lab.analysis.groups import catalog_groups, interval_groups
from tool_lab.analysis.prices import flips, parse_prices
from tool_lab.analysis.thresholds import fit, folds, stakes, with_threshold
from tool_lab.core.stats import numbered
from tool_lab.readers.predictions import Guess
from tool_lab.routers import subword as compare_subword
from tool_lab.routers.controls import run_control

DESCRIPTION, NAMES = "bm25_description", "bm25_name_description"
EXAMPLE = (EXAMPLES / "requests.csv", "--catalog", EXAMPLES / "catalog.json")
ROUTER = ("--predictions", f"router={EXAMPLES / 'predictions.csv'}")


@support.needs_data
class ReferenceTest(CompareCase):
    """The expected values are the article's, or were computed apart with NumPy and SciPy."""

    def test_default_prices(self):
        result = self.compare(RUDECIDE)
        methods, article = result["methods"], pair(result, DESCRIPTION, NAMES)
        self.assertEqual({m: support.four(methods[m]) for m in support.TABLE_1}, support.TABLE_1)
        self.assertEqual([group["rows"] for group in result["by_group"]], [56, 53, 51, 50, 49, 41])
        interval = methods[NAMES]["intervals"]["correct"]
        self.assertEqual([round(bound, 4) for bound in interval], [0.3019, 0.4437])
        self.assertEqual([round(bound, 4) for bound in article["interval"]], [0.0117, 0.0683])
        keys = ("fixed", "broken", "difference", "mcnemar_p", "sign_flip_p", "sign_flip_floor")
        found = [round(article[key], 6) for key in keys]
        self.assertEqual(found, [15, 3, 0.04, 0.007538, 0.0625, 0.0625])
        self.assertEqual(article["flips"], [{"spurious_price": 7, "cheaper_below": NAMES}])
        self.assertEqual(pair(result, "always_none", NAMES)["flips"][0]["spurious_price"], 2.25)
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
        for phrase in ("suggestive, not established", "below 7", "below 2.25", "not adjusted"):
            self.assertIn(phrase, self.last.out)
        self.assertNotIn("better", self.last.out)

    def test_minilm_at_other_prices(self):
        flags = ("--predictions", f"minilm={MINILM}", "--cost", "spurious=5,missed=1,wrong=5")
        methods = self.compare(RUDECIDE, *flags)["methods"]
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
        totals = [prices.total(counted(errors)) for errors in (["spurious", "missed"], ["wrong"])]
        self.assertEqual([prices.amount(total) for total in totals], [0.3, 0.3])

    def test_an_unanswered_row_can_flip_a_ranking_twice(self):
        # 2 max(s, 1) + 1 against s + 2.5: equal at s = 0.5 and at s = 1.5.
        prices = parse_prices(["missed=0.5"])
        one = counted(["unanswered", "unanswered", "wrong"])
        other = counted(["spurious", "wrong", "wrong", "missed"])
        expected = [(Fraction(1, 2), False), (Fraction(3, 2), True)]
        self.assertEqual(flips(one, other, prices), expected)
        self.assertEqual(flips(one, one, prices), [])


class GroupsTest(CompareCase):
    def groups(self, lists, column=None):
        rows = [
            Row(str(n), f"request {n // 2}", dict.fromkeys([*tools, "none"], ""), "none")
            for n, tools in enumerate(lists)
        ]
        found = interval_groups(rows, catalog_groups(rows, column))
        return found.rule, found.sizes

    def test_each_rule(self):
        linked = ["ab", "cd", "bc", "e", "e", "f", "g", "h", "i"]
        self.assertEqual(self.groups(linked), ("linked", [3, 2, 1, 1, 1, 1]))
        self.assertEqual(self.groups(linked, "vvvvvwxyz"), ("column", [5, 1, 1, 1, 1]))
        crowded = ["ab", "ba", "ac", "ad", "ae", "f"]
        self.assertEqual(self.groups(crowded), ("tool_list", [2, 1, 1, 1, 1]))
        self.assertEqual(self.groups(["ab"] * 6), ("request", [2, 2, 2]))
        self.assertEqual(self.groups(crowded, "xxxyyy"), ("request", [2, 2, 2]))

    def test_a_single_row_has_no_interval(self):
        result = self.compare(*self.small("request,answer\nhello,none\n"))
        self.assertIsNone(result["methods"]["first"]["intervals"]["correct"])
        self.assertIn("these catalogs only", self.last.out)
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
        self.assertIn("router is better than subword", self.last.out)
        self.assertLessEqual(len(self.last.out.splitlines()), 24)
        self.refuses(self.attempt(*EXAMPLE, "--pair", "first,nobody"), "--pair")

    def test_a_cost_interval_is_the_accuracy_interval_in_other_units(self):
        result = self.compare(*EXAMPLE, "--cost", "spurious=0.5,missed=0.5,wrong=0.5")
        found = pair(result, "first", "subword")
        for cost, accuracy in zip(found["cost_interval"], reversed(found["interval"])):
            self.assertAlmostEqual(cost, -accuracy * 80 * 0.5, places=3)


class ThresholdsTest(CompareCase):
    def sample(self, rng, size):
        rows = [Row(str(n), f"request {n}", {}, rng.choice(["a", "none"])) for n in range(size)]
        return rows, [Guess(rng.choice(["a", "b", "none"]), rng.randint(1, 9) / 10) for _ in rows]

    def test_the_fit_is_the_lowest_of_the_cheapest(self):
        rng = random.Random(7)
        for _ in range(300):
            rows, guesses = self.sample(rng, rng.randint(1, 12))
            prices = parse_prices([f"spurious={rng.randint(0, 4)},wrong={rng.randint(0, 4)}"])

            def after(limit, guesses=guesses):
                return [g.pick if g.confidence >= limit else "none" for g in guesses]

            costs = [
                sum(prices.units[outcome(p, r.answer)] for p, r in zip(after(n / 10), rows))
                for n in range(11)
            ]
            best = costs.index(min(costs)) / 10
            self.assertEqual(after(fit(stakes(rows, guesses), prices)), after(best))

    def test_a_folds_own_answers_never_move_its_picks(self):
        rng, prices = random.Random(8), parse_prices(["spurious=2"])
        for count, scheme in [(5, "leave"), (20, "leave"), (21, "five"), (4, "five")]:
            rows, guesses = self.sample(rng, 60)
            groups = numbered("column", (n % count for n in range(60)))
            name, fold_of = folds(rows, groups)
            self.assertIn(scheme, name)
            for fold in set(fold_of):
                found = []
                for answer in ("a", "none"):
                    edited = [
                        r._replace(answer=answer) if f == fold else r for r, f in zip(rows, fold_of)
                    ]
                    refused, _ = with_threshold(edited, guesses, groups, prices, None)
                    found.append([g for g, f in zip(refused, fold_of) if f == fold])
                self.assertEqual(*found)

    def test_a_given_threshold_and_the_handover(self):
        text = "id,pick,score\na,mail,0.9\nb,mail,0.2\nc,mail,0.4\nd,weather,0.5\n"
        arguments = (*self.small(), *self.system(text))
        result = self.compare(*arguments, "--threshold", "0.5")
        self.assertEqual(picks(result, "mine+threshold"), ["mail", "none", "none", "weather"])
        modes = {name: found["mode"] for name, found in result["thresholds"].items()}
        self.assertEqual(modes, {"subword": "held_out", "mine+threshold": "given"})
        steps = [(step["handed"], step["errors"]) for step in result["methods"]["mine"]["handover"]]
        self.assertEqual(steps, [(0, 2), (1, 1), (2, 0)])
        self.assertEqual(result["most_confused"]["mine"][0]["answer"], "Taxi")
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


class SubwordTest(CompareCase):
    def test_what_it_bridges(self):
        tools = {
            "getHTTPStatus": "",
            "send_invoice": "",
            "photos": "",
            "t1": "бронирование гостиниц",
            "t2": "查询天气预报",
            "t3": "ホテルを予約する",
            "none": "hello",
        }
        for request, expected in {
            "an http error": "getHTTPStatus",
            "invoicing": "send_invoice",
            "покажи фото": "photos",
            "забронируй гостиницу": "t1",
            "明天天气怎么样": "t2",
            "ホテルはどこ": "t3",
            "hello": "none",
            "": "none",
        }.items():
            [guess], _ = run_control("subword", [(request, tools)])
            self.assertEqual((guess.pick, guess.confidence > 0), (expected, expected != "none"))

    def test_the_score_does_not_grow_with_the_catalog(self):
        tasks = [("mail", dict.fromkeys(["mail", "lamp", *more], "")) for more in ([], ["trip"])]
        guesses, _ = run_control("subword", tasks)
        self.assertEqual([guess.confidence for guess in guesses], [round(3**0.5, 6)] * 2)

    def test_decomposed_letters_give_the_same_pieces(self):
        self.assertEqual(
            compare_subword.pieces("мои\u0306 cafe\u0301"), compare_subword.pieces("мой café")
        )
