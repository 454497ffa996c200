"""The first part: the best values that the request and the schema offer for each argument."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any

from runfiles import Json
from tool_lab.assembler.context import Context, nearness
from tool_lab.assembler.joint import fillings
from tool_lab.assembler.repeats import are_listed, repeated
from tool_lab.assembler.scalars import scalar_candidates
from tool_lab.assembler.slots import Slot, slot_of, slots_of
from tool_lab.assembler.text_values import span_score
from tool_lab.assembler.types import LEFT_OUT, MOST_CANDIDATES, Argument, Candidate, Offers
from tool_lab.assembler.words import bits, content_stems
from tool_lab.core.model import Tool
from tool_lab.core.schemas import fits, json_schema, simplified
from tool_lab.core.values import literal

MOST_DEPTH = 3
MOST_SLOTS = 200  # of one function, at all depths
MOST_ITEMS = 50
LEAVING_OUT = 0.6  # the score that a value for an optional argument has to beat


def vocabulary(tool: Tool) -> frozenset[str]:
    properties = (tool.parameters or {}).get("properties")
    names = " ".join(properties) if isinstance(properties, dict) else ""
    return frozenset(content_stems(f"{tool.name} {names}") + content_stems(tool.description[:300]))


def offers(context: Context) -> Offers:
    """A function's candidates are worked out when a chooser first asks for them."""
    known: dict[str, list[Argument]] = {}

    def arguments_of(tool: Tool) -> list[Argument]:
        if tool.name not in known:
            proposer = Proposer(context, tool)
            known[tool.name] = proposer.arguments(simplified(proposer.root, proposer.root), 0)
        return known[tool.name]

    return arguments_of


def joined(parts: Sequence[Candidate], value: Any, score: float, family: str) -> Candidate:
    words = " ... ".join(dict.fromkeys(one.words for one in parts if one.value is not LEFT_OUT))
    return Candidate(
        value, score, family, words, reduce(or_, (one.tokens for one in parts), 0), family[:-1]
    )


