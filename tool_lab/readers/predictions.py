"""A system's picks: from a file, a column of the requests, or a log."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cli import InputError, brief, warn
from runfiles import Json, parse_json
from study import NONE
from tool_lab.core.model import Pick, Row, likeliest, unanswered
from tool_lab.core.text import tidy
from tool_lab.core.values import number
from tool_lab.core.wording import listing, plural
from tool_lab.readers import pick_columns
from tool_lab.readers.columns import Record, column_key, columns_of, find_column, spelled
from tool_lab.readers.ids import join
from tool_lab.readers.json_text import cell_value
from tool_lab.readers.logs import PICK
from tool_lab.readers.names import Names
from tool_lab.readers.options import ReadOptions
from tool_lab.readers.pick_columns import CONFIDENCE_COLUMNS, EITHER, PICK_COLUMNS
from tool_lab.readers.records import Table, read_table
from tool_lab.readers.requests import Requests, as_log


class Layout(NamedTuple):
    """The column of each part of a pick."""

    pick: str | None = None
    confidence: str | None = None
    probabilities: str | None = None
    has_details: bool = False  # Whether `error`, `seconds` and the like are about these picks.


class Predictions(NamedTuple):
    picks: dict[str, Pick]  # by id
    digest: str | None
    summary: str


def read_predictions(
    path: Path, requests: Requests, options: ReadOptions, asked: Layout, id_column: str | None
) -> Predictions:
    """`asked` has the columns that flags name."""
    picks = [asked.pick] if asked.pick else (*PICK_COLUMNS, *EITHER, "probabilities")
    table = read_table(path, options, [[id_column or "id", "id"], picks])
    if table.records:
        table = as_log(table, [asked.pick] if asked.pick else PICK_COLUMNS)
    layout = Layout(PICK) if table.kind == "a log" else file_layout(table, requests, asked)
    records, how = join(table, requests.tasks, requests.identity, id_column)
    found, remarks = picks_in(records, requests.rows, layout, options)
    right = [row.answer == (found[row.id].name,) for row in requests.rows if row.id in found]
    if not asked.pick and column_key(layout.pick or "") in EITHER and right and all(right):
        warn(f"{path}: every {brief(layout.pick)} equals the answer; are these picks, or labels?")
    return Predictions(
        found, table.digest, f"{path}: {'; '.join([remarks[0], how, *remarks[1:]])}."
    )


def file_layout(table: Table, requests: Requests, asked: Layout) -> Layout:
    present = columns_of(table.records)

    def column(name: str | None) -> str | None:
        found = find_column(table.path, present, [name], "rename or remove one") if name else None
        if name and name != "probabilities" and found is None:
            raise InputError(
                f"{table.path}: no column {brief(name)} among {listing(spelled(present))}"
            )
        return found

    probabilities = column("probabilities")
    all_failed = bool(table.records) and all(fields.get("error") for _, fields in table.records)
    pick = column(asked.pick)
    if not pick and not (all_failed and present.keys().isdisjoint(PICK_COLUMNS)):
        pick = pick_columns.pick_column(table, requests, bool(probabilities))
    own = present.get(f"{column_key(pick or '')}_confidence", [None])[0]
    confidence = column(asked.confidence) or own
    confidence = confidence or pick_columns.confidence_column(table, [pick, probabilities])
    return Layout(pick, confidence, probabilities, has_details=True)


def column_predictions(
    name: str, requests: Requests, options: ReadOptions, alone: bool, confidence: str | None = None
) -> Predictions:
    """Its confidence is in NAME_confidence or, if no other system has a column, in `confidence`."""
    present, key = columns_of(requests.records), column_key(name)
    if key not in present:
        others = f", nor a column among {listing(spelled(present))}" if present else ""
        raise InputError(f"--predictions: {brief(name)} is not a file{others}")
    names = [f"{key}_{word}" for word in CONFIDENCE_COLUMNS] + ["confidence"] * alone
    if confidence and column_key(confidence) not in present:
        raise InputError(
            f"--confidence-column: no {brief(confidence)} among {listing(spelled(present))}"
        )
    names = [column_key(confidence)] if confidence else names
    layout = Layout(present[key][0], next((present[n][0] for n in names if n in present), None))
    if not layout.confidence and name != PICK:
        unread = [c for c in spelled(present) if alone or column_key(c).startswith(key)]
        pick_columns.warn_of_unread_confidence(f"--predictions {name}", unread)
    records = {row.id: record for row, record in zip(requests.rows, requests.records)}
    found, remarks = picks_in(records, requests.rows, layout, options)
    return Predictions(found, None, f"The requests: {'; '.join(remarks)}.")


def picks_in(
    records: Mapping[str, Record], rows: Sequence[Row], layout: Layout, options: ReadOptions
) -> tuple[dict[str, Pick], list[str]]:
    names = Names(options, "pick")
    found = {
        row.id: pick
        for row in rows
        if row.id in records and (pick := read_pick(records[row.id], row, layout, names))
    }
    columns = dict(zip(("in", "with confidence in", "with"), layout))
    if layout.pick == PICK:
        parts = ["from the log (the first call after the last user text)"]
    else:
        parts = [f"{role} {brief(column)}" for role, column in columns.items() if column]
    remarks = [" ".join([plural(len(found), "pick"), *parts]), *names.remarks()]
    if reasons := Counter(pick.reason for pick in found.values() if pick.name is None):
        remarks.append(
            f"{sum(reasons.values()):,} unanswered, most for {brief(reasons.most_common(1)[0][0])}"
        )
    return found, remarks


def read_pick(record: Record, row: Row, layout: Layout, names: Names) -> Pick | None:
    """None where the record gives no pick."""
    where, fields = record
    if layout.pick == PICK:
        logged: Pick = fields.get(PICK, unanswered("no reply in the log"))
        return Pick(names.option(logged.name, row.catalog, where)) if logged.name else logged
    raw_name, raw_confidence, raw_chances = (fields.get(key or "?", "") for key in layout[:3])
    measures = details(fields, where) if layout.has_details else {}
    if layout.has_details and fields.get("error") and raw_name in ("", None):
        return Pick(None, reason=str(fields["error"]), **measures)
    name, confidence, chances = "", None, None
    if raw_chances not in ("", None):
        chances = read_probabilities(raw_chances, row, names, where)
        name = likeliest(chances)
    if layout.pick in fields and (raw_name != "" or not chances or "" in names.none_labels):
        name = names.one(raw_name, row.catalog, where)
    if layout.confidence and raw_confidence not in ("", None):
        confidence = number(raw_confidence, where, "confidence")
        if confidence < 0 and column_key(layout.confidence).endswith(CONFIDENCE_COLUMNS[:3]):
            raise InputError(f"{where}: the confidence is negative; if meant, call it 'score'")
    elif chances:
        confidence = chances.get(name, 0.0)
    return Pick(name, confidence, chances, **measures) if name else None


def details(fields: Json, where: str) -> Json:
    """What route.py records beside a pick."""
    found: Json = {}
    for key, kind in (("seconds", float), ("tokens", int)):
        with contextlib.suppress(InputError):  # Another program's column of that name.
            if key in fields:
                found[key] = kind(number(fields[key], where, key))
    shortlist = cell_value(fields.get("shortlist"))
    if isinstance(shortlist, list) and all(isinstance(name, str) for name in shortlist):
        found["shortlist"] = shortlist
    return found


def read_probabilities(value: Any, row: Row, names: Names, where: str) -> dict[str, float]:
    value = cell_value(value)
    value = parse_json(value, where) if isinstance(value, str) else value
    if not isinstance(value, dict) or not value:
        raise InputError(f"{where}: 'probabilities' must be an object of option: probability")
    found: dict[str, float] = {}
    matched = names.matched.copy()  # The summary counts picks, and these are only options.
    for label, raw in value.items():
        name = names.option(tidy(label), row.catalog, where)
        probability = number(raw, where, f"probability of {brief(label)}")
        if not 0 <= probability <= 1 + 1e-6:
            fault = "negative" if probability < 0 else "above 1"
            raise InputError(f"{where}: the probability of {brief(label)} is {fault}: {raw}")
        if name in found and name != NONE:
            raise InputError(f"{where}: the option {brief(name)} has two probabilities; keep one")
        found[name] = found.get(name, 0.0) + probability
    names.matched = matched + Counter(dict((names.matched - matched).most_common(1)))
    return found
