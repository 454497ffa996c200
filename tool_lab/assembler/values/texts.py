"""The candidates for an argument that is a text: spans of the request, and their other forms."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import fsum

from tool_lab.assembler import lexicon
from tool_lab.assembler.context import PLACE, Context, Nearness
from tool_lab.assembler.grammar.units import is_unit
from tool_lab.assembler.slots import DIGIT, PREFIX, Slot
from tool_lab.assembler.types import Candidate
from tool_lab.assembler.values.span_scores import ScoredSpan
from tool_lab.assembler.values.spans import Span
from tool_lab.assembler.weights import SORTS, WEIGHTS, Evidence, points
from tool_lab.assembler.words import DETERMINERS, Text, stem, stems_of_class, words_in


def table(text: str) -> dict[str, str]:
    entries = (entry.split(maxsplit=1) for entry in text.split(","))
    return {code: " ".join(name.split()) for code, name in entries}


STATES = table(
    """AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
    DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
    KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan,
    MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada,
    NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York, NC North Carolina,
    ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island,
    SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia,
    WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming"""
)
COUNTRIES = table(
    """US United States, USA United States, UK United Kingdom, GB United Kingdom,
    FR France, DE Germany, IT Italy, ES Spain, JP Japan, CN China, IN India, BR Brazil, CA Canada,
    AU Australia, MX Mexico, RU Russia, KR South Korea"""
)


@lru_cache(maxsize=4096)
def other_forms(name: str) -> list[str]:
    """
    >>> other_forms("Texas"), other_forms("TX"), other_forms("French")
    (['TX'], ['Texas'], ['fr'])
    """
    pairs = [*STATES.items(), *COUNTRIES.items()]
    pairs += [(code, w.title()) for w, code in lexicon.entries("short_form") if code.islower()]
    return list(dict.fromkeys(pair[pair[0] == name] for pair in pairs if name in pair))


WITH_STATE = re.compile(rf"(?!West )(.+?)(?: in)? ({'|'.join(STATES.values())})")
TOWN_ENDING = re.compile(rf" {lexicon.pattern('town_ending')}$")


def with_regions(span: Span, known: Sequence[str]) -> Iterator[str]:
    """The schemas may know the rest of this place, as in "Boston, MA"."""
    town = span.text
    if span.kind == "name" and (stated := WITH_STATE.fullmatch(town)):
        yield f"{stated[1]}, {other_forms(stated[2])[0]}"
    spellings = (town.lower(), TOWN_ENDING.sub("", town.lower()))
    for place in known:
        own = place.partition(", ")[0]
        if own.lower() in spellings or (town.isupper() and town == re.sub("[^A-Z]", "", own)):
            yield place


def is_like_examples(code: str, examples: Sequence[str]) -> bool:
    """As "TX" is, where the examples are "CA" and "NY"."""
    shapes = {(len(text), text.isupper()) for text in (code, *examples)}
    return bool(examples) and len(shapes) == 1 and len(code) == 2


@lru_cache(maxsize=256)
def shows_a_place(description: str) -> bool:
    return bool(PLACE.search(description))


def respellings(span: Span, slot: Slot, known: Sequence[str]) -> Iterator[tuple[str, Evidence]]:
    if span.kind in ("name", "place") and span.is_whole:
        town, comma, region = span.text.rpartition(", ")
        examples = [one.rpartition(", ")[2] for one in slot.examples] if comma else slot.examples
        for form in other_forms(region):
            is_wanted = is_like_examples(form, examples)
            yield town + comma + form, points(short_form=not is_wanted, code_wanted=is_wanted)
    is_place = slot.sort == "place" and span.is_whole and span.kind != "quoted"
    if is_place and shows_a_place(slot.description):
        yield from ((one, points(region_from_example=True)) for one in with_regions(span, known))


MOST_TEXTS, NEAR = 30, 4
NO_PLACES = {word for word in lexicon.words("month", "unit") if len(word) > 2}
NAMING, IN, ROOMS = map(lexicon.words, ("naming", "in", "room"))
PATTERNS = stems_of_class("wildcard")
WITH_REGION = re.compile(rf"{lexicon.pattern('with_region')}|\w, (?-i:[A-Z]{{2}})\b", re.I)
INFLECTED = "may be an inflected form, and the schema lists no options to match it with"


def kind_evidence(slot: Slot, kind: str) -> Evidence:
    """How well a kind of span suits this argument."""
    fits = SORTS.get(slot.sort, {})
    evidence = points(**{f"{kind if kind in fits else 'other'}_for_{slot.sort}": bool(fits)})
    if kind == slot.sort == "place" and not wants_region(slot):
        is_whole = any(word in slot.name for word in lexicon.words("whole_place"))
        evidence |= points(region_may_be_wanted=is_whole, region_not_asked_for=not is_whole)
    return evidence | points(not_an_example=len(slot.examples) > 1 and slot.sort != "place")


def wants_region(slot: Slot) -> bool:
    return bool(WITH_REGION.search(slot.description)) or any(", " in one for one in slot.examples)


def form_evidence(context: Context, slot: Slot, span: Span) -> Evidence:
    """What the letters' case says, and a comma in a place's name."""
    if span.kind == "place":
        parts = span.text.count(",")
        if parts and span.first in context.series and not span.tokens & context.in_regions:
            return points(joins_listed_names=True)  # as "Oslo, Rome" does in "Oslo, Rome and Bern"
        return points(further_part_of_address=parts if wants_region(slot) else 0)
    if span.kind != "name":
        return {}
    is_region = context.in_regions >> span.first & 1
    order = lexicon.meanings("name_order").get(" ".join(words_in(slot.name)), 0)
    other = span.last if order > 0 else span.first - 1  # the rest of "Ada Byron"
    has_capital_examples = "".join(slot.examples).isupper()
    is_part = order and not span.is_whole and other >= 0 and context.in_names >> other & 1
    return points(
        part_of_full_name=bool(is_part) and " " not in span.text,
        named_month=slot.sort == "month" and span.text.lower() in lexicon.words("month"),
        capitals_for_code=slot.sort == "code" and span.text.isupper(),
        word_for_code=slot.sort == "code" and span.text.istitle() and has_capital_examples,
        only_region=is_region and slot.name_stems.isdisjoint(stems_of_class("region")),
        region_left_out=context.in_regions >> span.last & 1 and wants_region(slot),
    )


def may_be_inflected(context: Context, slot: Slot, span: Span) -> bool:
    """As «Казани» is, whose plain form only a dictionary could give."""
    if span.kind == "quoted" or (slot.sort not in ("place", "name") and span.kind != "name"):
        return False
    is_governed = context.text.word(span.first - 1) in lexicon.words("governs_case")
    endings = lexicon.words("case_ending" if is_governed else "oblique_ending")
    return context.text.words[span.last - 1].endswith(tuple(endings))


def unit_evidence(context: Context, slot: Slot, span: Span) -> Evidence:
    is_common = len({value.measures for value in context.quantities if value.unit}) == 1
    return points(
        unit_for_unit=True,
        unit_after_into=context.text.word(span.first - 1) in lexicon.words("into"),
        unit_of_amounts=not slot.is_required and is_common and context.is_amounts_unit(span),
    )


def stray_evidence(context: Context, slot: Slot, span: Span, own: Evidence) -> Evidence:
    """Against a plain word that only happens to be there when the request leaves the value out, as
    in "mute the channel so I can finish this report" and "what is the average rating"."""
    text, evidence = context.text, points()
    named = [n for s in slot.name_stems for n in context.places.get(s, ()) if n < text.asked]
    if named and not any(span.first - NEAR <= n <= span.last + 1 for n in named):
        is_definite = any(text.word(n - 1) in lexicon.words("definite") for n in named)
        evidence |= points(far_from_unnamed_thing=is_definite)
    if slot.is_proper and span.text.islower() and text.has_capitals:
        before = text.word(span.first - 1)
        is_announced = stem(before) in slot.cues or before in lexicon.words("preposition")
        evidence |= points(small_letters_for_proper_name=not is_announced)
    if "only_described_words" in own:
        evidence |= points(described_for_another=span.text.lower() not in slot.description.lower())
    return evidence


def prefix_evidence(context: Context, slot: Slot, code: Span) -> Evidence:
    """Whose id it is, by the argument's name and by the examples of all arguments."""
    text = context.text
    is_named = text.word(code.first + 1) == "-" and text.stems[code.first] in slot.name_stems
    evidence = points(code_with_arguments_name=is_named)
    if (prefix := PREFIX.match(code.text)) and (own := context.prefixes.get(slot.name)):
        is_own = prefix[0] in own
        is_anothers = not is_own and any(prefix[0] in some for some in context.prefixes.values())
        evidence |= points(prefix_of_examples=is_own, prefix_of_another=is_anothers)
    return evidence