class Proposer:
    def __init__(self, context: Context, tool: Tool) -> None:
        self.context, self.room = context, MOST_SLOTS
        self.root: Json = json_schema(tool.parameters or {})
        known = vocabulary(tool)
        self.spans = [(span_score(context, span, known), span) for span in context.spans]

    def arguments(self, schema: Json, depth: int) -> list[Argument]:
        return [self.argument(slot, depth) for slot in slots_of(schema, self.root)]

    def argument(self, slot: Slot, depth: int) -> Argument:
        found = list(self.proposals(slot, depth))
        if slot.default is not LEFT_OUT:
            found.append(
                Candidate(
                    slot.default,
                    0.0 if slot.is_required else -0.3,
                    "defaults",
                    "(the schema's default)",
                )
            )
        if not slot.is_required:
            found.append(
                Candidate(
                    LEFT_OUT,
                    LEAVING_OUT,
                    "omission",
                )
            )
        best: dict[str, Candidate] = {}
        places = []
        for one in sorted(found, key=lambda one: -one.score):
            key = repr(one.value) if one.family == "enums" else repr(one.value).lower()
            is_wanted = one.family not in self.context.without and (
                key in best
                or len(best)
                < MOST_CANDIDATES
                - (
                    not slot.is_required
                    and repr(LEFT_OUT) not in best
                    and one.value is not LEFT_OUT
                )
            )
            if is_wanted and (
                key in best or one.value is LEFT_OUT or fits(one.value, slot.schema, self.root)
            ):
                best.setdefault(key, one)
                places.append(one)
        if (
            not places and not slot.is_required
        ):  # Even with omission switched off, nothing is made up.
            places = [best.setdefault("", Candidate(LEFT_OUT, 0.0, "omission"))]
        return Argument(
            slot.name,
            slot.is_required,
            list(best.values()),
            places[: 3 * MOST_CANDIDATES]
            + [one for one in places[3 * MOST_CANDIDATES :] if one.value is LEFT_OUT],
        )

    def proposals(self, slot: Slot, depth: int) -> Iterable[Candidate]:
        self.room -= 1
        if slot.type not in ("array", "object"):
            return (
                scalar_candidates(self.context, slot, nearness(self.context, slot), self.spans)
                if self.room > 0 or not depth
                else []
            )
        nested = self.lists if slot.type == "array" else self.objects
        return [
            *self.literals(slot),
            *(nested(slot, depth + 1) if depth < MOST_DEPTH and self.room > 0 else ()),
        ]

    def literals(self, slot: Slot) -> Iterator[Candidate]:
        """A list or an object that the request writes out in brackets."""
        text, near, opened = self.context.text, nearness(self.context, slot), []
        for last, word in enumerate(text.words, 1):
            if word in "[({":
                opened.append(last - 1)
            elif word in "])}" and opened:
                first = opened.pop()
                written = literal(text.between(first, last)) if len(opened) < MOST_DEPTH else None
                value = typed(written, slot.schema, self.root)
                if isinstance(value, (list, dict)) and value:
                    family, score = (
                        "lists" if isinstance(value, list) else "objects",
                        2.6 + near.of(first, last) - 0.5 * len(opened),
                    )
                    yield Candidate(
                        value,
                        score,
                        family,
                        text.between(first, last),
                        bits(first, last),
                        family[:-1],
                    )

    def objects(self, slot: Slot, depth: int) -> Iterator[Candidate]:
        arguments = self.arguments(slot.schema, depth)
        for filling in fillings(arguments, width=2 * MOST_CANDIDATES):
            yield self.object_of(arguments, filling.values, filling.score)

    def object_of(
        self, arguments: Sequence[Argument], values: Sequence[Candidate], score: float
    ) -> Candidate:
        given = {
            a.name: one.value for a, one in zip(arguments, values) if one.value is not LEFT_OUT
        }
        baseline = sum(
            one.score for a in arguments for one in a.candidates if one.value is LEFT_OUT
        )
        return joined(
            values,
            given,
            (score - baseline) / max(1, len(arguments)) ** 0.5 + 0.3 if given else -1.0,
            "objects",
        )

    def lists(self, slot: Slot, depth: int) -> Iterator[Candidate]:
        schema = simplified(slot.schema.get("items"), self.root)
        schema = {**{key: slot.schema[key] for key in ("enum",) if key in slot.schema}, **schema}
        told = f"{slot.description} {schema.get('description') or ''}"
        item = slot_of(slot.name, {**schema, "description": told}, True, {})._replace(
            cues=slot.cues
        )
        yield Candidate([], -0.9, "lists", "(an empty list)")
        if item.type == "object":
            arguments = self.arguments(schema, depth)
            for filling in fillings(arguments)[:5] if arguments else ():
                one = self.object_of(arguments, filling.values, filling.score)
                parts = [
                    self.object_of(arguments, row, 0)
                    for row in repeated(self.context.text, arguments, filling)
                ]
                yield joined(parts, [part.value for part in parts], one.score + 0.3, "lists")
                yield joined([one], [one.value], one.score, "lists")
            return
        found = [
            one
            for one in self.proposals(item, depth)
            if one.tokens
            and one.family not in self.context.without
            and fits(one.value, schema, self.root)
        ]
        found = sorted(found, key=lambda one: -one.score)[:MOST_ITEMS]
        for head in found[:14]:
            yield joined(
                [head], [head.value], head.score - (1.0 if head.kind == "number" else 0.4), "lists"
            )
            if len(run := self.enumeration(head, found)) > 1:
                mean = sum(one.score for one in run) / len(run)
                yield joined(
                    run,
                    [one.value for one in run],
                    (head.score + mean) / 2 + 0.4 * min(4, len(run)),
                    "lists",
                )
        for lines in re.findall(r"(?:^[-*] .+\n)+", self.context.text.source + "\n", re.M)[:1]:
            items = [line[2:].strip("'\" ") for line in lines.splitlines()]
            yield Candidate(items, 1.0, "lists", lines.strip(), 0, "list")
        for kind in (
            "option",
            "quoted",
            "number",
            "name",
            "code",
            "email",
        ):  # All of one kind, wherever they stand.
            run = apart(
                one for one in found if one.kind == kind and one.score > found[0].score - 1.5
            )
            if len(values := list({repr(one.value): one.value for one in run}.values())) > 1:
                yield joined(
                    run,
                    values,
                    max(one.score for one in run) + (0.7 if kind == "option" else -0.3),
                    "lists",
                )

    def enumeration(self, head: Candidate, found: Sequence[Candidate]) -> list[Candidate]:
        """The values that commas and "and" join to this one, best first among rivals."""
        run = [head]
        while following := [
            one
            for one in found
            if (one.start >= run[-1].end and are_listed(self.context.text, run[-1], one))
            or (one.end <= run[0].start and are_listed(self.context.text, one, run[0]))
            if one.score > min(head.score, 0) - 2
            and (
                one.kind == head.kind
                or {one.kind, head.kind} <= {"option", "phrase", "name", "code"}
            )
        ]:
            run = sorted([*run, following[0]], key=lambda one: one.start)
        return run


def apart(candidates: Iterable[Candidate]) -> list[Candidate]:
    """In the request's order, without any that overlaps an earlier one."""
    kept, taken = [], 0
    for one in candidates:
        if not one.tokens & taken:
            kept.append(one)
            taken |= one.tokens
    return sorted(kept, key=lambda one: one.start)


def typed(value: Any, schema: Json, root: Json) -> Any:
    """With whole numbers as floats wherever the schema wants a number."""
    if isinstance(value, list):
        return [typed(item, simplified(schema.get("items"), root), root) for item in value]
    return (
        float(value)
        if type(value) is int and schema.get("type") == "number" and abs(value) < 1e300
        else value
    )
