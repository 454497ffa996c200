"""Tables in text: CSV and its kin, and Markdown. Also cells that a spreadsheet shows as text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from cli import InputError, warn
from study import MAX_LINE
from tool_lab.core.wording import plural
from tool_lab.formats.columns import (
    Grid,
    Record,
    RoleNames,
    grid_records,
    header_claim,
    header_line,
    width,
)
from tool_lab.formats.files import Source, suffix, tidy

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 300


def delimited_records(source: Source, expected: RoleNames) -> Iterator[Record]:
    csv.field_size_limit(MAX_LINE)
    fits = [
        (fit, delimiter)
        for delimiter in DELIMITERS
        if (fit := header_claim(sample(source.text[: 2**20], delimiter), expected))
    ]
    if not fits:
        raise InputError(f"{source.path}: no header row; put the column names on the first line")
    fit, delimiter = max(fits)
    remedy = f"put double quotes around a text that holds {delimiter!r}"
    grid = table_rows(source, delimiter, header_line(fit))
    return grid_records(grid, header_line(fit), f"{source.path}, line", remedy)


def sample(text: str, delimiter: str) -> Grid:
    text = re.sub(r"(?m)^(# |//).*", r"\1", text[:4096]) + text[4096:]  # Their quotes open nothing.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return [
        (max(1, reader.line_num - sum(cell.count("\n") for cell in cells)), list(map(tidy, cells)))
        for cells in islice(filter(any, reader), SAMPLE_ROWS)
        if any(map(tidy, cells))
    ]


def table_rows(source: Source, delimiter: str, start: int) -> Grid:
    """The rows of a delimited file, from the header's line on."""
    text = plain = source.text.split("\n", start - 1)[-1]
    after_quote = rf" +(?=[{delimiter}\n]|\Z)"
    if re.search('"' + after_quote, text):  # The csv module allows no space there.
        text = re.sub(rf'("[^"]*")(?:{after_quote})?', r"\1", text)
    try:
        grid, spans = split_rows(source, text, delimiter, start, quoted=True)
    except InputError:
        if delimiter != "\t" or len(text) > MAX_LINE:
            raise
        return split_rows(source, plain, delimiter, start, quoted=False)[0]  # Much TSV is so.
    lines = text.split("\n") if spans else []
    for first, last in spans:
        if are_rows(
            lines[first - start : last - start + 1], lines[0], delimiter, width(grid[0][1])
        ):
            raise InputError(
                f"{source.path}, lines {first} to {last}: either one quoted cell, or several rows "
                'with a stray quote; write a quote in a row as "" inside a quoted cell, or, if it '
                "is one cell, save the table as .xlsx or JSON Lines"
            )
    return grid


def are_rows(lines: list[str], header: str, delimiter: str, size: int) -> bool:
    """Whether each line inside a quoted cell would be a whole row if the quote were plain text.

    A comma in prose is followed by a space, and a delimiter is not, unless the header's is.
    """
    mark = re.escape(delimiter) + ("" if f"{delimiter} " in header else r"(?![ \"]|$)")
    if delimiter == "\t":
        mark = "\t"
    counts = [len(re.findall(mark, line)) for line in lines if line.strip()]
    return size > 1 and all(count == size - 1 for count in counts)


def split_rows(
    source: Source, text: str, delimiter: str, start: int, *, quoted: bool
) -> tuple[Grid, list[tuple[int, int]]]:
    """The rows, and the first and last line of each row that takes several."""
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    rows, spans, line = [], [], start
    try:
        for raw in reader:
            following = start + reader.line_num
            if any(cells := list(map(tidy, raw))):
                rows.append((line, cells))
                if following > line + 1:
                    spans.append((line, following - 1))
            line = following
    except csv.Error as error:
        cause = 'a quoted cell is not closed where it ends; write a quote inside it as ""'
        if "limit" in str(error):
            cause = f"a cell is too long; the limit is {MAX_LINE:,} characters"
        raise InputError(f"{source.path}, line {line}: {cause}") from None
    return rows, spans


FORMULA = ("=", "+", "-", "@")
# A semicolon or a tab is quoted too: some spreadsheets cut cells there.
NEEDS_QUOTES = re.compile('[",;\t\r\n]')


