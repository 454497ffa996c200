"""The sheets of an .xlsx file, as grids. A formula gives its saved result and is never run."""

from __future__ import annotations

import contextlib
import io
import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from cli import InputError, brief
from tool_lab.core.wording import listing
from tool_lab.formats.columns import (
    MAX_CELLS,
    BadCell,
    Grid,
    GuardedFields,
    Record,
    RoleNames,
    column_key,
    grid_records,
    header_claim,
    header_line,
)
from tool_lab.formats.files import tidy

DATE_FORMATS = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)}  # the built-in ones
UNSAVED = "a formula with no saved result; open the workbook in a spreadsheet and save it"


class DoubtedZero(BadCell):
    """A formula's result of 0, which is also what XlsxWriter saves in place of any result."""


def local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**n for n, letter in enumerate(letters[::-1]))


def is_on(element: Element | None, switch: str) -> bool:
    return element is not None and element.get(switch) in ("1", "true")


def unescaped(text: str) -> str:
    r"""
    >>> unescaped("a_x000b_b_x000D_\nc_x005F_x000b_")
    'a\x0bb\nc_x000b_'
    """
    if "_x" in text:
        text = re.sub(r"_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins pairs.
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_of(item: Element) -> str:
    """Plain or formatted text, without the phonetic guides of Japanese."""
    runs = [t for part in item for t in (part if local(part) == "r" else [part]) if local(t) == "t"]
    return unescaped("".join(run.text or "" for run in runs))


def date_styles(lists: Iterable[Element]) -> set[str]:
    """The numbers of the cell styles that show a number as a date or a time."""
    by_name = {local(element): list(element) for element in lists}
    is_date = dict.fromkeys(map(str, DATE_FORMATS), True)
    for form in by_name.get("numFmts", ()):
        code = re.sub(r'"[^"]*"?|\[[^\]]*\]?|[\\_*].', "", form.get("formatCode", ""))
        is_date[form.get("numFmtId", "")] = bool(re.search("[ymdhs]", code, re.I))
    styles = enumerate(by_name.get("cellXfs", ()))
    return {str(n) for n, style in styles if is_date.get(style.get("numFmtId", ""))}


def iso_date(days: float, *, from_1904: bool) -> str:
    """
    >>> [iso_date(days, from_1904=False) for days in (45000, 45000.5, 0.75)]
    ['2023-03-15', '2023-03-15 12:00:00', '18:00:00']
    """
    # Day 60 is the 29 February that 1900 never had.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    moment = start + timedelta(seconds=round(days * 86400))
    return str(moment.time()) if 0 <= days < 1 else str(moment).removesuffix(" 00:00:00")


class CellReader:
    """Reads the cells of one sheet."""

    def __init__(
        self, where: str, shared: list[str], dates: set[str], settings: Mapping[str, Element]
    ) -> None:
        self.where, self.shared, self.dates, self.settings = where, shared, dates, settings
        self.has_result = False  # whether any formula has saved a result other than 0
        self.last_rows: dict[int, int] = {}  # by column, where the latest formula's range ends

    def note_range(self, span: str) -> None:
        """An array formula stands only in the first cell of its range."""
        if corners := re.fullmatch(r"([A-Z]{1,3})\d+:([A-Z]{1,3})(\d{1,7})", span):
            first, last = map(column_number, corners.group(1, 2))
            self.last_rows.update(dict.fromkeys(range(first, last + 1)[:256], int(corners[3])))

    def is_in_range(self, cell: Element) -> bool:
        place = re.fullmatch(r"([A-Z]{1,3})(\d{1,7})", cell.get("r", ""))
        return bool(place and int(place[2]) <= self.last_rows.get(column_number(place[1]), 0))

    def has_real_zeros(self) -> bool:
        """Whether the formulas were ever calculated. Ask when every cell has been read."""
        calculation = self.settings.get("calcPr")
        return self.has_result if calculation is None else not is_on(calculation, "fullCalcOnLoad")

    def bad(self, cell: Element, fault: str, kind: type[BadCell] = BadCell) -> BadCell:
        made = kind()
        made.fault = f"{self.where}, cell {cell.get('r', '?')}: {fault}, or type the value"
        return made

    def text(self, cell: Element) -> str:
        parts, kind = {local(part): part for part in cell}, cell.get("t", "n")
        if "is" in parts:
            return tidy(text_of(parts["is"]))
        value = (parts["v"].text or "") if "v" in parts else ""
        if kind == "e":
            return self.bad(cell, f"the error {value:.20}; mend its formula")
        if "f" in parts:
            self.note_range(parts["f"].get("ref", ""))
        if "f" in parts or (self.last_rows and self.is_in_range(cell)):
            if not value and (kind != "str" or "v" not in parts):
                return self.bad(cell, UNSAVED)
            if value == "0" and kind == "n":
                return self.bad(cell, UNSAVED, DoubtedZero)
            self.has_result = True
        if value and kind == "s":
            return self.shared[int(value)]
        if value and kind == "b":
            return "true" if value == "1" else "false"
        if value and kind == "n" and cell.get("s", "0") in self.dates:
            with contextlib.suppress(OverflowError):
                return iso_date(
                    float(value), from_1904=is_on(self.settings.get("workbookPr"), "date1904")
                )
        return f"{float(value):.15g}" if kind == "n" and "." in value else tidy(unescaped(value))


MAX_UNPACKED = 256 * 2**20
LONGEST_CELL = 32_767
Cells = dict[int, str]  # a row's filled cells, by column
FAULTS = (
    BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ParseError,
    LookupError,
    ValueError,
    OverflowError,
    OSError,
)


def workbook_records(
    path: Path, data: bytes, expected: RoleNames, wanted: str | None
) -> tuple[list[Record], str]:
    """The records of the sheet that has the most of the expected columns, and its name."""
    try:
        grids = dict(sheets(path, ZipFile(io.BytesIO(data)), wanted))
    except FAULTS as error:
        raise InputError(
            f"{path}: an archive, but no whole .xlsx workbook ({brief(error)}); "
            "save the sheet as CSV (UTF-8) or as .xlsx"
        ) from None
    fits = {name: fit for name, grid in grids.items() if (fit := header_claim(grid, expected))}
    most = max(fits.values(), default=(0,))[0]
    best = [name for name, fit in fits.items() if fit[0] == most]
    if not best:
        raise InputError(f"{path}: the workbook is empty")
    if len(best) > 1 and fits[best[0]][0]:
        raise InputError(
            f"{path}: the sheets {listing(best)} could each be meant; add --sheet NAME"
        )
    name = best[0]
    place, remedy = f"{path}, sheet {brief(name)}, row", "give each filled column a name"
    records = grid_records(grids[name], header_line(fits[name]), place, remedy)
    return list(guarded(records, expected)), name


def guarded(records: Iterable[Record], expected: RoleNames) -> Iterator[Record]:
    """The records, with a guard on any bad cell. A formula that was filled down makes no row."""
    for where, fields in records:
        bad = [column for column, cell in fields.items() if isinstance(cell, BadCell)]
        if not bad:
            yield Record(where, fields)
        elif any(fields.values()) or any(column_key(c) in role for c in bad for role in expected):
            yield Record(where, GuardedFields(fields))


def sheets(path: Path, book: ZipFile, wanted: str | None) -> Iterator[tuple[str, Grid]]:
    parts = [part for part in book.infolist() if part.filename.endswith((".xml", ".rels"))]
    if sum(part.file_size for part in parts) > MAX_UNPACKED:
        limit = f"the limit is {MAX_UNPACKED >> 20} MiB"
        raise InputError(f"{path}: too large when unpacked ({limit}); save the sheet as CSV")
    links = list(elements(book, "xl/_rels/workbook.xml.rels", "Relationship"))
    targets = {
        link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))[1:]
        for link in links
    }

    def parts_of(kind: str) -> list[str]:
        return [*{targets[n.get("Id")]: 0 for n in links if n.get("Type", "").endswith(f"/{kind}")}]

    settings = {local(e): e for e in elements(book, "xl/workbook.xml", "workbookPr", "calcPr")}
    shared = [
        tidy(text_of(item))
        for part in parts_of("sharedStrings")[:1]
        for item in elements(book, part, "si")
    ]
    dates = date_styles(
        e for part in parts_of("styles")[:1] for e in elements(book, part, "numFmts", "cellXfs")
    )
    room, read = Room(path), set()
    by_name = {sheet.get("name", ""): sheet for sheet in elements(book, "xl/workbook.xml", "sheet")}
    visible = [
        name for name, sheet in by_name.items() if sheet.get("state", "visible") == "visible"
    ]
    if wanted and wanted not in by_name and len(visible) > 1:
        raise InputError(f"{path}: no sheet {brief(wanted)} among {listing(by_name)}")
    for name in [wanted] if wanted in by_name else visible:
        link = next(value for key, value in by_name[name].items() if key.endswith("}id"))
        if targets[link] in read:  # Many names for one large sheet would multiply the work.
            raise ValueError("two sheets are the same part")
        read.add(targets[link])
        reader = CellReader(f"{path}, sheet {brief(name)}", shared, dates, settings)
        rows = sheet_rows(elements(book, targets[link], "row"), reader)
        yield name, grid_of(rows, room)


