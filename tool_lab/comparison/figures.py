"""One method's picks, judged and summed up: its errors, where they are, and its calibration."""

from __future__ import annotations

import math
import re
import statistics
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, cast

from study import NONE
from tool_lab.comparison.methods import Method
from tool_lab.comparison.prices import Prices, Tally
from tool_lab.comparison.results import (
    Breakdown,
    Calibration,
    Confusion,
    Counts,
    Data,
    Figures,
    Handover,
    Rate,
    ToolCost,
    UsageFigures,
)
from tool_lab.comparison.thresholds import questions
from tool_lab.comparison.triggers import triggers_of
from tool_lab.core.types import ASK, OUTCOMES, Answer, Decision, Policy, Row, outcome
from tool_lab.stats.intervals import Groups, percentile, rate_interval, rounded

MOST_CONFUSED = 10
LATIN_LETTER = re.compile("[A-Za-z]")
NO_OUTCOMES = dict.fromkeys(OUTCOMES, 0)


def counted(outcomes: Iterable[str]) -> Counts:
    return cast(Counts, {**NO_OUTCOMES, **Counter(outcomes)})


def outcomes_by(
    label: str, keys: Sequence[object], outcomes: Mapping[str, Sequence[str]]
) -> list[Breakdown]:
    """Each method's counts among the rows of each key, the commonest key first."""
    sizes = Counter(keys)
    cells: dict[object, dict[str, dict[str, int]]] = {key: {} for key in sizes}
    for method, method_outcomes in outcomes.items():
        for methods in cells.values():
            methods[method] = NO_OUTCOMES.copy()  # type: ignore[assignment]
        for (key, name), count in Counter(zip(keys, method_outcomes)).items():
            cells[key][method][name] = count
    entries = [
        {label: key, "rows": size, "methods": cells[key]} for key, size in sizes.most_common()
    ]
    return cast("list[Breakdown]", entries)


def confused_pairs(tally: Tally) -> list[Confusion]:
    """The commonest swaps of two tools, counted both ways."""
    both: Counter[tuple[str, str]] = Counter()
    for (answer, pick), count in tally.items():
        if pick and outcome(answer, pick) == "wrong":
            first, second = sorted(["|".join(answer), pick])
            both[first, second] += count
    return [{"tools": list(tools), "rows": n} for tools, n in both.most_common(MOST_CONFUSED)]


@cache
def letter_script(letter: str) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name


def script(text: str) -> str | None:
    """The writing system of most of the letters."""
    if text.isascii():
        return "LATIN" if LATIN_LETTER.search(text) else None
    letters = Counter(map(letter_script, filter(str.isalpha, unicodedata.normalize("NFC", text))))
    return max(letters, key=letters.__getitem__, default=None)


description_script = lru_cache(maxsize=2**14)(script)  # Descriptions recur, and requests do not.


def script_relation(row: Row) -> str:
    """Whether the request and the right tool's description are in the same script."""
    if NONE in row.answer:
        return "no_tool_needed"
    request = script(row.task.request)
    description = description_script(row.task.catalog.descriptions[row.answer[0]])
    if request is None or description is None:
        return "no_letters"
    return "same" if request == description else "different"


BIN_EDGES = [tenth / 10 for tenth in range(1, 10)]
HANDOVER_PERCENTS = (10, 25, 50)


def brier(probabilities: Mapping[str, float], answer: Answer) -> float:
    """One row's Brier score. All right options count as one, and one left out has chance 0."""
    right = math.fsum(probabilities.get(name, 0.0) for name in answer)
    others = (p**2 for name, p in probabilities.items() if name not in answer)
    return math.fsum([(right - 1) ** 2, *others])


