"""The first part: the best values that the request and the schema offer for each argument."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import fsum
from typing import Any

from runfiles import Json
from tool_lab.assembler.context import Context, nearness
from tool_lab.assembler.joint import fillings, repeated
from tool_lab.assembler.placement import Placement
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.slots import Slot, slots_of
from tool_lab.assembler.types import (
    LEFT_OUT,
    MOST_CALLS,
    MOST_CANDIDATES,
    TOO_MANY,
    Argument,
    Candidate,
    Offers,
    offered,
    taken_by,
)
from tool_lab.assembler.values.flags import switch_positions, truth_of
from tool_lab.assembler.values.lists import joined, list_candidates, list_of
from tool_lab.assembler.values.moments import duration_candidates, moment_candidates
from tool_lab.assembler.values.numbers import number_candidates, stated_numbers
from tool_lab.assembler.values.options import option_candidates, unnamed
from tool_lab.assembler.values.span_scores import ScoredSpan, scored_spans
from tool_lab.assembler.values.spans import Span
from tool_lab.assembler.values.texts import text_candidates, wants_region
from tool_lab.assembler.weights import WEIGHTS, points
from tool_lab.core.types import Tool
from tool_lab.formats.schemas import json_schema, simplified
from tool_lab.formats.validation import checker
from tool_lab.formats.values import literal


def scalar_candidates(
    context: Context, slot: Slot, tool: Profile, spans: Sequence[ScoredSpan]
) -> list[Candidate]:
    if slot.type == "boolean":
        return list(truth_of(context, slot, tool))
    options, near = slot.schema.get("enum"), nearness(context, slot)
    spelt = {str(option).lower(): option for option in options} if isinstance(options, list) else {}
    if "true" in spelt and "false" in spelt:
        truths = list(truth_of(context, slot, tool))
        truths = [one._replace(value=spelt[str(one.value).lower()]) for one in truths]
        return truths + [unnamed(option, is_closed=True) for option in spelt.values()]
    candidates = list(option_candidates(context, slot, near))
    if "on" in spelt and "off" in spelt:
        turned = switch_positions(context.text)
        candidates += [one._replace(value=spelt["on" if one.value else "off"]) for one in turned]
    if slot.is_number:
        return [*candidates, *number_candidates(context, slot, near), *stated_numbers(slot)]
    if slot.schema.get("format") == "duration":
        return [*candidates, *duration_candidates(context, slot, near)]
    if not isinstance(options, list):
        texts = text_candidates(context, slot, near, spans)
        return [*candidates, *moment_candidates(context, slot, near), *texts]
    if any(key.isdigit() for key in spelt):
        for number in number_candidates(context, slot, near):
            if (key := str(number.value).removesuffix(".0")) in spelt:
                candidates.append(number._replace(value=spelt[key]))
    return candidates


MOST_DEPTH = 3
MOST_SLOTS = 200  # of one function, at all depths
MOST_CHECKED = 3 * MOST_CANDIDATES  # for one argument
MOST_OBJECTS = 5  # that can head a list
STATED = ("numbers", "units", "dates", "quoted")  # If one does not fit, no other words will do.


def offers(context: Context) -> Offers:
    """Gives each function's candidates, worked out when a chooser first asks for them."""
    known: dict[str, list[Argument]] = {}

    def arguments_of(tool: Tool) -> list[Argument]:
        if tool.name not in known:
            proposer = Proposer(context, tool)
            known[tool.name] = proposer.arguments(simplified(proposer.root, proposer.root), 0)
        return known[tool.name]

    return arguments_of


