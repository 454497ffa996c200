"""The candidates for a list of plain values, from the candidates for one item."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from math import fsum
from typing import Any

from tool_lab.assembler.joint import WORDS, are_listed
from tool_lab.assembler.types import LEFT_OUT, Candidate, offered, taken_by
from tool_lab.assembler.weights import WEIGHTS, Evidence, points
from tool_lab.assembler.words import Text

MOST_ITEMS = 60
HEADS = 14  # the best items, from each of which an enumeration is grown
PAIRED, MOST_PAIRS, MOST_UNNAMED, MOST_COUNTED = 12, 4, 5, 4
SCATTERED = ("option", "quoted", "number", "name", "code", "email", "date")


def joined(parts: Sequence[Candidate], value: Any, evidence: Evidence, family: str) -> Candidate:
    """One value from several. It has the fault of any, and needs what they need."""
    faulty, tokens, needs = [part for part in parts if part.fault], taken_by(parts), 0
    for candidate in parts:
        needs |= candidate.needs
    shown = (part.words for part in faulty[:1] or parts if part.value is not LEFT_OUT)
    return offered(value, evidence, family, " ... ".join(dict.fromkeys(shown)))._replace(
        tokens=tokens,
        kind=family.removesuffix("s"),
        fault=faulty[0].fault if faulty else "",
        needs=needs & ~tokens,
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
    run = [head]
    alike = [
        item
        for item in items
        if item.score > min(head.score, 0) + WEIGHTS["weakest_enumerated"]
        and (item.kind == head.kind or {item.kind, head.kind} <= WORDS)
    ]

    def adjoins(candidate: Candidate) -> bool:
        end = (
            run[-1]
            if candidate.start >= run[-1].end
            else run[0]
            if candidate.end <= run[0].start
            else None
        )
        return end is not None and are_listed(text, end, candidate)

    while following := next(filter(adjoins, alike), None):
        run = sorted([*run, following], key=lambda candidate: candidate.start)
    return run


def variations(run: Sequence[Candidate], items: Sequence[Candidate]) -> Iterator[list[Candidate]]:
    """An enumeration with other ends, since those are its least sure part."""
    ends = [[item for item in items if item.tokens & end.tokens][:3] for end in (run[0], run[-1])]
    if run[0].kind != "number":
        yield from (
            [first, *run[1:-1], last] for first, last in product(*ends) if first.end <= last.start
        )
    if len(run) > 2:
        yield from (list(run[1:]), list(run[:-1]))


def enumerated(text: Text, items: Sequence[Candidate]) -> Iterator[Candidate]:
    for rank, head in enumerate(items[:HEADS]):
        is_number = head.kind == "number"
        alone = {"single_number": is_number, "single_item": not is_number, "better_items": rank}
        yield list_of([head], its_parts=head.score, **alone)
        if len(run := enumeration(text, head, items)) > 1:
            mean = (head.score + fsum(candidate.score for candidate in run) / len(run)) / 2
            features = {"its_parts": mean, "enumerated_items": min(MOST_COUNTED, len(run))}
            yield list_of(run, **features)
            yield from (
                list_of(other, **features, other_ends=1) for other in variations(run, items)
            )


def scattered(text: Text, items: Sequence[Candidate]) -> Iterator[Candidate]:
    """Items of one kind, wherever they stand."""
    good = [item for item in items if item.score > items[0].score + WEIGHTS["weakest_scattered"]]
    for kind in SCATTERED:
        run = apart(candidate for candidate in good if candidate.kind == kind)
        if (
            len(
                values := list(
                    {repr(candidate.value): candidate.value for candidate in run}.values()
                )
            )
            > 1
        ):
            evidence = points(
                its_parts=max(candidate.score for candidate in run),
                scattered_options=kind == "option",
                scattered_items=kind != "option",
            )
            yield joined(run, values, evidence, "lists")
        for sentence in dict.fromkeys(text.sentences[candidate.start] for candidate in run):
            if (
                len(
                    near := [
                        candidate
                        for candidate in run
                        if text.sentences[candidate.start] == sentence
                    ]
                )
                > 1
            ):
                yield list_of(near, its_parts=max(o.score for o in near), items_of_one_sentence=1)
    pairs = sorted(
        combinations(apart(items)[:PAIRED], 2),
        key=lambda p: (
            WEIGHTS["gap_between_items"] * (p[1].start - p[0].end) + p[0].score + p[1].score
        ),
        reverse=True,
    )
    for pair in pairs[:MOST_PAIRS]:
        yield list_of(pair, its_parts=(pair[0].score + pair[1].score) / 2, any_two_items=1)


def list_candidates(text: Text, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    items = sorted(candidates, key=lambda candidate: -candidate.score)[:MOST_ITEMS]
    options = [item for item in items if not item.tokens and item.family == "enums"]
    items = [item for item in items if item.tokens]
    yield from enumerated(text, items)
    yield from scattered(text, items)
    yield from (
        list_of([candidate], its_parts=candidate.score) for candidate in options[:MOST_UNNAMED]
    )
    if len(options) > 1:
        yield list_of(options, all_options=1)
    for lines in re.findall(r"(?:^[-*] .+\n)+", text.source + "\n", re.M)[:1]:
        values = [line[2:].strip("'\" ") for line in lines.splitlines()]
        yield offered(values, points(bulleted=1), "lists", lines.strip())._replace(kind="list")
