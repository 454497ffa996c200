""" "Ship" is said only where the rows bear it out, and the price chart is what reruns give."""

import random
from bisect import bisect_left

from tests import support
from tests.lab.servers import ServerCase, completion
from tests.lab.support import CATALOG, MINILM, row_of, rows
from tests.support import RUDECIDE, jsonl, long_simulation
from tool_lab.comparison.cost_curves import fit, fits_by_price, scored_picks
from tool_lab.comparison.methods import group_folds
from tool_lab.comparison.prices import prices_of
from tool_lab.core.types import Decision, calls_to


class RecommendationCase(ServerCase):
    def result_of(self, records, *flags):
        mine = ["--predictions", "mine=mine", "--methods", "always_none"]
        return self.compare(*self.small(jsonl(records), "r.jsonl"), *mine, *flags)


class CautionsTest(RecommendationCase):
    def test_each_caution_and_its_edge(self):
        both, idle = [{"name": "mail"}, {"name": "Taxi"}, {"name": "Taxi"}], (1, "none", "none")
        for kinds, verdict, cautions in [
            ([(6, "mail", "mail"), idle], "ship", []),
            ([(5, "mail", "mail"), idle], "undecided", ["no_clear_gain"]),  # p = 2/32
            ([(9, "none", "none")], "undecided", ["no_tool_rows"]),
            ([(9, "mail", "mail")], "undecided", ["no_none_rows"]),
            ([(9, "mail", "mail"), (10, "mail", "Taxi"), idle], "ship", []),
            ([(9, "mail", "mail"), (11, "mail", "Taxi"), idle], "undecided", ["mostly_wrong"]),
            ([(9, "mail", both), idle], "undecided", ["further_calls"]),
            ([(9, "mail", "Taxi")], "do_nothing", []),
        ]:
            advice = self.result_of(rows(*kinds))["recommendation"]
            self.assertEqual((advice["verdict"], advice["cautions"]), (verdict, cautions))
            self.assertEqual(self.last.out.startswith("Ship"), verdict == "ship")
            self.assertEqual(self.last.out.count("\nCaution: "), len(cautions))
            mark = "cheapest" if cautions else "recommended"
            self.assertIn(f"<mark>{mark}</mark>", self.report())

    def test_only_what_can_be_taken_away_is_shipped(self):
        texts = {"mail": "send letters", "weather": "rain forecast", "none": "hello there"}
        records = [{"request": f"{texts[a]} {n}", "answer": a} for a in texts for n in range(20)]
        data = self.small(jsonl(records), "r.jsonl")
        advice = self.compare(*data, "--methods", "bm25_description")["recommendation"]
        self.assertEqual(
            (advice["cautions"], advice["baseline"]["is_beaten"]), (["cannot_be_exported"], True)
        )
        advice = self.compare(*data, "--methods", "bm25_description,subword")["recommendation"]
        self.assertEqual(
            (advice["verdict"], advice["method"], advice["ties"]),
            ("ship", "subword", ["bm25_description"]),
        )

    def test_nothing_is_shipped_on_the_agents_own_calls(self):
        def exchange(text, **reply):
            return {"messages": [{"role": "user", "content": text}, {"role": "assistant", **reply}]}

        log = [exchange(f"send letters {n}", tool_calls=[{"name": "mail"}]) for n in range(20)]
        log += [exchange(f"hello {n}", content="Hello.") for n in range(20)]
        result = self.compare(*self.small(jsonl(log), "log.jsonl"), "--labels", "logged")
        self.assertEqual(result["recommendation"]["cautions"], ["logged_labels"])

    def test_where_asking_has_a_price_a_router_must_beat_always_asking(self):
        records = rows((70, "mail", "mail"), (10, "mail", "Taxi"), (20, "none", "none"))
        for price, verdict, cautions in [
            (0.5, "ship", []),
            (0.12, "undecided", ["no_clear_gain"]),
            (0.1, "always_ask", ["no_better_than_asking"]),
            (0.9, "ship", []),
        ]:
            advice = self.result_of(records, "--cost", f"ask={price}")["recommendation"]
            self.assertEqual((advice["verdict"], advice["cautions"]), (verdict, cautions))
            baseline = ("always_ask", 100 * price) if price < 0.8 else ("always_none", 80)
            self.assertEqual((advice["baseline"]["method"], advice["baseline"]["cost"]), baseline)
            self.assertEqual(self.last.out.startswith("Ship"), verdict == "ship")

    def test_a_tiny_gap_is_a_tie(self):
        # The router saves 20 misses at 1.00001 each, and makes 20 spurious picks.
        records = rows((20, "mail", "mail"), (20, "none", "mail"))
        advice = self.result_of(records, "--cost", "missed=1.00001")["recommendation"]
        self.assertEqual((advice["verdict"], advice["ties"]), ("do_nothing", ["mine"]))
        self.assertNotIn("more labelled rows", self.last.out)
        advice = self.result_of(records, "--cost", "missed=1.001")["recommendation"]
        self.assertEqual((advice["cautions"], advice["ties"]), (["no_clear_gain"], ["always_none"]))
        self.assertNotIn("more labelled rows", self.last.out)

    def test_a_models_further_calls_survive_the_file_of_picks(self):
        reply = completion("mail")
        reply["choices"][0]["message"]["tool_calls"].append({"function": {"name": "Taxi"}})
        flags = "--chat", self.serve(lambda _: reply), "--model", "m"
        for out in ("p.jsonl", "p.csv"):
            self.succeeds(self.route(*self.small(), *flags, out=out))
            result = self.compare(*self.small(), "--predictions", f"mine={self.tmp / out}")
            made = {"rows": 4, "calls": 4, "tools": {"Taxi": 4}}
            self.assertEqual(result["methods"]["mine"]["further_calls"], made)
            self.assertEqual(result["rows"][0]["further_calls"], {"mine": ["Taxi"]})
            self.assertIn("score_episodes.py", self.last.out)

    def test_a_tie_goes_to_doing_nothing_even_if_that_was_not_run(self):
        arguments = self.made_up(["mail", "none"] * 5)
        for methods in ("first,always_none", "first"):
            advice = self.compare(*arguments, "--methods", methods)["recommendation"]
            found = advice["verdict"], advice["method"], advice["cautions"], advice["ties"]
            self.assertEqual(found, ("do_nothing", "always_none", [], ["first"]))
            self.assertRegex(self.last.out, "^Doing nothing is cheapest .* It costs 5 on")
        self.assertNotIn("<mark>", self.report())

    def test_a_threshold_that_refuses_nothing_is_not_announced(self):
        requests = "request,answer\nsend letters,mail\nrain,weather\nhello,none\n"
        for flags in ([], ["--threshold", "0"]):
            result = self.compare(*self.small(requests), "--methods", "subword", *flags)
            self.assertIsNone(result["recommendation"]["threshold"])
            self.assertRegex(self.last.said, r"method is subword\. It")
            self.assertNotRegex(self.last.said, r"(threshold|below)( is)? 0\.0\b")
        records = rows((9, "mail", "mail", 0), (9, "none", "mail", -1))
        self.assertEqual(self.result_of(records)["recommendation"]["threshold"], 0)
        self.assertRegex(
            self.last.said, r"^Ship mine, refusing when its confidence is below 0\.0\."
        )

    def test_what_the_winner_does_to_people(self):
        kinds = [(20, "mail", "mail"), (1, "mail", "none"), (2, "mail", "Taxi"), (1, "mail", "")]
        self.result_of(
            rows(*kinds, (4, "none|mail", "mail"), (1, "none", "Taxi")), "--allow-missing"
        )
        self.assertIn(
            "Of 24 requests that need a tool, 20 get the right one, 1 gets none, 2 get the wrong "
            "one and 1 gets no answer at all. Of 5 requests that need no tool, 4 get the right "
            "answer and 1 gets a tool anyway.",
            self.report(),
        )

    def test_a_lead_that_one_pair_would_call_sure_is_not_among_several(self):
        answers = ["mail"] * 40 + ["none"] * 10
        systems = {"best": answers}
        for n in range(3):  # Each misses six other rows: p = 2/64, which is over 0.05/6.
            systems[f"s{n}"] = ["none" if row // 6 == n else a for row, a in enumerate(answers)]
        result = self.compare(*self.made_up(answers, **systems), "--methods", "always_none")
        self.assertEqual(result["recommendation"]["beats"], ["always_none"])
        verdicts = {p["cost_verdict"] for p in result["pairs"] if p["base"] == "best"}
        self.assertEqual(verdicts, {"established"})

    def test_the_other_methods_are_counted_and_a_close_system_is_not_called_free(self):
        answers = ["mail"] * 30 + ["none"] * 30
        self.compare(*self.made_up(answers, mine=answers, twin=answers))
        self.assertIn("beats doing nothing (by 30), and 4 other methods.\n", self.last.out)
        self.assertIn("It ties with twin.\n", self.last.out)
        self.assertIn("The winner was chosen on these rows", self.report())


class GroupFoldsTest(RecommendationCase):
    def correct(self, group_of, *flags):
        rng = random.Random(0)

        def word():
            return "".join(rng.choices("bcdfgklmnprstvz", k=7))

        topics = [(f"{word()} {word()}", rng.choice(list(CATALOG))) for _ in range(30)]
        records = [
            {"request": f"{topic} {word()}", "answer": tool, "group": group_of(n, copy)}
            for n, (topic, tool) in enumerate(topics)
            for copy in range(5)
        ]
        arguments = self.small(jsonl(records), "r.jsonl")
        return self.compare(*arguments, "--methods", "learned", *flags)["methods"]["learned"][
            "correct"
        ]

    def test_only_a_rows_own_topic_tells_its_answer(self):
        self.assertLess(self.correct(lambda topic, _: topic), 75)  # Guessing gets 50 of 150.
        self.assertLess(self.correct(lambda topic, _: topic % 2), 75)
        self.assertGreater(self.correct(lambda _, copy: copy), 140)
        self.assertGreater(self.correct(lambda *_: "all"), 140)
        self.assertIn("all rows are in one group", self.last.err)

    def test_an_equal_request_in_another_group_is_not_learnt(self):
        records = [{"request": "zzzz qqqq", "answer": "mail", "group": n} for n in range(10)]
        result = self.compare(*self.small(jsonl(records), "r.jsonl"), "--methods", "learned")
        self.assertEqual(result["methods"]["learned"]["missed"], 10)

    def test_the_folds_are_even(self):
        self.assertEqual(group_folds("aaabbcdefg"), [0, 0, 0, 1, 1, 2, 3, 4, 2, 3])

    def test_each_folds_threshold_is_fitted_unless_one_is_given(self):
        # Each tool has one request that is its very text, and one that only shares a word with it.
        rng = random.Random(1)
        words = [["".join(rng.choices("bdfgklmnprstv", k=7)) for _ in range(4)] for _ in range(30)]
        records = [{"request": f"{a} {b}", "answer": a} for a, b, _, _ in words]
        records += [{"request": f"{b} {c} {d}", "answer": "none"} for _, b, c, d in words]
        catalog = {name: text for name, text, _, _ in words}
        arguments = *self.small(jsonl(records), "r.jsonl", catalog), "--methods", "learned"
        self.assertGreater(self.compare(*arguments)["methods"]["learned"]["correct"], 55)
        given = self.compare(*arguments, "--threshold", "0")["methods"]["learned"]
        self.assertGreater(given["spurious"], 20)


class PriceChartTest(RecommendationCase):
    def assert_as_reruns(self, run, prices):
        chart = run(2)
        for price in prices:
            rerun = run(price)
            winners = [w for w in chart["cheapest_by_spurious_price"] if w["from_price"] <= price]
            self.assertEqual(winners[-1]["method"], rerun["ranking"][0], price)
            for name, corners in chart["cost_by_spurious_price"].items():
                for (x0, y0), (x1, y1) in zip(corners, corners[1:]):
                    if x0 < price <= x1:
                        drawn = y0 + (y1 - y0) * (price - x0) / (x1 - x0)
                        self.assertAlmostEqual(drawn, rerun["methods"][name]["cost"], 6)
        return chart

    @long_simulation
    def test_on_random_rows_with_ties_tools_prices_and_unanswered_rows(self):
        drawn = 0
        for seed in range(12):
            rng = random.Random(seed)
            answers = rng.choices(["mail", "Taxi", "none"], k=40)
            picks = [a if rng.random() < 0.6 else rng.choice([*CATALOG, ""]) for a in answers]
            scores = [rng.randint(-2, 5) + 2 * (a == p) for a, p in zip(answers, picks)]
            records = rows(*zip([1] * 40, answers, picks, scores))
            flags = ["--allow-missing", "--methods", "first", "--tool-cost", "weather=1.5"]
            flags += ["--cost", "ask=0.4"] * (seed % 2) + ["--limit", "mail=0.2"] * (seed % 3 == 0)

            def run(price, records=records, flags=flags):
                return self.result_of(records, *flags, "--cost", f"spurious={price},wrong=0.5")

            chart = self.assert_as_reruns(run, [0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5.5, 7, 20])
            drawn += bool(chart["cost_by_spurious_price"])
        self.assertGreater(drawn, 8)

    def test_the_thresholds_at_every_price_are_the_plain_fits(self):
        rng = random.Random(1)
        for _ in range(300):
            data = [row_of(str(n), rng.choice(["a", "none"])) for n in range(rng.randrange(15))]
            made = [Decision(calls_to(rng.choice("abc")), rng.randint(-2, 6)) for _ in data]
            wrong = rng.randrange(4)

            def picks_at(price, data=data, made=made, wrong=wrong):
                return scored_picks(
                    data, made, prices_of({"spurious": price, "wrong": wrong}, {"c": 2})
                )

            thresholds, turns = fits_by_price(picks_at(3), 3)
            for price in range(8):
                self.assertEqual(thresholds[bisect_left(turns, price)], fit(picks_at(price)))

    @support.needs_data
    def test_rudecide(self):
        def run(price):
            flags = "--predictions", f"minilm={MINILM}", "--cost", f"spurious={price},wrong=5"
            return self.compare(RUDECIDE, *flags)

        self.assert_as_reruns(run, [6, 7, 8, 24, 30, 42, 47, 5])
        self.assertRegex(self.report(), "Held out: Of 234 .*, 99 get .*, 132 get .* and 3 get")
        self.assertRegex(self.report(), "The cost of 182 is held out.* costs 166 on them")
        self.assertIn("its unit is one missed tool", self.report())
        self.assertIn("until a spurious pick costs over 42; then always_none.", self.report())
