"""The candidates for an argument that is one number, one text or one truth value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from tool_lab.assembler.context import Context, Nearness
from tool_lab.assembler.dates import formatted
from tool_lab.assembler.numbers import UNITS, Number
from tool_lab.assembler.options import option_candidates
from tool_lab.assembler.slots import Slot
from tool_lab.assembler.spans import Span
from tool_lab.assembler.types import Candidate
from tool_lab.assembler.words import NEGATIONS, bits, is_content, stem

KINDS = {"quoted": 1.2, "name": 0.5, "place": 0.0, "phrase": -0.3, "code": 0.3, "number": -1.2}
KINDS.update(url=-0.5, email=-0.5, path=-0.3, formula=-0.3, tail=-1.8, whole=-2.5)
FITS = {  # What each sort of argument adds to a kind of span. "" stands for all other kinds.
    "email": {"email": 3.5, "": -2.0},
    "url": {"url": 3.5, "path": 1.0, "quoted": -1.0, "": -2.5},
    "path": {"path": 2.5, "url": 1.0, "quoted": 0.0, "code": 0.0, "": -1.0},
    "code": {"code": 1.0, "number": 1.7, "url": 0.5, "path": 0.5, "quoted": 0.0, "name": -0.7, "": -1.2},
    "formula": {"formula": 3.0, "quoted": 0.0, "": -0.5},
    "place": {"place": 1.4, "name": 0.5, "quoted": -0.3, "": -1.0},
    "name": {"name": 0.6, "quoted": 0.5, "code": 0.0, "": -0.3},
    "free": {"quoted": 0.6, "tail": 1.2, "whole": 1.8, "": 0.0},
    "date": {"number": 0.0, "quoted": -1.0, "": -1.5},
    "time": {"quoted": -1.0, "": -1.0},
    "": {"": 0.0},
}
FRACTION = re.compile(r"decimal|fraction|\b0(\.0)? ?(to|and|-) ?1(\.0)?\b(?!\d)|\b0\.\d", re.I)
PERCENT = re.compile(r"percent|%|\b0 ?(to|and|-) ?100\b", re.I)
RATES = frozenset(map(stem, "rate percent percentage probability ratio yield discount tax return confidence".split()))


def found(context: Context, value: Any, score: float, family: str, first: int, last: int, kind: str) -> Candidate:
    return Candidate(value, score, family, context.text.between(first, last), bits(first, last), kind)


def readings(number: Number, slot: Slot) -> Iterator[tuple[float, float, str]]:
    """Each value that a number could have for this argument, what speaks for it, and its family."""
    value, told = number.value, f"{slot.name} {slot.description}"
    is_rate = bool(PERCENT.search(told)) or not RATES.isdisjoint(slot.cues)
    if number.unit == "%":
        is_fraction = slot.type == "number" and (bool(FRACTION.search(told)) or not PERCENT.search(told))
        fit = 0.8 if is_rate else -1.0
        yield round(value / 100, 12), fit - 0.6 * (not is_fraction), "units"
        yield value, fit - 0.6 * is_fraction, "numbers"
    elif (unit := UNITS.get(number.unit)) and slot.units:
        wanted = next((size for quantity, size in slot.units if quantity == unit[0]), None)
        if wanted and unit not in slot.units:
            yield round(value * unit[1] / wanted, 9), 0.7, "units"
        yield value, 1.0 if unit in slot.units else -0.6, "numbers"
    else:
        is_year = isinstance(value, int) and 1500 <= value <= 2100 and number.unit != "$"
        wants_year = "year" in slot.name.lower() and "years" not in slot.name.lower()
        fit = (1.2 if is_year else -1.0) if wants_year else -0.6 * (is_year and value > 1900 and value != 2000)
        yield value, fit - 1.0 * (number.unit == "$" and "$" not in slot.cues), "numbers"


def number_candidates(context: Context, slot: Slot, near: Nearness) -> Iterator[Candidate]:
    for number in context.numbers:
        tokens = bits(number.first, number.last)
        is_dated = tokens & context.in_dates and slot.own.isdisjoint(["year", "day", "month", "hour"])
        doubt = number.doubt + 2.0 * bool(is_dated) + 1.0 * bool(tokens & context.in_quotes)
        base = 0.3 + near.of(number.first, number.last) - doubt
        for value, fit, family in readings(number, slot):
            if slot.type == "number" or value == int(value):
                typed = float(value) if slot.type == "number" else int(value)
                yield found(context, typed, base + fit, family, number.first, number.last, "number")


def span_score(context: Context, span: Span, known: frozenset[str]) -> float:
    """How much a span looks like a whole value, whatever the argument. `known` are the tool's own words."""
    text, score = context.text, KINDS[span.kind] - 1.0 * (not span.is_whole)
    if span.kind in ("quoted", "tail", "whole", "formula"):
        return score
    inner = range(span.first, span.last)
    words = [n for n in inner if text.words[n][0].isalpha()]
    own = sum(text.stems[n] in known for n in words)
    small = sum(not is_content(text.words[n]) for n in words)
    if span.kind == "phrase":
        for edge in (span.first - 1, span.last):  # A value ends where its run of new words ends.
            if (word := text.word(edge)) and word[0].isalpha() and is_content(word) and text.stems[edge] not in known:
                score -= 0.2 if text.source[text.starts[edge]].isupper() else 0.5
        score -= 0.7 * small + 0.6 * own + 0.6 * (own == len(words)) + 0.5 * (len(words) < len(inner) and any(text.words[n][0].isdigit() for n in inner))
        score -= 0.5 * (span.first == 0 or text.sentences[span.first - 1] != text.sentences[span.first])
    elif span.kind == "name":
        score -= 0.9 * len(re.findall(" (?:and|in|on|for) ", span.text)) + 0.8 * (own == len(words)) + 0.3 * span.text[-1].isdigit()
    return score - 2.0 * bool(bits(span.first, span.last) & context.in_dates)


