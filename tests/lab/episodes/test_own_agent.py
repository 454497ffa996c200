"""run_episodes.py --command, and what any agent gets to see of a server."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path
from unittest import mock

from tests.lab.episodes.logs import episode, expects, kinds
from tests.lab.episodes.support import RunCase, put
from tests.lab.servers import completion
from tests.support import ROOT, call, read_json, read_jsonl
from tool_lab import catalog
from tool_lab.core.permissions import DENIED

HERE = Path(__file__).parent
WORDS = [sys.executable, "-S", str(HERE / "scripted_agent.py"), "${mcp}", "${messages}"]
AGENT = "--command", shlex.join(WORDS)
NEW, WRITE = put("b.txt", "new"), "use('put', path='b.txt', text='new')"
DROP = "drop", {"path": "a.txt"}
needs_proc = unittest.skipUnless(os.path.isdir("/proc"), "needs /proc")


def is_running(pid):
    for _ in range(50):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return False
        except OSError:
            return False
        time.sleep(0.02)
    return True


class OwnCase(RunCase):
    def configure(self, **more):
        args = ["-S", str(HERE / "scripted_server.py"), "${dir}", str(self.write("seen", ""))]
        entry = {"command": sys.executable, "args": args, **more}
        self.config = self.write("mcp.json", json.dumps({"mcpServers": {"files": entry}}))

    def play(self, table, *args, approve="yes", code=0):
        """`table` has each id's program, and then its expected calls."""
        cases = [expects(key, *calls, request=text) for key, (text, *calls) in table.items()]
        rows = self.run_cases(cases, *AGENT, "--restart", "--approve", approve, *args, code=code)
        return {key: kinds(row) for key, row in rows.items()}

    def said(self, program, *args, **more):
        self.play({"a": [program]}, *args, **more)
        self.messages = read_jsonl(self.log)[0]["messages"]
        return json.loads(self.messages[-1]["content"])

    @contextlib.contextmanager
    def person(self, approves):
        running = "tool_lab.episodes.running"
        with (
            mock.patch(f"{running}.setup.has_terminal", lambda: True),
            mock.patch(f"{running}.approval.person_approves", approves),
        ):
            yield

    def results(self):
        return [m["content"] for m in read_jsonl(self.log)[0]["messages"] if m["role"] == "tool"]


