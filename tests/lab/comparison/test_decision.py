"""Verdicts, the recommendation, tools' prices and the rows to label, on rows made by hand."""

import csv
from collections import Counter

from tests.lab.support import REQUESTS, CompareCase, pair
from tests.support import jsonl, row
from tool_lab.stats.verdicts import judge

STRENGTH = ["unclear", "suggestive", "established"]


class VerdictTest(CompareCase):
    def test_more_fixed_rows_never_weaken_it(self):
        for size in (2, 5, 6, 40):
            kinds = (+Counter({(1, 1): fixed, (0, 1): size - fixed}) for fixed in range(size + 1))
            found = [STRENGTH.index(judge(one).verdict) for one in kinds]
            self.assertEqual(found, sorted(found))
        self.assertEqual(judge({(1, 1): 40}).verdict, "established")
        self.assertEqual(judge({(1, 50): 5, (30, 50): 1}).verdict, "established")

    def test_a_loss_is_as_clear_as_a_gain(self):
        # Five groups give p = 2/32 at best, and the interval is -0.2 ± 0.12.
        self.assertEqual(judge({(-2, 10): 3, (-3, 10): 2, (0, 10): 1}).verdict, "suggestive")
        self.assertEqual(judge({(-2, 10): 3, (3, 10): 2, (0, 10): 1}).verdict, "unclear")

    def test_who_is_ahead_and_by_what_cost(self):
        good, bad = ["mail"] * 10, ["mail"] * 2 + ["none"] * 8
        for systems, difference in [({"a": good, "b": bad}, 16), ({"b": bad, "a": good}, -16)]:
            flags = ["--cost", "missed=2", "--pair", "a,b", "--methods", "always_none"]
            found = pair(self.compare(*self.made_up(good, **systems), *flags), *systems)
            self.assertEqual(
                (found["cost_difference"], found["cost_verdict"]), (difference, "established")
            )
            self.assertIn("a is better than b by 80.0 points", self.last.out)
            self.assertIn("a costs 16 less than b", self.last.out)


class RecommendationTest(CompareCase):
    def test_the_cheapest_wins_and_not_the_most_accurate(self):
        answers = ["mail"] * 20 + ["none"] * 8
        eager, shy = ["mail"] * 28, ["mail"] * 10 + ["none"] * 18
        arguments = self.made_up(answers, eager=eager, shy=shy)
        advice = self.compare(*arguments, "--cost", "spurious=2", "--methods", "always_none")[
            "recommendation"
        ]
        # shy costs 10, eager 16 and doing nothing 20. Ten rows of +1 and eight of -2 are no proof.
        found = [advice[key] for key in ("method", "threshold", "beats", "too_close_to_call")]
        self.assertEqual(found, ["shy", None, ["always_none"], ["eager"]])
        # The mean is 6/28 and the variance (42 - 36/28) / 27, so 2.8² × 1.508 / 0.0459 = 258 rows.
        self.assertEqual(advice["more_rows_to_settle"], {"eager": 230})
        self.assertTrue(self.last.out.startswith("Ship shy. It costs 10 on 28 requests."))

    def test_none_is_given_for_a_broken_run(self):
        for odd, is_given in [(["fax", "mail"], True), (["fax", ""], False)]:
            arguments = self.made_up(["mail"] * 10, mine=["mail"] * 8 + odd)
            self.assertEqual(
                bool(self.compare(*arguments, "--allow-missing")["recommendation"]), is_given
            )
        self.assertRegex(self.last.said, "^No recommendation: .* 1 got no answer and 1 named a")

    def test_a_control_that_never_scores(self):
        self.compare(
            *self.small(
                "request,answer\nshow the git status,git_status\n", catalog={"git_status": ""}
            )
        )
        self.assertIn("bm25_name_description scores zero on every row", self.last.out)
        self.assertNotIn("subword scores zero", self.last.out)

    def test_a_coin_has_no_skill_where_none_is_no_option(self):
        rows = [row(answer, "?", {"yes": None, "no": None}, answer) for answer in ("yes", "no")]
        self.assertEqual(
            self.compare(self.write("r.jsonl", jsonl(rows)))["methods"]["first"]["skill"], 0
        )

    def test_a_suggestive_margin_is_too_close_to_call(self):
        # Each of five groups gains, so the interval excludes 0, but p cannot go below 2/32.
        rows = [
            {"request": f"r{n}", "answer": answer, "mine": answer, "group": n % 5}
            for n, answer in enumerate(["mail"] * 20 + ["none"] * 5)
        ]
        flags = "--predictions", "mine=mine", "--methods", "always_none"
        result = self.compare(*self.small(jsonl(rows), "r.jsonl"), *flags)
        self.assertEqual(pair(result, "always_none", "mine")["cost_verdict"], "suggestive")
        self.assertEqual(result["recommendation"]["beats"], [])
        self.assertEqual(result["recommendation"]["cautions"], ["no_clear_gain"])
        self.assertNotIn("clearly", self.last.out)


