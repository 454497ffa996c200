"""An episode's messages, with each refused call marked, and whether they come to an end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from runfiles import Json
from tool_lab.core.episodes import Episode
from tool_lab.core.types import Call, Message
from tool_lab.formats.messages import call_of, messages_of
from tool_lab.formats.replies import CUT_SHORT, Reply, decision_of, is_models_own
from tool_lab.readers.episodes.cases import with_parsed_arguments
from tool_lab.readers.episodes.refusals import is_benchmarks_refusal, is_refusal

PLAIN = {"role", "content", "tool_calls", "function_call", "tool_call_id", "name", "refusal"}


def marked(item: Json, where: str) -> list[Message]:
    """An item's messages, with their arguments parsed and their results told from refusals."""
    own = {} if item.get("role") == "user" else item  # Its keys are not those of its results.
    return [
        message._replace(
            calls=tuple(with_parsed_arguments(call, where) for call in message.calls),
            is_error=message.role == "tool" and (message.is_error or is_refusal(own, message.text)),
        )
        for message in messages_of(item, where)
    ]


def chat_call(item: object, where: str) -> Call:
    if not isinstance(item, dict):
        return Call("", {})
    inner = item.get("function", item)
    if type(inner) is dict and type(inner.get("name")) is str and "arguments" in inner:
        call = Call(inner["name"], inner["arguments"], str(item.get("id") or ""))
        return with_parsed_arguments(call, where)
    return with_parsed_arguments(call_of(item), where)


def chat_messages(items: Iterable[Json], where: str, is_known: bool = False) -> list[Message]:
    """Messages in OpenAI's chat form, which take a shortcut, or in any other that we read.

    `is_known`: the format is a benchmark's or our own, whose further keys hold no calls.
    """
    messages, refuses = [], is_benchmarks_refusal if is_known else is_refusal
    for item in items:
        role, text, calls = item.get("role"), item.get("content") or "", item.get("tool_calls")
        is_plain = type(text) is str and (is_known or role == "tool" or item.keys() <= PLAIN)
        if not is_plain or item.get("function_call") or item.get("refusal"):
            messages += marked(item, where)
        elif role == "tool":
            key = str(item.get("tool_call_id") or item.get("id") or "")
            messages.append(Message(role, text, (), key, refuses(item, text)))
        elif role in ("user", "assistant", "system") and not calls:
            messages.append(Message(role, text))
        elif role in ("user", "assistant") and type(calls) is list:
            messages.append(Message(role, text, tuple([chat_call(one, where) for one in calls])))
        else:
            messages += marked(item, where)
    return messages


def unread_in(messages: Sequence[Message]) -> str:
    """What in these messages might be a call that we cannot see."""
    for message in messages:
        if message.unread and not is_models_own(message.unread):
            return message.unread
        if message.calls and not all(call.name for call in message.calls):
            return "a call with no readable name"
    return ""


def ending_of(messages: Sequence[Message]) -> str:
    """Why a conversation is not finished, or "" if it closes with a reply to the user."""
    last = next((message for message in reversed(messages) if message.role != "system"), None)
    if last is None or last.role == "user":
        return "the user's last message has no reply"
    if last.calls or last.role == "tool":
        return "it breaks off after a call"
    called = {call.name for message in messages for call in message.calls}
    return decision_of(Reply([last]), called).reason


def with_ending(episode: Episode, failure: str = "") -> Episode:
    """Tells what the agent left undone from what the log does not show.

    `failure` is why the log says that its last reply is not whole.
    """
    messages = episode.messages
    if reason := unread_in(messages) or ("" if is_models_own(failure) else failure):
        return episode._replace(unjudged=reason)
    if not any(message.role != "system" for message in messages):
        return episode._replace(unjudged="it has no messages")
    ending = ending_of(messages)
    return episode._replace(unfinished=failure if failure == CUT_SHORT else ending or failure)
