"""An agent's transcripts as a table, with a record for each of the user's turns.

The file is read once, as a stream. A record keeps the request and the names of the calls after it,
and only the place of the messages before it.
"""

from __future__ import annotations

import contextlib
import gzip
import hashlib
import json
import re
import zlib
from bisect import bisect
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import IO, NamedTuple, cast

from cli import InputError, progress, warn
from runfiles import Json, sha256
from tool_lab.clients.forks import side_by_side
from tool_lab.core.requests import RECENT, History, shown
from tool_lab.core.types import Call, Message
from tool_lab.core.wording import plural
from tool_lab.formats.columns import Record, RoleNames
from tool_lab.formats.files import ReadOptions, files_under, folder_digest, suffix
from tool_lab.formats.messages import messages_of
from tool_lab.formats.replies import Reply, ending_fault
from tool_lab.formats.tables import Table, read_table
from tool_lab.formats.values import at
from tool_lab.readers.conversations import agents
from tool_lab.readers.conversations.agents import Event, adapter_for, as_pick
from tool_lab.readers.conversations.logs import EARLIER, NO_REPLY, REPLY, TRANSCRIPTS

Adapter = Callable[[Json], Event]
MAX_LINE = 2**26  # A line may hold a screenshot or two.
decode = json.JSONDecoder().raw_decode


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb", 2**16) as file:
            yield cast("IO[bytes]", file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: not a whole gzip file ({error}); pack it again") from None


def lines_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.readline, MAX_LINE), b"")


def value_of(line: bytes) -> Json | None:
    """A line's object, an empty one for a blank line, or None if it is damaged."""
    try:
        value, end = decode(text := line.decode().lstrip("\ufeff \t"))
    except (ValueError, RecursionError):
        return {} if line.isspace() else None
    return value if isinstance(value, dict) and not text[end:].strip() else None


def adapter_of(path: Path) -> Adapter | None:
    """The adapter for a file that begins as a transcript does. A pipe cannot be looked into."""
    if not path.is_file():
        return None
    with contextlib.suppress(InputError), opened(path) as file:
        start = file.readline(2**20)
        if len(start) == 2**20 and not re.match(rb'[^[]{0,4096}?"type"', start):
            return None  # A large document on one line, which would take long to parse.
        file.seek(0)
        for value in map(value_of, islice(lines_of(file), 1000)):
            if value is None or (value and "type" not in value):
                break
            if adapter := adapter_for(value):
                return adapter
    return None


def messages_at(path: Path, adapter: Adapter, spans: Sequence[tuple[int, int]]) -> list[Message]:
    """The messages between each two positions of a file."""
    messages: list[Message] = []
    with opened(path) as file:
        for start, end in spans:
            file.seek(start)
            lines = lines_of(file)
            while file.tell() < end:
                if (value := value_of(next(lines, b""))) is None:
                    raise InputError(f"{path}: it was rewritten during the run; work on a copy")
                if item := adapter(value).item:
                    messages += messages_of(item, str(path))
    return messages


WINDOW = 2**21  # The earlier turns go back so many bytes of the file, and by one turn at least.
KEPT_TEXT = 300
FAULTS = {agents.INTERRUPTED: "the user interrupted it", agents.FAILED: "an error of the API"}


class Turn:
    """A reply, as far as it has come. Of its text, the latest is kept."""

    def __init__(self, fields: Json | None = None) -> None:
        self.fields = fields  # those of the request's record, if the user made one
        self.text = self.unread = self.failure = ""
        self.calls: list[Call] = []

    def add(self, item: Json, where: str) -> None:
        # Codex records no endings, and always closes a reply with a text.
        ending = "tool_use" if "call_id" in item else item.get("stop_reason")
        for text, calls, unread in agents.reply_parts(item, where):
            self.calls += calls
            self.text, self.unread = text.strip() or self.text, self.unread or unread
            self.failure = ending_fault(ending) if ending else ""

    def reply(self, failure: str) -> Reply:
        if not (self.text or self.calls or self.unread or failure or self.failure):
            return NO_REPLY
        said = Message("assistant", self.text[:KEPT_TEXT], tuple(self.calls), unread=self.unread)
        return Reply((said,), failure or self.failure)


