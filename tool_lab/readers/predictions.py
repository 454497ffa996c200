"""A system's picks in the order of the rows: from a file, a column of the requests, or a log."""

from __future__ import annotations

import contextlib
import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, warn
from runfiles import Json
from study import NONE
from tool_lab.core.tool_names import CLIENT_PREFIX
from tool_lab.core.types import Call, Catalog, Decision, Row, Usage, unanswered
from tool_lab.core.wording import listing, plural
from tool_lab.formats.call_syntax.attempts import is_call_attempt
from tool_lab.formats.call_syntax.decoders import decode
from tool_lab.formats.columns import (
    Record,
    column_key,
    columns_of,
    find_column,
    looked_over,
    only_one,
    spelled,
    words_of,
)
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.picks import EMPTY, read_decision
from tool_lab.formats.replies import reply_in
from tool_lab.formats.tables import Table, naming_the_format
from tool_lab.formats.values import number
from tool_lab.readers.conversations.files import read_records
from tool_lab.readers.conversations.logs import (
    LOG,
    NO_REPLY,
    REPLY,
    TRACES,
    TRANSCRIPTS,
    Layout,
    as_log,
    every_turn,
    judged_turns,
)
from tool_lab.readers.names import Names, could_mean_none
from tool_lab.readers.requests.dataset import Requests
from tool_lab.readers.requests.ids import REQUEST_COLUMNS, join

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


def in_row_order(
    where: str,
    decisions: Mapping[str, Decision],
    rows: Sequence[Row],
    *,
    allow_missing: bool,
    is_logged: bool = False,
) -> list[Decision]:
    """A decision for each row. A row that nobody labelled needs none."""
    missing = [row.task.id for row in rows if row.task.id not in decisions and row.answer]
    if missing and not allow_missing:
        raise InputError(
            f"{where}: the prediction is missing or empty for {len(missing):,} ids: "
            f"{listing(missing)}; add --allow-missing to count them as unanswered "
            "(or --none-label '', if an empty cell means no tool)"
        )
    absent = unanswered("no prediction")
    ordered = [decisions.get(row.task.id, absent) for row in rows]
    unsure = sum(d.confidence is None and d.pick not in (None, NONE) for d in ordered)
    if unsure and any(decision.confidence is not None for decision in ordered):
        warn(f"{where}: {unsure:,} picks have no confidence, and no threshold will change them")
    sums = [math.fsum(d.probabilities.values()) for d in ordered if d.probabilities]
    if off := sum(abs(total - 1) > 0.02 for total in sums):
        warn(f"{where}: the probabilities of {off:,} rows do not sum to 1; they are used as given")
    warn_of_unknown_tools(where, ordered, rows, is_logged=is_logged)
    return ordered


def warn_of_unknown_tools(
    where: str, decisions: Sequence[Decision], rows: Sequence[Row], *, is_logged: bool
) -> None:
    unknown = Counter(
        pick
        for (task, answer), decision in zip(rows, decisions)
        if answer and (pick := decision.pick) and pick != NONE and pick not in task.catalog.tools
    )
    if not unknown:
        return
    commonest = unknown.most_common(5)
    refusals = [name for name, _ in commonest if could_mean_none(name)]
    remedies = [
        f"if {brief(name)} means no tool, add --none-label {brief(name)}" for name in refusals
    ]
    if len(refusals) < len(commonest):
        remedies.append("if a name is a real tool, spell it as the catalog does, or add it there")
        if is_logged:
            remedies.append("--ignore-calls unlisted passes over such calls")
    warn(
        f"{where}: {plural(sum(unknown.values()), 'pick')} not on offer, counted as errors: "
        f"{', '.join(f'{brief(name)} ({count:,})' for name, count in commonest)}; "
        + "; ".join(remedies)
    )


class PickColumns(NamedTuple):
    """The column of each part of a pick."""

    pick: str | None = None
    confidence: str | None = None
    probabilities: str | None = None
    has_details: bool = False  # Whether `error`, `seconds` and the like are about these picks.


class Predictions(NamedTuple):
    decisions: dict[str, Decision]  # by id
    digest: str | None
    summary: str
    is_logged: bool = False


