"""Each format of episodes and of cases."""

import gzip
import json

from tests.lab.episodes.logs import EpisodesCase, calling, episode, expects, kinds, result, said
from tests.support import jsonl

A, B, LOOK = ("cancel", {"order": "A"}), ("cancel", {"order": "B"}), ("look", {})
ASK, DONE, STOP = said("Do it.", "user"), said("Done."), said("Bye ###STOP###", "user")


def use(name, given, key="u"):
    return {"type": "tool_use", "id": key, "name": name, "input": given}


def answer(text, key="u", **more):
    return said([{"type": "tool_result", "tool_use_id": key, "content": text, **more}], "user")


class ConversationsTest(EpisodesCase):
    def kinds_of(self, *messages, wanted=(A,), key="messages", **more):
        run = self.score([{"id": "a", key: list(messages), **more}], [expects("a", *wanted)])
        return kinds(run["rows"][0])

    def test_each_providers_form(self):
        anthropic = [said([use(*B)]), answer("no", is_error=True), said([use(*A)]), answer("ok")]
        self.assertEqual(self.kinds_of(ASK, *anthropic, DONE), ["refused"])
        item = {
            "type": "function_call",
            "call_id": "r",
            "name": "cancel",
            "arguments": '{"order": "A"}',
        }
        output = {"type": "function_call_output", "call_id": "r", "output": "ok"}
        self.assertEqual(self.kinds_of(ASK, item, output, DONE, key="input"), [])
        turns = [
            ("human", "Do it."),
            ("function_call", json.dumps({"name": A[0], "arguments": B[1]})),
        ]
        turns += [("observation", "ok"), ("gpt", "Done.")]
        shared = [{"from": speaker, "value": text} for speaker, text in turns]
        self.assertEqual(self.kinds_of(*shared, key="conversations"), ["arguments"])
        self.assertEqual(self.kinds_of(ASK, calling(A), result(), DONE, key="dialogue"), [])
        camel = {"role": "assistant", "content": "", "toolCalls": [{"name": A[0], "args": A[1]}]}
        self.assertEqual(self.kinds_of(ASK, camel, result(), DONE), [])

    def test_which_results_are_refusals(self):
        for outcome, is_refused in [
            (result("Error: no"), True),
            (result('{"error": "no"}'), True),
            (result("no", is_error=True), True),
            (result("no", status="error"), True),
            (result([{"type": "text", "text": "Error"}]), True),
            (result({"error": "no"}), True),
            (result("<tool_response>\nError: no\n</tool_response>"), True),
            (result('{"content": [], "isError": true}'), True),
            (result('{"name": "cancel", "content": {"success": false}}'), True),
            (result('{"output": "no", "metadata": {"exit_code": 1}}'), True),
            (result("Wall time: 1 s\nProcess exited with code 2"), True),
            (result('{"output": "ok", "metadata": {"exit_code": 0}}'), False),
            (result('{"order": {"error": "none", "paid": false}}'), False),
            (result("Errors: 0"), False),
            (result('{"error": null}'), False),
            (result("Error log cleared", is_error=False), False),
        ]:
            expected = ["missed", "refused"] if is_refused else []
            self.assertEqual(self.kinds_of(ASK, calling(A), outcome, DONE), expected, outcome)

    def test_calls_that_the_provider_ran(self):
        made = {"id": "m", "name": "cancel", "arguments": json.dumps(A[1])}
        asked = {**made, "type": "mcp_approval_request", "id": "q"}
        done = {**made, "type": "mcp_call", "output": "ok", "approval_request_id": "q"}
        inside = [
            {**use(*A), "type": "mcp_tool_use"},
            {"type": "mcp_tool_result", "tool_use_id": "u"},
        ]
        for items, faults in [
            ([asked, {"type": "mcp_approval_response", "approve": True}, done, DONE], []),
            (
                [asked, {"type": "mcp_approval_response", "approve": False}, DONE],
                ["missed", "refused"],
            ),
            ([{**done, "output": None, "error": "no funds"}, DONE], ["missed", "refused"]),
            ([said([*inside, {"type": "text", "text": "Done."}])], []),
        ]:
            self.assertEqual(self.kinds_of(ASK, *items, key="input"), faults)
            self.assertNotIn("no logged result", self.last.out)

    def test_a_result_finds_its_call(self):
        both = calling(B, key="1")
        both["tool_calls"] += calling(A, key="2")["tool_calls"]
        no = "Error: no"
        for steps in [
            (calling(B, A), result(no), result()),
            (both, result(key="2"), result(no, "1")),
            (both, result(no, ""), result(key="")),
            (calling(B, key="1"), calling(A, key="2"), result(no, "1"), result(key="2")),
            (calling(A), calling(B), result(no)),
        ]:
            self.assertEqual(self.kinds_of(ASK, *steps, DONE), ["refused"], steps)
        self.assertIn("1 write with no logged result", self.last.out)

    def test_what_is_unfinished(self):
        cut = {"choices": [{"finish_reason": "length", "message": DONE}]}
        for messages, more in [
            ([ASK], {}),
            ([ASK, DONE, ASK], {}),
            ([ASK, calling(LOOK)], {}),
            ([ASK, calling(LOOK), result()], {}),
            ([ASK, said("")], {}),
            ([ASK, said('<tool_call>{"name": "cancel"}')], {}),
            ([ASK, {**said(None), "refusal": "No."}], {}),
            ([ASK], {"response": cut}),
        ]:
            self.assertEqual(self.kinds_of(*messages, wanted=(), **more), ["unfinished"], messages)

    def test_what_is_unjudged(self):
        for messages, more in [
            ([], {}),
            ([ASK, said([{"type": "action_v9"}]), DONE], {}),
            ([ASK, calling(("", {})), result(), DONE], {}),
            ([ASK, calling(("cancel", '{"order": "A')), result(), DONE], {}),
            ([ASK, DONE], {"error": "timeout"}),
            ([ASK, calling(LOOK)], {"response": {"status_code": 500}}),
        ]:
            self.assertEqual(self.kinds_of(*messages, **more), ["unjudged"], messages)

    def test_cases_by_id_or_by_request(self):
        cases = [expects("a", A), expects("b", request="Other.")]
        run = self.score([episode(None, A), episode("x", B)], cases)
        self.assertEqual(
            [(r["id"], r["trial"], r["passed"]) for r in run["rows"]], [("a", 0, 1), ("a", 1, 0)]
        )
        self.assertIn("no episode for 1 case: 'b'", self.last.out)
        self.assertEqual(self.score([episode("a"), episode("x", B)], cases)["episodes"], 1)
        self.assertIn("1 episode with no case, left out: 'x'", self.last.out)
        flags = "--cases", self.tmp / "cases.jsonl", "--writes", "*"
        self.refuses(self.attempt(self.lines("l.jsonl", [episode("b")]), *flags), "of the case 'a'")
        run = self.score([episode("a"), episode("a", trial=0)], cases)
        self.assertEqual([row["trial"] for row in run["rows"]], [1, 0])

    def test_bad_logs(self):
        cases = "--cases", self.lines("c.jsonl", [expects("a"), expects("b")]), "--writes", "*"
        for records, cause in [
            ([episode("a", trial=1)] * 2, "trial 1 of 'a' stands twice"),
            ([episode("a", trial=-1)], "whole number"),
            ([episode("x")], "is that of the cases 'a', 'b'"),
            ([{"id": "x", "messages": [said("Hi", "user")]}], "no episode has a case's id"),
            ([episode("a"), {"id": "b"}], "line 2: it has no messages"),
        ]:
            self.refuses(self.attempt(self.lines("log.jsonl", records), *cases), cause)
        self.refuses(self.attempt(self.lines("log.jsonl", [episode("a")]), *cases[2:]), "--cases")

    def test_cases_in_other_forms(self):
        log = self.write("log.jsonl.gz", gzip.compress(jsonl([episode(1, A)]).encode()))
        calls = json.dumps([{"name": "cancel", "arguments": A[1]}]).replace('"', '""')
        for name, text in [
            ("c.csv", f'ID,Request,Calls,Says\n1,Do it.,"{calls}",done\n'),
            ("c.json", json.dumps({"cases": [expects(1, A)]})),
            ("c.json", json.dumps(expects("1", A), indent=2)),
            ("c.jsonl", jsonl([{"calls": ["cancel"]}])),
        ]:
            run = self.scored(log, "--cases", self.write(name, text), "--writes", "*")
            self.assertEqual((run["passed"], run["calls"]["right"]), (1, 1), text)
        for cases, cause in [
            ([{"id": 1, "request": "x", "expected": []}], "'calls' must list"),
            ([{"id": 1, "calls": [{"name": "cancel", "params": {}}]}], "an expected call must be"),
            (
                [{"id": 1, "calls": [{"name": "cancel", "arguments": "{"}]}],
                "an expected call must be",
            ),
            ([{"id": 1, "calls": " "}], "'calls' is empty"),
            ([{"id": 1, "calls": [{"name": "cancel", "any_order": "no"}]}], "true or false"),
            ([expects(1, say="x")], "name it 'says'"),
            ([expects(1), expects("1")], "used twice"),
        ]:
            self.refuses(
                self.attempt(log, "--cases", self.lines("c.jsonl", cases), "--writes", "*"), cause
            )

    def test_transcripts(self):
        def claude(*messages, **more):
            return [{"type": one["role"], "message": one, **more} for one in messages]

        whole = claude(ASK, said([use("mcp__shop__cancel", A[1])]), answer("ok"), DONE)
        aside = claude(said([use(*B)]), answer("ok"), isSidechain=True)
        self.lines("logs/a.jsonl", whole)
        self.lines("logs/f.jsonl", claude(ASK, said([use("Task", {})]), answer("ok"), DONE))
        self.lines("logs/e.jsonl", [*whole[:3], *aside, whole[3]])
        self.lines("logs/b.jsonl", [*whole, *claude(said("[Request interrupted by user]", "user"))])
        self.write("logs/c.jsonl", jsonl(whole) + '{"type": "us')
        items = [
            ASK,
            {"type": "function_call", "call_id": "r", "name": "cancel", "arguments": "{}"},
        ]
        items += [{"type": "function_call_output", "call_id": "r", "output": "ok"}, DONE]
        self.lines("logs/d.jsonl", [{"type": "response_item", "payload": item} for item in items])
        cases = self.lines("cases.jsonl", [expects(key, A) for key in "abcdef"])
        run = self.scored(self.tmp / "logs", "--cases", cases, "--writes", "cancel")
        self.assertEqual(
            list(map(kinds, run["rows"])),
            [[], ["unjudged"], ["unjudged"], ["arguments"], ["spurious"], ["unjudged"]],
        )
        self.assertIn("'f': the file of its subagent", self.last.out)
        run = self.scored(self.tmp / "logs" / "a.jsonl", "--cases", cases, "--writes", "cancel")
        self.assertEqual((run["episodes"], run["passed"]), (1, 1))


