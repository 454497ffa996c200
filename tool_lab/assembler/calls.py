"""The third part: calls from a chooser's choices. One that breaks its schema is never made."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tool_lab.assembler.candidates import offers
from tool_lab.assembler.context import Context, context_of
from tool_lab.assembler.types import LEFT_OUT, Call, Choice, Decision, Offers, Request
from tool_lab.core.schemas import fits, json_schema

Chooser = Callable[[Request, Context, Offers], Decision]


class Assembled(NamedTuple):
    calls: list[Call]
    refusal: str = ""
    tokens: tuple[int, int] = (0, 0)


def call_of(choice: Choice) -> Call:
    given = {name: one for name, one in choice.values.items() if one.value is not LEFT_OUT}
    arguments = {name: one.value for name, one in given.items()}
    return Call(choice.tool.name, arguments, {name: one.words for name, one in given.items()})


def assemble(
    request: Request, chooser: Chooser, without: frozenset[str] = frozenset()
) -> Assembled:
    context = context_of(request, without)
    decision = chooser(request, context, offers(context))
    calls = list(map(call_of, decision.choices))
    for call, choice in zip(calls, decision.choices):
        schema = json_schema(choice.tool.parameters or {})
        if not fits(call.arguments, schema, schema):
            return Assembled(
                [], f"no values were found that fit the schema of {call.name}", decision.tokens
            )
    return Assembled(calls, decision.refusal, decision.tokens)
