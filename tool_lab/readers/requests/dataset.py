"""The requests file, with its catalogs and its answers, read as rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, warn
from tool_lab.core.types import Catalog, Row, Task
from tool_lab.core.wording import plural
from tool_lab.formats.columns import Record, column_key, columns_of, spelled
from tool_lab.formats.files import scalar
from tool_lab.formats.replies import Reply
from tool_lab.formats.tables import Table, is_rudecide, naming_the_format, read_table
from tool_lab.readers.bfcl.files import Question
from tool_lab.readers.conversations.files import read_records
from tool_lab.readers.conversations.logs import (
    EARLIER,
    INSTRUCTIONS,
    LOG,
    LOGGED,
    REPLY,
    TRANSCRIPTS,
    Layout,
    as_log,
    every_turn,
    with_history,
)
from tool_lab.readers.names import Names
from tool_lab.readers.requests import answers
from tool_lab.readers.requests.answers import WrittenAnswer, written_answers
from tool_lab.readers.requests.ids import REQUEST_COLUMNS, RowIds, identity, join
from tool_lab.readers.requests.offered import (
    numbered,
    read_catalogs,
    with_listed_skills,
    with_tools,
)
from tool_lab.readers.requests.roles import (
    SECOND_CHOICES,
    RequestOptions,
    column_names,
    find_columns,
    find_role,
    summary_line,
    warn_of_unused_answers,
)
from tool_lab.readers.requests.rudecide import rudecide_records


class Requests(NamedTuple):
    rows: list[Row]  # in the file's order, unlabelled ones too
    digests: dict[str, str]
    summary: list[str]  # how each file was read
    groups: list[str] | None = None  # the group column, if there is one
    records: Sequence[Record] = ()  # one a row, for predictions that stand in a column
    identity: RowIds = RowIds("id")
    columns: Mapping[str, str] = {}
    questions: Mapping[str, Sequence[Question]] = {}  # for BFCL, to read its runs
    catalog: Catalog | None = None  # that of --catalog
    unlabelled_tasks: Sequence[Task] = ()  # as a router sees them, if an answer brought in a skill
    tested_skill: str = ""  # the one that a trigger set is about

    @property
    def tasks(self) -> list[Task]:
        return [row.task for row in self.rows]


def read_requests(path: Path, spec: RequestOptions, catalog: Catalog | None = None) -> Requests:
    """The rows of a file of requests. A `catalog` stands in place of those that flags name."""
    expected = [column_names(role, spec) for role in ("request", "answer")]
    return requests_in(read_records(path, spec.options, expected), spec, catalog)


def requests_in(table: Table, spec: RequestOptions, catalog: Catalog | None) -> Requests:
    with naming_the_format(table.opening):
        table, others = flat_table(table, spec)
        if table.kind == TRANSCRIPTS and catalog is None and not spec.catalogs:
            with_listed_skills(table.records)
        if table.kind == LOG and "request" in spec.columns:  # Its messages are now the request.
            spec = spec._replace(columns={**spec.columns, "request": "request"})
        records, columns = table.records, find_columns(table, spec)
        with_history(table, columns["request"])
    taken = {*columns.values(), *spec.reserved}
    known = RowIds(columns["id"]) if "id" in columns else None
    known = known or identity(records, [c for c in spelled(columns_of(records)) if c not in taken])
    known = known._replace(others=others, may_be_gone=table.kind == TRANSCRIPTS)
    with naming_the_format(table.opening):
        tasks = bare_tasks(records, columns["request"], known.column)
    digests, summary = {"dataset": table.digest}, []
    answer_column = REPLY if LOGGED in spec.labels else columns.get("answer")
    cells = written_answers(records, answer_column)
    for number, name in enumerate([name for name in spec.labels if name != LOGGED], 1):
        cells, digests[numbered("labels", number)], line = with_labels(
            Path(name), cells, tasks, known, spec
        )
        summary.append(line)
    unlabelled: list[Task] = []
    if spec.catalogs and catalog is None:
        catalog, shown, catalog_digests, lines = read_catalogs(
            spec, (cells if spec.with_answers else [])
        )
        digests.update(catalog_digests)
        summary += lines
        if shown is not catalog:
            copies = [Record(where, copy(fields)) for where, fields in records]
            unlabelled = with_tools(tasks, copies, columns, shown, spec._replace(catalogs=()))
    tasks = with_tools(tasks, records, columns, catalog, spec)
    names = Names(spec.options, "answer")
    if spec.with_answers:
        # Any folder of transcripts has turns that were interrupted, and so show no answer.
        is_lenient = spec.skip_unlabelled or (table.kind == TRANSCRIPTS and LOGGED in spec.labels)
        rows = answers.labelled_rows(tasks, cells, names, spec.skill, strict=not is_lenient)
        answers.warn_of_conflicts([row for row in rows if row.answer and not spec.is_audit])
    else:
        rows = [Row(task, ()) for task in tasks]
    groups = read_groups(records, columns["group"]) if "group" in columns else None
    first = summary_line(table, rows, columns, known=known, spec=spec, remarks=names.remarks())
    return Requests(
        rows=rows,
        digests=digests,
        summary=[first, *summary],
        groups=groups,
        records=records,
        identity=known,
        columns=columns,
        questions={},
        catalog=catalog,
        unlabelled_tasks=unlabelled,
        tested_skill=answers.tested_skill(rows, cells, names, spec.skill),
    )


def log_layout(spec: RequestOptions) -> Layout:
    named = spec.columns.get("request")
    plain = [named] if named else REQUEST_COLUMNS
    return Layout(plain, named, bool(spec.catalogs), SECOND_CHOICES["request"])


def flat_table(table: Table, spec: RequestOptions) -> tuple[Table, set[str]]:
    """RuDecide's rows and logs as flat records, and the ids of any other tasks in the file."""
    if not table.records:
        raise InputError(
            f"{table.path}: no usable rows; a header and at least one request are needed"
        )
    if is_rudecide(table.records[0].fields):
        records, ids = rudecide_records(table, spec.tasks, spec.options)
        return table._replace(records=records, kind="RuDecide's format"), ids
    if spec.tasks:
        raise InputError(
            f"{table.path}: --task suits RuDecide and BFCL data, and this file is neither"
        )
    table = as_log(table, log_layout(spec))
    if spec.options.every_turn:
        table = every_turn(table, spec.columns.get("id"), spec.columns.get("group"))
    return table, set()


