"""A system's picks in the order of the rows: from a file, a column of the requests, or a log."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, warn
from runfiles import Json
from study import NONE
from tool_lab.core.types import Call, Catalog, Decision, Row, Usage, unanswered
from tool_lab.core.wording import listing, plural
from tool_lab.formats.call_syntax.attempts import is_call_attempt
from tool_lab.formats.call_syntax.decoders import decode
from tool_lab.formats.columns import (
    Record,
    column_key,
    columns_of,
    spelled,
)
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.picks import ARGUMENTS, EMPTY, read_decision
from tool_lab.formats.replies import reply_in
from tool_lab.formats.tables import naming_the_format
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
from tool_lab.readers.pick_columns import (
    CONFIDENCE_COLUMNS,
    EITHER,
    PICK_COLUMNS,
    PickColumns,
    file_layout,
    warn_of_unread_confidence,
)
from tool_lab.readers.requests.dataset import Requests
from tool_lab.readers.requests.ids import join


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
        row.task.id: decision
        for row in rows
        if row.task.id in records
        and (decision := read_pick(records[row.task.id], row, layout, names))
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


def read_pick(record: Record, row: Row, layout: PickColumns, names: Names) -> Decision | None:
    """The decision in one record, or None where it gives no pick."""
    (where, fields), catalog = record, row.task.catalog
    if layout.pick == REPLY:
        logged = fields.get(REPLY, NO_REPLY)
        return names.with_loaded(names.decision(logged, catalog, where), logged, row)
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
    if calls and layout.has_details and (texts := names_in(fields.get(ARGUMENTS))):
        given = [*map(cell_value, texts), *[None] * len(calls)]
        calls = tuple(call._replace(arguments=value) for call, value in zip(calls, given))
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
    if isinstance(fields.get("reply"), str):
        details["reply"] = fields["reply"]
    return details


def names_in(value: object) -> list[str] | None:
    names = cell_value(value)
    return names if isinstance(names, list) and all(isinstance(n, str) for n in names) else None
