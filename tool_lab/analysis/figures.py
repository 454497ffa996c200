"""One method's picks, judged against the answers and summed up."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from study import NONE
from tool_lab.analysis.breakdown import counted
from tool_lab.analysis.confidence import calibration, handover
from tool_lab.analysis.methods import Method
from tool_lab.analysis.prices import Prices, Tally
from tool_lab.analysis.results import Data, Figures, Rate, ToolCost, Usage
from tool_lab.core.model import OUTCOMES, Outcome, Pick, Row, outcome
from tool_lab.core.stats import Groups, percentile, rate_interval, rounded

DEAREST_TOOLS = 10


class Judged(NamedTuple):
    outcomes: list[Outcome]
    costs: list[int]
    tally: Tally


def judged(rows: Sequence[Row], picks: Sequence[Pick], prices: Prices) -> Judged:
    answers, names = [row.answer for row in rows], [pick.name for pick in picks]
    outcomes, costs = list(map(outcome, answers, names)), list(map(prices.of, answers, names))
    return Judged(outcomes, costs, Counter(zip(answers, names)))


def data_facts(rows: Sequence[Row]) -> Data:
    """The chance is not rounded yet."""
    # A RuDecide task that lists no `none`, and never needs it, has no such choice.
    unlisted = any(NONE in row.answer and NONE not in row.catalog.tools for row in rows)
    shares = (
        len(answer) / (len(c.tools) + (NONE not in c.tools and (unlisted or not c.literal)))
        for _, _, c, answer in rows
    )
    none_rows = sum(NONE in row.answer for row in rows)
    return {"rows": len(rows), "none_rows": none_rows, "chance": math.fsum(shares) / len(rows)}


def rate(count: int, among: int) -> Rate:
    return {"count": count, "of": among, "rate": rounded(count / among) if among else None}


def figures(
    rows: Sequence[Row], method: Method, seen: Judged, groups: Groups, prices: Prices, data: Data
) -> Figures:
    counts, picks, chance = counted(seen.outcomes), method.picks, data["chance"]
    accuracy, needing = counts["correct"] / len(rows), len(rows) - data["none_rows"]
    hits = {name: [0] * len(groups.sizes) for name in OUTCOMES}
    for (name, group), count in Counter(zip(seen.outcomes, groups.of_row)).items():
        hits[name][group] = count
    found: Figures = {
        "correct": counts["correct"],
        "spurious": counts["spurious"],
        "missed": counts["missed"],
        "wrong": counts["wrong"],
        "unanswered": counts["unanswered"],
        "not_offered": sum(
            pick.name not in row.catalog.tools and pick.name not in (None, NONE)
            for row, pick in zip(rows, picks)
        ),
        "cost": prices.amount(sum(seen.costs)),
        "accuracy": rounded(accuracy),
        "skill": rounded((accuracy - chance) / (1 - chance)) if chance < 1 else None,
        "intervals": {name: rate_interval(hits[name], groups.sizes) for name in OUTCOMES},
        "rates": {
            "spurious": rate(counts["spurious"], data["none_rows"]),
            "missed": rate(counts["missed"], needing),
            "wrong": rate(counts["wrong"], needing),
        },
        "cost_by_tool": cost_by_tool(seen.tally, prices),
        "kind": "control" if method.about else "user",
    }
    add_optional(found, rows, method, seen, prices)
    return found


def add_optional(
    found: Figures, rows: Sequence[Row], method: Method, seen: Judged, prices: Prices
) -> None:
    picks = method.picks
    if method.about:
        found["about"] = method.about
    if method.seal:
        found["sealed"] = method.seal
    if fit := calibration(rows, picks):
        found["calibration"] = fit
    if steps := handover(picks, seen.outcomes, seen.costs, prices):
        found["handover"] = steps
    if leaders := [pick.leaders for pick in picks if pick.leaders is not None]:
        found["top_score_tied"] = sum(count > 1 for count in leaders)
        found["all_scores_zero"] = leaders.count(0)
    if spent := usage(picks):
        found["usage"] = spent
    offered = [
        not set(row.answer).isdisjoint(pick.shortlist)
        for row, pick in zip(rows, picks)
        if pick.shortlist is not None and NONE not in row.answer
    ]
    if offered:
        found["not_shortlisted"] = rate(offered.count(False), len(offered))


def usage(picks: Sequence[Pick]) -> Usage | None:
    seconds = sorted(pick.seconds for pick in picks if pick.seconds is not None)
    tokens = [pick.tokens for pick in picks if pick.tokens is not None]
    if not seconds and not tokens:
        return None
    middle = seconds[(len(seconds) - 1) // 2 : len(seconds) // 2 + 1]
    return {
        "median_seconds": rounded((middle[0] + middle[-1]) / 2) if seconds else None,
        "p95_seconds": rounded(percentile(seconds, 95)) if seconds else None,
        "tokens": sum(tokens) if tokens else None,
    }


def cost_by_tool(tally: Tally, prices: Prices) -> list[ToolCost]:
    """A pick in error is laid to the tool that was picked, and a miss to the one needed."""
    costs: Counter[str] = Counter()
    errors: Counter[tuple[str, bool]] = Counter()
    for (answer, pick), count in tally.items():
        if pick is not None and pick not in answer:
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
        for tool, cost in costs.most_common(DEAREST_TOOLS)
        if cost
    ]
