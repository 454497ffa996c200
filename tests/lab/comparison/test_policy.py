"""Act, ask or do nothing, and limits on errors."""

import csv
import importlib.util
import math
import random
from collections import Counter
from itertools import accumulate, combinations_with_replacement

from tests.lab.gating.support import GIT, GateCase
from tests.lab.support import CATALOG, EXAMPLE, picks, row_of, rows
from tests.support import jsonl, long_simulation
from tool_lab.comparison.cost_curves import scored_picks
from tool_lab.comparison.limits import Bars, Limit, bars_for, sample_of
from tool_lab.comparison.prices import prices_of
from tool_lab.comparison.thresholds import Bands, folds_of, in_its_folds, with_asking
from tool_lab.core.types import ASK, Decision, Policy, calls_to
from tool_lab.stats.intervals import allowed_errors, numbered, rows_needed

ASKING = "--cost", "spurious=5,missed=5,wrong=5,ask=0.5"


def three_bands(unsure=0.5):
    return rows(
        (100, "mail", "mail", 0.9),
        (30, "mail", "mail", unsure),
        (20, "none", "mail", unsure),
        (10, "Taxi", "mail", unsure),
        (80, "none", "mail", 0.1),
    )


def graded(count, errors):
    """Row n has the confidence n / count, and those in `errors` needed no tool."""
    return rows(*((1, "none" if n in errors else "mail", "mail", n / count) for n in range(count)))


class PolicyCase(GateCase):
    def result_of(self, records, *flags, catalog=CATALOG):
        mine = ["--predictions", "mine=mine", "--methods", "always_none"]
        return self.compare(*self.small(jsonl(records), "r.jsonl", catalog), *mine, *flags)


