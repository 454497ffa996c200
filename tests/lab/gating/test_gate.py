"""The gate's verdict on picks: what fails, what passes, and what it cannot judge."""

import json
import math

from tests.lab.gating.support import GIT, GateCase
from tests.lab.support import CATALOG, rows
from tests.support import call, read_json
from tool_lab import gate


class FiguresTest(GateCase):
    def run_of(self, spurious, missed, *flags):
        kinds = [(spurious, "none", "Taxi"), (30 - spurious, "none", "none")]
        return self.folder(
            rows(*kinds, (missed, "mail", "none"), (30 - missed, "mail", "mail")), *flags
        )

    def test_a_rise_in_spurious_picks_fails_at_equal_accuracy(self):
        old, new = self.run_of(5, 10), self.run_of(15, 0)
        self.gate("failed", old, new)
        # 1 / 2^10, and the cost's test is another one that could have given as low a p.
        self.assertAlmostEqual(self.figure("spurious")["p"], 2 / 2**10, 7)
        self.assertEqual((self.move("spurious"), self.move("cost")), ((5, 15), (15, 15)))
        self.assertEqual(self.ids("broken"), [f"r{n}" for n in range(5, 15)])
        self.assertEqual(self.ids("fixed"), [f"r{n}" for n in range(30, 40)])
        self.assertIn("| Taxi | r14 | none | Taxi | request 14 |", self.markdown)
        self.assertIn("  Taxi: r14, none -> Taxi  request 14\n", self.last.out)
        self.gate("passed", old, new, "--fail-if", "missed,wrong")
        self.assertFalse(self.gate("passed", new, old)["improved"])
        self.assertEqual(
            (self.figure("spurious")["fell"], self.figure("missed")["rose"]), (True,) * 2
        )

    def test_five_rows_are_more_than_chance_and_four_are_not(self):
        old = self.run_of(0, 0)
        self.gate("passed", old, self.run_of(4, 0))
        self.gate("failed", old, self.run_of(5, 0))
        self.assertEqual(self.figure("spurious")["p"], 1 / 32)
        self.gate("failed", old, self.run_of(0, 5))
        self.gate("passed", old, self.run_of(0, 5), "--fail-if", "spurious")
        self.gate("failed", old, self.run_of(1, 0), "--strict")
        self.gate("passed", old, old, "--strict")

    def test_systems_share_the_five_percent_unless_they_are_alike(self):
        def run_of(first, second):
            records = [
                {
                    **row,
                    "mine": "none" if n in first else "mail",
                    "too": "none" if n in second else "mail",
                }
                for n, row in enumerate(rows((40, "mail")))
            ]
            return self.folder(records, "--predictions", "too=too")

        old = run_of((), ())
        self.gate("failed", old, run_of(range(5), range(5)))
        self.gate("failed", old, run_of(range(5), range(10, 14)))  # Four can show nothing.
        self.gate("passed", old, run_of(range(5), range(10, 15)))
        self.assertEqual(self.figure("cost", "too")["p"], 2 / 32)

    def test_only_a_sure_fall_in_cost_is_an_improvement(self):
        old = self.run_of(10, 0)
        self.assertFalse(self.gate("passed", old, self.run_of(6, 0))["improved"])
        self.assertTrue(self.gate("passed", old, self.run_of(5, 0))["improved"])
        self.assertIn("NEW is better", self.last.out)
        self.assertFalse(self.gate("failed", self.run_of(0, 30), self.run_of(9, 0))["improved"])
        self.assertNotRegex(self.last.out, "better|could have missed")

    def test_a_tool_with_a_higher_price_is_a_rise_in_cost(self):
        old, new = (
            self.folder(rows((6, "none", pick), (9, "mail", "mail")), "--tool-cost", "weather=50")
            for pick in ("Taxi", "weather")
        )
        self.gate("failed", old, new)
        self.assertEqual((self.move("cost"), len(self.ids("shifted"))), ((6, 300), 6))

    def test_what_could_have_been_missed(self):
        run = self.run_of(0, 0, "--cost", "spurious=2.5")
        self.gate("passed", run, run)
        self.assertEqual([self.figure(n)["could_miss"] for n in ("spurious", "cost")], [7, 17.5])
        self.assertIn("could have missed a rise in spurious of up to about 7,", self.markdown)
        self.gate("passed", run, run, "--strict")
        self.assertEqual(self.figure("spurious")["could_miss"], 2)
        few = self.run_of(24, 0)
        self.gate("passed", few, few)
        self.assertIsNone(self.figure("spurious")["could_miss"])

    def test_more_calls_after_the_first(self):
        both = [{"name": "mail"}, {"name": "Taxi"}]
        old, new = (self.folder(rows((n, "mail", both), (30 - n, "mail", "mail"))) for n in (1, 6))
        self.gate("failed", old, new)
        self.assertEqual(self.move("further"), (1, 6))

    def test_a_suite_too_small_to_fail_passes_only_if_it_is_no_worse(self):
        def run_of(broken, size):
            return self.folder(rows((broken, "mail", "none"), (size - broken, "mail", "mail")))

        self.gate("none", run_of(0, 4), run_of(1, 4))
        self.assertEqual(list(self.gaps()), ["too_small"])
        self.gate("none", run_of(6, 10), run_of(7, 10))
        self.gate("passed", run_of(0, 5), run_of(1, 5))
        self.gate("passed", run_of(1, 4), run_of(0, 4))
        self.gate("failed", run_of(0, 4), run_of(1, 4), "--strict")
        old, new = (
            self.folder(rows((n, "none", "mail"), (4 - n, "none", "none"), (9, "mail", "mail")))
            for n in (0, 1)
        )
        self.gate("passed", old, new)
        self.gate("none", old, new, "--fail-if", "spurious")


