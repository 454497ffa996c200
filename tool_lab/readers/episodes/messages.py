"""An episode's messages, and whether they come to an end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tool_lab.core.episodes import Episode
from tool_lab.core.types import Message
from tool_lab.formats.replies import CUT_SHORT, Reply, decision_of, is_models_own
from tool_lab.readers.episodes.cases import with_parsed_arguments


def with_arguments(messages: Iterable[Message], where: str) -> list[Message]:
    """The messages with each call's arguments parsed, however they were written."""
    return [
        Message(m.role, m.text, tuple([with_parsed_arguments(c, where) for c in m.calls]), *m[3:])
        if m.calls
        else m
        for m in messages
    ]


def unread_in(messages: Sequence[Message]) -> str:
    """What in these messages might be a call that we cannot see."""
    for message in messages:
        if message.unread and not is_models_own(message.unread):
            return message.unread
        if message.calls and not all(call.name for call in message.calls):
            return "a call with no readable name"
    return ""


def stray_result(messages: Sequence[Message]) -> str:
    """A result with no call shows that the log has lost one."""
    ids = [call.id for message in messages for call in message.calls]
    results = [message.call_id for message in messages if message.role == "tool"]
    has_stray = len(results) > len(ids) and not (ids and set(results) <= set(ids))
    return "it has a result of a call that is not in the log" if has_stray else ""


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
    if (
        reason := unread_in(messages)
        or stray_result(messages)
        or ("" if is_models_own(failure) else failure)
    ):
        return episode._replace(unjudged=reason)
    if not any(message.role != "system" for message in messages):
        return episode._replace(unjudged="it has no messages")
    ending = ending_of(messages)
    return episode._replace(unfinished=failure if failure == CUT_SHORT else ending or failure)
