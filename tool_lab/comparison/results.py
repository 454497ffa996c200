"""The keys of comparison.json. Start at `Comparison`, which is last."""

from __future__ import annotations

from typing import Literal, TypedDict

from tool_lab.stats.intervals import Interval
from tool_lab.stats.verdicts import Verdict

Caution = Literal[
    "no_none_rows",
    "no_tool_rows",
    "logged_labels",
    "leaked_requests",
    "mostly_wrong",
    "further_calls",
    "cannot_be_exported",
    "no_better_than_asking",
    "no_clear_gain",
    "too_few_rows",
    "unfair_sample",
    "limits_by_folds",
    "limits_by_outage",
]


class Counts(TypedDict):
    correct: int
    spurious: int
    missed: int
    wrong: int
    unanswered: int


class Calibration(TypedDict):
    rows: int
    brier: float  # the mean over rows of Σ (p − 1 if right, else p)², from 0 to 2
    ece: float  # over ten equal bins of the top probability; too high on few rows
    ece_if_perfectly_calibrated: float  # Σ over bins of √(2/π × Σ p(1 − p)) / N


class Handover(Counts):
    """What is left when a person, taken to be right, gets this share of rows (rounded down)."""

    percent: int
    handed: int
    errors: int
    cost: float


class Rate(TypedDict):
    count: int
    of: int
    rate: float | None


class ToolCost(TypedDict):
    tool: str
    picked_in_error: int
    missed: int  # A miss is laid to the tool that was needed.
    cost: float


class Trigger(TypedDict):
    """How one tool fares. A wrong pick misses one tool, and is a needless use of another."""

    tool: str
    needed: int  # the rows that need a tool, and for which this one is right
    missed: int  # those of them that got another tool, or none
    needless: int  # the rows on which it was picked in error
    unanswered: int  # those of the needed rows that got no answer
    instead: dict[str, int]  # the tools that were picked for the missed rows


class UsageFigures(TypedDict):
    median_seconds: float | None
    p95_seconds: float | None
    tokens: int | None


class FurtherCalls(TypedDict):
    """The calls after a reply's first, which are not judged."""

    rows: int
    calls: int
    tools: dict[str, int]


class OwnFigures(Counts):
    right_tool: int  # the correct rows among those that need a tool
    no_tool_outcomes: dict[str, int]  # of the rows that need no tool, with `asked` among them
    not_offered: int
    cost: float
    accuracy: float  # An asked row counts as right.
    skill: float | None  # RuDecide's (accuracy − chance) / (1 − chance)
    intervals: dict[str, Interval]  # of each outcome's share of all rows
    rates: dict[str, Rate]  # spurious among the rows that need no tool, the others among the rest
    cost_by_tool: list[ToolCost]  # the ten whose errors cost most
    triggers: list[Trigger]  # of each tool that was needed or picked, the most errors first
    kind: Literal["control", "user"]


class Questions(TypedDict):
    """The asked rows whose pick was right already, needed no tool, or needed another."""

    needless: int
    no_tool: int
    other_tool: int


class Figures(OwnFigures, total=False):
    asked: int  # These rows are not in `correct`.
    questions: Questions
    keeps_limits: bool  # as it would be shipped
    handover_near_threshold: list[Handover]  # for the picks nearest to their threshold
    about: str  # what a control does
    calibration: Calibration
    top_score_tied: int  # This and the next count the rows that the scores did not settle.
    all_scores_zero: int
    usage: UsageFigures
    not_shortlisted: Rate  # the rows whose right tool was not offered
    sealed: str  # the seal's digest
    is_agent: bool  # a logged agent, or the model of check.py
    further_calls: FurtherCalls


class CurvePoint(TypedDict):
    threshold: float
    spurious: int
    missed: int


class Bin(TypedDict):
    start: float
    end: float
    right: int
    in_error: int


class LimitRecord(TypedDict):
    rate: float
    act_from: float | None  # null if no threshold can be shown to keep the limit
    rows_needed: int | None
    errors: int  # This and the next count rows. These are with no threshold.
    allowed: int | None


class LimitSample(TypedDict):
    requests: int  # the different ones
    routers: int  # those that could be shipped. They and the limits share the 5%.
    unlabelled: int
    chosen_by_disagreement: bool
    learned_by_folds: bool
    matched: dict[str, int]  # how many tools each class has


class Threshold(TypedDict, total=False):
    mode: Literal["held_out", "given"]
    scheme: str  # This and the next four are for `held_out`.
    by_fold: list[float]
    row_folds: str  # a letter for each row, in order: `a` for the first fold
    fitted_on_all_rows: float  # the one to ship, in as few digits as change no pick
    cost_on_all_rows: float
    threshold: float  # for `given`
    curve: list[CurvePoint]
    tool_thresholds: dict[str, float]  # the higher bars that limits set for some tools
    ask_from: float
    asked_on_all_rows: int  # by the bounds to ship; the method's `asked` is held out
    ask_from_by_fold: list[float]
    confidences: list[Bin]


