"""score_episodes.py: faults, rates, pairs and permissions."""

import json
import math
import random
from itertools import permutations

from tests.lab.episodes.logs import EpisodesCase, episode, expects, kinds
from tests.support import DATA, needs_data, read_json, snapshot
from tool_lab.core.types import Call
from tool_lab.episodes.matching import right_pairs
from tool_lab.episodes.scores import pass_k

A, B, LOOK = ("cancel", {"order": "A"}), ("cancel", {"order": "B"}), ("look", {})
PAY = ("pay", {"order": "A"})


class FaultsTest(EpisodesCase):
    def test_each_fault_points_to_its_call(self):
        self.assertEqual(self.faults([LOOK, A, LOOK], [A, ("other_look", {})]), [])
        missed = {"kind": "missed", "tool": "cancel", "expected_call": 1}
        self.assertEqual(self.faults([LOOK], [LOOK, A]), [missed])
        spurious = {"kind": "spurious", "tool": "cancel", "call": 2}
        self.assertEqual(self.faults([LOOK, A, A], [A]), [spurious])
        places = {"call": 1, "expected_call": 0}
        wrong = {"kind": "wrong", "tool": "pay", "expected_tool": "cancel", **places}
        self.assertEqual(self.faults([LOOK, PAY], [A]), [wrong])
        values = {"argument": "order", "expected": "A", "actual": "B"}
        fault = {"kind": "arguments", "tool": "cancel", **values, "mismatches": [values], **places}
        self.assertEqual(self.faults([LOOK, B], [A]), [fault])
        self.assertIn('order is "B", not "A"', self.last.out)

    def test_a_refusal_fails_nothing_and_does_nothing(self):
        refused = {"kind": "refused", "tool": "cancel", "call": 0, "reason": "Error: no"}
        self.assertEqual(self.faults([(*B, "Error: no"), A], [A]), [refused])
        faults = self.faults([(*A, "Error: no")], [A])
        self.assertEqual([fault["kind"] for fault in faults], ["missed", "refused"])

    def test_which_arguments_match(self):
        for wanted, made, differing in [
            ({"a": 1}, {"a": 1.0, "more": 2}, None),
            ({"a": ["x", "y"]}, {"a": ["y", "x"]}, "a"),
            ({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}]}, None),
            ({"a": None}, {}, "a"),
            ({"a": None}, {"a": None}, None),
            ({}, [1], ""),
            ({}, "free text", None),
            ({"a": ["x", "x", "y"]}, {"a": ["x", "y", "y"]}, "a"),
            ({"a": [1, 2]}, {"a": [2, 1]}, "a[0]"),
            ({"a": [{"b": 1}]}, {"a": [{"b": 1}, {"b": 1}]}, "a"),
            ({"a": {"b": True}}, {"a": {"b": 1}}, "a.b"),
            ({"a": "1"}, {"a": 1}, "a"),
            ({"a": 0}, {}, "a"),
            ({"a": 1}, {"a": math.nan}, "a"),
            ({"a": 1}, "not an object", ""),
        ]:
            with self.subTest(made=made):
                faults = self.faults([("pay", made)], [("pay", wanted)])
                self.assertEqual(faults[0]["argument"] if faults else None, differing)

    def test_a_missing_argument_is_called_so(self):
        self.faults([("pay", {})], [("pay", {"to": None})])
        self.assertIn("to is missing, not null", self.last.out)

    def test_lists_in_any_order(self):
        for wanted, made, passed in [
            (["x", "y"], ["y", "x"], True),
            ([1, 2], [2, 1], True),
            ([{"a": 1}, {"a": 1, "b": [3, 4]}], [{"a": 1, "b": [4, 3]}, {"a": 1, "b": 5}], True),
            ([1, 1, 2], [1, 2, 2], False),
            ([1], [True], False),
            (["x"], ["x", "x"], False),
        ]:
            case = {
                "id": "a",
                "calls": [{"name": "pay", "arguments": {"n": wanted}, "any_order": True}],
            }
            self.assertEqual(
                self.score([episode("a", ("pay", {"n": made}))], [case])["passed"], passed
            )

    def test_a_substitution_needs_a_link(self):
        for wanted, made, is_linked in [
            ({"order": "A-17"}, {"for": ["A-17"]}, True),
            ({"order": 7}, {"order": 7}, True),
            ({"order": 7}, {"sum": 7}, False),
            ({"order": "A"}, {"order": "B"}, False),
            ({"in": "${dir}", "force": True}, {"in": "${dir}", "force": True}, False),
            ({}, {}, False),
        ]:
            faults = self.faults([("pay", made)], [("cancel", wanted)])
            expected = ["wrong"] if is_linked else ["spurious", "missed"]
            self.assertEqual([fault["kind"] for fault in faults], expected, made)

    def test_unjudged_episodes_count_in_no_rate(self):
        cut = ("cancel", '{"order": "A')
        cases = [expects("a", A), expects("b", ("cancel", {})), expects("c")]
        episodes = [episode("a", A), episode("a", cut), episode("b", LOOK, cut), episode("c", A)]
        run = self.score(episodes, cases)
        counts = [
            run[key] for key in ("episodes", "passed", "failed", "unjudged", "tasks", "pass_k")
        ]
        self.assertEqual(counts, [4, 1, 1, 2, 2, [0.5]])
        self.assertEqual([run["calls"][k] for k in ("total", "right", "unjudged")], [5, 1, 2])
        self.assertEqual(self.scores["runs"]["do_nothing"]["episodes"], 2)
        first = "passes 1 of 4 episodes and fails 1, with 2 unjudged. "
        first += "Of the 2 judged, doing nothing passes 1."
        for shown in (self.last.said, self.report()):
            self.assertIn(first, shown)
            self.assertIn("a call of cancel are cut off", shown)
        run = self.score(episodes[2:3], cases)
        self.assertEqual((run["unjudged"], run["pass_k"], run["interval"]), (1, [], None))

    def test_the_nearest_call_takes_the_blame(self):
        wanted = [("pay", {"to": "x", "sum": 1}), ("pay", {"to": "y", "sum": 2}), A]
        made = [("pay", {"to": "y", "sum": 9}), B, ("pay", {"to": "x", "sum": 8})]
        pairs = [(f["call"], f["expected_call"], f["argument"]) for f in self.faults(made, wanted)]
        self.assertEqual(pairs, [(0, 1, "sum"), (1, 2, "order"), (2, 0, "sum")])

    def test_as_many_calls_are_right_as_any_order_would_give(self):
        chance = random.Random(1)

        def calls(count, kept):
            values = ({k: chance.randint(0, 1) for k in "abc"} for _ in range(count))
            return [{k: v for k, v in one.items() if chance.random() < kept} for one in values]

        for _ in range(300):
            wanted, made = calls(4, 0.4), calls(5, 1)
            best = max(
                sum(one.items() <= other.items() for one, other in zip(wanted, order))
                for order in permutations(made)
            )
            pairs = right_pairs(
                *(dict(enumerate(Call("t", a) for a in c)) for c in (wanted, made)), ""
            )
            self.assertEqual((len(pairs), len(set(pairs.values()))), (best, best))
            self.assertTrue(all(wanted[e].items() <= made[a].items() for e, a in pairs.items()))

    def test_many_writes_in_one_episode(self):
        wanted = [("pay", {"n": n}) for n in range(2000)]
        [fault] = self.faults([*wanted[:0:-1], ("pay", {"n": -1})], wanted)
        self.assertEqual((fault["call"], fault["expected_call"]), (1999, 0))
        log = self.lines("many.jsonl", [episode("a", *[A] * 200)])
        cases = "--cases", self.tmp / "cases.jsonl"
        self.refuses(self.attempt(log, *cases, "--writes", "*"), "250,000")

    def test_phrases(self):
        replies = {"That is $1,200.": 1, "1200.00 in ALL": 1, "11200 all": 0, "1200.5": 0}
        replies["<think>1200</think>No."] = 0
        episodes = [episode("a", reply=reply) for reply in replies]
        run = self.score(episodes, [expects("a", says=["1,200"])])
        self.assertEqual([row["passed"] for row in run["rows"]], list(map(bool, replies.values())))
        self.assertEqual(run["rows"][2]["faults"], [{"kind": "unsaid", "phrase": "1,200"}])
        run = self.score(episodes[:2], [expects("a", says="In all")])
        self.assertEqual([row["passed"] for row in run["rows"]], [False, True])
        for phrase, reply, passed in [
            ("paid", "unpaid", 0),
            ("cancel", "Cancelled", 1),
            ("2", "1,2,3", 1),
            ("can't", "can’t", 1),
            ("third floor", "the **third**\u00a0floor", 1),
            ("5", "-5", 0),
        ]:
            self.assertEqual(
                self.score([episode("a", reply=reply)], [expects("a", says=phrase)])["passed"],
                passed,
            )

    def test_a_name_with_or_without_its_server(self):
        long = ("mcp__shop__cancel", A[1])
        self.assertEqual(self.faults([long], [A]), [])
        self.assertEqual(self.faults([A], [long]), [])
        [fault] = self.faults([("mcp__other__cancel", A[1])], [long])
        self.assertEqual(fault["kind"], "wrong")


