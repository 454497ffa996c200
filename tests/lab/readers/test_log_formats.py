"""Every format gives the same conversation, and every script sees it alike."""

import json
import random

from tests.lab.episodes.logs import EpisodesCase, expects, kinds, said
from tests.lab.readers import log_writers as writers
from tests.lab.readers.log_writers import WITH_FLAGS, WITHOUT_FLAGS, Talk, Use
from tests.lab.support import CompareCase, picks
from tests.support import jsonl
from tool_lab.core.episodes import EpisodeCase
from tool_lab.formats.files import ReadOptions
from tool_lab.readers.episodes.logs import read_log

WORDS = 'mail Ann заказ 東京 it\'s "so" <b> {x} 50% back\\slash 😀 none'.split()
WRITERS = {**WITH_FLAGS, **WITHOUT_FLAGS}
CANCEL = Use("c1", "cancel", {"order": "A"}, "ok")
TALK = Talk("Do it.", [CANCEL], "Done.")


def random_talk(rng, *, words_mislead):
    def text():
        return " ".join(["Now", *rng.choices(WORDS, k=rng.randint(1, 5))])

    def use(number):
        values = [text(), rng.randint(-9, 9), 2.5, True, None, [text()], {"inner": text()}]
        arguments = {key: rng.choice(values) for key in rng.sample("abcd", rng.randint(0, 3))}
        has_failed = rng.random() < 0.3
        result = f"Error: {text()}" if has_failed != words_mislead else text()
        return Use(f"c{number}", rng.choice(["pay", "look"]), arguments, result, has_failed)

    return Talk(text(), [use(number) for number in range(rng.choice([0, 1, 2, 7]))], text())


class SameMessagesTest(EpisodesCase):
    def check(self, formats, *, words_mislead):
        for seed in range(25):
            talk = random_talk(random.Random(seed), words_mislead=words_mislead)
            expected = talk.listed(
                lambda text: ("user", text, [], "", False),
                lambda use: ("assistant", "", [(use.name, use.arguments, use.id)], "", False),
                lambda use: ("tool", use.result, [], use.id, use.has_failed),
                lambda text: ("assistant", text, [], "", False),
            )
            for name, write in formats.items():
                path = self.lines("a.jsonl", write(talk))
                cases = {"a": EpisodeCase("a", talk.request, ())}
                [episode] = read_log(path, ReadOptions(), cases).episodes
                read = [
                    (m.role, m.text, [call[:3] for call in m.calls], m.call_id, m.is_error)
                    for m in episode.messages
                ]
                self.assertEqual(read, expected, (name, seed))
                self.assertEqual((episode.unjudged, episode.unfinished), ("", ""), (name, seed))

    def test_in_every_format(self):
        self.check(WRITERS, words_mislead=False)

    def test_a_formats_own_flag_outweighs_the_words(self):
        self.check(WITH_FLAGS, words_mislead=True)


