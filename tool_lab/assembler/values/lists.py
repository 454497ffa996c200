"""The candidates for a list of plain values, from the candidates for one item."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from math import fsum
from operator import or_
from typing import Any

from tool_lab.assembler.joint import WORDS, are_listed
from tool_lab.assembler.types import LEFT_OUT, Candidate, offered, taken_by
from tool_lab.assembler.weights import WEIGHTS, Evidence, points
from tool_lab.assembler.words import Text

MOST_ITEMS = 60
HEADS = 14  # the best items, from each of which an enumeration is grown
MOST_UNNAMED, MOST_COUNTED = 5, 4
SCATTERED = ("option", "quoted", "number", "name", "code", "email", "date")


def joined(parts: Sequence[Candidate], value: Any, evidence: Evidence, family: str) -> Candidate:
    """One value from several. It has the fault of any, and needs what they need."""
    faulty, tokens = [part for part in parts if part.fault], taken_by(parts)
    needs = reduce(or_, (part.needs for part in parts), 0)
    shown = (part.words for part in faulty[:1] or parts if part.value is not LEFT_OUT)
    return offered(value, evidence, family, " ... ".join(dict.fromkeys(shown)))._replace(
        tokens=tokens,
        kind=family.removesuffix("s"),
        fault=faulty[0].fault if faulty else "",
        needs=needs & ~tokens,
        series=parts[0].series if family == "lists" else -1,
    )


def list_of(items: Sequence[Candidate], **features: float) -> Candidate:
    return joined(items, [item.value for item in items], points(**features), "lists")


def apart(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates in the request's order, without any that overlaps an earlier one."""
    kept, taken = [], 0
    for candidate in candidates:
        if not candidate.tokens & taken:
            kept.append(candidate)
            taken |= candidate.tokens
    return sorted(kept, key=lambda item: item.start)


def enumeration(text: Text, head: Candidate, items: Sequence[Candidate]) -> list[Candidate]:
    """The items that commas and "and" join to this one, the best among rivals."""
    run, weakest = [head], min(head.score, 0) + WEIGHTS["weakest_enumerated"]
    kinds = WORDS if head.kind in WORDS else {head.kind}
    alike = [item for item in items if item.score > weakest and item.kind in kinds]

    def adjoins(item: Candidate) -> bool:
        is_after, is_before = item.start >= run[-1].end, item.end <= run[0].start
        return (is_after or is_before) and are_listed(text, run[-1 if is_after else 0], item)

    while following := next(filter(adjoins, alike), None):
        run = sorted([*run, following], key=lambda candidate: candidate.start)
    return run


def enumerated(text: Text, items: Sequence[Candidate]) -> Iterator[Candidate]:
    for rank, head in enumerate(items[:HEADS]):
        is_number = head.kind == "number"
        alone = {"single_number": is_number, "single_item": not is_number, "better_items": rank}
        yield list_of([head], its_parts=head.score, **alone)
        if len(run := enumeration(text, head, items)) > 1:
            mean = (head.score + fsum(candidate.score for candidate in run) / len(run)) / 2
            features = {"its_parts": mean, "enumerated_items": min(MOST_COUNTED, len(run))}
            yield list_of(run, **features)
            for shorter in (run[1:], run[:-1]) if len(run) > 2 else ():  # Its ends are least sure.
                yield list_of(shorter, **features, other_ends=1)


def scattered(items: Sequence[Candidate]) -> Iterator[Candidate]:
    """Items of one kind, wherever they stand."""
    good = [item for item in items if item.score > items[0].score + WEIGHTS["weakest_scattered"]]
    for kind in SCATTERED:
        run = apart(item for item in good if item.kind == kind)
        values = list({repr(item.value): item.value for item in run}.values())
        if len(values) > 1:
            evidence = points(scattered_options=kind == "option", scattered_items=kind != "option")
            evidence |= points(its_parts=max(item.score for item in run))
            yield joined(run, values, evidence, "lists")


def list_candidates(text: Text, ranked: Sequence[Candidate]) -> Iterator[Candidate]:
    options = [item for item in ranked[:MOST_ITEMS] if not item.tokens and item.family == "enums"]
    items = [item for item in ranked[:MOST_ITEMS] if item.tokens]
    yield from enumerated(text, items)
    yield from scattered(items)
    yield from (list_of([option], its_parts=option.score) for option in options[:MOST_UNNAMED])
