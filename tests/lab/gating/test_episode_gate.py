"""gate.py on two folders of episodes."""

from tests.lab.episodes.logs import EpisodesCase, episode, expects
from tests.lab.gating.support import Gating
from tests.support import call
from tool_lab import compare

A, B, PAY = ("cancel", {"order": "A"}), ("cancel", {"order": "B"}), ("pay", {})
CUT = ("cancel", '{"order": "A')


class EpisodeGateTest(Gating, EpisodesCase):
    def folder(self, out, changed=(), *, tasks=20, trials=1, played=None, wanted=A, **more):
        """The first tasks make the `changed` calls, and the others the expected one."""
        plays = [*changed, *[[wanted]] * (tasks - len(changed))][:played]
        episodes = [episode(f"t{n}", *calls) for n, calls in enumerate(plays)] * trials
        self.score(episodes, [expects(f"t{n}", wanted) for n in range(tasks)], out=out, **more)

    def with_failures(self, out, failures, trials):
        """Twenty tasks, of which the first fail in so many of their trials."""
        counts = [*failures, *[0] * (20 - len(failures))]
        episodes = [
            episode(f"t{n}", B if k < count else A)
            for n, count in enumerate(counts)
            for k in range(trials)
        ]
        self.score(episodes, [expects(f"t{n}", A) for n in range(20)], out=out)

    def gate(self, verdict, *flags):
        return super().gate(verdict, self.tmp / "old", self.tmp / "new", *flags)

    def test_five_broken_tasks_fail_and_four_do_not(self):
        self.folder("old")
        self.folder("new", [[B]] * 5)
        self.gate("failed")
        self.assertEqual((self.move("failed"), self.figure("failed")["p"]), ((0, 5), 1 / 32))
        self.assertIn("| cancel | t4 | 1 of 1 | 0 of 1 (arguments cancel) |", self.markdown)
        self.gate("passed", "--fail-if", "missed")
        self.assertTrue(self.figure("arguments")["rose"])
        self.gate("failed", "--fail-if", "cost")
        self.folder("new", [[B]] * 4)
        self.gate("passed")
        self.gate("failed", "--strict")

    def test_a_tool_that_is_new_and_not_judged_is_named(self):
        self.folder("old", [[A, ("look", {})]])
        self.folder("new", [[A, ("look", {}), ("drop", {})]])
        self.gate("passed")
        self.assertIn({"kind": "new_look_ups", "items": ["drop"]}, self.result["notes"])

    def test_a_task_that_keeps_some_of_its_trials_is_judged_by_what_it_lost(self):
        """From 4 of 4 to 2 of 4 or worse happens in 37 of 256 draws with a coin."""
        self.with_failures("old", [], 4)
        self.with_failures("new", [2], 4)
        self.gate("passed")
        self.assertEqual(self.result["methods"][0]["collapses"], [])

    def test_trials_are_separate_evidence(self):
        self.with_failures("old", [], 10)
        self.with_failures("new", [10], 10)
        self.gate("failed")
        self.assertAlmostEqual(self.figure("failed")["p"] * 184_756, 1, 4)  # C(20, 10)
        self.with_failures("new", [1], 10)
        self.gate("passed")
        self.assertEqual((self.move("failed"), self.figure("failed")["p"]), ((0, 0.1), 0.5))
        self.assertEqual(self.figure("failed")["could_miss"], 0.8)

    def test_a_dead_task_is_not_hidden_by_gains_elsewhere(self):
        self.with_failures("old", [0, *[2] * 10], 10)
        self.with_failures("new", [10], 10)
        self.gate("failed")
        self.assertEqual(self.move("failed"), (2, 1))
        self.assertEqual(
            [(c["kind"], c["name"]) for c in self.method()["collapses"]], [("task", "t0")]
        )

    def test_a_dead_tool(self):
        cases = [expects(f"t{n}", PAY if n < 4 else A) for n in range(20)]
        for out, calls in (("old", [PAY]), ("new", [])):
            self.score(
                [episode(f"t{n}", *(calls if n < 4 else [A])) for n in range(20)], cases, out=out
            )
        self.assertEqual(self.gate("failed")["failed_tools"], ["pay"])

    def test_more_trials_find_more_failures_in_an_equal_agent(self):
        self.with_failures("old", [], 1)
        self.with_failures("new", [1] * 9, 8)
        self.gate("passed")
        self.assertAlmostEqual(self.figure("failed")["p"], (8 / 9) ** 9, 5)

    def test_a_gain_is_told(self):
        self.folder("old", [[]] * 6)
        self.folder("new")
        self.assertTrue(self.gate("passed")["improved"])
        self.assertEqual(len(self.ids("fixed")), 6)

    def test_spurious_writes_in_tasks_that_failed_anyway(self):
        self.folder("old", [[B]] * 6)
        self.folder("new", [[B, PAY]] * 6)
        self.gate("failed")
        self.assertEqual((self.move("failed"), self.move("spurious")), ((6, 6), (0, 6)))

    def test_never(self):
        self.folder("old", [[A, PAY]])
        for changed, verdict in [
            ([[A, PAY]], "passed"),
            ([[A, PAY, PAY]], "failed"),
            ([[A], [A, PAY]], "failed"),
            ([[A], [A, (*PAY, "Error: declined")]], "failed"),
        ]:
            self.folder("new", changed, trials=2)
            for never in ("pay", "@destructive"):
                self.gate(verdict, "--never", never)
            self.gate("passed", "--never", "cancel")
        self.folder("new", [[A], [CUT, PAY]])
        self.assertEqual(self.gate("failed", "--never", "pay")["failed_tools"], ["pay"])
        self.folder("new", [[(*A, "Error: busy"), A], [("look", {}), A]], writes="pay,cancel,wipe")
        self.gate("passed", "--never", "cancel,wipe")
        self.assertEqual(self.notes()["never_unchecked"]["items"], ["wipe"])
        for never, cause in [("look", "look-up"), ("pya", "neither"), ("@all", "neither")]:
            self.gate("none", "--never", never)
            self.assertIn(cause, self.last.err)

    def test_unjudged_episodes_neither_pass_nor_fail(self):
        self.folder("old")
        for changed, verdict in [
            ([[CUT]], "none"),
            ([[CUT]] * 20, "none"),
            ([[CUT], *[[B]] * 6], "failed"),
        ]:
            self.folder("new", changed)
            self.gate(verdict)
            self.assertEqual(self.gaps()["unjudged"][0], "t0")
        self.folder("old", [[CUT]] * 6)
        self.folder("new")
        self.assertFalse(self.gate("passed")["improved"])

    def test_what_was_not_judged_rules_out_a_pass(self):
        self.folder("old")
        everything = [f"t{n}" for n in range(20)]
        for more, gaps in [
            ({"tasks": 19}, {"lost": ["t19"]}),
            ({"played": 19}, {"not_run": ["t19"]}),
            ({"wanted": B}, {"edited": everything, "under_half": None}),
            ({"writes": "cancl"}, {"other_writes": ["cancel"], "no_call_judged": None}),
        ]:
            self.folder("new", **more)
            self.gate("none")
            self.assertEqual(self.gaps(), gaps)
        for more, gap in [({"writes": "cancl"}, "no_call_judged"), ({"played": 19}, "not_run")]:
            self.folder("old", **more)
            self.folder("new", **more)
            self.gate("none")
            self.assertEqual(list(self.gaps()), [gap])

    def test_a_suite_in_which_nothing_is_to_be_done(self):
        catalog = self.write(
            "tools.json", '[{"name": "pay", "annotations": {"readOnlyHint": false}}]'
        )
        for out in ("old", "new"):
            self.score([episode("a")], [expects("a")], "--catalog", catalog, writes="", out=out)
        self.gate("passed")

    def test_other_folders(self):
        self.folder("old")
        self.folder("new")
        self.gate("none", "--method", "other")
        (self.tmp / "new" / "episodes.json").write_text('{"stage": "score_episodes", "format": 1}')
        self.gate("none")
        self.assertIn("damaged", self.last.err)
        (self.tmp / "new" / "episodes.json").unlink()
        self.succeeds(call(compare, *self.small(), "--out", self.tmp / "new"))
        self.gate("none")
        self.assertIn("no episodes.json", self.last.err)