def text_candidates(context: Context, slot: Slot, near: Nearness, scored: list[tuple[float, Span]]) -> Iterator[Candidate]:
    fits = FITS[slot.sort]
    cases = {example[0].isupper() for example in slot.examples if example[0].isalpha()}
    lean = {"name": -0.5, "phrase": 0.2} if cases == {False} else {}
    ranked = sorted(
        ((base + fits.get(s.kind, fits[""]) + lean.get(s.kind, 0) + near.of(s.first, s.last) * 0.8, n) for n, (base, s) in enumerate(scored)),
        key=lambda pair: -pair[0],
    )
    for score, number in ranked[:40]:
        span = scored[number][1]
        family = "quoted" if span.kind == "quoted" else "spans"
        value = span.text.replace("^", "**") if span.kind == "formula" else span.text
        kind = "name" if span.kind == "place" else span.kind
        yield Candidate(value, score - 0.4, family, span.text, bits(span.first, span.last), kind)
        for other, change in respellings(span, slot):
            yield Candidate(other, score - 0.4 + change, family, span.text, bits(span.first, span.last), kind)


def respellings(span: Span, slot: Slot) -> Iterator[tuple[str, float]]:
    """Other forms of the same words, with what speaks for each."""
    text = span.text
    if span.kind == "formula" and "^" in text:
        yield text, -0.3
    if span.kind in ("phrase", "name") and text.count(" ") < 3 and re.search(r"[a-z]{2}[^sui]s$", text):
        yield re.sub(r"ies$", "y", text).removesuffix("s"), -0.9
    if span.kind == "quoted" and text[-1] in ".,":
        yield text[:-1], -0.2
    if span.kind in ("name", "place", "quoted"):
        for example in slot.examples:  # The schema may know the rest of a place: "Boston, MA".
            if example.lower().startswith(text.lower() + ", "):
                yield example, 0.5


def moment_candidates(context: Context, slot: Slot, near: Nearness) -> Iterator[Candidate]:
    for moment in context.moments:
        first, last = moment.first, moment.last
        fit = {"date": (-1.5, 1.6), "time": (1.6, 0.3)}.get(slot.sort, (-1.5, -1.5))[moment.is_date]
        score, kind = fit + near.of(first, last) - moment.doubt, "date" if moment.is_date else "time"
        if (value := formatted(moment, slot.form or ("YYYY-MM-DD" if moment.is_date else "HH:MM"))) is not None:
            yield found(context, value, score - 0.3 * (not slot.form and not moment.is_date), "dates", first, last, kind)
        as_written = context.text.between(first, last)
        yield found(context, as_written, score - (3.0 if slot.form else 0.2), "dates", first, last, kind)


def truth_of(context: Context, slot: Slot) -> Iterator[Candidate]:
    """True where the argument's own words stand, and false where they are denied."""
    text = context.text
    hits = {n: w for s, w in slot.cues.items() for n in context.places.get(s, ()) if is_content(text.words[n]) and n < text.asked}
    if hits:
        place = max(hits, key=lambda n: sum(w for other, w in hits.items() if abs(other - n) < 3) + hits[n])
        named = [s for s in slot.own if is_content(s)]
        share = sum(s in context.places for s in named) / max(1, len(named))
        around = [n for n in range(max(0, place - 4), place + 4) if n < text.asked and text.sentences[n] == text.sentences[place]]
        is_denied = any(text.words[n] in NEGATIONS if n < place else text.words[n] in ("false", "off", "disabled") for n in around)
        score = 2.0 * share - 0.9 + 0.3 * min(3, len({text.stems[n] for n in hits}) - 1)
        words = text.between(around[0], around[-1] + 1)
        yield Candidate(not is_denied, score, "booleans", words)
    for value in (True, False):
        yield Candidate(value, -0.6, "booleans", "(one of the two values)")


def scalar_candidates(context: Context, slot: Slot, near: Nearness, scored: list[tuple[float, Span]]) -> list[Candidate]:
    if slot.type == "boolean":
        return list(truth_of(context, slot))
    candidates = list(option_candidates(context, slot, near))
    options = slot.schema.get("enum")
    if slot.type in ("integer", "number"):
        return candidates + list(number_candidates(context, slot, near))
    if not isinstance(options, list):
        return [*candidates, *moment_candidates(context, slot, near), *text_candidates(context, slot, near, scored)]
    spelled = {str(option).lower(): option for option in options}
    for one in number_candidates(context, slot._replace(type="integer"), near):
        candidates += [one._replace(value=spelled[key]) for key in [str(one.value)] if key in spelled]
    if "true" in spelled and "false" in spelled:
        candidates += [one._replace(value=spelled[str(one.value).lower()]) for one in truth_of(context, slot)]
    return candidates