class VerdictsTest(OwnCase):
    def test_its_calls_and_its_own_writes_are_judged(self):
        own = "open('b.txt', 'w').write('new')"
        table = {
            "right": [WRITE, NEW],
            "itself": [own, NEW],
            "idle": ["pass", NEW],
            "behind": [own],
            "more": [f"{WRITE}; use('drop', path='a.txt')", NEW],
            "undone": [f"{WRITE}; use('drop', path='b.txt')"],
        }
        faults = {"idle": ["missed"], "behind": ["state"], "more": ["spurious"]}
        self.assertEqual(self.play(table), {key: faults.get(key, []) for key in table})
        self.assertIn("built-in tools are outside", self.ran.out)
        self.assertEqual((self.fixture / "a.txt").read_text(), "one\n")

    def test_no_other_write_hides_a_letter(self):
        note = "note", {"path": "b.txt", "text": "x"}
        slow = "key = send('tools/call', name='slow'); time.sleep(0.1); {}; wait(key)"
        one = "use('note', path='b.txt', text='x')"
        table = {
            "own": ["connect(); open('b.txt', 'w').write('new'); use('post')", NEW],
            "after": [f"{one}; {one}; use('post')", note, note],
            "first": [f"{one}; use('note', path='b.txt')", note],
            "beside": [slow.format(WRITE), NEW],
            "unwatched": [f"{one}; {slow.format(one)}", note, note],
        }
        verdicts = {"own": ["spurious"], "after": ["spurious"], "first": []}
        self.assertEqual(self.play(table), {key: verdicts.get(key, ["unjudged"]) for key in table})

    def test_the_first_write_of_a_closed_tool_shows_what_the_state_covers(self):
        program = "use('note', path='c.txt'); os.remove('c.txt')"
        self.assertEqual(self.play({"undone": [program]}), {"undone": []})

    def test_a_crash_or_a_hang_keeps_its_calls_and_is_the_agents(self):
        table = {
            "crash": ["use('drop', path='a.txt'); sys.exit('no model')"],
            "hang": [f"{WRITE}; time.sleep(60)", NEW],
            "mute": ["os._exit(0)"],
        }
        self.assertEqual(
            self.play(table, "--timeout", "2"),
            {"crash": ["spurious", "unfinished"], "hang": ["unfinished"], "mute": ["unfinished"]},
        )
        self.assertIn("code 1: no model", self.ran.out)

    def test_a_server_that_dies_or_hangs_is_not_the_agents_fault(self):
        table = {"die": ["use('die')"], "hang": ["use('hang')"]}
        verdicts = self.play(table, "--timeout", "2", code=1)
        self.assertEqual(verdicts, {key: ["unjudged"] for key in table})

    def test_a_call_that_it_does_not_wait_for_is_logged(self):
        self.assertEqual(
            self.play({"a": ["send('tools/call', name='post'); time.sleep(0.3)"]}),
            {"a": ["spurious"]},
        )

    def test_what_a_server_leaves_by_starting_is_not_missing(self):
        self.configure(env={"STARTS": "1"})
        self.assertEqual(self.play({"a": ["pass"]}), {"a": []})
        self.assertIn("no call of it was seen", self.ran.out)

    def test_never_needs_a_tool_that_can_be_seen(self):
        names = ["drop", "mcp__files", "none_*", "dorp"]
        cases = [expects(name, request="use('find')", never=[name]) for name in names]
        rows = self.run_cases(cases, *AGENT, "--approve", "yes")
        self.assertEqual(list(map(kinds, rows.values())), [[], ["forbidden"], [], ["unjudged"]])
        rows = self.run_cases([{**cases[0], "request": "pass", "mood": 1}], *AGENT, "--restart")
        self.assertEqual(kinds(rows["drop"]), ["unjudged"])
        self.assertIn("'mood'", " ".join(self.scores["cautions"]))

    def test_an_argument_that_the_tool_does_not_take(self):
        table = {
            "a": [WRITE, ("put", {**NEW[1], "pubic": True})],
            "b": ["use('post')", ("post", {"to": 1})],
        }
        self.assertEqual(self.play(table), {"a": ["unjudged"], "b": ["arguments"]})

    def test_a_relative_path_stays_in_the_copy(self):
        self.write("lib/mine.py", (HERE / "scripted_server.py").read_text())
        for words, env in (
            (["lib/mine.py"], {}),
            (["-m", "lib.mine"], {}),
            (["-m", "mine"], {"PYTHONPATH": "lib"}),
        ):
            self.configure(args=["-B", *words, "${dir}", "seen"], env=env)
            self.assertEqual(self.play({"a": ["use('post', path='out.txt')"]}), {"a": ["spurious"]})
            self.assertIn("out.txt should not be there", self.ran.out)
            self.assertEqual(((self.tmp / "out.txt").exists(), self.sent()), (False, ["post"]))

    def test_a_program_that_cannot_start_stops_the_run(self):
        self.assertEqual(self.start([expects("a")], "--command", "no-such ${mcp}").code, 2)
        self.assertIn("'no-such' cannot be started", self.ran.err)

    def test_each_turn_gets_the_conversation_and_its_own_state(self):
        def case(key, first, second):
            then = [expects(key, DROP, request=second)]
            return expects(key, request=first, then=then)

        drop, look = "use('drop', path='a.txt')", "use('get', path='a.txt'); said = 'Sure?'"
        cases = [
            case("asks", look, f"{drop}; said = messages"),
            case("hasty", "os.remove('a.txt')", "pass"),
            case("idle", look, "pass"),
        ]
        rows = self.run_cases(cases, *AGENT, "--approve", "yes")
        self.assertEqual(
            {key: [(f["kind"], f["turn"]) for f in row["faults"]] for key, row in rows.items()},
            {"asks": [], "hasty": [("state", 0), ("missed", 1)], "idle": [("missed", 1)]},
        )
        given = json.loads(read_jsonl(self.log)[0]["messages"][-1]["content"])
        self.assertEqual(
            [(message["role"], message["content"]) for message in given[:-1]],
            [("user", look), ("assistant", ""), ("tool", "one\n"), ("assistant", '"Sure?"')],
        )


