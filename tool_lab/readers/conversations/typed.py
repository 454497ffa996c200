"""What the user really typed, among all that a coding agent writes in the user's name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from cli import InputError
from runfiles import Json
from tool_lab.formats.messages import texts_in
from tool_lab.readers.conversations.kinds import (
    COMMAND,
    CONTEXT,
    INTERRUPTED,
    NO_TEXT,
    NOTICE,
    REQUEST,
    RESULT,
    SUBAGENT,
    SUMMARY,
    SYSTEM,
    UNSEEN,
    Event,
)

# What the client says in the user's name, by how it begins.
OPENINGS = {
    INTERRUPTED: r"\[Request interrupted by user|<turn_aborted>",
    COMMAND: r"<(?:command-(?:name|message)|bash-input|user_shell_command|user_action)>",
    NOTICE: r"<(?:task-notification|teammate-message|subagent_notification)[ >]",
    CONTEXT: r"<(?:local-command-\w+|bash-std\w+|skill|user-prompt-submit-hook|hook_prompt"
    r"|recommended_plugins)[ >]"
    r"|# AGENTS\.md instructions|Caveat: The messages below|Warning: apply_patch was requested",
}
KINDS = list(OPENINGS)
OPENING = re.compile("|".join(f"({pattern})" for pattern in OPENINGS.values()))
NOTE = re.compile(  # These may stand beside the user's own words.
    r"<(system-reminder|ide_\w+|environment_context|user_instructions)>.*?(?:</\1>|\Z)"
    r"|</?image\b[^<>]*>",
    re.S,
)


def kind_of(text: str) -> str:
    opening = OPENING.match(text)
    return KINDS[(opening.lastindex or 0) - 1] if opening else REQUEST


def request_event(text: str, results: list[Json]) -> Event:
    return Event(REQUEST, {"role": "user", "content": [*results, {"type": "text", "text": text}]})


def request_in(event: Event) -> str:
    """The text of a request's event."""
    return str(event.item["content"][-1]["text"]) if event.item else ""


def user_event(parts: list[Json]) -> Event:
    texts = [text for whole in texts_in(parts) if (text := NOTE.sub("", whole).strip())]
    kinds = list(map(kind_of, texts))
    results = [part for part in parts if part.get("type") == "tool_result"]
    if REQUEST in kinds:
        typed = (text for text, kind in zip(texts, kinds) if kind == REQUEST)
        return request_event("\n".join(typed), results)
    item = {"role": "user", "content": results} if results else None
    if kinds:
        return Event(min(kinds, key=KINDS.index), item)
    has_media = any(part.get("type") not in ("text", "input_text", "tool_result") for part in parts)
    return Event(RESULT if results else NO_TEXT if has_media else CONTEXT, item)


def subagents_work(events: Iterable[Event]) -> Iterator[Event]:
    """A subagent's calls and their results. What it says is not said to the user."""
    try:
        for event in events:
            if event.kind in (UNSEEN, SUBAGENT):
                yield event
            elif event.item and event.kind not in (REQUEST, SUMMARY, SYSTEM):
                yield Event(SUBAGENT, event.item)
    except (InputError, OSError) as error:
        yield Event(UNSEEN, detail=f"its subagent's file cannot be read ({error})")
