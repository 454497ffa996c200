"""The four kinds of log format. Each file of `formats/` defines one of them as its FORMAT.

A format rewrites what is peculiar to it as the ordinary messages that `messages_of` reads, with
`is_error` on each result whose fate it knows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from runfiles import Json


class MessageFormat(NamedTuple):
    """A library's own way to save a list of messages."""

    claims: Callable[[Json], bool]  # any one of its messages
    rewrite: Callable[[Sequence[Json]], Iterable[Json]]


NOT_APPROVED = "(not approved)"


def result_for(call_id: object, content: object, *, is_error: bool) -> Json:
    """A result as an ordinary message, where a format has it elsewhere or only implies it."""
    return {"role": "tool", "tool_call_id": call_id, "content": content, "is_error": is_error}


class RecordFormat(NamedTuple):
    """A record that holds one conversation, in other places than a model's request and reply."""

    claims: Callable[[Json], bool]
    rewrite: Callable[[Json], Json]  # as a record with `messages`, and its other fields


class ModelCall(NamedTuple):
    """What a span shows of one request to a model."""

    sent: Sequence[Json]
    received: Sequence[Json]
    tools: object = None
    ending: object = None  # its finish reason


class ToolRun(NamedTuple):
    """What a span shows of one use of a tool."""

    name: str
    call_id: str = ""
    arguments: object = None
    result: object = None


class Span(NamedTuple):
    where: str
    trace: str
    start: str  # in a form that sorts by time
    attributes: Json
    error: str = ""
    is_cut: bool = False  # Whether the tracer dropped some of its attributes.


class SpanFormat(NamedTuple):
    """A tracing library's attributes."""

    read: Callable[[Span], ModelCall | ToolRun | None]
    remedy: str  # for a span of a model that has no messages


# What a line of a transcript may be. These words count the lines that gave no row.
REQUEST, REPLY, RESULT, SYSTEM = "request", "reply", "tool results", "system texts"
INTERRUPTED, FAILED, SUMMARY = "interruptions", "API errors", "summaries"
COMMAND, NOTICE, NO_TEXT, CONTEXT = "commands", "notices", "turns with no text", "client's notes"
SUBAGENT, UNSEEN, COPY = "subagents' lines", "unseen calls", "copied lines"
# After one of these, what the agent does is no longer its reply to the last request.
ENDS_A_TURN = (INTERRUPTED, COMMAND, NOTICE, NO_TEXT)
LOADED = "skills that the user loaded"
INTERRUPTION = "the user interrupted it"
NO_FILE = "the file of its subagent is not beside it"
PREVIOUS = -2  # for a request that follows the one before it


class Event(NamedTuple):
    kind: str
    item: Json | None = None  # the message, in its provider's form
    # For a request, its own id. For UNSEEN, the reason. For LOADED, the skill.
    detail: str = ""
    follows: int = PREVIOUS  # for a request after a rewind: the number of a turn, or -1 for none
    needs_reply: bool = False  # A slash command is a request only if the model answers it.


Listing = tuple[tuple[str, str], ...]  # names and descriptions


class Transcript:
    """What a format needs to know of the file that it reads, and what it finds out."""

    def __init__(self, path: Path, read: Callable[[Path], Iterable[Json]] | None = None) -> None:
        self.path = path
        self.read = read  # gives the lines of a subagent's file; with None, those are not wanted
        self.session = ""
        self.family = ""  # the same for conversations whose turns may be copies of one another's
        self.is_fork = False
        self.skills: Listing | None = None  # those that the agent has been told of so far


class TranscriptFormat(NamedTuple):
    """An agent's own file, with one conversation and an event on each line."""

    claims: Callable[[Json], bool]
    events: Callable[[Iterable[Json], Transcript], Iterator[Event]]
