"""What a model was asked and what its reply decided, in a log, a batch file or a live exchange.

A refusal must be shown: it needs a good ending, some text, and no part that we do not understand.
Any other reply is a call that can be read, or has no answer and says why.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from cli import brief
from runfiles import Json
from tool_lab.core.types import Call, Decision, Message, unanswered
from tool_lab.core.wording import cut
from tool_lab.formats.call_syntax.attempts import is_call_attempt, without_thinking
from tool_lab.formats.messages import DECLINED, messages_of
from tool_lab.formats.sharegpt import as_message, is_turn, tagged_tools
from tool_lab.formats.values import at, first_of, objects

# Where a response keeps its message, and beside which its ending stands.
PLACES = (("choices", 0, "message"), ("candidates", 0, "content"), ("output", "message"))
ENDING_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
GOOD = "stop end_turn stop_sequence eos eos_token complete completed ok success succeeded".split()
CALLED = ("tool_calls", "tool_call", "tool_use", "function_call")
CUT = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
CUT_SHORT, NOT_ENDED = "cut short by length", "the reply has no finish reason"
NO_CALL, NO_TEXT = "a call was announced, and none came", "the reply has no text and no call"
LEFT_IN_TEXT = "a call was left in the text"


class Reply(NamedTuple):
    """All that came back for one request."""

    messages: Sequence[Message]
    failure: str = ""  # why it is not whole
    loaded: Collection[str] = ()  # the skills that the agent had without calling for them

    @property
    def text(self) -> str:
        """What it said to the user, without its thinking."""
        said = [without_thinking(m.text).strip() for m in self.messages if m.role == "assistant"]
        return "\n".join(text for text in said if text and not text.startswith("<think>"))


def replies_in(messages: Sequence[Message]) -> list[str]:
    """All that the user was told."""
    return [without_thinking(message.text) for message in messages if message.role == "assistant"]


def ending_fault(ending: object) -> str:
    """Why a reply that ended in this way is no refusal, or "".

    >>> [ending_fault(ending) for ending in ("STOP", "tool-calls", "repetition")]
    ['', 'a call was announced, and none came', "stopped by 'repetition'"]
    """
    word = str(ending).casefold().replace("-", "_")
    if word in GOOD:
        return ""
    if word in CALLED:
        return NO_CALL
    return CUT_SHORT if word in CUT else f"stopped by {brief(ending)}" if ending else NOT_ENDED


def is_models_own(reason: str) -> bool:
    """Whether a reply has no answer because of what the model wrote, and not because its server
    failed or we cannot read it."""
    return reason.startswith((CUT_SHORT, NO_CALL, NO_TEXT, LEFT_IN_TEXT, DECLINED))


def ending_in(holder: object) -> list[object]:
    """The finish reason that an object records, as a list of one or none."""
    return (
        [holder[key] for key in ENDING_KEYS if key in holder][:1]
        if isinstance(holder, dict)
        else []
    )


def error_in(holder: object) -> str:
    error = at(holder, "error")
    text = at(error, "error", "message") or at(error, "message") or error
    return cut(f"error: {text}", 200) if error else ""


def response_fault(response: Json) -> str:
    """Why a response is not whole, or "". A log may leave out how it ended."""
    holders = [at(response, "choices", 0), at(response, "candidates", 0), response]
    endings = [ending for holder in holders for ending in ending_in(holder)]
    if "output" in response and isinstance(response.get("status"), str):
        endings.append(at(response, "incomplete_details", "reason") or response["status"])
    native_reason = str(
        at(response, "choices", 0, "native_finish_reason")
    )  # A proxy calls them all `stop`.
    endings = (
        [native_reason]
        if re.search("malformed|unexpected|error|safety", native_reason, re.I)
        else endings
    )
    faults = [*map(error_in, holders), *map(ending_fault, endings[:1])]
    if any(at(other, "message", "tool_calls") for other in objects(response.get("choices"))[1:]):
        faults.append("only a later one of its choices has a call")
    return next(filter(None, faults), "")


def response_items(response: Json) -> list[Json]:
    items = [
        {**message, "role": "assistant"} for message in objects([at(response, *p) for p in PLACES])
    ]
    return [*items, *objects(response.get("output")), *([response] if "role" in response else [])]


def response_messages(response: Json, where: str) -> list[Message]:
    return [message for item in response_items(response) for message in messages_of(item, where)]


def reply_in(value: object, where: str) -> Reply | None:
    """The reply in a cell that holds the assistant's message, or a list that starts with one."""
    items = [] if isinstance(value, str) else objects(value if isinstance(value, list) else [value])
    if not items or first_of(items[0], "role", "from") not in ("assistant", "gpt", "function_call"):
        return None
    messages = [message for item in items for message in messages_of(as_message(item), where)]
    return Reply(messages, "".join(ending_fault(end) for end in ending_in(items[-1]) if end))


