"""The types that every other folder speaks of, from a tool to the outcome of a decision."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Callable, Literal, NamedTuple, Optional, get_args

from runfiles import Json
from study import NONE

Outcome = Literal["correct", "spurious", "missed", "wrong", "unanswered"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
ASK = "(ask the person)"  # the pick of a policy that leaves the decision to them
ALWAYS_ASKS = "anthropic/requiresUserInteraction"  # a key of a tool's `_meta`
AnyOrder = Literal["", "texts", "all"]
Answer = tuple[str, ...]  # Every right pick, `none` among them if it is one. Empty: not labelled.


class Skill(NamedTuple):
    """What a skill's file says. The agent may list it under another name and description."""

    folder: str = ""  # or the name of a command's file
    name: str = ""
    description: str = ""
    kind: Literal["skill", "command", "listed"] = "skill"  # The last is known only from a log.
    is_cut: bool = False  # whether the listing has only the beginning of its description


class Tool(NamedTuple):
    name: str
    description: str = ""
    parameters: Json | None = None  # a JSON Schema
    annotations: Json | None = None  # MCP's hints
    server: str = ""  # the named source or namespace that it came from
    is_mcp: bool = False  # Whether it was listed in MCP's shape, which has room for annotations.
    always_asks: bool = False  # whether its server wants the person asked before every call
    instructions: str = ""  # what its server tells a model of all its tools
    skill: Skill | None = None


class Catalog:
    """The tools on offer, in order. It is equal only to itself, and so is a cheap key: readers
    give all rows with the same tools one catalog, and routers index each catalog once."""

    __slots__ = ("descriptions", "literal", "tools")

    def __init__(self, tools: Iterable[Tool] = (), *, literal: bool = False) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.descriptions = {name: tool.description for name, tool in self.tools.items()}
        # As in RuDecide: `none` is an option like any other if it is listed, and else is no option.
        self.literal = literal

    def callable_tools(self) -> list[Tool]:
        return [tool for name, tool in self.tools.items() if name != NONE]

    def instructions(self) -> dict[str, str]:
        """By server."""
        return {tool.server: tool.instructions for tool in self.tools.values() if tool.instructions}


def described(descriptions: Mapping[str, str], *, literal: bool = False) -> Catalog:
    return Catalog(map(Tool, descriptions, descriptions.values()), literal=literal)


class Call(NamedTuple):
    """One use of a tool."""

    name: str
    arguments: Any = None  # An object; or what a model wrote in its place; or None if unknown.
    id: str = ""  # what its result refers to
    words: Mapping[str, str] = {}  # from the assembler: the request's words behind each value
    why: Mapping[str, Json] = {}  # from the assembler: the points behind each value
    any_order: AnyOrder = ""  # of an expected call: the lists in its arguments that have no order
    where: Mapping[str, Any] = {}  # of an expected call: a JSON Schema for each loose argument
    is_required: bool = False  # of an expected call: it must be made, be it a look-up


class Message(NamedTuple):
    """One turn of a conversation, the same for every provider."""

    role: str  # system, user, assistant or tool
    text: str = ""
    calls: tuple[Call, ...] = ()
    call_id: str = ""  # For the role tool: the call that this is the result of.
    is_error: bool = False
    unread: str = ""  # What it holds that we do not understand, and that might be a call.


class Task(NamedTuple):
    """All that a router may see, which is never an answer."""

    id: str
    request: str
    catalog: Catalog
    earlier: Sequence[Message] = ()  # the messages before the request
    instructions: str = ""  # the question that a dataset itself puts to a choice model


class Row(NamedTuple):
    task: Task
    answer: Answer

    @property
    def label(self) -> str:
        """The answer as it is written: `mail`, or `mail|none`."""
        return "|".join(self.answer)


class Usage(NamedTuple):
    seconds: float | None = None
    tokens: int | None = None  # in all
    prompt_tokens: int | None = None


class Decision(NamedTuple):
    """What a router made of one task."""

    calls: tuple[Call, ...] | None  # In order. Empty for a refusal, and None for no answer.
    confidence: float | None = None
    probabilities: dict[str, float] | None = None
    reason: str = ""  # why there is no answer, or no call
    leaders: int | None = None  # How many tools shared the top score: 0 if all scores were zero.
    shortlist: Sequence[str] | None = None  # the only tools that the router was shown
    usage: Usage = Usage()
    missing: tuple[str, str] | None = None  # the tool and the argument that a person must supply
    reply: str = ""  # what the model said
    withheld: tuple[Call, ...] = ()  # the calls that the assembler was not sure enough of

    @property
    def pick(self) -> str | None:
        """The first call's tool, `none` for a refusal, or None for no answer."""
        calls = self.calls
        return calls[0].name if calls else None if calls is None else NONE


Router = Callable[[Sequence[Task]], Sequence[Decision]]
Case = tuple[Answer, Optional[str]]  # an answer and a pick, which settle an outcome


@lru_cache(maxsize=2**16)  # Many rows share a few tools.
def calls_to(name: str) -> tuple[Call, ...]:
    """The calls of a decision that is known only by its pick."""
    return () if name == NONE else (Call(name),)


def unanswered(reason: str) -> Decision:
    return Decision(None, reason=reason)


def refused_below(threshold: float, decision: Decision) -> Decision:
    """The decision under a refusal threshold. One with no confidence stays."""
    if decision.calls and decision.confidence is not None and decision.confidence < threshold:
        return Decision((), *decision[1:])
    return decision


def by_catalog(tasks: Sequence[Task]) -> dict[Catalog, list[int]]:
    """The positions of the tasks that share each catalog."""
    positions: dict[Catalog, list[int]] = {}
    for position, task in enumerate(tasks):
        positions.setdefault(task.catalog, []).append(position)
    return positions


def outcome(answer: Answer, pick: str | None) -> Outcome | Literal["asked"]:
    """
    >>> [outcome(("mail", "none"), "taxi"), outcome(("mail", "post"), "none")]
    ['spurious', 'missed']
    """
    if pick is None:
        return "unanswered"
    if pick in answer:
        return "correct"
    if pick == NONE:
        return "missed"
    if pick == ASK:
        return "asked"
    return "spurious" if NONE in answer else "wrong"


class Policy(NamedTuple):
    threshold: float = -math.inf
    ask_from: float | None = None  # With None it never asks.
    by_tool: Mapping[str, float] = {}  # the tools that may need more confidence than the threshold

    def acts(self, tool: str, confidence: float) -> bool:
        return confidence >= self.threshold and confidence >= self.by_tool.get(tool, confidence)

    def pick(self, router_pick: str | None, confidence: float | None) -> str | None:
        """What becomes of a router's pick: itself, ASK or none. One with no confidence stays.

        >>> policy = Policy(threshold=0.5, ask_from=0.2, by_tool={"b": 0.9})
        >>> [policy.pick("a", 0.5), policy.pick("b", 0.5), policy.pick("a", 0)]
        ['a', '(ask the person)', 'none']
        """
        if (
            router_pick is None
            or router_pick == NONE
            or confidence is None
            or self.acts(router_pick, confidence)
        ):
            return router_pick
        return ASK if self.ask_from is not None and confidence >= self.ask_from else NONE

    def applied(self, decision: Decision) -> Decision:
        """The decision under this policy, without its probabilities, which no longer fit."""
        pick = self.pick(router_pick := decision.pick, decision.confidence)
        if pick == router_pick and not decision.probabilities:
            return decision
        calls = decision.calls if pick == router_pick or pick is None else calls_to(pick)
        return Decision(calls, decision.confidence, None, *decision[3:])
