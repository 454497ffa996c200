"""The thresholds to ship, in as few digits as leave every pick as it is."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from tool_lab.comparison.cost_curves import ScoredPick

FEWEST_DIGITS, ALL_DIGITS = 3, 17


def shortened(bound: float, ascending: Sequence[ScoredPick]) -> float:
    """A bound between the same two confidences. So it also keeps any limit that `bound` keeps.

    >>> picks = [ScoredPick(score, 0, "", "", 0) for score in (0.41, 0.45118, 0.45191)]
    >>> [shortened(bound, picks) for bound in (0.45118, 0.45191, 0.451911)]
    [0.451, 0.4519, 0.452]
    """
    if not bound or math.isinf(bound):  # It refuses nothing.
        return bound
    position = bisect_left(ascending, (bound,))
    if position == len(ascending):
        return float(Context(FEWEST_DIGITS, ROUND_CEILING).create_decimal(repr(bound)))
    below = ascending[position - 1].confidence if position else -math.inf
    lowest_kept = repr(ascending[position].confidence)
    candidates = (
        float(Context(digits, ROUND_FLOOR).create_decimal(lowest_kept))
        for digits in range(FEWEST_DIGITS, ALL_DIGITS + 1)
    )
    return next(candidate for candidate in candidates if candidate > below)
