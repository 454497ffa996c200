"""Transcripts as a table, with a record for each of the user's turns.

A record keeps the request and the names of the calls after it, and only the place of the messages
before it.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter, deque
from collections.abc import Hashable
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from cli import InputError, warn
from runfiles import Json, sha256
from tool_lab.clients.forks import side_by_side
from tool_lab.core.requests import RECENT, History, shown
from tool_lab.core.tool_names import names_a_server
from tool_lab.core.types import Call, Message
from tool_lab.core.wording import plural
from tool_lab.formats.columns import Record
from tool_lab.formats.replies import Reply, ending_fault
from tool_lab.formats.tables import Table
from tool_lab.readers.conversations import kinds
from tool_lab.readers.conversations.kinds import Event
from tool_lab.readers.conversations.logs import EARLIER, LISTING, NO_REPLY, REPLY, TRANSCRIPTS
from tool_lab.readers.conversations.picks import (
    MAY_LOAD,
    SKILL,
    as_picks,
    skill_typed_in,
    skills_loaded_by,
)
from tool_lab.readers.conversations.transcripts import (
    CUT_OFF,
    FAULTS,
    UUID_LENGTH,
    Reading,
    Stretch,
    digest_of,
    each_file,
    earlier_messages,
    messages_in,
    transcripts_and_others,
)
from tool_lab.readers.conversations.typed import request_in

WINDOW = 2**21  # The earlier turns go back so many bytes of the file, and by one turn at least.
KEPT_TEXT = 300
WORTH_A_FORK = 2**25  # bytes
bare_call = lru_cache(maxsize=4096)(Call)  # Many turns call a few tools.


class OpenReply:
    """A reply, as far as it has come. Of its text, the latest is kept."""

    def __init__(self, record: Record | None = None, *, needs_reply: bool = False) -> None:
        self.record, self.needs_reply = record, needs_reply
        self.text = self.unread = self.failure = ""
        self.calls: list[Call] = []
        self.skills: list[str] = []  # those that the agent loaded for itself, and not its subagents

    def add(self, event: Event, where: str) -> None:
        for message in messages_in(event, where):
            self.unread = self.unread or message.unread
            if message.role == "assistant":
                self.text = message.text.strip() or self.text
                for call in message.calls:
                    self.add_call(call, is_own=event.kind == kinds.REPLY)
        if event.kind == kinds.REPLY and (item := event.item):
            self.needs_reply = False
            # Codex records no endings, and always closes a reply with a text.
            ending = "tool_use" if "call_id" in item else item.get("stop_reason")
            if ending or item.get("type") != "reasoning":
                self.failure = ending_fault(ending) if ending else ""

    def add_call(self, call: Call, *, is_own: bool) -> None:
        skills = skills_loaded_by(call) if call.name in MAY_LOAD else ()
        if is_own:
            self.skills += skills
        # The arguments of the agent's own tools can be whole files, and no report shows them.
        self.calls.append(call if skills or names_a_server(call.name) else bare_call(call.name))

    def reply(self, failure: str, loaded: frozenset[str]) -> Reply:
        if not (self.text or self.calls or self.unread or failure or self.failure):
            return NO_REPLY
        said = Message("assistant", self.text[:KEPT_TEXT], tuple(self.calls), unread=self.unread)
        return Reply((said,), failure or self.failure, loaded)


class Turn(NamedTuple):
    start: int  # in the file
    follows: int
    recent: tuple[str, ...]  # the last things that were said before it
    loaded: frozenset[str]  # the skills that were loaded before it


class FileTurns(NamedTuple):
    path: Path
    records: dict[Hashable, Record]  # by the identity of each turn
    is_fork: bool
    skipped: Counter[str]
    cut_line: int
    digests: dict[Path, str]


class Gatherer:
    """Gathers the records of one file."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name, self.reading = path, name, Reading(path)
        self.skipped: Counter[str] = Counter()
        self.records: dict[Hashable, Record] = {}
        self.reply = OpenReply()
        self.identity: Hashable = None  # of the turn that it replies to
        self.turns: list[Turn] = []
        self.starts: deque[int] = deque()  # where the turns within the window begin
        self.opening: Stretch | None = None  # the place of all before the first request
        self.copies: tuple[Stretch, ...] = ()
        self.rewound: tuple[Stretch, ...] = ()
        self.recent: deque[str] = deque(maxlen=RECENT)
        self.has_messages = False
        self.loaded: frozenset[str] = frozenset()

    def read(self) -> FileTurns:
        where, lines = str(self.path), self.reading.lines
        for event in self.reading:
            kind = event.kind
            if kind == kinds.REQUEST:
                self.begin_turn(event)
            elif kind == kinds.REPLY and self.reply.record:
                self.reply.add(event, where)
            else:
                self.pass_over(event, where)
            self.has_messages = self.has_messages or event.item is not None
        self.end_turn(CUT_OFF if lines.cut_line else "")
        is_fork, digests = self.reading.transcript.is_fork, self.reading.digests
        return FileTurns(self.path, self.records, is_fork, self.skipped, lines.cut_line, digests)

    def pass_over(self, event: Event, where: str) -> None:
        kind, lines = event.kind, self.reading.lines
        self.skipped["replies to no request" if kind == kinds.REPLY else kind] += 1
        if kind in (kinds.REPLY, kinds.SUBAGENT, kinds.UNSEEN):
            self.reply.add(event, where)
        elif kind in kinds.ENDS_A_TURN:
            self.end_turn(FAULTS.get(kind, ""))
        elif kind == kinds.LOADED:
            self.loaded |= {event.detail}
        elif kind == kinds.SUMMARY:  # It stands for all before it.
            self.starts = deque([lines.position])
        elif kind == kinds.FAILED:  # A later try may still succeed.
            self.reply.failure = FAULTS[kind]
        elif kind == kinds.COPY:
            is_next = bool(self.copies) and self.copies[-1][1] == lines.position
            start = self.copies[-1][0] if is_next else lines.position
            earlier = self.copies[:-1] if is_next else self.copies
            self.copies = (*earlier, (start, lines.position + lines.length))

    def go_back(self, follows: int, position: int) -> None:
        """Leaves out of the earlier turns all those that do not lead to this one."""
        live, number = set(), follows
        while number >= 0:
            live.add(number)
            number = self.turns[number].follows
        ends = [*(turn.start for turn in self.turns[1:]), position]
        dead = (n for n in range(len(self.turns)) if n not in live)
        self.rewound = tuple((self.turns[n].start, ends[n]) for n in dead)
        self.recent = deque(self.turns[follows + 1].recent, maxlen=RECENT)
        self.loaded = self.turns[follows + 1].loaded
        self.has_messages = bool(live or self.recent or self.turns[0].start)

    def begin_turn(self, event: Event) -> None:
        self.end_turn()
        lines, request = self.reading.lines, request_in(event)
        position, last = lines.position, len(self.turns) - 1
        follows = last if event.follows == kinds.PREVIOUS else event.follows
        if follows != last:
            self.go_back(follows, position)
        self.turns.append(Turn(position, follows, tuple(self.recent), self.loaded))
        fields: Json = {"id": self.id_of(event, request), "request": request, "group": self.name}
        while len(self.starts) > 1 and position - self.starts[0] > WINDOW:
            self.starts.popleft()
        window = self.starts[0] if self.starts else position
        self.opening = self.opening or (0, window)
        if self.has_messages:
            stretches = self.opening, (window, position)
            load = partial(earlier_messages, self.path, stretches, self.copies + self.rewound)
            fields[EARLIER] = History(load, lines.hashed.hexdigest(), self.recent)
        self.starts.append(position)
        record = Record(f"{self.path}, line {lines.number}", fields)
        self.identity = self.reading.identity(event, len(self.records))
        self.reply = OpenReply(record, needs_reply=event.needs_reply)

    def id_of(self, event: Event, request: str) -> str:
        """An id that depends on nothing after this line, and not on the file's name."""
        if len(event.detail) >= UUID_LENGTH:
            return event.detail
        check = sha256(request.encode("utf-8", "surrogatepass"))[:6]
        session = self.reading.transcript.session or self.name
        return f"{session}:{event.detail or len(self.records) + 1}:{check}"

    def end_turn(self, failure: str = "") -> None:
        reply, self.reply = self.reply, OpenReply()
        if reply.needs_reply:
            self.skipped[kinds.COMMAND] += 1
        elif reply.record:
            fields = reply.record.fields
            if typed := skill_typed_in(fields["request"]):
                self.loaded = self.loaded.union(typed)
            fields[REPLY] = reply.reply(failure, self.loaded)
            if (skills := self.reading.transcript.skills) is not None:
                fields[LISTING] = skills
            self.records[self.identity] = reply.record
            self.recent.append(shown("user", fields["request"]))
        if reply.text or reply.calls:
            picks = [as_picks(c, lambda _: ())[0] if c.name == SKILL else c for c in reply.calls]
            self.recent.append(shown("assistant", reply.text, picks))
        if not self.loaded.issuperset(reply.skills):
            self.loaded = self.loaded.union(reply.skills)