def read_predictions(
    path: Path,
    requests: Requests,
    options: ReadOptions,
    from_flags: PickColumns,
    id_column: str | None,
) -> Predictions:
    """The decisions in a file or a log, joined to the requests."""
    picks = [from_flags.pick] if from_flags.pick else (*PICK_COLUMNS, *EITHER, "probabilities")
    table = read_records(path, options, [[id_column or "id", "id"], picks])
    has_other_turns = table.kind in (TRANSCRIPTS, TRACES)  # Its ids are the program's own.
    with naming_the_format(table.opening):
        if table.records:
            plain = [from_flags.pick] if from_flags.pick else PICK_COLUMNS
            table = as_log(table, Layout(plain, from_flags.pick))
        table = every_turn(table, id_column) if options.every_turn else table
        table = judged_turns(table, requests.tasks) if has_other_turns else table
        is_log = table.kind in (LOG, TRANSCRIPTS)
        layout = PickColumns(REPLY) if is_log else file_layout(table, requests, from_flags)
        records, how = join(table, requests.tasks, requests.identity, id_column)
    decisions, remarks = picks_in(records, requests.rows, layout, options)
    remarks += [table.remark] if table.remark else []
    right = [answer == (decisions[t.id].pick,) for t, answer in requests.rows if t.id in decisions]
    if not from_flags.pick and column_key(layout.pick or "") in EITHER and right and all(right):
        warn(f"{path}: every {brief(layout.pick)} equals the answer; are these picks, or labels?")
    return Predictions(
        decisions, table.digest, f"{path}: {'; '.join([remarks[0], how, *remarks[1:]])}.", is_log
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


def column_predictions(
    name: str,
    requests: Requests,
    options: ReadOptions,
    *,
    alone: bool,
    confidence: str | None = None,
) -> Predictions:
    """The decisions in a column, with NAME_confidence or, for a lone system, `confidence`."""
    present, key = columns_of(requests.records), column_key(name)
    if key not in present:
        others = f", nor a column among {listing(spelled(present))}" if present else ""
        raise InputError(f"--predictions: {brief(name)} is not a file{others}")
    names = [f"{key}_{word}" for word in CONFIDENCE_COLUMNS] + (["confidence"] if alone else [])
    if confidence and column_key(confidence) not in present:
        raise InputError(
            f"--confidence-column: no {brief(confidence)} among {listing(spelled(present))}"
        )
    names = [column_key(confidence)] if confidence else names
    layout = PickColumns(
        present[key][0], next((present[n][0] for n in names if n in present), None)
    )
    if not layout.confidence and name != REPLY:
        unread = [c for c in spelled(present) if alone or column_key(c).startswith(key)]
        warn_of_unread_confidence(f"--predictions {name}", unread)
    records = {row.task.id: record for row, record in zip(requests.rows, requests.records)}
    decisions, remarks = picks_in(records, requests.rows, layout, options)
    return Predictions(decisions, None, f"The requests: {'; '.join(remarks)}.", name == REPLY)


def picks_in(
    records: Mapping[str, Record], rows: Sequence[Row], layout: PickColumns, options: ReadOptions
) -> tuple[dict[str, Decision], list[str]]:
    names = Names(options, "pick")
    decisions = {
        task.id: decision
        for task, _ in rows
        if task.id in records
        and (decision := read_pick(records[task.id], task.catalog, layout, names))
    }
    columns = dict(zip(("in", "with confidence in", "with"), layout))
    if layout.pick == REPLY:
        parts = ["from the log (the first call after the last user text)"]
    else:
        parts = [f"{role} {brief(column)}" for role, column in columns.items() if column]
    remarks = [" ".join([plural(len(decisions), "pick"), *parts]), *names.remarks()]
    if reasons := Counter(d.reason for d in decisions.values() if d.calls is None):
        remarks.append(
            f"{sum(reasons.values()):,} unanswered, most for {brief(reasons.most_common(1)[0][0])}"
        )
    return decisions, remarks


def is_call_text(cell: str, catalog: Catalog) -> bool:
    """Whether a cell holds calls that are not JSON, which are no tool's name either."""
    return cell_value(cell) is cell and is_call_attempt(cell, catalog.tools)


def read_pick(
    record: Record, catalog: Catalog, layout: PickColumns, names: Names
) -> Decision | None:
    """The decision in one record, or None where it gives no pick."""
    where, fields = record
    if layout.pick == REPLY:
        return names.decision(fields.get(REPLY, NO_REPLY), catalog, where)
    pick, confidence, probabilities = [fields.get(key or "?", "") for key in layout[:3]]
    details = details_in(fields, where) if layout.has_details else {}
    if layout.has_details and fields.get("error") and pick in EMPTY:
        return Decision(None, reason=str(fields["error"]), **details)
    if reply := reply_in(cell_value(pick), where):
        return names.decision(reply, catalog, where)
    if isinstance(pick, str) and pick not in catalog.tools and is_call_text(pick, catalog):
        written = decode(", ".join(pick.strip("[]").splitlines()), "prompt").calls
        if not written:
            return unanswered(f"calls that cannot be read: {brief(pick)}")
        pick = [{"name": name, "arguments": arguments} for name, arguments in written]
    calls = None
    if layout.pick in fields and (pick != "" or probabilities in EMPTY or "" in names.none_labels):
        calls = names.calls(pick, catalog, where)
    if calls and layout.has_details and "further_calls" in fields:
        calls += tuple(map(Call, names_in(fields["further_calls"]) or ()))
    if probabilities in EMPTY:
        decision = read_decision(calls, confidence, None, where=where)
    else:
        matched = names.matched.copy()  # The summary counts picks, and these are only options.
        option = partial(names.option, catalog=catalog, where=where)
        decision = read_decision(calls, confidence, probabilities, where=where, option=option)
        names.matched = matched + Counter(dict((names.matched - matched).most_common(1)))
    if not decision or not decision.pick:
        return None
    is_negative = (decision.confidence or 0) < 0
    if is_negative and column_key(layout.confidence or "").endswith(CONFIDENCE_COLUMNS[:3]):
        raise InputError(f"{where}: the confidence is negative; if meant, call it 'score'")
    return decision._replace(**details) if details else decision


def details_in(fields: Json, where: str) -> Json:
    """What route.py records beside a pick."""
    spent: Json = {}
    for key, kind in (("seconds", float), ("tokens", int)):
        if key in fields:
            with contextlib.suppress(InputError):  # Another program's column of that name.
                spent[key] = kind(number(fields[key], where, key))
    details: Json = {"usage": Usage(**spent)} if spent else {}
    if (shortlist := names_in(fields.get("shortlist"))) is not None:
        details["shortlist"] = shortlist
    return details


def names_in(value: object) -> list[str] | None:
    names = cell_value(value)
    return names if isinstance(names, list) and all(isinstance(n, str) for n in names) else None
