"""Dates and times of day: "the last Friday of March", "ten to 8 am", «второго апреля».

A date's value is a function and its arguments, since what today is may stand later in the text.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, time, timedelta
from fractions import Fraction
from typing import Any, NamedTuple

from tool_lab.assembler.grammar.chart import Rule
from tool_lab.assembler.grammar.numbers import UNCLEAR, Quantity, quantity
from tool_lab.assembler.grammar.units import MONTHS, UNITS

NO_TODAY = "depends on today's date, which is not given"
NO_SUCH_DAY = "is no date of the calendar"
NOT_A_DAY = "is no single day"
WHOLE_MONTH = "is a whole month"
CENTURY_TURNS = 69  # as in POSIX: 68 is 2068, and 69 is 1969
Plan = tuple[Any, ...]


class UnclearError(Exception):
    """Why a phrase names no one day."""


class Known(NamedTuple):
    """What a date can lean on: today, and the year and month of another date in the request."""

    today: date | None = None
    year: int | None = None
    month: int | None = None
    is_day_first: bool | None = None  # as another date in digits shows
    looks_back: bool = False  # as a date after "since" does

    @property
    def now(self) -> date:
        if self.today is None:
            raise UnclearError(NO_TODAY)
        return self.today


def day_of(plan: Plan, known: Known) -> date:
    try:
        day: date = plan[0](known, *plan[1:])
    except (ValueError, OverflowError):
        raise UnclearError(NO_SUCH_DAY) from None
    return day


def planned(function: Callable[..., date], *order: int) -> Callable[..., Plan]:
    """Makes a rule's value from its parts, taken in this order."""
    return lambda *parts: (function, *([parts[n] for n in order if n < len(parts)] or parts))


def written(known: Known, month: int, day: int, year: int | None = None) -> date:
    """With no year, a day that has passed may be this year's or the next one's."""
    meant = date(year or known.year or known.now.year, month, day)
    if year or known.year:
        return meant
    if meant < known.now and not known.looks_back:
        raise UnclearError("has passed this year, so it needs a year")
    return meant.replace(meant.year - 1) if known.looks_back and meant > known.now else meant


def in_year(known: Known, month: int, day: int, shift: int) -> date:
    return date(known.now.year + shift, month, day)


def in_digits(known: Known, parts: tuple[str, str, str, bool]) -> date:
    first, second, third, is_day_first = parts
    if len(first) == 4:
        return date(int(first), int(second), int(third))
    year, (month, day) = full_year(third), sorted([int(first), int(second)])
    if (is_day_first or known.is_day_first) and int(second) <= 12:
        month, day = int(second), int(first)
    elif known.is_day_first is False and int(first) <= 12:
        month, day = int(first), int(second)
    elif month != day <= 12:
        raise UnclearError(UNCLEAR)
    return written(known, month, day, year)


def full_year(figures: str) -> int | None:
    if len(figures) == 2:
        return int(figures) + (1900 if int(figures) >= CENTURY_TURNS else 2000)
    return int(figures) if len(figures) == 4 else None


def day_alone(known: Known, day: int) -> date:
    if known.looks_back and not known.month and day > known.now.day:
        return month_of(known, 0, None, -1).replace(day=day)
    return written(known, known.month or known.now.month, day)


def month_of(known: Known, month: int, year: int | None, shift: int) -> date:
    """The first of a named month, or with 0 for `month` of one so many months from this one."""
    if month:
        return date(year or known.year or known.now.year, month, 1)
    return months_later(known.now.replace(day=1), shift)


def within_month(known: Known, nth: int, weekday: int | None, month: tuple[Any, ...]) -> date:
    first = month_of(known, *month)
    every = (first + timedelta(n) for n in range(31))
    days = [day for day in every if day.month == first.month and weekday in (None, day.weekday())]
    if not 0 < abs(nth) <= len(days):
        raise UnclearError(NO_SUCH_DAY)
    day = days[nth - (nth > 0)]
    return written(known, day.month, day.day, month[1]) if month[0] else day


def on_weekday(known: Known, weekday: int, plan: Plan) -> date:
    """A date with its weekday, which must agree, and which settles a missing year."""
    is_yearless = plan[0] is written and len(plan) == 3 and not known.year
    day = day_of((*plan, known.now.year) if is_yearless else plan, known)
    if is_yearless and day < known.now and day.weekday() != weekday:
        day = day.replace(year=day.year + 1)
    if day.weekday() != weekday:
        raise UnclearError("names a weekday on which that date does not fall")
    return day


def near(known: Known, days: int) -> date:
    return known.now + timedelta(days)


def nearest_weekday(known: Known, weekday: int, which: int = 0) -> date:
    """People disagree on "next Friday" while this week's is to come, and on today's own name."""
    ahead = weekday - known.now.weekday()
    if which < 0 or (known.looks_back and not which):
        return near(known, -(-ahead % 7 or 7))
    if (ahead > 0) if which else (ahead == 0):
        raise UnclearError(UNCLEAR)
    return near(known, ahead % 7 or 7)