class AskingTest(PolicyCase):
    def test_the_three_bands(self):
        result = self.result_of(three_bands(), *ASKING)
        figures, advice = result["methods"]["mine+ask"], result["recommendation"]
        self.assertEqual([figures[k] for k in ("asked", "correct", "cost")], [60, 180, 30])
        self.assertEqual(figures["accuracy"], 1)
        self.assertEqual(figures["questions"], {"needless": 30, "no_tool": 20, "other_tool": 10})
        self.assertEqual((advice["threshold"], advice["ask_from"]), (0.9, 0.5))
        self.assertRegex(self.last.said, "^Ship mine, .* confidence is at least 0.9, .* below 0.5,")
        self.assertRegex(self.report(), "60 requests: 30 where .*, 20 where .* 10 where")
        bins = result["thresholds"]["mine+ask"]["confidences"]
        found = [(one["right"], one["in_error"]) for one in bins if one["right"] or one["in_error"]]
        self.assertEqual(found, [(0, 80), (30, 30), (100, 0)])
        for phrase in ("Act, ask or do nothing", "nothing below 0.5", "act from 0.9"):
            self.assertIn(phrase, self.report())

    def test_no_price_and_a_dear_one(self):
        self.assertNotIn("mine+ask", self.result_of(three_bands())["methods"])
        self.assertNotIn("Act, ask", self.report())
        result = self.result_of(three_bands(), "--cost", "spurious=5,missed=5,wrong=5,ask=4")
        self.assertEqual(result["methods"]["mine+ask"]["asked"], 0)
        self.assertEqual(result["recommendation"]["method"], "mine+threshold")

    def test_a_given_threshold_stays(self):
        result = self.result_of(three_bands(), *ASKING, "--threshold", "mine=0.95")
        self.assertEqual(result["methods"]["mine+ask"]["asked"], 160)

    def test_the_bounds_are_the_cheapest_of_all_pairs(self):
        rng = random.Random(2)
        for _ in range(300):
            data = [
                row_of(str(n), rng.choice(["a", "b", "none"])) for n in range(rng.randrange(14))
            ]
            made = [Decision(calls_to(rng.choice("ab")), rng.randint(-2, 5)) for _ in data]
            kinds = {kind: rng.randrange(6) for kind in ("spurious", "missed", "wrong", "ask")}
            prices = prices_of(kinds, {"b": 7} if rng.random() < 0.3 else {})

            def cost(policy, data=data, made=made, prices=prices):
                return sum(prices.of(r.answer, policy.applied(d).pick) for r, d in zip(data, made))

            bands = Bands(scored_picks(data, made, prices), Policy(), prices)
            pairs = combinations_with_replacement(range(-2, 7), 2)
            least = min(cost(Policy(high, low)) for low, high in pairs)
            self.assertEqual(cost(bands.policy(bands.cheapest)), least)

    def test_no_row_moves_its_own_bounds(self):
        rng, prices = random.Random(3), prices_of({"spurious": 3, "missed": 3, "ask": 1}, {})
        made = [Decision(calls_to("a"), rng.random()) for _ in range(60)]
        data = [row_of(str(n), "a" if rng.random() < made[n][1] else "none") for n in range(60)]
        groups = numbered("column", (n % 6 for n in range(60)))
        found = []
        for answer in ("a", "none"):
            edited = [r if n % 6 else r._replace(answer=(answer,)) for n, r in enumerate(data)]
            folded = in_its_folds(edited, made, folds_of(edited, groups), prices)
            found.append([d.pick for d in with_asking(edited, folded, prices, None, Bars())[0]])
        self.assertEqual(found[0][::6], found[1][::6])
        self.assertIn(ASK, found[0][::6])
        self.assertNotEqual(*found)

    def test_handing_over_the_rows_nearest_the_threshold(self):
        # The 40 least confident are rightly refused. All 10 errors lie at the threshold itself.
        records = rows(
            (40, "none", "mail", 0.1),
            (10, "none", "mail", 0.6),
            (15, "mail", "mail", 0.6),
            (35, "mail", "mail", 0.9),
        )
        figures = self.result_of(records, "--threshold", "0.6")["methods"]["mine+threshold"]
        self.assertEqual([step["errors"] for step in figures["handover_near_threshold"]], [0, 0, 0])

    def test_the_gate_applies_the_old_bands(self):
        old = self.folder(three_bands(), *ASKING)
        self.gate("passed", old, old)
        drifted = self.folder(three_bands(unsure=0.95), *ASKING)
        self.gate("failed", old, drifted)
        self.assertEqual(self.notes()["held_out_thresholds"]["numbers"], [0.9, 0.5])

    def test_the_export_decides_as_the_policy_does(self):
        path, data = self.tmp / "router.py", (*EXAMPLE, "--methods", "subword")
        cost = "--cost", "spurious=4,missed=2,wrong=4,ask=0.5"
        record = self.compare(*data, *cost, "--export", f"subword={path}")["thresholds"]
        low, high = (record["subword+ask"][key] for key in ("ask_from", "fitted_on_all_rows"))
        spec = importlib.util.spec_from_file_location("router", path)
        spec.loader.exec_module(router := importlib.util.module_from_spec(spec))
        plain = self.compare(*data, "--threshold", "subword=0")
        requests = csv.DictReader(EXAMPLE[0].read_text("utf-8").splitlines())
        actions = set()
        for request, row, pick in zip(requests, plain["rows"], picks(plain, "subword")):
            score = row["confidence"]["subword"] if pick != "none" else -1
            action = "act" if score >= high else "ask" if score >= low else "none"
            expected = action, None if action == "none" else pick
            self.assertEqual(router.decide(request["request"]), expected)
            actions.add(action)
        self.assertEqual(actions, {"act", "ask", "none"})
        self.assertEqual(router.THRESHOLD, record["subword"]["fitted_on_all_rows"])


