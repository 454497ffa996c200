"""The price of each error, by its kind and by the tool that was picked."""

from __future__ import annotations

import argparse
import math
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from cli import InputError, brief
from tool_lab.comparison.results import ToolPrices
from tool_lab.core.scripts import comma_list, named, repeatable
from tool_lab.core.tools import CLASSES, is_unmarked, tool_classes, tools_meant
from tool_lab.core.types import Answer, Case, Catalog, outcome

ERRORS = ("spurious", "missed", "wrong")
MAX_PRICE = 10**12
Tally = Mapping[Case, int]  # how often each answer met each pick


class Prices(NamedTuple):
    """The price of each error, as whole units / scale, so that equal costs are truly equal."""

    units: dict[str, int]  # by outcome
    scale: int
    tools: Mapping[str, int] = {}
    ask: int | None = None  # of a question to the person, if that is an option

    def of(self, answer: Answer, pick: str | None) -> int:
        """The one place where an error is priced."""
        kind = outcome(answer, pick)
        if pick is not None and pick in self.tools and kind != "correct":
            return self.tools[pick]
        return (self.ask or 0) if kind == "asked" else self.units[kind]

    def cost(self, tally: Tally) -> int:
        return sum(self.of(*case) * count for case, count in tally.items())

    def amount(self, units: int) -> float:
        return plain(Fraction(units, self.scale))

    def highest(self) -> int:
        return max([*self.units.values(), *self.tools.values(), self.ask or 0])

    def listed(self) -> dict[str, float]:
        listed = {kind: self.amount(self.units[kind]) for kind in (*ERRORS, "unanswered")}
        return listed if self.ask is None else {**listed, "ask": self.amount(self.ask)}


def plain(value: Fraction) -> float:
    """A fraction as the output writes it: 7, not 7.0."""
    return value.numerator if value.denominator == 1 else float(f"{float(value):.12g}")


def prices_of(kinds: Mapping[str, Fraction], tools: Mapping[str, Fraction]) -> Prices:
    scale = math.lcm(*(price.denominator for price in [*kinds.values(), *tools.values()]))
    units = {name: int(kinds.get(name, 1) * scale) for name in ERRORS}
    by_tool = {name: int(price * scale) for name, price in tools.items()}
    ask = int(kinds["ask"] * scale) if "ask" in kinds else None
    return Prices({"correct": 0, **units, "unanswered": max(units.values())}, scale, by_tool, ask)


def given_prices(flag: str, texts: Sequence[str], example: str) -> dict[str, Fraction]:
    given = {}
    for part in comma_list(texts):
        name, value = named(part) if "=" in part.strip("=") else ("", "")
        if not name or name in given:
            fault = "is given twice" if name else "is not NAME=PRICE"
            raise InputError(f"{flag}: {brief(part)} {fault}; write {example}")
        try:
            price = float(value)
        except ValueError:
            price = math.nan
        if not 0 <= price <= MAX_PRICE:
            fault = "negative" if price < 0 else f"not a number from 0 to {MAX_PRICE:.0e}"
            raise InputError(f"{flag}: the price of {name}, {brief(value)}, is {fault}")
        given[name] = Fraction(repr(price))
    return given


def kind_prices(texts: Sequence[str]) -> dict[str, Fraction]:
    example = "spurious=5,missed=1,wrong=0.5"
    given = given_prices("--cost", [text.lower() for text in texts], example)
    if unknown := given.keys() - {*ERRORS, "ask"}:
        raise InputError(f"--cost: {brief(min(unknown))} names no error, nor ask; write {example}")
    return given


def tool_prices(
    texts: Sequence[str], catalogs: Collection[Catalog]
) -> tuple[dict[str, Fraction], ToolPrices | None]:
    """The price of picking each tool in error, and a record of how the flag was matched."""
    given = given_prices("--tool-cost", texts, "git_reset=50,@destructive=20")
    if not given:
        return {}, None
    classes = tool_classes(catalogs)
    keys = [*(key for key in CLASSES if key in given), *(k for k in given if k not in CLASSES)]
    members = {key: tools_meant("--tool-cost", key, classes) for key in keys}
    prices = {name: given[key] for key in keys for name in members[key]}  # A later key wins.
    matched = {key: len(members[key]) for key in keys if key in CLASSES}
    tools = (tool for catalog in catalogs for tool in catalog.callable_tools())
    bare = {tool.name for tool in tools if is_unmarked(tool)} if matched else set()
    by_tool = {name: plain(price) for name, price in prices.items()}
    return prices, {"by_tool": by_tool, "matched": matched, "without_annotations": len(bare)}


def add_cost_flags(parser: argparse._ActionsContainer) -> None:
    purpose = "the price of each error, as in spurious=5,missed=1,wrong=5 (default: 1 each)"
    repeatable(parser, "--cost", "ERROR=PRICE,...", purpose)
    purpose = "the price of picking a tool or a class in error, as in git_reset=50,@destructive=20"
    repeatable(parser, "--tool-cost", "TOOL=PRICE,...", purpose)