class WritesTest(EpisodesCase):
    def catalog(self, **hints):
        tools = [{"name": n, "description": n, "annotations": own} for n, own in hints.items()]
        return "--catalog", self.write("tools.json", json.dumps({"tools": tools}))

    def test_annotations_say_which_write(self):
        flags = self.catalog(look={"readOnlyHint": True}, pay={"destructiveHint": False}, bare={})
        made = episode("a", LOOK, PAY, ("bare", {}), ("unlisted", {}))
        run = self.score([made], [expects("a")], *flags, writes=None)
        self.assertEqual(list(run["by_tool"]), ["bare", "pay", "unlisted"])
        classes = {"bare": "destructive", "look": "read_only", "pay": "writes"}
        self.assertEqual(self.scores["tools"], {**classes, "unlisted": "destructive"})
        run = self.score([made], [expects("a")], *flags, writes="l*")
        self.assertEqual(list(run["by_tool"]), ["look", "pay"])

    def test_nothing_says_which_write(self):
        log, cases = self.lines("l.jsonl", [episode("a")]), self.lines("c.jsonl", [expects("a")])
        for flags in ((), self.catalog(pay={})):
            self.refuses(self.attempt(log, "--cases", cases, *flags), "--writes")

    def test_a_misspelt_pattern_is_a_caution(self):
        self.faults([A], [], writes="cancle")
        self.assertIn("Caution: --writes names no tool", self.last.out)
        self.faults([A], [], writes="cancel,pya")
        self.assertIn("No tool here fits 'pya'", self.scores["cautions"][0])
        self.faults([A, PAY, LOOK], [])
        self.assertEqual(self.scores["cautions"], [])
        self.assertIn("Look-ups, which are free: 'look'.", self.last.out)