def in_week(known: Known, weekday: int, which: int) -> date:
    return near(known, 7 * which + weekday - known.now.weekday())


def months_later(day: date, months: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, day.day)


def shifted(known: Known, span: Quantity, sign: int = 1, start: Plan = (near, 0)) -> date:
    day = day_of(start, known)
    for amount, unit in span.terms:
        assert unit
        is_months = unit.measures == MONTHS
        steps = sign * amount * unit.size / (1 if is_months else UNITS["day"].size)
        if span.fault or steps.denominator != 1:
            raise UnclearError(NOT_A_DAY)
        day = months_later(day, int(steps)) if is_months else day + timedelta(int(steps))
    return day


def no_day(*_: object) -> date:
    raise UnclearError(NOT_A_DAY)


def within(low: int, high: int) -> Callable[[Fraction], int | None]:
    return lambda n: int(n) if low <= n <= high and n == int(n) else None


def long_span(span: Quantity) -> Quantity | None:
    unit = span.terms[0][1]
    is_long = unit and (unit.measures == MONTHS or unit.size >= UNITS["day"].size)
    return span if span.is_duration and is_long else None


DATE_RULES = [
    Rule("day", "nth", within(1, 99)),
    Rule("day", "count", within(1, 39)),
    Rule("year", "figures year_word?", lambda text: full_year(text) if len(text) == 4 else None),
    Rule("year", "spelt year_word?", lambda spelt: within(1900, 2100)(spelt.value)),
    Rule("year", "spelt nth year_word", lambda spelt, n: within(1900, 2100)(spelt.value + n)),
    Rule("short_year", "figures", full_year),
    Rule("month_name", "month dot?"),
    Rule("month_day", "month_name comma|the? day", lambda month, day: (month, day)),
    Rule("month_day", "the? day day_word? of|dash|slash? month_name", lambda n, month: (month, n)),
    Rule("month_day", "holiday"),
    Rule("which_year", "of? which unit", lambda which, unit: which if unit == "year" else None),
    Rule("some_month", "month_name of|comma? year?", lambda month, year=None: (month, year, 0)),
    Rule("some_month", "the? which unit", lambda n, u: (0, None, n) if u == "month" else None),
    Rule("place", "the? nth"),
    Rule("place", "the? last", lambda: -1),
    Rule("weekday_name", "weekday dot?"),
    Rule("its_year", "comma? of|in? year"),
    Rule("its_year", "comma? apostrophe short_year"),
    Rule("calendar", "month_day its_year?", lambda both, *year: (written, *both, *year)),
    Rule("calendar", "year comma? month_day", lambda year, both: (written, *both, year)),
    Rule("calendar", "month_day which_year", lambda both, shift: (in_year, *both, shift)),
    Rule("calendar", "day dash|slash month dash|slash short_year", planned(written, 1, 0, 2)),
    Rule("calendar", "date_digits year_word?", planned(in_digits)),
    Rule("calendar", "place weekday of|in? some_month", planned(within_month)),
    Rule("calendar", "place day_word of|in? some_month", lambda n, m: (within_month, n, None, m)),
    Rule("near_month", "some_month", lambda month: None if month[0] else month),
    Rule("calendar", "the? day day_word? of? near_month", lambda n, m: (within_month, n, None, m)),
    Rule("bare_day", "the? nth_digits", planned(day_alone)),
    Rule("bare_day", "day of_the_month", planned(day_alone)),
    Rule("date", "calendar"),
    Rule("date", "near_day", planned(near)),
    Rule("date", "weekday_name comma? calendar|bare_day", planned(on_weekday)),
    Rule("date", "calendar comma? weekday", planned(on_weekday, 1, 0)),
    Rule("date", "near_day comma? calendar", lambda _, plan: plan),
    Rule("date", "coming? weekday", planned(nearest_weekday)),
    Rule("date", "which weekday", planned(nearest_weekday, 1, 0)),
    Rule("date", "which weekday_name comma? calendar|bare_day", planned(on_weekday, 1, 2)),
    Rule("date", "coming weekday_name comma? calendar|bare_day", planned(on_weekday)),
    Rule("date", "weekday of|on? which week", planned(in_week)),
    Rule("date", "which week on|in? weekday", planned(in_week, 1, 0)),
    Rule("span", "amount", long_span),
    Rule("span", "the day_word", lambda: quantity(1, UNITS["day"])),
    Rule("date", "ahead span", planned(shifted)),
    Rule("date", "span direction", planned(shifted)),
    Rule("date", "ahead? span relation date", planned(shifted)),
    Rule("period", "which week|weekend", planned(no_day)),
    Rule("period", "which month", lambda which, _: (no_day,) if which else None),
    Rule("whole_month", "some_month", lambda m: None if m[0] and not m[1] else (month_of, *m)),
    Rule("period", "the? weekend", planned(no_day)),
]


HOURS = {  # The hours of the day that each part can mean.
    "am": range(12),
    "pm": range(12, 24),
    "morning": range(12),
    "afternoon": range(11, 20),
    "evening": range(15, 25),
    "night": range(18, 30),
}


