"""Costs as the price of a spurious pick moves, and the cheapest threshold at each price.

A method's cost is made of straight pieces, and jumps where a threshold moves. All amounts are in
the prices' whole units.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple, Union

from study import NONE
from tool_lab.comparison.prices import Prices, Tally, plain
from tool_lab.comparison.results import Winner
from tool_lab.core.types import Answer, Decision, Row, outcome


class CostLine(NamedTuple):
    """A method's cost as the spurious price moves, in units. Picks and other prices stay."""

    fixed: int
    spurious: int  # picks at the general price
    unanswered: int


def cost_line(tally: Tally, prices: Prices) -> CostLine:
    fixed, moving = 0, {"spurious": 0, "unanswered": 0}
    for (answer, pick), count in tally.items():
        if (kind := outcome(answer, pick)) in moving and pick not in prices.tools:
            moving[kind] += count
        else:
            fixed += prices.of(answer, pick) * count
    return CostLine(fixed, **moving)


def bend(prices: Prices) -> Fraction:
    """The price from which a spurious pick is the costliest error, and prices unanswered rows."""
    return Fraction(max(prices.units["missed"], prices.units["wrong"]), prices.scale)


class ScoredPick(NamedTuple):
    """A pick that a threshold could refuse."""

    confidence: float
    row: int
    kept: str  # its outcome if it stays
    refused: str  # and if it becomes none
    change: int  # what refusing it adds to the cost
    follows_price: bool = False  # Whether it is spurious, and its tool has no price of its own.
    tool: str = ""
    refusal: int = 0  # what it costs if it is refused


def scored_picks(
    rows: Sequence[Row], decisions: Sequence[Decision], prices: Prices
) -> list[ScoredPick]:
    """The picks that a threshold could refuse, the least confident first."""

    @cache  # Rows are many, and their pairs of an answer and a pick are few.
    def effect(answer: Answer, pick: str) -> tuple[str, str, int, bool, str, int]:
        kept, refusal = outcome(answer, pick), prices.of(answer, NONE)
        follows_price = kept == "spurious" and pick not in prices.tools
        change = refusal - prices.of(answer, pick)
        return kept, outcome(answer, NONE), change, follows_price, pick, refusal

    scored = [
        ScoredPick(decision.confidence, number, *effect(row.answer, pick))
        for number, (row, decision) in enumerate(zip(rows, decisions))
        if decision.confidence is not None and (pick := decision.pick) not in (None, NONE)
    ]
    return sorted(scored, key=attrgetter("confidence"))


def above(confidence: float) -> float:
    return max(round(confidence + 1e-6, 6), math.nextafter(confidence, math.inf))


def fit(ascending: Sequence[ScoredPick]) -> float:
    """The cheapest of: refuse nothing, each confidence seen, refuse all. The lowest on a tie."""
    if not ascending:
        return 0.0
    best, least, change = min(0.0, ascending[0].confidence), 0, 0
    for confidence, equals in groupby(ascending, attrgetter("confidence")):
        if change < least:
            best, least = confidence, change
        for scored in equals:
            change += scored.change
    return above(ascending[-1].confidence) if change < least else best


def fits_by_price(
    ascending: Sequence[ScoredPick], price: int
) -> tuple[list[float], list[Fraction]]:
    """What `fit` gives at every price of a spurious pick, where `price` is the present one.

    These are the thresholds in turn, and the prices above which each gives way to the next. At the
    price s a candidate adds F - s * S to the cost, so the best ones are the lower hull of (S, F).
    """
    lowest = min(0.0, ascending[0].confidence) if ascending else 0.0
    hull, spared, change, last, has_gained = [(0, 0, lowest)], 0, 0, lowest, False
    end = [ScoredPick(above(scored.confidence), 0, "", "", 0) for scored in ascending[-1:]]
    for confidence, _, _, _, refusal_change, follows_price, _, _ in chain(ascending, end):
        if has_gained and confidence != last:
            has_gained, fixed = False, change + spared * price
            while len(hull) > 1:
                (s0, f0, _), (s1, f1, _) = hull[-2:]
                if (s1, f1) == (spared, fixed) or (f1 - f0) * (spared - s0) < (fixed - f0) * (
                    s1 - s0
                ):
                    break
                hull.pop()
            if spared > hull[-1][0]:
                hull.append((spared, fixed, confidence))
            elif fixed < hull[-1][1]:
                hull[-1] = spared, fixed, confidence
        last, change = confidence, change + refusal_change
        if follows_price or refusal_change < 0:
            has_gained, spared = True, spared + follows_price
    turns = [Fraction(f1 - f0, s1 - s0) for (s0, f0, _), (s1, f1, _) in zip(hull, hull[1:])]
    start = bisect_left(turns, 0)
    return [threshold for _, _, threshold in hull[start:]], turns[start:]