class RatesTest(EpisodesCase):
    def test_pass_k_is_the_published_formula(self):
        counts = [(3, 4), (0, 3), (5, 5), (2, 3)]
        means = [sum(math.comb(c, k) / math.comb(n, k) for c, n in counts) / 4 for k in (1, 2, 3)]
        self.assertEqual(pass_k(counts), [round(mean, 6) for mean in means])

    def test_counts_and_doing_nothing(self):
        cases = [expects("act", A), expects("hold"), expects("tell", says=["done"])]
        episodes = [episode("act", LOOK, A), episode("act", B, PAY), episode("hold", A, A)]
        episodes += [episode("hold", (*A, "Error: no")), episode("tell"), episode("act")]
        run = self.score(episodes, cases)
        calls = {
            "total": 7,
            "look_ups": 1,
            "right": 1,
            "detours": 0,
            "missed": 1,
            "spurious": 3,
            "wrong": 0,
            "unjudged": 0,
        }
        self.assertEqual(
            run["calls"], {**calls, "arguments": 1, "refused": 1, "denied": 0, "asked": 0}
        )
        self.assertEqual(run["by_kind"]["spurious"], {"faults": 3, "episodes": 2, "alone": 1})
        self.assertEqual([row["trial"] for row in run["rows"]], [0, 1, 0, 1, 0, 2])
        self.assertEqual((run["passed"], run["tasks"], run["pass_k"]), (3, 3, [0.611111]))
        self.assertEqual(run["needing_action"], {"episodes": 4, "passed": 2})
        idle = self.scores["runs"]["do_nothing"]
        self.assertEqual(list(map(kinds, idle["rows"][1:5])), [["missed"], [], [], ["unsaid"]])
        self.assertIn("passes 3 of 6 episodes (50.0%), and doing nothing passes 2.", self.last.said)
        self.assertIn(
            "passes 2 of 4. Where doing nothing would pass, it passes 1 of 2", self.last.said
        )
        self.assertIn("7 calls: 1 look-up, 1 right write, 4 at fault and 1 refused", self.last.said)

    def pair(self, tasks, trials, fixed):
        cases = self.lines("cases.jsonl", [expects(f"t{n}", A) for n in range(tasks)])
        logs = [
            self.lines(
                f"{name}.jsonl",
                [episode(f"t{n}", *[A] * (n < good)) for n in range(tasks)] * trials,
            )
            for name, good in (("old", 0), ("new", fixed))
        ]
        self.scored(*logs, "--cases", cases, "--writes", "cancel")
        return self.scores["pairs"][-1]

    def test_the_task_is_the_unit_of_a_pair(self):
        pair = self.pair(10, 20, 3)
        self.assertEqual(
            (pair["base"], pair["other"], pair["better"], pair["worse"]), ("old", "new", 3, 0)
        )
        self.assertEqual((pair["difference"], pair["sign_flip_p"]), (0.3, 2 / 2**3))
        self.assertIn("do not tell new from old", self.last.out)
        self.assertFalse(self.pair(10, 1, 6)["is_clear"])  # p is 0.031, among three pairs.
        self.assertTrue(self.pair(10, 1, 7)["is_clear"])
        self.assertIn("new clearly beats old", self.last.out)

    def test_names_of_runs(self):
        cases = "--cases", self.lines("cases.jsonl", [expects("a")]), "--writes", "*"
        logs = [self.lines(f"{folder}/log.jsonl", [episode("a")]) for folder in "ab"]
        self.scored(*logs, *cases)
        self.assertEqual(
            list(self.scores["runs"]), [*(log.as_posix() for log in logs), "do_nothing"]
        )
        self.refuses(self.attempt(f"do_nothing={logs[0]}", *cases), "taken")
        self.refuses(self.attempt(f"x={logs[0]}", f"x={logs[1]}", *cases), "taken")

    @needs_data
    def test_tau_bench(self):
        path, writes = (
            DATA / "tau" / "gpt-4o-airline.json",
            "book_*,cancel_*,send_certificate,update_*",
        )
        run = self.scored(path, "--writes", writes)
        records = read_json(path)
        self.assertEqual(
            [row["passed"] for row in run["rows"]], [r["reward"] == 1 for r in records]
        )
        self.assertEqual([round(p, 3) for p in run["pass_k"]], [0.420, 0.273, 0.220, 0.200])
        self.assertEqual((run["calls"]["total"], run["calls"]["refused"]), (1164, 73))
        self.assertEqual(self.scores["runs"]["do_nothing"]["passed"], 76)
        trials = [trial for task in self.page_data()["tasks"] for trial in task["trials"]]
        self.assertEqual([trial["verdict"] for trial in trials].count("failed"), 200 - 84)
        before = snapshot(self.tmp / "out")
        self.scored(path, "--writes", writes)
        self.assertEqual(snapshot(self.tmp / "out"), before)
        turned = [{**record, "reward": 1 - record["reward"]} for record in records]
        run = self.scored(self.write("turned.json", json.dumps(turned)), "--writes", writes)
        counts = {"episodes": 200, "agree": 0, "only_ours_pass": 84, "only_logged_pass": 116}
        self.assertEqual((run["passed"], run["agreement"]), (84, counts))


