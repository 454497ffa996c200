"""What a line of Claude Code's or Codex's transcript is, and which of its calls are picks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from runfiles import Json
from study import NONE
from tool_lab.core.types import Call, calls_to
from tool_lab.formats.messages import messages_of, parts_of, texts_in
from tool_lab.formats.replies import NO_CALL, Reply
from tool_lab.formats.values import at

SKILL, UNLISTED = "Skill", "unlisted"
ONLY_IGNORED = "the reply breaks off after calls that are ignored"
Lookup = Callable[[str], Sequence[str]]  # from a name to the catalog's tools that it may mean


def as_pick(call: Call, lookup: Lookup) -> Call:
    """A call of the tool Skill as one of its skill, unless only that tool is in the catalog."""
    skill = (
        at(call.arguments, "skill") or at(call.arguments, "command") if call.name == SKILL else None
    )
    if not isinstance(skill, str):
        return call
    name = skill.strip().removeprefix("/")
    known = next(filter(lookup, [name, name.rpartition(":")[2]]), None)  # as in plugin:skill
    return call if not known and lookup(SKILL) else call._replace(name=known or name)


def matches(patterns: Sequence[str], lookup: Lookup, name: str) -> bool:
    known = lookup(name)
    if UNLISTED in patterns and name and not known:
        return True
    return any(
        fnmatchcase(spelling, pattern)
        for spelling in (name, *known)
        for pattern in patterns
        if spelling
    )


def picks_only(
    reply: Reply, lookup: Lookup, is_ignored: Callable[[str], bool], ignored: Counter[str]
) -> Reply:
    """The reply with only the calls that count. The others are counted in `ignored`."""
    messages, has_passed_over = [], False
    for message in reply.messages:
        calls = []
        for made in message.calls:
            call = as_pick(made, lookup) if made.name == SKILL else made
            if is_ignored(call.name):
                ignored[call.name] += 1
                has_passed_over = True
            else:
                calls.append(call)
        messages.append(message._replace(calls=tuple(calls)) if message.calls else message)
    is_unfinished = has_passed_over and (
        reply.failure == NO_CALL or not (reply.failure or reply.text)
    )
    return Reply(messages, ONLY_IGNORED if is_unfinished else reply.failure)


REQUEST, REPLY, RESULT, SYSTEM = "request", "reply", "tool results", "system texts"
INTERRUPTED, FAILED, SUMMARY = "interruptions", "API errors", "summaries"
COMMAND, NOTICE, NO_TEXT, CONTEXT = "commands", "notices", "turns with no text", "client's notes"
SIDE_CHAIN = "side-chain lines"
# After one of these, what the agent does is no longer its reply to the last request.
ENDS_A_TURN = (INTERRUPTED, COMMAND, NOTICE, NO_TEXT)
# What the client says in the user's name, by how it begins.
OPENINGS = {
    INTERRUPTED: r"\[Request interrupted by user|<turn_aborted>",
    COMMAND: r"<(?:command-(?:name|message)|bash-input|user_shell_command|user_action)>",
    NOTICE: r"<(?:task-notification|teammate-message|subagent_notification)[ >]",
    CONTEXT: r"<(?:local-command-\w+|bash-std\w+|skill|user-prompt-submit-hook)>"
    r"|# AGENTS\.md instructions|Caveat: The messages below|Warning: apply_patch was requested",
}
OPENING = re.compile("|".join(f"({pattern})" for pattern in OPENINGS.values()))
NOTE = re.compile(  # These may stand beside the user's own words.
    r"<(system-reminder|ide_\w+|environment_context|user_instructions)>.*?(?:</\1>|\Z)|</?image\b[^<>]*>",
    re.S,
)
DECLINED = "The user doesn't want to proceed with this tool use"
CODEX_REQUEST = "## My request for Codex:"


class Event(NamedTuple):
    kind: str
    item: Json | None = None  # the message, in its provider's form


def is_one_part(content: Any) -> bool:
    return type(content) is list and len(content) == 1 and type(content[0]) is dict


def reply_parts(item: Json, where: str) -> Sequence[tuple[str, Sequence[Call], str]]:
    """The text, the calls and what is not understood, for each message of a reply's line.

    The commonest lines, which are most of the others, take a shortcut past `messages_of`.
    """
    part = item["content"][0] if is_one_part(item.get("content")) else item
    kind = part.get("type")
    if kind in ("tool_use", "function_call") and type(name := part.get("name")) is str:
        if name not in (SKILL, NONE) and "namespace" not in part:
            return [("", calls_to(name), "")]
    elif kind in ("text", "output_text") and type(part.get("text")) is str and "status" not in item:
        return [(part["text"], (), "")]
    elif kind in ("thinking", "reasoning"):
        return []
    return [
        (m.text, [call if call.name == SKILL else Call(call.name) for call in m.calls], m.unread)
        for m in messages_of(item, where)
        if m.role == "assistant"
    ]


def user_event(item: Json) -> Event:
    content: Any = item.get("content")
    parts = content if is_one_part(content) else parts_of(content)
    if len(parts) == 1 and parts[0].get("type") == "tool_result":  # Half of all lines.
        is_declined = parts[0].get("is_error") and DECLINED in str(parts[0].get("content"))
        return Event(INTERRUPTED if is_declined else RESULT, item)
    types = [part.get("type") for part in parts]
    texts = [text for whole in texts_in(parts) if (text := NOTE.sub("", whole).strip())]
    kinds = [[*OPENINGS][(m.lastindex or 0) - 1] if (m := OPENING.match(t)) else "" for t in texts]
    results = [part for part, kind in zip(parts, types) if kind == "tool_result"]
    if text := "\n".join(text for text, kind in zip(texts, kinds) if not kind):
        text = text.partition(CODEX_REQUEST)[2].strip() or text
        return Event(
            REQUEST, {"role": "user", "content": [*results, {"type": "text", "text": text}]}
        )
    has_media = any(kind not in ("text", "input_text", "tool_result") for kind in types)
    kind = min(
        kinds,
        key=[*OPENINGS].index,
        default=RESULT if results else NO_TEXT if has_media else CONTEXT,
    )
    return Event(kind, {"role": "user", "content": results} if results else None)


def is_humans(holder: object) -> bool:
    return at(holder, "origin", "kind") in (None, "human")


def queued_request(line: Json) -> Event | None:
    """What the user typed while the agent was working. Notices wait in the same queue."""
    queued = line.get("attachment")
    if at(queued, "type") != "queued_command" or at(queued, "commandMode") not in (None, "prompt"):
        return None
    event = user_event({"content": at(queued, "prompt")})
    return event if event.kind == REQUEST and is_humans(queued) else None


def claude_event(line: Json) -> Event:
    kind, message = line.get("type"), line.get("message")
    if kind == "attachment" and not line.get("isSidechain") and (typed := queued_request(line)):
        return typed
    if kind not in ("user", "assistant") or not isinstance(message, dict):
        return Event(f"{kind!s:.40} lines")
    if line.get("isSidechain") or line.get("parent_tool_use_id"):
        return Event(SIDE_CHAIN)
    if kind == "assistant":
        if line.get("isApiErrorMessage"):
            return Event(FAILED)
        return Event(CONTEXT) if message.get("model") == "<synthetic>" else Event(REPLY, message)
    if line.get("isCompactSummary"):
        return Event(SUMMARY, message)
    event = Event(CONTEXT) if line.get("isMeta") else user_event(message)
    return Event(NOTICE) if event.kind == REQUEST and not is_humans(line) else event


def codex_event(line: Json) -> Event:
    kind, item = line.get("type"), line.get("payload")
    if kind != "response_item" or not isinstance(item, dict):
        ending = {"turn_aborted": INTERRUPTED, "error": FAILED}.get(str(at(item, "type")))
        return Event(ending or f"{kind!s:.40} lines")
    if item.get("role") == "user":
        return user_event(item)
    if item.get("role") in ("system", "developer"):
        return Event(SYSTEM, item)
    return Event(RESULT if str(item.get("type")).endswith("_output") else REPLY, item)


def is_subagents(line: Json) -> bool:
    """Whether a line opens a conversation in which Codex itself plays the user."""
    return "subagent" in str(at(line, "payload", "source")) and line["type"] == "session_meta"


def adapter_for(line: Json) -> Callable[[Json], Event] | None:
    """The adapter of the agent that writes such lines, if only one does."""
    if line.get("type") in ("user", "assistant") and at(line, "message", "role"):
        return claude_event
    is_codex = line.get("type") in ("session_meta", "response_item")
    return codex_event if is_codex and isinstance(line.get("payload"), dict) else None
