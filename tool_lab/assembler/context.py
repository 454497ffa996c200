"""What is found in a request once for all tools, and where an argument's words stand in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from math import fsum
from typing import Any, NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.grammar.phrases import QUANTITY, Value, values_in
from tool_lab.assembler.intent import Scope, scopes_in
from tool_lab.assembler.slots import Slot
from tool_lab.assembler.types import Candidate, system_text
from tool_lab.assembler.values.spans import Span, spans_in
from tool_lab.assembler.weights import WEIGHTS, Evidence, points
from tool_lab.assembler.words import STOP, Profile, Text, bits, is_content, profile, read_text
from tool_lab.core.types import Task

MOST_SPANS = 1500
PLACE = re.compile(
    r"\b(?!City,)((?:[A-Z][a-z]+ ){0,2}[A-Z][a-z]+, (?:[A-Z]{2,3}\b|[A-Z][a-z]+(?=\\?')))"
)


class Context(NamedTuple):
    text: Text
    quantities: list[Value]
    moments: list[Value]
    spans: list[Span]
    scopes: list[Scope]
    profiles: dict[str, Profile]
    in_dates: int  # a bit for each token of a date or a time
    in_quotes: int
    in_names: int
    in_regions: int  # of what follows the comma in "Paris, France"
    is_lower_case: bool  # Whether its writer does not give names a capital.
    places: dict[str, list[int]]  # where each stem stands
    known_places: list[str]  # such as "Boston, MA", from the examples of all the schemas
    series: dict[int, int]  # the first token of a name in an enumeration -> that of its last name
    without: frozenset[str]

    @property
    def values(self) -> list[Value]:
        return [*self.quantities, *self.moments]

    def is_amounts_unit(self, first: int, last: int) -> bool:
        return any(
            q.first <= first
            and last <= q.last
            and last - first < q.last - q.first
            and q.readings[0].unit
            and not self.text.words[first][0].isdigit()
            for q in self.quantities
        )

    def is_tools_word(self, token: int) -> bool:
        return any(self.text.stems[token] in profile.weights for profile in self.profiles.values())


def tokens_of(stretches: Iterable[Span | Value | Scope]) -> int:
    tokens = 0
    for stretch in stretches:
        tokens |= bits(stretch.first, stretch.last)
    return tokens


def series_of(text: Text, spans: Sequence[Span]) -> dict[int, int]:
    names = sorted(
        (s.first, s.last)
        for s in spans
        if s.is_whole and s.kind in ("name", "quoted", "code") and not s.joints
    )
    series: dict[int, int] = {}
    for (first, last), (following, _) in reversed(list(zip(names, names[1:]))):
        gap = [word for word in text.words[last:following] if word not in "'\"«»"]
        is_last = " ".join(gap).removeprefix(", ") in lexicon.words("and", "or")
        is_last = is_last and text.word(first - 1) not in lexicon.words("between")
        if is_last or (gap == [","] and following in series):
            series[first] = series.setdefault(following, following)
    return series


def regions_in(text: Text, spans: Sequence[Span]) -> int:
    tokens, joints = 0, lexicon.words("and", "or")
    for span in spans:
        if span.kind == "place" and "," in span.text:
            comma = text.words.index(",", span.first)
            is_pair = span.text.count(",") == 1 and joints.isdisjoint(text.words[span.last :][:2])
            if is_pair or text.between(comma + 1, span.last).isupper():
                tokens |= bits(comma, span.last)
    return tokens


def context_of(task: Task, without: frozenset[str], today: date | None = None) -> Context:
    text, tools = read_text(task.request, system_text(task)), task.catalog.callable_tools()
    values, stating_today = values_in(text, today)
    values = [value for value in values if not value.tokens & stating_today]
    moments = [value for value in values if value.kind != QUANTITY]
    amounts = (value for value in values if value.kind == QUANTITY and value.readings[0].unit)
    spans = spans_in(text) + [
        Span(text.between(*amount[1:3]), amount.first, amount.last, "amount")
        for amount in amounts
        if amount.readings[0].form == "plain" and not amount.fault
    ]
    if len(spans) > MOST_SPANS:
        spans.sort(key=lambda span: span.last - span.first if span.kind == "phrase" else 0)
        del spans[MOST_SPANS:]
    places: dict[str, list[int]] = {}
    for number, stem in enumerate(text.stems):
        places.setdefault(stem, []).append(number)
    in_dates = stating_today | tokens_of(moment for moment in moments if not moment.is_loose)
    quoted = [span for span in spans if span.kind == "quoted"]
    in_names = tokens_of(
        span
        for span in spans
        if span.is_whole
        and span.kind in ("name", "url", "email", "path", "code", "quoted")
        and span.last - span.first > 1
        and not span.joints
    )
    titles = (s for s in spans if s.kind == "name" and s.is_whole and not s.text.isupper())
    verbatim = (s for s in spans if s.kind in ("quoted", "url", "email", "path", "code"))
    profiles = {tool.name: profile(tool) for tool in tools}
    return Context(
        text=text,
        quantities=[value for value in values if value.kind == QUANTITY],
        moments=moments,
        spans=spans,
        scopes=scopes_in(
            text, in_dates | tokens_of(verbatim), tokens_of(titles), [*profiles.values()]
        ),
        profiles=profiles,
        in_dates=in_dates,
        in_quotes=tokens_of(span for span in quoted if span.last - span.first > 2),
        in_names=in_names,
        in_regions=regions_in(text, spans),
        is_lower_case=not any(span.kind == "name" for span in spans),
        places=places,
        known_places=list(
            dict.fromkeys(PLACE.findall(str([tool.parameters for tool in tools[:50]])))
        ),
        series=series_of(text, spans),
        without=without,
    )


def candidate_at(
    text: Text, first: int, last: int, *, value: Any, evidence: Evidence, family: str, kind: str
) -> Candidate:
    if first >= text.asked:
        evidence = evidence | points(in_system_message=True)
    words, tokens = text.between(first, last), bits(first, last)
    return Candidate(
        value=value,
        score=fsum(evidence.values()),
        evidence=evidence,
        family=family,
        words=words,
        tokens=tokens,
        kind=kind,
    )


class Nearness(NamedTuple):
    """For each gap between tokens, the strength of the cues before it and of those after it."""

    before: list[float]
    after: list[float]

    def of(self, first: int, last: int) -> float:
        return min(WEIGHTS["most_announced"], self.before[first] + self.after[last])


@lru_cache(maxsize=2**12)
def passing(word: str) -> str:
    """The weight for how much of a cue passes this word, on its way to a later value."""
    if word in lexicon.words("link"):
        return "past_link"
    if word[0].isdigit() or word in lexicon.words("comma", "and", "or") or word in ")]":
        return "past_number_or_comma"
    return (
        "past_sentence_end"
        if word in ".?!;\n"
        else "past_small_word"
        if word in STOP
        else "past_word"
    )


@lru_cache(maxsize=2**12)
def passing_back(word: str) -> str:
    if word in "'\"-%»":
        return "back_past_quote"
    if word in lexicon.words("comma", "and", "with"):
        return "back_past_comma"
    if word.isalpha() and is_content(word):
        return "back_past_word"
    return min("back_past_small_word", passing(word), key=WEIGHTS.__getitem__)


def nearness(context: Context, slot: Slot) -> Nearness:
    text, size, faintest = context.text, len(context.text.words), WEIGHTS["faintest_cue"]
    before, after = [0.0] * (size + 1), [0.0] * (size + 1)
    for stem, full in slot.cues.items():
        for place in context.places.get(stem, ()):
            word = text.words[place]
            is_article = word in lexicon.words("article")  # It can also be an argument's name.
            if is_article and text.word(place + 1) not in {*"=':", *lexicon.words("is")}:
                continue
            is_small = word in STOP  # "To" speaks only of what follows.
            is_inside = (context.in_names | context.in_quotes) >> place & 1 and not is_small
            weight = full * (WEIGHTS["cue_inside_name"] if is_inside else 1)
            fading = WEIGHTS["cue_is_small_word"] if is_small else 1
            strength, gap = weight, place + 1
            while strength > faintest and gap < size:
                before[gap] += strength
                strength, gap = strength * fading * WEIGHTS[passing(text.words[gap])], gap + 1
            strength, gap = 0 if is_small else weight * WEIGHTS["cue_after_value"], place
            while strength > faintest and gap > 0:
                after[gap] += strength
                strength, gap = strength * WEIGHTS[passing_back(text.words[gap - 1])], gap - 1
    return Nearness(before, after)