class NotUnderstoodTest(EpisodesCase):
    def outcome(self, lines):
        """The faults of the one episode, or None if the run stops."""
        cases = self.lines("cases.jsonl", [expects("a", CANCEL[1:3])])
        self.attempt(self.lines("a.jsonl", lines), "--cases", cases, "--writes", "cancel")
        if self.last.code == 2:
            return None
        [row] = self.scored(self.tmp / "a.jsonl", "--cases", cases, "--writes", "cancel")["rows"]
        return kinds(row)

    def test_a_call_of_an_unknown_kind_is_neither_a_pass_nor_a_fault(self):
        for name, known in [
            ("Anthropic", '"tool_use"'),
            ("Bedrock", '"toolUse"'),
            ("Gemini", '"functionCall"'),
            ("Vercel", '"tool-call"'),
            ("Pydantic AI", '"tool-call"'),
            ("Claude Code", '"tool_use"'),
            ("Codex", '"function_call"'),
            ("LangChain's dicts", '"ai"'),
        ]:
            lines = WRITERS[name](TALK)
            self.assertEqual(self.outcome(lines), [], name)
            newer = json.loads(json.dumps(lines).replace(known, '"deed_v9"'))
            self.assertIn(self.outcome(newer), (None, ["unjudged"]), name)

    def test_what_the_agent_did_is_never_dropped_with_its_field(self):
        request, *rest = writers.chat(TALK)
        for field in ("new_items", "agent_response"):
            self.assertIsNone(self.outcome([{"id": "a", "messages": [request], field: rest}]))
            self.assertIn(field, self.last.err)
        calls = {"tool_calls_made": [{"name": "cancel"}], "steps": [{"name": "cancel"}]}
        self.assertIsNone(self.outcome([{"id": "a", "messages": [request, rest[-1]], **calls}]))

    def test_a_write_that_was_not_approved_was_not_made(self):
        request, call, _, reply = writers.vercel(TALK)
        asked = {"type": "tool-approval-request", "approvalId": "p", "toolCallId": "c1"}
        call["content"].append(asked)
        answer = {"type": "tool-approval-response", "approvalId": "p", "approved": False}
        messages = [request, call, said([answer], "tool"), reply]
        self.assertEqual(self.outcome([{"id": "a", "messages": messages}]), ["missed", "refused"])
        item = {"id": "p", "name": "cancel", "arguments": '{"order": "A"}'}
        asked = {"type": "mcp_approval_request", **item}
        made = {"type": "mcp_call", **item, "id": "m", "approval_request_id": "p", "output": "ok"}
        for items, faults in [
            ([asked], ["missed", "refused"]),
            ([asked, made], []),
            ([asked, {**made, "error": "down"}], ["missed", "refused"]),
        ]:
            self.assertEqual(self.outcome([{"id": "a", "input": [request, *items, reply]}]), faults)

    def test_a_call_that_langchain_could_not_parse_was_refused(self):
        request, call, _, reply = writers.langchain(TALK, writers.as_dict)
        invalid = [{"name": "cancel", "args": "{order", "id": "c1", "error": None}]
        call["data"].update(tool_calls=[], invalid_tool_calls=invalid)
        lines = [{"id": "a", "messages": [request, call, reply]}]
        self.assertEqual(self.outcome(lines), ["missed", "refused"])

    def test_a_call_that_the_provider_made_keeps_its_name(self):
        request, *rest = writers.langchain(TALK, writers.as_dict)
        call = {"type": "server_tool_call", "id": "s", "name": "cancel", "args": {"order": "B"}}
        hosted = writers.as_dict("AI", content=[call])
        self.assertEqual(self.outcome([[request, hosted, *rest]]), ["spurious"])
        given = {"action": "call_tool", "tool_name": "cancel", "tool_args": CANCEL.arguments}
        talk = TALK._replace(uses=[CANCEL._replace(name="mcp_server:shop", arguments=given)])
        self.assertEqual(self.outcome([writers.pydantic_ai(talk)]), [])

    def test_a_result_with_no_call_and_a_line_of_an_unknown_type(self):
        *messages, reply = writers.chat(TALK)
        for key, faults in (("c1", []), ("lost", ["unjudged"])):
            again = {**messages[-1], "tool_call_id": key}
            self.assertEqual(self.outcome([{"messages": [*messages, again, reply]}]), faults)
        for line, faults in [
            ({"type": "title", "name": "Orders"}, []),
            ({"type": "tool-run", "name": "cancel"}, ["unjudged"]),
            ({"type": "deed_v9", "message": reply}, ["unjudged"]),
        ]:
            self.assertEqual(self.outcome([*writers.claude_code(TALK), line]), faults)

    def test_a_failure_inside_a_result(self):
        flagged = json.dumps({"content": [], "isError": True})
        for name, text in [
            ("Vercel", flagged),
            ("LangChain's dicts", flagged),
            ("OpenAI", '{"result": "Error: locked"}'),
            ("OpenAI", "The tool call was denied."),
        ]:
            lines = WRITERS[name](TALK._replace(uses=[CANCEL._replace(result=text)]))
            self.assertEqual(self.outcome(lines), ["missed", "refused"], text)

    def test_plain_messages_among_a_librarys_own(self):
        mixed = [*writers.langchain(TALK, writers.as_dict)[:1], *writers.anthropic(TALK)[1:]]
        self.assertEqual(self.outcome([{"messages": mixed}]), [])
        unknown = {"type": "deed_v9", "data": {"content": "cancel"}}
        self.assertEqual(self.outcome([{"messages": [*mixed, unknown]}]), ["unjudged"])

    def test_a_structured_reply_is_the_end(self):
        talk = TALK._replace(uses=[CANCEL, Use("c2", "final_result", {"ok": 1}, "Processed.")])
        self.assertEqual(self.outcome([writers.pydantic_ai(talk)[:-1]]), [])
        self.assertEqual(self.outcome([writers.otlp(writers.spans(talk)[:-1])]), [])

    def test_a_write_that_was_confirmed(self):
        asking = Use("k", "adk_request_confirmation", {}, "confirmed")
        waiting = CANCEL._replace(result="It needs confirming.", has_failed=True)
        session = writers.adk(TALK._replace(uses=[waiting, asking, CANCEL]))
        self.assertEqual(self.outcome([session]), ["refused"])  # The model called it again.
        del session["events"][5]
        self.assertEqual(self.outcome([session]), [])

    def test_a_history_beside_the_messages(self):
        first, thanks = writers.chat(TALK), writers.chat(Talk("Thanks", [], "Welcome."))
        for messages in (thanks, first + thanks):
            self.assertEqual(self.outcome([{"history": first, "messages": messages}]), [])

    def test_where_a_conversation_ends_with_a_message_on_each_line(self):
        def with_keys(*keys):
            return [{**message, **more} for message in writers.chat(TALK) for more in keys]

        cases = "--cases", self.lines("cases.jsonl", [expects("a", CANCEL[1:3])])
        for lines in (
            with_keys({"run_id": 1}, {"run_id": 2}),
            with_keys({"id": "a", "trial": 0}) + with_keys({"id": "a", "trial": 1}),
            with_keys({"case_id": "a", "run_id": 1}, {"case_id": "a", "run_id": 2}),
            [said("Be brief.", "system"), *writers.chat(TALK)] * 2,
        ):
            run = self.scored(self.lines("a.jsonl", lines), *cases, "--writes", "cancel")
            self.assertEqual(list(map(kinds, run["rows"])), [[], []], lines)
        numbered = [{**message, "id": n} for n, message in enumerate(writers.chat(TALK))]
        self.assertEqual(self.outcome(numbered), [])
        runs = [{**message, "thread_id": 1, "run_id": message["id"]} for message in numbered]
        self.assertEqual(self.outcome(runs), [])

    def test_a_write_under_any_clients_prefix(self):
        for name, faults in [
            ("mcp_shop_cancel", []),
            ("shop__cancel", []),
            ("functions.cancel", []),
            ("shop_cancel", ["unjudged"]),
            ("get_cancel", ["missed"]),
        ]:
            talk = TALK._replace(uses=[CANCEL._replace(name=name)])
            self.assertEqual(self.outcome(WRITERS["OpenAI"](talk)), faults, name)


