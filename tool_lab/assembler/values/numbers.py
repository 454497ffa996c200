"""The candidates for an argument that is a number."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile
from typing import Any, NamedTuple

from cli import brief
from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context, Nearness
from tool_lab.assembler.grammar.dates import WHOLE_MONTH
from tool_lab.assembler.grammar.numbers import UNCLEAR, VAGUE, Quantity
from tool_lab.assembler.grammar.phrases import DATE, Value
from tool_lab.assembler.grammar.units import CURRENCIES, DEGREES, PERCENT, UNITS, Unit, converted
from tool_lab.assembler.slots import COUNTING, Slot
from tool_lab.assembler.types import FAINT, Candidate, offered
from tool_lab.assembler.weights import Evidence, points
from tool_lab.assembler.words import Text, is_content, is_counted, stem, stems_of_class

ONLY_A_BOUND = "is only a bound"


class Reading(NamedTuple):
    """A quantity, a date or a time as one argument would take it."""

    value: Any
    evidence: Evidence
    fault: str = ""
    family: str = "numbers"


def value_candidate(context: Context, slot: Slot, phrase: Value, reading: Reading) -> Candidate:
    """A bound, such as "more than 5", stands alone only for an argument that is that bound."""
    (value, evidence, fault, family), is_its_side = reading, phrase.side in slot.sides
    if phrase.side and slot.sides:
        evidence = evidence | points(same_bound=is_its_side, other_bound=not is_its_side)
    if phrase.side and not phrase.partner and not is_its_side:
        fault = fault or ONLY_A_BOUND
    made = context.candidate(phrase, value, evidence, family)
    return made._replace(fault=fault, needs=phrase.partner)


UP_TO = rf" ?{lexicon.pattern('range_to', 'and')} ?"
AS_FRACTION = re.compile(
    rf"{lexicon.pattern('as_fraction')}|\b0(\.0)?{UP_TO}1(\.0)?\b|\b0\.\d", re.I
)
AS_PERCENT = re.compile(rf"{lexicon.pattern('as_percent')}|%|\b0{UP_TO}100\b", re.I)
YEARS = range(1500, 2101)
NO_UNITS = lexicon.words("no_unit", "by_sign")
SUMS_AND_RATES = stems_of_class("money") | stems_of_class("rate")
LARGEST = 10**100


def percent_readings(slot: Slot, amount: Fraction) -> list[Reading]:
    told = f"{slot.name} {slot.description}"
    says_percent = bool(AS_PERCENT.search(told))
    is_rate = says_percent or not stems_of_class("rate").isdisjoint(slot.cues)
    is_fraction = slot.type == "number" and (bool(AS_FRACTION.search(told)) or not says_percent)
    fit = points(percent_for_rate=is_rate, percent_for_other=not is_rate)
    other = fit | points(other_way_to_write_percent=True)
    fault = "is a percentage, and no amount" if slot.units else ""
    as_fraction = Reading(amount / 100, fit if is_fraction else other, fault, "units")
    as_percent = Reading(amount, other if is_fraction else fit, fault)
    return [as_percent, *([as_fraction] if slot.type == "number" else [])]


def in_slots_unit(slot: Slot, quantity: Quantity) -> Reading | None:
    is_temperature = any(unit.measures == "temperature" for unit in slot.units)
    is_same = quantity.unit in slot.units or (quantity.unit == DEGREES and is_temperature)
    is_same = is_same or bool(quantity.unit and quantity.unit.zero and slot.units == [DEGREES])
    if len(quantity.terms) == 1 and is_same:
        return Reading(quantity.amount, points(same_unit=True), quantity.fault)
    for wanted in slot.units:
        amounts = [unit and converted(amount, unit, wanted) for amount, unit in quantity.terms]
        if None not in amounts:
            amount = Fraction(sum(filter(None, amounts)))
            return Reading(amount, points(converted_unit=True), quantity.fault, "units")
    return None


def bare_reading(slot: Slot, quantity: Quantity) -> Reading:
    is_year = quantity.amount.denominator == 1 and quantity.amount.numerator in YEARS
    if slot.calendar_part == "year":
        fit = points(year_for_year=is_year, other_for_year=not is_year)
    else:  # A round one is as likely to be an amount, and "the season's year" is a year.
        is_other = stems_of_class("calendar_part").isdisjoint(slot.cues)
        fit = points(year_for_other=is_year and is_other and quantity.amount % 100 != 0)
    return Reading(quantity.amount, fit, quantity.fault)


def unasked_reading(slot: Slot, quantity: Quantity, unit: Unit) -> Reading:
    """Of an amount with a unit, for an argument that names none."""
    if unit.measures not in CURRENCIES:
        fault = "has several units, and the schema names none" if quantity.terms[1:] else ""
        is_anothers = any(unit.measures == other.measures for other in slot.units_of_all)
        fit = points(unit_not_asked_for=True, other_unit=is_anothers)
        return Reading(quantity.amount, fit, quantity.fault or fault)
    wants_money = not stems_of_class("money").isdisjoint(slot.cues)
    fit = points(money_for_money=wants_money, money_not_asked_for=not wants_money)
    is_foreign = slot.currencies and unit.measures not in slot.currencies
    fault = "is in a currency that the tool does not take" if is_foreign else ""
    amount = Fraction(sum(n * part.size for n, part in quantity.terms if part))  # with its cents
    return Reading(amount, fit, quantity.fault or fault)


def readings(slot: Slot, quantities: Sequence[Quantity]) -> list[Reading]:
    """Where the words can be read in several ways, as "5m" can, the argument's unit decides."""
    if fitting := [reading for one in quantities if (reading := in_slots_unit(slot, one))]:
        is_unclear = len({reading.value for reading in fitting}) > 1
        return [fitting[0]._replace(fault=UNCLEAR) if is_unclear else fitting[0]]
    last = quantities[-1]
    shares = percent_readings(slot, last.amount) if last.unit == PERCENT and not last.fault else []
    if shares and "percent_for_rate" in shares[0].evidence:  # as the 3 of "3 to 5%" is
        return shares
    if bare := [quantity for quantity in quantities if quantity.unit is None]:
        likeliest = min(bare, key=lambda q: (q.fault != VAGUE, q.form != "plain", q.fault))
        return [bare_reading(slot, likeliest)]
    first = quantities[0]
    assert first.unit
    if first.unit == PERCENT and not first.fault:
        return percent_readings(slot, first.amount)
    if slot.units:
        fault = "cannot be converted to the unit that it asks for"
        is_akin = first.is_duration and any(unit.is_duration for unit in slot.units)
        return [Reading(first.amount, points(other_unit=not is_akin), fault)]
    return [unasked_reading(slot, first, first.unit)]


