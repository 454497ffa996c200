"""Claude Code's transcripts, with the files of their subagents."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from cli import brief
from runfiles import Json
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import parts_of, texts_in
from tool_lab.formats.values import at, first_of
from tool_lab.readers.conversations import kinds
from tool_lab.readers.conversations.kinds import Event, Listing, Transcript, TranscriptFormat
from tool_lab.readers.conversations.typed import (
    request_event,
    subagents_work,
    user_event,
)

DELEGATIONS = ("Task", "Agent")
DECLINED = "The user doesn't want to proceed with this tool use"
COMMAND_PART = re.compile(r"<command-(name|args)>(.*?)</command-\1>", re.S)


def claims(line: Json) -> bool:
    return line.get("type") in ("user", "assistant") and bool(at(line, "message", "role"))


def is_humans(holder: object) -> bool:
    return at(holder, "origin", "kind") in (None, "human")


def typed_event(parts: list[Json]) -> Event:
    event = user_event(parts)
    if event.kind != kinds.COMMAND:
        return event
    command = dict(COMMAND_PART.findall("\n".join(texts_in(parts))))
    if "name" not in command:
        return event
    text = f"/{command['name'].strip().removeprefix('/')} {command.get('args', '')}".strip()
    return request_event(text, [])._replace(needs_reply=True)


def user_line_event(line: Json, message: Json) -> Event:
    parts = parts_of(message.get("content"))
    results, is_declined = [part for part in parts if part.get("type") == "tool_result"], False
    for result in results:
        if result.setdefault("is_error", False):  # Here only a failure has the flag.
            is_declined = is_declined or DECLINED in str(result.get("content"))
    if len(results) == len(parts) > 0:
        return Event(kinds.INTERRUPTED if is_declined else kinds.RESULT, message)
    if line.get("isCompactSummary"):
        return Event(kinds.SUMMARY, message)
    event = Event(kinds.CONTEXT) if line.get("isMeta") else typed_event(parts)
    return Event(kinds.NOTICE) if event.kind == kinds.REQUEST and not is_humans(line) else event


def event_of(line: Json) -> Event:
    kind, message = line.get("type"), line.get("message")
    if kind == "assistant" and isinstance(message, dict):
        if line.get("isApiErrorMessage"):
            return Event(kinds.FAILED)
        is_clients = message.get("model") == "<synthetic>"
        return Event(kinds.CONTEXT) if is_clients else Event(kinds.REPLY, message)
    if kind == "user" and isinstance(message, dict):
        return user_line_event(line, message)
    # What the user types while the agent works has no line of its own. Notices are queued too.
    queued = line.get("attachment")
    if at(queued, "type") == "queued_command" and at(queued, "commandMode") in (None, "prompt"):
        event = user_event(parts_of(at(queued, "prompt")))
        if event.kind == kinds.REQUEST and is_humans(queued):
            return event
    if at(message, "content") or ("name" in line and "tool" in str(kind)):
        return Event(kinds.UNSEEN, detail=f"a line of the unknown type {brief(kind)}")
    return Event(f"{kind!s:.40} lines")


class Subagents:
    """Finds the file of each call that delegates, and reads it once."""

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.waiting: set[str] = set()  # the calls whose subagent has not been seen
        self.done: set[Path] = set()

    @cached_property
    def files(self) -> dict[str, Path]:
        """By the agent's id, and by that of the call that started it."""
        path = self.transcript.path
        folder = path.with_name(path.name.removesuffix(".gz")).with_suffix("") / "subagents"
        files = {}
        for file in sorted([*folder.rglob("agent-*.jsonl*"), *path.parent.glob("agent-*.jsonl*")]):
            stem = file.name.partition(".")[0]
            files[stem.removeprefix("agent-")] = file
            if (meta := file.with_name(f"{stem}.meta.json")).is_file():
                content = cell_value(meta.read_text("utf-8", "replace").strip())
                files[str(at(content, "toolUseId"))] = file
        return files

    def work(self, call_id: str, key: str) -> Iterator[Event]:
        file, read = self.files.get(key), self.transcript.read
        if file and read:
            self.waiting.discard(call_id)
            if file not in self.done:
                self.done.add(file)
                yield from subagents_work(self.with_theirs(read(file)))

    def with_theirs(self, lines: Iterable[Json]) -> Iterator[Event]:
        for line in lines:
            yield from self.around(line, event_of(line))

    def around(self, line: Json, event: Event) -> Iterator[Event]:
        """An event, and the work of any subagent that it starts or ends."""
        content = event.item.get("content") if event.item else None
        parts = content if isinstance(content, list) else ()
        if self.waiting and event.kind != kinds.REPLY:
            for part in parts:
                if (call_id := str(at(part, "tool_use_id"))) in self.waiting:
                    yield from self.work(call_id, str(at(line, "toolUseResult", "agentId")))
                    if call_id in self.waiting and not part.get("is_error"):
                        yield Event(kinds.UNSEEN, detail=kinds.NO_FILE)
                    self.waiting.discard(call_id)
        yield event
        if event.kind == kinds.REPLY:
            for part in parts:
                if isinstance(part, dict) and part.get("name") in DELEGATIONS:
                    self.waiting.add(call_id := str(part.get("id")))
                    yield from self.work(call_id, call_id)


