"""Rows of cells as records under their header, and the columns that play each role."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from cli import InputError, brief, progress, warn
from tool_lab.core.wording import listing, plural
from tool_lab.formats.files import tidy

Columns = dict[str, list[str]]  # a column's key -> its spellings


class Record(NamedTuple):
    where: str
    fields: dict[str, Any]


class BadCell(str):
    """A workbook's cell that has no real value. It is empty to whatever only looks it over."""

    fault: str


class GuardedFields(dict[str, Any]):
    """A record with such a cell, which stops the run when it is asked for by its column."""

    def __getitem__(self, column: str) -> Any:
        if isinstance(cell := super().__getitem__(column), BadCell):
            raise InputError(cell.fault)
        return cell

    def get(self, column: str, default: Any = None) -> Any:
        return self[column] if column in self else default  # noqa: SIM401

    def pop(self, column: str, default: Any = None) -> Any:
        self.get(column)
        return super().pop(column, default)


def looked_over(records: Iterable[Record], column: str) -> Iterator[Any]:
    """A column's cells, to tell what the column is for. That is no use of them."""
    return (dict.get(fields, column) for _, fields in records)


@lru_cache(maxsize=4096)
def column_key(column: str) -> str:
    """A column's name in a form that `Tool Name`, `tool-name` and `tool_name` share."""
    return re.sub(r"[\s_-]+", "_", tidy(column).casefold())


def words_of(column: str) -> list[str]:
    """
    >>> words_of("predictedTool (v2)")
    ['predicted', 'tool', 'v2']
    """
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).casefold())


def columns_of(records: Sequence[Record]) -> Columns:
    spellings: Columns = {}
    for column in dict.fromkeys(chain.from_iterable([record.fields for record in records])):
        spellings.setdefault(column_key(column), []).append(column)
    return spellings


def spelled(columns: Columns) -> list[str]:
    return [column for spellings in columns.values() for column in spellings]


def find_column(path: Path, columns: Columns, names: Sequence[str], remedy: str) -> str | None:
    """The one column that has any of these names."""
    return only_one(path, [c for name in names for c in columns.get(column_key(name), [])], remedy)


def only_one(path: Path, columns: Sequence[str], remedy: str) -> str | None:
    if len(columns) > 1:
        listed = " and ".join(brief(column.strip()) for column in columns[:10])
        raise InputError(f"{path}: the columns {listed} could mean the same; {remedy}")
    return columns[0] if columns else None


def check_ids(where: str, ids: Sequence[str], known: Collection[str], hint: str = "") -> None:
    uses = Counter(ids)
    faults = {"repeated": [key for key, count in uses.items() if count > 1]}
    faults["unknown"] = [key for key in uses if key not in known]
    if parts := [f"{fault} ids {listing(keys)}" for fault, keys in faults.items() if keys]:
        raise InputError(f"{where}: {'; '.join(parts)}; each id of the data may stand once{hint}")


Grid = list[tuple[int, list[str]]]  # each row that is not blank, with the line that it starts on
RoleNames = Sequence[Collection[str]]  # for each role, the column keys that it may have
HeaderClaim = tuple[int, bool, bool, int, int]
TITLE_ROWS = 50
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_CELLS = 20_000_000  # Empty ones count too: they take memory, and no room in the file.
COMMENT = re.compile(r"#+(\s|$)|//|##")
PLAIN_COMMENT = ("#", "//")


def width(cells: Sequence[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1]), 0)


def is_comment(cells: Sequence[str]) -> bool:
    """A lone `#` before other cells heads a column of numbers."""
    return bool(COMMENT.match(cells[0])) and not (cells[0] == "#" and width(cells) > 1)


def header_claim(grid: Grid, expected: RoleNames) -> HeaderClaim | None:
    """The best claim of a row to be the header: most roles, several cells, then the earliest.

    Title rows may stand above it, but no rows of its own table: it would be data, and they lost.
    """
    claims: list[HeaderClaim] = []
    above: list[tuple[int, int, int]] = []  # line, width, roles
    for line, cells in [row for row in grid if not is_comment(row[1])][: TITLE_ROWS + 1]:
        names = {column_key(cell) for cell in cells if len(cell) < 200} - {""}
        roles, size = sum(not names.isdisjoint(wanted) for wanted in expected), width(cells)
        alike = [row for row in above if row[1] >= size]
        touching = [row for row in alike if row[0] >= line - 2]
        if roles == len(expected):
            is_data = len(touching) > 1 or any(row[2] and row[0] == line - 1 for row in touching)
        else:
            is_data = bool(alike if size > 1 else [row for row in touching if row[0] == line - 1])
        if not is_data:
            claims.append((roles, not cells[0].startswith("#"), len(names) > 1, -line, len(names)))
        if not cells[0].startswith("#"):
            above.append((line, size, roles))
    return max(claims, default=None)


def header_line(fit: HeaderClaim) -> int:
    return -fit[3]


def grid_records(grid: Grid, start: int, place: str, remedy: str) -> Iterator[Record]:
    """The records under the header at `start`. `remedy` is for a row with too many cells."""
    rows = (row for row in grid if row[0] >= start)
    header = next(rows, (start, [""]))[1]
    header = header[: width(header)]
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{place} {start}: {len(header):,} columns; the limit is {MAX_COLUMNS:,}")
    names, size = list(map(column_key, header)), len(header)
    # A repeated name keeps both columns, so that find_column can say that it is ambiguous.
    uses: defaultdict[str, Iterator[int]] = defaultdict(count)
    keys = [name + " " * min(2, next(uses[name])) for name in header]
    comments, doubtful = [], []
    room = MAX_CELLS
    for line, cells in progress(rows, "reading rows"):
        if cells[0].startswith(PLAIN_COMMENT):
            if len(cells) != size or (width(cells) == 1 < size and is_comment(cells)):
                comments.append(line)
                continue
            if is_comment(cells):
                doubtful.append(line)
        if len(cells) != size:
            if any(cells[size:]):
                raise InputError(
                    f"{place} {line}: {len(cells)} cells under {size} column names; {remedy}"
                )
            if (room := room - max(0, size - len(cells))) < 0:
                raise InputError(
                    f"{place} {line}: the short rows lack over {MAX_CELLS:,} cells under "
                    f"{size:,} column names; remove the columns that are not needed"
                )
            cells = cells + [""] * (size - len(cells))
        if cells[0] == header[0] and list(map(column_key, cells[:size])) == names:
            continue  # The header again, where two files were joined.
        yield Record(f"{place} {line}", dict(zip(keys, cells)))
    if comments:
        warn(
            f"{place} {comments[0]}: left out as a comment ({plural(len(comments), 'line')} in all)"
        )
    if doubtful:
        warn(
            f"{place} {doubtful[0]}: starts like a comment, but fills the columns and was read as "
            f"a row ({plural(len(doubtful), 'line')} in all); delete it if it is none"
        )