class LimitTest(PolicyCase):
    def test_the_bound_is_the_binomial_tail(self):
        for count, rate in [(59, 0.05), (58, 0.05), (500, 0.01), (40, 0.5), (900, 0.2)]:
            chances = [
                math.comb(count, k) * rate**k * (1 - rate) ** (count - k) for k in range(count)
            ]
            expected = sum(sum(chances[: k + 1]) <= 0.05 for k in range(count)) - 1
            self.assertEqual(allowed_errors(count, rate), expected)
        self.assertEqual([rows_needed(rate) for rate in (0.05, 0.01, 0.001)], [59, 299, 2995])

    def test_it_acts_from_above_the_first_error_too_many(self):
        result = self.result_of(graded(1000, {9, 500, 600, 700, 800, 900}), "--limit=spurious=0.01")
        self.assertEqual(
            result["limits"]["mine"]["spurious"],
            {"rate": 0.01, "act_from": 0.501, "rows_needed": None, "errors": 6, "allowed": 4},
        )
        advice = result["recommendation"]
        self.assertEqual((advice["method"], advice["threshold"]), ("mine+threshold", 0.501))
        self.assertFalse(result["methods"]["mine"]["keeps_limits"])
        self.assertIn(
            "With 95% confidence, at most 1% of requests get a spurious pick, provided that new "
            "requests are drawn as these 1,000 were",
            self.last.said,
        )

    def test_a_router_within_the_limit_needs_no_threshold(self):
        result = self.result_of(graded(1000, {600, 700, 800, 900}), "--limit", "spurious=0.01")
        advice = result["recommendation"]
        self.assertEqual((advice["method"], advice["threshold"]), ("mine", None))

    def test_too_few_rows_and_repeats(self):
        twice = [{**row, "id": f"{row['id']}-{n}"} for row in graded(200, {0}) for n in range(2)]
        for records in (graded(298, {0}), twice):
            limit = self.result_of(records, "--limit", "spurious=0.01")["limits"]["mine"]
            self.assertEqual(
                [limit["spurious"][k] for k in ("act_from", "rows_needed")], [None, 299]
            )
            self.assertNotIn("Ship", self.last.out)
            self.assertIn("spurious=1% takes 299", self.last.out)

    def test_a_frequent_request_counts_as_often_as_it_stands(self):
        def kept(copies):
            thanks = [
                {"id": f"t{n}", "request": "Thanks!", "answer": "none", "mine": "mail"}
                for n in range(copies)
            ]
            result = self.result_of(
                rows((180, "mail", "mail"), (19, "none", "none")) + thanks,
                "--limit",
                "spurious=0.05",
            )
            limit = result["limits"]["mine"]["spurious"]
            return limit["errors"], limit["allowed"], result["recommendation"]["verdict"]

        # 200 different requests allow 4 errors, which is 2% of the rows.
        self.assertEqual(
            [kept(4), kept(5), kept(60)],
            [(4, 4, "ship"), (5, 4, "do_nothing"), (60, 5, "do_nothing")],
        )

    def test_the_five_percent_is_shared_among_limits_and_routers_that_can_be_shipped(self):
        records = [
            {**row, "too": row["mine"]} for row in rows((290, "mail", "mail"), (10, "none", "none"))
        ]
        for flags, shares in [
            (["--methods", "first,bm25_description"], 1),
            (["--methods", "subword"], 2),
            (["--predictions", "too=too", "--limit", "wrong=0.05"], 4),
        ]:
            result = self.result_of(records, "--limit", "spurious=0.05", *flags)
            tails = accumulate(math.comb(300, k) * 0.05**k * 0.95 ** (300 - k) for k in range(20))
            expected = sum(tail <= 0.05 / shares for tail in tails) - 1
            self.assertEqual(result["limits"]["mine"]["spurious"]["allowed"], expected)
        self.assertIn("allows for the choice among 2 routers and all 2 limits", self.last.out)

    def test_a_model_that_was_judged_by_folds_gets_no_promise(self):
        texts = {"mail": "send letters", "none": "hello there"}
        records = [{"request": f"{texts[a]} {n}", "answer": a} for a in texts for n in range(40)]
        data = self.small(jsonl(records), "r.jsonl")
        advice = self.compare(*data, "--methods", "learned", "--limit", "spurious=0.2")[
            "recommendation"
        ]
        self.assertEqual(advice["cautions"], ["limits_by_folds"])
        self.assertNotIn("With 95%", self.last.out)

    @long_simulation
    def test_how_often_one_of_ten_routers_is_shipped_past_its_limit(self):
        """Each is spurious on 5.1% of all requests. docs/statistics.md quotes these shares."""
        rng, limit, shipped = random.Random(0), Limit("spurious", 0.05, None), Counter()
        requests = numbered("request", range(300))
        allowed = {n: sample_of(requests, [limit], n).allowed[limit] for n in (1, 10)}
        for _ in range(1000):
            fewest = min(sum(rng.random() < 0.051 for _ in range(300)) for _ in range(10))
            shipped.update(routers for routers in allowed if fewest <= allowed[routers])
        self.assertTrue(shipped[10] <= 50 and shipped[1] > 200, shipped)

    def test_an_outage_proves_no_limit(self):
        """Of 310 rows, 2% allow one error."""
        for lost, limit, verdict in [
            (1, "spurious=0.02", "ship"),
            (2, "spurious=0.02", "undecided"),
            (2, "wrong=0.02", "ship"),
            (2, "mail=0.02", "undecided"),
        ]:
            answers = ["mail"] * 300 + ["none"] * 10
            arguments = self.made_up(answers, mine=answers[:-lost])
            flags = "--allow-missing", "--limit", limit, "--methods", "always_none"
            self.assertEqual(self.compare(*arguments, *flags)["recommendation"]["verdict"], verdict)

    def test_a_pick_with_no_confidence_cannot_be_barred(self):
        records = rows((2, "none", "mail"), (498, "mail", "mail"))
        result = self.result_of(records, "--limit", "spurious=0.01")  # 500 rows allow one.
        self.assertEqual(result["recommendation"]["method"], "always_none")

    def test_a_class_raises_the_bar_for_its_tools_alone(self):
        records = rows(
            (300, "log", "log", 0.1),
            (50, "none", "log", 0.1),
            (10, "log", "reset", 0.4),
            (20, "reset", "reset", 0.4),
            (120, "reset", "reset", 0.8),
        )
        flags = "--limit", "@destructive=0.01"
        result = self.result_of(records, *flags, catalog=GIT)
        self.assertEqual(result["recommendation"]["tool_thresholds"], {"reset": 0.8})
        self.assertEqual(picks(result, "mine+threshold").count("none"), 30)
        self.assertIn("act on 'reset' only from 0.8", self.last.out)
        result = self.result_of(records, *flags, "--cost", "ask=0.5", catalog=GIT)
        self.assertEqual(result["methods"]["mine+ask"]["asked"], 30)

    def test_rows_chosen_by_disagreement_prove_nothing(self):
        records = graded(400, {0})
        for row in records[100:]:
            row["answer"] = ""
        self.result_of(records, "--skip-unlabelled", "--limit", "spurious=0.05")
        self.assertIn("needs the labelled ones to be a random choice", self.last.out)
        head, *lines = (self.tmp / "out" / "to-label.csv").read_text("utf-8-sig").splitlines()
        column = head.split(",").index("answer")
        filled = [
            [*line.split(",")[:column], "mail", *line.split(",")[column + 1 :]] for line in lines
        ]
        sheet = self.write("sheet.csv", "\n".join([head, *map(",".join, filled[:50])]))
        flags = "--skip-unlabelled", "--labels", sheet, "--limit", "spurious=0.05"
        self.assertEqual(
            self.result_of(records, *flags)["recommendation"]["cautions"], ["unfair_sample"]
        )
        self.assertNotIn("With 95%", self.last.out)

    def test_bad_limits(self):
        for text, phrase in [
            ("spurious=0", "above 0"),
            ("spurious=1", "below 1"),
            ("missed=0.1", "nor spurious or wrong"),
            ("wrong=0.1,wrong=0.2", "twice"),
            ("0.1", "KEY=RATE"),
            (",", "names no limit"),
        ]:
            self.refuses(self.attempt(*self.small(), "--limit", text), "--limit", phrase)

    @long_simulation
    def test_how_often_the_limit_is_broken_on_new_rows(self):
        """At the confidence c no tool is needed with the chance 0.3 (1 - c), so acting from t gives
        spurious picks on 0.15 (1 - t)² of all requests. docs/statistics.md quotes these shares."""
        prices, found = prices_of({}, {}), []
        for count, rate in [(300, 0.01), (1000, 0.01), (200, 0.05)]:
            rng, limit = random.Random(count), Limit("spurious", rate, None)
            needed, idle = ([row_of(str(n), a) for n in range(count)] for a in ("a", "none"))
            exact = sample_of(numbered("request", range(count)), [limit])
            observed = exact._replace(allowed={limit: int(count * rate)})
            broken = [0, 0]
            for _ in range(1000):
                scores = [rng.random() for _ in needed]
                data = [
                    (idle if rng.random() < 0.3 * (1 - score) else needed)[n]
                    for n, score in enumerate(scores)
                ]
                made = [Decision(calls_to("a"), score) for score in scores]
                ascending = scored_picks(data, made, prices)
                for way, sample in enumerate([exact, observed]):
                    start = bars_for(data, made, ascending, sample)[1]["spurious"]["act_from"]
                    broken[way] += 0.15 * (1 - start) ** 2 > rate
            found.append(broken)
        for ours, naive in found:
            self.assertTrue(10 <= ours <= 60 and naive > 450, found)