class EveryPair(TypedDict):
    """The base is listed earlier, and every difference is `other` minus `base`."""

    base: str
    other: str
    # The pair of --pair. Else it is the first two systems, or the one system and the cheapest
    # control, or the article's two BM25s, or the two cheapest methods.
    primary: bool
    adjusted_for_multiple_comparisons: bool
    fixed: int  # From here to `verdict`, the keys are about being correct.
    broken: int
    mcnemar_p: float
    sign_flip_p: float
    sign_flip_floor: float
    difference: float
    interval: Interval  # null if none can be given
    verdict: Verdict
    cost_difference: float
    cost_interval: Interval  # for the total over all rows


class Pair(EveryPair, total=False):
    cost_sign_flip_p: float  # for the primary pair, and each pair with the cheapest method
    cost_verdict: Verdict
    approximate: list[str]  # the p-values that are not exact


class EveryWinner(TypedDict):
    from_price: float
    method: str


class Winner(EveryWinner, total=False):
    above: float  # It begins just past this price, and `from_price` is a billionth higher.


class Breakdown(TypedDict, total=False):
    scripts: str
    group: str | int
    answer: str
    rows: int
    methods: dict[str, Counts]


class Confusion(TypedDict):
    tools: list[str]
    rows: int


class EveryRow(TypedDict):
    id: str
    answer: str  # Several are joined with |, and listed in `answers`.
    group: str | int  # its catalog, even where the intervals group equal requests
    predictions: dict[str, str | None]  # null if unanswered, or "(ask the person)"


class OutputRow(EveryRow, total=False):
    answers: list[str]
    repeat_of: str  # the id of the first row that is the same request
    confidence: dict[str, float]
    reasons: dict[str, str]
    below_threshold: dict[str, str]  # a pick that a control refused
    further_calls: dict[str, list[str]]
    held_back: str  # a digest of the request, which is in no list of errors and not in rows.csv
    was_shown: bool  # It is held back, but an earlier run listed it.
    leaked: bool  # The request stands in a description or in a system message.


class Baseline(TypedDict):
    """The cheapest thing that needs no router."""

    method: Literal["always_none", "always_ask"]
    cost: float
    is_beaten: bool  # clearly, by the recommended method
    more_rows_to_settle: int | None


class Recommendation(TypedDict):
    verdict: Literal["ship", "do_nothing", "always_ask", "undecided"]  # The last has cautions.
    method: str  # the cheapest, which may be always_none even if --methods left that out
    baseline: Baseline
    threshold: float | None  # null if nothing is refused
    ask_from: float | None  # null if it never asks
    tool_thresholds: dict[str, float]
    beats: list[str]
    too_close_to_call: list[str]
    ties: list[str]  # those of them whose gap is too small for more rows to settle
    cautions: list[Caution]
    margins: dict[str, float]
    more_rows_to_settle: dict[str, int | None]


class Data(TypedDict):
    rows: int
    requests: int  # the different ones
    none_rows: int
    chance: float  # the mean of 1 / options; `none` is one, unless a RuDecide task lacks it


class HoldBack(TypedDict):
    share: float
    rows: int


class Grouping(TypedDict):
    rule: str
    count: int
    largest_share: float


class ToolPrices(TypedDict):
    by_tool: dict[str, float]
    matched: dict[str, int]
    without_annotations: int


class Comparison(TypedDict):
    format: int
    stage: str
    # Each file's SHA-256. A folder's is that of the `sha256sum` lines of its files, sorted by
    # relative path.
    inputs: dict[str, str]
    signature: str  # the settings in one line
    data: Data
    has_ids: bool  # false if the ids are only row numbers
    tools: dict[str, str]  # each as read_only, writes or destructive
    tool_digests: dict[str, str]  # of each tool's descriptions and parameters
    # Of each server's instructions, and of each system's --system where its seal tells.
    instruction_digests: dict[str, str]
    setting_digests: dict[str, dict[str, str]]  # for each sealed system, of each of its settings
    hold_back: HoldBack | None
    leaked_rows: int
    exported: list[str]  # the controls that were written as files
    prices: dict[str, float]
    tool_prices: ToolPrices | None
    groups: Grouping
    # Null if a system is `unreliable`, or no method keeps the limits.
    recommendation: Recommendation | None
    unreliable: list[str]
    cost_of_doing_nothing: float  # even where that control is not run
    ranking: list[str]  # the cheapest first, and those that keep the limits before the others
    cheapest_by_spurious_price: list[Winner]  # what a rerun at each price would recommend
    # The chart's corners; empty if the winner never changes.
    cost_by_spurious_price: dict[str, list[tuple[float, float]]]
    methods: dict[str, Figures]
    thresholds: dict[str, Threshold]
    limits: dict[str, dict[str, LimitRecord]]  # by router, and then by key of --limit
    limit_sample: LimitSample | None
    pairs: list[Pair]
    # Whether most letters of the request and of the right description share a script.
    by_script: list[Breakdown]
    by_group: list[Breakdown]
    by_tool: list[Breakdown]  # by right answer
    confused_pairs: dict[str, list[Confusion]]  # the ten commonest swaps, counted both ways
    rows: list[OutputRow]
