"""Refusal thresholds: below one, a pick becomes `none`. No row is judged by one fitted on it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from runfiles import Json, sha256
from study import NONE, Row, outcome
from tool_lab.analysis.prices import Prices
from tool_lab.core.stats import MIN_GROUPS, Groups
from tool_lab.readers.predictions import Guess

FOLDS = 5
MAX_LEFT_OUT_GROUPS = 20
CURVE_POINTS = 100


class Stake(NamedTuple):
    """A pick that a threshold could refuse."""

    confidence: float
    row: int
    kept: str  # its outcome if it stays
    refused: str  # and if it becomes none


def stakes(rows: Sequence[Row], guesses: Sequence[Guess]) -> list[Stake]:
    return sorted(
        Stake(confidence, number, outcome(pick, row.answer), outcome(NONE, row.answer))
        for number, (row, (pick, confidence, _)) in enumerate(zip(rows, guesses))
        if pick is not None and pick != NONE and confidence is not None
    )


def above(confidence: float) -> float:
    return max(round(confidence + 1e-6, 6), math.nextafter(confidence, math.inf))


def fit(ascending: Sequence[Stake], prices: Prices) -> float:
    """The cheapest of: refuse nothing, each confidence seen, refuse all. The lowest on a tie."""
    if not ascending:
        return 0.0
    best, least, change = min(0.0, ascending[0].confidence), 0, 0
    for confidence, equals in groupby(ascending, attrgetter("confidence")):
        if change < least:
            best, least = confidence, change
        for stake in equals:
            change += prices.units[stake.refused] - prices.units[stake.kept]
    return above(ascending[-1].confidence) if change < least else best


def folds(rows: Sequence[Row], groups: Groups) -> tuple[str, list[int]]:
    if MIN_GROUPS <= len(groups.sizes) <= MAX_LEFT_OUT_GROUPS:
        return "leave one group out", groups.of_row
    digests = (sha256(row.request.encode("utf-8", "surrogatepass")) for row in rows)
    return "five folds by request", [int(digest, 16) % FOLDS for digest in digests]


def refusing(guesses: Sequence[Guess], thresholds: Iterable[float]) -> list[Guess]:
    return [
        Guess(NONE if pick and confidence is not None and confidence < limit else pick, confidence)
        for (pick, confidence, _), limit in zip(guesses, thresholds)
    ]


def with_threshold(
    rows: Sequence[Row],
    guesses: Sequence[Guess],
    groups: Groups,
    prices: Prices,
    given: float | None,
) -> tuple[list[Guess], Json]:
    """The guesses after refusals, and a record of how the threshold was set."""
    ascending = stakes(rows, guesses)
    record: Json
    if given is None:
        scheme, fold_of = folds(rows, groups)
        fitted = {
            fold: fit([stake for stake in ascending if fold_of[stake.row] != fold], prices)
            for fold in sorted(set(fold_of))
        }
        thresholds = [fitted[fold] for fold in fold_of]
        record = {"mode": "held_out", "scheme": scheme, "by_fold": list(fitted.values())}
        record["fitted_on_all_rows"] = fit(ascending, prices)
    else:
        thresholds = [given] * len(rows)
        record = {"mode": "given", "threshold": given}
    return refusing(guesses, thresholds), {**record, "curve": curve(rows, guesses, ascending)}


def curve(rows: Sequence[Row], guesses: Sequence[Guess], ascending: Sequence[Stake]) -> list[Json]:
    """Spurious and missed picks on all rows as the threshold rises. It describes, and no more."""
    outcomes = [outcome(g.pick, row.answer) for row, g in zip(rows, guesses) if g.pick is not None]
    spurious, missed = outcomes.count("spurious"), outcomes.count("missed")
    points = []
    for confidence, equals in groupby(ascending, attrgetter("confidence")):
        points.append((confidence, spurious, missed))
        for stake in equals:
            spurious -= stake.kept == "spurious"
            missed += stake.refused == "missed"
    points = points[:: len(points) // CURVE_POINTS + 1]
    points.append((above(ascending[-1].confidence) if ascending else 0.0, spurious, missed))
    return [dict(zip(("threshold", "spurious", "missed"), point)) for point in points]