class Conversation:
    """Gathers the records of one file."""

    def __init__(self, path: Path, name: str, adapter: Adapter) -> None:
        self.path, self.name, self.adapter = path, name, adapter
        self.skipped: Counter[str] = Counter()
        self.cut_line = 0  # the number of a last line that is not whole
        self.where = str(path)
        self.records: list[Record] = []
        self.turn = Turn()
        self.hashed, self.position, self.session = hashlib.sha256(), 0, ""
        self.starts: deque[int] = deque()  # where the turns within the window begin
        self.opening: tuple[int, int] | None = None  # the place of all before the first request
        self.recent: deque[str] = deque(maxlen=RECENT)
        self.has_messages = self.is_side_chain = False

    def read(self) -> None:
        damaged = 0
        with opened(self.path) as file:
            for number, line in enumerate(lines_of(file), 1):
                if len(line) == MAX_LINE:
                    limit = f"the limit is {MAX_LINE >> 20} MiB a line"
                    raise InputError(f"{self.path}, line {number}: too long; {limit}")
                value = value_of(line)
                if damaged and value != {}:
                    raise InputError(
                        f"{self.path}, line {damaged}: not a JSON object; mend or delete it"
                    )
                if value is None:
                    damaged = number
                elif value:
                    self.take(value, number)
                self.hashed.update(line)
                self.position += len(line)
        self.cut_line = damaged
        self.end_turn("the transcript is cut off" if damaged else "")

    def take(self, line: Json, number: int) -> None:
        if line.get("type") == "session_meta" and not self.session:
            self.session = str(at(line, "payload", "id") or "")
            self.is_side_chain = agents.is_subagents(line)
        kind, item = agents.Event(agents.SIDE_CHAIN) if self.is_side_chain else self.adapter(line)
        if kind == agents.REPLY and item:
            self.turn.add(item, self.where)
            if self.turn.fields is None:
                self.skipped["replies to no request"] += 1
        elif kind == agents.REQUEST and item:
            self.begin_turn(line, item["content"][-1]["text"], f"{self.where}, line {number}")
        else:
            self.skipped[kind] += 1
            if kind == agents.SUMMARY:  # It stands for all before it.
                self.starts = deque([self.position])
            elif kind in agents.ENDS_A_TURN:
                self.end_turn(FAULTS.get(kind, ""))
            elif kind == agents.FAILED:  # A later try may still succeed.
                self.turn.failure = FAULTS[kind]
        self.has_messages = self.has_messages or item is not None

    def begin_turn(self, line: Json, request: str, where: str) -> None:
        self.end_turn()
        fields: Json = {"id": self.id_of(line, request), "request": request, "group": self.name}
        while len(self.starts) > 1 and self.position - self.starts[0] > WINDOW:
            self.starts.popleft()
        self.opening = self.opening or (0, self.starts[0] if self.starts else self.position)
        if self.has_messages:
            spans = self.opening, (self.starts[0] if self.starts else self.position, self.position)
            load = partial(messages_at, self.path, self.adapter, spans)
            fields[EARLIER] = History(load, self.hashed.hexdigest(), self.recent)
        self.starts.append(self.position)
        self.recent.append(shown("user", request))
        self.records.append(Record(where, fields))
        self.turn = Turn(fields)

    def id_of(self, line: Json, request: str) -> str:
        """An id that depends on nothing after this line, and not on the file's name."""
        line_id = str(line.get("uuid") or len(self.records) + 1)
        if len(line_id) >= 32:
            return line_id
        check = sha256(request.encode("utf-8", "surrogatepass"))[:6]
        return f"{line.get('sessionId') or self.session or self.name}:{line_id}:{check}"

    def end_turn(self, failure: str = "") -> None:
        turn, self.turn = self.turn, Turn()
        if turn.fields is not None:
            turn.fields[REPLY] = turn.reply(failure)
        if turn.text or turn.calls:
            picks = [as_pick(call, lambda _: ()) for call in turn.calls]
            self.recent.append(shown("assistant", turn.text, picks))

    def digest(self) -> str:
        return (
            sha256(self.path.read_bytes()) if self.path.suffix == ".gz" else self.hashed.hexdigest()
        )