class Proposer:
    def __init__(self, context: Context, tool: Tool) -> None:
        self.context, self.tool, self.room = context, tool, MOST_SLOTS
        self.root: Json = json_schema(tool.parameters or {})
        self.profile = context.profiles[tool.name]
        self.barred = taken_by(context.barred[tool.name])

    @cached_property
    def spans(self) -> list[ScoredSpan]:
        return scored_spans(self.context, self.profile)

    def arguments(self, schema: Json, depth: int) -> list[Argument]:
        slots = slots_of(schema, self.root, self.tool.description[:100])
        return [self.argument(slot, depth) for slot in slots]

    def argument(self, slot: Slot, depth: int) -> Argument:
        proposed = list(self.proposals(slot, depth))
        if slot.default is not LEFT_OUT:
            evidence = points(default_of_optional=not slot.is_required)
            proposed.append(offered(slot.default, evidence, "defaults", "(the schema's default)"))
        ranked = self.checked(proposed, slot)
        best = best_values([candidate for candidate in ranked if not candidate.fault])
        keys = {repr(candidate.value) for candidate in best}
        places = [one for one in ranked if one.fault or repr(one.value) in keys]
        # Even with omission switched off, an argument with no candidate is not made up.
        if not slot.is_required and not (best and "omission" in self.context.without):
            best[MOST_CANDIDATES - 1 :] = [offered(LEFT_OUT, points(left_out=True), "omission")]
            places.append(best[-1])
        best.sort(key=lambda candidate: -candidate.score)
        is_regional = slot.sort == "place" and wants_region(slot)
        return Argument(slot.name, slot.is_required, best, places, is_regional)

    def checked(self, proposed: Iterable[Candidate], slot: Slot) -> list[Candidate]:
        """The best first, less those that are switched off, barred or no value for this schema."""
        kept: list[Candidate] = []
        fits, off = checker(slot.schema, self.root), self.context.without
        ranked = sorted((one for one in proposed if one.family not in off), key=lambda c: -c.score)
        placed = Placement(self.context, self.profile, self.barred, slot).placed
        for one in filter(None, (placed(c) if c.tokens else c for c in ranked)):
            if len(kept) == MOST_CHECKED:
                break
            if one.fault or fits(one.value):
                kept.append(one)
            elif one.family in STATED:
                kept.append(one.plus(points(breaks_schema=True), fault="does not fit its schema"))
        return sorted(kept, key=lambda offer: -offer.score)

    def proposals(self, slot: Slot, depth: int) -> Iterable[Candidate]:
        self.room -= 1
        if slot.type not in ("array", "object"):
            spans = self.spans if slot.type == "string" and "enum" not in slot.schema else []
            has_room = self.room > 0 or not depth
            return scalar_candidates(self.context, slot, self.profile, spans) if has_room else []
        nested = self.lists if slot.type == "array" else self.objects
        has_room = depth < MOST_DEPTH and self.room > 0
        return [*self.literals(slot), *(nested(slot, depth + 1) if has_room else ())]

    def literals(self, slot: Slot) -> Iterator[Candidate]:
        """A list or an object that the request writes out in brackets."""
        text, near, opened = self.context.text, nearness(self.context, slot), []
        for last, word in enumerate(text.words, 1):
            if word in "[({":
                opened.append(last - 1)
            elif word in "])}" and opened:
                first = opened.pop()
                value = literal(text.between(first, last)) if len(opened) < MOST_DEPTH else None
                value = typed(value, slot.schema, self.root) if "items" in slot.schema else value
                if isinstance(value, (list, dict)) and value:
                    span = Span("", first, last, "list" if isinstance(value, list) else "object")
                    evidence = points(in_brackets=True, announced=near(span))
                    yield self.context.candidate(span, value, evidence, f"{span.kind}s")

    def objects(self, slot: Slot, depth: int) -> Iterator[Candidate]:
        arguments = self.arguments(slot.schema, depth)
        for filling in fillings(arguments, width=2 * MOST_CANDIDATES):
            yield object_of(arguments, filling.values, filling.score)

    def lists(self, slot: Slot, depth: int) -> Iterator[Candidate]:
        schema = simplified(slot.schema.get("items"), self.root)
        schema = {**{key: slot.schema[key] for key in ("enum",) if key in slot.schema}, **schema}
        told = f"{slot.description} {schema.get('description') or ''}"
        item = Slot(slot.name, {**schema, "description": told}, True, {})
        item.cues = slot.cues
        yield offered([], points(empty_list=True), "lists", "(an empty list)")
        if item.type != "object":
            items = self.checked(self.proposals(item, depth), item)
            yield from list_candidates(self.context.text, items)
            return
        arguments = self.arguments(schema, depth)
        for filling in fillings(arguments)[:MOST_OBJECTS] if arguments else ():
            candidate = object_of(arguments, filling.values, filling.score)
            rows = repeated(self.context.text, arguments, filling)
            parts = [object_of(arguments, row, 0) for row in rows]
            whole = list_of(parts, its_parts=candidate.score, repeated_objects=True)
            yield whole._replace(fault=TOO_MANY) if len(rows) > MOST_CALLS else whole
            yield list_of([candidate], its_parts=candidate.score)


def object_of(
    arguments: Sequence[Argument], values: Sequence[Candidate], score: float
) -> Candidate:
    given = {a.name: one.value for a, one in zip(arguments, values) if one.value is not LEFT_OUT}
    baseline = fsum(one.score for a in arguments for one in a.candidates if one.value is LEFT_OUT)
    gain = (score - baseline) / max(1, len(arguments)) ** 0.5
    evidence = points(its_parts=gain) if given else points(empty_object=True)
    return joined(values, given, evidence, "objects")


def best_values(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Each value once. A reading of words that better ones have taken yields some of its place,
    or the few readings of one phrase would crowd out the rest of a long request."""
    distinct: dict[str, tuple[float, Candidate]] = {}
    taken: list[int] = []
    for candidate in ranked:
        key = repr(candidate.value)
        key = key if candidate.family == "enums" else key.lower()
        if key not in distinct:
            rivals = sum(1 for tokens in taken if tokens & candidate.tokens)
            distinct[key] = candidate.score + WEIGHTS["crowded"] * rivals, candidate
            taken.append(candidate.tokens)
    return [offer for _, offer in sorted(distinct.values(), key=lambda p: -p[0])[:MOST_CANDIDATES]]


def typed(value: Any, schema: Json, root: Json) -> Any:
    """The value with its numbers as floats or as text, wherever the schema wants that."""
    if isinstance(value, list):
        return [typed(item, simplified(schema.get("items"), root), root) for item in value]
    if type(value) in (int, float) and schema.get("type") == "string":
        return str(value)
    is_float = type(value) is int and schema.get("type") == "number" and abs(value) < 1e300
    return float(value) if is_float else value