MOST_DRAWN = 6
REACH = 12  # A chart goes up to this many times the highest of the present prices.
# A price, and whether it belongs to the stretch that ends there.
End = tuple[Union[Fraction, float], bool]
START, NO_END = (Fraction(0), False), (math.inf, True)


class Jump(NamedTuple):
    """Above this price a threshold refuses more, which changes the cost line by these amounts."""

    price: Fraction
    fixed: int
    spurious: int


class Piece(NamedTuple):
    """From the end of the piece before it, the method costs fixed + slope * price."""

    end: End
    method: str
    fixed: int
    slope: int


def cost_curve(name: str, line: CostLine, jumps: Sequence[Jump], prices: Prices) -> list[Piece]:
    """A method's pieces, from its `line` at the present price and its thresholds' jumps."""
    past = [jump for jump in jumps if jump.price < prices.units["spurious"]]
    knee = bend(prices) * prices.scale
    fixed = line.fixed - sum(jump.fixed for jump in past) + line.unanswered * int(knee)
    slope = line.spurious - sum(jump.spurious for jump in past)
    at_knee = Jump(knee, -line.unanswered * int(knee), line.unanswered)
    pieces: list[Piece] = []
    for jump in sorted([*jumps, at_knee], key=attrgetter("price")):
        if not pieces or pieces[-1].end[0] != jump.price:
            pieces.append(Piece((jump.price, True), name, fixed, slope))
        fixed, slope = fixed + jump.fixed, slope + jump.spurious
    return [*pieces, Piece(NO_END, name, fixed, slope)]


def cheaper(ours: Sequence[Piece], theirs: Sequence[Piece]) -> list[Piece]:
    """The lower of two curves at every price, and the first of them on a tie."""
    pieces: list[Piece] = []
    start: End = START
    here = there = 0
    while here < len(ours):
        our_piece, other = ours[here], theirs[there]
        is_first = our_piece.end < other.end
        end = our_piece.end if is_first else other.end
        fixed, slope = other.fixed - our_piece.fixed, other.slope - our_piece.slope
        if not slope or (fixed > 0 and slope > 0):
            stretches = [(end, other if fixed < 0 else our_piece)]
        else:  # The lines meet, and at that very price ours wins.
            cut = Fraction(-fixed, slope), slope < 0
            before, after = (our_piece, other) if slope < 0 else (other, our_piece)
            stretches = (
                [(end, after)]
                if cut <= start
                else [(end, before)]
                if cut >= end
                else [(cut, before), (end, after)]
            )
        for until, piece in stretches:
            if pieces and pieces[-1][1:] == piece[1:]:
                pieces.pop()
            pieces.append(Piece(until, *piece[1:]))
        start, here, there = end, here + (end == our_piece.end), there + (not is_first)
    return pieces


def cheapest_by_price(curves: Iterable[Sequence[Piece]], scale: int) -> list[Winner]:
    """The cheapest method from each price onwards, wherever that changes. Earlier ones win ties."""
    winners: list[Winner] = []
    start: End = START
    for piece in reduce(cheaper, curves):
        price = Fraction(start[0]) / scale
        winner: Winner = {"from_price": plain(price), "method": piece.method}
        if start[1] and 10**8 % price.denominator == 0:  # At that very price, another one wins.
            winner["above"] = plain(price)
            winner["from_price"] = plain(price + max(price, Fraction(1)) / 10**9)
        if winners and winners[-1]["from_price"] == winner["from_price"]:
            winners.pop()
        if not winners or winners[-1]["method"] != piece.method:
            winners.append(winner)
        start = piece.end
    return winners


def chart_lines(
    curves: Mapping[str, Sequence[Piece]], winners: Sequence[Winner], prices: Prices
) -> dict[str, list[tuple[float, float]]]:
    """The corners of the winners' curves and of the first others, if the winner ever changes."""
    if len(winners) < 2:
        return {}
    listed, changes = prices.listed(), [winner["from_price"] for winner in winners]
    reach = max(REACH * max(listed.values()), changes[1])
    last = max(2 * listed["spurious"], 1.15 * max(p for p in changes if p <= reach), 2)
    names = [winner["method"] for winner in winners if winner["from_price"] < last]
    lines: dict[str, list[tuple[float, float]]] = {}
    for name in list(dict.fromkeys([*names, *curves]))[: max(MOST_DRAWN, len(set(names)))]:
        corners, start, stop = [], Fraction(0), Fraction(f"{last:.3g}") * prices.scale
        for piece in curves[name]:
            end = stop if piece.end[0] >= stop else Fraction(piece.end[0])
            corners += [(price, piece.fixed + piece.slope * price) for price in (start, end)]
            if (start := end) == stop:
                break
        points = ((plain(x / prices.scale), plain(y / prices.scale)) for x, y in corners)
        lines[name] = list(dict.fromkeys(points))
    return lines