def elements(book: ZipFile, part: str, *names: str) -> Iterator[Element]:
    data = book.read(part)
    if b"<!DOCTYPE" in data.replace(b"\0", b""):  # Its entities could unpack without end.
        raise ValueError("it has a DOCTYPE")
    for _, element in iterparse(io.BytesIO(data)):
        if (name := local(element)) in names:
            yield element
            if name in ("row", "si"):
                element.clear()


class Room:
    """What is left of the limits. A small file can name a far cell, or one long text many times."""

    def __init__(self, path: Path) -> None:
        self.path, self.cells, self.characters = path, MAX_CELLS, MAX_UNPACKED

    def take(self, row: Cells) -> None:
        self.cells -= max(row)
        # No spreadsheet makes a longer cell, so such cells get a sixteenth of the room.
        self.characters -= sum(n if n <= LONGEST_CELL else 16 * n for n in map(len, row.values()))
        if self.cells < 0:
            raise InputError(f"{self.path}: over {MAX_CELLS:,} cells; save the sheet as CSV")
        if self.characters < 0:
            raise InputError(
                f"{self.path}: its cells hold too much text (the limit is {MAX_UNPACKED:,} "
                f"characters, or {MAX_UNPACKED // 16:,} in cells of over {LONGEST_CELL:,}); give a "
                "text that many rows repeat, such as the tools, only once"
            )


def sheet_rows(rows: Iterable[Element], reader: CellReader) -> list[tuple[int, Cells]]:
    numbered, line = [], 0
    for row in rows:
        line = int(row.get("r", line + 1))
        filled, column = {}, 0
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")[:3]
            column = column_number(letters) or column + 1
            text = reader.text(cell)
            if column > 0 and (text or isinstance(text, BadCell)):
                filled[column] = text
        if filled:
            numbered.append((line, filled))
    if reader.has_real_zeros():
        for _, cells in numbered:
            cells.update({n: "0" for n, cell in cells.items() if isinstance(cell, DoubtedZero)})
    return numbered


def grid_of(rows: list[tuple[int, Cells]], room: Room) -> Grid:
    margin, grid = min((min(cells) for _, cells in rows), default=1), []
    for line, cells in rows:
        room.take(cells)
        grid.append((line, [cells.get(n, "") for n in range(margin, max(cells) + 1)]))
    return grid
