"""Values for all of a function's arguments at once, and further sets of them for further calls."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain, islice, product
from math import fsum
from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.types import LEFT_OUT, MOST_CALLS, Argument, Candidate, taken_by
from tool_lab.assembler.weights import WEIGHTS, total
from tool_lab.assembler.words import Text, bits, is_content

WIDTH = 12  # partial fillings that are kept
TRIED = 8  # places that are tried for each argument


class Filling(NamedTuple):
    score: float
    values: tuple[Candidate, ...]  # one for each argument
    tokens: int


def own_gain(candidate: Candidate, region: int) -> float:
    """Of equal fillings, the one that takes the earliest words is the first call."""
    gain = candidate.score + WEIGHTS["later_in_request"] * candidate.end
    return gain + (WEIGHTS["outside_own_clause"] if candidate.tokens & ~region else 0.0)


def clashes(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether another takes the same words. An amount and its unit may go to two arguments."""
    return any(
        candidate.tokens & other.tokens and candidate.is_unit == other.is_unit for other in others
    )


def fillings(arguments: Sequence[Argument], region: int = -1, width: int = WIDTH) -> list[Filling]:
    """The best ones first, by a beam search. There is none if an argument has no candidate."""
    beam = [Filling(0.0, (), 0)]
    twins = [argument.twins for argument in arguments]
    for argument, own_key in zip(arguments, twins):
        ranked = sorted(
            ((own_gain(place, region), place) for place in argument.places),
            key=lambda pair: -pair[0],
        )
        tried = ranked[:TRIED] + [pair for pair in ranked[TRIED:] if pair[1].value is LEFT_OUT]
        grown = []
        for score, values, tokens in beam:
            earlier = {value.kind: value.tokens for value in values if value.tokens}
            series = {
                candidate.series for candidate, key in zip(values, twins) if key != own_key
            } - {-1}
            for gain, offer in tried:
                if offer.series in series:
                    gain += WEIGHTS["splits_enumeration"]
                if offer.tokens & tokens and clashes(offer, values):
                    gain += WEIGHTS["shares_words"]
                elif offer.tokens > earlier.get(offer.kind, offer.tokens):
                    gain += WEIGHTS["in_schemas_order"]
                grown.append((score + gain, values, tokens, offer))
        grown.sort(key=lambda step: -step[0])
        beam = [
            Filling(score, (*before, candidate), taken | candidate.tokens)
            for score, before, taken, candidate in grown[:width]
        ]
    return beam


def separately(arguments: Sequence[Argument]) -> list[Filling]:
    """Each argument's own best, to measure what the joint choice is worth."""
    if not all(argument.places for argument in arguments):
        return []
    values = tuple(
        max(argument.places, key=lambda candidate: candidate.score) for argument in arguments
    )
    return [Filling(fsum(value.score for value in values), values, taken_by(values))]


JOINTS = lexicon.words("comma", "and", "or")
GLUE = JOINTS | lexicon.words("list_glue")
WORDS = {"option", "phrase", "name", "code"}  # kinds that can stand for one another
UNIT_GIVEN = {
    "same_unit",
    "converted_unit",
    "percent_for_rate",
    "money_for_money",
    "unit_not_asked_for",
}
LONGEST_GAP = 6  # tokens between two items of an enumeration
COMPARED = 3  # tokens on each side of two values


def are_listed(text: Text, candidate: Candidate, other: Candidate) -> bool:
    """Whether two values stand in one enumeration, as in "5 cats, 7 cats and 9 cats"."""
    candidate, other = (candidate, other) if candidate.tokens < other.tokens else (other, candidate)
    gap = text.words[candidate.end : other.start]
    if len(gap) > LONGEST_GAP or JOINTS.isdisjoint(gap):
        return False
    if text.word(candidate.start - 1) in lexicon.words("between"):
        return False
    counted = text.words[other.end : other.end + COMPARED] if candidate.kind == "number" else []
    return all(word in GLUE or word in counted for word in gap)


def likeness(text: Text, offer: Candidate, other: Candidate) -> float:
    """How much two values look like answers to the same question."""
    if (
        offer.kind != other.kind and {offer.kind, other.kind} - WORDS
    ) or offer.tokens & other.tokens:
        return -math.inf
    if are_listed(text, offer, other):
        early, late = sorted((offer, other), key=lambda candidate: candidate.start)
        is_bare = text.words[early.end : late.start] == [","] and text.word(late.end) not in JOINTS
        # "Paris, France" is one place.
        return total(listed_together=not is_bare or offer.kind == "number")
    score = total(
        same_plain_kind=offer.kind in ("option", "date", "time", "list", "quoted"),
        same_named_kind=offer.kind in ("name", "code"),
        same_unit_given=bool(
            UNIT_GIVEN & offer.evidence.keys() and UNIT_GIVEN & other.evidence.keys()
        ),
    )
    for mine, theirs, step in ((offer.start - 1, other.start - 1, -1), (offer.end, other.end, 1)):
        for distance in range(COMPARED):
            word = text.word(mine + step * distance)
            if not word or word != text.word(theirs + step * distance):
                break
            small = "same_small_word_before" if step < 0 else "same_small_word_after"
            score += WEIGHTS["same_word_beside" if is_content(word) else small]
    return min(score, WEIGHTS["listed_together"])


