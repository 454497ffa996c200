"""The values that a schema itself lists or quotes, scored by whether the request names them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import fsum
from typing import Any

from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context, Nearness, candidate_at
from tool_lab.assembler.grammar.units import CURRENCIES
from tool_lab.assembler.slots import Slot
from tool_lab.assembler.types import Candidate, offered
from tool_lab.assembler.weights import WEIGHTS, Evidence, points
from tool_lab.assembler.words import STOP, bits, content_stems, stem, stems_of_class, words_in

MOST_OPTIONS = 1000
MOST_GLOSSES = 60
LONG_STEM, SHORTEST_CUT = 4, 3  # letters
LOCALE = re.compile(r"(?<=^[a-z]{2})[-_][A-Z]{2}$")  # the region of "es-ES"
MONIES = [code for code in lexicon.meanings("short_form").values() if code.isupper()]
MOST_PLACES = 8  # for each option
NUMBERED = re.compile(rf"(?<![\w.])(\d{{1,9}})['\"]?(?: {lexicon.pattern('stands_for')}|:| ?=)")
Place = tuple[int, int, Evidence]


def options_of(slot: Slot) -> tuple[list[Any], bool]:
    """The options, and whether they are the only values allowed."""
    if isinstance(listed := slot.schema.get("enum"), list):
        return listed[:MOST_OPTIONS], True
    if slot.type != "string":
        numbers = list(map(int, NUMBERED.findall(slot.description)))
        return numbers if len(numbers) > 1 else [], False
    codes = [*CURRENCIES, *MONIES]
    is_money = not stems_of_class("currency_word").isdisjoint(slot.cues)
    return list(
        dict.fromkeys([*([] if slot.form else slot.examples), *(codes if is_money else [])])
    ), False


def glosses(description: str, options: Sequence[Any]) -> list[tuple[str, ...]]:
    """What the description says of each option, as in: 'r' for reading, 'w' for writing."""
    spans = [
        (match.span() if match else None)
        for n, text in enumerate(map(str, options))
        for is_there in [n < MOST_GLOSSES and text in description]
        for match in [is_there and re.search(rf"(?<!\w){re.escape(text)}(?!\w)", description)]
    ]
    starts = sorted(span[0] for span in spans if span)
    texts = [
        description[span[1] : next((s for s in starts if s > span[0]), None)] if span else ""
        for span in spans
    ]
    return [content_stems(text.partition(". ")[0][:80]) for text in texts]


@cache
def synonyms() -> dict[str, list[str]]:
    """The stems of all the words for a unit or a short form, by each of those words."""
    groups: dict[str, list[str]] = {}
    for spelling, meaning in [*lexicon.entries("unit"), *lexicon.entries("short_form")]:
        if " " not in spelling and not (spelling.isalpha() and len(spelling) == 1):
            groups.setdefault(meaning, [meaning.lower()]).append(spelling)
    return {
        word: list(dict.fromkeys(stem(synonym) for synonym in group[1:]))
        for group in groups.values()
        for word in group
    }


def other_names(option: object, described: Sequence[str]) -> list[str]:
    """The stems of words that mean this option: "Spanish" for es-ES, and "descending" for desc if
    that is among the `described` words."""
    name = LOCALE.sub("", str(option)).lower()
    told = described if len(name) >= SHORTEST_CUT else ()
    longer = (stem(word) for word in told if word.startswith(name) and stem(word) != stem(name))
    return [*synonyms().get(name, ()), *longer]


def places_of(context: Context, word: str) -> list[int]:
    text, places = context.text, context.places.get(stem(word), [])
    if word not in STOP:
        return places
    in_capitals = (n for n in places if text.between(n, n + 1).isupper())  # "IN" is a state.
    return [n for n in in_capitals if text.words[n] not in lexicon.words("pronoun")]


def is_far(word: str, other: str) -> bool:
    """As "action" is from "actors", although they have one stem."""
    return word[:LONG_STEM] != other[:LONG_STEM] and min(len(word), len(other)) > LONG_STEM


def named_places(
    context: Context, slot: Slot, option: str, uses: Counter[str], *, is_closed: bool
) -> Iterator[Place]:
    """Where an option's words stand. One that many options have, by `uses`, counts less."""
    words = words_in(option)
    places = {word: at for word in words if (at := places_of(context, word))}
    if not places:
        return
    small = {word for word in words if word in STOP or stem(word) in slot.name_stems}
    weights = {
        w: (WEIGHTS["share_of_small_word"] if w in small else 1) / uses[stem(w)] for w in words
    }
    for place in places[max(places, key=weights.__getitem__)][:MOST_PLACES]:
        nearest = {word: min(at, key=lambda n: abs(n - place)) for word, at in places.items()}
        beside = {word: n for word, n in nearest.items() if abs(n - place) <= len(words) + 1}
        missing = round(1 - fsum(map(weights.__getitem__, beside)) / fsum(weights.values()), 9)
        first, last = min(beside.values()), max(beside.values()) + 1
        tokens, is_alike = bits(first, last), context.text.between(first, last) == option
        around = (tokens << 1 | tokens >> 1) & ~tokens
        is_cut = bool(tokens & context.in_names and around & context.in_names)
        if is_closed:
            naming = points(
                option_named=1, option_words_missing=missing, option_cut_from_name=is_cut
            )
        elif not is_alike and any(
            s.kind == "quoted" and s.first <= first < s.last for s in context.spans
        ):
            continue
        else:
            naming = points(
                example_named=1, example_words_missing=missing, example_cut_from_name=is_cut
            )
        yield (
            first,
            last,
            naming
            | points(
                further_words_named=len(beside) - 1,
                only_arguments_name=all(stem(word) in slot.name_stems for word in words),
                example_of_place=not is_closed and slot.sort == "place",
                spelt_alike=is_alike,
                only_short_stem_alike=any(
                    is_far(w, context.text.words[n]) for w, n in beside.items()
                ),
            ),
        )


