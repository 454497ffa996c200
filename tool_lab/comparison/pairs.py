"""Every two methods on the same rows, with related rows taken together."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, combinations, compress, count
from typing import NamedTuple

import study
from cli import InputError
from study import NONE
from tool_lab.clients.forks import side_by_side
from tool_lab.comparison.cost_curves import CostLine, cost_line
from tool_lab.comparison.figures import Judged
from tool_lab.comparison.prices import Prices
from tool_lab.comparison.results import Pair
from tool_lab.core.requests import linked_roots, request_key
from tool_lab.core.types import Row
from tool_lab.stats.intervals import (
    MIN_GROUPS,
    Groups,
    GroupTally,
    mean_interval,
    numbered,
    rounded,
    significant,
    totals_of,
)
from tool_lab.stats.paired import mcnemar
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


class GroupTotal(NamedTuple):
    hits: int
    cost: int
    size: int


class MethodTotals(NamedTuple):
    errors: frozenset[int]  # the numbers of those rows
    costs: Sequence[int]  # in each group
    kinds: Sequence[GroupTotal]  # the different totals that its groups have, which are few
    kind_of_group: Sequence[int]
    line: CostLine


def method_totals(judged: Judged, groups: Groups, prices: Prices) -> MethodTotals:
    correct = [kind in ("correct", "asked") for kind in judged.outcomes]
    costs = groups.totals(judged.costs)
    totals = list(zip(groups.totals(correct), costs, groups.sizes))
    numbers = {total: number for number, total in enumerate(dict.fromkeys(totals))}
    return MethodTotals(
        errors=frozenset(compress(count(), map(operator.not_, correct))),
        costs=costs,
        kinds=list(map(GroupTotal._make, numbers)),
        kind_of_group=list(map(numbers.__getitem__, totals)),
        line=cost_line(judged.tally, prices),
    )


def gains_of(base: MethodTotals, other: MethodTotals) -> tuple[GroupTally, GroupTally]:
    """Other minus base in each group: in hits, and in cost."""
    hits: Counter[tuple[int, int]] = Counter()
    costs: Counter[tuple[int, int]] = Counter()
    for (first, second), groups in Counter(zip(base.kind_of_group, other.kind_of_group)).items():
        before, after = base.kinds[first], other.kinds[second]
        hits[after.hits - before.hits, before.size] += groups
        costs[after.cost - before.cost, before.size] += groups
    return hits, costs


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

    def tested(part: Sequence[tuple[str, str]]) -> list[Pair]:
        return [
            pair_of(
                names,
                totals,
                groups,
                prices=prices,
                is_primary=set(names) == set(primary),
                has_cheapest=cheapest in names,
            )
            for names in part
        ]

    every = list(combinations(totals, 2))
    first, second = every[: len(every) // 2], every[len(every) // 2 :]
    pays = len(every) * len(groups.sizes) >= 5_000_000
    return [*chain(*side_by_side(partial(tested, first), partial(tested, second), pays=pays))]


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
    both_wrong = len(base.errors & other.errors)
    fixed, broken = len(base.errors) - both_wrong, len(other.errors) - both_wrong
    hits, extra = gains_of(base, other)
    accuracy = judge(hits)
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
