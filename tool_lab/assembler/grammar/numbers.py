"""Numbers, alone or with units: "minus 4.5k", "an hour and a quarter", «две с половиной тысячи»."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from typing import NamedTuple

from tool_lab.assembler.grammar.chart import Rule
from tool_lab.assembler.grammar.units import MONTHS, TIME, UNITS, Unit


class Spelt(NamedTuple):
    value: Fraction
    room: int = 0  # A number below this may follow, and adds to it.


def added(head: Spelt, rest: Spelt) -> Spelt | None:
    return Spelt(head.value + rest.value, rest.room) if 0 < rest.value < head.room else None


def scaled(count: Spelt, scale: int) -> Spelt | None:
    return Spelt(count.value * scale, scale) if 0 < count.value < max(scale, 100) else None


def part(count: Fraction, denominator: int) -> Fraction | None:
    """Only a proper fraction, since "twenty fifth" is no four."""
    return count / denominator if count < denominator and count.denominator == 1 else None


def mixed(whole: Fraction, fraction: Fraction) -> Fraction | None:
    return whole + fraction if whole.denominator == 1 and fraction < 1 else None


def and_a_part(whole: Spelt, fraction: Fraction) -> Fraction | None:
    """ "A million and a half" adds half a million, but "a hundred and a half" only a half."""
    is_of_scale = whole.room >= 1000 or whole.room == 12
    return whole.value + fraction * whole.room if is_of_scale else mixed(whole.value, fraction)


def with_decimals(whole: Fraction, figures: str) -> Fraction | None:
    return whole + Fraction(f"0.{figures}") if whole.denominator == 1 else None


NUMBER_RULES = [
    Rule("spelt", "small", lambda n: Spelt(Fraction(n))),
    Rule("spelt", "tens", lambda n: Spelt(Fraction(n), 10)),
    Rule("spelt", "hundreds", lambda n: Spelt(Fraction(n), 100)),
    Rule("spelt", "article? scale", lambda scale: Spelt(Fraction(scale), scale)),
    Rule("spelt", "spelt dash? scale", scaled),
    Rule("spelt", "digits dash? scale", lambda n, scale: Spelt(n * scale, scale)),
    Rule("spelt", "spelt dash? spelt", added),
    Rule("spelt", "spelt and|comma spelt", lambda a, b: added(a, b) if a.room >= 100 else None),
    Rule("spelt", "spelt digits", lambda a, b: added(a, Spelt(b)) if a.room >= 1000 else None),
    Rule("spelt", "spelt and digits", lambda a, b: added(a, Spelt(b)) if a.room >= 100 else None),
    Rule("count", "spelt", lambda spelt: spelt.value),
    Rule("count", "digits"),
    Rule("part", "lone_fraction|fraction", Fraction),
    Rule("part", "slashed"),
    Rule("part", "article dash? denominator", lambda n: Fraction(1, n)),
    Rule("part", "count dash? denominator", part),
    Rule("decimals", "figures"),
    Rule("decimals", "oh", lambda: "0"),
    Rule("decimals", "spelt", lambda spelt: str(spelt.value) if spelt.value < 100 else None),
    Rule("decimals", "decimals small", lambda before, n: f"{before}{n}" if n < 10 else None),
    Rule("broken", "part"),
    Rule("broken", "digits and|with_part part", mixed),
    Rule("broken", "digits fraction|slashed", lambda whole, n: mixed(whole, Fraction(n))),
    Rule("broken", "spelt dash? and|with_part dash? part", and_a_part),
    Rule("broken", "count point decimals", with_decimals),
    Rule("broken", "point decimals", lambda figures: Fraction(f"0.{figures}")),
    Rule("unsigned", "count|broken"),
    Rule("unsigned", "broken of? article? scale", lambda n, scale: n * scale),
    Rule("unsigned", "digits glued_scale", lambda n, scale: n * scale),
    Rule("number", "unsigned"),
    Rule("number", "minus dash? unsigned", lambda n: -n),
    Rule("nth", "ordinal"),
    Rule("nth", "tens dash? ordinal", lambda tens, n: tens + n if n < 10 else None),
    Rule("nth", "spelt and? nth", lambda a, n: int(a.value) + n if n < 100 <= a.room else None),
    Rule("nth", "nth_digits"),
    Rule("nth_digits", "figures nth_mark", int),
]


VAGUE = "is no exact amount"
UNCLEAR = "can be read in two ways"


class Quantity(NamedTuple):
    terms: tuple[tuple[Fraction, Unit | None], ...]  # "5 ft 10 in" has two
    form: str = "plain"  # Any other is a feature: the number is only implied.
    fault: str = ""

    @property
    def amount(self) -> Fraction:
        return self.terms[0][0]

    @property
    def unit(self) -> Unit | None:
        return self.terms[-1][1]

    @property
    def is_duration(self) -> bool:
        return self.unit is not None and self.unit.is_duration


def quantity(amount: Fraction | int, unit: Unit | None = None, form: str = "plain") -> Quantity:
    return Quantity(((Fraction(amount), unit),), form)


def vague(unit: Unit | None = None) -> Quantity:
    return quantity(1, unit)._replace(fault=VAGUE)


def unclear(unit: Unit | None = None) -> Quantity:
    return quantity(1, unit)._replace(fault=UNCLEAR)


def compound(head: Quantity, rest: Quantity) -> Quantity | None:
    """Two amounts of one thing, where the second is less than one unit of the first."""
    large, (amount, small) = head.unit, rest.terms[0]
    if not large or not small or amount <= 0:
        return None
    is_finer = large.measures == small.measures and amount * small.size < large.size
    is_finer = is_finer and small.size < large.size and not (large.zero or small.zero)
    if is_finer or (large.measures, small.measures) == (MONTHS, TIME):
        sign = -1 if head.amount < 0 else 1
        terms = (*head.terms, *((sign * n, unit) for n, unit in rest.terms))
        return Quantity(terms, fault=head.fault or rest.fault)
    return None


def with_a_part(whole: Quantity, part: Fraction) -> Quantity | None:
    return quantity(whole.amount + part, whole.unit) if part < 1 and whole.amount > 0 else None


def one_of(unit: Unit) -> Quantity | None:
    return quantity(1, unit, "implied_one") if unit.is_duration else None


def after_comma(head: Quantity, rest: Quantity) -> Quantity | None:
    return compound(head, rest) if head.is_duration or rest.unit == UNITS["cent"] else None


def with_inches(feet: Quantity, inches: Fraction) -> Quantity | None:
    return compound(feet, quantity(inches, UNITS["in"])) if feet.unit == UNITS["ft"] else None


def with_cents(dollars: Quantity, cents: Fraction) -> Quantity | None:
    return compound(dollars, quantity(cents, UNITS["cent"]))


def on_stopwatch(numbers: tuple[int, int, int]) -> Quantity:
    return Quantity(tuple((Fraction(n), UNITS[u]) for n, u in zip(numbers, ("h", "min", "s"))))


QUANTITY_RULES = [
    Rule("measure", "number dash|filler? any_unit", quantity),
    Rule("measure", "part of? article simple_unit", quantity),
    Rule("measure", "article simple_unit", lambda unit: quantity(1, unit, "implied_one")),
    Rule("measure", "article part dash? simple_unit", quantity),
    Rule("measure", "one_unit", lambda name: one_of(UNITS[name])),
    Rule("measure", "unit_first roughly? count", lambda name, n: quantity(n, UNITS[name])),
    Rule("measure", "currency number", lambda name, n: quantity(n, UNITS[name])),
    Rule("measure", "minus currency unsigned", lambda name, n: quantity(-n, UNITS[name])),
    Rule("measure", "measure and|with_part part", with_a_part),
    Rule("measure", "vague|some of? filler? simple_unit", vague),
    Rule("amount", "measure"),
    Rule("amount", "stopwatch", on_stopwatch),
    Rule("amount", "amount and? measure", compound),
    Rule("amount", "amount comma and? measure", after_comma),
    Rule("amount", "measure digits in", with_inches),
    Rule("amount", "measure and? count cent_letter", with_cents),
    Rule("quantity", "amount"),
    Rule("quantity", "number", quantity),
    # The k of "10 k" or "ten k" may be thousands, kilometres or kelvin.
    Rule("quantity", "digits spaced_scale", lambda *_: unclear()),
    Rule("quantity", "spelt|broken scale_letter", lambda *_: unclear()),
    Rule("quantity", "unclear_digits any_unit?", unclear),
    Rule("quantity", "vague", vague),
    Rule("quantity", "quantity vague_after any_unit?", lambda q, unit=None: vague(unit or q.unit)),
    Rule("quantity", "quantity below_zero", lambda above: quantity(-above.amount, above.unit)),
    Rule("quantity", "quantity may_be_minus", lambda _: unclear()),
    Rule("quantity", "which simple_unit", lambda _, unit: one_of(unit)),
    Rule("quantity", "nth", partial(quantity, form="ordinal")),
    Rule("quantity", "implied_count", partial(quantity, form="implied_count")),
    Rule("quantity", "implied_count of? simple_unit", quantity),
    Rule("quantity", "times_a_year", partial(quantity, form="times_a_year")),
]
