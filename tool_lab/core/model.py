"""The things that every other folder speaks of: tools, tasks, rows, picks and outcomes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Callable, Literal, NamedTuple, Optional, get_args

from runfiles import Json
from study import NONE

Outcome = Literal["correct", "spurious", "missed", "wrong", "unanswered"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
Answer = tuple[str, ...]  # Every right pick, `none` among them if it is one. Empty: not labelled.


class Tool(NamedTuple):
    name: str
    description: str = ""
    parameters: Json | None = None  # a JSON Schema
    annotations: Json | None = None  # MCP's hints
    server: str = ""  # the named source or namespace that it came from


class Catalog:
    """The tools on offer, in order. It is equal only to itself, and so is a cheap key: readers
    give all rows with the same tools one catalog, and routers index each catalog once."""

    __slots__ = ("descriptions", "literal", "tools")

    def __init__(self, tools: Iterable[Tool] = (), literal: bool = False) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.descriptions = {name: tool.description for name, tool in self.tools.items()}
        # As in RuDecide: `none` is an option like any other if it is listed, and else is no option.
        self.literal = literal

    def callable_tools(self) -> list[Tool]:
        return [tool for name, tool in self.tools.items() if name != NONE]


def described(descriptions: Mapping[str, str], literal: bool = False) -> Catalog:
    return Catalog(map(Tool, descriptions, descriptions.values()), literal)


class Task(NamedTuple):
    """All that a router may see."""

    id: str
    request: str
    catalog: Catalog


class Row(NamedTuple):
    id: str
    request: str
    catalog: Catalog
    answer: Answer

    @property
    def task(self) -> Task:
        return Task(self.id, self.request, self.catalog)

    @property
    def label(self) -> str:
        """The answer as it is written: `mail`, or `mail|none`."""
        return "|".join(self.answer)


class Pick(NamedTuple):
    """What one method made of one task."""

    name: str | None  # a tool, `none`, or None for no answer
    confidence: float | None = None
    probabilities: dict[str, float] | None = None
    reason: str = ""  # why there is no answer
    leaders: int | None = None  # How many tools shared the top score: 0 if all scores were zero.
    shortlist: Sequence[str] | None = None  # the only tools that the router was shown
    seconds: float | None = None
    tokens: int | None = None


Router = Callable[[Sequence[Task]], Sequence[Pick]]
Case = tuple[Answer, Optional[str]]  # an answer and a pick's name, which settle an outcome


def unanswered(reason: str) -> Pick:
    return Pick(None, reason=reason)


def outcome(answer: Answer, pick: str | None) -> Outcome:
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
    return "spurious" if NONE in answer else "wrong"


def likeliest(probabilities: Mapping[str, float]) -> str:
    """The first on a tie, and `none` if all are 0."""
    top = max(probabilities, key=probabilities.__getitem__)
    return top if probabilities[top] > 0 else NONE


def refused_below(threshold: float, pick: Pick) -> Pick:
    """A pick with no confidence stays."""
    if pick.name and pick.confidence is not None and pick.confidence < threshold:
        return Pick(NONE, *pick[1:])
    return pick


def by_catalog(tasks: Sequence[Task]) -> dict[Catalog, list[int]]:
    """The positions of the tasks that share each catalog."""
    found: dict[Catalog, list[int]] = {}
    for position, task in enumerate(tasks):
        found.setdefault(task.catalog, []).append(position)
    return found
