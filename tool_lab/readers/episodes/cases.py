"""A file of cases: for each request, the calls that should be made and what should be said."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cli import InputError, brief
from runfiles import MAX_DEPTH, Json, parse_json, too_deep
from tool_lab.core.episodes import EpisodeCase
from tool_lab.core.scripts import comma_list
from tool_lab.core.tools import CLASSES
from tool_lab.core.types import Call
from tool_lab.core.wording import listing
from tool_lab.formats.columns import Record, column_key
from tool_lab.formats.conditions import meets, obstacles
from tool_lab.formats.files import ReadOptions, scalar, tidy
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import NAME_KEYS, call_of
from tool_lab.formats.patterns import UncheckableError
from tool_lab.formats.schemas import listed
from tool_lab.formats.tables import naming_the_format, open_file, table_of
from tool_lab.formats.values import check_numbers, objects
from tool_lab.readers.episodes.foreign_cases import in_our_form, is_foreign

CALL = '{"name": ..., "arguments": {...}}'
CALL_KEYS = {*NAME_KEYS, "arguments", "id", "type", "any_order", "where", "required"}
ARGUMENT_KEYS = ("kwargs", "args", "input", "parameters")
DEMANDS = ("says", "never_says", "never", "ordered", "then")
CALL_DEMANDS = ("where", "required", "any_order")
CASE_KEYS = {"id", "request", "calls", *DEMANDS}
OTHER_NAMES = dict.fromkeys(["say", "said", "saying", "must_say"], "says")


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
    return Call(
        tidy(call.name),
        call.arguments,
        any_order="all" if flag(fields, "any_order", where) else "",
        where=conditions(fields.get("where", {}), call.arguments, where),
        is_required=flag(fields, "required", where),
    )


def flag(fields: Json, key: str, where: str) -> bool:
    value = fields.get(key)
    if isinstance(value, str):  # a table's cell
        value = {"": False, "false": False, "true": True}.get(value.strip().lower(), value)
    if value is not None and type(value) is not bool:
        raise InputError(f"{where}: {key!r} must be true or false, not {brief(value)}")
    return bool(value)


def conditions(schemas: object, arguments: Json, where: str) -> Json:
    if not isinstance(schemas, dict):
        raise InputError(f"{where}: 'where' must be an object with a JSON Schema for each argument")
    for name, schema in schemas.items():
        if obstacle := next(obstacles(schema, schema), ""):
            raise InputError(f"{where}: 'where' of {brief(name)} cannot be checked: {obstacle}")
    return schemas


def check_samples(case: EpisodeCase, where: str) -> None:
    """A value that stands beside its own condition is sent in a run, and so must meet it."""
    for call in case.all_calls:
        for name in call.where.keys() & call.arguments.keys():
            with contextlib.suppress(UncheckableError):
                if not meets(call.arguments[name], call.where[name]):
                    raise InputError(
                        f"{where}: the value of {brief(name)} does not fit its own 'where'"
                    )


def texts(value: object, where: str, what: str = "a phrase to say") -> tuple[str, ...]:
    items = [] if value is None else listed(value)
    return tuple(filter(None, (scalar(item, where, what) for item in items)))


def listed_in(fields: Json, key: str) -> list[Any] | None:
    """A list, which may be written as a cell's text or as its only object."""
    value = cell_value(written.strip()) if isinstance(written := fields.get(key), str) else written
    return listed(value) if isinstance(value, (list, dict)) else None


def plain_keys(written: Json) -> Json:
    return {column_key(key): written[key] for key in written}