def with_listing(earlier: Listing | None, attachment: Json) -> Listing:
    """The skills after a further listing. One that had no room for its description has a name."""
    lines = str(attachment.get("content") or "").split("\n")
    names = attachment.get("names")
    skills: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        name, _, description = line.removeprefix("- ").partition(": ")
        is_named = name in names if isinstance(names, list) else " " not in name
        if line.startswith("- ") and is_named and name not in skills:
            current = skills[name] = [description]
        else:
            current.append(line)
    kept = dict(earlier or ()) if attachment.get("isInitial") is False else {}
    return tuple(
        {**kept, **{name: "\n".join(text).strip() for name, text in skills.items()}}.items()
    )


def events(lines: Iterable[Json], transcript: Transcript) -> Iterator[Event]:
    subagents = Subagents(transcript)
    turn_of: dict[str, int] = {}  # for each line's uuid
    turn, has_parents = -1, False
    for line in lines:
        uuid, parent = line.get("uuid"), line.get("parentUuid")
        uuid, parent = uuid and str(uuid), parent and str(parent)
        if uuid in turn_of:  # After a compaction, earlier lines may be written again.
            yield Event(kinds.COPY)
            continue
        event = event_of(line)
        if line.get("isSidechain") or line.get("parent_tool_use_id"):
            subagents.waiting.clear()  # Earlier versions keep a subagent's lines among the others.
            yield from subagents_work([event])
        elif event.kind == kinds.REQUEST:
            transcript.session = str(first_of(line, "sessionId", "session_id") or "")
            # After a rewind, the next request has an earlier line for its parent.
            is_first = has_parents and "parentUuid" in line and parent is None
            follows = -1 if is_first else turn_of.get(parent or "", kinds.PREVIOUS)
            turn += 1
            yield event._replace(detail=uuid or "", follows=follows)
        elif event.kind == kinds.REPLY or subagents.waiting:
            yield from subagents.around(line, event)
        else:
            yield event
        if (
            not event.item
            and at(line, "attachment", "type") == "skill_listing"
            and not line.get("isSidechain")
        ):
            transcript.skills = with_listing(transcript.skills, line["attachment"])
        has_parents = has_parents or bool(parent)
        if uuid:  # A note of the client goes with its parent, which may be in a turn long past.
            turn_of[uuid] = turn if event.item else turn_of.get(parent or "", turn)
    if subagents.waiting and transcript.read:
        yield Event(kinds.UNSEEN, detail=kinds.NO_FILE)


FORMAT = TranscriptFormat(claims, events)
