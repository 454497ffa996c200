"""What to ship: the cheapest method, how sure its lead is, and what the rows leave open."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from tool_lab.comparison.limits import Sample
from tool_lab.comparison.methods import source_of
from tool_lab.comparison.pairs import MethodTotals
from tool_lab.comparison.prices import Prices
from tool_lab.comparison.results import Caution, Data, Figures, Recommendation, Threshold
from tool_lab.comparison.thresholds import can_refuse, to_deploy
from tool_lab.routers.controls import ALWAYS_NONE
from tool_lab.stats.intervals import Groups, totals_of
from tool_lab.stats.paired import differences
from tool_lab.stats.verdicts import clearly_beaten, more_rows_to_settle


def unreliable(methods: Mapping[str, Figures], fitted: Container[str], rows: int) -> list[str]:
    """The user's systems whose cost says more about a broken run or file than about the router."""
    return [
        name
        for name, figures in methods.items()
        if name == source_of(name, fitted)
        and (figures["unanswered"] + figures["not_offered"]) * 10 > rows
    ]


def cheapest_first(costs: Mapping[str, int]) -> list[str]:
    """The ranking. A tie goes to doing nothing, and then to the method that is listed earlier."""
    return sorted(costs, key=lambda name: (costs[name], name != ALWAYS_NONE))


def cautions(
    best: str, methods: Mapping[str, Figures], data: Data, sample: Sample, *, is_chosen: bool
) -> list[Caution]:
    """Why the cheapest method may not be fit to ship."""
    holds: dict[Caution, bool] = {
        "no_none_rows": not data["none_rows"],
        "no_tool_rows": data["none_rows"] == data["rows"],
        "mostly_wrong": 2 * (methods[best]["correct"] + methods[best].get("asked", 0))
        < data["rows"],
        "further_calls": any("further_calls" in figures for figures in methods.values()),
        "too_few_rows": -1 in sample.allowed.values(),
        "unfair_sample": is_chosen and bool(sample.allowed),
    }
    return [caution for caution in holds if holds[caution]]


def recommendation(
    ranking: Sequence[str],
    totals: Mapping[str, MethodTotals],
    threshold: Threshold | None,
    *,
    groups: Groups,
    prices: Prices,
    doubts: list[Caution],
) -> Recommendation:
    best, *others = ranking
    gaps = {n: differences(totals[best].costs, totals[n].costs, groups.sizes) for n in others}
    first: dict[tuple[int, ...], str] = {}
    twins = {name: first.setdefault(tuple(totals[name].costs), name) for name in ranking}
    beaten, level = clearly_beaten(gaps, twins)
    close = [name for name in others if name not in beaten]
    return {
        "method": best,
        "threshold": to_deploy(threshold) if threshold and can_refuse(threshold) else None,
        "ask_from": (threshold or {}).get("ask_from"),
        "tool_thresholds": (threshold or {}).get("tool_thresholds", {}),
        "beats": [name for name in others if name in beaten],
        "too_close_to_call": close,
        "cautions": doubts,
        "margins": {name: prices.amount(totals_of(gaps[name])[0]) for name in others},
        "more_rows_to_settle": {
            n: more_rows_to_settle(gaps[n], prices.scale, level) for n in close
        },
    }
