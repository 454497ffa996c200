"""The requests file, in RuDecide's format or as flat records, read as rows."""

from __future__ import annotations

import difflib
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import study
from cli import InputError, brief, progress, warn
from runfiles import parse_json
from study import NONE, Row
from tool_lab.bfcl.files import Question
from tool_lab.core.text import Source, read_source, scalar
from tool_lab.core.wording import listing
from tool_lab.readers.catalogs import Labels, Reading, as_options, json_tools
from tool_lab.readers.records import Record, columns_of, find_column, folded, read_records

COLUMNS = {
    "request": ("request", "query", "question", "prompt", "text"),
    "answer": ("answer", "tool", "expected", "label", "expected_tool"),
    "id": ("id",),
    "group": ("catalog", "group"),
    "tools": ("tools",),
}


class Requests(NamedTuple):
    rows: list[Row]  # Rows that are offered the same tools share one `options` object.
    digest: str
    groups: list[str] | None = None  # The group column, if there is one.
    records: Sequence[Record] = ()  # One a row, for predictions that stand in a column.
    known_ids: Collection[str] = ()  # Other tasks' too, whose predictions are passed over.
    questions: Mapping[str, Sequence[Question]] = {}  # For BFCL, to read its runs.


def read_requests(
    path: Path,
    catalog: dict[str, str] | None,
    reading: Reading,
    named: Mapping[str, str],
    tasks: Sequence[str],
    reserved: Collection[str],
) -> Requests:
    """`named` gives a column for a role. A `reserved` column holds predictions and has none."""
    source = read_source(path, reading.encoding)
    wanted = {role: [named[role]] if role in named else names for role, names in COLUMNS.items()}
    stream = read_records(source, [wanted["request"], wanted["answer"]])
    first = next(stream, None)
    if first is None:
        raise InputError(f"{path}: no usable rows; a header and at least one request are needed")
    known_ids: set[str] = set()
    if "state" in first.fields and isinstance(first.fields.get("question"), dict):
        records, known_ids = rudecide_records(chain([first], stream), tasks, path)
    elif tasks:
        raise InputError(f"{path}: --task suits RuDecide and BFCL data, and this file is neither")
    else:
        records = [first, *stream]
    columns = find_columns(source, records, named, reserved)
    rows = read_rows(records, columns, catalog, reading)
    if empty := sum(not row.request for row in rows):
        warn(f"{path}: the request is empty in {empty:,} of {len(rows):,} rows")
    groups = read_groups(records, columns["group"]) if "group" in columns else None
    return Requests(rows, source.digest, groups, records, known_ids)


def rudecide_records(
    stream: Iterable[Record], tasks: Sequence[str], path: Path
) -> tuple[list[Record], set[str]]:
    """The chosen tasks' rows as flat records, and the ids of all rows."""
    choices: list[tuple[str, Record]] = []
    ids = set()
    for where, fields in stream:
        question = fields.pop("question", None)
        if not isinstance(question, dict) or "state" not in fields:
            raise InputError(f"{where}: unlike the first row, this one is not in RuDecide's format")
        ids.add(scalar(fields.get("id", ""), where, "the id"))
        if question.get("type", "choice") == "choice":
            criteria = question.get("criteria")
            if not isinstance(criteria, dict):
                raise InputError(f"{where}: 'criteria' must map each option to its text")
            # One copy of each description: rows repeat them, and they are most of the file.
            fields["tools"] = {
                k: sys.intern(v) if type(v) is str else v for k, v in criteria.items()
            }
            fields["request"] = fields.pop("state")
            choices.append((str(fields.get("task", study.TASK)), Record(where, fields)))
    present = dict.fromkeys(task for task, _ in choices)
    chosen = tasks or (list(present) if len(present) == 1 else [study.TASK])
    for task in chosen:
        if task not in present:
            hint = f"; --task can name {listing(present, 20)}" if present else ""
            raise InputError(f"{path}: no usable rows of a choice task {brief(task)}{hint}")
    return [record for task, record in choices if task in chosen], ids


