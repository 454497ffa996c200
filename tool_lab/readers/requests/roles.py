"""Which column of the requests plays each role, and the line that tells the user so."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, warn
from tool_lab.core.types import Row
from tool_lab.core.wording import listing, plural
from tool_lab.formats.columns import column_key, columns_of, find_column, spelled, words_of
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.tables import Table
from tool_lab.readers.conversations.logs import (
    EARLIER,
    INSTRUCTIONS,
    LISTING,
    LOG,
    LOGGED,
    REPLY,
    TRANSCRIPTS,
)
from tool_lab.readers.requests.answers import ANSWER_COLUMNS, TRIGGER
from tool_lab.readers.requests.ids import REQUEST_COLUMNS, RowIds

COLUMNS = {
    "request": REQUEST_COLUMNS,
    "answer": ANSWER_COLUMNS,
    "id": ("id",),
    "group": ("catalog", "group"),
    "tools": ("tools",),
}
SECOND_CHOICES: dict[str, Sequence[str]] = {  # These count only where no column above is there.
    "request": "input utterance message user_message user_input user_query запрос".split(),
    "answer": (
        *(TRIGGER, "intent", "ground_truth", "gold", "expected_tools", "expected_skill"),
        *("expected_intent", "expected_function", "correct_tool", "tool_name", "ответ"),
        *("expected_call", "expectedcall"),
    ),
}
ANSWER_NAME = re.compile(
    r"(expect\w{0,4}|gold(en)?|true|correct|right|target|ideal|desired|should|ground_truth|gt)"
    r"(_to)?_(call|use|trigger|(tool|skill|function|intent|route|label|answer|action|call)s?)(_\w+)?"
    r"|answers|labels|target|truth|expect|golden|skill"
)


class RequestOptions(NamedTuple):
    """What the flags say about the requests."""

    options: ReadOptions = ReadOptions()
    catalogs: Sequence[tuple[str, Path]] = ()  # a name or "", and a file or folder
    columns: Mapping[str, str] = {}  # role -> column
    tasks: Sequence[str] = ()
    reserved: Collection[str] = ()  # Columns that hold predictions, and so have no role.
    labels: Sequence[str] = ()  # files, or `logged`
    skill: str | None = None
    prefer_catalog: bool = False
    skip_unlabelled: bool = False
    with_answers: bool = True  # For a router, the answers are not even read.
    is_audit: bool = False  # Then no row needs an answer, and conflicts are the caller's to tell.


def column_names(role: str, spec: RequestOptions) -> Sequence[str]:
    return [spec.columns[role]] if role in spec.columns else usual_names(role)


def usual_names(role: str) -> Sequence[str]:
    return (*COLUMNS[role], *SECOND_CHOICES.get(role, ()))


def find_role(table: Table, role: str, spec: RequestOptions, *, needed: bool) -> str | None:
    present, remedy = columns_of(table.records), f"name the right one with --{role}-column"
    taken = set(map(column_key, [*spec.columns.values(), *spec.reserved]))
    choices = [COLUMNS[role], SECOND_CHOICES.get(role, ())]
    choices = [tuple(name for name in names if name not in taken) for names in choices]
    if role in spec.columns:
        choices = [(spec.columns[role],)]
    elif role == "answer" and TRIGGER in present and spec.skill:
        choices = [(TRIGGER,)]
    for names in choices:
        if (column := find_column(table.path, present, names, remedy)) is not None:
            return column
    if needed or role in spec.columns:
        if role == "answer" and not spec.labels:
            remedy += ", or give --labels FILE" + (
                " or --labels logged" if REPLY in spelled(present) else ""
            )
        elif role == "request" and table.kind == LOG:
            remedy = "it holds replies alone, so give it as --predictions, beside its requests"
        others = listing(
            [c for c in spelled(present) if c not in (REPLY, EARLIER, INSTRUCTIONS, LISTING)]
        )
        raise InputError(
            f"{table.path}: no {role} column ({listing(choices[0])}) among "
            f"{others or 'no rows'}; {remedy}"
        )
    return None


def find_columns(table: Table, spec: RequestOptions) -> dict[str, str]:
    if LOGGED in spec.labels and not any(REPLY in fields for _, fields in table.records):
        raise InputError(f"{table.path}: --labels logged needs a log with the model's replies")
    own_answers = spec.with_answers and LOGGED not in spec.labels
    columns = {}
    for role in COLUMNS:
        if role == "answer" and not own_answers:
            with contextlib.suppress(InputError):  # It is not read, but has no other role.
                columns[role] = find_role(table, role, spec, needed=False)
        elif role == "answer" and spec.labels:  # The flag may be about the file of labels.
            is_here = column_key(spec.columns.get(role, "")) in columns_of(table.records)
            rest = {k: v for k, v in spec.columns.items() if k != role or is_here}
            columns[role] = find_role(table, role, spec._replace(columns=rest), needed=False)
        else:
            is_needed = role == "request" or (role == "answer" and not spec.is_audit)
            columns[role] = find_role(table, role, spec, needed=is_needed)
    if spec.with_answers:
        warn_of_unused_answers(table, columns.values(), spec)
    return {role: column for role, column in columns.items() if column is not None}


def warn_of_unused_answers(
    table: Table, used: Collection[str | None], spec: RequestOptions
) -> None:
    taken = {*(column_key(column) for column in used if column), *map(column_key, spec.reserved)}
    names = usual_names("answer")
    unused = [
        spellings[0]
        for key, spellings in columns_of(table.records).items()
        if key not in taken
        and (key in names or ANSWER_NAME.fullmatch("_".join(words_of(spellings[0]))))
    ]
    if unused:
        warn(
            f"{table.path}: {listing(unused, 4)} looks like answers and was not read; "
            "if it holds them, name it with --answer-column",
            "note" if "answer" in spec.columns else "warning",
        )


def summary_line(
    table: Table,
    rows: Sequence[Row],
    columns: Mapping[str, str],
    *,
    known: RowIds,
    spec: RequestOptions,
    remarks: list[str],
) -> str:
    roles = {role: brief(column) for role, column in columns.items()}
    roles["id"] = "the row's number" if known.column is None else brief(known.column or "(unnamed)")
    if table.kind == TRANSCRIPTS:
        roles.update(request="each user turn", id="its line", group="its file")
        roles.update({"tools": "its own listing of skills"} if "tools" in roles else {})
        remarks = [table.remark, *remarks]
    elif table.kind == LOG:
        roles["request"] = "each user turn" if spec.options.every_turn else "the last user text"
    elif table.kind.startswith("RuDecide"):
        roles.update(request="'state'", tools="'criteria'")
    if LOGGED in spec.labels:
        roles["answer"] = "the logged call"
    if not spec.with_answers:
        roles.pop("answer", None)
    elif not spec.is_audit and (skipped := sum(not row.answer for row in rows)):
        remarks = [*remarks, f"{plural(skipped, 'unlabelled row')} left out, with any predictions"]
    taken = ", ".join(f"{role} from {column}" for role, column in roles.items())
    return (
        f"{table.path}: {plural(len(rows), 'row')} in {table.kind}; {'; '.join([taken, *remarks])}."
    )
