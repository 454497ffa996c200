"""The keys of gate.json. Start at `GateResult`, which is last."""

from __future__ import annotations

from typing import Literal, TypedDict

RemarkKind = Literal[
    # Gaps, of which any rules out a pass:
    "unreadable",
    "no_baseline",
    "lost",
    "edited",
    "unjudged",
    "not_run",
    "unanswered",
    "unreliable",
    "lost_method",
    "lost_picks",
    "no_texts",
    "no_call_judged",
    "other_writes",
    "under_half",
    "too_small",
    # Notes:
    "only_new",
    "no_old_answer",
    "relabelled",
    "own_answers",
    "new_method",
    "other_name",
    "old_threshold",
    "held_out_thresholds",
    "own_thresholds",
    "no_confidence",
    "other_prices",
    "other_cost",
    "never_class",
    "never_unchecked",
    "new_look_ups",
    "caution",
]


class EveryRemark(TypedDict):
    kind: RemarkKind


class Remark(EveryRemark, total=False):
    name: str  # the method, the run or the class that it is about
    items: list[str]  # ids, tools or causes
    numbers: list[float]
    detail: str


class Figure(TypedDict):
    """A request counts by the mean of its copies, and a task by the mean of its trials."""

    name: str
    old: float
    new: float
    is_gated: bool
    p: float  # of a rise. For a gated figure, it allows for all the gated figures and methods.
    approximate: bool
    rose: bool  # by more than chance or, for a gated figure under --strict, at all
    fell: bool  # by more than chance
    # Of a gated figure: any smaller rise may well pass. With null, so may any rise at all.
    could_miss: float | None


class Collapse(TypedDict):
    """A tool, or a task with several trials, that has lost at least half of its right results."""

    kind: Literal["tool", "task", "no_tool"]  # The last is for the requests that need no tool.
    name: str
    units: int
    old: float  # how many of those were right
    new: float
    p: float  # allowing for all the tools and tasks
    fails: bool


class Change(TypedDict):
    id: str
    tool: str  # the one that was needed or, failing that, the one that was called in error
    old: str
    new: str
    text: str  # the beginning of the request


class Unread(TypedDict):
    """The cost on the requests that both runs held back."""

    units: int
    old: float
    new: float
    fell: bool  # by more than chance


class GatedMethod(TypedDict):
    name: str
    units: int  # those that were compared
    results: int  # the rows or episodes of those in the new run
    figures: list[Figure]
    collapses: list[Collapse]
    forbidden: list[Change]  # new calls in error of a tool of --never
    broken: list[Change]
    fixed: list[Change]
    shifted: list[Change]  # from one error to another
    hidden_changes: int  # those that are held back, and so are in none of those three lists
    unread: Unread | None  # null if any unit can show a gain


class GateResult(TypedDict):
    format: int
    stage: str
    inputs: dict[str, str]
    verdict: Literal["passed", "failed", "none"]
    # It passed, and a method's cost or failed tasks fell by more than chance. That goes by `unread`
    # if what the model is told has changed, or if both runs hold requests back.
    improved: bool
    failed_tools: list[str]
    changed_tools: list[str]  # those whose description or parameters differ, or that one run lacks
    changed_instructions: list[str]  # those of servers, and system messages
    changed_settings: list[str]  # of a sealed router, such as its model
    unit: Literal["request", "task"]
    strict: bool
    never: list[str]
    gaps: list[Remark]
    notes: list[Remark]
    methods: list[GatedMethod]