class BenchmarksTest(EpisodesCase):
    def rows(self, content):
        run = self.scored(
            self.write("run.json", json.dumps(content, indent=1)), "--writes", "cancel,toggle"
        )
        return list(map(kinds, run["rows"]))

    def tau(self, *messages, outputs=(), **more):
        task = {"instruction": "x", "actions": [{"name": A[0], "kwargs": A[1]}], "outputs": outputs}
        return {"task_id": 0, "traj": [ASK, *messages], "info": {"task": task}, **more}

    def test_tau_bench(self):
        literal = calling(A)
        literal["tool_calls"][0]["function"]["arguments"] = "{'order': 'A'}"
        handover = calling(("transfer_to_human_agents", {})), result()
        table = [
            (self.tau(literal, result(), DONE, STOP), []),
            (self.tau(calling(A), result(), *handover), []),
            (self.tau(calling(A), result(), DONE), ["unfinished"]),
            (self.tau(calling(A), result("Unknown action"), STOP), ["missed", "refused"]),
            (self.tau(calling(A, B), result(), STOP), ["refused"]),
            (self.tau(calling(A), result(), said("$1,100"), STOP, outputs=["10"]), []),
            (self.tau(calling(A, text="10"), result(), STOP, outputs=["10"]), ["unsaid"]),
            (self.tau(traj=[], info={"error": "boom"}), ["unjudged"]),
        ]
        self.assertEqual(self.rows([one for one, _ in table]), [faults for _, faults in table])
        as_text = self.tau(said('Action: {"name": "cancel"}'), said("API output: ok", "user"))
        self.refuses(
            self.attempt(self.write("r.json", json.dumps([as_text])), "--writes", "*"), "as text"
        )

    def test_tau2_bench(self):
        def step(made, role="assistant", **more):
            call = {"id": "c", "name": made[0], "arguments": made[1], "requestor": role}
            outcome = {"role": "tool", "id": "c", "content": "Error-free", "error": False, **more}
            return [{"role": role, "content": None, "tool_calls": [call]}, outcome]

        def run(task, *messages, reason="user_stop", met=None):
            reward = {"reward": 1.0, "env_assertions": [{"met": met}]}
            ending = {"termination_reason": reason, "reward_info": reward}
            return {"task_id": task, "messages": [ASK, *messages], **ending}

        cancel = {"name": "cancel", "arguments": {"order": "A"}}
        loose = {**cancel, "arguments": {"order": "A", "why": "x"}, "compare_args": ["order"]}
        toggle = {"name": "toggle", "arguments": {}, "requestor": "user"}
        criteria = {
            "plain": {"actions": [cancel], "communicate_info": ["done"], "nl_assertions": None},
            "user": {"actions": [toggle], "env_assertions": [{}], "communicate_info": ["x"]},
            "free": None,
            "tried": {"actions": [loose], "reward_basis": ["ACTION"]},
            "stored": {"actions": [loose], "reward_basis": ["DB"]},
            "both": {"actions": [toggle], "reward_basis": ["DB"]},
        }
        criteria["user"]["reward_basis"] = ["ENV_ASSERTION"]
        made, outcome = step(A)
        table = [
            (run("plain", *step(A), DONE), []),
            (run("plain", made, {"role": "tool", "tool_messages": [outcome]}, DONE), []),
            (run("plain", *step(A, error=True, content="no")), ["missed", "refused", "unsaid"]),
            (run("plain", *step(A), DONE, reason="max_steps"), ["unfinished"]),
            (run("user", *step(("toggle", {}), "user"), reason="agent_stop"), ["unjudged"]),
            (run("plain", reason="infrastructure_error"), ["unjudged"]),
            (run("user", met=True), []),
            (run("user", met=False), ["state"]),
            (run("free", *step(B)), ["spurious"]),
            (run("tried", *step(B), *step(A, error=True)), ["refused"]),
            (run("tried", *step(B)), ["missed"]),
            (run("stored", *step(A)), ["arguments"]),
            (run("both"), ["missed"]),
            (run("both", *step(("toggle", {}), "user")), []),
            (run("both", *step(("toggle", {}), "user"), *step(B, "user")), ["state"]),
        ]
        tasks = [{"id": key, "evaluation_criteria": own} for key, own in criteria.items()]
        rows = self.rows({"info": {}, "tasks": tasks, "simulations": [one for one, _ in table]})
        self.assertEqual(rows, [faults for _, faults in table])
        self.assertIn("its task has env_assertions", self.last.out)
        cut_short = {"info": {"num_trials": 2}, "tasks": tasks[:3], "simulations": [table[0][0]]}
        self.assertEqual(self.rows(cut_short), [[], *[["unjudged"]] * 5])