def case_of(record: Record, number: int) -> EpisodeCase:
    where, fields = record.where, plain_keys(record.fields)
    if isinstance(fields.get("calls"), str) and not fields["calls"].strip():
        raise InputError(
            f"{where}: 'calls' is empty; list the expected calls, or write [] for none"
        )
    if (calls := listed_in(fields, "calls")) is None:
        raise InputError(
            f"{where}: 'calls' must list the expected calls, each as {CALL}, or be [] for none"
        )
    request, key = fields.get("request"), scalar(fields.get("id", number), where, "the id")
    never = texts(cell_value(fields.get("never")), where, "a tool of 'never'")
    if unknown := [g for g in comma_list(never) if g.startswith("@") and g not in CLASSES]:
        raise InputError(f"{where}: {brief(unknown[0])} in 'never' is none of {listing(CLASSES)}")
    return EpisodeCase(
        key,
        "" if request is None else scalar(request, where, "the request"),
        tuple(expected_call(call, where) for call in calls),
        says=texts(cell_value(fields.get("says")), where),
        never=tuple(comma_list(never)),
        never_says=texts(cell_value(fields.get("never_says")), where, "a phrase of 'never_says'"),
        is_ordered=flag(fields, "ordered", where),
        then=further_turns(fields, key, where) if fields.get("then") else (),
    )


def further_turns(fields: Json, key: str, where: str) -> tuple[EpisodeCase, ...]:
    turns = listed_in(fields, "then")
    if turns is None or len(objects(turns)) < len(turns):
        raise InputError(
            f"{where}: 'then' must list further turns, each with 'request' and 'calls'"
        )
    read = (
        case_of(Record(f"{where}, turn {number}", {**turn, "id": key}), 0)
        for number, turn in enumerate(turns, 1)
    )
    return tuple(turn._replace(then=()) for case in read for turn in case.turns)


def unread_keys(written: Json, where: str) -> Iterator[str]:
    """The keys of a case that mean nothing here. One that looks like a demand stops the run."""
    fields = plain_keys(written)
    unread: dict[str, tuple[str, ...]] = dict.fromkeys(sorted(fields.keys() - CASE_KEYS), DEMANDS)
    for call in objects(listed_in(fields, "calls")):
        others = sorted(call.keys() - CALL_KEYS - set(ARGUMENT_KEYS))
        unread.update(dict.fromkeys(others, CALL_DEMANDS))
    for key, known in unread.items():
        if key in (*DEMANDS, *CALL_DEMANDS):
            home = "beside 'calls'" if key in DEMANDS else "inside a call"
            raise InputError(f"{where}: {brief(key)} is not read there; it belongs {home}")
        alike = (
            [OTHER_NAMES[key]]
            if key in OTHER_NAMES
            else difflib.get_close_matches(key[:50], known, 1, 0.8)
        )
        if alike and alike[0] not in fields:
            raise InputError(f"{where}: {brief(key)} is not read; name it {alike[0]!r}")
        yield key
    for turn in objects(listed_in(fields, "then")):
        yield from unread_keys(turn, where)


def call_json(call: Call) -> Json:
    more = {"any_order": bool(call.any_order), "where": call.where, "required": call.is_required}
    return {"name": call.name, "arguments": call.arguments, **{k: v for k, v in more.items() if v}}


def turn_json(turn: EpisodeCase) -> Json:
    more = {
        "never": list(turn.never),
        "never_says": list(turn.never_says),
        "ordered": turn.is_ordered,
    }
    usual = {
        "request": turn.request,
        "calls": list(map(call_json, turn.calls)),
        "says": list(turn.says),
    }
    return {**usual, **{key: value for key, value in more.items() if value}}


def case_json(case: EpisodeCase) -> Json:
    then = {"then": list(map(turn_json, case.then))} if case.then else {}
    return {"id": case.id, **turn_json(case), **then}


def read_cases(path: Path, options: ReadOptions) -> tuple[dict[str, EpisodeCase], str]:
    """The cases by their ids, and the file's digest."""
    with naming_the_format(file := open_file(path, options)):
        table = table_of(file, options, [["id", "request"], ["calls"]], is_whole=is_one_record)
    cases: dict[str, EpisodeCase] = {}
    for number, record in enumerate(in_our_form(table.records, path), 1):
        unread = tuple(unread_keys(record.fields, record.where))
        check_samples(case := case_of(record, number)._replace(unread=unread), record.where)
        if not case.id or cases.setdefault(case.id, case) is not case:
            raise InputError(f"{record.where}: the id {brief(case.id)} is empty or used twice")
    if not cases:
        raise InputError(f"{path}: it has no cases")
    return cases, table.digest


def is_one_record(value: Json) -> bool:
    return ("calls" in value and "then" in value) or is_foreign(value)
