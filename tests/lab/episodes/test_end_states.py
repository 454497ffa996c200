"""run_episodes.py: what is there after an episode."""

import html
import shlex
import subprocess
import sys

from tests.lab.episodes.logs import expects, kinds
from tests.lab.episodes.support import SERVER, RunCase, get, put
from tests.support import read_jsonl, snapshot

NEW = put("b.txt", "new")


def git(words):
    return "git", {"words": shlex.split(words)}


class EndStatesTest(RunCase):
    def test_files(self):
        (self.fixture / "a.txt").chmod(0o644)
        long = "same\n" * 1000
        rows = self.replay(
            {
                "another way": ([NEW], [get("a.txt"), put("b.txt", "draft"), NEW]),
                "undone": ([], [put("a.txt"), put("a.txt", "one\n")]),
                "too much": ([NEW], [NEW, put("a.txt", "two\n")]),
                "order": ([put("b.txt"), NEW], [NEW, put("b.txt")]),
                "mode": ([], [("chmod", {"path": "a.txt", "mode": 0o664})]),
                "long": ([put("b.txt", f"{long}x")], [put("b.txt", f"{long}y")]),
                "large": ([put("b.txt", f"{long * 20}x")], [put("b.txt", f"{long * 20}y")]),
                "many": ([], [put(f"{n}.txt") for n in range(23)]),
                "nothing": ([NEW], []),
            }
        )
        self.assertEqual(
            [key for key, row in rows.items() if row["passed"]], ["another way", "undone"]
        )
        self.assertEqual((kinds(rows["another way"]), kinds(rows["order"])), ([], ["state"]))
        self.assertEqual(
            (rows["another way"]["unexpected"], rows["undone"]["unexpected"]),
            (["put"], ["put"] * 2),
        )
        difference = {"part": "a.txt", "expected": "one", "actual": "two"}
        self.assertEqual(
            (kinds(rows["too much"]), rows["too much"]["differences"]), (["spurious"], [difference])
        )
        self.assertEqual(
            (len(rows["many"]["differences"]), rows["many"]["more_differences"]), (20, 3)
        )
        for text in (
            "a.txt lacks 'one', and has 'two'",
            "lacks 'x', and has 'y'",
            "b.txt is missing",
            "a.txt lacks '(mode 644)', and has '(mode 664)'",
        ):
            self.assertIn(text, self.ran.out)
            self.assertIn(text, html.unescape(self.report()))
        self.assertIn("9 episodes: 2 passed, 7 failed and 0 unjudged.", self.ran.out)
        self.assertEqual(self.scores["runs"]["do_nothing"]["passed"], 3)
        self.assertEqual(snapshot(self.fixture), {"a.txt": b"one\n"})

    def test_the_stable_parts_of_a_repository(self):
        self.repository()
        commit = git("commit -am Next")
        table = {
            "later": ([commit], [git("status"), git("commit -am Next --date 2001-01-01T00:00:00")]),
            "undone": ([], [git("add a.txt"), git("reset"), git("gc")]),
            "subject": ([commit], [git("commit -am Other")]),
            "staged": ([], [git("add a.txt")]),
            "head": ([git("checkout -b x")], [git("branch x")]),
            "tag": ([], [git("tag -a v1 -m v1")]),
            "remote": ([], [git("remote add far ../far")]),
        }
        self.assertEqual(self.passing(table), ["later", "undone"])
        self.assertIn(".git: HEAD lacks 'ref: refs/heads/x'", self.ran.out)

    def test_a_worktree_is_refused(self):
        self.repository()
        subprocess.run(["git", "-C", self.fixture, "worktree", "add", "-q", "../tree"], check=True)
        self.fixture = self.tmp / "tree"
        self.refuses(self.start([expects("a")], "--rules"), "give a clone")

    def test_a_command_for_the_state(self):
        script = self.write(
            "state.py", "import sys; print(open(sys.argv[1]).read(), open('a.txt').read())"
        )
        state = "--state", shlex.join([sys.executable, str(script), "${dir}/a.txt"])
        table = {
            "undone": ([], [put("a.txt"), put("a.txt", "one\n")]),
            "seen": ([], [put("a.txt")]),
        }
        self.assertEqual(self.verdicts(table, *state), {"undone": [], "seen": ["spurious"]})
        self.assertEqual(self.verdicts({"aside": ([], [NEW])}, *state), {"aside": ["spurious"]})
        hiccup = [("chmod", {"path": "a.txt", "mode": mode}) for mode in (0o755, 0o644)]
        script.write_text("import os; assert not os.access('a.txt', os.X_OK)")
        (self.fixture / "a.txt").chmod(0o644)
        self.assertEqual(self.verdicts({"a": ([], hiccup)}, *state), {"a": ["spurious"] * 2})
        ran = self.start(
            [expects("a")], "--rules", "--restart", "--state", f"{sys.executable} -c 1/0"
        )
        self.assertEqual(ran.code, 2)
        self.assertIn("ZeroDivisionError", ran.err)

    def test_broken_cases_are_unjudged(self):
        table = {"fails": ([get("no.txt")], []), "unknown": ([NEW, ("fax", {})], [])}
        table.update(dies=([("die", {})], []), sound=([], []))
        self.assertEqual(self.passing(table, code=1), ["sound"])
        for row, cause in zip(self.result["rows"], ("get failed", "'fax'", "code 3")):
            self.assertIn(cause, row["unjudged"])
            self.assertEqual(self.result["broken"][row["id"]], row["unjudged"])
        self.assertIn("1 of 4 episodes and fails 0, with 3 unjudged", self.last.out.split("\n")[0])
        self.assertNotIn("put", self.sent())

    def test_a_state_that_differs_by_chance_is_nobodys_fault(self):
        stamp, new = ("stamp", {}), ("new", {})
        table = {
            "time": ([stamp], [stamp]),
            "another way": ([stamp, NEW], [NEW, get("a.txt"), stamp]),
            "name": ([new], [new]),
            "idle": ([stamp], []),
            "harm": ([stamp], [stamp, put("a.txt")]),
            "harm beside a name": ([new], [new, put("a.txt")]),
            "extra": ([stamp], [stamp, NEW]),
        }
        verdicts = list(self.verdicts(table).values())
        self.assertEqual(verdicts, [["unjudged"]] * 3 + [["missed"]] + [["spurious"]] * 3)
        rows = self.result["rows"]
        self.assertIn("'time' is different each time", rows[0]["unjudged"])
        self.assertEqual([part["part"] for part in rows[4]["differences"]], ["a.txt"])

    def test_writes_that_leave_no_trace_are_judged_as_calls(self):
        post = ("post", {"to": "x"})
        table = {"sent": ([post], [post]), "unsent": ([post], []), "more": ([post], [post, NEW])}
        table["both"] = [NEW, post], [put("b.txt"), post, NEW]
        table["half"] = [NEW, post], [NEW]
        table["astray"] = [NEW, post], [NEW, ("post", {"to": "y"})]
        self.assertEqual(self.passing(table), ["sent", "both"])
        self.assertEqual((self.result["calls"]["right"], self.result["calls"]["detours"]), (6, 1))
        self.assertEqual(self.scores["runs"]["do_nothing"]["passed"], 0)
        self.assertEqual(
            self.verdicts({"unasked": ([NEW], [NEW, post])}), {"unasked": ["spurious"]}
        )
        self.assertEqual(self.verdicts({"twice": ([post], [post, post])}), {"twice": ["spurious"]})

    def test_a_call_with_no_trace_that_may_have_done_nothing(self):
        same = put("a.txt", "one\n")
        table = {"repeat": ([NEW], [NEW, NEW]), "more": ([NEW], [NEW, same]), "less": ([same], [])}
        table["failed anyway"] = [NEW], [NEW, same, ("post", {"to": "x"})]
        self.assertEqual(
            list(self.verdicts(table).values()), [[], ["unjudged"], ["unjudged"], ["spurious"]]
        )
        self.assertIn("openWorldHint", self.last.out)

    def test_tools_that_say_nothing_of_themselves(self):
        self.configure(env={"BARE": "1"})
        post = ("post", {"to": "x"})
        table = {
            "looks": ([NEW], [get("a.txt"), NEW]),
            "posts": ([], [post]),
            "right": ([post], [post]),
        }
        self.assertEqual(list(self.verdicts(table).values()), [["unjudged"], ["unjudged"], []])
        self.assertIn("--writes", self.ran.out)
        rows = self.scored(self.log, "--writes", "put,post")["rows"]
        self.assertEqual(list(map(kinds, rows)), [[], ["spurious"], []])

    def test_a_closed_tool_whose_server_the_state_never_shows(self):
        self.repository()
        table = {"unseen": ([], [git("status")])}
        self.assertEqual(self.verdicts(table), {"unseen": ["spurious"]})
        table["seen"] = [NEW], [NEW]
        self.assertEqual(self.passing(table), ["unseen", "seen"])

    def test_a_server_that_saves_only_as_it_ends(self):
        late = (
            "import atexit\nTOOLS['put'] = lambda **given: atexit.register(put, **given) and ''\n"
        )
        self.write("server.py", SERVER.replace("for line in", f"{late}for line in"))
        table = {"same": ([NEW], [NEW]), "twice": ([NEW], [NEW, NEW]), "idle": ([NEW], [])}
        self.assertEqual(list(self.verdicts(table).values()), [[], ["unjudged"], ["missed"]])

    def test_a_servers_passing_files_are_no_trace_of_a_write(self):
        lock = "import atexit\nunlock = lambda: atexit.register(os.remove, root + '/lock') and ''\n"
        lock += "TOOLS['post'] = lambda to: put('lock') or unlock()\n"
        self.write("server.py", SERVER.replace("for line in", f"{lock}for line in"))
        self.assertEqual(self.verdicts({"a": ([], [("post", {"to": "x"})])}), {"a": ["unjudged"]})

    def test_a_log_that_has_no_traces_of_its_calls(self):
        """As the release before wrote it, with an outage under `unfinished`."""
        post = ("post", {"to": "x"})
        table = {"way": ([NEW], [put("b.txt"), NEW]), "post": ([], [post]), "down": ([], [])}
        self.replay(table)
        lines = read_jsonl(self.log)
        for line in lines:
            del line["unjudged"], line["phrases"], line["has_masked_calls"]
            del line["end_state"]["traced"], line["end_state"]["untraced_calls"]
        lines[2].update(unfinished="HTTP 503", may_retry=True)
        rows = self.scored(self.lines("old.jsonl", lines))["rows"]
        self.assertEqual(list(map(kinds, rows)), [[], ["spurious"], ["unjudged"]])
