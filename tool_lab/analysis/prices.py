"""The price of each error, and the price of a spurious pick at which a ranking flips."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from cli import InputError, brief
from runfiles import Json
from study import OUTCOMES

ERRORS = OUTCOMES[1:]
MAX_PRICE = 10**12
Counts = Mapping[str, int]


class Prices(NamedTuple):
    """Each outcome costs units[outcome] / scale. In whole numbers, equal costs are truly equal."""

    units: dict[str, int]
    scale: int

    def total(self, counts: Counts) -> int:
        return sum(price * counts[outcome] for outcome, price in self.units.items())

    def amount(self, units: int) -> float:
        return plain(Fraction(units, self.scale))

    def listed(self) -> dict[str, float]:
        return {outcome: self.amount(self.units[outcome]) for outcome in (*ERRORS, "unanswered")}


def plain(value: Fraction) -> float:
    """As it is written in the output: 7, not 7.0."""
    return value.numerator if value.denominator == 1 else float(f"{float(value):.12g}")


def parse_prices(texts: Sequence[str]) -> Prices:
    given: dict[str, Fraction] = {}
    for part in (part for text in texts for part in text.split(",")):
        name, _, value = (piece.strip().lower() for piece in part.partition("="))
        if name not in ERRORS or name in given:
            fault = "is given twice" if name in given else "names no error"
            raise InputError(f"--cost: {brief(part)} {fault}; write spurious=5,missed=1,wrong=0.5")
        try:
            price = float(value)
        except ValueError:
            price = math.nan
        if not 0 <= price <= MAX_PRICE:
            fault = "negative" if price < 0 else f"not a number from 0 to {MAX_PRICE:.0e}"
            raise InputError(f"--cost: the price of {name}, {brief(value)}, is {fault}")
        given[name] = Fraction(repr(price))
    scale = math.lcm(*(price.denominator for price in given.values()))
    units = {name: int(given.get(name, 1) * scale) for name in ERRORS}
    return Prices({"correct": 0, **units, "unanswered": max(units.values())}, scale)


def cost_at(counts: Counts, prices: Prices, price: Fraction | float) -> Fraction:
    """The total, were a spurious pick to cost this much and the picks to stay as they are."""
    spurious = Fraction(price)
    missed, wrong = (Fraction(prices.units[name], prices.scale) for name in ("missed", "wrong"))
    cost = counts["spurious"] * spurious + counts["missed"] * missed + counts["wrong"] * wrong
    return cost + counts["unanswered"] * max(spurious, missed, wrong)


def bend(prices: Prices) -> Fraction:
    """From here on a spurious pick is the dearest error, and sets an unanswered row's price."""
    return Fraction(max(prices.units["missed"], prices.units["wrong"]), prices.scale)


def flips(one: Counts, other: Counts, prices: Prices) -> list[tuple[Fraction, bool]]:
    """Each positive price at which the ranking changes, and whether `one` is cheaper below it.

    The gap between the two is a line up to the bend and another line after it.
    """

    def gap(price: Fraction) -> Fraction:
        return cost_at(one, prices, price) - cost_at(other, prices, price)

    start, knee = Fraction(0), bend(prices)
    slope = gap(knee + 1) - gap(knee)
    found = []
    if gap(start) * gap(knee) < 0:
        found.append((knee * gap(start) / (gap(start) - gap(knee)), gap(start) < 0))
    if (gap(knee) or gap(start)) * slope < 0:
        found.append((knee - gap(knee) / slope, slope > 0))
    return found


def cheapest_by_price(methods: Mapping[str, Counts], prices: Prices) -> list[Json]:
    """The cheapest method from each price of a spurious pick onwards, wherever that changes."""
    crossings = {p for pair in combinations(methods.values(), 2) for p, _ in flips(*pair, prices)}
    starts = sorted({Fraction(0), bend(prices), *crossings})
    winners: list[Json] = []
    for start, end in zip(starts, [*starts[1:], starts[-1] + 1]):
        costs = {name: cost_at(found, prices, (start + end) / 2) for name, found in methods.items()}
        winner = min(costs, key=costs.__getitem__)
        if not winners or costs[winner] < costs[winners[-1]["method"]]:
            winners.append({"from_price": plain(start), "method": winner})
    return winners