def unnamed(option: Any, *, is_closed: bool) -> Candidate:
    evidence = points(option_not_named=is_closed, example_not_named=not is_closed)
    return offered(option, evidence, "enums", "(an option of the schema)")


def option_candidates(context: Context, slot: Slot, near: Nearness) -> Iterator[Candidate]:
    options, is_closed = options_of(slot)
    told, is_text = glosses(slot.description, options), slot.type == "string"
    uses = Counter(
        stem(w) for option in options if isinstance(option, str) for w in set(words_in(option))
    )
    gloss_uses = Counter(s for gloss in told for s in gloss)
    words = dict.fromkeys(words_in(slot.description) if options else ())
    described = [word for word in words if stem(word) in context.places]  # in the request too
    for option, gloss in zip(options, told):
        yield unnamed(option, is_closed=is_closed)
        if is_closed and is_text and str(option).isdigit():
            continue  # The numbers of the request speak for these.
        others = dict.fromkeys(
            (
                s
                for s in gloss
                if gloss_uses[s] == 1 and s not in slot.name_stems and (is_closed or not is_text)
            ),
            points(option_by_its_meaning=is_text, number_by_its_meaning=not is_text),
        )
        others |= dict.fromkeys(other_names(option, described), points(option_by_synonym=1))
        places = [(n, n + 1, why) for s, why in others.items() for n in context.places.get(s, ())]
        places = [  # "Canadian" takes "dollars" with it.
            (
                first,
                last + (lexicon.meanings("unit").get(context.text.word(last)) in CURRENCIES),
                why,
            )
            for first, last, why in places[:MOST_PLACES]
            if lexicon.meanings("short_form").get(context.text.word(first - 1)) not in MONIES
        ]
        if isinstance(option, str):
            places += named_places(context, slot, option, uses, is_closed=is_closed)
        for first, last, evidence in places:
            is_counted = context.is_amounts_unit(first, last)
            evidence = evidence | points(
                announced_option=near.of(first, last),
                unit_given_for_source=is_counted and 1 in slot.sides,
            )
            candidate = candidate_at(
                context.text,
                first,
                last,
                value=option,
                evidence=evidence,
                family="enums",
                kind="option",
            )
            yield candidate._replace(is_unit=is_counted)
