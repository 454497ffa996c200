"""What is found in a request once, and how near each place is to an argument's own words."""

from __future__ import annotations

import re
from typing import NamedTuple

from tool_lab.assembler.dates import Moment, moments_in
from tool_lab.assembler.numbers import Number, numbers_in
from tool_lab.assembler.slots import Slot
from tool_lab.assembler.spans import Span, spans_in
from tool_lab.assembler.types import Request
from tool_lab.assembler.words import LINKS, STOP, Text, bits, read_text

SYSTEM_DOUBT = 1.5  # A value from the system message is less likely to be meant.
MOST_SPANS = 1500


class Context(NamedTuple):
    text: Text
    numbers: list[Number]
    spans: list[Span]
    moments: list[Moment]
    in_dates: int  # a bit for each token of a date or a time
    in_quotes: int
    carry: list[float]  # how much of a cue's strength passes each token
    places: dict[str, list[int]]  # where each stem stands
    without: frozenset[str]


def carry_of(word: str) -> float:
    if word in LINKS:
        return 0.9
    if word[0].isdigit() or word in (",", "and", "or", ")", "]"):
        return 0.3
    return 0.1 if word in ".?!;\n" else 0.65 if word in STOP else 0.5


def context_of(request: Request, without: frozenset[str]) -> Context:
    text = read_text(request.text, request.system)
    has_dates = re.search(r"\d", text.source)
    schemas = str([tool.parameters for tool in request.tools[:50]]) if has_dates else ""
    year = re.search(r"\b(20\d\d)-\d\d-\d\d|\d\d/\d\d/(20\d\d)", schemas)
    moments = moments_in(text, request.today, int(year[1] or year[2]) if year else None)
    spans = spans_in(text)
    if len(spans) > MOST_SPANS:
        spans = sorted(spans, key=lambda span: (span.kind == "phrase") * (span.last - span.first))[:MOST_SPANS]
    places: dict[str, list[int]] = {}
    for number, stem in enumerate(text.stems):
        places.setdefault(stem, []).append(number)
    in_dates = in_quotes = 0
    for moment in moments:
        in_dates |= bits(moment.first, moment.last) * (moment.doubt != 0.5)
    for span in spans:
        in_quotes |= bits(span.first, span.last) * (span.kind == "quoted" and span.last - span.first > 2)
    carry = list(map(carry_of, text.words))
    return Context(text, numbers_in(text), spans, moments, in_dates, in_quotes, carry, places, without)


class Nearness(NamedTuple):
    """For each gap between tokens, the strength of the cues before it and of those after it."""

    before: list[float]
    after: list[float]
    asked: int

    def of(self, first: int, last: int) -> float:
        return min(3.0, self.before[first] + self.after[last]) - SYSTEM_DOUBT * (first >= self.asked)


def nearness(context: Context, slot: Slot) -> Nearness:
    words, size = context.text.words, len(context.text.words)
    before, after = [0.0] * (size + 1), [0.0] * (size + 1)
    for stem, weight in slot.cues.items():
        for place in context.places.get(stem, ()):
            is_small = words[place] in STOP or words[place] == "$"  # "to" speaks only of what follows.
            if words[place] == "a" and context.text.word(place + 1) not in ("=", "'", "is", ":"):
                continue
            strength, gap = weight, place + 1
            while strength > 0.08 and gap <= size:
                before[gap] += strength
                strength *= context.carry[gap] * (0.7 if is_small else 1) if gap < size else 0
                gap += 1
            strength, gap = 0.0 if is_small else weight * 0.9, place
            while strength > 0.08 and gap >= 0:
                after[gap] += strength
                passed = words[gap - 1] if gap else "."
                strength *= 0.9 if passed in ("'", '"', "-", "%") else 0.1 if passed in (",", "and", "with") else min(0.5, context.carry[gap - 1])
                gap -= 1
    return Nearness(before, after, context.text.asked)