WORTH_A_FORK = 2**25  # bytes


def candidates(path: Path) -> Sequence[Path]:
    if not path.is_dir():
        return [path]
    return [file for file in files_under(path) if suffix(file) in (".jsonl", ".ndjson")]


def holds_transcripts(path: Path) -> bool:
    return any(map(adapter_of, candidates(path)))


class FileRead(NamedTuple):
    name: str
    digest: str
    records: list[Record]
    skipped: Counter[str]
    cut_line: int


def read_files(files: Sequence[tuple[Path, Adapter]], root: Path) -> list[FileRead]:
    done = []
    for file, adapter in progress(files, "reading transcripts"):
        conversation = Conversation(file, file.relative_to(root).as_posix(), adapter)
        conversation.read()
        done.append(
            FileRead(
                conversation.name,
                conversation.digest(),
                conversation.records,
                conversation.skipped,
                conversation.cut_line,
            )
        )
    return done


def read_in_two(files: Sequence[tuple[Path, Adapter]], root: Path) -> list[FileRead]:
    """Reads the files in order. A second process takes the later half of many."""
    ends = list(accumulate(file.stat().st_size for file, _ in files))
    half = bisect(ends, ends[-1] * 0.55)  # The second has to hand its records over, too.
    parts = (partial(read_files, part, root) for part in (files[:half], files[half:]))
    first, second = side_by_side(
        next(parts), next(parts), pays=half > 0 and ends[-1] > WORTH_A_FORK
    )
    return first + second


def read_transcripts(path: Path) -> Table:
    adapters = {file: adapter_of(file) for file in candidates(path)}
    root = path if path.is_dir() else path.parent
    files = read_in_two([(file, adapter) for file, adapter in adapters.items() if adapter], root)
    skipped: Counter[str] = Counter()
    records: dict[str, Record] = {}
    for file in files:
        skipped.update(file.skipped)
        if file.cut_line:
            where = f"{root / file.name}, line {file.cut_line}"
            warn(f"{where}: cut off, as by an agent that is still running, and left out")
        for record in file.records:  # A resumed conversation may begin with a copy.
            first = records.setdefault(record.fields["id"], record)
            if first.fields["request"] != record.fields["request"]:
                raise InputError(f"{record.where}: another request has its uuid, at {first.where}")
            skipped["copies of a turn"] += first is not record
    if others := [file for file, adapter in adapters.items() if not adapter]:
        warn(f"{others[0]}: no transcript, and left out ({plural(len(others), 'file')} in all)")
    counts = ", ".join(f"{kind} ({count:,})" for kind, count in (+skipped).most_common(30))
    remark = f"{plural(len(files), 'file')}, skipping {counts or 'nothing'}"
    if not records:
        raise InputError(f"{path}: no turn of a user in {remark}")
    digests = {Path(file.name): file.digest for file in files}
    digest = folder_digest(digests) if path.is_dir() else files[0].digest
    return Table(path, digest, list(records.values()), TRANSCRIPTS, remark=remark)


def read_records(path: Path, options: ReadOptions, expected: RoleNames) -> Table:
    """Any file of rows, or transcripts."""
    return (
        read_transcripts(path) if holds_transcripts(path) else read_table(path, options, expected)
    )