def add_further(
    text: Text,
    arguments: Sequence[Argument],
    columns: list[list[Candidate]],
    *,
    region: int,
    least: float,
    most: int,
) -> None:
    """Give each argument the values that are like one it has, the likest first, up to `most`."""
    taken = taken_by(chain(*columns)) | ~region
    weakest = WEIGHTS["weakest_repeat"]
    offers = [
        [
            place
            for place in a.places
            if place.tokens and place.score > weakest and "other_bound" not in place.evidence
        ]
        for a in arguments
    ]
    for _ in range(most * len(arguments)):
        worths = [
            (worth(text, column, candidate), -number, -rank)
            for number, column in enumerate(columns)
            if column[0].tokens and len(column) < most
            for rank, candidate in enumerate(offers[number])
            if not candidate.tokens & taken
        ]
        best, number, rank = max(worths, default=(-math.inf, 0, 0))
        if best < least:
            return
        columns[-number].append(offer := offers[-number][-rank])
        taken |= offer.tokens


def worth(text: Text, column: Sequence[Candidate], candidate: Candidate) -> float:
    return max(likeness(text, known, candidate) for known in column) + total(
        is_only_phrase=candidate.kind == "phrase",
        own_score=min(candidate.score, WEIGHTS["best_value"]),
        far_below_first=max(0, column[0].score - candidate.score - WEIGHTS["far_below"]),
    )


def share_among_twins(arguments: Sequence[Argument], columns: list[list[Candidate]]) -> None:
    """Gives twin arguments their values in turn: (36, 48) and (60, 96)."""
    for key in dict.fromkeys(argument.twins for argument in arguments):
        twins = [n for n, a in enumerate(arguments) if a.twins == key and columns[n][0].tokens]
        values = sorted(
            (candidate for n in twins for candidate in columns[n]),
            key=lambda candidate: candidate.start,
        )
        fits = all(
            any(value.value == offer.value for offer in arguments[n].candidates)
            for n in twins
            for value in values
        )
        if len(values) > len(twins) > 1 and len(values) % len(twins) == 0 and fits:
            for turn, number in enumerate(twins):
                as_typed = {
                    candidate.value: candidate.value
                    for candidate in arguments[number].candidates
                    if candidate.kind == "number"
                }
                columns[number] = [
                    candidate._replace(value=as_typed[candidate.value])
                    if candidate.kind == "number"
                    else candidate
                    for candidate in values[turn :: len(twins)]
                ]


def repeated(
    text: Text, arguments: Sequence[Argument], first: Filling, region: int = -1
) -> list[tuple[Candidate, ...]]:
    columns = [[value] for value in first.values]
    too_many = MOST_CALLS + 1  # The caller refuses so many, and so none is dropped in silence.
    add_further(text, arguments, columns, region=region, least=WEIGHTS["alike"], most=too_many)
    # Once there are several calls, less is asked of the other arguments' values for them.
    calls = max(map(len, columns), default=0)
    add_further(text, arguments, columns, region=region, least=WEIGHTS["alike_enough"], most=calls)
    columns = [sorted(column, key=lambda candidate: candidate.start) for column in columns]
    share_among_twins(arguments, columns)
    varying = [c for c in columns if len({repr(candidate.value) for candidate in c}) > 1]
    listed = [c for c in varying if all(are_listed(text, *pair) for pair in zip(c, c[1:]))]
    if len(varying) == 1 and not listed:
        evidence = likeness(text, *varying[0][:2]) + total(
            says_again=not lexicon.words("again").isdisjoint(text.words[: text.asked]),
            is_required=arguments[columns.index(varying[0])].is_required,
        )
        varying = varying if evidence >= WEIGHTS["lone_difference"] else []
    if not varying:
        return [first.values]
    is_zipped = not lexicon.words("respectively").isdisjoint(text.words) or (
        all(c[0].kind == "number" for c in varying) and len(set(map(len, varying))) == 1
    )
    if len(listed) == len(varying) > 1 and not is_zipped:
        return list(islice(product(*(c if c in varying else c[:1] for c in columns)), too_many))
    pivot = max(varying, key=lambda c: (sum(len(c) == len(other) for other in varying) > 1, len(c)))
    rows = [
        tuple(value_for(text, a, column, pivot, n) for a, column in zip(arguments, columns))
        for n in range(len(pivot))
    ]
    return list({repr([candidate.value for candidate in row]): row for row in rows}.values())


def own_list(
    argument: Argument, whole: Candidate, pivot: Sequence[Candidate], number: int
) -> Candidate | None:
    """Of a list whose items are spread over several calls, those that follow this call's pivot."""
    if whole.kind != "list" or not any(whole.start < value.start < whole.end for value in pivot):
        return None
    end = pivot[number + 1].start if number + 1 < len(pivot) else whole.end
    own = whole.tokens & bits(pivot[number].start, max(end, pivot[number].start))
    return next((place for place in argument.places if own and place.tokens == own), None)


def value_for(
    text: Text,
    argument: Argument,
    column: Sequence[Candidate],
    pivot: Sequence[Candidate],
    number: int,
) -> Candidate:
    """A call's value. With too few, it is the one in its sentence, or else the last before."""
    if len(column) == len(pivot):
        return column[number]
    here = pivot[number]
    if own := own_list(argument, column[0], pivot, number):
        return own
    if len(column) == 1:
        # An optional value in a later call's own sentence is for that call alone.
        pivot_sentences = [text.sentences[candidate.start] for candidate in pivot]
        at = text.sentences[column[0].start] if column[0].tokens else -1
        is_foreign = at in pivot_sentences and at not in (
            pivot_sentences[0],
            pivot_sentences[number],
        )
        absent = (
            candidate
            for candidate in argument.candidates
            if candidate.value is LEFT_OUT and is_foreign
        )
        return next(absent, column[0])
    beside = [
        candidate
        for candidate in column
        if text.sentences[candidate.start] == text.sentences[here.start]
    ]
    if beside and column[0].start > pivot[0].start:
        return next((candidate for candidate in beside if candidate.start > here.start), beside[-1])
    earlier = [candidate for candidate in beside or column if candidate.start < here.start]
    return earlier[-1] if earlier else (beside or column)[0]
