"""Two methods on the same rows: the paired tests, and what they allow us to say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from operator import gt, sub

import study
from cli import InputError
from runfiles import Json
from tool_lab.analysis.prices import Prices, flips, plain
from tool_lab.core import stats
from tool_lab.core.stats import Groups, rounded

MAX_COST_STEPS = 5_000_000


def cheapest_first(methods: Mapping[str, Json], prices: Prices) -> list[str]:
    return sorted(methods, key=lambda name: prices.total(methods[name]))


def check_pair(pair: Sequence[str], methods: Sequence[str]) -> None:
    if pair and not (len(pair) == len(set(pair) & set(methods)) == 2):
        raise InputError(f"--pair: name two of {', '.join(methods)}, with a comma between them")


def default_pair(
    ranking: Sequence[str], systems: Sequence[str], controls: Sequence[str]
) -> list[str]:
    """The user's two systems, or their one and the cheapest control, or the article's pair."""
    rivals = [name for name in ranking if name in controls]
    if len(systems) > 1:
        return list(systems[:2])
    if systems and rivals:
        return [rivals[0], systems[0]]
    if study.DESCRIPTION in controls and study.NAMES in controls:
        return [study.DESCRIPTION, study.NAMES]
    return list(ranking[:2])


def verdict(interval: Sequence[float] | None, p: float | None) -> str:
    """`established` needs both: an interval clear of 0, and the sign-flip test below 0.05."""
    clear = interval is not None and (interval[0] > 0 or interval[1] < 0)
    signs = clear + (p is not None and p < stats.ALPHA)
    return ("unclear", "suggestive", "established")[signs]


def all_pairs(
    outcomes: Mapping[str, Sequence[str]],
    methods: Mapping[str, Json],
    groups: Groups,
    prices: Prices,
    primary: Sequence[str],
) -> list[Json]:
    correct = {name: [found == "correct" for found in row] for name, row in outcomes.items()}
    hits = {name: groups.totals(flags) for name, flags in correct.items()}
    costs = {name: groups.totals(map(prices.units.__getitem__, outcomes[name])) for name in hits}
    judged = [set(primary), set(cheapest_first(methods, prices)[:2])]
    pairs = []
    for base, other in combinations(outcomes, 2):
        fixed = sum(map(gt, correct[other], correct[base]))
        broken = sum(map(gt, correct[base], correct[other]))
        extra_cost = list(map(sub, costs[other], costs[base]))
        pairs.append(
            {
                "base": base,
                "other": other,
                "primary": {base, other} == set(primary),
                "adjusted_for_multiple_comparisons": False,
                "fixed": fixed,
                "broken": broken,
                "mcnemar_p": stats.mcnemar_p(fixed, broken),
                **accuracy_figures(list(map(sub, hits[other], hits[base])), groups),
                **cost_figures(extra_cost, groups, prices, tested={base, other} in judged),
                "flips": [
                    {"spurious_price": plain(price), "cheaper_below": base if lower else other}
                    for price, lower in flips(methods[base], methods[other], prices)
                ],
            }
        )
    return pairs


def accuracy_figures(gains: Sequence[int], groups: Groups) -> Json:
    bounds = stats.difference_interval(gains, groups.sizes)
    p = stats.sign_flip_p(gains)
    return {
        "sign_flip_p": p,
        "sign_flip_floor": stats.sign_flip_floor(gains),
        "difference": rounded(sum(gains) / len(groups.of_row)),
        "interval": list(map(rounded, bounds)) if bounds else None,
        "verdict": verdict(bounds, p),
    }


def cost_figures(extra: Sequence[int], groups: Groups, prices: Prices, tested: bool) -> Json:
    """In totals over all rows, like `cost`. Prices lengthen the exact test, so few pairs get it."""
    dearest = prices.units["unanswered"] / prices.scale
    bounds = stats.difference_interval(extra, groups.sizes, dearest, prices.scale)
    totals = [stats.significant(bound * len(groups.of_row)) for bound in bounds] if bounds else None
    figures: Json = {"cost_difference": prices.amount(sum(extra)), "cost_interval": totals}
    if tested:
        p = stats.sign_flip_p(extra, MAX_COST_STEPS)
        figures.update(cost_sign_flip_p=p, cost_verdict=verdict(bounds, p))
    return figures


def find_pair(result: Json, names: Sequence[str]) -> Json | None:
    return next((p for p in result["pairs"] if {p["base"], p["other"]} == set(names)), None)
