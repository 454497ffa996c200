"""The values that a schema itself lists or quotes, scored by whether the request names them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import fsum
from typing import Any

from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context, Nearness
from tool_lab.assembler.grammar.units import CURRENCIES
from tool_lab.assembler.slots import Slot
from tool_lab.assembler.types import Candidate, offered
from tool_lab.assembler.values.spans import Span
from tool_lab.assembler.weights import WEIGHTS, Evidence, points
from tool_lab.assembler.words import STOP, bits, stem, stems_of_class, words_in

MOST_OPTIONS = 1000
LONG_STEM, SHORTEST_CUT = 4, 3  # letters
LOCALE = re.compile(r"(?<=^[a-z]{2})[-_][A-Z]{2}$")  # the region of "es-ES"
MONIES = [code for code in lexicon.meanings("short_form").values() if code.isupper()]
MOST_PLACES = 8  # for each option
Place = tuple[int, int, Evidence]


def options_of(slot: Slot) -> tuple[list[Any], bool]:
    """The options, and whether they are the only values allowed."""
    if isinstance(listed := slot.schema.get("enum"), list):
        return listed[:MOST_OPTIONS], True
    if slot.type != "string":
        return [], False
    is_money = not stems_of_class("currency_word").isdisjoint(slot.cues)
    known = [*([] if slot.form else slot.examples), *([*CURRENCIES, *MONIES] if is_money else [])]
    return list(dict.fromkeys(known)), False


@cache
def synonyms() -> dict[str, list[str]]:
    """The stems of all the words for a unit or a short form, by each of those words."""
    groups: dict[str, list[str]] = {}
    for spelling, meaning in [*lexicon.entries("unit"), *lexicon.entries("short_form")]:
        if " " not in spelling:
            groups.setdefault(meaning, [meaning.lower()]).append(spelling)
    return {
        word: list(dict.fromkeys(stem(synonym) for synonym in group[1:]))
        for group in groups.values()
        for word in group
    }


def other_names(option: str, described: Sequence[str]) -> list[str]:
    """The stems of words that mean this option: "Spanish" for es-ES, and "descending" for desc if
    that is among the `described` words."""
    name = LOCALE.sub("", option).lower()
    told = described if len(name) >= SHORTEST_CUT else ()
    longer = (stem(word) for word in told if word.startswith(name) and stem(word) != stem(name))
    return [*synonyms().get(name, ()), *longer]


def places_of(context: Context, word: str) -> list[int]:
    text, places = context.text, context.places.get(stem(word), [])
    if word not in STOP or word in lexicon.words("up_or_down"):
        return places
    in_capitals = (n for n in places if text.written(n).isupper())  # "IN" is a state.
    return [n for n in in_capitals if text.words[n] not in lexicon.words("pronoun")]


def is_far(word: str, other: str) -> bool:
    """As "action" is from "actors", although they have one stem."""
    return word[:LONG_STEM] != other[:LONG_STEM] and min(len(word), len(other)) > LONG_STEM


def named_places(
    context: Context, slot: Slot, option: str, uses: Counter[str], *, is_closed: bool
) -> Iterator[Place]:
    """Where an option's words stand. One that many options have, by `uses`, counts less."""
    is_one_word = option.isalpha() and stem(option.lower()) in context.places  # as "FedEx" is
    words = (option.lower(),) if is_one_word else words_in(option)
    places = {word: at for word in words if (at := places_of(context, word))}
    if places or (len({*words}) > 1 and STOP.issuperset(words)):  # as in "very high" and "at most"
        places = {w: context.places[stem(w)] for w in words if stem(w) in context.places} | places
    if not places:
        return
    small = {word for word in words if word in STOP or stem(word) in slot.name_stems}
    share = WEIGHTS["share_of_small_word"]
    weights = {word: (share if word in small else 1) / (uses[stem(word)] or 1) for word in words}
    for place in places[max(places, key=weights.__getitem__)][:MOST_PLACES]:
        nearest = {word: min(at, key=lambda n: (abs(n - place), -n)) for word, at in places.items()}
        beside = {word: n for word, n in nearest.items() if abs(n - place) <= len(words) + 1}
        lost = round(1 - fsum(map(weights.__getitem__, beside)) / fsum(weights.values()), 9)
        first, last = min(beside.values()), max(beside.values()) + 1
        evidence = points(
            further_words_named=len(beside) - 1,
            only_arguments_name=all(stem(word) in slot.name_stems for word in words),
            example_of_place=not is_closed and slot.sort == "place",
            spelt_alike=context.text.between(first, last) == option,
            only_short_stem_alike=any(is_far(w, context.text.words[n]) for w, n in beside.items()),
        )
        if is_closed:
            evidence |= points(option_named=1, option_words_missing=lost)
        else:
            is_cut = bool(bits(first, last) & context.in_names)
            evidence |= points(example_named=1, example_words_missing=lost, example_cut=is_cut)
        yield first, last, evidence


def unnamed(option: Any, *, is_closed: bool) -> Candidate:
    evidence = points(option_not_named=is_closed, example_not_named=not is_closed)
    return offered(option, evidence, "enums", "(an option of the schema)")


def synonym_places(context: Context, stems: Sequence[str]) -> Iterator[Place]:
    text = context.text
    for place in [n for s in dict.fromkeys(stems) for n in context.places.get(s, ())][:MOST_PLACES]:
        # "Canadian" takes "dollars" with it.
        has_unit = lexicon.meanings("unit").get(text.word(place + 1)) in CURRENCIES
        if lexicon.meanings("short_form").get(text.word(place - 1)) not in MONIES:
            yield place, place + 1 + has_unit, points(option_by_synonym=True)


def option_candidates(context: Context, slot: Slot, near: Nearness) -> Iterator[Candidate]:
    options, is_closed = options_of(slot)
    if not options:
        return
    uses = Counter(stem(w) for one in options if isinstance(one, str) for w in set(words_in(one)))
    words = dict.fromkeys(words_in(slot.description))
    described = [word for word in words if stem(word) in context.places]  # in the request too
    for option in options:
        yield unnamed(option, is_closed=is_closed)
        if not isinstance(option, str) or (is_closed and option.isdigit()):
            continue  # The numbers of the request speak for these.
        places = [*synonym_places(context, other_names(option, described))]
        places += named_places(context, slot, option, uses, is_closed=is_closed)
        for first, last, evidence in places:
            span = Span(option, first, last, "option")
            is_counted = context.is_amounts_unit(span)
            is_letter = len(word := context.text.words[first]) == 1 and word.isalpha()
            if is_letter and "option_by_synonym" in evidence and not is_counted:
                continue  # A letter is a unit only after a number.
            is_source = is_counted and 1 in slot.sides
            evidence |= points(announced_option=near(span), unit_given_for_source=is_source)
            yield context.candidate(span, option, evidence, "enums")._replace(is_unit=is_counted)