class ToolsTest(GateCase):
    def run_of(self, *right, size=4, **described):
        """Twelve tools. The first have so many of their requests right, and the rest all."""
        counts = [*right, *[size] * (12 - len(right))]
        kinds = [
            (1, f"t{n}", f"t{n}" if k < count else "none")
            for n, count in enumerate(counts)
            for k in range(size)
        ]
        catalog = {**{f"t{n}": "x" for n in range(12)}, **described}
        return self.folder(rows(*kinds, (10, "none", "none")), catalog=catalog)

    def test_a_tool_that_died_while_the_rest_stood_still(self):
        for size in (3, 4):
            result = self.gate("failed", self.run_of(size=size), self.run_of(0, size=size))
            [collapse] = self.method()["collapses"]
            self.assertEqual((result["failed_tools"], collapse["p"]), (["t0"], 1 / 4**size))
        self.assertIn("the tool t0 went from 4 to 0 right of 4 requests", self.last.out)
        self.gate("passed", self.run_of(), self.run_of(0), "--fail-if", "spurious")

    def test_a_gain_elsewhere_and_a_second_death_hide_nothing(self):
        self.assertEqual(
            self.gate("failed", self.run_of(4, 3, 3, 3, 3, 3), self.run_of(0))["failed_tools"],
            ["t0"],
        )
        self.assertEqual(
            self.gate("failed", self.run_of(), self.run_of(0, 0, 0))["failed_tools"],
            ["t0", "t1", "t2"],
        )

    def test_among_unsteady_tools_it_is_only_told(self):
        # Three tools have three changes each, and count as 4 * 3/6 coins each: 7 in all, with t0.
        self.gate("passed", self.run_of(4, 1, 1, 1), self.run_of(0))
        self.assertEqual(
            [(c["p"], c["fails"]) for c in self.method()["collapses"]], [(0.0273438, False)]
        )
        self.assertIn("Worth a look", self.last.out)

    def test_a_tool_that_keeps_over_half_is_left_to_the_figures(self):
        old = self.run_of(30, 10, size=30)
        self.gate("passed", old, self.run_of(16, size=30))
        self.gate("failed", old, self.run_of(15, size=30))

    def test_the_tools_that_differ_are_named(self):
        result = self.gate("passed", self.run_of(), self.run_of(t3="y", extra="z"))
        self.assertEqual(result["changed_tools"], ["extra", "t3"])


