"""The first release's names for tool_lab/readers/predictions.py."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from compare_catalogs import Reading
from compare_requests import Requests, new_requests, new_rows
from study import Row
from tool_lab.core.model import Pick
from tool_lab.core.values import number as number
from tool_lab.readers import pick_order, predictions
from tool_lab.readers.options import ReadOptions


class Guess(NamedTuple):
    pick: str | None
    confidence: float | None = None
    probabilities: dict[str, float] | None = None


UNANSWERED = Guess(None)


def guess_of(pick: Pick) -> Guess:
    return Guess(*pick[:3])


def guesses_of(found: predictions.Predictions) -> dict[str, Guess]:
    return {key: guess_of(pick) for key, pick in found.picks.items()}


def picks_of(guesses: Iterable[Guess]) -> list[Pick]:
    return [Pick(*guess) for guess in guesses]


def read_predictions(
    path: Path, requests: Requests, reading: Reading
) -> tuple[dict[str, Guess], str]:
    options, layout = ReadOptions(*reading), predictions.Layout()
    found = predictions.read_predictions(path, new_requests(requests), options, layout, None)
    return guesses_of(found), str(found.digest)


def column_predictions(
    name: str, requests: Requests, reading: Reading, alone: bool
) -> dict[str, Guess]:
    rows, options = new_requests(requests), ReadOptions(*reading)
    return guesses_of(predictions.column_predictions(name, rows, options, alone))


def in_row_order(
    where: str, guesses: dict[str, Guess], rows: Sequence[Row], allow_missing: bool
) -> list[Guess]:
    picks = dict(zip(guesses, picks_of(guesses.values())))
    return list(map(guess_of, pick_order.in_row_order(where, picks, new_rows(rows), allow_missing)))
