"""Values for all of a function's arguments at once, so that no two take the same words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tool_lab.assembler.types import LEFT_OUT, Argument, Candidate

WIDTH = 12  # partial fillings that are kept
TRIED = 8  # places that are tried for each argument
IN_ORDER = 0.25  # Values of one kind tend to come in the schema's order.
SPLIT = 1.0  # what it costs to give the names of one enumeration to unlike arguments
SHARED = 3.0  # what it costs to take words that another argument has


class Filling(NamedTuple):
    score: float
    values: tuple[Candidate, ...]  # one for each argument
    tokens: int


def fillings(
    arguments: Sequence[Argument],
    bonus: Callable[[Candidate], float] = lambda _: 0.0,
    width: int = WIDTH,
) -> list[Filling]:
    """The best ones first, by a beam search. There is none if an argument has no candidate."""
    beam = [Filling(0.0, (), 0)]
    twins = [argument.twins for argument in arguments]
    for argument in arguments:
        ranked = sorted(
            ((one.score + bonus(one), one) for one in argument.places), key=lambda pair: -pair[0]
        )
        tried = ranked[:TRIED] + [pair for pair in ranked[TRIED:] if pair[1].value is LEFT_OUT]
        grown = []
        for score, values, tokens in beam:
            earlier = {one.kind: one.tokens for one in values if one.tokens}
            series = {one.series for one, key in zip(values, twins) if key != argument.twins} - {-1}
            for gain, one in tried:
                gain -= SPLIT * (one.series in series)
                if one.tokens & tokens:
                    gain -= SHARED
                elif one.tokens and one.kind in earlier:
                    gain += IN_ORDER if one.tokens > earlier[one.kind] else 0
                # Of equal fillings, the one that takes the earliest words is the first call.
                grown.append(
                    Filling(score + gain - 1e-3 * one.end, (*values, one), tokens | one.tokens)
                )
        beam = sorted(grown, key=lambda filling: -filling.score)[:width]
    return beam


def separately(arguments: Sequence[Argument]) -> list[Filling]:
    """Each argument's own best, to measure what the joint choice is worth."""
    if not all(argument.candidates for argument in arguments):
        return []
    values, tokens = tuple(argument.candidates[0] for argument in arguments), 0
    for one in values:
        tokens |= one.tokens
    return [Filling(sum(one.score for one in values), values, tokens)]
