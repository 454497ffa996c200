"""An episode's messages, with each refused call marked, and whether they come to an end.

A call was refused if its result is flagged as an error. With no flag, it was if the result begins
with `Error` or an exit code other than 0, or is an object with an `error` or a false `ok` or
`success`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from runfiles import Json
from tool_lab.core.episodes import Episode
from tool_lab.core.types import Message
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import kind_of_type, messages_of
from tool_lab.formats.replies import CUT_SHORT, Reply, decision_of, is_models_own
from tool_lab.formats.values import at, objects
from tool_lab.readers.episodes.cases import with_parsed_arguments

FLAGS = ("is_error", "isError", "error")
OPENING = re.compile(
    r"\s*(?:Error\b|(?i:error:|an error occurred)|Unknown action|<tool_use_error>"
    r"|Exit code:? [1-9]|(?:[\w ]+: [^\n]*\n){0,3}Process exited with code [1-9])"
)
WRAPPER = re.compile(r"</?tool_response>")
HINT = re.compile(r"rror|[Ff]alse|exit_code|Unknown action")  # With none, it need not be parsed.


def flagged(result: Json) -> bool | None:
    """What a result's own keys say, if they say anything."""
    for key in FLAGS:
        if type(flag := result.get(key)) is bool:
            return flag
    has_failed = result.get("ok") is False or result.get("success") is False
    code = at(result, "metadata", "exit_code")
    return (
        True
        if has_failed or code or result.get("error") or result.get("status") == "error"
        else None
    )


def reads_as_refusal(text: str) -> bool:
    """
    >>> texts = "Error: no", '{"ok": false}', "{'error': 'no'}", "Errors: 0", '{"error": null}'
    >>> [reads_as_refusal(text) for text in texts]
    [True, True, True, False, False]
    """
    if "<tool_response>" in text[:100]:
        text = WRAPPER.sub("", text)
    if OPENING.match(text):
        return True
    value = cell_value(text.strip()) if "{" in text[:100] and HINT.search(text) else None
    return isinstance(value, dict) and is_refusal(value, "")


def is_refusal(result: Json, text: str) -> bool:
    """By the result's own flag if it has one, and else by what it holds."""
    if (flag := flagged(result)) is not None:
        return flag
    inner = result.get("content", result.get("output"))
    if isinstance(inner, dict):
        return is_refusal(inner, text)
    return reads_as_refusal(text or (inner if isinstance(inner, str) else ""))


def is_result(part: object) -> bool:
    return kind_of_type(str(at(part, "type"))) == "result"


def result_for(call: Json, text: object, *, is_error: bool) -> Json:
    return {
        "role": "tool",
        "tool_call_id": call.get("id"),
        "content": str(text),
        "is_error": is_error,
    }


def unfolded(items: Sequence[Json]) -> Iterator[Json]:
    """The same conversation, with each result that stands inside a reply as an item of its own."""
    approved = {
        str(item.get("approval_request_id")) for item in items if item.get("type") == "mcp_call"
    }
    for item in items:
        kind, content = item.get("type"), item.get("content")
        if kind == "mcp_approval_request":
            if str(item.get("id")) not in approved:  # Or else the call itself follows.
                yield from (item, result_for(item, "(not approved)", is_error=True))
        elif kind == "mcp_call":
            has_failed = bool(item.get("error")) or item.get("status") == "failed"
            yield item
            if has_failed or item.get("output") is not None:
                yield result_for(
                    item, item.get("error") or item.get("output") or "", is_error=has_failed
                )
        elif item.get("role") == "assistant" and any(map(is_result, objects(content))):
            for are_results, group in groupby(objects(content), is_result):
                parts = list(group)
                yield from parts if are_results else [{**item, "content": parts}]
        else:
            yield item


def marked(item: Json, where: str) -> list[Message]:
    """An item's messages, with their arguments parsed and their results told from refusals."""
    messages = messages_of(item, where)
    for position, message in enumerate(messages):
        if message.calls:
            calls = tuple([with_parsed_arguments(call, where) for call in message.calls])
            messages[position] = Message(message.role, message.text, calls, unread=message.unread)
        elif message.role == "tool" and not message.is_error:
            # The keys of a user's message say nothing of the results within it.
            flags = {} if item.get("role") == "user" else item
            messages[position] = message._replace(is_error=is_refusal(flags, message.text))
    return messages


def marked_messages(items: Iterable[Json], where: str) -> list[Message]:
    return [message for item in items for message in marked(item, where)]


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
