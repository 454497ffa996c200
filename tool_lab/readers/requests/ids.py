"""Which column holds the ids, and which row of the requests a record of another file is about.

Without an `id`, a column whose values all differ is taken if it has a name such as `case_id` or
`uuid`, or is an unnamed index. If another only looks like an id, the run stops, since a join by
position could be wrong. Ids such as 1, 1.0 and 001 are matched.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from cli import InputError, brief, warn
from tool_lab.core.masking import is_masked_copy, masked
from tool_lab.core.types import Task
from tool_lab.core.wording import listing, plural
from tool_lab.formats.columns import (
    Record,
    check_ids,
    columns_of,
    find_column,
    looked_over,
    spelled,
    words_of,
)
from tool_lab.formats.files import scalar
from tool_lab.formats.tables import Table

REQUEST_COLUMNS = ("request", "query", "question", "prompt", "text")
ROW_WORDS = "request|req|row|case|test|test_case|sample|example|query|question|item|custom|record"
ROW_ID = re.compile(rf"({ROW_WORDS}|prompt|eval|task|q)_?(id|no|number|idx|index)|id|uid|uuid")
ROW_INDEX = re.compile(r"|unnamed_\d+|index|idx|no|nr|n|row|number|номер")


class RowIds(NamedTuple):
    """How the rows of the requests are known."""

    column: str | None = None  # None: by their numbers
    rivals: Sequence[str] = ()  # columns that look like ids, where none of them was taken
    others: Collection[str] = ()  # the ids of other tasks, whose records are passed over
    may_be_gone: bool = False  # An agent deletes its old transcripts.


def name_of(column: str) -> str:
    return "_".join(words_of(column))


def identity(records: Sequence[Record], free: Sequence[str]) -> RowIds:
    """Finds the ids of requests with no `id` column, among the columns with no other role."""

    def distinct(column: str) -> int:
        cells = looked_over(records, column)
        return len({cell for cell in cells if isinstance(cell, (str, int, float)) and cell != ""})

    named = [column for column in free if ROW_ID.fullmatch(name_of(column))]
    indexes = [column for column in free if ROW_INDEX.fullmatch(name_of(column))]
    for candidates in (named, indexes):
        if len(whole := [column for column in candidates if distinct(column) == len(records)]) == 1:
            return RowIds(whole[0])
    loose = [column for column in free if words_of(column)[-1:] in (["id"], ["key"], ["uuid"])]
    rivals = dict.fromkeys(named + indexes + loose)
    return RowIds(None, [c for c in rivals if distinct(c) * 10 >= len(records) * 9 or c in named])


def canonical(key: str) -> str:
    """An id as it is after a spreadsheet or pandas has had it.

    >>> canonical("001"), canonical("1.0"), canonical("'-A1")
    ('1', '1', '-a1')
    """
    number = re.fullmatch(r"(\d+)(?:[.,]0+)?", key)
    return number[1].lstrip("0") or "0" if number else key.removeprefix("'").casefold()


def id_column(table: Table, known: RowIds, named: str | None) -> str | None:
    present, remedy = columns_of(table.records), "name the right one with --id-column"
    usual = [column for column in spelled(present) if ROW_ID.fullmatch(name_of(column))]
    known_columns = [] if known.column is None else [known.column]
    # An index of its own, saved by pandas, counts this file's rows and not those of the requests.
    order = (
        [known_columns, ["id"]]
        if known_columns and name_of(known_columns[0])
        else [["id"], known_columns]
    )
    for names in ([named] if named else [], *order, usual):
        if (column := find_column(table.path, present, names, remedy)) is not None:
            return column
    return None


def join(
    table: Table, tasks: Sequence[Task], known: RowIds, named: str | None
) -> tuple[dict[str, Record], str]:
    """The record for each id of the requests that has one, and a remark on how they were joined."""
    column, present = id_column(table, known, named), columns_of(table.records)
    text = next((present[name][0] for name in REQUEST_COLUMNS if name in present), None)
    if column is None and text is None:
        raise InputError(
            f"{table.path}: needs an 'id' column, or --id-column NAME; "
            f"found {listing(spelled(present)) or 'no rows'}"
        )
    if column is None:
        return by_request(table, tasks, str(text)), "joined by the request's text"
    if known.rivals and text is None:  # With the texts, check_requests can tell.
        raise InputError(
            f"{table.path}: its ids could be row numbers, or the {listing(known.rivals)} of the "
            "requests; name their column with --id-column, or give the requests an 'id' column"
        )
    written = [scalar(fields.get(column), where, "the id") for where, fields in table.records]
    requests = {task.id: task.request for task in tasks}
    ids = respelled(written, {*requests, *known.others})
    sides = f"; the ids of the requests are like {listing(requests, 3)}"
    sides += " (row numbers, since they have no id column)" if known.column is None else ""
    gone = set(ids) - requests.keys() if known.may_be_gone and requests.keys() & ids else set()
    if gone:
        warn(f"{table.path}: left out {plural(len(gone), 'row')} whose turns are in no transcript")
    check_ids(str(table.path), ids, {*requests, *known.others, *gone}, sides)
    records = {key: record for key, record in zip(ids, table.records) if key in requests}
    if text:
        check_requests(records, requests, text)
    remark = f"joined by {brief(column) if column else 'the unnamed index'}"
    if changed := [pair for pair in zip(written, ids) if pair[0] != pair[1]]:
        example = " is ".join(map(brief, changed[0]))
        remark += f", {plural(len(changed), 'id')} in another form ({example})"
    return records, remark


def respelled(written: list[str], known: Collection[str]) -> list[str]:
    if all(key in known for key in written):
        return written
    forms = Counter(map(canonical, known))
    spelling = {canonical(key): key for key in known if forms[canonical(key)] == 1}
    return [key if key in known else spelling.get(canonical(key), key) for key in written]


def by_request(table: Table, tasks: Sequence[Task], column: str) -> dict[str, Record]:
    """Joins records to ids by their text. Equal requests are taken in their order."""
    waiting: dict[str, list[str]] = {}
    for task in reversed(tasks):
        waiting.setdefault(task.request.strip(), []).append(task.id)
    for text in list(waiting):  # Our own sheets have the secrets masked.
        waiting.setdefault(masked(text), waiting[text])
    records = {}
    for where, fields in table.records:
        request = scalar(fields.get(column), where, "the request")
        if not waiting.get(request):
            raise InputError(
                f"{where}: no 'id' column, and {brief(request)} is not among the requests that are "
                "left; give both files an 'id' column"
            )
        records[waiting[request].pop()] = Record(where, fields)
    return records


def check_requests(records: dict[str, Record], requests: dict[str, str], column: str) -> None:
    """A record that repeats its request shows whether the ids mean the same rows."""
    texts = {request.strip() for request in requests.values()}
    changed = []
    for key, (where, fields) in records.items():
        if isinstance(fields.get(column), str):
            text, original = scalar(fields[column], where, "the request"), requests[key].strip()
            spaced = " ".join(original.split())
            copies = (" ".join(copy.split()) for copy in (text, text.removeprefix("'")))
            if text and not any(is_masked_copy(copy, spaced) for copy in copies):
                changed.append(where)
                if text in texts:
                    raise InputError(
                        f"{where}: the id {brief(key)} has the request {brief(text)} here, and "
                        f"{brief(original)} in the requests; the files number rows differently"
                    )
    if changed:
        warn(
            f"{changed[0]}: not the text that this id has in the requests ({len(changed):,} in all)"
        )
