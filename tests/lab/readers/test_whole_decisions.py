"""Readers keep every call, its arguments, and the messages before a request."""

import json

from tests.lab.support import CATALOG, CompareCase
from tests.support import jsonl
from tool_lab.core.types import Call, Message, described
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.messages import call_of
from tool_lab.readers.conversations.logs import REPLY
from tool_lab.readers.predictions import PickColumns, column_predictions, read_predictions
from tool_lab.readers.requests.dataset import read_requests
from tool_lab.readers.requests.roles import RequestOptions

TO, CITY = {"to": "home"}, {"city": "Oslo"}
EARLIER = (
    Message("system", "Be brief."),
    Message("user", "Rain?"),
    Message("assistant", "", (Call("weather", CITY, "c1"),)),
    Message("tool", "dry", call_id="c1"),
)
CALLS = (Call("Taxi", TO, "c2"), Call("mail", {}, "c3"))


def chat_call(name, arguments, key):
    return {"id": key, "function": {"name": name, "arguments": json.dumps(arguments)}}


def response_call(name, arguments, key):
    fields = {"id": "fc", "call_id": key, "name": name, "arguments": json.dumps(arguments)}
    return {"type": "function_call", **fields}


def block(name, arguments, key):
    return {"type": "tool_use", "id": key, "name": name, "input": arguments}


def user(content):
    return {"role": "user", "content": content}


def exchanges(made):
    """One conversation, as OpenAI's chat, its Responses and Anthropic's API log it."""
    yield {
        "messages": [
            {"role": "developer", "content": "Be brief."},
            user("Rain?"),
            {"role": "assistant", "tool_calls": [chat_call("weather", CITY, "c1")]},
            {"role": "tool", "tool_call_id": "c1", "content": "dry"},
            user("Go on."),
            {"role": "assistant", "tool_calls": [chat_call(*call) for call in made]},
        ]
    }
    result = {"type": "function_call_output", "call_id": "c1", "output": "dry"}
    yield {
        "instructions": "Be brief.",
        "input": [user("Rain?"), response_call("weather", CITY, "c1"), result, user("Go on.")],
        "output": [response_call(*call) for call in made],
    }
    result = {"type": "tool_result", "tool_use_id": "c1", "content": [{"text": "dry"}]}
    yield {
        "system": [{"type": "text", "text": "Be brief."}],
        "messages": [
            user("Rain?"),
            {"role": "assistant", "content": [block("weather", CITY, "c1")]},
            user([result, {"type": "text", "text": "Go on."}]),
            {"role": "assistant", "content": [block(*call) for call in made]},
        ],
    }


class WholeDecisionsTest(CompareCase):
    def requests(self, records):
        path = self.write("r.jsonl", jsonl({"answer": "Taxi", **record} for record in records))
        return read_requests(path, RequestOptions(), described(CATALOG))

    def test_each_providers_log_gives_the_same_task_and_decision(self):
        requests = self.requests(exchanges([("taxi", TO, "c2"), ("functions.mail", {}, "c3")]))
        decisions = column_predictions(REPLY, requests, ReadOptions(), alone=False).decisions
        for task in requests.tasks:
            self.assertEqual((task.request, task.earlier), ("Go on.", EARLIER))
            self.assertEqual((decisions[task.id].calls, decisions[task.id].pick), (CALLS, "Taxi"))
        self.assertEqual(len(decisions), 3)

    def test_a_file_of_picks_keeps_its_calls(self):
        requests = self.requests([{"request": "Go on."}] * 2)
        made = [chat_call(*call[:3]) for call in CALLS]
        path = self.write("p.jsonl", jsonl({"id": n, "prediction": made} for n in (1, 2)))
        read = read_predictions(path, requests, ReadOptions(), PickColumns(), None)
        self.assertEqual(read.decisions["1"].calls, CALLS)

    def test_arguments_that_are_no_object_stay_as_written(self):
        for text in ('{"to": ', "[1]", "ls -l"):
            self.assertEqual(call_of({"name": "a", "arguments": text}).arguments, text)
