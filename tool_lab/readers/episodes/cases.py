"""A file of cases: for each request, the calls that should be made and what should be said."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from cli import InputError, brief
from runfiles import MAX_DEPTH, Json, parse_json, too_deep
from tool_lab.core.episodes import EpisodeCase
from tool_lab.core.types import Call
from tool_lab.formats.columns import Record, column_key
from tool_lab.formats.files import ReadOptions, scalar, tidy
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import NAME_KEYS, call_of
from tool_lab.formats.tables import read_table
from tool_lab.formats.values import check_numbers

CALL = '{"name": ..., "arguments": {...}}'
CALL_KEYS = {*NAME_KEYS, "arguments", "id", "type", "any_order"}


def with_parsed_arguments(call: Call, where: str) -> Call:
    """Arguments may be an object, its JSON text, or Python's way to write it."""
    arguments = call.arguments
    if isinstance(arguments, str):
        try:
            arguments = parse_json(arguments, where)
        except InputError:
            arguments = cell_value(arguments.strip() or "{}")
    elif too_deep(arguments):
        raise InputError(f"{where}: nested too deep; the limit is {MAX_DEPTH} levels")
    return Call(call.name, {} if arguments is None else arguments, call.id)


def expected_call(item: object, where: str) -> Call:
    fields = {"name": item} if isinstance(item, str) else item
    if not isinstance(fields, dict):
        raise InputError(f"{where}: an expected call must be {CALL}, not {brief(item)}")
    written = call_of({"arguments": fields["kwargs"], **fields} if "kwargs" in fields else fields)
    call = with_parsed_arguments(written, where)
    # Arguments under a key that we do not know would leave a call that any arguments match.
    is_misplaced = written.arguments is None and fields.keys() - CALL_KEYS
    if not tidy(call.name) or not isinstance(call.arguments, dict) or is_misplaced:
        raise InputError(f"{where}: an expected call must be {CALL}, not {brief(item)}")
    check_numbers(call.arguments, where)
    if type(any_order := fields.get("any_order", False)) is not bool:
        raise InputError(f"{where}: 'any_order' must be true or false, not {brief(any_order)}")
    return Call(tidy(call.name), call.arguments, any_order="all" if any_order else "")


def phrases(value: Any, where: str) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else [] if value is None else [value]
    return tuple(filter(None, (scalar(phrase, where, "a phrase to say") for phrase in listed)))


def case_of(record: Record, number: int) -> EpisodeCase:
    where = record.where
    fields = {column_key(key): record.fields[key] for key in record.fields}
    misnamed = fields.keys() & {"say", "said", "saying", "must_say"}
    if misnamed and "says" not in fields:
        raise InputError(f"{where}: {min(misnamed)!r} is not read; name it 'says'")
    written = fields.get("calls")
    if isinstance(written, str) and not written.strip():
        raise InputError(
            f"{where}: 'calls' is empty; list the expected calls, or write [] for none"
        )
    calls = cell_value(written.strip()) if isinstance(written, str) else written
    if not isinstance(calls, (list, dict)):
        raise InputError(
            f"{where}: 'calls' must list the expected calls, each as {CALL}, or be [] for none"
        )
    request = fields.get("request")
    return EpisodeCase(
        scalar(fields.get("id", number), where, "the id"),
        "" if request is None else scalar(request, where, "the request"),
        tuple(
            expected_call(call, where) for call in (calls if isinstance(calls, list) else [calls])
        ),
        phrases(cell_value(fields.get("says")), where),
    )


def call_json(call: Call) -> Json:
    written = {"name": call.name, "arguments": call.arguments}
    return {**written, "any_order": True} if call.any_order else written


def case_json(case: EpisodeCase) -> Json:
    calls = list(map(call_json, case.calls))
    return {"id": case.id, "request": case.request, "calls": calls, "says": list(case.says)}


def read_cases(path: Path, options: ReadOptions) -> tuple[dict[str, EpisodeCase], str]:
    """The cases by their ids, and the file's digest."""
    table = read_table(path, options, [["id", "request"], ["calls"]])
    cases: dict[str, EpisodeCase] = {}
    for number, record in enumerate(table.records, 1):
        case = case_of(record, number)
        if not case.id or cases.setdefault(case.id, case) is not case:
            raise InputError(f"{record.where}: the id {brief(case.id)} is empty or used twice")
    if not cases:
        raise InputError(f"{path}: it has no cases")
    return cases, table.digest
