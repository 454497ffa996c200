"""What lint.py reads: rows that need no answers, and all the tasks of a RuDecide track."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import study
from cli import InputError, brief
from tool_lab.core.types import Catalog, Row, Task
from tool_lab.core.wording import listing, plural
from tool_lab.formats.files import scalar
from tool_lab.formats.tables import Table, is_rudecide
from tool_lab.readers.conversations.files import read_records
from tool_lab.readers.flags import is_bfcl_data, read_data
from tool_lab.readers.requests.dataset import Requests, requests_in
from tool_lab.readers.requests.offered import read_catalogs
from tool_lab.readers.requests.roles import RequestOptions, column_names


class Audited(NamedTuple):
    requests: Requests  # the rows that pick among tools, with how the files were read
    rows: Sequence[Row]  # those and any others
    by_task: dict[str, int]

    @property
    def tool_rows(self) -> Sequence[Row]:
        return self.requests.rows

    @property
    def catalogs(self) -> list[Catalog]:
        offered = [row.task.catalog for row in self.tool_rows] + [self.requests.catalog]
        return list(dict.fromkeys(filter(None, offered)))


def as_text(value: object) -> str:
    return (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    )


def track_rows(table: Table) -> list[tuple[str, Row]]:
    """Each row with its task. Whatever its type, the whole question stands for its tools."""
    rows, no_tools = [], Catalog()
    for number, (where, fields) in enumerate(table.records, 1):
        if not is_rudecide(fields):
            raise InputError(f"{where}: unlike the first row, this one is not in RuDecide's format")
        key, answer = scalar(fields.get("id", number), where, "the id"), fields.get("answer")
        task = Task(key, as_text(fields["state"]), no_tools, (), as_text(fields["question"]))
        row = Row(task, () if answer in (None, "") else (as_text(answer),))
        rows.append((str(fields.get("task", study.TASK)), row))
    return rows


def read_track(table: Table, spec: RequestOptions) -> Audited:
    rows = track_rows(table)
    by_task = Counter(task for task, _ in rows)
    if unknown := set(spec.tasks) - by_task.keys():
        task = min(unknown)
        raise InputError(
            f"{table.path}: no task {brief(task)}; --task can name {listing(by_task, 20)}"
        )
    by_task = Counter({task: by_task[task] for task in spec.tasks or by_task})
    size = f"{plural(sum(by_task.values()), 'row')} of {plural(len(by_task), 'task')}"
    line = f"{table.path}: {size} in RuDecide's format."
    requests = Requests([], {"dataset": table.digest}, [line])
    if study.TASK in by_task:  # The options of the other tasks are no tools.
        requests = requests_in(table, spec._replace(tasks=[study.TASK]), None)
        if len(by_task) > 1:
            rest = [f"Only the rows of {study.TASK} pick among tools.", *requests.summary[1:]]
            requests = requests._replace(summary=[line, *rest])
    return Audited(requests, [row for task, row in rows if task in by_task], dict(by_task))


def read_audited(path: Path | None, spec: RequestOptions) -> Audited:
    if path is None:
        catalog, _, digests, summary = read_catalogs(spec, [])
        return Audited(Requests([], digests, summary, catalog=catalog), [], {})
    if is_bfcl_data(path):
        requests = read_data(path, spec)
        return Audited(requests, requests.rows, dict(Counter(requests.groups or ())))
    table = read_records(path, spec.options, [column_names(r, spec) for r in ("request", "answer")])
    if table.records and is_rudecide(table.records[0].fields):
        return read_track(table, spec)
    requests = requests_in(table, spec, None)
    return Audited(requests, requests.rows, {})