def read_in_two(files: list[Path], path: Path) -> tuple[list[FileTurns], list[str]]:
    """Reads the files in order. A second process takes the later half of many."""
    root = path if path.is_dir() else path.parent

    def read(file: Path) -> FileTurns:
        return Gatherer(file, file.relative_to(root).as_posix()).read()

    ends = list(accumulate(file.stat().st_size for file in files))
    half = bisect(ends, ends[-1] * 0.55)  # The second has to hand its records over, too.
    first, second = side_by_side(
        partial(each_file, read, files[:half], is_folder=path.is_dir()),
        partial(each_file, read, files[half:], is_folder=path.is_dir()),
        pays=half > 0 and ends[-1] > WORTH_A_FORK,
    )
    return first[0] + second[0], first[1] + second[1]


def read_turns(path: Path) -> Table:
    transcripts, others = transcripts_and_others(path)
    files, faults = read_in_two(transcripts, path)
    for fault in faults:
        warn(f"{fault}. That file is left out")
    if others:
        warn(f"{others[0]}: no transcript, and left out ({plural(len(others), 'file')} in all)")
    firsts: dict[Hashable, Record] = {}
    for file in sorted(files, key=lambda file: file.is_fork):
        for key, record in file.records.items():
            first = firsts.setdefault(key, record)
            if first.fields["request"] != record.fields["request"]:
                raise InputError(f"{record.where}: another request has its uuid, at {first.where}")
    skipped: Counter[str] = Counter()
    records = []
    for file in files:
        if file.cut_line:
            where = f"{file.path}, line {file.cut_line}"
            warn(f"{where}: cut off, as by an agent that is still running, and left out")
        kept = [record for key, record in file.records.items() if firsts[key] is record]
        skipped.update({**file.skipped, "copies of a turn": len(file.records) - len(kept)})
        records += kept
    counts = ", ".join(f"{kind} ({count:,})" for kind, count in (+skipped).most_common(30))
    remark = f"{plural(len(files), 'file')}, skipping {counts or 'nothing'}"
    if not records:
        raise InputError(f"{path}: no turn of a user in {remark}")
    digests = {name: digest for file in files for name, digest in file.digests.items()}
    return Table(path, digest_of(path, digests), records, TRANSCRIPTS, remark=remark)
