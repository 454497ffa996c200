"""Measures each part of the assembler alone. Only this study opens BFCL's answers."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple, TypedDict

from runfiles import FORMAT, Json
from tool_lab.assembler.candidates import offers
from tool_lab.assembler.choosers.rules import by_rules
from tool_lab.assembler.context import Context
from tool_lab.assembler.router import assembler
from tool_lab.assembler.types import LEFT_OUT, MOST_CANDIDATES, PARTS, Argument, Offers
from tool_lab.bfcl.checker import argument_error, call_error, row_error
from tool_lab.core.meter import Meter
from tool_lab.core.types import Call, Catalog, Decision, Task
from tool_lab.formats.call_syntax.decoders import Decoded
from tool_lab.readers.bfcl.files import CALLS, CATEGORIES, LIVE_CALLS, REPORTED, Question

LOSSES = ["not_a_candidate", "false_refusal", "wrong_function", "wrong_count", "wrong_value"]
LOSSES += ["spurious_call"]


def is_right(value: Any, name: str, schema: Json, answer: Json) -> bool:
    """Whether a value passes the official checker's rules for one argument."""
    if value is LEFT_OUT:
        return "" in answer.get(name, [""])
    listed = schema["parameters"]["properties"]
    return name in answer and not argument_error(value, listed[name], answer[name])


def rank_of(argument: Argument, schema: Json, answer: Json) -> int | None:
    ranks = enumerate(argument.candidates, 1)
    return next((n for n, one in ranks if is_right(one.value, argument.name, schema, answer)), None)


def candidates_needed(question: Question, catalog: Catalog, offers: Offers) -> int | None:
    """How far down the lists a perfect chooser must look. None if some value is not there."""
    deepest = 1
    for schema, expected in zip(question.schemas, question.expected):
        [answer] = expected.values()
        arguments = offers(catalog.tools[schema["name"]])
        unlisted = answer.keys() - {argument.name for argument in arguments}
        ranks = [rank_of(argument, schema, answer) for argument in arguments]
        if None in ranks or any("" not in answer[name] for name in unlisted):
            return None
        deepest = max([deepest, *filter(None, ranks)])
    return deepest


def is_valid(question: Question, calls: Sequence[Call]) -> bool:
    return not row_error(question, Decoded([call[:2] for call in calls]), underscores=False)


def wrong_calls(question: Question, calls: Sequence[Call]) -> int:
    """How many of the calls are none of the expected ones, each of which excuses one."""
    if is_valid(question, calls):
        return 0
    left = [call[:2] for call in calls]
    for schema, expected in zip(question.schemas, question.expected):
        right = [call for call in left if not call_error(call, schema, expected, underscores=False)]
        if right:
            left.remove(right[0])
    return len(left)


def loss(question: Question, calls: Sequence[Call], *, is_covered: bool) -> str:
    """For a row that failed, the first of LOSSES that holds."""
    if not question.expected:
        return "spurious_call" if calls else "false_refusal"
    if not is_covered or not calls:
        return "false_refusal" if is_covered else "not_a_candidate"
    wanted = Counter(schema["name"] for schema in question.schemas)
    made = Counter(call.name for call in calls)
    if made.keys() - wanted.keys():
        return "wrong_function"
    return "wrong_value" if made == wanted else "wrong_count"


THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.9)
DEPTHS = (1, 3, 10, MOST_CANDIDATES)
POOLS = {"five categories": REPORTED, "four call categories": CALLS[:4], "live calls": LIVE_CALLS}
POOLS["all"] = CATEGORIES


class Change(TypedDict):
    fixed: int
    broken: int


class Measured(TypedDict):
    rows: int
    correct: int
    refused: int
    calls: int
    wrong_calls: int
    needing_values: int  # the rows that coverage is about
    covered: dict[str, int]  # by the number of candidates for each argument
    lost: dict[str, int]
    without: dict[str, Change]


class RowStudy(TypedDict):
    id: str
    valid: bool
    candidates_needed: int | None
    lost: str | None
    changed_without: list[str]
    confidence: float | None  # of its calls, whether they were made or withheld
    valid_at_any_confidence: bool


class Step(TypedDict):
    threshold: float
    replies: int  # those that have a call
    right: int


class Study(TypedDict):
    format: int
    stage: str
    inputs: dict[str, str]
    categories: dict[str, Measured]
    pools: dict[str, Measured]
    area: float | None  # under the ROC curve of the confidence
    by_threshold: list[Step]
    rows: list[RowStudy]


