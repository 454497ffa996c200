"""What to ship: the cheapest method, how sure its lead is, and what the rows leave open."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Final, Literal, NamedTuple, get_args

from study import NONE
from tool_lab.comparison.limits import Sample
from tool_lab.comparison.methods import Settings, can_be_shipped, source_of
from tool_lab.comparison.prices import Prices
from tool_lab.comparison.results import Baseline, Caution, Data, Figures, Recommendation, Threshold
from tool_lab.comparison.thresholds import can_refuse, to_deploy
from tool_lab.core.types import Row
from tool_lab.routers.controls import ALWAYS_NONE
from tool_lab.routers.learned import LEARNED
from tool_lab.stats.intervals import Groups
from tool_lab.stats.paired import differences
from tool_lab.stats.verdicts import clearly_beaten, more_rows_to_settle

ALWAYS_ASK: Final = "always_ask"
TIE = 10_000  # Two costs tie if they differ by no more than one part in so many.


def unreliable(methods: Mapping[str, Figures], fitted: Container[str], rows: int) -> list[str]:
    """The user's systems whose cost says more about a broken run or file than about the router."""
    return [
        name
        for name, figures in methods.items()
        if name == source_of(name, fitted)
        and (figures["unanswered"] + figures["not_offered"]) * 10 > rows
    ]


def in_a_tie(names: Iterable[str]) -> list[str]:
    """A tie goes to doing nothing, then to what can be shipped, and then to the earlier method."""
    return sorted(names, key=lambda name: (name != ALWAYS_NONE, not can_be_shipped(name)))


def is_tie(cost: int, other: int) -> bool:
    return abs(cost - other) * TIE <= max(cost, other)


def cheapest_first(costs: Mapping[str, int]) -> list[str]:
    ranking = sorted(in_a_tie(costs), key=costs.__getitem__)
    if ALWAYS_NONE in costs and is_tie(costs[ALWAYS_NONE], costs[ranking[0]]):
        ranking.sort(key=lambda name: name != ALWAYS_NONE)
    return ranking


class Race(NamedTuple):
    """The methods that may be recommended, and all that the recommendation rests on."""

    ranking: Sequence[str]
    costs: Mapping[str, Sequence[int]]  # of each method, in each group
    figures: Mapping[str, Figures]
    thresholds: Mapping[str, Threshold]
    groups: Groups
    data: Data
    sample: Sample
    settings: Settings
    unproven: Container[str]  # those that keep a limit only if their unanswered rows would have
    has_leaks: bool  # whether any request stands in a description


def without_a_router(rows: Sequence[Row], groups: Groups, prices: Prices) -> dict[str, list[int]]:
    """What each group costs if nothing is done, and if the person is always asked."""
    costs = {ALWAYS_NONE: groups.totals([prices.of(row.answer, NONE) for row in rows])}
    if prices.ask is not None:
        costs[ALWAYS_ASK] = [prices.ask * size for size in groups.sizes]
    return costs


def cautions(
    best: str, race: Race, baseline: Baseline, *, is_asking_cheaper: bool
) -> list[Caution]:
    """Why these rows do not settle what to do."""
    data, sample, settings = race.data, race.sample, race.settings
    holds: dict[Caution, bool] = {
        "no_tool_rows": data["none_rows"] == data["rows"],
        "logged_labels": settings.has_logged_labels,
        "no_better_than_asking": is_asking_cheaper,
        "too_few_rows": -1 in sample.allowed.values(),
    }
    if best != ALWAYS_NONE:
        figures, source = race.figures[best], source_of(best, race.thresholds)
        is_by_folds = source == LEARNED and LEARNED in settings.controls and settings.by_folds
        holds["no_none_rows"] = not data["none_rows"]
        holds["leaked_requests"] = race.has_leaks
        holds["mostly_wrong"] = 2 * (figures["correct"] + figures.get("asked", 0)) < data["rows"]
        holds["further_calls"] = any("further_calls" in other for other in race.figures.values())
        holds["cannot_be_exported"] = not can_be_shipped(source)
        holds["no_clear_gain"] = not (baseline["is_beaten"] or is_asking_cheaper)
        holds["unfair_sample"] = settings.is_chosen and bool(sample.allowed)
        holds["limits_by_outage"] = best in race.unproven
        holds["limits_by_folds"] = is_by_folds and bool(sample.allowed)
    return [caution for caution in get_args(Caution) if holds.get(caution)]


def recommendation(race: Race, baselines: Mapping[str, Sequence[int]]) -> Recommendation:
    """The one place where "Ship" is decided."""
    prices, costs = race.settings.prices, {**baselines, **race.costs}
    totals = {name: sum(by_group) for name, by_group in costs.items()}
    best = race.ranking[0]
    if totals[ALWAYS_NONE] <= totals[best] or is_tie(totals[ALWAYS_NONE], totals[best]):
        best = ALWAYS_NONE
    idle = min(baselines, key=totals.__getitem__)
    rivals = [name for name in dict.fromkeys([*race.ranking, idle]) if name != best]
    gaps = {name: differences(costs[best], costs[name], race.groups.sizes) for name in rivals}
    first: dict[tuple[int, ...], str] = {}
    twins = {name: first.setdefault(tuple(costs[name]), name) for name in [best, *rivals]}
    ahead_of = [
        n for n in rivals if totals[n] > totals[best] and not is_tie(totals[n], totals[best])
    ]
    beaten, level = clearly_beaten({name: gaps[name] for name in ahead_of}, twins)
    more_rows = {
        name: more_rows_to_settle(gaps[name], prices.scale, level) if name in ahead_of else None
        for name in rivals
        if name not in beaten
    }
    baseline: Baseline = {
        "method": ALWAYS_ASK if idle == ALWAYS_ASK else "always_none",
        "cost": prices.amount(totals[idle]),
        "is_beaten": idle in beaten,
        "more_rows_to_settle": more_rows.get(idle),
    }
    is_asking_cheaper = idle == ALWAYS_ASK and idle not in ahead_of
    doubts = cautions(best, race, baseline, is_asking_cheaper=is_asking_cheaper)
    others = [name for name in race.ranking if name != best]
    close = [name for name in others if name not in beaten]
    threshold = race.thresholds.get(best, {})
    return {
        "verdict": verdict(best, doubts),
        "method": best,
        "baseline": baseline,
        "threshold": to_deploy(threshold) if threshold and can_refuse(threshold) else None,
        "ask_from": threshold.get("ask_from"),
        "tool_thresholds": threshold.get("tool_thresholds", {}),
        "beats": [name for name in others if name in beaten],
        "too_close_to_call": close,
        "ties": [name for name in close if more_rows[name] is None],
        "cautions": doubts,
        "margins": {name: prices.amount(max(0, totals[name] - totals[best])) for name in others},
        "more_rows_to_settle": {name: more_rows[name] for name in close},
    }


def verdict(
    best: str, doubts: Sequence[Caution]
) -> Literal["ship", "do_nothing", "always_ask", "undecided"]:
    if not doubts:
        return "do_nothing" if best == ALWAYS_NONE else "ship"
    # The faults of a router do not matter once no router is needed.
    about_rows = {"no_tool_rows", "logged_labels", "too_few_rows"}
    is_asking = "no_better_than_asking" in doubts and about_rows.isdisjoint(doubts)
    return "always_ask" if is_asking else "undecided"
