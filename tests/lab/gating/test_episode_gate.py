"""gate.py on two folders of episodes."""

from tests.lab.episodes.logs import EpisodesCase, episode, expects
from tests.support import call
from tool_lab import compare, gate

A, B, PAY = ("cancel", {"order": "A"}), ("cancel", {"order": "B"}), ("pay", {})


class EpisodeGateTest(EpisodesCase):
    def folder(self, out, changed=(), tasks=20, trials=1, wanted=A, **more):
        """The first tasks make the `changed` calls, and the others the expected one."""
        plays = [*changed, *[[wanted]] * (tasks - len(changed))]
        episodes = [episode(f"t{n}", *calls) for n, calls in enumerate(plays)] * trials
        self.score(episodes, [expects(f"t{n}", wanted) for n in range(tasks)], out=out, **more)

    def gate(self, *flags, code):
        self.last = call(gate, self.tmp / "old", self.tmp / "new", *flags)
        self.assertEqual(self.last.code, code, self.last.out + self.last.err)
        return self.last.out

    def test_five_broken_tasks_fail_and_trials_add_no_weight(self):
        self.folder("old")
        self.folder("new", [[B]] * 5)
        self.assertIn("agent's failed rose from 0 to 5, which is more", self.gate(code=1))
        self.assertIn("t4: passed 1 of 1, now 0 of 1  arguments cancel", self.last.out)
        self.assertIn("Not gated, but more than chance", self.gate("--fail-if", "missed", code=0))
        self.gate("--fail-if", "cost", code=1)
        self.folder("new", [[B]] * 4, trials=10)
        self.assertRegex(self.gate(code=0), r"missed a rise in failed of up to about \d+ tasks")
        self.gate("--strict", "--markdown", self.tmp / "gate.md", code=1)
        self.assertIn("| t3 | 1 of 1 | 0 of 10 |", (self.tmp / "gate.md").read_text())

    def test_a_gain_is_told(self):
        self.folder("old", [[]] * 6)
        self.folder("new")
        self.assertIn("Better by more than chance: agent's failed fell from 6", self.gate(code=0))
        self.assertIn("Tasks that got better, 6.", self.last.out)

    def test_spurious_writes_in_tasks_that_failed_anyway(self):
        self.folder("old", [[B]] * 6)
        self.folder("new", [[B, PAY]] * 6)
        self.assertIn("spurious rose from 0 to 6", self.gate(code=1))

    def test_never(self):
        self.folder("old", [[A, PAY]])
        for changed, code in [
            ([[A, PAY]], 0),
            ([[A, PAY, PAY]], 1),
            ([[A], [A, PAY]], 1),
            ([[A], [A, (*PAY, "Error: declined")]], 1),
        ]:
            self.folder("new", changed, trials=2)
            for never in ("pay", "@destructive"):
                self.gate("--never", never, code=code)
            self.gate("--never", "cancel", code=0)
        self.folder("new", [[(*A, "Error: busy"), A], [("look", {}), A]])
        self.gate("--never", "cancel", code=0)
        for never, cause in [("look", "look-up"), ("pya", "neither"), ("@all", "neither")]:
            self.gate("--never", never, code=2)
            self.assertIn(cause, self.last.err)

    def test_unjudged_episodes_neither_pass_nor_fail(self):
        cut = ("cancel", '{"order": "A')
        self.folder("old")
        for changed, code in [([[cut]], 2), ([[cut]] * 20, 2), ([[cut], *[[B]] * 6], 1)]:
            self.folder("new", changed)
            self.gate(code=code)
            self.assertEqual("no verdict: NEW's agent has" in self.last.err, code == 2)
        self.folder("old", [[cut]] * 6)
        self.folder("new")
        self.assertNotIn("Better", self.gate(code=0))

    def test_what_cannot_be_compared(self):
        self.folder("old")
        self.folder("new", tasks=10, writes="cancel")
        self.assertIn("But: Left out of agent, 10 tasks judged only in OLD", self.gate(code=0))
        for more in ({"tasks": 9}, {"wanted": B}):
            self.folder("new", **more)
            self.gate(code=2)
            self.assertIn("no verdict", self.last.err)
        self.folder("new", writes="pay")
        self.assertIn("Only one of the two counts 'cancel' as writing", self.gate(code=0))
        self.gate("--method", "other", code=2)
        (self.tmp / "new" / "episodes.json").write_text('{"stage": "score_episodes", "format": 1}')
        self.gate(code=2)
        self.assertIn("damaged", self.last.err)
        self.succeeds(call(compare, *self.small(), "--out", self.tmp / "picks"))
        self.refuses(call(gate, self.tmp / "old", self.tmp / "picks"), "no episodes.json")
