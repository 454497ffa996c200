"""The keys of episodes.json. Start at `EpisodeScores`, which is last."""

from __future__ import annotations

from typing import Any, TypedDict

from tool_lab.stats.intervals import Interval

DO_NOTHING = "do_nothing"
CALL_FAULTS = ("missed", "spurious", "wrong", "arguments")
FAILING = (*CALL_FAULTS, "unsaid", "unfinished", "state", "order", "forbidden")
KINDS = (*FAILING, "refused")


class _Mismatch(TypedDict):
    argument: str  # a path, such as flights[0].date
    expected: Any
    actual: Any


class Mismatch(_Mismatch, total=False):
    is_missing: bool  # The call has no such argument, and `actual` is null.
    is_schema: bool  # `expected` is the schema of `where`.


class Fault(TypedDict, total=False):
    kind: str
    turn: int  # from 0, where the case has several
    tool: str  # the one that was called or, for `missed`, the one that was not
    call: int  # the number of the agent's call, from 0
    expected_call: int  # the number of the case's call, from 0 and through all its turns
    expected_tool: str
    argument: str  # This and the next four are the first of the `mismatches`.
    expected: Any
    actual: Any
    is_missing: bool
    is_schema: bool
    mismatches: list[Mismatch]
    phrase: str
    reason: str
    permission: str


class _Row(TypedDict):
    id: str
    trial: int
    passed: bool
    faults: list[Fault]
    case: str  # the digest of what it asks
    tools: list[str]  # those that the case expects to write


class EpisodeRow(_Row, total=False):
    unjudged: str  # why it is neither passed nor failed; it then has no faults
    unexpected: list[str]  # the tool of each write, even refused or undone, that was not wanted
    logged_pass: bool
    differences: list[dict[str, str | None]]  # of the end state, up to 20
    more_differences: int
    differences_turn: int  # the turn after which they were found, where the case has several


class Agreement(TypedDict):
    episodes: int
    agree: int
    only_ours_pass: int
    only_logged_pass: int


class Share(TypedDict):
    episodes: int
    passed: int


class LetThrough(TypedDict):
    id: str
    trial: int
    call: int
    tool: str
    kind: str


class _Run(TypedDict):
    episodes: int  # passed, failed and unjudged together
    passed: int
    failed: int
    unjudged: int
    tasks: int  # This and all rates are about the judged episodes alone.
    interval: Interval
    pass_k: list[float]  # up to the fewest trials that a task has
    # The right writes as a share of those that were made or expected. Detours, and expected writes
    # that the end state excuses, count on neither side. Null if there are none.
    precision: float | None
    recall: float | None
    # The `total` is the sum of look_ups, right, detours (other writes on the way to the right end
    # state), spurious, wrong, arguments, refused and unjudged (the writes of unjudged episodes).
    # Beside them stand missed, denied and asked.
    calls: dict[str, int]
    needing_action: Share  # the episodes that doing nothing would fail
    by_kind: dict[str, dict[str, int]]  # faults, episodes, and episodes with no other failing kind
    by_tool: dict[str, dict[str, int]]
    judged_by_state: int
    broken: dict[str, str]  # the cases that gave an episode nothing to be held to, and why
    not_run: list[str]  # the cases that have no episode
    rows: list[EpisodeRow]


class Run(_Run, total=False):
    agreement: Agreement  # with the logged rewards
    let_through: list[LetThrough]  # erroneous writes that the rules would not ask about


class Pair(TypedDict):
    base: str
    other: str
    tasks: int
    better: int  # the tasks on which `other` passes more often
    worse: int
    difference: float
    interval: Interval
    sign_flip_p: float
    is_clear: bool


class PermissionFacts(TypedDict):
    not_applied: dict[str, str]
    unused: list[str]


class EpisodeScores(TypedDict):
    format: int
    stage: str
    inputs: dict[str, str]
    signature: str
    writes: list[str]  # the patterns of --writes
    tools: dict[str, str]  # each one's class
    permissions: PermissionFacts | None
    cautions: list[str]
    pairs: list[Pair]
    runs: dict[str, Run]  # The last is do_nothing.
