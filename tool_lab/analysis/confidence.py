"""What a method's probabilities and confidence are worth: calibration, and a person's help."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence

from runfiles import Json
from study import Row
from tool_lab.analysis.breakdown import counted
from tool_lab.analysis.prices import Prices
from tool_lab.core.stats import rounded
from tool_lab.readers.predictions import Guess

BIN_EDGES = [tenth / 10 for tenth in range(1, 10)]
HANDOVER_PERCENTS = (10, 25, 50)


def brier(probabilities: Mapping[str, float], answer: str) -> float:
    """Summed over the options. An option that is left out has probability 0."""
    offered = {answer: 0.0, **probabilities}
    return math.fsum((p - (name == answer)) ** 2 for name, p in offered.items())


def calibration(rows: Sequence[Row], guesses: Sequence[Guess]) -> Json | None:
    given = [(g.probabilities, row.answer) for row, g in zip(rows, guesses) if g.probabilities]
    if not given:
        return None
    bins: dict[int, list[tuple[float, bool]]] = {}
    for probabilities, answer in given:
        top = max(probabilities, key=probabilities.__getitem__)
        chance = probabilities[top]
        bins.setdefault(bisect_right(BIN_EDGES, chance), []).append((chance, top == answer))
    gaps = [abs(math.fsum(p - right for p, right in members)) for members in bins.values()]
    # A perfectly calibrated bin's gap is about normal, and E|X| = sqrt(2 / pi) standard deviations.
    noise = [math.fsum(p * abs(1 - p) for p, _ in members) for members in bins.values()]
    expected = math.fsum(math.sqrt(2 / math.pi * variance) for variance in noise)
    return {
        "rows": len(given),
        "brier": rounded(math.fsum(brier(*row) for row in given) / len(given)),
        "ece": rounded(math.fsum(gaps) / len(given)),
        "ece_if_perfectly_calibrated": rounded(expected / len(given)),
    }


def handover(guesses: Sequence[Guess], outcomes: Sequence[str], prices: Prices) -> list[Json]:
    """The errors left once a person takes the least certain rows. No confidence is the least."""
    if all(guess.confidence is None for guess in guesses):
        return []
    certainty = [-math.inf if g.confidence is None else g.confidence for g in guesses]
    order = sorted(range(len(guesses)), key=certainty.__getitem__)
    steps = []
    for percent in HANDOVER_PERCENTS:
        handed = len(order) * percent // 100
        left = counted(outcomes[number] for number in order[handed:])
        errors = len(order) - handed - left["correct"]
        cost = prices.amount(prices.total(left))
        steps.append({"percent": percent, "handed": handed, "errors": errors, **left, "cost": cost})
    return steps
