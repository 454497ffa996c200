"""Which columns of a file hold a system's picks and their confidences."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from cli import InputError, brief, warn
from tool_lab.core.tool_names import CLIENT_PREFIX
from tool_lab.core.wording import listing
from tool_lab.formats.columns import (
    column_key,
    columns_of,
    find_column,
    looked_over,
    only_one,
    spelled,
    words_of,
)
from tool_lab.formats.tables import Table
from tool_lab.readers.requests.dataset import Requests
from tool_lab.readers.requests.ids import REQUEST_COLUMNS

PICK_COLUMNS = ("prediction", "predicted", "predicted_tool", "pred", "pick", "choice")
EITHER = ("tool", "label", "answer", "intent", "skill", "route", "tool_name", "function")
CONFIDENCE_COLUMNS = ("confidence", "probability", "prob", "score")
PICK_WORD = re.compile(r"pred(ict\w*|s)?|pick(ed)?|choice|chosen|selected|routed|guess|called")
OUTPUT_WORD = re.compile(r"output|response|result|actual|got|reply|call|calls")
TRUTH_WORD = re.compile(r"expected|gold|golden|true|truth|target|correct|reference|ideal|gt")
CONFIDENCE_WORD = re.compile(
    r"conf(idence)?|(log)?prob\w*|scores?|certainty|sim(ilarity)?|p|margin"
)
REMEDY = "name the picks' column with --pick-column NAME"


class PickColumns(NamedTuple):
    """The column of each part of a pick."""

    pick: str | None = None
    confidence: str | None = None
    probabilities: str | None = None
    has_details: bool = False  # Whether `error`, `seconds` and the like are about these picks.


def has_word(column: str, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, words_of(column)))


def holds_names(table: Table, column: str, names: Collection[str]) -> bool:
    cells = looked_over(table.records[:200], column)
    texts = [cell.casefold() for cell in cells if isinstance(cell, str) and cell]
    hits = sum(text in names or bool(CLIENT_PREFIX.match(text)) for text in texts)
    return hits * 4 > len(texts)


def pick_column(table: Table, requests: Requests, *, has_probabilities: bool) -> str | None:
    present = columns_of(table.records)
    if methods := [key[:-8] for key in present if key.endswith("_outcome") and key[:-8] in present]:
        raise InputError(
            f"{table.path}: the rows.csv of an earlier run, with its 'answer' and the picks of "
            f"{listing(methods)}; {REMEDY}"
        )
    catalogs = {row.task.catalog for row in requests.rows}
    names = {"none", *(name.casefold() for catalog in catalogs for name in catalog.tools)}
    beside = {"id", "tools", "shortlist", "further_calls", "asked", *REQUEST_COLUMNS}
    free = [c for c in spelled(present) if column_key(c) not in beside]
    free = [c for c in free if not has_word(c, CONFIDENCE_WORD) and not has_word(c, TRUTH_WORD)]
    named = [c for c in free if column_key(c) in PICK_COLUMNS]
    named += [
        c
        for c in free
        if column_key(c) not in PICK_COLUMNS
        and has_word(c, PICK_WORD)
        and holds_names(table, c, names)
    ]
    if named or has_probabilities:
        return only_one(table.path, named, REMEDY)
    either = [c for c in free if column_key(c) in EITHER]
    rivals = [
        c
        for c in free
        if column_key(c) not in EITHER
        and (holds_names(table, c, names) or has_word(c, PICK_WORD) or is_output(table, c))
    ]
    column = only_one(table.path, either + rivals, REMEDY)
    if column is None or not (
        either or has_word(column, PICK_WORD) or has_word(column, OUTPUT_WORD)
    ):
        raise InputError(
            f"{table.path}: needs rows with an 'id' and a 'prediction' or 'probabilities'; found "
            f"{listing(spelled(present)) or 'no rows'}; {REMEDY}"
        )
    is_copy = not present.keys().isdisjoint(REQUEST_COLUMNS) and column_key(column) == column_key(
        requests.columns.get("answer", "")
    )
    if is_copy or table.digest in requests.digests.values():
        raise InputError(
            f"{table.path}: this looks like the requests or their labels, where {brief(column)} is "
            f"the answer and no pick; give the router's own file, or {REMEDY}"
        )
    return column


def is_output(table: Table, column: str) -> bool:
    cells = looked_over(table.records[:200], column)
    is_text = any(
        isinstance(cell, (dict, list)) or re.search(r"[^\W\d]", str(cell or "")) for cell in cells
    )
    return has_word(column, OUTPUT_WORD) and is_text


def confidence_column(table: Table, used: Sequence[str | None]) -> str | None:
    """The column of confidences. One that only looks like it may be a distance, so is unread."""
    present = columns_of(table.records)
    for name in CONFIDENCE_COLUMNS:
        if column := find_column(table.path, present, [name], "rename or remove one"):
            return column
    warn_of_unread_confidence(str(table.path), [c for c in spelled(present) if c not in used])
    return None


def warn_of_unread_confidence(where: str, columns: Sequence[str]) -> None:
    if alike := [column for column in columns if has_word(column, CONFIDENCE_WORD)]:
        warn(
            f"{where}: {listing(alike, 4)} looks like a confidence and was not read; "
            "name it with --confidence-column to fit a threshold on it"
        )


def file_layout(table: Table, requests: Requests, from_flags: PickColumns) -> PickColumns:
    present = columns_of(table.records)

    def column(name: str | None) -> str | None:
        spelling = (
            find_column(table.path, present, [name], "rename or remove one") if name else None
        )
        if name and name != "probabilities" and spelling is None:
            raise InputError(
                f"{table.path}: no column {brief(name)} among {listing(spelled(present))}"
            )
        return spelling

    probabilities = column("probabilities")
    all_failed = bool(table.records) and all(fields.get("error") for _, fields in table.records)
    pick = column(from_flags.pick)
    if not pick and not (all_failed and present.keys().isdisjoint(PICK_COLUMNS)):
        pick = pick_column(table, requests, has_probabilities=bool(probabilities))
    beside_pick = present.get(f"{column_key(pick or '')}_confidence", [None])[0]
    confidence = column(from_flags.confidence) or beside_pick
    confidence = confidence or confidence_column(table, [pick, probabilities])
    return PickColumns(pick, confidence, probabilities, has_details=True)
