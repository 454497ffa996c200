"""Several sets of values for the same arguments: further calls, or further objects in a list."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

from tool_lab.assembler.joint import Filling
from tool_lab.assembler.types import LEFT_OUT, MOST_CALLS, Argument, Candidate
from tool_lab.assembler.words import Text, is_content

GLUE = frozenset(", and or & ' \" $ % the a an also then for in of as well ( ) [ ]".split())
AGAIN = frozenset("also another second both each respectively then same two three four different similarly additionally".split())
ALIKE = 1.5  # how much like the first value a further one must be


def are_listed(text: Text, one: Candidate, other: Candidate) -> bool:
    """Whether two values stand in one enumeration, as in "5 km, 7 km and 9 km"."""
    one, other = sorted((one, other), key=lambda candidate: candidate.start)
    gap = text.words[one.end : other.start]
    unit = text.words[other.end : other.end + 3] if one.kind == "number" else []
    rest = [word for word in gap if word not in GLUE and word not in unit]
    return not rest and len(gap) < 7 and any(word in (",", "and", "or", "&") for word in gap)


def likeness(text: Text, one: Candidate, other: Candidate) -> float:
    """How much two values look like answers to the same question."""
    if one.kind != other.kind or one.tokens & other.tokens:
        return -math.inf
    if are_listed(text, one, other):
        return 2.0
    score = 0.8 * (one.kind in ("option", "date", "time", "list", "quoted")) + 0.4 * (one.kind in ("name", "code"))
    for mine, theirs, step in ((one.start - 1, other.start - 1, -1), (one.end, other.end, 1)):
        for distance in range(3):
            word = text.word(mine + step * distance)
            if not word or word != text.word(theirs + step * distance):
                break
            score += 0.9 if is_content(word) or word in "%$" else 0.4 if step < 0 else 0.15
    return min(score, 2.0)


def further_values(text: Text, arguments: Sequence[Argument], first: Filling, region: int) -> list[list[Candidate]]:
    """For each argument, all its values in the request's order."""
    found = [[one] for one in first.values]
    taken = first.tokens
    while sum(map(len, found)) < MOST_CALLS * len(arguments):
        best = None
        for number, argument in enumerate(arguments):
            anchors = [one for one in found[number] if one.tokens]
            for one in argument.places if anchors and len(anchors) < MOST_CALLS else ():
                if one.tokens and not one.tokens & (taken | ~region) and one.score > -0.5:
                    alike = max(likeness(text, anchor, one) for anchor in anchors)
                    worth = alike + 0.5 * min(one.score, 2.5) - 0.3 * max(0, anchors[0].score - one.score - 1.5)
                    if worth >= ALIKE and (best is None or worth > best[0]):
                        best = worth, number, one
        if best is None:
            break
        found[best[1]].append(best[2])
        taken |= best[2].tokens
    return [sorted(values, key=lambda one: one.start) for values in found]


def repeated(text: Text, arguments: Sequence[Argument], first: Filling, region: int = -1) -> list[tuple[Candidate, ...]]:
    columns = further_values(text, arguments, first, region)
    varying = [c for c in columns if len({repr(one.value) for one in c}) > 1]
    if not varying:
        return [first.values]
    listed = [c for c in varying if all(are_listed(text, *pair) for pair in zip(c, c[1:]))]
    if len(varying) == 1 and not listed and AGAIN.isdisjoint(text.words[: text.asked]):
        return [first.values]
    if len(listed) == len(varying) > 1 and "respectively" not in text.words and math.prod(map(len, varying)) <= MOST_CALLS:
        if len(set(map(len, varying))) > 1 or any(word in text.words for word in ("both", "each")):
            return list(product(*(c if c in varying else c[:1] for c in columns)))
    pivot = max(varying, key=len)
    rows = [tuple(value_for(text, column, pivot, n) for column in columns) for n in range(len(pivot))]
    return list({repr([one.value for one in row]): row for row in rows}.values())


def value_for(text: Text, column: Sequence[Candidate], pivot: Sequence[Candidate], number: int) -> Candidate:
    """With fewer values than calls, a call takes the one in its sentence, or else the last before."""
    if len(column) == len(pivot):
        return column[number]
    here = pivot[number]
    if len(column) == 1 or column[0].value is LEFT_OUT:
        return column[0]
    beside = [one for one in column if text.sentences[one.start] == text.sentences[here.start]]
    if beside and column[0].start > pivot[0].start:
        return next((one for one in beside if one.start > here.start), beside[-1])
    earlier = [one for one in beside or column if one.start < here.start]
    return earlier[-1] if earlier else (beside or column)[0]