class MethodsTest(GateCase):
    def run_of(self, right, needless):
        return self.folder(rows((60, "mail", "mail", right), (40, "none", "Taxi", needless)))

    def test_olds_threshold_is_applied_to_both_runs(self):
        old, rescaled = self.run_of(0.9, 0.4), self.run_of(0.3, 0.1)
        self.gate("passed", old, old, "--strict")
        self.assertEqual(self.notes()["old_threshold"]["numbers"], [0.9])
        self.gate("failed", old, self.run_of(0.95, 0.9))
        self.assertEqual(self.move("spurious", "mine+threshold"), (0, 40))
        self.gate("failed", old, rescaled)
        self.assertEqual(self.move("cost", "mine+threshold"), (0, 60))
        self.assertEqual(self.notes()["other_cost"]["items"], ["threshold"])
        self.gate("passed", old, rescaled, "--method", "mine+threshold")
        self.assertEqual(self.notes()["own_thresholds"]["numbers"], [0.9, 0.3])
        self.gate("failed", old, self.folder(rows((60, "mail", "mail"), (40, "none", "Taxi"))))
        self.assertIn("no_confidence", self.notes())

    def test_no_row_is_judged_by_a_threshold_that_was_fitted_on_it(self):
        # The lowest right pick sets the threshold, and is refused when it is held out.
        kinds = [(1, "mail", "mail", 0.5), (59, "mail", "mail", 0.9), (40, "none", "Taxi", 0.4)]
        run = self.folder(rows(*kinds))
        self.gate("passed", run, run)
        self.assertEqual(self.move("cost", "mine+threshold"), (1, 1))
        self.assertNotIn("other_cost", self.notes())
        self.gate("passed", run, run, "--strict")
        self.assertEqual(self.move("cost", "mine+threshold"), (0, 0))

    def test_a_controls_refused_picks_come_back_under_olds_threshold(self):
        records = [{"request": f"letters {n}", "answer": "none"} for n in range(9)]
        old = self.folder(records, "--methods", "subword", "--threshold", "0.01")
        new = self.folder(records, "--methods", "subword", "--threshold", "99")
        self.gate("passed", old, new)
        self.assertEqual(self.move("spurious"), (9, 9))
        self.gate("passed", new, old)
        self.assertEqual(self.move("spurious"), (0, 0))
        self.edit(new, lambda content: [row.pop("below_threshold") for row in content["rows"]])
        self.gate("none", old, new)
        self.assertEqual(list(self.gaps()), ["lost_picks"])

    def test_a_control_is_gated_only_if_exported_named_or_all_there_is(self):
        records = [{"request": f"letters {n}", "answer": "mail", "mine": "Taxi"} for n in range(9)]
        records += [{"request": f"hello {n}", "answer": "none", "mine": "none"} for n in range(9)]
        worse, flags = {**CATALOG, "mail": "post"}, ("--methods", "subword")
        old, new = self.folder(records, *flags), self.folder(records, *flags, catalog=worse)
        self.gate("passed", old, new)
        self.assertEqual(self.gated(), ["mine"])
        self.gate("failed", old, new, "--method", "subword")
        exported = self.folder(records, *flags, "--export", f"subword={self.tmp / 'r.py'}")
        self.gate("failed", exported, new)
        self.assertEqual(self.gated(), ["mine", "subword"])
        self.gate("none", exported, self.folder(records))
        self.assertEqual(self.gaps(), {"lost_method": ["subword"]})
        bare = [{key: row[key] for key in ("request", "answer")} for row in records]
        self.gate("failed", self.folder(bare), self.folder(bare, catalog=worse))
        self.assertEqual(self.gated(), ["subword"])
        self.gate("none", self.folder(bare), new)
        self.assertIn("--method", self.last.err)

    def test_a_threshold_that_was_given_is_judged_whoever_wins(self):
        def run_of(score, *flags):
            records = rows((40, "mail", "mail", 0.9), (20, "none", "Taxi", score))
            records = [{**row, "best": row["answer"]} for row in records]
            return self.folder(records, "--threshold", "0.5", *flags)

        old = run_of(0.3, "--predictions", "best=best")
        self.gate("failed", old, run_of(0.8, "--predictions", "best=best"))
        self.assertEqual(self.move("spurious", "mine+threshold"), (0, 20))
        self.gate("none", old, run_of(0.3))
        self.assertEqual(self.gaps(), {"lost_method": ["best"]})
        self.gate("passed", run_of(0.3), old)
        self.assertEqual(self.notes()["new_method"]["items"], ["best"])