def is_inside_code(text: Text, value: Value) -> bool:
    """As the digits are in AB12, x^2, T-800 and 1.2.3, but not in 3x4."""
    start, end = text.starts[value.first], text.ends[value.last - 1]
    before, after = text.source[max(0, start - 2) : start], text.source[end : end + 2]
    is_glued = re.search(r"[^\W\d]-?$|\^$|\d[:.]$", before) or re.match(r"[:.]\d|[^\W\d]\d", after)
    return bool(is_glued and not re.match(r"\dx", before) and not re.match(r"x\d", after))


def unknown_unit(context: Context, slot: Slot, value: Value) -> str:
    """A word after a bare number, which may be a unit or a scale that the lexicon lacks."""
    word = context.text.word(value.last)
    is_suffix = context.text.is_glued(value.last) and len(word) > 1
    if not (slot.units or is_suffix) or not is_full_word(word) or word in NO_UNITS:
        return ""
    why = f"is followed by {brief(word)}, which is no unit that it knows"
    return "" if stem(word) in context.tools_stems else why


def other_unit(context: Context, slot: Slot, value: Value) -> str:
    """For a bare number, as the 10 of "width 10 and length 12 feet" is where both are in metres."""
    said = {one.unit for one in context.quantities if one.unit and one.readings[0].form == "plain"}
    akin = {unit for unit in said for own in slot.units if unit.measures == own.measures}
    is_unclear = akin and akin.isdisjoint(slot.units) and not value.partner
    return "has no unit, and may share that of another amount" if is_unclear else ""


def is_full_word(word: str) -> bool:
    return word.isalpha() and is_content(word)


def form_evidence(context: Context, slot: Slot, value: Value) -> Evidence:
    """How plainly the words are a number at all."""
    reading, words = value.readings[0], context.text.words[value.first : value.last]
    is_words = not any(word[0].isdigit() for word in words)
    is_spelt = is_words and reading.form == "plain"
    around = (value.tokens << 1 | value.tokens >> 1) & ~value.tokens
    is_dated = value.tokens & context.in_dates and around & context.in_dates and not reading.unit
    is_governed = context.text.word(value.first - 1) in lexicon.words("lasting")
    counted = [stem(word) for word in takewhile(is_full_word, context.text.words[value.last :][:3])]
    counted = [] if reading.unit else counted
    return points(
        number=True,
        in_words=is_spelt and not reading.unit,
        ordinal_in_words=is_words and reading.form == "ordinal",
        lone_one=" ".join(words) in lexicon.words("like_pronoun"),
        count_for_count=bool(counted) and not COUNTING.isdisjoint(slot.name_stems),
        only_number=len(context.quantities) == 1 and value.is_bare,
        one_after_preposition=is_governed and reading.form == "implied_one" and reading.is_duration,
        inside_code=is_inside_code(context.text, value),
        inside_date=bool(is_dated) and slot.calendar_part != "year",
        **{reading.form: True} if reading.form != "plain" else {},
    )