def calibration(rows: Sequence[Row], decisions: Sequence[Decision]) -> Calibration | None:
    given = [(p.probabilities, row.answer) for row, p in zip(rows, decisions) if p.probabilities]
    if not given:
        return None
    bins: dict[int, list[tuple[float, bool]]] = {}
    for probabilities, answer in given:
        top = max(probabilities, key=probabilities.__getitem__)
        chance = probabilities[top]
        bins.setdefault(bisect_right(BIN_EDGES, chance), []).append((chance, top in answer))
    gaps = [abs(math.fsum(p - right for p, right in members)) for members in bins.values()]
    # A perfectly calibrated bin's gap is about normal, and E|X| = sqrt(2 / pi) standard deviations.
    noise = [math.fsum(p * abs(1 - p) for p, _ in members) for members in bins.values()]
    expected = math.fsum(math.sqrt(2 / math.pi * variance) for variance in noise)
    return {
        "rows": len(given),
        "brier": rounded(math.fsum(brier(*row) for row in given) / len(given)),
        "ece": rounded(math.fsum(gaps) / len(given)),
        "ece_if_perfectly_calibrated": rounded(expected / len(given)),
    }


def nearest_first(before: Sequence[Decision], policies: Sequence[Policy]) -> list[int]:
    """The rows by their distance from the threshold that judged them. It decides only a pick."""
    distances = [
        abs(
            decision.confidence
            - max(policy.threshold, policy.by_tool.get(decision.calls[0].name, -math.inf))
        )
        if decision.calls and decision.confidence is not None
        else math.inf
        for decision, policy in zip(before, policies)
    ]
    return sorted(range(len(before)), key=distances.__getitem__)


def handed(
    order: Sequence[int], outcomes: Sequence[str], costs: Sequence[int], prices: Prices
) -> list[Handover]:
    steps: list[Handover] = []
    for percent in HANDOVER_PERCENTS:
        count = len(order) * percent // 100
        left = counted(outcomes[number] for number in order[count:])
        errors = left["spurious"] + left["missed"] + left["wrong"] + left["unanswered"]
        cost = prices.amount(sum(costs[number] for number in order[count:]))
        steps.append({"percent": percent, "handed": count, "errors": errors, **left, "cost": cost})
    return steps


COSTLIEST_TOOLS = 10


class Judged(NamedTuple):
    outcomes: Sequence[str]
    costs: list[int]
    tally: Tally
    picks: Sequence[str | None] = ()


def judged(rows: Sequence[Row], decisions: Sequence[Decision], prices: Prices) -> Judged:
    answers, names = [row.answer for row in rows], [decision.pick for decision in decisions]
    outcomes, costs = list(map(outcome, answers, names)), list(map(prices.of, answers, names))
    return Judged(outcomes, costs, Counter(zip(answers, names)), names)


def data_facts(rows: Sequence[Row], requests: Groups) -> Data:
    """The counts of rows, and a blind guess's chance, which is not rounded yet."""
    # A RuDecide task that lists no `none`, and never needs it, has no such choice.
    unlisted = any(NONE in row.answer and NONE not in row.task.catalog.tools for row in rows)
    shares = (
        len(answer) / (len(c.tools) + (NONE not in c.tools and (unlisted or not c.literal)))
        for task, answer in rows
        for c in [task.catalog]
    )
    none_rows = sum(NONE in row.answer for row in rows)
    return {
        "rows": len(rows),
        "requests": len(requests.sizes),
        "none_rows": none_rows,
        "chance": math.fsum(shares) / len(rows),
    }


def rate(count: int, among: int) -> Rate:
    return {"count": count, "of": among, "rate": rounded(count / among) if among else None}


def no_tool_outcomes(tally: Tally) -> dict[str, int]:
    counts = dict.fromkeys(["correct", "asked", "spurious", "unanswered"], 0)
    for (answer, pick), count in tally.items():
        if NONE in answer:
            counts[outcome(answer, pick)] += count
    return counts