def shape_evidence(context: Context, slot: Slot, span: Span) -> Evidence:
    """Of a quotation, a code or a path, by what stands in it."""
    evidence = prefix_evidence(context, slot, span) if span.kind == "code" else {}
    return evidence | points(
        words_for_code=slot.is_identifier and span.text.count(" ") > 1,
        wildcard_for_pattern="*" in span.text and not PATTERNS.isdisjoint(slot.name_stems),
    )


def naming_evidence(text: Text, slot: Slot, span: Span) -> Evidence:
    is_long_name = span.kind in ("name", "quoted") and span.last - span.first > 1
    holds_name = is_long_name and not slot.name_stems.isdisjoint(text.stems[span.first : span.last])
    following = stem(text.word(span.last + (span.kind == "quoted")))
    preceding = stem(before := text.word(span.first - 1))
    is_named = before in NAMING
    is_unlike = bool(slot.with_digits) and slot.with_digits == {not DIGIT.search(span.text)}
    is_labelled = slot.sort == "place" or (slot.is_identifier and not span.text.isupper())
    is_after_in = span.kind == "name" and preceding in IN and preceding not in slot.cues
    return points(
        after_in_for_no_place=is_after_in and slot.sort != "place",
        month_or_unit_for_name=is_labelled and span.text.lower() in NO_PLACES,
        holds_arguments_name=holds_name,
        named_room=span.text in ROOMS and stem(span.text.split()[1]) in slot.cues,
        word_given_as_name=is_named and span.kind == "phrase" and preceding in slot.cues,
        sign_of_argument=span.text[0] in "#@" and span.text[0] in slot.cues,
        shape_unlike_examples=is_unlike,
        before_arguments_name=following in slot.name_stems,
        before_other_arguments_name=following in slot.other_names and before in DETERMINERS,
        figure_after_arguments_name=span.kind == "figure" and preceding in slot.name_stems,
    )


