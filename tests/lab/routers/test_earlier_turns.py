"""What each kind of router is sent of a conversation, and choice models."""

import json
import os
import shlex
import sys
from unittest import mock

from tests.lab.servers import ServerCase, completion
from tests.lab.support import CATALOG
from tests.support import jsonl, read_json, row


def says(role, text, **more):
    return {"role": role, "content": text, **more}


def call(key, name):
    return {"id": key, "type": "function", "function": {"name": name, "arguments": "{}"}}


EARLIER = [says("system", "Be brief."), says("user", "I am late."), says("assistant", "A ride?")]
LOG = [{"messages": [*EARLIER, says("user", "Yes"), says("assistant", "LOGGED")], "answer": "Taxi"}]
LOG += [{"messages": [says("user", "Hi")], "answer": "none"}]


class EarlierTurnsTest(ServerCase):
    def log(self, rows=LOG):
        return self.small(jsonl(rows), "log.jsonl")

    def chat(self):
        return "--chat", self.serve(lambda _: completion(text='{"tool": "none"}')), "--model", "m"

    def sent(self):
        return [body["messages"] for body, _ in self.seen]

    def test_a_chat_model_gets_all_before_the_request_and_nothing_after(self):
        self.routed(*self.log(), *self.chat())
        self.assertEqual(self.sent(), [[*EARLIER, says("user", "Yes")], [says("user", "Hi")]])
        self.routed(*self.log(), *self.chat(), "--ask", "choice", "--restart")
        system, *rest = self.sent()[0]
        self.assertRegex(system["content"], "^Be brief.\n\nChoose")
        self.assertEqual(rest, [*EARLIER[1:], says("user", "Yes")])

    def test_each_call_gets_an_id_a_name_and_one_result(self):
        logged = [
            says("tool", "stray"),
            says("assistant", "A"),
            says("assistant", "B", tool_calls=[call("c", "a.b"), call("d", "mail")]),
        ]
        logged += [
            says("tool", "sent", tool_call_id="d"),
            says("assistant", None, tool_calls=[call("c", "mail")]),
        ]
        self.routed(*self.log([{"messages": [*logged, says("user", "Yes")]}]), *self.chat())
        lost = "(no result was logged)"
        expected = [
            says("user", "stray"),
            says("assistant", "A\n\nB", tool_calls=[call("c", "a_b"), call("d", "mail")]),
        ]
        expected += [says("tool", "sent", tool_call_id="d"), says("tool", lost, tool_call_id="c")]
        expected += [says("assistant", "", tool_calls=[call("call00001", "mail")])]
        self.assertEqual(
            self.sent(),
            [[*expected, says("tool", lost, tool_call_id="call00001"), says("user", "Yes")]],
        )

    def test_fewer_turns_ask_only_for_the_rows_that_change(self):
        longer = {"messages": [EARLIER[0], says("user", "Old"), *LOG[0]["messages"][1:]]}
        arguments = *self.log([*LOG, longer]), *self.chat()
        self.routed(*arguments)
        for count, expected in [
            (1, [[*EARLIER, says("user", "Yes")]]),
            (0, [[says("user", "Yes")]] * 2),
        ]:
            self.seen.clear()
            self.routed(*arguments, "--earlier", count)
            self.assertEqual(self.sent(), expected)
            self.assertIn("the earlier results are kept as", self.last.err)

    def test_a_function_gets_messages_only_if_it_names_them(self):
        for parameters, result, expected in [
            ("request, tools, messages", "len(tools), len(messages)", ["(3, 3)", "(3, 0)"]),
            ("request, messages", "[m['role'] for m in messages][:1]", ["['system']", "[]"]),
            ("request, *, tools, messages=None", "len(tools), len(messages)", ["(3, 3)", "(3, 0)"]),
            ("messages", "messages", ["'Yes'", "'Hi'"]),
            ("request, catalog, limit=7, **more", "len(catalog), limit, more", ["(3, 7, {})"] * 2),
            ("request, limit=7", "limit", ["7"] * 2),
            ("*given", "len(given)", ["2"] * 2),
        ]:
            path = self.write("r.py", f"def route({parameters}): return repr(({result}))")
            self.assertEqual(
                self.routed(*self.log(), "--python", f"{path}:route", "--restart"), expected
            )

    def test_a_command_gets_them_where_there_are_any(self):
        code = "import json\nfor line in open(0): "
        code += "print(json.dumps(json.dumps(json.loads(line).get('messages'))), flush=True)"
        replies = self.routed(*self.log(), "--command", shlex.join([sys.executable, "-c", code]))
        self.assertEqual(list(map(json.loads, replies)), [EARLIER, None])

    def test_a_seal_with_no_digest_of_the_turns_still_verifies(self):
        self.routed(*self.log(), *self.chat())
        seal = read_json(path := self.tmp / "picks.jsonl.seal.json")
        del seal["inputs"]["earlier_turns"]
        path.write_text(json.dumps(seal))
        self.assertIn(
            "sealed",
            self.compare(*self.log(), "--predictions", self.tmp / "picks.jsonl")["methods"][
                "picks"
            ],
        )