@lru_cache(maxsize=2**14)  # Most cells are tools' names.
def cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula.

    Quoting is done here because the csv module's differs between Python versions.
    """
    if text.lstrip().startswith(FORMULA):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def unguarded(text: str) -> str:
    """A cell's text without the apostrophe that `cell` put before it."""
    return text[1:] if text[:1] == "'" and text[1:].lstrip().startswith(FORMULA) else text


def line(cells: Sequence[str]) -> bytes:
    return (",".join(cells) + "\n").encode("utf-8", "backslashreplace")


RULE_LINE = re.compile(r"^[-|: \t]{2,}$", re.M)
RULE_CELL = re.compile(r":?-+:?")
CODE = re.compile(r"`[^`]*`")
HTML_COMMENT = re.compile(r"^[ \t]*<!--[\s\S]*?(?:-->|\Z)", re.M)


def is_rule(line: str) -> bool:
    """Whether a line is the one under a Markdown table's header."""
    is_like_one = "|" in line and bool(RULE_LINE.fullmatch(line))
    return is_like_one and all(map(RULE_CELL.fullmatch, markdown_cells(line)))


def is_markdown(source: Source) -> bool:
    """Whether the file has a Markdown table, other than inside a quoted cell."""
    rule = next((m for m in RULE_LINE.finditer(source.text, 0, 2**16) if is_rule(m[0])), None)
    if not rule or suffix(source.path) in (".md", ".markdown"):
        return bool(rule)
    return source.text.count('"', 0, rule.start()) % 2 == 0


def markdown_tables(text: str) -> list[Grid]:
    """Each table's rows. After a gap, a row that is written as the header is goes on with it."""
    lines = HTML_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n")
    tables: list[Grid] = []
    last, has_margin = -2, False  # the last line of a table, and whether its header starts with |
    is_fenced = began_fenced = False
    values: set[tuple[int, str]] = set()  # of that table's rows, each with its column
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""]), 1):
        is_fenced ^= line.lstrip().startswith(("```", "~~~"))
        if is_rule(line):
            last = number
        elif "|" in line or is_rule(following):
            cells, starts_with_bar = markdown_cells(line), line.lstrip().startswith("|")
            is_alike = (
                bool(tables)
                and is_fenced == began_fenced
                and (
                    starts_with_bar
                    or (
                        not has_margin
                        and CODE.sub("", line).count("|") == len(tables[-1][0][1]) - 1 > 0
                    )
                )
            )
            is_next = bool(tables) and last == number - 1
            # A line above a rule is a header, unless it repeats a value of the rows before it.
            is_row = is_next or (is_alike and not values.isdisjoint(enumerate(cells)))
            if is_rule(following) and not is_row and any(cells):
                tables.append([(number, cells)])
                has_margin, began_fenced, values = starts_with_bar, is_fenced, set()
            elif is_next or is_alike:
                tables[-1] += [(number, cells)] if any(cells) else []
                values.update(pair for pair in enumerate(cells) if pair[1])
                last = number
    return tables


def markdown_records(source: Source, expected: RoleNames) -> Iterator[Record]:
    """Every table whose header has the most roles, so a table of notes beside them is left out."""
    tables = markdown_tables(source.text)
    roles = [(header_claim(grid[:1], expected) or (0,))[0] for grid in tables]
    most, left_out = max(roles, default=0), []
    for grid_roles, grid in zip(roles, tables):
        if grid_roles == most:
            place, remedy = f"{source.path}, line", r"write a | inside a cell as \|"
            yield from grid_records(grid, grid[0][0], place, remedy)
        else:
            left_out.append(grid[0][0])
    if left_out:
        count = plural(len(left_out), "table")
        warn(f"{source.path}, line {left_out[0]}: left out, for its other header ({count} in all)")


def without_emphasis(cell: str) -> str:
    mark = "**" if cell.startswith("**") else cell[: len(cell) - len(cell.lstrip("`"))]
    inner = cell[len(mark) : len(cell) - len(mark)]
    return inner if mark and inner and cell.endswith(mark) and mark not in inner else cell


def markdown_cells(line: str) -> list[str]:
    r"""
    >>> markdown_cells(r"| Send it | `a\|b` |")
    ['Send it', 'a|b']
    """
    inner = re.sub(r"\A\||(?<!\\)\|\Z", "", line.strip())
    cells = [tidy(cell).replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]
    return list(map(without_emphasis, cells))
