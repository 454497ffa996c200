"""A request's quantities, dates and times. Each is the whole of its phrase, or has a fault."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from datetime import date, time
from functools import cache
from typing import Any, NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.grammar.chart import Grammar, Phrase, grammar_of, longest, parse
from tool_lab.assembler.grammar.dates import (
    CLOCK_RULES,
    DATE_RULES,
    NO_TODAY,
    WHOLE_MONTH,
    Known,
    UnclearError,
    day_of,
    time_of,
)
from tool_lab.assembler.grammar.digits import digit_phrases
from tool_lab.assembler.grammar.numbers import NUMBER_RULES, QUANTITY_RULES, UNCLEAR
from tool_lab.assembler.grammar.units import UNIT_RULES, Unit, prefixed_units
from tool_lab.assembler.types import taken_by
from tool_lab.assembler.words import Text, bits

YEAR = re.compile(r"20[0-9]{2}")
CODE = re.compile(r"[A-Z]-(\d)")  # No date starts at the 25 of "CAR-25 March 3".
QUANTITY, DATE, TIME = "number", "date", "time"
KINDS = {QUANTITY: "quantity", DATE: "date bare_day period whole_month", TIME: "clock loose_clock"}


class Value(NamedTuple):
    kind: str
    first: int
    last: int
    readings: Sequence[Any]  # Quantity, date or time. "5m" has two, and a faulty date none.
    fault: str = ""
    is_loose: bool = False  # Whether it may as well be something else, as "at 5" and "the 5th" may.
    partner: int = 0  # the tokens of the other end of its range
    side: int = 0  # 1 for a lower bound, as in "more than 5", and -1 for an upper one
    parts: Sequence[Phrase] = ()  # the terms of a compound quantity

    @property
    def tokens(self) -> int:
        return bits(self.first, self.last)

    @property
    def unit(self) -> Unit | None:
        return self.readings[0].unit if self.kind == QUANTITY else None

    @property
    def measures(self) -> str:
        """What its unit measures, or else its kind. A number with no unit may be anything."""
        return self.unit.measures if self.unit else "" if self.kind == QUANTITY else self.kind

    @property
    def is_timed(self) -> bool:
        """Whether it says when or how long."""
        return self.kind != QUANTITY or self.readings[0].is_duration

    @property
    def is_bare(self) -> bool:
        return not self.measures and self.readings[0].form == "plain"


@cache
def grammar() -> Grammar:
    rules = [*NUMBER_RULES, *UNIT_RULES, *QUANTITY_RULES, *DATE_RULES, *CLOCK_RULES]
    return grammar_of(rules, prefixed_units())


def order_shown(phrases: Sequence[Phrase]) -> bool | None:
    """Whether the day comes first, if whole dates such as 05/18/2026 show it and agree."""
    dated = (one.value for one in phrases if one.kind == "date_digits" and len(one.value[2]) == 4)
    orders = {int(a) > 12 for a, b, *_ in dated if (int(a) > 12) != (int(b) > 12)}
    return orders.pop() if len(orders) == 1 else None


def known_from(text: Text, phrases: Sequence[Phrase], today: date | None) -> tuple[Known, int]:
    """What dates can lean on, and the tokens that only say what today is."""
    year, stated = None, 0
    for phrase, *_ in longest(phrases, "date"):
        with contextlib.suppress(UnclearError):
            day, start = day_of(phrase.value, Known()), phrase.first
            while text.word(start - 1) in (":", ",", "-", "'", '"', "—"):
                start -= 1
            if size := lexicon.ending(text.words, start, "today_is"):
                today, stated = day, stated | bits(start - size, phrase.last)
            elif lexicon.meanings("near_day").get(text.words[phrase.first]) == 0:
                today = day
            elif phrase.first < text.asked:
                year = year or day.year
    years = {int(word) for word in text.words[: text.asked] if YEAR.fullmatch(word)}
    if not (today or year) and len(years) == 1:
        year = years.pop()
    return Known(today, year, is_day_first=order_shown(phrases)), stated


def is_spelt_out(text: Text, value: Value, values: Sequence[Value]) -> bool:
    """As the first date is in "next Saturday, which is 7 March 2026"."""
    sound = (other for other in values if other.kind == DATE and not other.fault)
    gaps = (text.words[min(value.last, o.last) : max(value.first, o.first)] for o in sound)
    return value.fault == NO_TODAY and any(map(lexicon.words("apposition").issuperset, gaps))


def resolved(kind: str, readings: Sequence[Phrase], known: Known) -> Value:
    name, first, last, _ = readings[0]
    value = Value(kind, first, last, [], is_loose=name not in ("quantity", "date", "clock"))
    if kind == QUANTITY:
        return value._replace(readings=[reading.value for reading in readings])
    meant: list[date | time] = []
    for phrase in readings:
        try:
            meant.append(day_of(phrase.value, known) if kind == DATE else time_of(phrase.value))
        except UnclearError as error:
            value = value._replace(fault=str(error))
    if len(set(meant)) > 1:
        return value._replace(fault=UNCLEAR)
    fault = WHOLE_MONTH if name == "whole_month" else ""
    return value._replace(readings=meant[:1], fault=fault if meant else value.fault)


def are_a_pair(text: Text, left: Value, right: Value) -> bool:
    """Whether two values are the ends of a range, two alternatives, or a size such as 4x6."""
    gap = " ".join(text.words[left.last : right.first])
    if gap in lexicon.words("and"):
        return bool(lexicon.ending(text.words, left.first, "between"))
    is_unlike = left.unit and right.unit and left.measures != right.measures
    is_size = gap in lexicon.words("by_sign") and text.words[right.first][0].isdigit()
    return (is_size or gap in lexicon.words("range_to", "or")) and not is_unlike


def side_of(text: Text, value: Value) -> int:
    words, kind = text.words, "comparison" if value.kind == QUANTITY else "open_end"
    start = value.first - (text.word(value.first - 1) in lexicon.words("the"))
    if size := lexicon.starting(words, value.last, "or_beyond"):
        return int(lexicon.meanings("or_beyond")[" ".join(words[value.last : value.last + size])])
    is_duration = value.kind == QUANTITY and value.readings[0].is_duration
    if is_duration and text.word(start - 1) in lexicon.words("during"):
        return 0
    size = lexicon.ending(words, start, kind)
    return int(lexicon.meanings(kind)[" ".join(words[start - size : start])]) if size else 0


def in_context(text: Text, values: Sequence[Value]) -> Iterator[Value]:
    """Each value with the other end of its range, and the side of the bound that it is."""
    in_moments = taken_by(one for one in values if one.kind != QUANTITY and not one.is_loose)
    at_edge: dict[int, list[Value]] = {}
    for value in values:
        for edge in (value.first, value.last):
            at_edge.setdefault(edge, []).append(value)
    for value in values:
        partner, side = 0, side_of(text, value)
        edges = [*range(value.first - 4, value.first + 1), *range(value.last, value.last + 5)]
        for other in (other for edge in edges for other in at_edge.get(edge, ())):
            is_alike = other.kind == value.kind or (other.is_bare and not other.tokens & in_moments)
            left, right = (value, other) if value.first < other.first else (other, value)
            if is_alike and not other.tokens & value.tokens and are_a_pair(text, left, right):
                partner |= other.tokens
                is_range = text.word(left.last) in lexicon.words("range_to", "and")
                side = 0 if not is_range else 1 if left is value else -1
        yield value._replace(partner=partner, side=side)


def is_like_a_range(text: Text, clock: Value) -> bool:
    """As "15 to 20" is, but not "ten to noon"."""
    middle, hour = text.words[clock.first + 1 : clock.last - 1], text.words[clock.last - 1]
    return " ".join(middle) in lexicon.words("range_to") and hour not in lexicon.words("named_hour")


def start_of_stay(
    text: Text, value: Value, phrases: Sequence[Phrase], known: Known
) -> Iterator[Value]:
    """The date inside "3 nights from May 1", for a call in which another argument takes the 3."""
    joints = (n for n in range(value.first + 1, value.last) if text.words[n] in lexicon.words("on"))
    for joint in joints if value.kind == DATE else ():
        # By itself, "two weeks from today" is one day.
        is_stay = text.word(value.first - 1) in lexicon.words("lasting")
        is_stay |= text.words[joint - 1] in lexicon.words("night")
        inner = [phrase for phrase in phrases if phrase[:3] == ("date", joint + 1, value.last)]
        if inner and is_stay:
            start = resolved(DATE, inner, known)
            yield start._replace(partner=bits(value.first, joint), is_loose=True)


def digits_of_others(kind: str, phrases: Sequence[Phrase], values: Sequence[Value]) -> int:
    """No date starts at the 30 of "9:30 May 5", and no time at the 1 of "May 1 10 pm"."""
    if kind == DATE:
        return sum(bits(p.first + 1, p.last) for p in phrases if p.kind == "time_digits")
    dates = taken_by(value for value in values if value.kind == DATE and not value.is_loose)
    return dates & taken_by(value for value in values if value.kind == QUANTITY)


def values_in(text: Text, today: date | None) -> tuple[list[Value], int]:
    """The values, and the tokens that only say what today is."""
    phrases = parse(grammar(), text.words, digit_phrases(text))
    phrases = [p._replace(first=p.first + (p.kind == "loose_clock")) for p in phrases]  # less "at"
    known, stated = known_from(text, phrases, today)
    measures = [phrase for phrase in phrases if phrase.kind == "measure"]
    codes = (text.tokens(*match.span(1))[0] for match in CODE.finditer(text.source))
    in_codes = sum(1 << n for n in codes if text.word(n - 2) not in lexicon.words("month"))
    values: list[Value] = []
    for kind, names in KINDS.items():
        claimed = digits_of_others(kind, phrases, values) | in_codes * (kind != QUANTITY)
        for readings in longest([p for p in phrases if not claimed >> p.first & 1], *names.split()):
            is_since = text.word(readings[0].first - 1) in lexicon.words("since")
            value = resolved(kind, readings, known._replace(looks_back=is_since))
            if kind == TIME and is_like_a_range(text, value):
                value = value._replace(is_loose=True)
            if kind == DATE and value.readings and not value.is_loose:
                known = known._replace(month=value.readings[0].month)  # As in "May 3rd to 5th".
            if kind == QUANTITY and len(value.readings[0].terms) > 1:
                terms = [(abs(amount), unit) for amount, unit in value.readings[0].terms]
                inside = [one for one in measures if value.first <= one.first < value.last]
                inside = [phrase for phrase in inside if phrase.value.terms[0] in terms]
                value = value._replace(parts=[match[0] for match in longest(inside, "measure")])
            values.append(value)
    values = [value for value in values if not is_spelt_out(text, value, values)]
    starts = [start for value in values for start in start_of_stay(text, value, phrases, known)]
    return [*in_context(text, values), *starts], stated


def days_ahead(text: Text, value: Value) -> int | None:
    """0 for "today" and "this evening", and 1 for "tomorrow"."""
    return lexicon.meanings("near_day").get(" ".join(text.words[value.first : value.last]))
