"""Every two methods on the same rows, with related rows taken together."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import study
from cli import InputError
from study import NONE
from tool_lab.comparison.cost_curves import CostLine, cost_line
from tool_lab.comparison.figures import Judged
from tool_lab.comparison.prices import Prices
from tool_lab.comparison.results import Pair
from tool_lab.core.requests import linked_roots, request_key
from tool_lab.core.types import Row
from tool_lab.stats.intervals import (
    MIN_GROUPS,
    Groups,
    mean_interval,
    numbered,
    rounded,
    significant,
    totals_of,
)
from tool_lab.stats.paired import differences, mcnemar
from tool_lab.stats.verdicts import judge

RULES = {
    "column": "the group column",
    "linked": "rows linked by a shared tool",
    "tool_list": "identical tool lists",
    "request": "equal requests",
}


def catalog_groups(rows: Sequence[Row], column: Sequence[str] | None) -> Groups:
    if column is not None:
        return numbered("column", column)
    catalogs = dict.fromkeys(row.task.catalog for row in rows)
    tools = {catalog: frozenset(catalog.tools) - {NONE} for catalog in catalogs}
    roots = linked_roots(set(tools.values()))
    root = {key: roots.get(names) for key, names in tools.items()}
    # A row with no tools shares none, so it is linked to nothing.
    linked = numbered("linked", (root[row.task.catalog] or n for n, row in enumerate(rows)))
    if max(linked.sizes) * 3 <= len(rows):
        return linked
    lists = dict(zip(tools, numbered("tool_list", tools.values()).of_row))
    return numbered("tool_list", (lists[row.task.catalog] for row in rows))


def request_groups(rows: Sequence[Row]) -> Groups:
    """The rows, with the copies of each request together."""
    return numbered("request", (request_key(row.task) for row in rows))


def interval_groups(catalogs: Groups, requests: Groups) -> Groups:
    """The units of intervals and tests: catalogs or, if those are too few, requests."""
    return catalogs if len(catalogs.sizes) >= MIN_GROUPS else requests


class MethodTotals(NamedTuple):
    """What a pair needs of each of its methods."""

    correct: Sequence[bool]  # for each row
    hits: Sequence[int]  # This and the costs are for each group.
    costs: Sequence[int]
    line: CostLine


def method_totals(judged: Judged, groups: Groups, prices: Prices) -> MethodTotals:
    correct = [kind in ("correct", "asked") for kind in judged.outcomes]
    line = cost_line(judged.tally, prices)
    return MethodTotals(correct, groups.totals(correct), groups.totals(judged.costs), line)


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


def pairs_of(
    totals: Mapping[str, MethodTotals],
    groups: Groups,
    prices: Prices,
    primary: Sequence[str],
    cheapest: str,
) -> list[Pair]:
    """Every two methods. Cost is tested for the primary pair and those with the cheapest."""
    return [
        pair_of(
            names,
            totals,
            groups,
            prices=prices,
            is_primary=set(names) == set(primary),
            has_cheapest=cheapest in names,
        )
        for names in combinations(totals, 2)
    ]


def pair_of(
    names: tuple[str, str],
    totals: Mapping[str, MethodTotals],
    groups: Groups,
    *,
    prices: Prices,
    is_primary: bool,
    has_cheapest: bool,
) -> Pair:
    base, other, rows = totals[names[0]], totals[names[1]], len(groups.of_row)
    fixed = sum(map(operator.lt, base.correct, other.correct))
    broken = sum(map(operator.gt, base.correct, other.correct))
    accuracy = judge(differences(base.hits, other.hits, groups.sizes))
    extra = differences(base.costs, other.costs, groups.sizes)
    highest = prices.highest() / prices.scale
    bounds = mean_interval(extra, highest, prices.scale)
    tests = {"mcnemar_p": mcnemar(fixed, broken), "sign_flip_p": accuracy.test}
    pair: Pair = {
        "base": names[0],
        "other": names[1],
        "primary": is_primary,
        "adjusted_for_multiple_comparisons": False,
        "fixed": fixed,
        "broken": broken,
        "mcnemar_p": tests["mcnemar_p"].p,
        "sign_flip_p": accuracy.test.p,
        "sign_flip_floor": accuracy.floor,
        "difference": rounded(accuracy.total / rows),
        "interval": list(map(rounded, accuracy.interval)) if accuracy.interval else None,
        "verdict": accuracy.verdict,
        "cost_difference": prices.amount(totals_of(extra)[0]),
        "cost_interval": [significant(bound * rows) for bound in bounds] if bounds else None,
    }
    if is_primary or has_cheapest:
        cost = judge(extra, highest, prices.scale)
        pair["cost_sign_flip_p"], pair["cost_verdict"] = cost.test.p, cost.verdict
        tests["cost_sign_flip_p"] = cost.test
    if approximate := [key for key, test in tests.items() if test.approximate]:
        pair["approximate"] = approximate
    return pair