class ToolPricesTest(CompareCase):
    def test_a_name_wins_over_a_class_and_the_hints_have_defaults(self):
        hints = {
            "look": {"readOnlyHint": True, "destructiveHint": True},
            "add": {"destructiveHint": False},
            "wipe": {},
            "reset": None,
        }
        catalog = [
            {"name": name, "description": "x", "annotations": found}
            for name, found in hints.items()
        ]
        requests = "id,request,answer\n" + "".join(
            f"{n},r{n},{a}\n" for n, a in enumerate(["none"] * 3 + ["look", "reset", "reset"])
        )
        text = "id,pick,score\n" + "".join(
            f"{n},{p},0.{n}\n" for n, p in enumerate([*hints, "reset", "none"])
        )
        flags = ["--tool-cost", "reset=50,@destructive=20,@writes=3", "--methods", "always_none"]
        result = self.compare(*self.small(requests, catalog=catalog), *self.system(text), *flags)
        self.assertEqual(result["methods"]["mine"]["cost"], 1 + 3 + 20 + 50 + 0 + 1)
        self.assertEqual(
            result["methods"]["mine"]["cost_by_tool"][0],
            {"tool": "reset", "picked_in_error": 1, "missed": 1, "cost": 51},
        )
        self.assertEqual(pair(result, "always_none", "mine")["cost_difference"], 75 - 3)
        self.assertEqual(result["thresholds"]["mine+threshold"]["fitted_on_all_rows"], 0.4)
        self.assertIn("@writes matched 3 tools; @destructive matched 2 tools", self.last.out)
        self.refuses(self.attempt(*self.small(), "--tool-cost", "fax=2"), "'fax'", "'mail'")


class ToLabelTest(CompareCase):
    def test_disagreements_come_first_and_the_sheet_comes_back_as_labels(self):
        arguments = [
            *self.small(REQUESTS + "e,hello,\n=f,rain forecast,\n"),
            "--methods",
            "always_none,bm25_description",
        ]
        self.assertEqual(self.compare(*arguments, "--skip-unlabelled")["data"]["rows"], 4)
        self.assertIn("overstate the gap", self.last.out)
        sheet = self.tmp / "out" / "to-label.csv"
        header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
        self.assertEqual(
            [header[:3], *(r[:3] for r in rows)],
            [["id", "request", "answer"], ["'=f", "rain forecast", ""], ["e", "hello", ""]],
        )
        filled = sheet.read_bytes().replace(b"forecast,,", b"forecast,weather,")
        sheet.write_bytes(filled)
        result = self.compare(*arguments, "--skip-unlabelled", "--labels", sheet)
        self.assertEqual((result["data"]["rows"], result["rows"][-1]["answer"]), (5, "weather"))
        self.assertTrue((self.tmp / "out" / "to-label-2.csv").exists())
        self.compare(*self.small())
        self.assertEqual([p.read_bytes() for p in self.tmp.glob("out/to-label*")], [filled])
