"""A pick with its confidence, as a program returns it or a predictions file holds it."""

from __future__ import annotations

import codecs
import csv
import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cli import InputError, brief
from runfiles import Json, parse_json
from study import MAX_LINE, NONE
from tool_lab.core.masking import masked, masked_data
from tool_lab.core.types import Call, Decision, Task, calls_to
from tool_lab.formats.files import tidy
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.text_tables import cell, line, unguarded
from tool_lab.formats.values import number as written_number

EMPTY = ("", None)
Number = Callable[[Any, str, str], float]  # from a value, its place and what it is


def read_decision(
    calls: tuple[Call, ...] | None,
    confidence: object,
    probabilities: object,
    *,
    where: str,
    option: Callable[[str], str] = str,
    number: Number = written_number,
) -> Decision | None:
    """The decision that these values give, or None. `option` names the tool for a label.

    With no `calls` the likeliest option is the pick: the first on a tie, and none if all are 0.

    >>> read_decision(None, "", {"mail": "25%", "none": 0.75}, where="")[:2]
    ((), 0.75)
    """
    score = None if confidence in EMPTY else number(confidence, where, "confidence")
    if probabilities in EMPTY:
        return None if calls is None else Decision(calls, score)
    shares = read_probabilities(probabilities, where, option, number)
    if calls is None:
        top = max(shares, key=shares.__getitem__)
        calls = calls_to(top if shares[top] > 0 else NONE)
    share = shares.get(calls[0].name if calls else NONE, 0.0)
    return Decision(calls, share if score is None else score, shares)


def read_probabilities(
    value: Any, where: str, option: Callable[[str], str], number: Number
) -> dict[str, float]:
    value = cell_value(value)
    value = parse_json(value, where) if isinstance(value, str) else value
    if not isinstance(value, dict) or not value:
        raise InputError(f"{where}: 'probabilities' must be an object of option: probability")
    shares: dict[str, float] = {}
    for label, raw in value.items():
        name = option(tidy(label))
        probability = number(raw, where, f"probability of {brief(label)}")
        if not 0 <= probability <= 1 + 1e-6:
            fault = "negative" if probability < 0 else "above 1"
            raise InputError(f"{where}: the probability of {brief(label)} is {fault}: {raw}")
        if name in shares and name != NONE:
            raise InputError(f"{where}: the option {brief(name)} has two probabilities; keep one")
        shares[name] = shares.get(name, 0) + probability
    return shares


TEXTS = ("id", "prediction", "error", "reply", "asked")
ARGUMENTS = "arguments"  # of each call, as JSON text, since a model may write what is no JSON
encode = json.JSONEncoder(ensure_ascii=False).encode


def arguments_text(call: Call) -> str:
    given = call.arguments
    return masked(given) if isinstance(given, str) else encode(masked_data(given))


def record_of(task: Task, key: str, decision: Decision) -> Json:
    """A decision as a row. An unanswered one has no `prediction`: null would mean no tool."""
    (seconds, tokens, _), calls = decision.usage, decision.calls or ()
    has_arguments = any(call.arguments is not None for call in calls)
    fields = {
        "id": task.id,
        "prediction": decision.pick,
        "error": (decision.reason or "no answer") if decision.pick is None else None,
        "confidence": decision.confidence,
        "probabilities": decision.probabilities,
        "further_calls": [call.name for call in calls[1:]] or None,
        ARGUMENTS: [arguments_text(call) for call in calls] if has_arguments else None,
        "reply": masked(decision.reply).replace("\0", "\ufffd") if decision.reply else None,
        "shortlist": decision.shortlist,
        "seconds": None if seconds is None else round(seconds, 6),
        "tokens": tokens,
        "asked": key,
    }
    return {name: value for name, value in fields.items() if value is not None}


def picks_bytes(records: Sequence[Json], out: Path) -> bytes:
    if any(record.get("confidence", 0) < 0 for record in records):  # Then it is called a score.
        records = [{"score" if k == "confidence" else k: v for k, v in r.items()} for r in records]
    if out.suffix.lower() != ".csv":
        return "".join([encode(r) + "\n" for r in records]).encode("utf-8", "backslashreplace")
    keys = list({"id": 0, "prediction": 0, **{key: 0 for record in records for key in record}})
    rows = ([csv_cell(record.get(key, "")) for key in keys] for record in records)
    return codecs.BOM_UTF8 + b"".join(map(line, [keys, *rows]))


def csv_cell(value: object) -> str:
    if isinstance(value, (int, float)):
        return encode(value)
    return cell(value if isinstance(value, str) else encode(value))


def records_in(data: bytes, out: Path) -> list[Json]:
    """The records of a file that picks_bytes wrote."""
    if out.suffix.lower() == ".csv":
        csv.field_size_limit(MAX_LINE)
        rows = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
        records = [
            {k: unguarded(v) if k in TEXTS else json.loads(v) for k, v in r.items() if v}
            for r in rows
        ]
    else:
        records = list(map(json.loads, data.splitlines()))
    return [{"confidence" if k == "score" else k: v for k, v in r.items()} for r in records]