def find_columns(
    source: Source, records: Sequence[Record], named: Mapping[str, str], reserved: Collection[str]
) -> dict[str, str]:
    present = columns_of(records)
    taken = {folded(name) for name in [*named.values(), *reserved]}
    columns = {}
    for role, usual in COLUMNS.items():
        names = [named[role]] if role in named else [name for name in usual if name not in taken]
        remedy = f"name the right one with --{role}-column"
        column = find_column(source, present, names, remedy)
        if column is not None:
            columns[role] = column
        elif role in named or role in ("request", "answer"):
            raise InputError(
                f"{source.path}: no {role} column ({listing(names)}) among "
                f"{listing([keys[0] for keys in present.values()])}; {remedy}"
            )
    return columns


def read_rows(
    records: Sequence[Record],
    columns: Mapping[str, str],
    catalog: dict[str, str] | None,
    reading: Reading,
) -> list[Row]:
    labels = Labels(reading)
    distinct: dict[tuple[str, ...], dict[str, str]] = {}
    rows: list[Row] = []
    places: dict[str, str] = {}
    for number, (where, fields) in enumerate(progress(records, "reading requests"), 1):
        for role in ("request", "answer", "id"):
            if role in columns and columns[role] not in fields:
                raise InputError(f"{where}: no {brief(columns[role])} here, unlike in other rows")
        key = scalar(fields[columns["id"]], where, "the id") if "id" in columns else str(number)
        if not key:
            raise InputError(f"{where}: the id is empty; fill it in, or remove the id column")
        if key in places:
            raise InputError(f"{where}: the id {brief(key)} is repeated (first at {places[key]})")
        places[key] = where
        options = row_options(Record(where, fields), columns.get("tools"), catalog, reading)
        if options is not catalog:
            options = distinct.setdefault((*options, *options.values()), options)
        answer = labels.resolve(fields[columns["answer"]], options, where, "answer")
        if answer != NONE and answer not in options:
            raise InputError(f"{where}: {unknown_answer(answer, options)}")
        request = scalar(fields[columns["request"]], where, "the request")
        rows.append(Row(key, request, options, answer))
    return rows


def row_options(
    record: Record, column: str | None, catalog: dict[str, str] | None, reading: Reading
) -> dict[str, str]:
    """A row's own tools, or else the catalog."""
    where, fields = record
    own = fields.get(column) if column else None
    if own is None or own == "":
        if catalog is None and column not in fields:
            raise InputError(f"{where}: no tools are given; add --catalog, or a 'tools' field")
        return catalog or {}
    if isinstance(own, str):
        names = filter(str.strip, re.split(r"[,;|\n]", own))
        own = parse_json(own, f"{where}, tools") if own[0] in "[{" else list(names)
    options = as_options(json_tools(own, where), reading)
    if catalog:  # A row may list names alone, and leave their descriptions to the catalog.
        return {name: text or catalog.get(name, "") for name, text in options.items()}
    return options


def unknown_answer(answer: str, options: Collection[str]) -> str:
    if not answer:
        return (
            "the answer is empty, which could mean no tool or not yet labelled; "
            "write none, or add --none-label '' if empty means no tool"
        )
    spellings = {name.casefold()[:200]: name for name in [*options, NONE]}
    nearest = difflib.get_close_matches(answer.casefold()[:200], spellings, 1, 0.5)
    hint = f"did you mean {brief(spellings[nearest[0]])}? " if nearest else ""
    return (
        f"the answer {brief(answer)} is not among the tools on offer; {hint}"
        f"{'If' if hint else 'if'} it means no tool, add --none-label {brief(answer)}"
    )


def read_groups(records: Sequence[Record], column: str) -> list[str]:
    groups = [
        "" if fields.get(column) is None else scalar(fields[column], where, "the group")
        for where, fields in records
    ]
    if "" in groups:
        warn(f"{groups.count('')} rows have an empty {brief(column)}; they count as one group")
    return groups
