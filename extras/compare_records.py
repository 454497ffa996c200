"""The first release's names for tool_lab/readers/records.py."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from tool_lab.core.text import Source
from tool_lab.readers import columns as new
from tool_lab.readers.columns import Record as Record
from tool_lab.readers.columns import columns_of as columns_of
from tool_lab.readers.options import ReadOptions
from tool_lab.readers.records import table_of

folded = new.column_key


def read_records(source: Source, expected: Sequence[Collection[str]]) -> Iterator[Record]:
    return iter(table_of(source, ReadOptions(), expected).records)


def find_column(
    source: Source, columns: dict[str, list[str]], names: Sequence[str], remedy: str
) -> str | None:
    return new.find_column(source.path, columns, names, remedy)