def counts_things(text: Text, slot: Slot, value: Value) -> bool:
    """As "2 people" does, which is no sum and no rate, and "12 of us", which is only a count."""
    if not value.is_bare or slot.is_count:
        return False
    is_plural = is_counted(text, value.last) and text.words[value.last] not in NO_UNITS
    is_party = lexicon.starting(text.words, value.last, "party")
    return bool(is_party) or (is_plural and not SUMS_AND_RATES.isdisjoint(slot.cues))


def with_parts(slot: Slot, value: Value) -> Iterator[Value]:
    """A quantity, and each term of it where other arguments take the rest: hours and minutes."""
    yield value
    is_whole = len(value.parts) == len(value.readings[0].terms)
    if (
        slot.units
        and is_whole
        and all(part.value.unit in slot.units_of_all for part in value.parts)
    ):
        terms = [Value(value.kind, *part[1:3], [part.value]) for part in value.parts]
        for term in terms:
            yield term._replace(partner=sum(other.tokens for other in terms if other is not term))


def typed(amount: Fraction, slot: Slot) -> float:
    return int(amount) if slot.type == "integer" and amount.denominator == 1 else float(amount)


def number_candidates(context: Context, slot: Slot, near: Nearness) -> Iterator[Candidate]:
    for value in (value for whole in context.quantities for value in with_parts(slot, whole)):
        announced = near(value)
        plain = form_evidence(context, slot, value) | points(announced=announced)
        if announced <= FAINT:
            plain |= points(counts_other_things=counts_things(context.text, slot, value))
        fault = "is a part of a date or a time" if "inside_date" in plain else ""
        letter = context.text.between(value.last - 1, value.last)
        if lexicon.meanings("scale_letter").get(letter) == 1000 and UNITS["km"] in slot.units:
            fault = UNCLEAR  # "10k" is also 10 km.
        if all(reading.unit is None for reading in value.readings):
            fault = fault or unknown_unit(context, slot, value) or other_unit(context, slot, value)
        for amount, fit, own_fault, family in readings(slot, value.readings):
            if abs(amount) < LARGEST:
                reading = Reading(typed(amount, slot), plain | fit, own_fault or fault, family)
                yield value_candidate(context, slot, value, reading)
    yield from moment_parts(context, slot, near)


def finest_part(moment: Value) -> str:
    if moment.kind == DATE:
        return "month" if moment.fault == WHOLE_MONTH else "day"
    return "minute" if not moment.fault and moment.readings[0].minute else "hour"


def moment_parts(context: Context, slot: Slot, near: Nearness) -> Iterator[Candidate]:
    """The hour of "5 pm" or the month of "3 May 2027". Its other parts may take the same words."""
    part = slot.calendar_part
    for moment in context.moments if part else ():
        finest = finest_part(moment)
        if moment.fault == WHOLE_MONTH and part != "day":
            moment = moment._replace(fault="", is_loose=False)
        if (moment.kind == DATE) == (part in ("year", "month", "day")) and not moment.is_loose:
            number = 0 if moment.fault else getattr(moment.readings[0], part)
            lost = "" if finest in slot.parts_of_all else f"has a {finest} that no argument takes"
            evidence = points(part_of_moment=True, announced=near(moment))
            reading = Reading(number, evidence, moment.fault or lost, "dates")
            made = value_candidate(context, slot, moment, reading)
            yield made._replace(tokens=0, leans_on=moment.tokens)


def stated_numbers(slot: Slot) -> Iterator[Candidate]:
    """Those that the schema mentions, such as its bounds, and 0 and 1. No rule picks them."""
    bounds = [str(slot.schema[key]) for key in ("minimum", "maximum") if key in slot.schema]
    stated = re.findall(r"(?<![\w.])\d{1,9}(?:\.\d+)?", f"{' '.join(bounds)} {slot.description}")
    for text in [*stated[:6], "0", "1"]:
        words = "(a number of the schema, or 0 or 1)"
        yield offered(typed(Fraction(text), slot), points(number_of_schema=True), "defaults", words)
