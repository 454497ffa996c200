"""Any file of rows or of conversations, by the reader that its content calls for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from cli import InputError, progress
from runfiles import Json
from tool_lab.formats.columns import Record, RoleNames
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.tables import Table, is_rudecide, naming_the_format, open_file, table_of
from tool_lab.readers.conversations.kinds import Span
from tool_lab.readers.conversations.lines import Lines, opening_lines
from tool_lab.readers.conversations.logs import CONVERSATION, TRACES
from tool_lab.readers.conversations.reader import holds_a_conversation
from tool_lab.readers.conversations.spans import holds_spans, spans_in
from tool_lab.readers.conversations.traces import trace_conversations
from tool_lab.readers.conversations.transcripts import holds_transcripts
from tool_lab.readers.conversations.turns import read_turns


def trace_table(path: Path, spans: Iterator[Span], digest: Callable[[], str]) -> Table:
    conversations = trace_conversations(spans, str(path))
    records = [Record(c.where, {**c.fields, CONVERSATION: c}) for c in conversations]
    return Table(path, digest(), records, TRACES)


def streamed_traces(path: Path) -> Table:
    lines = Lines(path)
    values = progress(lines, "reading spans")
    spans = (span for value in values for span in spans_in(value, f"{path}, line {lines.number}"))
    table = trace_table(path, spans, lines.digest)
    if lines.cut_line:
        raise InputError(f"{path}, line {lines.cut_line}: cut off; mend or delete that line")
    return table


def read_file(
    path: Path, options: ReadOptions, expected: RoleNames, is_whole: Callable[[Json], bool]
) -> Table:
    """A file's records. Those of a trace are its conversations."""
    if any(map(holds_spans, islice(opening_lines(path, b'"trace'), 1))):
        return streamed_traces(path)
    with naming_the_format(file := open_file(path, options)):
        table = table_of(
            file,
            options,
            expected,
            is_whole=lambda value: (
                is_whole(value) or holds_spans(value) or holds_a_conversation(value)
            ),
        )
    if not any(holds_spans(fields) for _, fields in table.records[:50]):
        return table
    spans = (span for where, fields in table.records for span in spans_in(fields, where))
    return trace_table(path, spans, lambda: table.digest)


def read_records(path: Path, options: ReadOptions, expected: RoleNames) -> Table:
    """Any file of rows, or transcripts."""
    if holds_transcripts(path):
        return read_turns(path)
    return read_file(path, options, expected, is_rudecide)
