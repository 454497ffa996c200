"""A system's predictions, from a file or from a column of the requests, joined to the rows."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cli import InputError, brief, warn
from runfiles import parse_json
from study import NONE, Row
from tool_lab.core.files import check_ids
from tool_lab.core.text import read_source, scalar
from tool_lab.core.wording import listing
from tool_lab.readers.catalogs import Labels, Reading
from tool_lab.readers.records import Record, columns_of, find_column, folded, read_records
from tool_lab.readers.requests import Requests

PICK_COLUMNS = ("prediction", "predicted", "predicted_tool", "pred", "pick", "choice")
FALLBACK_COLUMNS = ("tool", "label", "answer")  # Beside a pick column, these hold the truth.
CONFIDENCE_COLUMNS = ("confidence", "probability", "prob", "score")


class Guess(NamedTuple):
    """What one method made of one row."""

    pick: str | None  # None: unanswered
    confidence: float | None = None
    probabilities: dict[str, float] | None = None


UNANSWERED = Guess(None)


class Columns(NamedTuple):
    pick: str | None
    confidence: str | None
    probabilities: str | None = None


def read_predictions(
    path: Path, requests: Requests, reading: Reading
) -> tuple[dict[str, Guess], str]:
    """The guess for each id that the file answers, and the file's digest."""
    source = read_source(path, reading.encoding)
    picks = (*PICK_COLUMNS, *FALLBACK_COLUMNS, "probabilities")
    records = list(read_records(source, [["id"], picks]))
    present = columns_of(records)

    def column(names: Sequence[str]) -> str | None:
        return find_column(source, present, names, "rename or remove one")

    id_column, probabilities = column(["id"]), column(["probabilities"])
    pick = column(PICK_COLUMNS) or (None if probabilities else column(FALLBACK_COLUMNS))
    if not id_column or not (pick or probabilities):
        raise InputError(
            f"{path}: needs rows with an 'id' and a 'prediction' or 'probabilities'; "
            f"found {listing(present) or 'no rows'}"
        )
    confidence = next(filter(None, (column([name]) for name in CONFIDENCE_COLUMNS)), None)
    columns, labels = Columns(pick, confidence, probabilities), Labels(reading)
    ids = [scalar(fields.get(id_column), where, "the id") for where, fields in records]
    rows = {row.id: row for row in requests.rows}
    check_ids(str(path), ids, {*rows, *requests.known_ids})
    guesses = {
        key: guess
        for key, record in zip(ids, records)
        if key in rows and (guess := read_guess(record, rows[key], columns, labels))
    }
    return guesses, source.digest


def column_predictions(
    name: str, requests: Requests, reading: Reading, alone: bool
) -> dict[str, Guess]:
    """Its confidence is in NAME_confidence or, if no other system has a column, in `confidence`."""
    present = columns_of(requests.records)
    if folded(name) not in present:
        others = f", nor a column among {listing(present)}" if present else ""
        raise InputError(f"--predictions: {brief(name)} is not a file{others}")
    names = [f"{folded(name)}_{word}" for word in CONFIDENCE_COLUMNS]
    names += ["confidence"] if alone else []
    confidence = next((present[key][0] for key in names if key in present), None)
    columns, labels = Columns(present[folded(name)][0], confidence), Labels(reading)
    return {
        row.id: guess
        for row, record in zip(requests.rows, requests.records)
        if (guess := read_guess(record, row, columns, labels))
    }


def read_guess(record: Record, row: Row, columns: Columns, labels: Labels) -> Guess | None:
    """None where the record gives no pick."""
    where, fields = record
    raw = {role: fields.get(key, "") if key else "" for role, key in columns._asdict().items()}
    pick, confidence, probabilities = "", None, None
    if raw["probabilities"] not in ("", None):
        probabilities = read_probabilities(raw["probabilities"], row, labels, where)
        top = max(probabilities, key=probabilities.__getitem__)
        pick = top if probabilities[top] > 0 else NONE
    if columns.pick in fields and (raw["pick"] not in ("", None) or not probabilities):
        pick = labels.resolve(raw["pick"], row.options, where, "prediction")
    if columns.confidence and raw["confidence"] not in ("", None):
        confidence = number(raw["confidence"], where, "confidence")
        if confidence < 0 and not folded(columns.confidence).endswith("score"):
            raise InputError(f"{where}: the confidence is negative; if meant, call it 'score'")
    elif probabilities:
        confidence = probabilities.get(pick, 0.0)
    return Guess(pick, confidence, probabilities) if pick else None


def read_probabilities(value: Any, row: Row, labels: Labels, where: str) -> dict[str, float]:
    value = parse_json(value, where) if isinstance(value, str) else value
    if not isinstance(value, dict) or not value:
        raise InputError(f"{where}: 'probabilities' must be an object of option: probability")
    found: dict[str, float] = {}
    for label, raw in value.items():
        name = labels.resolve(label, row.options, where, "option")
        probability = number(raw, where, f"probability of {brief(label)}")
        if not 0 <= probability <= 1 + 1e-6:
            fault = "negative" if probability < 0 else "above 1"
            raise InputError(f"{where}: the probability of {brief(label)} is {fault}: {raw}")
        if name in found and name != NONE:
            raise InputError(f"{where}: the option {brief(name)} has two probabilities; keep one")
        found[name] = found.get(name, 0.0) + probability
    return found


def number(value: object, where: str, what: str) -> float:
    """A finite number, also as a spreadsheet writes it: `0,85` or `85%`."""
    text = str(value).strip().replace("\u2212", "-")
    if re.fullmatch(r"-?\d*,\d+([eE][-+]?\d+)?\s*%?", text):
        text = text.replace(",", ".")
    try:
        found = float(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    except ValueError:
        found = math.nan
    if not abs(found) < 1e300:
        raise InputError(f"{where}: the {what} is {brief(value)}; it must be a finite number")
    return found


def in_row_order(
    where: str, guesses: dict[str, Guess], rows: Sequence[Row], allow_missing: bool
) -> list[Guess]:
    missing = [row.id for row in rows if row.id not in guesses]
    if missing and not allow_missing:
        raise InputError(
            f"{where}: the prediction is missing or empty for {len(missing):,} ids: "
            f"{listing(missing)}; add --allow-missing to count them as unanswered "
            "(or --none-label '', if an empty cell means no tool)"
        )
    ordered = [guesses.get(row.id, UNANSWERED) for row in rows]
    unsure = sum(g.confidence is None and g.pick not in (None, NONE) for g in ordered)
    if unsure and any(guess.confidence is not None for guess in ordered):
        warn(f"{where}: {unsure:,} picks have no confidence, and no threshold will change them")
    sums = [math.fsum(g.probabilities.values()) for g in ordered if g.probabilities]
    if off := sum(abs(total - 1) > 0.02 for total in sums):
        warn(f"{where}: the probabilities of {off:,} rows do not sum to 1; they are used as given")
    return ordered