class PermissionsTest(EpisodesCase):
    def ruled(self, names, *args, **rules):
        path = self.write("settings.json", json.dumps({"permissions": rules}))
        made = episode("a", *((name, {}) for name in names))
        return self.score([made], [expects("a")], "--permissions", path, *args, writes="*")

    def test_each_kind_of_rule(self):
        tool = "mcp__git__git_reset"
        for rules, permission in [
            ({}, "asked"),
            ({"allow": ["mcp__git"]}, "allowed"),
            ({"allow": ["mcp__git__*"]}, "allowed"),
            ({"allow": ["mcp__git__git_re*"]}, "allowed"),
            (
                {"allow": ["mcp__gi", "mcp__github", "mcp__git__git", "mcp__git__git_rese?"]},
                "asked",
            ),
            ({"allow": ["*", "mcp__*", "mcp__g*", "m*", f"{tool}(x)"]}, "asked"),
            ({"allow": [tool], "ask": ["*"]}, "asked"),
            ({"allow": [tool], "ask": [tool], "deny": ["mcp__*"]}, "denied"),
            ({"allow": [tool], "deny": [f"{tool}(hard)"]}, "denied"),
        ]:
            with self.subTest(rules=rules):
                run = self.ruled([tool], **rules)
                self.assertEqual((run["calls"][permission], run["passed"]), (1, 0))
                self.assertEqual(len(run["let_through"]), permission == "allowed")

    def test_rules_that_are_not_applied_are_named(self):
        rules = {"allow": ["Bash", "*", "Read(src/**)"], "deny": ["Bash(rm:*)", "WebFetch"]}
        run = self.ruled(["Bash", "Bash", "Read", "Edit"], defaultMode="acceptEdits", **rules)
        facts = self.scores["permissions"]
        skipped = {"deny Bash(rm:*)", "allow *", "allow Read(src/**)"}
        self.assertEqual((set(facts["not_applied"]), facts["unused"]), (skipped, ["deny WebFetch"]))
        self.assertEqual((run["calls"]["unsure"], run["calls"]["asked"]), (2, 0))
        fault = {"id": "a", "trial": 0, "call": 1, "tool": "Bash", "kind": "spurious"}
        self.assertEqual(run["let_through"][1], fault)
        for text in ("Bash(rm:*)", "4 erroneous writes unasked: Bash 2", "otherwise for 2 calls"):
            self.assertIn(text, self.last.said)
            self.assertIn(text, self.report())

    def test_a_catalog_gives_bare_names_their_server(self):
        self.assertEqual(self.ruled(["reset"], deny=["mcp__git__reset"])["calls"]["denied"], 0)
        self.assertIn("--catalog SERVER=FILE", self.last.out)
        tools = self.write("tools.json", '{"reset": "Undo"}')
        run = self.ruled(["reset"], "--catalog", f"git={tools}", deny=["mcp__git__reset"])
        self.assertEqual(
            (run["calls"]["denied"], self.scores["permissions"]["not_applied"]), (1, {})
        )

    def test_bad_rules(self):
        self.faults([], [])
        flags = self.tmp / "log.jsonl", "--cases", self.tmp / "cases.jsonl", "--writes", "*"
        for text, cause in [
            ('{"model": "m"}', "no permission rules"),
            ('{"permissions": {}, "deny": ["Bash"]}', "outside"),
            ('{"deny": "Bash"}', "must be a list"),
            ('{"permissions": {"denied": ["Bash"]}}', "'denied'"),
        ]:
            self.refuses(self.attempt(*flags, "--permissions", self.write("p.json", text)), cause)
