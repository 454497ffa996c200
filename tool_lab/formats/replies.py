"""What a model's reply decided, be it from a log, a batch file or a live server.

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
from tool_lab.formats.call_syntax.attempts import without_thinking
from tool_lab.formats.call_syntax.left_in_text import holds_a_call
from tool_lab.formats.messages import DECLINED, messages_of
from tool_lab.formats.sharegpt import as_message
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
    own = str(at(response, "choices", 0, "native_finish_reason"))  # A proxy calls them all `stop`.
    endings = [own] if re.search("malformed|unexpected|error|safety", own, re.I) else endings
    faults = [*map(error_in, holders), *map(ending_fault, endings[:1])]
    if any(at(other, "message", "tool_calls") for other in objects(response.get("choices"))[1:]):
        faults.append("only a later one of its choices has a call")
    return next(filter(None, faults), "")


def response_items(response: Json) -> list[Json]:
    items = [{**one, "role": "assistant"} for one in objects([at(response, *p) for p in PLACES])]
    return [*items, *objects(response.get("output")), *[response] * ("role" in response)]


def response_messages(response: Json, where: str) -> list[Message]:
    return [message for item in response_items(response) for message in messages_of(item, where)]


def reply_in(value: object, where: str) -> Reply | None:
    """The reply in a cell that holds the assistant's message, or a list that starts with one."""
    items = [] if isinstance(value, str) else objects(value if isinstance(value, list) else [value])
    if not items or first_of(items[0], "role", "from") not in ("assistant", "gpt", "function_call"):
        return None
    messages = [one for item in items for one in messages_of(as_message(item), where)]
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
    if holds_a_call(text, tools):
        return unanswered(f"{LEFT_IN_TEXT}: {brief(text)}")
    return Decision(())