class StudiedRow(NamedTuple):
    question: Question
    calls: int
    wrong_calls: int
    row: RowStudy


class Rules(NamedTuple):
    """The settings of the assembler that is studied."""

    without: frozenset[str]
    today: date | None
    threshold: float


def studied_row(task: Task, question: Question, rules: Rules) -> StudiedRow:
    without, today, threshold = rules

    def decided(*parts: str) -> Decision:
        return assembler(by_rules, without.union(parts), today, threshold)([task])[0]

    decision = decided()
    calls = decision.calls or ()
    valid, needed = is_valid(question, calls), None
    if question.expected:
        needed = candidates_needed(question, task.catalog, offers(Context(task, without, today)))
    others = (part for part in PARTS if part not in without)
    changed = [p for p in others if is_valid(question, decided(p).calls or ()) != valid]
    row: RowStudy = {
        "id": task.id,
        "valid": valid,
        "candidates_needed": needed,
        "lost": None if valid else loss(question, calls, is_covered=needed is not None),
        "changed_without": changed,
        "confidence": decision.confidence,
        "valid_at_any_confidence": is_valid(question, calls or decision.withheld),
    }
    return StudiedRow(question, len(calls), wrong_calls(question, calls), row)


def measured(studied: Sequence[StudiedRow], parts: Sequence[str]) -> Measured:
    rows = [item.row for item in studied]
    needed = [depth for row in rows if (depth := row["candidates_needed"])]
    losses = Counter(row["lost"] for row in rows)
    changes = Counter((part, row["valid"]) for row in rows for part in row["changed_without"])
    return {
        "rows": len(rows),
        "correct": losses[None],
        "refused": sum(not item.calls for item in studied),
        "calls": sum(item.calls for item in studied),
        "wrong_calls": sum(item.wrong_calls for item in studied),
        "needing_values": sum(bool(item.question.expected) for item in studied),
        "covered": {str(depth): sum(n <= depth for n in needed) for depth in DEPTHS},
        "lost": {kind: losses[kind] for kind in LOSSES},
        "without": {p: {"fixed": changes[p, False], "broken": changes[p, True]} for p in parts},
    }


def area_under_curve(replies: Sequence[tuple[float, bool]]) -> float | None:
    """The chance that a right reply is surer than a wrong one, where a tie counts half.

    >>> area_under_curve([(0.9, True), (0.5, True), (0.5, False), (0.1, False)])
    0.875
    """
    wrong = sorted(confidence for confidence, is_right in replies if not is_right)
    wins = [bisect_left(wrong, c) + bisect_right(wrong, c) for c, is_right in replies if is_right]
    return round(sum(wins) / (2 * len(wins) * len(wrong)), 4) if wins and wrong else None


def step_of(threshold: float, replies: Sequence[tuple[float, bool]]) -> Step:
    kept = [is_right for confidence, is_right in replies if confidence >= threshold]
    return {"threshold": threshold, "replies": len(kept), "right": sum(kept)}


def study(
    tasks: Sequence[Task], questions: Mapping[str, Sequence[Question]], digest: str, rules: Rules
) -> Study:
    by_id = {question.id: question for rows in questions.values() for question in rows}
    studied, meter = [], Meter(len(tasks), "studied row")
    for task in tasks:
        studied.append(studied_row(task, by_id[task.id], rules))
        meter.count([{}])
        meter.show()
    meter.clear()
    parts = [part for part in PARTS if part not in rules.without]
    rows = [item.row for item in studied]
    scored = [(row["confidence"], row["valid_at_any_confidence"]) for row in rows]
    replies = [(confidence, is_right) for confidence, is_right in scored if confidence is not None]

    def within(groups: Mapping[str, Sequence[str]]) -> dict[str, Measured]:
        members = {g: [s for s in studied if s.question.category in groups[g]] for g in groups}
        return {name: measured(some, parts) for name, some in members.items() if some}

    return {
        "format": FORMAT,
        "stage": "assemble_study",
        "inputs": {"dataset": digest},
        "categories": within({name: [name] for name in questions}),
        "pools": within(POOLS),
        "area": area_under_curve(replies),
        "by_threshold": [step_of(threshold, replies) for threshold in THRESHOLDS if replies],
        "rows": rows,
    }