def text_candidates(
    context: Context, slot: Slot, near: Nearness, spans: Sequence[ScoredSpan]
) -> Iterator[Candidate]:
    if slot.form:  # Dates and times come from their grammar alone.
        return
    by_kind = {kind: kind_evidence(slot, kind) for kind in {span.span.kind for span in spans}}
    wants_unit, announced = slot.sort == "unit", WEIGHTS["announced_text"]
    sums = {kind: fsum(evidence.values()) for kind, evidence in by_kind.items()}

    def roughly(scored: ScoredSpan) -> float:
        is_wanted = wants_unit and is_unit(scored.span.text)
        base = WEIGHTS["unit_for_unit"] if is_wanted else scored.score + sums[scored.span.kind]
        return base + announced * near(scored.span)

    for span, _, own in heapq.nlargest(MOST_TEXTS, spans, key=roughly):
        if wants_unit and is_unit(span.text):
            evidence = unit_evidence(context, slot, span)
        else:
            evidence = own | by_kind[span.kind] | naming_evidence(context.text, slot, span)
            if span.kind == "phrase":
                evidence |= stray_evidence(context, slot, span, own)
            elif span.kind in ("quoted", "code", "path"):
                evidence |= shape_evidence(context, slot, span)
        evidence |= points(announced_text=near(span)) | form_evidence(context, slot, span)
        family = "quoted" if span.kind == "quoted" else "spans"
        candidate = context.candidate(span, span.text, evidence, family)._replace(
            kind="name" if span.kind == "place" else span.kind,
            is_unit=wants_unit and context.is_amounts_unit(span),
            series=context.series.get(span.first, -1),
            fault=INFLECTED if may_be_inflected(context, slot, span) else "",
        )
        yield candidate
        for other, more in respellings(span, slot, context.known_places):
            yield candidate.plus(more, value=other)
