""" "Passed" covers what is in production, on enough rows, and says what it could have missed."""

import json
import math
import random
from collections import Counter

from tests.lab.support import CATALOG, CompareCase, rows
from tests.support import call, jsonl, read_json
from tool_lab import gate
from tool_lab.comparison.prices import prices_of
from tool_lab.gating.picks import Rules, figure_of

GIT = [
    {"name": "log", "description": "x", "annotations": {"readOnlyHint": True}},
    {"name": "add", "description": "y", "annotations": {"destructiveHint": False}},
    {"name": "reset", "description": "z"},
]


class GateCase(CompareCase):
    def folder(self, records, *flags, catalog=CATALOG):
        mine = ["--predictions", "mine=mine", "--methods", "always_none"] * ("mine" in records[0])
        self.compare(*self.small(jsonl(records), "r.jsonl", catalog), *mine, *flags)
        return (self.tmp / "out").rename(self.tmp / f"run{len(list(self.tmp.glob('run*')))}")

    def gate(self, code, *arguments):
        result = call(gate, *arguments)
        self.assertEqual(result.code, code, result.out + result.err)
        return result.out + result.err

    def edit(self, folder, change):
        change(content := read_json(folder / "comparison.json"))
        (folder / "comparison.json").write_text(json.dumps(content))


class ShippedTest(GateCase):
    def run_of(self, right, needless):
        return self.folder(rows((60, "mail", "mail", right), (40, "none", "Taxi", needless)))

    def test_olds_threshold_is_applied_to_both_runs(self):
        old, rescaled = self.run_of(0.9, 0.4), self.run_of(0.3, 0.1)
        self.assertIn("OLD's threshold, 0.9", self.gate(0, old, old, "--strict"))
        self.assertIn(
            "mine+threshold's spurious rose from 0 to 40", self.gate(1, old, self.run_of(0.95, 0.9))
        )
        self.assertIn("mine+threshold's cost rose from 0 to 60", self.gate(1, old, rescaled))
        refitted = self.gate(0, old, rescaled, "--method", "mine+threshold")
        self.assertIn("its own threshold, which went from 0.9 to 0.3", refitted)
        bare = self.folder(rows((60, "mail", "mail"), (40, "none", "Taxi")))
        self.assertIn("gives no confidence", self.gate(1, old, bare))

    def test_a_controls_refused_picks_come_back_under_olds_threshold(self):
        records = [{"request": f"letters {n}", "answer": "none"} for n in range(9)]
        old = self.folder(records, "--methods", "subword", "--threshold", "0.01")
        new = self.folder(records, "--methods", "subword", "--threshold", "99")
        self.assertRegex(self.gate(0, old, new), "spurious +9 +9")
        self.assertRegex(self.gate(0, new, old), "spurious +0 +0")
        self.edit(new, lambda content: [row.pop("below_threshold") for row in content["rows"]])
        self.assertIn("cannot be applied to a folder of an earlier", self.gate(0, old, new))

    def test_a_recommended_control_is_judged_beside_the_system_or_said_not_to_be(self):
        records = rows((30, "mail", "none"), (10, "none", "Taxi"))
        old = self.folder(records, "--methods", "first")
        turned = self.folder(records, "--methods", "first", catalog=dict(reversed(CATALOG.items())))
        self.assertIn("first's cost rose from 10 to 40", self.gate(1, old, turned))
        self.assertIn(
            "rows. But: OLD recommends first, which NEW did not run, so it is NOT JUDGED",
            self.gate(0, old, self.folder(records)),
        )

    def test_a_threshold_that_was_given_is_judged_whoever_wins(self):
        def run_of(score):
            records = rows((40, "mail", "mail", 0.9), (20, "none", "Taxi", score))
            records = [{**row, "best": row["answer"]} for row in records]
            return self.folder(records, "--predictions", "best=best", "--threshold", "0.5")

        old = run_of(0.3)
        self.assertIn("mine+threshold's spurious rose from 0 to 20", self.gate(1, old, run_of(0.8)))
        out = self.gate(0, old, old)
        self.assertIn("For mine, these rows could have missed any rise in spurious", out)
        self.assertIn(
            "For best and mine+threshold, these rows could have missed up to about 7", out
        )

    def test_a_broken_run_is_named_in_the_headline(self):
        old = self.folder(rows((30, "mail", "none"), (30, "none", "none")))
        new = self.folder(rows((30, "mail", ""), (30, "none", "none")), "--allow-missing")
        self.assertRegex(self.gate(0, old, new), "^Passed.* But: In NEW, over a tenth of mine's")


