"""run_episodes.py: permission, the agents, failures and resuming."""

import json
import os
import pty
import signal
import subprocess
import sys
import time

from tests.lab.episodes.logs import episode, expects, kinds
from tests.lab.episodes.support import SERVER, RunCase, get, put
from tests.lab.servers import completion
from tests.support import EXAMPLES, ROOT, read_jsonl

NEW, POST = put("b.txt", "new"), ("post", {"to": "x"})


class PermissionTest(RunCase):
    def test_what_is_sent(self):
        table = {"a": ([], [get("a.txt"), NEW, ("MCP__FILES__POST", POST[1])])}
        for lists, approve, sent, counts in [
            ({}, (), [], (0, 3)),
            ({"allow": ["*", "put"]}, ("--approve", "no"), [], (0, 3)),
            ({"allow": ["mcp__files"], "ask": ["mcp__files__p*"]}, (), ["get"], (0, 2)),
            ({"deny": ["mcp__files__post"]}, ("--approve", "yes"), ["get", "put"], (1, 2)),
            ({"allow": ["mcp__files"], "deny": ["post"]}, (), ["get", "put"], (1, 0)),
        ]:
            with self.subTest(lists=lists):
                self.write("seen", "")
                self.replay(table, *self.rules(**lists), approve=approve)
                calls = self.result["calls"]
                self.assertEqual((self.sent(), (calls["denied"], calls["asked"])), (sent, counts))
                self.assertEqual(calls["refused"], 3 - len(sent))
                self.assertEqual("no terminal" in self.ran.out, bool(not approve and counts[1]))
                self.assertEqual(
                    "lack of approval" in self.last.out, "yes" not in approve and counts[1] > 0
                )
        self.assertEqual([one["tool"] for one in self.result["let_through"]], ["put"])

    def test_a_rule_may_spell_a_name_as_a_provider_needs_it(self):
        self.configure(names=["my.files"])
        self.replay({"a": ([], [NEW])}, *self.rules(deny=["mcp__my_files"]))
        self.assertEqual((self.sent(), self.result["calls"]["denied"]), ([], 1))

    def test_a_denied_expected_call_is_not_sent_either(self):
        flags = self.rules(
            deny=["mcp__files__put", "mcp__files__pots", "mcp__files__get(a)", "Bash"]
        )
        self.replay({"a": ([POST, NEW], []), "b": ([], [])}, *flags)
        self.assertEqual((self.sent(), list(self.result["broken"])), ([], ["a"]))
        self.assertNotIn("Bash", self.ran.err)
        self.assertIn("`deny mcp__files__pots` fits no tool", self.ran.err)
        self.assertIn("`deny mcp__files__get(a)` may mean mcp__files__get", self.ran.err)

    def test_a_deny_rule_that_may_mean_a_call(self):
        for rule in ("put(*)", "Put", "mcp__FILES__put", "mcp__files__put(b.txt)", "files", "p*"):
            self.replay({"a": ([], [NEW])}, *self.rules(allow=["mcp__files"], deny=[rule]))
            self.assertEqual((self.sent(), self.result["calls"]["denied"]), ([], 1), rule)
            self.assertIn(f"`deny {rule}` may mean mcp__files__", self.ran.err)

    def test_modes_and_tools_that_always_ask(self):
        table = {"a": ([], [NEW, ("sign", {})])}
        for rules, approve, sent in [
            ({"defaultMode": "dontAsk"}, "yes", []),
            ({"defaultMode": "bypassPermissions"}, "no", ["put"]),
            ({"allow": ["mcp__files"], "additionalDirectories": ["x"]}, "no", ["put"]),
        ]:
            self.write("seen", "")
            self.replay(table, *self.rules(**rules), approve=("--approve", approve))
            self.assertEqual(self.sent(), sent)
            again = self.scored(self.log, *self.rules(**rules))
            self.assertEqual(again["calls"], self.result["calls"])

    def test_a_cases_own_calls_need_approval_too(self):
        flags = self.rules(allow=["mcp__files"], ask=["mcp__files__post"])
        for approve in ((), ("--approve", "no")):
            verdicts = self.verdicts({"a": ([NEW, POST], [POST])}, *flags, approve=approve)
            self.assertEqual((verdicts, self.sent()), ({"a": ["unjudged"]}, []))
            self.assertIn("the expected call post was not approved", self.ran.out)

    def test_two_servers_with_the_same_tools(self):
        self.configure(names=("near", "far"))
        made = [(name, NEW[1]) for name in ("put", "mcp__other__put", "far__put", "mcp__near__put")]
        rows = self.replay({"a": ([("near__put", NEW[1])], made)}, *self.rules(deny=["mcp__far"]))
        self.assertEqual((kinds(rows["a"]), self.sent()), (["refused"] * 3, ["put", "put"]))

    def test_the_person_at_the_terminal_decides(self):
        log = self.lines("log.jsonl", [episode("a", POST, put("\x1b[2J.txt"), get("a.txt"))])
        command = [
            sys.executable,
            ROOT / "tool_lab" / "run_episodes.py",
            *self.flags([expects("a")]),
        ]
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        os.write(ours, b"y\ny\n")  # Typed before any question, these answer none.
        ends = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.DEVNULL}
        with subprocess.Popen([*command, "--replay", log], **ends) as process:
            os.close(theirs)
            shown = b""
            for number, answer in enumerate([b"n\ny\n", b"\n", b"YES\n"], 1):
                while shown.count(b"[y/N]") < number:
                    shown += os.read(ours, 4096)
                os.write(ours, answer)
        self.assertEqual((process.returncode, self.sent()), (0, ["get"]))
        self.assertIn(b'mcp__files__post {"to": "x"}', shown)
        self.assertIn(b"0 of 1 episodes", shown)
        self.assertNotIn(b"\x1b", shown)