def bare_tasks(records: Sequence[Record], request: str, id_column: str | None) -> list[Task]:
    """Each row's id and request, before its tools are known."""
    tasks, nothing = [], Catalog()
    places: dict[str, str] = {}
    for number, (where, fields) in enumerate(records, 1):
        for column in (request, id_column):
            if column is not None and column not in fields:
                raise InputError(f"{where}: no {brief(column)} here, unlike in other rows")
        key = str(number) if id_column is None else scalar(fields[id_column], where, "the id")
        if not key:
            raise InputError(f"{where}: the id is empty; fill it in, or remove the id column")
        if key in places:
            raise InputError(f"{where}: the id {brief(key)} is repeated (first at {places[key]})")
        places[key] = where
        text = scalar(fields[request], where, "the request")
        tasks.append(
            Task(key, text, nothing, fields.pop(EARLIER, ()), fields.pop(INSTRUCTIONS, ""))
        )
    if empty := [task.id for task in tasks if not task.request]:
        warn(f"{places[empty[0]]}: the request is empty in {len(empty):,} of {len(tasks):,} rows")
    return tasks


def with_labels(
    path: Path,
    cells: list[WrittenAnswer],
    tasks: Sequence[Task],
    known: RowIds,
    spec: RequestOptions,
) -> tuple[list[WrittenAnswer], str, str]:
    """The answers of --labels FILE over the rows' own, the file's digest, and its summary."""
    table = read_table(path, spec.options, [["id"], column_names("answer", spec)])
    is_here = column_key(spec.columns.get("answer", "")) in columns_of(table.records)
    column = find_role(table, "answer", spec if is_here else spec._replace(columns={}), needed=True)
    warn_of_unused_answers(table, [column], spec)
    records, how = join(table, tasks, known, spec.columns.get("id"))
    written = dict(zip(records, written_answers(records.values(), column)))
    given = {key: cell for key, cell in written.items() if cell.value != ""}
    line = f"{table.path}: {plural(len(given), 'answer')} in {brief(column)}, {how}"
    pairs = [
        (cell.value, given[task.id].value)
        for task, cell in zip(tasks, cells)
        if task.id in given and not isinstance(cell.value, Reply)
    ]
    if changed := sum(old not in ("", new) for old, new in pairs):
        line += f"; {changed:,} replace another answer of the requests"
    return [given.get(task.id, cell) for task, cell in zip(tasks, cells)], table.digest, line + "."


def read_groups(records: Sequence[Record], column: str) -> list[str]:
    groups = [
        "" if fields.get(column) is None else scalar(fields[column], where, "the group")
        for where, fields in records
    ]
    if "" in groups:
        warn(f"{groups.count('')} rows have an empty {brief(column)}; they count as one group")
    return groups