class RowsTest(GateCase):
    def test_rows_with_no_ids_are_matched_by_their_text(self):
        old = self.folder(rows((40, "mail", "mail"), (20, "none", "none"), ids=False))
        worse = rows((40, "mail", "mail"), (20, "none", "Taxi"), ids=False)
        worse[7]["answer"] = "none"
        new = self.folder([{"request": "one more", "answer": "mail", "mine": "mail"}, *worse])
        left_out = "only in NEW: 'one more'", "another answer: 'request 7'"
        for _ in ("this release", "an earlier one"):
            out = self.gate(1, old, new)
            for phrase in ("0 to 20", "on 59 rows", *left_out):
                self.assertIn(phrase, out)
            self.assertNotIn("only in OLD", out)
            for folder in (old, new):
                self.edit(folder, lambda content: content.pop("has_ids", None))

    def test_ids_win_over_texts(self):
        records = rows((10, "mail", "mail"))
        swapped = [{**row, "id": f"r{9 - n}"} for n, row in enumerate(records)]
        self.assertIn(
            "with another request", self.gate(2, self.folder(records), self.folder(swapped))
        )

    def test_without_the_texts_only_ids_or_the_same_file_will_do(self):
        for ids, code in [(True, 0), (False, 2)]:
            old, new = (self.folder(rows((size, "mail", "mail"), ids=ids)) for size in (9, 10))
            (old / "rows.csv").unlink()
            self.assertIn("rows.csv", self.gate(code, old, new))
            self.assertIn("on 9 rows.", self.gate(0, old, old))

    def test_half_of_the_larger_run_must_be_compared(self):
        old = self.folder(rows((20, "mail", "mail")))
        for size, code in [(10, 0), (9, 2), (40, 0), (41, 2)]:
            out = self.gate(code, old, self.folder(rows((size, "mail", "mail"))))
            self.assertEqual(("Passed" in out, "no verdict" in out), (not code, bool(code)))

    def with_repeats(self, broken, *picks):
        texts = ["thanks", "Thanks", " thanks "] * 3
        repeats = [
            {"id": f"t{n}", "request": texts[n], "answer": "none", "mine": p}
            for n, p in enumerate(picks)
        ]
        return self.folder(rows((broken, "none", "mail"), (30 - broken, "none", "none")) + repeats)

    def test_a_repeated_request_counts_once_whether_it_breaks_or_is_fixed(self):
        quiet, loud = self.with_repeats(0, *["none"] * 8), self.with_repeats(0, *["mail"] * 8)
        out = self.gate(0, quiet, loud)
        self.assertIn("on 38 rows, or 31 requests with each repeat counted once", out)
        self.assertRegex(out, "spurious +0 +1 ")
        # Eight rows against one give p = 10/512. Counted eight times, the fix would hide them.
        self.assertIn("rose from 1 to 8", self.gate(1, loud, self.with_repeats(8, *["none"] * 8)))
        once = self.with_repeats(0, *["none"] * 7, "mail")
        self.assertIn("rose from 0 to 0.125", self.gate(1, quiet, once, "--strict"))

    def test_one_text_in_unrelated_catalogs_is_no_repeat(self):
        def run_of(wrong):
            row = {"request": "hi", "answer": "none"}
            return self.folder(
                [{**row, "tools": [t], "mine": t if wrong else "none"} for t in "abcdef"]
            )

        self.gate(1, run_of(False), run_of(True))

    def test_false_alarms_with_repeats(self):
        # Two equal routers, each erring on a fifth of 60 requests, of which 12 stand eight times.
        rng, alarms, prices = random.Random(0), 0, prices_of({}, {})
        for _ in range(1000):
            tally = Counter(
                (("none",), (tuple(rng.choices(["none", "mail"], [4, 1], k=2)),) * size)
                for size in [8] * 12 + [1] * 48
            )
            alarms += figure_of("cost", tally, prices, Rules([], ["cost"], False, [])).fails
        self.assertLessEqual(alarms, 50)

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
        ]:
            self.edit(bad := self.folder(rows((5, "mail", "mail", 0.5))), change)
            self.refuses(call(gate, good, bad), phrase)

    def test_texts_match_where_only_one_run_has_ids_and_a_stale_sheet_is_not_used(self):
        named, numbered = (self.folder(rows((9, "mail", "mail"), ids=ids)) for ids in (True, False))
        self.assertNotIn("Left out", self.gate(0, named, numbered))
        (named / "rows.csv").write_bytes((numbered / "rows.csv").read_bytes())
        self.assertIn("Without both runs' rows.csv", self.gate(0, named, named))