class AgentsTest(RunCase):
    def chat(self, answer):
        return "--chat", self.serve(answer), "--model", "m", "--retries", "0"

    @staticmethod
    def writer(body):
        last = body["messages"][-1]
        if last["role"] == "tool":
            return completion(text=f"It said: {last['content']}")
        arguments = json.dumps({"path": last["content"].split()[-1], "text": "new"})
        reply = completion("put", None, "tool_calls", arguments=arguments)
        reply["choices"][0]["message"]["reasoning_content"] = "Hm."
        reply["choices"][0]["message"]["tool_calls"][0]["extra_content"] = {"signature": "s"}
        return reply

    def test_a_chat_model_sees_the_copy_and_each_result(self):
        cases = [expects("a", NEW, request="Write ${dir}/b.txt", says=["said: ok"])]
        flags = *self.chat(self.writer), "--system", "Be brief.", "--repeat", "2"
        self.run_cases(cases, *flags, "--approve", "yes")
        self.assertEqual((self.result["pass_k"], len(self.seen), len(self.sent())), ([1, 1], 4, 3))
        sent = self.seen[1][0]["messages"]
        self.assertEqual([one["role"] for one in sent], ["system", "user", "assistant", "tool"])
        self.assertEqual(sent[3]["tool_call_id"], sent[2]["tool_calls"][0]["id"])
        thinking = sent[2]["reasoning_content"], sent[2]["tool_calls"][0]["extra_content"]
        self.assertEqual(thinking, ("Hm.", {"signature": "s"}))
        self.assertNotIn("${dir}", json.dumps(sent))
        self.assertEqual(read_jsonl(self.log)[1]["messages"][1]["content"], "Write ${dir}/b.txt")
        rows = self.run_cases([expects("a", request="Write b.txt", says="ok")], *flags, "--restart")
        self.assertEqual(kinds(rows["a"]), ["refused", "unsaid"])
        self.assertIn("did not approve", self.seen[-1][0]["messages"][-1]["content"])

    def test_a_model_that_does_not_finish(self):
        for reply, requests, cause in [
            (completion("fax"), 3, "after 3 steps"),
            (completion("put", arguments="{oops"), 3, "after 3 steps"),
            (
                completion("put", arguments='{"a":' + "[" * 900 + "]" * 900 + "}"),
                3,
                "after 3 steps",
            ),
            (completion(finish="length"), 1, "cut short"),
        ]:
            flags = *self.chat(lambda _, reply=reply: reply), "--max-steps", "3", "--approve", "yes"
            rows = self.run_cases([expects("a")], *flags, "--restart")
            self.assertIn(cause, rows["a"]["faults"][0]["reason"])
            self.assertEqual((len(self.seen), self.sent()), (requests, []))

    def test_a_reply_that_the_provider_broke_off_is_unjudged(self):
        flags = self.chat(lambda _: completion(finish="error"))
        self.assertEqual(kinds(self.run_cases([expects("a")], *flags, code=1)["a"]), ["unjudged"])

    def test_the_assembler_on_the_example(self):
        self.fixture, self.config = (EXAMPLES / "episodes" / name for name in ("notes", "mcp.json"))
        cases = read_jsonl(EXAMPLES / "episodes" / "cases.jsonl")[2:]
        self.run_cases(cases, "--rules", "--approve", "yes")
        self.assertEqual((self.result["passed"], self.result["calls"]["total"]), (4, 3))

    def test_a_replay_takes_each_logged_trial(self):
        cut = episode("a", NEW)
        cut["messages"].pop()
        log = self.lines("log.jsonl", [episode("a", NEW, trial=3), cut])
        flags = [expects("a", NEW), expects("b")], "--replay", log, "--approve", "yes"
        self.run_cases(*flags)
        self.assertEqual(list(map(kinds, self.result["rows"])), [["unfinished"], [], ["unjudged"]])
        self.run_cases(*flags, "--repeat", "3")
        self.assertEqual([row["passed"] for row in self.result["rows"]], [0, 1, 0, 0, 0, 0])
        self.assertIn("6 episodes: 1 passed, 2 failed and 3 unjudged.", self.ran.out)

    def test_a_replay_passes_no_episode_that_was_never_played(self):
        self.replay({"a": ([("fax", {})], [])})
        log = self.write("broken.jsonl", self.log.read_text())
        rows = self.run_cases([expects("a")], "--replay", log, "--restart")
        self.assertIn("has no messages", rows["a"]["unjudged"])

    def test_a_server_that_dies_or_hangs(self):
        table = {name: ([], [(name, {}), NEW]) for name in ("die", "hang")}
        rows = self.replay({**table, "next": ([NEW], [NEW])}, "--timeout", "3", code=1)
        self.assertEqual([kinds(row) for row in rows.values()], [["unjudged"], ["unjudged"], []])
        self.assertIn("exited with code 3", rows["die"]["unjudged"])
        self.assertIn("timeout", rows["hang"]["unjudged"])

    def outage(self):
        """The cases and flags of a run in which the model's server has failed on one of two."""
        down = {"b.txt"}

        def model(body):
            is_down = body["messages"][-1]["content"].split()[-1] in down
            return (503, "busy") if is_down else self.writer(body)

        cases = [
            expects(name, put(name, "new"), request=f"Write {name}") for name in ("a.txt", "b.txt")
        ]
        flags = *self.chat(model), "--approve", "yes"
        rows = self.run_cases(cases, *flags, "--restart", code=1)
        self.assertEqual(list(map(kinds, rows.values())), [[], ["unjudged"]])
        down.clear()
        self.seen.clear()
        return cases, *flags

    def test_only_the_episodes_of_an_outage_are_played_again(self):
        cases, *flags = self.outage()
        self.assertIn("2 episodes: 1 passed, 0 failed and 1 unjudged.", self.ran.out)
        self.run_cases(cases, *flags)
        self.assertEqual((self.result["passed"], len(self.seen)), (2, 2))
        self.assertIn("of which 1 had been run before", self.ran.out)
        before = self.log.read_bytes()
        self.run_cases(cases, *flags)
        self.assertEqual((len(self.seen), list(self.tmp.glob("ran-old*"))), (2 + 4, []))
        self.assertIn("would drop 1 episode", self.start(cases[:1], *flags).err)
        self.assertIn("max_steps was 10", self.start(cases, *flags, "--max-steps", "2").err)
        self.assertEqual(self.log.read_bytes(), before)
        other = "--cases", self.lines("other.jsonl", [expects("a.txt")])
        self.refuses(self.attempt(self.log, *other), "held to other calls")
        self.write("server.py", SERVER.replace(".write(text)", ".write(text) / 0"))
        self.run_cases(cases, *flags)
        self.assertEqual(self.result["unjudged"], 2)
        self.assertEqual((self.tmp / "ran-old1.jsonl").read_bytes(), before)

    def test_after_an_edit_no_earlier_episode_stands(self):
        self.write("server.py", f"import helpers.deep\n{SERVER}")
        for name in ("helpers/deep.py", "fixture/c.txt", "settings.yaml"):
            self.write("helpers/deep.py", ""), self.write("settings.yaml", "")
            config = json.loads(self.config.read_text())
            config["mcpServers"]["files"]["args"].append("settings.yaml")
            self.config.write_text(json.dumps(config))
            arguments = self.outage()
            self.write(name, "# edited")
            self.run_cases(*arguments)
            self.assertEqual((self.result["passed"], len(self.seen)), (2, 4), name)

    def test_a_server_whose_code_cannot_be_found_plays_all_again(self):
        server = {"command": sys.executable, "args": ["-c", SERVER, "${dir}", os.devnull]}
        self.config.write_text(json.dumps({"mcpServers": {"files": server}}))
        self.run_cases(*self.outage())
        self.assertEqual(len(self.seen), 4)

    def test_ctrl_c_leaves_only_the_finished_episodes(self):
        log = self.lines("log.jsonl", [episode("a", POST), episode("b", ("hang", {}))])
        cases, flags = [expects("a"), expects("b")], ("--replay", log, "--approve", "yes")
        command = [
            sys.executable,
            ROOT / "tool_lab" / "run_episodes.py",
            *self.flags(cases),
            *flags,
        ]
        env = {**os.environ, "TMPDIR": str(self.scratch)}
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
            while "hang" not in (self.tmp / "seen").read_text() and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGTERM)
            self.assertIn("1 episode is saved", process.stderr.read())
        self.assertEqual((process.returncode, list(self.scratch.iterdir())), (130, []))
        self.assertRaises(ProcessLookupError, os.kill, read_jsonl(self.tmp / "seen")[-1][2], 0)
        self.run_cases(cases, *flags, "--timeout", "2", code=1)
        self.assertEqual((self.result["episodes"], self.sent()), (2, ["post", "hang", "hang"]))
