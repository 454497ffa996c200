"""Values side by side may share an ending, as those of "3 to 5 miles" and "7:30 to 9 pm" do."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import time

from tool_lab.assembler import lexicon
from tool_lab.assembler.grammar.numbers import UNCLEAR, Quantity, quantity
from tool_lab.assembler.grammar.phrases import DATE, QUANTITY, TIME, YEAR, Value
from tool_lab.assembler.grammar.units import CURRENCIES, DEGREES
from tool_lab.assembler.words import Text

JOINTS = lexicon.words("range_to", "and", "or", "comma", "by_sign", "by")
SCALES = {word.lower() for word in lexicon.words("scale", "scale_letter", "money_letter")}
SYMBOLS = {"m", "mm", "g", "t"}  # of scales, and of units too
NOON = time(12)


def has(text: Text, value: Value, *kinds: str) -> bool:
    return any(lexicon.starting(text.words, n, *kinds) for n in range(value.first, value.last))


def largest(value: Value) -> Quantity:
    readings: Sequence[Quantity] = value.readings
    return max(readings, key=lambda one: one.amount)


def has_scale(text: Text, value: Value) -> bool:
    """The m is one in "3M" and "$3m", but not in "800 m"."""
    unit = largest(value).unit
    scales = SCALES - SYMBOLS if unit and unit.measures not in CURRENCIES else SCALES
    return not scales.isdisjoint(text.words[value.first : value.last])


def shared_amount(text: Text, left: Value, right: Value) -> Value:
    """The unit is a further reading, for an argument that wants it. A scale is a doubt."""
    own, other = left.readings[0], largest(right)
    lacks_scale = has_scale(text, right) and not has_scale(text, left)
    is_below = has(text, right, "below_zero") and own.amount > 0
    if is_below or (lacks_scale and 0 < 100 * own.amount <= other.amount):
        return left._replace(readings=[one._replace(fault=UNCLEAR) for one in left.readings])
    is_open = left.is_bare or own.unit == DEGREES
    if is_open and not own.fault and not (left.side and own.amount > other.amount):
        units = [quantity(own.amount, one.unit) for one in right.readings if one.unit]
        return left._replace(readings=[*left.readings, *units])
    return left


def times_in_doubt(text: Text, left: Value, right: Value) -> list[Value]:
    """Those with no half of the day that would fit better in the other half."""
    start, end = left.readings[0], right.readings[0]
    fitting = [(left, start.replace(hour=start.hour % 12 + 12) < end), (right, end < start)]
    bare = [one for one, fits in fitting if fits and not has(text, one, "day_part", "named_hour")]
    return [one for one in bare if one.readings[0] < NOON and text.words[one.first][0] != "0"]


def dates_in_doubt(text: Text, left: Value, right: Value) -> list[Value]:
    """Those whose week, month or year we filled in, and the other puts in doubt."""
    start, end = left.readings[0], right.readings[0]
    has_years = [YEAR.search(text.between(one.first, one.last)) for one in (left, right)]
    if left.side and start > end and not all(has_years):  # as in "28 May to the 3rd"
        return [left, right]
    shares_month = left.is_loose and start.day < end.day and start.month != end.month
    ends_relative = text.word(right.last - 2) in lexicon.words("which")  # "Friday next week"
    ends_relative &= right.last - right.first > 2
    is_open = not (has_years[0] or has(text, left, "which", "near_day"))
    return [left] if shares_month or (ends_relative and is_open) else []


def with_shared_endings(text: Text, values: Sequence[Value]) -> list[Value]:
    """From the last value back, so that an ending reaches all of "5, 10 and 15 minutes"."""
    revised = list(values)
    for n in reversed(range(1, len(revised))):
        left, right = revised[n - 1 : n + 1]
        gap = text.words[left.last : right.first]
        if left.kind != right.kind or not (gap and left.readings and right.readings):
            continue
        if not JOINTS.issuperset(gap) or (gap == [","] and right.unit):  # "parcel 12, 3 kg"
            continue
        if left.kind == QUANTITY:
            revised[n - 1] = shared_amount(text, left, right)
        else:
            in_doubt = {DATE: dates_in_doubt, TIME: times_in_doubt}[left.kind](text, left, right)
            revised[n - 1 : n + 1] = [
                one._replace(fault=UNCLEAR) if one in in_doubt else one for one in (left, right)
            ]
    return revised
