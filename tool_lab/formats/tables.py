"""The one step that turns any file into records, or says what to do with a format that we lack."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cli import InputError, brief
from runfiles import Json
from tool_lab.core.wording import listing
from tool_lab.formats.columns import Record, RoleNames, column_key
from tool_lab.formats.files import ZIP, ReadOptions, Source, as_source, read_bytes, suffix
from tool_lab.formats.json_text import is_json, json_values
from tool_lab.formats.replies import TURNS, is_exchange
from tool_lab.formats.text_tables import delimited_records, is_markdown, markdown_records

OPENAPI = (
    "an OpenAPI document, which is not read here; write each operation's operationId and summary "
    'as {"NAME": "description"}, or run catalog.py on the MCP server that wraps the API'
)
INSPECT = (
    "a log of inspect, which is not read here; take its samples as JSON Lines: "
    "`inspect log dump FILE | jq -c '.samples[] | {id, messages, answer: .target}'`"
)
SIGNS = {  # What only such a file has, and what to say.
    r"""(?:^|")(?:openapi|swagger)"?: ?["']?[23]\.""": OPENAPI,
    r'"(?:resourceLogs|resource_logs)"': (
        "OpenTelemetry's log events, where its spans are needed; trace the run again with "
        "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only"
    ),
    r'[",](?:htmlPath|bookmarked)[",]': (
        "Langfuse's table of traces, which lacks the calls; export its observations instead"
    ),
    r'"simulations": ?\[': "a result file of tau2-bench, which score_episodes.py reads",
    r'"eval": ?\{\s*"(?:eval_id|run_id|task|created)"': INSPECT,
}


def refuse_foreign(value: object, where: str) -> None:
    """Stops at a document whose tags or paths would otherwise pass for tools."""
    if (
        isinstance(value, dict)
        and {"openapi", "swagger"} & value.keys()
        and (isinstance(value.get("paths", value.get("info")), dict))
    ):
        raise InputError(f"{where}: {OPENAPI}")


@contextlib.contextmanager
def naming_the_format(file: object) -> Iterator[None]:
    """If a file cannot be read and is of such a format, that is the cause to tell."""
    try:
        yield
    except InputError as error:
        if isinstance(file, Source) and type(error) is InputError:
            for sign, message in SIGNS.items():
                if message not in str(error) and re.search(sign, file.text, re.M):
                    raise InputError(f"{error}. It looks like {message}") from None
        raise


YAML_START = re.compile(r"---\n|%YAML|(?:- )?[\w-]+:(?: .*)?\n(?:- )?[\w-]+:\s")


class Workbook(NamedTuple):
    path: Path
    data: bytes
    digest: str


class Table(NamedTuple):
    path: Path
    digest: str
    records: list[Record]
    kind: str  # for the line that says how the file was read
    opening: Source | None = None  # enough of its text to tell its format
    remark: str = ""  # what else the reader has to tell


def is_rudecide(fields: Json) -> bool:
    return "state" in fields and isinstance(fields.get("question"), dict)


def open_file(path: Path, options: ReadOptions) -> Source | Workbook:
    data, digest = read_bytes(path)
    if data.startswith(ZIP) and (suffix(path) == ".eval" or b"_journal/start.json" in data):
        raise InputError(f"{path}: {INSPECT}")
    if data.startswith(ZIP):
        return Workbook(path, bytes(data), digest)
    return as_source(path, data, digest, options.encoding)


def read_table(path: Path, options: ReadOptions, expected: RoleNames) -> Table:
    with naming_the_format(file := open_file(path, options)):
        return table_of(file, options, expected)


def table_of(
    file: Source | Workbook,
    options: ReadOptions,
    expected: RoleNames,
    *,
    is_whole: Callable[[Json], bool] = is_rudecide,
) -> Table:
    """A file's records. `expected` tells a header from titles, and rows from other lists.

    `is_whole` knows an object that is one record, and no wrapper around a list of them.
    """
    expected = [set(map(column_key, names)) for names in expected]
    if isinstance(file, Workbook):
        from tool_lab.formats.workbooks import workbook_records  # XML is slow to import.

        records, sheet = workbook_records(file.path, file.data, expected, options.sheet)
        return Table(file.path, file.digest, records, f"sheet {brief(sheet)}")
    if is_json(file):
        kind, parsed = "JSON", json_records(file, expected, is_whole)
    elif suffix(file.path) in (".yaml", ".yml") or is_yaml(file):
        raise InputError(
            f"{file.path}: YAML, which is not read here; convert it to JSON, for example with "
            "`yq -o=json`, so that each row or tool is one object in a list"
        )
    elif is_markdown(file):
        kind, parsed = "a Markdown table", markdown_records(file, expected)
    else:
        kind, parsed = "a table", delimited_records(file, expected)
    return Table(file.path, file.digest, list(parsed), kind, file._replace(text=file.text[: 2**16]))


def is_yaml(source: Source) -> bool:
    named_otherwise = suffix(source.path) in (".csv", ".tsv", ".md")
    lines = [line.strip() for line in source.text[:4096].split("\n")]
    text = "\n".join(line for line in lines if line and not line.startswith("#"))
    return not named_otherwise and bool(YAML_START.match(text + "\n"))


def json_records(
    source: Source, expected: RoleNames, is_whole: Callable[[Json], bool]
) -> Iterator[Record]:
    for where, value in json_values(source):
        if isinstance(value, dict) and where == str(source.path):
            is_one_row = suffix(source.path) in (".jsonl", ".ndjson") and (
                roles_in(value, expected) == len(expected)
            )
            value = value if is_one_row or is_whole(value) else unwrapped(value, where, expected)
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{where}, record {number}" if isinstance(value, list) else where
            if not isinstance(item, dict):
                raise InputError(f"{place}: a JSON object is needed here, not {brief(item)}")
            yield Record(place, item)


def roles_in(fields: Json, expected: RoleNames) -> int:
    if is_exchange(fields):
        return len(expected)
    keys = set(map(column_key, fields))
    return sum(not keys.isdisjoint(names) for names in expected)


def object_lists(wrapper: Json, prefix: str = "") -> dict[str, list[Any]]:
    """Each list of objects in a wrapper, at any depth, by its dotted path."""
    lists = {}
    for key, value in wrapper.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            lists[prefix + key] = value
        elif isinstance(value, dict):
            lists.update(object_lists(value, f"{prefix}{key:.200}."))
    return lists


def unwrapped(value: Json, where: str, expected: RoleNames) -> Any:
    """The rows in a file's only object: under one of its keys, by columns, or the object itself."""
    if rows := from_pandas(value, expected) or keyed_rows(value, expected):
        return rows
    lists = object_lists(value)
    roles = {key: roles_in(items[0], expected) for key, items in lists.items()}
    most = max(roles.values(), default=0)
    outer_roles = roles_in(
        {k: v for k, v in value.items() if k not in lists or k in TURNS}, expected
    )
    if is_exchange(value) or not lists or outer_roles > most or outer_roles == len(expected) > most:
        return value
    best = [key for key in lists if roles[key] == most]
    if len(best) > 1:
        raise InputError(
            f"{where}: the rows could be under {listing(best)}; keep one of these lists"
        )
    return lists[best[0]]


def keyed_rows(value: Json, expected: RoleNames) -> list[Json] | None:
    """The rows of {id: row}, {id: messages} or {id: pick}, which may stand under one more key."""
    if not value or roles_in(value, expected):
        return None
    cells = value.values()
    if all(isinstance(row, dict) and roles_in(row, expected) for row in cells):
        return [{"id": key, **row} for key, row in value.items()]
    if len(value) > 1 and all(is_exchange({"messages": messages}) for messages in cells):
        return [{"id": key, "messages": messages} for key, messages in value.items()]
    column = next((name for name in ("prediction", "answer") if name in expected[-1]), None)
    if column and "id" in expected[0] and all(isinstance(c, (str, type(None))) for c in cells):
        return [{"id": key, column: cell} for key, cell in value.items()]
    inner = [cell for cell in cells if isinstance(cell, dict)]
    keyed = [rows for cell in inner if len(rows := keyed_rows(cell, expected) or []) > 1]
    has_lists = any(isinstance(cell, list) for cell in cells)
    return keyed[0] if len(keyed) == 1 and not has_lists else None


def from_pandas(value: Json, expected: RoleNames) -> list[Json] | None:
    """The rows of {"columns": [...], "data": [[...]]}, or of {column: {index: cell}}."""
    names, rows = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(rows, list) and rows and isinstance(rows[0], list):
        return [dict(zip(map(str, names), row)) for row in rows if isinstance(row, list)]
    first = next(iter(value.values()), None)
    if not (isinstance(first, dict) and all(map(str.isdigit, first)) and roles_in(value, expected)):
        return None
    if all(isinstance(cells, dict) and cells.keys() == first.keys() for cells in value.values()):
        return [{"": index, **{name: value[name][index] for name in value}} for index in first]
    return None