def is_tool_search(call: Call, tools: Collection[str]) -> bool:
    """Whether a call only looks for tools, which comes before the pick and is not it."""
    if call.name in ("tool_search", "ToolSearch") or call.name.startswith("tool_search_tool"):
        return True
    return call.name.startswith("tool_search_") and call.name not in tools


def decision_of(reply: Reply, tools: Collection[str]) -> Decision:
    """A reply's calls, its refusal, or why it has neither. `tools` are the names on offer."""
    made = (call for message in reply.messages for call in message.calls)
    if calls := tuple(call for call in made if not is_tool_search(call, tools)):
        return Decision(calls) if calls[0].name else unanswered("a call with no readable name")
    if reason := reply.failure or next(filter(None, (m.unread for m in reply.messages)), ""):
        return unanswered(reason)
    if not (text := reply.text):
        return unanswered(NO_TEXT)
    if is_call_attempt(text, tools):
        return unanswered(f"{LEFT_IN_TEXT}: {brief(text)}")
    return Decision((), reply=text)


TURNS = ("messages", "conversations", "conversation", "contents", "input")
REQUESTS = ("body", "params", "request")
RESPONSES = (("response", "body"), ("result", "message"), ("response",), ("completion",), ())


def turns_of(request: Json) -> object:
    lists = (request[key] for key in TURNS if isinstance(request.get(key), list))
    return next(lists, request.get("input"))


def request_of(fields: Json) -> Json | None:
    for body in (*map(fields.get, REQUESTS), fields):
        if isinstance(body, dict):
            if any(
                "role" in turn or "type" in turn or is_turn(turn)
                for turn in objects(turns_of(body))
            ):
                return body
            beside = isinstance(body.get("output"), list) or body is not fields
            if isinstance(body.get("input"), str) and (beside or response_of(fields)):
                return body
    return None


def response_of(fields: Json) -> Json | None:
    for keys in RESPONSES:
        body = at(fields, *keys)
        if isinstance(body, dict) and (
            any(isinstance(at(body, *place), dict) for place in PLACES)
            or (keys and isinstance(body.get("choices"), list))
            or (body.get("role") == "assistant" and "stop_reason" in body)
            or (keys and body.get("role") == "assistant")
            or body.get("object") == "response"
            or any("type" in item for item in objects(body.get("output")))
        ):
            return body
    return None


def is_exchange(fields: Json) -> bool:
    batched = "custom_id" in fields and not fields.keys().isdisjoint(["response", "result"])
    return batched or bool(request_of(fields) or response_of(fields))


def failure(fields: Json, response: Json) -> str:
    """Why this exchange has no whole reply, or ""."""
    errors = (error_in(at(fields, *keys)) for keys in (*RESPONSES, ("result",)))
    if error := next(filter(None, errors), None):
        return error
    status = at(fields, "response", "status_code")
    if status not in (None, 200):
        return f"HTTP {status}"
    if (state := at(fields, "result", "type")) in ("errored", "canceled", "cancelled", "expired"):
        return f"the request is {state}"
    last = (objects(turns_of(request_of(fields) or {})) or [{}])[-1]
    holders = [fields] if response else [fields, last, last.get("response_metadata")]
    endings = [ending for holder in holders for ending in ending_in(holder) if ending]
    return response_fault(response) or next(filter(None, map(ending_fault, endings)), "")


def exchange_items(request: Json, response: Json) -> list[Json]:
    """All of an exchange's messages in order, each still in its provider's form."""
    sent = turns_of(request)
    items = [{"role": "system", "content": request.get(key)} for key in ("system", "instructions")]
    items += [{"role": "user", "content": sent}] if isinstance(sent, str) else objects(sent)
    if any(map(is_turn, items)) or tagged_tools(objects(sent)):
        items = list(map(as_message, items))
    return items + (response_items(response) if response else [])
