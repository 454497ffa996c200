"""The candidates for an argument that is a date or a time."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, time
from fractions import Fraction

from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context, Nearness
from tool_lab.assembler.grammar import units
from tool_lab.assembler.grammar.dates import NO_SUCH_DAY, NO_TODAY, WHOLE_MONTH
from tool_lab.assembler.grammar.phrases import DATE, TIME, Value, days_ahead
from tool_lab.assembler.slots import CLOCK, DAY, Slot, formatted, iso_duration
from tool_lab.assembler.types import Candidate
from tool_lab.assembler.values.numbers import Reading, value_candidate
from tool_lab.assembler.weights import points
from tool_lab.assembler.words import Text, places

TODAY = re.compile(lexicon.pattern("the_present"), re.I)
FARTHEST = 5  # tokens between a date and its time
NO_TIME, DAWN = "gives no time of day", time(6)


def time_beside(context: Context, day: Value) -> Value | None:
    def gap(clock: Value) -> int:
        return max(clock.first - day.last, day.first - clock.last)

    clocks = (m for m in context.moments if m.kind == TIME and gap(m) <= FARTHEST)
    return min(clocks, key=lambda clock: (gap(clock), -clock.first), default=None)


def tokens_of_time(context: Context, day: Value, form: str) -> int:
    """Those of the time that goes into a date's value, with its T and a zone that the form has."""
    if day.kind != DATE or "H" not in form or not (clock := time_beside(context, day)):
        return 0
    marks = ("t", "z", "utc", "gmt") if form.endswith("Z") else ("t",)
    around = (clock.first - 1, clock.last, clock.last + 1)
    return clock.tokens | sum(1 << n for n in around if context.text.word(n) in marks)


def is_overnight(text: Text, day: Value, clock: Value) -> bool:
    """As "Friday at midnight", "tonight at 1" and "Friday 24:00" are."""
    words = {text.words[n] for n in places(day.tokens | clock.tokens, text)}
    is_named = text.words[clock.first] == "24" or not lexicon.words("overnight").isdisjoint(words)
    return is_named and clock.readings[0] < DAWN


def in_form(context: Context, slot: Slot, moment: Value, form: str) -> tuple[str, str]:
    """The moment's text, and its fault."""
    if moment.fault and (moment.fault != WHOLE_MONTH or "D" in form or "H" in form):
        return "", moment.fault
    if moment.kind == TIME:
        fault = "gives no day" if slot.sort == DATE else ""
        return formatted(date.min, moment.readings[0], form), fault
    clock = time_beside(context, moment) if "H" in form else None
    if clock and clock.fault:
        return "", f"has a time that {clock.fault}"
    if clock and clock.partner:
        return "", "has two times"
    if clock and is_overnight(context.text, moment, clock):
        return "", "has a time that may be in the night before or the night after"
    fault = NO_TIME if "H" in form and not clock else ""
    return formatted(moment.readings[0], clock.readings[0] if clock else time(), form), fault


def is_default(context: Context, slot: Slot, moment: Value) -> bool:
    """Whether it is "today", which the tool takes by itself and we cannot name."""
    is_today = moment.fault == NO_TODAY and days_ahead(context.text, moment) == 0
    return is_today and not slot.is_required and bool(TODAY.search(slot.description))


def duration_candidates(context: Context, slot: Slot, near: Nearness) -> Iterator[Candidate]:
    """For the format `duration`, which is ISO 8601's."""
    for value in context.quantities:
        for duration in [reading for reading in value.readings if reading.is_duration][:1]:
            sums: defaultdict[str, Fraction] = defaultdict(Fraction)
            for amount, unit in duration.terms:
                sums[unit.measures] += amount * unit.size
            text = iso_duration(sums[units.MONTHS], sums[units.TIME])
            evidence = points(moment_wanted=True, announced=near(value))
            reading = Reading(text, evidence, duration.fault, "dates")
            yield value_candidate(context, slot, value, reading)


def moment_readings(context: Context, slot: Slot, moment: Value) -> Iterator[Reading]:
    if slot.form:
        text, fault = in_form(context, slot, moment, slot.form)
        yield Reading(text, {}, fault, "dates")
        return
    is_date, words = moment.kind == DATE, context.text.between(moment.first, moment.last)
    if not moment.fault:
        usual = in_form(context, slot, moment, DAY if is_date else CLOCK)[0]
        yield Reading(usual, points(form_not_given=not is_date), "", "dates")
    # With no form to keep to, the person's own words are no guess. Any month may take a dot.
    fault = moment.fault if moment.fault == NO_SUCH_DAY else ""
    words = words.removesuffix(".") if is_date else words
    yield Reading(words, points(moment_as_written=True), fault, "dates")


def moment_candidates(context: Context, slot: Slot, near: Nearness) -> Iterator[Candidate]:
    for moment in context.moments:
        is_date, is_wanted = moment.kind == DATE, moment.kind == slot.sort
        is_unfit = slot.form and not is_wanted and (is_date or "H" not in slot.form)
        if is_unfit or (slot.is_identifier and not is_wanted) or is_default(context, slot, moment):
            continue
        evidence = points(
            moment_wanted=is_wanted,
            moment_not_wanted=not is_wanted,
            announced=near(moment),
        )
        for reading in moment_readings(context, slot, moment):
            made = value_candidate(context, slot, moment, reading)
            yield made.plus(evidence, leans_on=tokens_of_time(context, moment, slot.form))
