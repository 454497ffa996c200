"""The assembler as a router: calls from a chooser's plan, once nothing speaks against any."""

from __future__ import annotations

import json
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from cli import brief
from runfiles import Json
from tool_lab.assembler.accounting import Account
from tool_lab.assembler.candidates import offers
from tool_lab.assembler.confidence import THRESHOLD, Signs, confidence, signs_of
from tool_lab.assembler.context import Context
from tool_lab.assembler.neighbours import doubted_value
from tool_lab.assembler.objections import objection
from tool_lab.assembler.types import (
    LEFT_OUT,
    MOST_CALLS,
    TOO_MANY,
    Argument,
    Candidate,
    Choice,
    Offers,
    Plan,
    lacking,
    taken_by,
)
from tool_lab.assembler.words import MOST_CHARACTERS
from tool_lab.core.types import Call, Decision, Router, Task, Usage, refused_below
from tool_lab.formats.schemas import json_schema
from tool_lab.formats.validation import fits
from tool_lab.routers.chat import one_by_one

Chooser = Callable[[Task, Context, Offers], Plan]


def explanation(candidate: Candidate, argument: Argument) -> Json:
    """Why a value won: its points, and those of the best other one."""
    other = next((other for other in argument.candidates if other.value != candidate.value), None)
    features = sorted(candidate.evidence.items(), key=lambda pair: -pair[1])
    shown = None if not other or other.value is LEFT_OUT else other.value
    return {
        "points": round(candidate.score, 2),
        "features": {name: round(amount, 2) for name, amount in features},
        "best_other": other and {"value": shown, "points": round(other.score, 2)},
    }


def chosen_call(choice: Choice, arguments: list[Argument]) -> Call:
    given = {name: one for name, one in choice.values.items() if one.value is not LEFT_OUT}
    return Call(
        choice.tool.name,
        {name: candidate.value for name, candidate in given.items()},
        words={name: candidate.words for name, candidate in given.items()},
        why={a.name: explanation(given[a.name], a) for a in arguments if a.name in given},
    )


def refusal_of(context: Context, choice: Choice, call: Call) -> Plan | None:
    taken = taken_by(choice.values.values())
    for name, candidate in choice.values.items():
        if candidate.fault:
            return lacking(choice.tool, name, f"{brief(candidate.words)} {candidate.fault}")
        if left := candidate.needs & ~taken:
            both = candidate._replace(tokens=candidate.tokens | left)
            words = brief(context.text.between(both.start, both.end))
            return lacking(choice.tool, name, f"{brief(candidate.words)} is only a part of {words}")
    schema = json_schema(choice.tool.parameters or {})
    if not fits(call.arguments, schema, schema):
        return Plan([], f"no values were found that fit the schema of {call.name}")
    return None


class Assembled(NamedTuple):
    decision: Decision
    signs: Signs | None = None  # for calls that the rules chose


def refusal(plan: Plan, usage: Usage) -> Assembled:
    return Assembled(Decision((), reason=plan.refusal, usage=usage, missing=plan.missing))


def assembled(
    task: Task, chooser: Chooser, without: frozenset[str] = frozenset(), today: date | None = None
) -> Assembled:
    if len(task.request) > MOST_CHARACTERS:  # Its end might take back its beginning.
        return refusal(Plan([], f"the request has over {MOST_CHARACTERS:,} characters"), Usage())
    context = Context(task, without, today)
    arguments_of = offers(context)
    plan = chooser(task, context, arguments_of)
    if not plan.choices:
        return refusal(plan, plan.usage)
    if len(plan.choices) > MOST_CALLS:
        return refusal(Plan([], f"the request {TOO_MANY}"), plan.usage)
    calls = tuple(chosen_call(choice, arguments_of(choice.tool)) for choice in plan.choices)
    for choice, call in zip(plan.choices, calls):
        if refused := refusal_of(context, choice, call):
            return refusal(refused, plan.usage)
    account = Account(context, plan.choices)
    if "refusal" not in without and (refused := doubted_value(account) or objection(account)):
        return refusal(refused, plan.usage)
    if plan.relevance is None:
        return Assembled(Decision(calls, usage=plan.usage))
    signs = signs_of(plan.relevance, account, arguments_of)
    return Assembled(Decision(calls, confidence(signs)), signs)


def assembler(
    chooser: Chooser,
    without: frozenset[str] = frozenset(),
    today: date | None = None,
    threshold: float = THRESHOLD,
) -> Router:
    """A router that makes whole calls. Relative dates count from `today`, never from the clock."""

    def decide(task: Task) -> Decision:
        decision = assembled(task, chooser, without, today).decision
        calls = decision.calls or ()
        if not calls or "refusal" in without or refused_below(threshold, decision).calls:
            return decision
        shown = "; ".join(f"{c.name} {json.dumps(c.arguments, ensure_ascii=False)}" for c in calls)
        reason = f"its confidence, {decision.confidence:g}, is below {threshold:g} for {shown}"
        return decision._replace(calls=(), reason=reason, withheld=calls)

    return one_by_one(decide)