class Reading(NamedTuple):
    hour: int
    seconds: int = 0  # from that hour, and before it if negative
    is_sure: bool = False  # Whether the hour is one of 24 as it stands.
    part: str = ""


def time_of(reading: Reading) -> time:
    hour, seconds, is_sure, part = reading
    if hour > 24 or abs(seconds) >= 3600 or (hour == 24 and seconds > 0):
        raise UnclearError("is no time of day")
    if part:
        hours = [n for n in HOURS[part] if n % 24 == hour or (hour <= 12 and n % 12 == hour % 12)]
        if not hours:
            raise UnclearError("is no time in that part of the day")
        is_before_noon = part == "morning" and hour == 12 and seconds < 0
        hour = 12 if is_before_noon else hours[0]
    elif not is_sure and 0 < hour <= 12:
        raise UnclearError("may be before or after noon")
    minutes, second = divmod((hour * 3600 + seconds) % 86400, 60)
    return time(*divmod(minutes, 60), second)


def clock_in_digits(parts: tuple[int, int, int, bool]) -> Reading:
    hour, minute, second, is_sure = parts
    return Reading(hour, 60 * minute + second if second < 60 else 3600, is_sure)


def run_together(text: str, part: str) -> Reading | None:
    """As in "330 pm"."""
    return Reading(int(text[:-2]), 60 * int(text[-2:]), part=part) if 3 <= len(text) <= 4 else None


def in_units(measure: Quantity) -> Reading | None:
    """As in «в 7 часов 15 минут»."""
    units, amounts = [unit for _, unit in measure.terms], [amount for amount, _ in measure.terms]
    if units != [UNITS["h"], UNITS["min"]][: len(units)] or measure.fault or amounts[0] % 1:
        return None
    return Reading(int(amounts[0]), int(60 * sum(amounts[1:])))


def minutes_of(measure: Quantity) -> int | None:
    is_minutes = len(measure.terms) == 1 and measure.unit == UNITS["min"] and not measure.fault
    return within(1, 59)(measure.amount) if is_minutes else None


def moved(minutes: int, sign: int, reading: Reading) -> Reading | None:
    return None if reading.seconds else reading._replace(seconds=60 * minutes * sign)


def in_part(reading: Reading, part: str) -> Reading | None:
    return None if reading.part else reading._replace(part=part)


def part_of_hour(part: Fraction) -> int | None:
    return int(60 * part) if part in (Fraction(1, 2), Fraction(1, 4)) else None


CLOCK_RULES = [
    Rule("hour", "count", within(0, 24)),
    Rule("minutes", "spelt", lambda spelt: within(1, 59)(spelt.value)),
    Rule("minutes", "measure", minutes_of),
    Rule("minutes", "part", part_of_hour),
    # With a small number, "9 to 5" is a range.
    Rule("minutes", "digits", within(13, 59)),
    Rule("minutes_past", "minutes"),
    Rule("minutes_past", "digits", within(1, 12)),
    Rule("two_figures", "figures", lambda text: int(text) if len(text) == 2 else None),
    Rule("two_figures", "spelt", lambda spelt: within(10, 59)(spelt.value)),
    Rule("two_figures", "oh small|oh", lambda n=0: n if n < 10 else None),
    # A dial is a time only with "at" or a part of the day. A reading is one by itself.
    Rule("dial", "hour", Reading),
    Rule("dial", "hour two_figures", lambda hour, n: Reading(hour, 60 * n)),
    Rule("dial", "small dash tens", lambda hour, n: Reading(hour, 60 * n)),
    Rule("dial", "dotted_time", clock_in_digits),
    Rule("dial", "amount", in_units),
    Rule("reading", "time_digits", clock_in_digits),
    Rule("reading", "hour oclock", Reading),
    Rule("reading", "named_hour", lambda hour: Reading(hour, is_sure=True)),
    Rule("reading", "minutes past_or_to dial|reading", moved),
    Rule("past_hour", "past_or_to", lambda sign: sign if sign > 0 else None),
    Rule("reading", "minutes_past past_hour dial|reading", moved),
    Rule("reading", "half_past hour", lambda hour: Reading(hour, 1800)),
    Rule("reading", "short_of minutes_past dial|reading", lambda n, reading: moved(n, -1, reading)),
    Rule("reading", "minutes of_hour", lambda n, hour: Reading(hour, 60 * (n - 60))),
    Rule("clock", "reading"),
    Rule("clock", "dial|reading|clock day_part", lambda r, part: in_part(r, part) or r),
    # No day of a month may stand between, or "1 May 9 am" would be one o'clock on May 9.
    Rule("clock", "dial|reading near_day|weekday day_part", lambda r, _, part: in_part(r, part)),
    Rule("clock", "figures day_part", run_together),
    Rule("clock", "day_part at dial|reading", lambda part, reading: in_part(reading, part)),
    Rule("clock", "day_part at clock", lambda part, reading: in_part(reading, part) or reading),
    Rule("loose_clock", "at dial"),
]