class NeverTest(GateCase):
    def run_of(self, *picks, catalog=GIT):
        kinds = ((1, "none", pick) for pick in picks)
        return self.folder(rows((20, "reset", "reset"), *kinds), catalog=catalog)

    def test_one_new_error_is_too_many(self):
        old = self.run_of("none", "reset")
        for picks, never, code in [
            (["reset", "none"], "@destructive", 1),  # A fix elsewhere makes up for nothing.
            (["reset", "reset"], "RESET", 1),
            (["none", "reset", "reset"], "reset", 1),  # on a row that OLD lacks
            (["none", "reset"], "@writes", 0),
            (["add", "reset"], "@destructive", 0),
            (["add", "reset"], "@writes", 1),
            (["log", "reset"], "@writes", 0),
            (["log", "reset"], "add,log", 1),
        ]:
            out = self.gate(code, old, new := self.run_of(*picks), "--never", never)
            self.assertIn("which --never forbids" if code else "had no new error", out)
            self.gate(0, old, new)
        self.assertIn("Forbidden, 1 row: log 1.", out)
        self.refuses(call(gate, old, old, "--never", "rest"), "'rest'", "'reset'")

    def test_an_old_error_on_a_relabelled_row_is_not_new(self):
        old = self.run_of("reset")
        new = self.folder(rows((20, "reset", "reset"), (1, "log", "reset")), catalog=GIT)
        self.gate(0, old, new, "--never", "reset")

    def test_softer_annotations_hide_nothing_and_missing_ones_give_no_verdict(self):
        softer = [{**tool, "annotations": {"readOnlyHint": True}} for tool in GIT]
        old, new = self.run_of("none"), self.run_of("reset", catalog=softer)
        self.assertIn(
            "@destructive matches 1 tool: 'reset'",
            self.gate(1, old, new, "--never", "@destructive"),
        )
        self.edit(new, lambda content: content.pop("tools"))
        self.refuses(call(gate, old, new, "--never", "@destructive"), "run compare.py again")
        self.gate(1, old, new, "--never", "reset")

    def test_repeats_that_swap_places_are_not_new(self):
        def run_of(*picks):
            return self.folder(
                [{"request": "hi", "answer": "none", "mine": p} for p in picks], catalog=GIT
            )

        old = run_of("reset", "none")
        self.gate(0, old, run_of("none", "reset"), "--never", "reset")
        self.gate(1, old, run_of("reset", "reset"), "--never", "reset")
        self.refuses(call(gate, old, old, "--never", ""), "--never")


class WordsTest(GateCase):
    def test_what_could_have_been_missed(self):
        run = self.folder(
            rows((50, "mail", "mail"), (30, "none", "none")), "--cost", "spurious=2.5"
        )
        out = self.gate(0, run, run, "--markdown", self.tmp / "pr.md")
        for text in (out, (self.tmp / "pr.md").read_text("utf-8")):
            self.assertIn("missed up to about 7 more spurious picks (8.8 in 100 requests)", text)
            self.assertIn("a rise in cost of up to about 17.5.", text)
        self.assertNotIn("better", out)
        self.assertIn("about 2 more spurious", self.gate(0, run, run, "--strict"))
        few = self.folder(rows((50, "mail", "mail"), (4, "none", "none"), (9, "none", "mail")))
        out = self.gate(0, few, few, "--fail-if", "spurious,missed")
        self.assertRegex(out, "any rise in spurious picks .* 7 more missed")

    def test_a_gain_and_an_ungated_loss_are_named(self):
        def run_of(spurious, missed):
            kinds = [(spurious, "none", "mail"), (30 - spurious, "none", "none")]
            return self.folder(
                rows(*kinds, (missed, "mail", "none"), (30 - missed, "mail", "mail"))
            )

        old = run_of(10, 0)
        self.assertIn(
            "NEW is better by more than chance: mine's cost fell from 10 to 5",
            self.gate(0, old, run_of(5, 0)),
        )
        self.assertNotIn("chance:", self.gate(0, old, run_of(6, 0)))
        traded = self.gate(0, old, run_of(0, 10))
        self.assertNotIn("better", traded)
        self.assertIn("by more than chance: mine's spurious fell from 10 to 0.", traded)
        self.assertIn("Not gated, but more than chance: mine's missed rose from 0 to 10.", traded)
        failed = self.gate(1, run_of(0, 30), run_of(5, 0))
        self.assertNotRegex(failed, "better|could have missed")

    def test_further_calls_are_said_to_be_unjudged(self):
        run = self.folder(rows((9, "mail", [{"name": "mail"}, {"name": "Taxi"}])))
        self.assertIn(
            "9 calls after a first one, which no rule here judges: 'Taxi'", self.gate(0, run, run)
        )

    def test_the_lists_of_changed_rows(self):
        old = self.folder(rows((51, "mail", "mail"), (1, "mail", "none")))
        out = self.gate(1, old, self.folder(rows((52, "mail", "Taxi"))))
        self.assertIn("Broke, 51 rows: mail 51. The first 50 follow.\n", out)
        self.assertIn("Another error than before, 1 row: mail 1.\n", out)
        self.assertIn("mail: r51 (wrong), none -> Taxi  request 51\n", out)
        self.assertNotIn("threshold", out)
