"""The study itself: from rows and picks to the content of comparison.json."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import bm25
from runfiles import FORMAT, sha256
from study import NONE
from tool_lab.clients.forks import side_by_side
from tool_lab.comparison.cost_curves import chart_lines, cheapest_by_price, cost_curve
from tool_lab.comparison.figures import (
    confused_pairs,
    data_facts,
    figures,
    judged,
    outcomes_by,
    script_relation,
)
from tool_lab.comparison.limits import Sample, keeps_limits, rests_on_outages, sample_of
from tool_lab.comparison.methods import (
    Method,
    Settings,
    all_methods,
    asking_names,
    can_be_shipped,
    deployed,
    source_of,
    thresholded,
    warn_if_one_sided,
)
from tool_lab.comparison.pairs import (
    catalog_groups,
    check_pair,
    default_pair,
    interval_groups,
    method_totals,
    pairs_of,
    request_groups,
)
from tool_lab.comparison.recommendation import (
    Race,
    cheapest_first,
    in_a_tie,
    recommendation,
    unreliable,
    without_a_router,
)
from tool_lab.comparison.results import Comparison, OutputRow, Threshold
from tool_lab.comparison.unread import mark_unread
from tool_lab.core.masking import masked
from tool_lab.core.seal import SYSTEM, digest_of
from tool_lab.core.tools import tool_classes
from tool_lab.core.types import Catalog, Row
from tool_lab.routers.controls import ALWAYS_NONE
from tool_lab.routers.leaks import leaked_ids
from tool_lab.routers.learned import LEARNED
from tool_lab.routers.settings import SETTINGS
from tool_lab.stats.intervals import Groups, rounded


class ToolFacts(NamedTuple):
    """What the descriptions show, whatever is picked."""

    classes: dict[str, str]
    digests: dict[str, str]
    leaked: set[str]  # the ids of the requests that stand in them


def tool_facts(rows: Sequence[Row], catalogs: Collection[Catalog]) -> ToolFacts:
    leaked = leaked_ids([row.task for row in rows])
    return ToolFacts(tool_classes(catalogs), tool_digests(catalogs), leaked)


def compare(
    rows: Sequence[Row],
    group_column: Sequence[str] | None,
    systems: Mapping[str, Method],
    inputs: Mapping[str, str],
    settings: Settings,
) -> Comparison:
    """Check the settings, run the controls, fit the thresholds, and sum it all up."""
    added = thresholded(systems, settings)
    asking = asking_names(added, systems, settings)
    check_pair(
        settings.pair, list(dict.fromkeys([*settings.controls, *systems, *added, *asking.values()]))
    )
    if added:
        warn_if_one_sided(rows)
    catalogs, requests = catalog_groups(rows, group_column), request_groups(rows)
    groups = interval_groups(catalogs, requests)
    names: Sequence[str | int] = group_column or [group + 1 for group in catalogs.of_row]
    routers = sum(map(can_be_shipped, [*settings.controls, *systems]))
    sample = sample_of(requests, settings.limits, max(1, routers))
    run_methods = partial(
        all_methods,
        rows,
        systems,
        settings,
        groups=groups,
        thresholds=added,
        asking=asking,
        group_column=group_column,
        sample=sample,
    )
    offered = dict.fromkeys(row.task.catalog for row in rows)
    has_many_tools = sum(len(catalog.tools) for catalog in offered) >= 2000
    both = side_by_side(
        run_methods, partial(tool_facts, rows, offered), pays=has_many_tools, ends_soon=True
    )
    (methods, limits), tools = both
    result = summary(
        rows,
        methods,
        groups,
        tools=tools,
        group_names=names,
        inputs=inputs,
        settings=settings,
        sample=sample,
    )
    if settings.limits:
        result["limits"] = limits
        result["limit_sample"] = {
            "requests": len(sample.requests.sizes),
            "routers": sample.routers,
            "unlabelled": settings.unlabelled,
            "chosen_by_disagreement": settings.is_chosen,
            "learned_by_folds": settings.by_folds and LEARNED in settings.controls,
            "matched": {
                limit.key: len(limit.tools) for limit in settings.limits if limit.tools is not None
            },
        }
    return result


def within_limits(rows: Sequence[Row], methods: Mapping[str, Method], sample: Sample) -> set[str]:
    """The methods that may be shipped. Doing nothing needs no rows to show that it never acts."""
    return {
        name
        for name, method in methods.items()
        if not sample.allowed or name == ALWAYS_NONE or keeps_limits(rows, deployed(method), sample)
    }


def summary(
    rows: Sequence[Row],
    methods: Mapping[str, Method],
    groups: Groups,
    *,
    tools: ToolFacts,
    group_names: Sequence[str | int],
    inputs: Mapping[str, str],
    settings: Settings,
    sample: Sample,
) -> Comparison:
    prices, data = settings.prices, data_facts(rows, sample.requests)
    catalogs, share = dict.fromkeys(row.task.catalog for row in rows), settings.holding.share
    marks = {name: judged(rows, method.decisions, prices) for name, method in methods.items()}
    by_method = {n: figures(rows, methods[n], marks[n], groups, prices, data) for n in marks}
    written, leaked = output_rows(rows, group_names, methods, sample.requests), set(tools.leaked)
    totals = {name: method_totals(marks[name], groups, prices) for name in marks}
    ranking = cheapest_first({name: sum(marked.costs) for name, marked in marks.items()})
    within = within_limits(rows, methods, sample)
    ranking.sort(key=lambda name: name not in within)
    for name in by_method if settings.limits else ():
        by_method[name]["keeps_limits"] = name in within
    rivals = ranking[: len(within)] or ranking
    systems = [
        name for name, method in methods.items() if not method.about and not method.threshold
    ]
    primary = settings.pair or default_pair(ranking, systems, list(settings.controls))
    pairs = pairs_of(totals, groups, prices, primary, ranking[0])
    thresholds = {name: method.threshold for name, method in methods.items() if method.threshold}
    faulty = unreliable(by_method, thresholds, len(rows))
    outcomes = {name: marked.outcomes for name, marked in marks.items()}
    costs = {name: totals[name].costs for name in rivals}
    baselines = without_a_router(rows, groups, prices)
    limited = rivals if settings.limits else ()
    unproven = {n for n in limited if rests_on_outages(rows, deployed(methods[n]), sample)}
    if in_system := {key for method in methods.values() for key in method.sealed.leaked}:
        leaked.update(row.task.id for row in rows if row.task.id in in_system)
    race = Race(
        rivals,
        costs,
        by_method,
        thresholds,
        groups,
        data,
        sample,
        settings,
        unproven,
        has_leaks=bool(leaked),
    )
    held_back = mark_unread(written, rows, leaked, settings.holding)
    curves = {n: cost_curve(n, totals[n].line, methods[n].jumps, prices) for n in rivals}
    by_tie = in_a_tie(name for name in methods if name in curves)
    winners = cheapest_by_price(map(curves.__getitem__, by_tie), prices.scale)
    return {
        "format": FORMAT,
        "stage": "compare",
        "inputs": dict(inputs),
        "signature": signature(inputs, settings, groups, thresholds),
        "data": {**data, "chance": rounded(data["chance"])},
        "has_ids": settings.has_ids,
        "tools": tools.classes,
        "tool_digests": tools.digests,
        "instruction_digests": instruction_digests(catalogs, methods),
        "setting_digests": setting_digests(methods),
        "hold_back": {"share": share, "rows": held_back} if share else None,
        "leaked_rows": len(leaked),
        "exported": list(settings.exported),
        "prices": prices.listed(),
        "tool_prices": settings.tool_prices,
        "groups": {
            "rule": groups.rule,
            "count": len(groups.sizes),
            "largest_share": rounded(max(groups.sizes) / len(rows)),
        },
        "recommendation": recommendation(race, baselines) if within and not faulty else None,
        "unreliable": faulty,
        "cost_of_doing_nothing": prices.amount(sum(baselines[ALWAYS_NONE])),
        "ranking": ranking,
        "cheapest_by_spurious_price": winners,
        "cost_by_spurious_price": chart_lines(curves, winners, prices),
        "methods": by_method,
        "thresholds": thresholds,
        "limits": {},
        "limit_sample": None,
        "pairs": pairs,
        "by_script": outcomes_by("scripts", list(map(script_relation, rows)), outcomes),
        "by_group": outcomes_by("group", group_names, outcomes),
        "by_tool": outcomes_by("answer", [row.label for row in rows], outcomes),
        "confused_pairs": {name: confused_pairs(marks[name].tally) for name in marks},
        "rows": written,
    }


def tool_digests(catalogs: Iterable[Catalog]) -> dict[str, str]:
    """For each tool, a digest of all the ways in which it is described."""
    versions: dict[str, set[str]] = {}
    for tool in (tool for catalog in catalogs for tool in catalog.callable_tools()):
        schema = json.dumps(tool.parameters, sort_keys=True) if tool.parameters else ""
        versions.setdefault(tool.name, set()).add(f"{tool.description}\0{schema}")
    return {
        name: sha256("\0".join(sorted(texts)).encode("utf-8", "surrogatepass"))[:12]
        for name, texts in versions.items()
    }


def instruction_digests(
    catalogs: Iterable[Catalog], methods: Mapping[str, Method]
) -> dict[str, str]:
    digests = {
        f"the instructions of {server}": digest_of(text)[:12]
        for catalog in catalogs
        for server, text in catalog.instructions().items()
    }
    for name, method in methods.items():
        if prompt := method.sealed.settings.get(SYSTEM):
            digests[f"the --system of {name}"] = str(prompt)[:12]
    return digests


def setting_digests(methods: Mapping[str, Method]) -> dict[str, dict[str, str]]:
    return {
        name: {
            words: digest_of([method.sealed.settings.get(key) for key in keys])[:12]
            for words, keys in SETTINGS.items()
        }
        for name, method in methods.items()
        if method.sealed.settings
    }


def output_rows(
    rows: Sequence[Row],
    groups: Sequence[str | int],
    methods: Mapping[str, Method],
    requests: Groups,
) -> list[OutputRow]:
    written: list[OutputRow] = [
        {"id": row.task.id, "answer": row.label, "group": group, "predictions": {}}
        for row, group in zip(rows, groups)
    ]
    for name, method in methods.items():
        for entry, decision in zip(written, method.decisions):
            entry["predictions"][name] = decision.pick
            if decision.confidence is not None:
                entry.setdefault("confidence", {})[name] = decision.confidence
            if decision.reason:
                entry.setdefault("reasons", {})[name] = masked(decision.reason)
            if decision.calls and len(decision.calls) > 1 and not method.threshold:
                entry.setdefault("further_calls", {})[name] = [c.name for c in decision.calls[1:]]
        # A system's own picks show what its threshold refused. A control's are not written.
        is_control = method.about and name == source_of(name, [name])
        for entry, before in zip(written, method.before if is_control else ()):
            if before.calls and entry["predictions"][name] == NONE:
                entry.setdefault("below_threshold", {})[name] = before.calls[0].name
    first_ids: dict[int, str] = {}
    for entry, row, request in zip(written, rows, requests.of_row):
        if len(row.answer) > 1:
            entry["answers"] = list(row.answer)
        if first_ids.setdefault(request, row.task.id) != row.task.id:
            entry["repeat_of"] = first_ids[request]
    return written


def signature(
    inputs: Mapping[str, str],
    settings: Settings,
    groups: Groups,
    thresholds: Mapping[str, Threshold],
) -> str:
    """The settings in one line, to quote with a result."""
    prices = settings.prices
    by_tool = repr(sorted((name, prices.amount(units)) for name, units in prices.tools.items()))
    parts = [
        f"tool-or-none:compare:{FORMAT}",
        *(f"{name}:{digest[:8]}" for name, digest in inputs.items()),
        f"bm25:k1={bm25.K1},b={bm25.B}",
        "cost:{spurious}/{missed}/{wrong}".format(**prices.listed()),
        *([f"tool-cost:{sha256(by_tool.encode())[:8]}"] if prices.tools else []),
        *([f"ask:{prices.amount(prices.ask)}"] if prices.ask is not None else []),
        *(f"limit:{limit.key}={limit.rate}" for limit in settings.limits),
        *([f"hold-back:{settings.holding.share}"] if settings.holding.share else []),
        f"groups:{groups.rule}={len(groups.sizes)}",
        *(f"{name}:{record.get('threshold', 'held-out')}" for name, record in thresholds.items()),
    ]
    return "|".join(parts)