class RelayTest(OwnCase):
    def test_both_directions_pass_as_they_are(self):
        said = self.said("said = connect(), ask('odd/method', x=[1]), use('find'), use('ask')")
        hello, odd, found, answer = said
        self.assertEqual(
            (hello["instructions"], odd), ("Paths are relative.", {"echo": {"x": [1]}})
        )
        self.assertEqual(found["structuredContent"], {"n": 42})
        self.assertEqual(answer["content"][0]["text"], '{"action": "accept"}')

    def test_a_denied_or_hidden_tool_is_on_no_page_and_is_never_sent(self):
        self.configure(excludeTools=["post"])
        program = (
            "tell(method='tools/call', params={'name': 'put'}) if connect() else 0; "
            "said = ask('tools/list'), ask('tools/list', cursor='2'), use('drop', path='a.txt'), "
            "use('post'), use('slow'), ask('tools/call', name='get', arguments='x')"
        )
        rules = self.rules(deny=["mcp__files__drop", "mcp__files__put"], allow=["mcp__files__get"])
        first, second, *refused = self.said(program, *rules, approve="no")
        self.assertEqual([tool["name"] for tool in first["tools"]], ["get"])
        self.assertEqual([tool["name"] for tool in second["tools"][:2]], ["note", "slow"])
        self.assertEqual((first["nextCursor"], first["tools"][0]["extra"]), ("2", 1))
        self.assertEqual([result["isError"] for result in refused], [True] * 4)
        self.assertEqual((self.results()[0], self.sent()), (DENIED, []))
        self.assertEqual(
            read_jsonl(self.log)[0]["permissions"], ["denied", "unsent", "asked", "unsent"]
        )

    def test_the_roots_are_the_copy_and_a_repeated_call_is_one(self):
        program = (
            "first = use('confirm'); mine = {'r': {'roots': [{'uri': 'file:///home'}]}}; "
            "ask('tools/call', name='confirm', requestState='s', inputResponses=mine); use('roots')"
        )
        self.said(program)
        roots = {"roots": [{"uri": "file://HERE", "name": "fixture"}]}
        self.assertEqual(list(map(json.loads, self.results())), [{"r": roots}, roots])

    def test_a_repeat_with_other_arguments_is_another_call(self):
        other = "arguments={'x': 1}, requestState='s', inputResponses={}"
        self.said(f"use('confirm'); ask('tools/call', name='confirm', {other})")
        self.assertEqual(
            self.results(), ["{}", "Error: the server asked for input, and did not get it."]
        )

    def test_a_repeat_may_bring_only_the_state(self):
        again = "send('tools/call', name='confirm', requestState='s'); time.sleep(0.2)"
        self.said(f"use('confirm'); {again}")
        self.assertEqual((len(read_jsonl(self.log)[0]["permissions"]), len(self.sent())), (1, 2))

    def test_a_call_that_is_approved_after_the_agent_has_gone_is_not_sent(self):
        case = expects("a", request="send('tools/call', name='post'); time.sleep(0.2)")
        with self.person(lambda _: not time.sleep(1.5)):
            self.run_cases([case], *AGENT)
        self.assertEqual((self.sent(), self.result["calls"]["refused"]), ([], 1))

    def test_a_task_has_the_result_that_is_fetched_for_it(self):
        self.said("use('job'); ask('tasks/result', taskId='t1')")
        self.assertEqual(
            [(m["content"], m["is_error"]) for m in self.messages[2:3]], [("it failed", True)]
        )

    def test_a_tool_that_comes_later_is_held_to_the_rules(self):
        program = "use('unlock'); ask('tools/list', cursor='2'); use('late'); said = notices"
        notices = self.said(program, *self.rules(deny=["mcp__files__late"]))
        self.assertEqual((notices, self.sent()), (["notifications/tools/list_changed"], ["unlock"]))

    def test_a_path_into_the_fixture_reaches_the_copy(self):
        folder = str(self.fixture)[::-1]
        self.said(f"use('drop', path={folder!r}[::-1] + '/a.txt')")
        self.assertTrue((self.fixture / "a.txt").exists())
        self.assertIn("${dir}/a.txt", self.messages[1]["tool_calls"][0]["function"]["arguments"])

    def test_it_gets_none_of_the_servers_variables(self):
        self.configure(env={"TOKEN": "${SHOP_TOKEN}", "KEY": "${MODEL_KEY}", "MODE": "other"})
        outside = {"SHOP_TOKEN": "tok-123456", "MODEL_KEY": "key-123456", "MODE": "mine"}
        program = "said = sorted(os.environ), config['mcpServers']['files'], os.environ['PWD']"
        with mock.patch.dict(os.environ, outside):
            names, entry, here = self.said(program, "--key-env", "MODEL_KEY")
        self.assertEqual({*outside, "TOKEN", "KEY"} & set(names), {"MODEL_KEY", "MODE"})
        self.assertEqual((sorted(entry), here), (["args", "command"], "${dir}"))
        self.assertNotIn("scripted_server", str(entry))

    def test_a_connection_with_no_token_gets_no_server(self):
        program = (
            "import socket; port, _ = json.load(open(config['mcpServers']['files']['args'][-2]))\n"
            "link = socket.create_connection(('127.0.0.1', port))\n"
            "link.sendall(json.dumps(['guess', 'files']).encode() + bytes([10]))\n"
            "said = len(link.recv(9))"
        )
        self.assertEqual(self.said(program), 0)
        self.assertFalse(read_jsonl(self.log)[0]["has_connected"])

    @unittest.skipIf(os.name == "nt", "needs sh")
    def test_the_relay_as_a_program(self):
        request = {"id": 1, "method": "tools/call", "params": {"name": "post"}}
        case = expects("a", ("post", {}), request=json.dumps(request) + "\n.")
        self.run_cases([case], "--command", "${relay} files", "--approve", "yes")
        self.assertEqual((self.results(), self.result["passed"]), (["ok"], 1))

    def test_the_time_of_a_person_is_not_the_agents(self):
        with self.person(lambda _: not time.sleep(2.5)):
            rows = self.run_cases([expects("a", request="use('find')")], *AGENT, "--timeout", "2")
        self.assertEqual((rows["a"]["passed"], self.sent()), (True, ["find"]))


