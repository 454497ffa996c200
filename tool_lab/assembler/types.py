"""What the three parts hand to one another: candidates, then choices, then calls."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import reduce
from math import fsum
from operator import or_
from typing import Any, NamedTuple, Protocol

from tool_lab.assembler import lexicon
from tool_lab.assembler.weights import Evidence
from tool_lab.core.types import Task, Tool, Usage

FAMILIES = (
    *("numbers", "units", "quoted", "spans", "enums", "booleans", "defaults", "omission"),
    *("dates", "lists", "objects"),
)
PARTS = ("refusal", "several-calls", "several-functions", "joint-choice", *FAMILIES)
MOST_CANDIDATES = 20
MOST_CALLS = 8
FAINT = 0.2  # points for the words that announce a value
FLAG = "flag"  # the kind of a truth value
TOO_MANY = f"has more than {MOST_CALLS} parts, so split it"
LEFT_OUT: Any = type("LeftOut", (), {"__repr__": lambda _: "(left out)"})()
TWIN_MARKS = re.compile(rf"\d+|^{lexicon.pattern('twin')}|_[a-cA-C]$|(?<=[a-z])[A-C]$")


class Candidate(NamedTuple):
    value: Any
    score: float  # the sum of the evidence
    evidence: Evidence
    family: str
    words: str = ""  # what it came from
    tokens: int = 0  # a bit for each token of the request that it takes
    kind: str = ""  # Two values of one kind can stand side by side, as two cities can.
    series: int = -1  # the same for names in one enumeration, as in "Oslo, Rome and Bern"
    # Why these words give no value. They still compete, or a worse reading would win in silence.
    fault: str = ""
    needs: int = 0  # the tokens that the same call must take too, as the other end of a range
    leans_on: int = 0  # tokens that other values may share, as two dates may one time of day
    is_unit: bool = False  # of an amount, as "EUR" is in "500 EUR"

    @property
    def start(self) -> int:
        return (self.tokens & -self.tokens).bit_length() - 1

    @property
    def end(self) -> int:
        return self.tokens.bit_length()

    @property
    def is_unannounced(self) -> bool:
        cues = (points for name, points in self.evidence.items() if name.startswith("announced"))
        return bool(self.tokens) and self.kind not in ("list", "object") and sum(cues) <= FAINT

    def plus(self, more: Evidence, **changes: Any) -> Candidate:
        evidence = self.evidence | more
        return self._replace(score=fsum(evidence.values()), evidence=evidence, **changes)


def offered(value: Any, evidence: Evidence, family: str, words: str = "") -> Candidate:
    """A candidate that takes no words of the request."""
    return Candidate(value, fsum(evidence.values()), evidence, family, words)


class Stretch(Protocol):
    @property
    def tokens(self) -> int: ...


def taken_by(stretches: Iterable[Stretch]) -> int:
    return reduce(or_, (stretch.tokens for stretch in stretches), 0)


def twins_key(name: str) -> str:
    """The same for arguments that only their order tells apart: num1 and num2, or a and b."""
    stem = TWIN_MARKS.sub("", name).strip("_")
    return "" if len(stem) < 2 else stem


class Argument(NamedTuple):
    name: str
    is_required: bool
    candidates: list[Candidate]  # the best sound values, best first, each once
    # Every place where the request gives one of those, since a value may stand twice, and the
    # places that have a fault.
    places: list[Candidate]
    wants_region: bool = False  # as "City, State" does, which often takes knowledge

    @property
    def twins(self) -> str:
        return twins_key(self.name)


class Choice(NamedTuple):
    tool: Tool
    values: dict[str, Candidate]


class Relevance(NamedTuple):
    """Of the best function."""

    points: float
    lead: float  # over the next one


class Plan(NamedTuple):
    """What a chooser settles on."""

    choices: list[Choice]
    refusal: str = ""  # why there is none
    usage: Usage = Usage()
    missing: tuple[str, str] | None = None  # the tool and the argument that a person must supply
    relevance: Relevance | None = None  # Only the rules give it.


Offers = Callable[[Tool], list[Argument]]


def lacking(tool: Tool, argument: str, why: str = "the request gives no good value for it") -> Plan:
    return Plan([], f"{tool.name} needs {argument}, and {why}", missing=(tool.name, argument))


def system_text(task: Task) -> str:
    return "\n".join(message.text for message in task.earlier if message.role == "system")