def answer(choice, probabilities):
    chosen = {"type": "choice", "choice": choice, "confidence": 0.1, "probabilities": probabilities}
    return {"answers": {"tool": chosen}, "usage": {"input_tokens": 40, "output_tokens": 2}}


class ChoiceModelTest(ServerCase):
    def model(self, reply):
        return "--systemone", self.serve(reply), "--model", "m"

    def test_the_question_and_the_answer(self):
        shares = {"mail": 0.75, "none": 0.25}
        url = self.serve(lambda _: answer("mail", shares)).removesuffix("/v1")
        with mock.patch.dict(os.environ, TYPESAFE_API_KEY="theirs", OPENAI_API_KEY="not-theirs"):
            self.routed(*self.small(jsonl(LOG), "log.jsonl"), "--systemone", url, "--model", "m")
        self.assertEqual(
            [self.records[0][key] for key in ("confidence", "probabilities", "tokens")],
            [0.75, shares, 42],
        )
        (first, headers), (second, _) = self.seen
        self.assertEqual(
            (headers["Asked"], headers["Authorization"]), ("POST /v1/systemone", "Bearer theirs")
        )
        state = "system: Be brief.\nuser: I am late.\nassistant: A ride?\nuser: Yes"
        self.assertEqual((first["state"], second["state"]), (state, "Hi"))
        self.assertEqual(list(first["questions"]["tool"]["criteria"]), [*CATALOG, "none"])

    def test_rudecide_goes_with_its_own_instructions_and_options(self):
        rows = [
            row(criteria={"none": "talk", "mail": None}),
            row("b", criteria={"mail": "a", "fax": "b"}),
        ]
        self.routed(
            self.write("r.jsonl", jsonl(rows)), *self.model(lambda _: answer("mail", {"mail": 1}))
        )
        for (body, _), one in zip(self.seen, rows):
            self.assertEqual(
                json.dumps(body),
                json.dumps(
                    {"model": "m", "state": one["state"], "questions": {"tool": one["question"]}}
                ),
            )

    def test_what_is_no_answer(self):
        replies = [
            answer("fax", {"fax": 1}),
            answer("mail", {"none": 1}),
            answer("mail", {"mail": 2}),
            answer(None, None),
            {},
        ]
        reasons = self.routed(
            *self.requests(*range(5)), *self.model(lambda body: replies[int(body["state"])])
        )
        self.assertEqual([reason[:16] for reason in reasons], ["unreadable reply"] * 5)

    def test_too_many_options(self):
        rows = self.requests("a", "b", catalog={f"t{n}": "x" for n in range(101)})
        self.refuses(
            self.route(*rows, *self.model(lambda _: (400, {"detail": "at most 100 options"}))),
            "--shortlist",
        )
        self.assertIn("--shortlist", self.routed(*rows, *self.model(lambda _: (413, "")))[0])