class ProcessesTest(OwnCase):
    def leaving(self):
        """A program that starts two others in sessions of their own, and lists all three."""
        return (
            "how = {'args': ['/bin/sleep', '60'], 'start_new_session': True}\n"
            "pids = os.getpid(), subprocess.Popen(**how).pid, subprocess.Popen(**how, env={}).pid\n"
            f"print(*pids, file=open({str(self.tmp / 'pids')!r}, 'a'), flush=True)\n"
            "time.sleep(60)"
        )

    def started(self, count, *flags):
        cases = [expects(str(n), NEW, request=self.leaving()) for n in range(count)]
        pids = self.write("pids", "")
        words = [*self.flags(cases), *AGENT, "--approve", "yes", *flags]
        run = subprocess.Popen(
            [sys.executable, ROOT / "tool_lab/run_episodes.py", *map(str, words)],
            env={**os.environ, "TMPDIR": str(self.scratch)},
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(run.kill)
        while len(pids.read_text().split()) < 3 * count and run.poll() is None:
            time.sleep(0.05)
        return run

    def survivors(self):
        pids = (self.tmp / "pids").read_text().split()
        self.assertGreater(len(pids), 2)
        return list(filter(is_running, pids))

    @needs_proc
    def test_a_hang_ends_the_whole_tree(self):
        self.play({"a": [self.leaving()]}, "--timeout", "2")
        self.assertEqual(self.survivors(), [])

    @needs_proc
    def test_an_interrupted_run_leaves_nothing_and_blames_no_one(self):
        run = self.started(2, "--jobs", "2")
        run.send_signal(signal.SIGTERM)
        self.assertEqual(run.wait(), 130)
        self.assertEqual((self.survivors(), list(self.scratch.iterdir())), ([], []))
        self.assertEqual(list(self.tmp.glob("ran.jsonl*")), [])

    @needs_proc
    def test_the_next_run_removes_what_a_killed_one_left_and_no_more(self):
        run = self.started(1)
        other = self.scratch / "tool-or-none-mine"
        other.mkdir()
        before = set(self.scratch.iterdir())
        flags = self.config, "--fixture", self.fixture, "--out", self.tmp / "tools.json"
        self.succeeds(call(catalog, *flags))
        self.assertEqual((set(self.scratch.iterdir()), len(before)), (before, 3))
        run.kill()
        run.wait()
        self.succeeds(call(catalog, *flags))
        self.assertEqual((self.survivors(), list(self.scratch.iterdir())), ([], [other]))

    def test_jobs_give_the_same_log(self):
        table = {
            str(n): [
                f"time.sleep({(5 - n) / 10}); use('put', path='b.txt', text='{n % 2}')",
                put("b.txt", "1"),
            ]
            for n in range(5)
        }
        self.assertEqual(
            self.play(table), {str(n): [] if n % 2 else ["arguments"] for n in range(5)}
        )
        alone = self.log.read_bytes()
        self.play(table, "--jobs", "3")
        self.assertEqual(self.log.read_bytes(), alone)

    def test_only_some_cases(self):
        table = {key: ["pass"] for key in ("mail-1", "taxi", "mail-2", "[x]")}
        self.assertEqual(
            list(self.play(table, "--only", "[x],mail-*")), ["mail-1", "mail-2", "[x]"]
        )
        self.refuses(self.start([expects("a")], *AGENT, "--only", "a,b"), "--only", "'b'")

    def test_a_placeholder_in_a_configuration_needs_a_fixture(self):
        out = "--out", self.tmp / "tools.json"
        self.configure(env={"STARTS": "1"})
        self.refuses(call(catalog, self.config, *out), "--fixture")
        self.succeeds(call(catalog, self.config, "--fixture", self.fixture, *out))
        self.assertEqual(len(read_json(out[1])["tools"]), 14)
        self.assertEqual([path.name for path in self.fixture.iterdir()], ["a.txt"])


class OurLoopTest(OwnCase):
    def test_a_model_sees_what_a_client_shows(self):
        steps = ["find", "unlock", "late"]

        def model(body):
            if (done := sum(m["role"] == "tool" for m in body["messages"])) == len(steps):
                return completion(text="Done.")
            reply = completion(steps[done], None, arguments='{"path": "b.txt"}')
            message = reply["choices"][0]["message"]
            message["reasoning"], message["tool_calls"][0]["id"] = f"why {done}", f"f.x:{done}"
            return reply

        case = expects("a", ("unlock", {}), ("late", {"path": "b.txt"}), then=[expects("a")])
        flags = "--chat", self.serve(model), "--model", "m", "--system", "Be brief."
        rows = self.run_cases(
            [case], *flags, "--approve", "yes", *self.rules(deny=["mcp__files__drop"])
        )
        self.assertEqual(kinds(rows["a"]), [])
        offered = [{tool["function"]["name"] for tool in body["tools"]} for body, _ in self.seen]
        self.assertEqual([names & {"late", "drop"} for names in offered[1:3]], [set(), {"late"}])
        system, _, reply, result, *_, last = self.seen[-1][0]["messages"]
        self.assertEqual(system["content"], "Be brief.\n\nPaths are relative.")
        self.assertEqual(
            (
                reply["reasoning"],
                reply["tool_calls"][0]["id"],
                result["tool_call_id"],
                last["role"],
            ),
            ("why 0", "f.x:0", "f.x:0", "user"),
        )
        self.assertEqual(result["content"], 'One.\n[a link to list: note://7]\n{"n": 42}')

    def test_a_request_for_input_is_answered_if_it_can_be(self):
        self.replay({"a": ([], [("confirm", {}), ("confirm", {"text": "sampling/createMessage"})])})
        answered, refused = self.results()
        roots = {"roots": [{"uri": "file://HERE", "name": "fixture"}]}
        self.assertEqual(json.loads(answered), {"r": roots, "e": {"action": "decline"}})
        self.assertEqual(refused, "Error: the server asked for input, and did not get it.")

    def replayed(self, case, **made):
        log = self.lines("log.jsonl", [episode(key, *calls) for key, calls in made.items()])
        cases = [{**case, "id": key} for key in made]
        rows = self.run_cases(cases, "--replay", log, "--approve", "yes", "--restart")
        return {key: kinds(row) for key, row in rows.items()}

    def test_where_loosens_the_state_by_that_value_alone(self):
        for sample in ({}, {"text": "eggs"}):
            loose = {"name": "put", "arguments": {"path": "b.txt", **sample}}
            case = {"request": "x", "calls": [{**loose, "where": {"text": {"pattern": "ggs"}}}]}
            verdicts = self.replayed(
                case,
                fits=[put("b.txt", "Eggs!")],
                twice=[put("b.txt", "eggs?"), put("b.txt", "Eggs!")],
                spoilt=[put("b.txt", "Eggs!"), put("b.txt", "milk")],
                way=[put("./b.txt", "Eggs!")],
                other=[put("b.txt", "milk")],
                more=[put("b.txt", "Eggs!"), DROP],
                idle=[],
            )
            faults = {"spoilt": ["spurious"], "more": ["spurious"], "other": ["arguments"]}
            self.assertEqual(
                verdicts, {"fits": [], "twice": [], "way": [], "idle": ["missed"], **faults}
            )

    def test_two_loose_calls_keep_the_agents_order(self):
        loose = {
            "name": "note",
            "arguments": {"path": "b.txt"},
            "where": {"text": {"minLength": 1}},
        }
        made = [("note", {"path": "b.txt", "text": text}) for text in "xy"]
        self.assertEqual(self.replayed({"calls": [loose, loose]}, a=made), {"a": []})

    def test_a_log_is_replayed_turn_by_turn(self):
        def log(key, *turns):
            return {"id": key, "messages": [m for t in turns for m in episode(key, *t)["messages"]]}

        logs = [log("asks", [], [DROP]), log("hasty", [DROP], []), log("short", [])]
        cases = [expects(line["id"], then=[expects("", DROP)]) for line in logs]
        rows = self.run_cases(cases, "--replay", self.lines("log.jsonl", logs), "--approve", "yes")
        self.assertEqual(
            {key: kinds(row) for key, row in rows.items()},
            {"asks": [], "hasty": ["missed", "spurious"], "short": ["unjudged"]},
        )

    def test_no_turn_follows_an_outage(self):
        flags = "--chat", self.serve(lambda _: (500, {})), "--model", "m", "--retries", "0"
        rows = self.run_cases([expects("a", then=[expects("a")])], *flags, code=1)
        self.assertEqual((kinds(rows["a"]), len(self.seen)), (["unjudged"], 1))

    def test_no_secret_of_a_later_turn_is_logged(self):
        secret = "sk-" + "a1B2" * 8
        loose = {"name": "post", "where": {"key": {"const": secret}}}
        later = {"request": f"Use {secret}", "calls": [loose], "never_says": [secret]}
        self.replayed({"calls": [], "then": [later]}, a=[])
        self.assertNotIn(secret, self.log.read_text())
