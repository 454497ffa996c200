"""Values for all of a function's arguments at once, and further sets of them for further calls."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import fsum
from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.types import FLAG, LEFT_OUT, MOST_CALLS, Argument, Candidate, taken_by
from tool_lab.assembler.weights import WEIGHTS, total
from tool_lab.assembler.words import Text, bits, is_content

WIDTH = 12  # partial fillings that are kept
VERBATIM = {"quoted", "code", "path", "dictated"}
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
    """Whether another takes the same words. An amount and its unit may go to two arguments, and a
    flag's word may be a part of a value, unless that is a quotation or a code."""
    rivals = (o for o in others if candidate.tokens & o.tokens and candidate.is_unit == o.is_unit)
    both = ({candidate.kind, rival.kind} for rival in rivals)
    return any(FLAG not in kinds or kinds & VERBATIM for kinds in both)


def fillings(arguments: Sequence[Argument], region: int = -1, width: int = WIDTH) -> list[Filling]:
    """The best ones first, by a beam search. There is none if an argument has no candidate."""
    beam = [Filling(0.0, (), 0)]
    twins = [argument.twins for argument in arguments]
    for argument, own_key in zip(arguments, twins):
        # Only a call that needs one may take a value from the clause of another.
        own = (one for one in argument.places if argument.is_required or not one.tokens & ~region)
        ranked = [(own_gain(place, region), place) for place in own]
        ranked.sort(key=lambda pair: -pair[0])
        tried = ranked[:TRIED] + [pair for pair in ranked[TRIED:] if pair[1].value is LEFT_OUT]
        grown = []
        for score, values, tokens in beam:
            earlier = {value.kind: value.tokens for value in values if value.kind != FLAG}
            series = {value.series for value, key in zip(values, twins) if key != own_key} - {-1}
            for gain, offer in tried:
                if offer.series in series:
                    gain += WEIGHTS["splits_enumeration"] * (1 if argument.is_required else 3)
                if offer.tokens & tokens and clashes(offer, values):
                    gain += WEIGHTS["shares_words"]
                elif offer.tokens > earlier.get(offer.kind, offer.tokens):
                    is_next = offer.start - earlier[offer.kind].bit_length() == 1
                    # In "runs 7 and 8", the 8 is not for whatever argument may follow.
                    is_next &= argument.is_required or bool(offer.needs)
                    gain += WEIGHTS["in_schemas_order"] + WEIGHTS["next_in_order"] * is_next
                grown.append((score + gain, values, tokens, offer))
        grown.sort(key=lambda step: -step[0])
        del grown[width:]
        beam = [Filling(n, (*old, new), taken | new.tokens) for n, old, taken, new in grown]
    return beam


def separately(arguments: Sequence[Argument]) -> Filling | None:
    """Each argument's own best, to measure what the joint choice is worth."""
    if not all(argument.places for argument in arguments):
        return None
    values = tuple(max(argument.places, key=lambda one: one.score) for argument in arguments)
    return Filling(fsum(value.score for value in values), values, taken_by(values))


JOINTS = lexicon.words("comma", "and", "or")
GLUE = JOINTS | lexicon.words("list_glue")
WORDS = {"option", "phrase", "name", "code"}  # kinds that can stand for one another
UNIT_GIVEN = {"same_unit", "converted_unit", "unit_not_asked_for"}
UNIT_GIVEN |= {"percent_for_rate", "money_for_money"}
LONGEST_GAP = 6  # tokens between two items of an enumeration
COMPARED = 3  # tokens on each side of two values
Place = tuple[int, int]  # an argument's number, and the tokens of a value for it


def are_listed(text: Text, candidate: Candidate, other: Candidate) -> bool:
    """Whether two values stand in one enumeration, as in "5 cats, 7 cats and 9 cats"."""
    candidate, other = (candidate, other) if candidate.tokens < other.tokens else (other, candidate)
    gap = text.words[candidate.end : other.start]
    if len(gap) > LONGEST_GAP or JOINTS.isdisjoint(gap):
        return False
    counted = text.words[other.end : other.end + COMPARED] if candidate.kind == "number" else []
    return all(word in GLUE or word in counted for word in gap)


def likeness(text: Text, offer: Candidate, other: Candidate) -> float:
    """How much two values look like answers to the same question."""
    is_unlike = offer.kind != other.kind and {offer.kind, other.kind} - WORDS
    if is_unlike or offer.tokens & other.tokens:
        return -math.inf
    early, late = sorted((offer, other), key=lambda candidate: candidate.start)
    if are_listed(text, early, late) and text.word(early.start - 1) not in lexicon.words("between"):
        is_bare = text.words[early.end : late.start] == [","] and text.word(late.end) not in JOINTS
        # "Paris, France" is one place.
        return total(listed_together=not is_bare or offer.kind == "number")
    score = total(
        same_plain_kind=offer.kind in ("option", "date", "time", "list", "quoted", FLAG),
        same_named_kind=offer.kind in ("name", "code"),
        same_unit_given=all(UNIT_GIVEN & one.evidence.keys() for one in (offer, other)),
    )
    for mine, theirs, step in ((offer.start - 1, other.start - 1, -1), (offer.end, other.end, 1)):
        for distance in range(COMPARED):
            word = text.word(mine + step * distance)
            if not word or word != text.word(theirs + step * distance):
                break
            small = "same_small_word_before" if step < 0 else "same_small_word_after"
            score += WEIGHTS["same_word_beside" if is_content(word) else small]
    return min(score, WEIGHTS["listed_together"])