def figures(
    rows: Sequence[Row], method: Method, marks: Judged, groups: Groups, prices: Prices, data: Data
) -> Figures:
    counts, chance = counted(marks.outcomes), data["chance"]
    accuracy = (counts["correct"] + marks.outcomes.count("asked")) / len(rows)
    needing = len(rows) - data["none_rows"]
    hits: dict[str, list[int]] = {name: [0] * len(groups.sizes) for name in OUTCOMES}
    for (name, group), count in Counter(zip(marks.outcomes, groups.of_row)).items():
        hits["correct" if name == "asked" else name][group] += count
    result: Figures = {
        "correct": counts["correct"],
        "spurious": counts["spurious"],
        "missed": counts["missed"],
        "wrong": counts["wrong"],
        "unanswered": counts["unanswered"],
        "right_tool": sum(
            n for (right, pick), n in marks.tally.items() if pick in right and NONE not in right
        ),
        "no_tool_outcomes": no_tool_outcomes(marks.tally),
        "not_offered": sum(
            pick not in row.task.catalog.tools and pick not in (None, NONE, ASK)
            for row, pick in zip(rows, marks.picks)
        ),
        "cost": prices.amount(sum(marks.costs)),
        "accuracy": rounded(accuracy),
        "skill": rounded((accuracy - chance) / (1 - chance)) if chance < 1 else None,
        "intervals": {name: rate_interval(hits[name], groups.sizes) for name in OUTCOMES},
        "rates": {
            "spurious": rate(counts["spurious"], data["none_rows"]),
            "missed": rate(counts["missed"], needing),
            "wrong": rate(counts["wrong"], needing),
        },
        "cost_by_tool": cost_by_tool(marks.tally, prices),
        "triggers": triggers_of(marks.tally),
        "kind": "control" if method.about else "user",
    }
    add_optional(result, rows, method, marks, prices)
    return result


def add_optional(
    result: Figures, rows: Sequence[Row], method: Method, marks: Judged, prices: Prices
) -> None:
    decisions = method.decisions
    if method.about:
        result["about"] = method.about
    if method.seal:
        result["sealed"] = method.seal
    if method.is_agent:
        result["is_agent"] = True
    if fit := calibration(rows, decisions):
        result["calibration"] = fit
    if method.threshold and "ask_from" not in method.threshold:
        order = nearest_first(method.before, method.policies)
        result["handover_near_threshold"] = handed(order, marks.outcomes, marks.costs, prices)
    if method.threshold and "ask_from" in method.threshold:
        result["asked"] = marks.outcomes.count("asked")
        result["questions"] = questions(rows, decisions, method.before)
    if leaders := [decision.leaders for decision in decisions if decision.leaders is not None]:
        result["top_score_tied"] = sum(count > 1 for count in leaders)
        result["all_scores_zero"] = leaders.count(0)
    if spent := usage(decisions):
        result["usage"] = spent
    if further := [d.calls[1:] for d in decisions if d.calls and len(d.calls) > 1]:
        tools = dict(Counter(call.name for calls in further for call in calls).most_common())
        result["further_calls"] = {
            "rows": len(further),
            "calls": sum(tools.values()),
            "tools": tools,
        }
    offered = [
        not set(row.answer).isdisjoint(decision.shortlist)
        for row, decision in zip(rows, decisions)
        if decision.shortlist is not None and NONE not in row.answer
    ]
    if offered:
        result["not_shortlisted"] = rate(offered.count(False), len(offered))


def usage(decisions: Sequence[Decision]) -> UsageFigures | None:
    seconds = sorted(
        decision.usage.seconds for decision in decisions if decision.usage.seconds is not None
    )
    tokens = [decision.usage.tokens for decision in decisions if decision.usage.tokens is not None]
    if not seconds and not tokens:
        return None
    return {
        "median_seconds": rounded(statistics.median(seconds)) if seconds else None,
        "p95_seconds": rounded(percentile(seconds, 95)) if seconds else None,
        "tokens": sum(tokens) if tokens else None,
    }


def cost_by_tool(tally: Tally, prices: Prices) -> list[ToolCost]:
    """The tools whose errors cost most. An error is laid to the tool that was picked, and a miss
    to the one that was needed."""
    costs: Counter[str] = Counter()
    errors: Counter[tuple[str, bool]] = Counter()
    for (answer, pick), count in tally.items():
        if pick is not None and pick not in answer and pick != ASK:
            tool = answer[0] if pick == NONE else pick
            costs[tool] += prices.of(answer, pick) * count
            errors[tool, pick == NONE] += count
    return [
        {
            "tool": tool,
            "picked_in_error": errors[tool, False],
            "missed": errors[tool, True],
            "cost": prices.amount(cost),
        }
        for tool, cost in costs.most_common(COSTLIEST_TOOLS)
        if cost
    ]