class RowsTest(GateCase):
    def test_rows_with_no_ids_are_matched_by_their_text(self):
        old = self.folder(rows((40, "mail", "mail"), (20, "none", "none"), ids=False))
        worse = rows((40, "mail", "mail"), (20, "none", "Taxi"), ids=False)
        worse[7]["answer"] = "none"
        new = self.folder([{"request": "one more", "answer": "mail", "mine": "mail"}, *worse])
        self.gate("failed", old, new)
        self.assertEqual((self.move("spurious"), self.gaps()), ((1, 21), {}))
        notes = [self.notes()[kind]["items"] for kind in ("only_new", "relabelled", "other_cost")]
        self.assertEqual(notes, [["one more"], ["request 7"], ["left_out", "answers"]])

    def test_a_lost_or_edited_request_rules_out_a_pass(self):
        records = rows((20, "mail", "mail"))
        old = self.folder(records)
        self.gate("none", old, self.folder(records[1:]))
        self.assertEqual(self.gaps(), {"lost": ["r0"]})
        self.gate("none", old, self.folder([{**records[0], "request": "other"}, *records[1:]]))
        self.assertEqual(self.gaps(), {"edited": ["r0"]})
        self.gate("passed", self.folder([*records, {**records[0], "id": "copy"}]), old)
        self.gate("failed", old, self.folder(rows((19, "mail", "none"))))

    def test_half_of_the_new_requests_must_be_compared(self):
        old = self.folder(rows((20, "mail", "mail")))
        self.gate("passed", old, self.folder(rows((40, "mail", "mail"))))
        self.gate("none", old, self.folder(rows((41, "mail", "mail"))))
        self.assertEqual(list(self.gaps()), ["under_half"])

    def test_an_outage_is_neither_a_pass_nor_a_baseline(self):
        def run_of(error, count):
            picks = [{"id": f"r{n}", "prediction": "mail"} for n in range(count, 30)]
            picks += [{"id": f"r{n}", "error": error} for n in range(count)]
            system = self.system("".join(f"{json.dumps(pick)}\n" for pick in picks), "p.jsonl")
            return self.folder(rows((30, "mail")), *system, "--methods", "always_none")

        whole = run_of("", 0)
        self.gate("none", whole, run_of("HTTP 503", 1))
        self.assertEqual(self.gaps(), {"unanswered": ["r0"]})
        self.gate("passed", whole, run_of("cut short by length", 1))
        self.assertFalse(self.gate("passed", run_of("HTTP 503", 9), whole)["improved"])
        self.assertEqual(self.method()["units"], 21)
        broken = run_of("cut short by length", 4)
        self.gate("none", broken, broken)
        self.assertEqual(list(self.gaps()), ["unreliable"])

    def test_without_the_texts_only_the_same_file_will_do(self):
        for ids in (True, False):
            old, new = (self.folder(rows((size, "mail", "mail"), ids=ids)) for size in (9, 10))
            (old / "rows.csv").unlink()
            self.gate("none", old, new)
            self.assertIn("rows.csv", self.last.err)
            self.gate("passed", old, old)

    def test_texts_match_where_only_one_run_has_ids_and_a_stale_sheet_is_not_used(self):
        named, numbered = (self.folder(rows((9, "mail", "mail"), ids=ids)) for ids in (True, False))
        self.assertEqual(self.gate("passed", named, numbered)["notes"], [])
        (named / "rows.csv").write_bytes((numbered / "rows.csv").read_bytes())
        self.gate("none", named, numbered)

    def with_repeats(self, broken, *picks):
        texts = ["thanks", "Thanks", " thanks! "] * 3
        repeats = [
            {"id": f"t{n}", "request": texts[n], "answer": "none", "mine": pick}
            for n, pick in enumerate(picks)
        ]
        return self.folder(rows((broken, "none", "mail"), (30 - broken, "none", "none")) + repeats)

    def test_a_repeated_request_counts_once_whether_it_breaks_or_is_fixed(self):
        quiet, loud = self.with_repeats(0, *["none"] * 8), self.with_repeats(0, *["mail"] * 8)
        self.gate("passed", quiet, loud)
        self.assertEqual((self.method()["units"], self.move("spurious")), (31, (0, 1)))
        self.assertEqual(
            self.notes()["other_cost"],
            {"kind": "other_cost", "name": "mine", "numbers": [0, 8], "items": ["repeats"]},
        )
        # Eight rows against one give p = 10/512. Counted eight times, the fix would hide them.
        self.gate("failed", loud, self.with_repeats(8, *["none"] * 8))
        self.assertAlmostEqual(self.figure("spurious")["p"], 10 / 512, 6)
        self.gate("failed", quiet, self.with_repeats(0, *["none"] * 7, "mail"), "--strict")
        self.assertEqual(self.move("spurious"), (0, 0.125))

    def test_small_losses_on_many_copies_are_no_rise(self):
        def run_of(errs):
            picks = ((n, "mail" if errs(n, k) else "none") for n in range(12) for k in range(10))
            return self.folder(
                [{"request": f"chat {n}", "answer": "none", "mine": p} for n, p in picks]
            )

        self.gate("passed", run_of(lambda n, k: n >= 10), run_of(lambda n, k: n < 10 and k == 0))
        self.assertEqual(self.move("spurious"), (2, 1))

    def test_one_text_with_other_tools_or_earlier_turns_is_no_repeat(self):
        def conversation(n):
            texts = [f"order {n}", *"abcde", "no thanks"]
            roles = ["user", "assistant"] * 4
            return {"messages": [{"role": r, "content": text} for r, text in zip(roles, texts)]}

        for row_of in (lambda n: {"request": "hi", "tools": ["mail", f"t{n}"]}, conversation):
            old, new = (
                self.folder([{**row_of(n), "answer": "none", "mine": pick} for n in range(6)])
                for pick in ("none", "mail")
            )
            self.gate("failed", old, new)
            self.assertEqual(self.move("spurious"), (0, 6))

    def test_both_runs_get_the_new_prices(self):
        records = rows((4, "none", "mail"), (9, "mail", "mail"))
        self.gate("passed", self.folder(records), self.folder(records, "--cost", "spurious=9"))
        self.assertEqual(
            (self.move("cost"), self.notes()["other_cost"]["items"]), ((36, 36), ["prices"])
        )


