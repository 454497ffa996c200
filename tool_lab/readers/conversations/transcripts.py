"""An agent's transcripts as events and as messages, whatever their format."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from cli import InputError, progress
from runfiles import Json
from tool_lab.core.types import Message
from tool_lab.formats.files import files_under, folder_digest, suffix
from tool_lab.formats.messages import messages_of
from tool_lab.formats.replies import ending_fault
from tool_lab.readers.conversations import kinds
from tool_lab.readers.conversations.kinds import Event, Transcript, TranscriptFormat
from tool_lab.readers.conversations.lines import Lines, lines_of, opened, opening_lines, value_of
from tool_lab.readers.conversations.registry import formats_of
from tool_lab.readers.conversations.typed import request_in

T = TypeVar("T")
Stretch = tuple[int, int]  # of a file's bytes
FAULTS = {kinds.INTERRUPTED: kinds.INTERRUPTION, kinds.FAILED: "an error of the API"}
CUT_OFF = "the transcript is cut off"
KEPT_RESULT = 2000  # Results are most of a transcript, and only their beginning is ever shown.
UUID_LENGTH = 32


def format_of(path: Path) -> TranscriptFormat | None:
    for line in opening_lines(path, b'"type"'):
        if "type" not in line:
            break
        for known in formats_of(TranscriptFormat):
            if known.claims(line):
                return known
    return None


def candidates(path: Path) -> Sequence[Path]:
    if not path.is_dir():
        return [path]
    return [file for file in files_under(path) if suffix(file) in (".jsonl", ".ndjson")]


def holds_transcripts(path: Path) -> bool:
    return any(map(format_of, candidates(path)))


def transcripts_and_others(path: Path) -> tuple[list[Path], list[Path]]:
    transcripts: list[Path] = []
    others: list[Path] = []
    for file in candidates(path):
        (transcripts if format_of(file) else others).append(file)
    return transcripts, others


class Reading:
    """One pass over a transcript, and over the files of its subagents."""

    def __init__(self, path: Path) -> None:
        self.lines, self.transcript = Lines(path), Transcript(path, self.other_lines)
        self.digests: dict[Path, str] = {}

    def other_lines(self, path: Path) -> Iterator[Json]:
        yield from (lines := Lines(path))
        self.digests[path] = lines.digest()
        if lines.cut_line:
            raise InputError(f"{path}, line {lines.cut_line}: cut off")

    def __iter__(self) -> Iterator[Event]:
        if not (known := format_of(self.lines.path)):
            raise InputError(f"{self.lines.path}: no transcript")
        yield from known.events(self.lines, self.transcript)
        self.digests[self.lines.path] = self.lines.digest()

    def identity(self, request: Event, number: int) -> Hashable:
        """The same for the copies of a turn that a resumed or forked conversation begins with."""
        if len(request.detail) >= UUID_LENGTH:
            return request.detail
        transcript = self.transcript
        family = transcript.family or transcript.session or transcript.path
        return family, request.detail or number, request_in(request)


def spoken(events: Iterable[Event]) -> Iterator[Event]:
    """The events without the slash commands that no model answered."""
    command = None
    for event in events:
        if event.kind == kinds.REQUEST:
            command = event if event.needs_reply else None
            if command:
                continue
        elif command and event.kind == kinds.REPLY:
            yield command
            command = None
        elif event.kind in kinds.ENDS_A_TURN:
            command = None
        yield event


def messages_in(event: Event, where: str) -> list[Message]:
    if event.kind == kinds.UNSEEN:
        return [Message("tool", unread=event.detail)]
    messages = messages_of(event.item, where) if event.item else []
    if event.kind == kinds.SUBAGENT:
        messages = [m._replace(text="") if m.role == "assistant" else m for m in messages]
    return [m for m in messages if m.role != "assistant" or m.text or m.calls or m.unread]


def earlier_messages(
    path: Path, stretches: Sequence[Stretch], left_out: Sequence[Stretch]
) -> list[Message]:
    """What the agent saw in some stretches of a file. It saw nothing of its subagents' work."""

    def lines() -> Iterator[Json]:
        with opened(path) as file:
            for start, end in stretches:
                file.seek(start)
                following = lines_of(file)
                while (position := file.tell()) < end:
                    if (value := value_of(next(following, b""))) is None:
                        raise InputError(f"{path}: it was rewritten during the run; work on a copy")
                    if value and not any(first <= position < last for first, last in left_out):
                        yield value

    if not (known := format_of(path)):
        raise InputError(f"{path}: it was rewritten during the run; work on a copy")
    events = spoken(known.events(lines(), Transcript(path)))
    seen = (event for event in events if event.kind not in (kinds.SUBAGENT, kinds.UNSEEN))
    return [message for event in seen for message in messages_in(event, str(path))]


class WholeTranscript(NamedTuple):
    path: Path
    messages: list[Message]
    failure: str  # why its last reply is not whole
    turns: dict[Hashable, int]  # where each begins among the messages, by its identity
    is_fork: bool
    digests: dict[Path, str]


def whole_transcript(path: Path) -> WholeTranscript:
    """All that was said and done. The calls of a turn that was later rewound really ran."""
    reading, failure = Reading(path), ""
    messages: list[Message] = []
    turns: dict[Hashable, int] = {}
    for event in spoken(reading):
        if event.kind == kinds.REQUEST:
            turns[reading.identity(event, len(turns))] = len(messages)
        elif event.kind == kinds.REPLY and event.item:
            failure = ending_fault(event.item.get("stop_reason") or "stop")
        failure = FAULTS.get(event.kind, failure)
        if event.kind != kinds.SUMMARY:
            messages += [
                message._replace(text=message.text[:KEPT_RESULT])
                if message.role == "tool"
                else message
                for message in messages_in(event, f"{path}, line {reading.lines.number}")
            ]
    failure = CUT_OFF if reading.lines.cut_line else failure
    is_fork = reading.transcript.is_fork
    return WholeTranscript(path, messages, failure, turns, is_fork, reading.digests)


def each_file(
    read: Callable[[Path], T], files: Sequence[Path], *, is_folder: bool
) -> tuple[list[T], list[str]]:
    """What each file gives, and why any is left out. A file by itself is never left out."""
    results, faults = [], []
    for file in progress(files, "reading transcripts"):
        try:
            results.append(read(file))
        except InputError as error:
            if not is_folder:
                raise
            faults.append(str(error))
    return results, faults


def digest_of(path: Path, digests: dict[Path, str]) -> str:
    """That of a folder, or of one file together with its subagents' files."""
    if not path.is_dir() and len(digests) == 1:
        return digests[path]
    root = path if path.is_dir() else path.parent
    return folder_digest({Path(os.path.relpath(file, root)): d for file, d in digests.items()})


def without_copies(transcripts: Sequence[WholeTranscript]) -> Iterator[WholeTranscript]:
    """Each turn once, where files share turns.

    A fork is a conversation of its own from where it parts. A resumed one replaces its beginning.
    """
    originals = {key for whole in transcripts if not whole.is_fork for key in whole.turns}
    longest: dict[Hashable, WholeTranscript] = {}
    for whole in sorted(transcripts, key=lambda whole: len(whole.messages)):
        longest.update(dict.fromkeys([] if whole.is_fork else whole.turns, whole))
    for whole in transcripts:
        starts = [start for key, start in whole.turns.items() if key not in originals]
        if whole.is_fork and starts:
            is_whole = len(starts) == len(whole.turns)
            yield whole if is_whole else whole._replace(messages=whole.messages[starts[0] :])
        elif not whole.is_fork and any(longest[key] is whole for key in whole.turns):
            yield whole