def echoes(
    text: Text, first: Sequence[Candidate], offers: Sequence[tuple[int, Candidate]]
) -> set[Place]:
    """The offers that pair up as two of the first call's values do: "$6 for tea, $9 for jam"."""

    def pairs(values: Sequence[tuple[int, Candidate]]) -> Iterator[tuple[object, list[Place]]]:
        starting = defaultdict(list)
        for n, value in values:
            starting[value.start].append((n, value.tokens))
        for m, value in values:
            for start in range(value.end, value.end + COMPARED + 1) if value.tokens else ():
                for n, tokens in (place for place in starting[start] if place[0] != m):
                    yield (m, n, *text.words[value.end : start]), [(m, value.tokens), (n, tokens)]

    known = dict(pairs(list(enumerate(first))))
    return {place for pattern, both in pairs(offers) if pattern in known for place in both}


def columns_of(
    text: Text, arguments: Sequence[Argument], first: Filling, region: int
) -> list[list[Candidate]]:
    """Each argument's value with those that are like it, which are added the likest first."""
    columns = [[value] for value in first.values]
    offers = [
        (number, place)
        for number, argument in enumerate(arguments)
        for place in (argument.places if first.values[number].tokens else ())
        if place.tokens and place.score > WEIGHTS["weakest_repeat"] and not place.tokens & ~region
        if "other_bound" not in place.evidence and not clashes(place, first.values)
    ]
    echoing = echoes(text, first.values, offers)

    def standing(number: int, offer: Candidate) -> float:
        is_echo = (number, offer.tokens) in echoing
        return worth(text, columns[number], offer) + total(echoes_first_call=is_echo)

    most = MOST_CALLS + 1  # The caller refuses so many, and so none is dropped in silence.
    # Once there are several calls, less is asked of the other arguments' values for them.
    for least in (WEIGHTS["alike"], WEIGHTS["alike_enough"]):
        while free := [(number, offer) for number, offer in offers if len(columns[number]) < most]:
            number, offer = max(free, key=lambda pair: standing(*pair))
            if standing(number, offer) < least:
                break
            columns[number].append(offer)
            offers = [pair for pair in offers if not clashes(pair[1], [offer])]
        most = max(map(len, columns), default=0)
    return [sorted(column, key=lambda value: value.start) for column in columns]


def worth(text: Text, column: Sequence[Candidate], candidate: Candidate) -> float:
    return max(likeness(text, known, candidate) for known in column) + total(
        is_only_phrase=candidate.kind == "phrase" and "listed_phrase" not in candidate.evidence,
        own_score=min(candidate.score, WEIGHTS["best_value"]),
        far_below_first=max(0, column[0].score - candidate.score - WEIGHTS["far_below"]),
    )


def share_among_twins(arguments: Sequence[Argument], columns: list[list[Candidate]]) -> None:
    """Gives twin arguments their values in turn: (36, 48) and (60, 96)."""
    for key in dict.fromkeys(argument.twins for argument in arguments):
        twins = [n for n, a in enumerate(arguments) if a.twins == key and columns[n][0].tokens]
        values = sorted((one for n in twins for one in columns[n]), key=lambda one: one.start)
        # Each takes the value in its own type, as 36 or as 36.0.
        known = [[one.value for one in arguments[n].candidates] for n in twins]
        fits = all(one.value in some for some in known for one in values)
        if len(values) > len(twins) > 1 and len(values) % len(twins) == 0 and fits:
            for turn, number in enumerate(twins):
                some, own = known[turn], values[turn :: len(twins)]
                columns[number] = [one._replace(value=some[some.index(one.value)]) for one in own]


def repeated(
    text: Text, arguments: Sequence[Argument], first: Filling, region: int = -1
) -> list[tuple[Candidate, ...]]:
    columns = columns_of(text, arguments, first, region)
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
    is_zipped = all(c[0].kind == "number" for c in varying) and len(set(map(len, varying))) == 1
    is_zipped |= not lexicon.words("respectively").isdisjoint(text.words)
    if len(listed) == len(varying) > 1 and not is_zipped:
        every = product(*(column if column in varying else column[:1] for column in columns))
        return list(islice(every, MOST_CALLS + 1))
    pivot = max(varying, key=lambda c: (sum(len(c) == len(other) for other in varying) > 1, len(c)))
    rows = [
        tuple(value_for(text, a, column, pivot, n) for a, column in zip(arguments, columns))
        for n in range(len(pivot))
    ]
    return list({repr([candidate.value for candidate in row]): row for row in rows}.values())


def value_for(
    text: Text, argument: Argument, column: list[Candidate], pivot: list[Candidate], number: int
) -> Candidate:
    """A call's value. With too few, it is the one in its sentence, or else the last before."""
    if len(column) == len(pivot):
        return column[number]
    here, head, sentences = pivot[number], column[0], [text.sentences[one.start] for one in pivot]
    if head.kind == "list" and any(head.start < one.start < head.end for one in pivot):
        # Its items are spread over the calls, and this one gets those that follow its pivot.
        end = pivot[number + 1].start if pivot[number + 1 :] else head.end
        own = head.tokens & bits(here.start, max(end, here.start))
        if part := next((one for one in argument.places if own and one.tokens == own), None):
            return part
    if len(column) == 1:  # An optional value in a later call's own sentence is for that call alone.
        others = set(sentences) - {sentences[0], sentences[number]}
        is_foreign = head.tokens and text.sentences[head.start] in others
        absent = [one for one in argument.candidates if one.value is LEFT_OUT]
        return absent[0] if is_foreign and absent else head
    beside = [one for one in column if text.sentences[one.start] == sentences[number]]
    earlier = [one for one in beside or column if one.start < here.start]
    return earlier[-1] if earlier else (beside or column)[0]