class NeverTest(GateCase):
    def run_of(self, *picks, catalog=GIT):
        kinds = ((1, "none", pick) for pick in picks)
        return self.folder(rows((20, "reset", "reset"), *kinds), catalog=catalog)

    def test_one_new_error_is_too_many(self):
        old = self.run_of("none", "reset")
        for picks, never, forbidden in [
            (["reset", "none"], "@destructive", ["r20"]),  # A fix elsewhere makes up for nothing.
            (["reset", "reset"], "RESET", ["r20"]),
            (["none", "reset", "reset"], "mcp__git__reset", ["r22"]),  # on a row that OLD lacks
            (["none", "reset"], "@writes", []),
            (["add", "reset"], "@destructive", []),
            (["add", "reset"], "@writes", ["r20"]),
            (["log", "reset"], "@writes", []),
            (["log", "reset"], "add,log", ["r20"]),
            (["none", [{"name": "reset"}] * 2], "reset", ["r21"]),
        ]:
            new = self.run_of(*picks)
            self.gate("failed" if forbidden else "passed", old, new, "--never", never)
            self.assertEqual(self.ids("forbidden"), forbidden)
            self.gate("passed", old, new)
        self.refuses(call(gate, old, old, "--never", "rest"), "'rest'", "'reset'")
        self.refuses(call(gate, old, old, "--never", ""), "--never")

    def test_a_second_call_of_a_reply(self):
        old, new = (
            self.folder(rows((9, "log", "log"), (1, "log", calls)), catalog=GIT)
            for calls in ("log", [{"name": "log"}, {"name": "reset"}])
        )
        self.assertEqual(
            self.gate("failed", old, new, "--never", "reset")["failed_tools"], ["reset"]
        )
        self.gate("passed", new, new, "--never", "reset")

    def test_an_old_error_on_a_relabelled_row_is_not_new(self):
        new = self.folder(rows((20, "reset", "reset"), (1, "log", "reset")), catalog=GIT)
        self.gate("passed", self.run_of("reset"), new, "--never", "reset")

    def test_softer_annotations_hide_nothing_and_missing_ones_give_no_verdict(self):
        softer = [{**tool, "annotations": {"readOnlyHint": True}} for tool in GIT]
        old, new = self.run_of("none"), self.run_of("reset", catalog=softer)
        self.gate("failed", old, new, "--never", "@destructive")
        self.assertEqual(self.notes()["never_class"]["items"], ["reset"])
        self.edit(new, lambda content: content.pop("tools"))
        self.gate("none", old, new, "--never", "@destructive")
        self.gate("failed", old, new, "--never", "reset")

    def test_repeats_that_swap_places_are_not_new(self):
        def run_of(*picks):
            records = [{"request": "hi", "answer": "none", "mine": pick} for pick in picks]
            return self.folder(records, catalog=GIT)

        old = run_of("reset", "none")
        self.gate("passed", old, run_of("none", "reset"), "--never", "reset")
        self.gate("failed", old, run_of("reset", "reset"), "--never", "reset")


