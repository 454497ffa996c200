"""Flat records from CSV, TSV or JSON, and the columns that play each role."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from cli import InputError, brief, progress
from study import MAX_LINE
from tool_lab.core.text import Source, is_json, json_values, tidy

DELIMITERS = ",;\t|"
TITLE_ROWS = 50
WRAPPERS = ("data", "rows", "records", "items", "requests", "examples", "predictions")


class Record(NamedTuple):
    where: str
    fields: dict[str, Any]


def folded(column: str) -> str:
    """`Tool Name`, `tool-name` and `tool_name` are one column name."""
    return re.sub(r"[\s_-]+", "_", tidy(column).casefold())


def read_records(source: Source, expected: Sequence[Collection[str]]) -> Iterator[Record]:
    """A table's header is its first row to hold one name from each of the `expected` sets."""
    if is_json(source):
        return json_records(source)
    return table_records(source, [{folded(name) for name in names} for names in expected])


def json_records(source: Source) -> Iterator[Record]:
    for where, value in json_values(source):
        if isinstance(value, dict) and where == str(source.path):
            value = next((value[k] for k in WRAPPERS if isinstance(value.get(k), list)), value)
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{where}, record {number}" if isinstance(value, list) else where
            if not isinstance(item, dict):
                raise InputError(f"{place}: a JSON object is needed here, not {brief(item)}")
            yield Record(place, item)


def table_records(source: Source, expected: Sequence[set[str]]) -> Iterator[Record]:
    delimiter, header_line = find_header(source, expected)
    lines = (row for row in table_rows(source, delimiter) if row[0] >= header_line)
    _, header = next(lines)
    while not header[-1]:
        header.pop()
    names = [folded(name) for name in header]
    # A repeated name keeps both columns, so that find_column can say that it is ambiguous.
    keys = [name + " " * header[:number].count(name) for number, name in enumerate(header)]
    for line, cells in progress(lines, source.path.name):
        where = f"{source.path}, line {line}"
        if any(cells[len(header) :]):
            raise InputError(
                f"{where}: {len(cells)} cells under {len(header)} column names; "
                f"put double quotes around a text that holds {delimiter!r}"
            )
        if cells[0] == header[0] and list(map(folded, cells[: len(names)])) == names:
            continue  # The header again, where two files were joined.
        yield Record(where, dict(zip(keys, cells + [""] * (len(header) - len(cells)))))


def find_header(source: Source, expected: Sequence[set[str]]) -> tuple[str, int]:
    """The delimiter and line of the row that fits best: most roles, most cells, then earliest."""
    candidates = []
    sample = source.text[: 2**20]
    csv.field_size_limit(MAX_LINE)
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
        for cells in islice(filter(any, reader), TITLE_ROWS + 1):
            names = {folded(cell) for cell in cells if len(cell) < 200} - {""}
            roles = sum(bool(names & wanted) for wanted in expected)
            start = reader.line_num - sum(cell.count("\n") for cell in cells)
            if names:
                candidates.append((roles, len(names) > 1, -start, len(names), delimiter))
    if not candidates:
        raise InputError(f"{source.path}: no header row; put the column names on the first line")
    _, _, line, _, delimiter = max(candidates)
    return delimiter, -line


def table_rows(source: Source, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it starts on."""
    text = source.text
    after_quote = rf" +(?=[{delimiter}\n]|\Z)"
    if re.search('"' + after_quote, text):  # The csv module allows no space there.
        text = re.sub(rf'("[^"]*")(?:{after_quote})?', r"\1", text)
    try:
        return iter(split_rows(source, text, delimiter, quoted=True))
    except InputError:
        if delimiter != "\t" or len(text) > MAX_LINE:
            raise
        return iter(split_rows(source, source.text, delimiter, quoted=False))  # Much TSV is so.


def split_rows(
    source: Source, text: str, delimiter: str, quoted: bool
) -> list[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    rows, start = [], 1
    try:
        for raw in reader:
            if any(cells := list(map(tidy, raw))):
                rows.append((start, cells))
            start = reader.line_num + 1
    except csv.Error as error:
        cause = 'a quoted cell is not closed where it ends; write a quote inside it as ""'
        if "limit" in str(error):
            cause = f"a cell is too long; the limit is {MAX_LINE:,} characters"
        raise InputError(f"{source.path}, line {start}: {cause}") from None
    return rows


def columns_of(records: Sequence[Record]) -> dict[str, list[str]]:
    """Each column name, folded, with its spellings in these records."""
    spellings: dict[str, list[str]] = {}
    for key in {key: None for record in records for key in record.fields}:
        spellings.setdefault(folded(key), []).append(key)
    return spellings


def find_column(
    source: Source, columns: dict[str, list[str]], names: Sequence[str], remedy: str
) -> str | None:
    """The one column that has any of these names."""
    found = [key for name in names for key in columns.get(folded(name), [])]
    if len(found) > 1:
        listed = " and ".join(brief(key.strip()) for key in found)
        raise InputError(f"{source.path}: the columns {listed} could mean the same; {remedy}")
    return found[0] if found else None