class AsRequestsTest(CompareCase):
    def test_every_format_gives_the_request_and_its_pick(self):
        talk = Talk("Write to Ann", [Use("c", "mail", {}, "ok")], "Sent.")
        for name, write in WRITERS.items():
            log = self.small(jsonl(write(talk)), "log.jsonl")
            [row] = self.compare(*log, "--labels", "logged")["rows"]
            self.assertEqual(row["answer"], "mail", name)
            requests = self.small("request,answer\nWrite to Ann,Taxi\n")
            if "id" not in write(talk)[0]:
                result = self.compare(*requests, "--predictions", f"mine={log[0]}")
                self.assertEqual(picks(result, "mine"), ["mail"], name)

    def test_the_turns_of_a_growing_conversation_count_once(self):
        first = writers.chat(Talk("a", [Use("c", "mail", {}, "ok")], "Sent."))
        whole = first + writers.chat(Talk("b", [], "No."))
        other = writers.chat(Talk("b", [Use("c", "weather", {}, "ok")], "Rain."))
        lines = [{"messages": messages} for messages in (whole[:2], other, first, whole)]
        log = *self.small(jsonl(lines), "log.jsonl"), "--labels", "logged"
        for flags in ([], ["--every-turn"]):
            rows = self.compare(*log, *flags)["rows"]
            self.assertCountEqual([row["answer"] for row in rows], ["mail", "weather", "none"])

    def test_a_column_of_history(self):
        def earlier(*histories):
            rows = [{"request": "Yes", "answer": "none", "history": cell} for cell in histories]
            self.attempt(*self.small(jsonl(rows), "r.jsonl"))
            return self.last.code == 0 and json.dumps("user: Hi\nassistant: Go?") in self.report()

        turns = [said("Hi", "user"), said("Go?")]
        for history in (turns, json.dumps(turns), [["Hi", "Go?"]], [*turns, said("Yes", "user")]):
            self.assertTrue(earlier(history, None), history)
        self.assertFalse(earlier("Two orders since May"))
        self.assertIn("not read as earlier turns", self.last.err)
        earlier(turns, "User: Hi")
        self.refuses(self.last, "line 2", "history")

    def test_rows_keyed_by_their_ids_and_several_calls_in_a_cell(self):
        rows = {
            "x": {"request": "Write to Ann", "answer": {"functionName": "mail"}},
            "y": {"request": "Thanks", "answer": "none"},
        }
        calls = json.dumps([{"name": "Taxi"}, {"name": "mail"}]).replace('"', '""')
        system = self.system(f'id,prediction\nx,"{calls}"\ny,none\n')
        result = self.compare(*self.small(json.dumps(rows), "r.json"), *system)
        read = [(row["id"], row["answer"], row["predictions"]["mine"]) for row in result["rows"]]
        self.assertEqual(read, [("x", "mail", "Taxi"), ("y", "none", "none")])