class FilesTest(GateCase):
    def test_no_earlier_pass_outlasts_a_run_with_no_verdict(self):
        good = self.folder(rows((5, "mail", "mail")))
        for arguments in [
            (good, self.tmp / "absent"),
            (good, self.write("picks.jsonl", "{}")),
            (good, good, "--fail-if", "speed"),
            (good, good, "--no-such-flag"),
        ]:
            self.gate("passed", good, good)
            self.gate("none", *arguments)
            self.assertNotIn("Passed", self.markdown)

    def test_a_result_never_replaces_an_input(self):
        good = self.folder(rows((5, "mail", "mail")))
        self.refuses(call(gate, good, good, "--json", good / "comparison.json"), "replace")
        self.assertEqual(read_json(good / "comparison.json")["stage"], "compare")

    def test_a_damaged_file_is_refused(self):
        good = self.folder(rows((5, "mail", "mail", 0.5)))
        for change, phrase in [
            (lambda c: c.update(format=2), "unknown format 2"),
            (lambda c: c.update(stage="route"), "not written by compare.py"),
            (lambda c: c["rows"][0].update(confidence={"mine": "high"}), "damaged"),
            (lambda c: c["rows"][0]["predictions"].update(mine=7), "damaged"),
            (lambda c: c["rows"][0].update(id="r1"), "damaged"),
            (lambda c: c["prices"].update(wrong=math.inf), "damaged"),
            (lambda c: c["recommendation"].update(method="gone"), "damaged"),
            (lambda c: c.update(exported=["gone"]), "damaged"),
        ]:
            self.edit(bad := self.folder(rows((5, "mail", "mail", 0.5))), change)
            self.refuses(call(gate, good, bad), phrase)

    def test_users_text_stays_text_in_markdown(self):
        row = {"request": "<b>@ann</b> | [x](http://a)\x1b", "answer": "none"}
        old, new = (self.folder([{**row, "mine": pick}]) for pick in ("none", "mail"))
        self.gate("none", old, new)
        self.assertNotIn("\x1b", self.last.out)
        self.assertIn("&lt;b&gt;@\u2060ann&lt;/b&gt; \\| \\[x\\](http:\u2060//a)", self.markdown)

    def test_a_long_list_is_whole_only_in_the_json(self):
        old = self.folder(rows((51, "mail", "mail"), (1, "mail", "none")))
        self.gate("failed", old, self.folder(rows((52, "mail", "Taxi"))))
        self.assertEqual((len(self.ids("broken")), self.ids("shifted")), (51, ["r51"]))
        self.assertEqual(self.last.out.count("mail -> Taxi"), 50)
