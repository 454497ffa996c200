"""The study itself: from rows and guesses to the content of comparison.json."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bm25
import study
from cli import InputError, brief, warn
from runfiles import FORMAT, Json
from study import NONE, Row
from tool_lab.analysis.breakdown import (
    OUTCOMES,
    counted,
    most_confused,
    outcomes_by,
    script_relation,
)
from tool_lab.analysis.confidence import calibration, handover
from tool_lab.analysis.groups import catalog_groups, interval_groups
from tool_lab.analysis.pairs import all_pairs, cheapest_first, check_pair, default_pair
from tool_lab.analysis.prices import Prices, cheapest_by_price
from tool_lab.analysis.thresholds import with_threshold
from tool_lab.core.stats import Groups, rate_interval, rounded
from tool_lab.readers.predictions import Guess
from tool_lab.readers.requests import Requests
from tool_lab.routers.controls import SUBWORD, run_control

THRESHOLDED = "+threshold"
Guesses = dict[str, list[Guess]]


class Settings(NamedTuple):
    controls: Sequence[str]
    prices: Prices
    thresholds: Mapping[str, float]  # By method; the key "" holds a value given with no name.
    pair: Sequence[str] = ()


def comparison(
    requests: Requests, systems: Guesses, inputs: Mapping[str, str], settings: Settings
) -> Json:
    rows, prices = requests.rows, settings.prices
    added = thresholded_methods(systems, settings)
    check_pair(settings.pair, list(dict.fromkeys([*settings.controls, *systems, *added])))
    catalogs = catalog_groups(rows, requests.groups)
    groups = interval_groups(rows, catalogs)
    data = data_facts(rows)
    if added and data["none_rows"] in (0, len(rows)):
        warn(
            f"{'only' if data['none_rows'] else 'no'} rows with the answer none: a threshold "
            "needs rows of both kinds, so one fitted here will not carry over to real requests"
        )
    tasks = [(row.request, row.options) for row in rows]
    controls = {name: run_control(name, tasks) for name in settings.controls}
    guesses = {**{name: found for name, (found, _) in controls.items()}, **systems}
    thresholds = {}
    for name, (source, given) in added.items():
        refused, thresholds[name] = with_threshold(rows, guesses[source], groups, prices, given)
        guesses[name] = refused
    outcomes = {name: outcomes_of(rows, found) for name, found in guesses.items()}
    methods = {
        name: {
            **method_figures(rows, guesses[name], outcomes[name], groups, prices, data["chance"]),
            **(controls[name][1] if name in controls else {}),
        }
        for name in guesses
    }
    ranking = cheapest_first(methods, prices)
    primary = settings.pair or default_pair(ranking, list(systems), settings.controls)
    group_names: Sequence[object] = requests.groups or [group + 1 for group in catalogs.of_row]
    return {
        "format": FORMAT,
        "stage": "compare",
        "inputs": dict(inputs),
        "signature": signature(inputs, settings, groups, thresholds),
        "data": {**data, "chance": rounded(data["chance"])},
        "prices": prices.listed(),
        "groups": {
            "rule": groups.rule,
            "count": len(groups.sizes),
            "largest_share": rounded(max(groups.sizes) / len(rows)),
        },
        "ranking": ranking,
        "cheapest_by_spurious_price": cheapest_by_price(methods, prices),
        "methods": methods,
        "thresholds": thresholds,
        "pairs": all_pairs(outcomes, methods, groups, prices, primary),
        "by_script": outcomes_by("scripts", list(map(script_relation, rows)), outcomes),
        "by_group": outcomes_by("group", group_names, outcomes),
        "by_tool": outcomes_by("answer", [row.answer for row in rows], outcomes),
        "most_confused": {name: most_confused(rows, found) for name, found in guesses.items()},
        "rows": output_rows(rows, group_names, guesses),
    }


def thresholded_methods(
    systems: Guesses, settings: Settings
) -> dict[str, tuple[str, float | None]]:
    """Each method with a threshold: whose guesses it refuses, and the value if one was given."""
    sure = [name for name, found in systems.items() if any(g.confidence is not None for g in found)]
    sources = {SUBWORD: SUBWORD} if SUBWORD in settings.controls else {}
    sources.update({name + THRESHOLDED: name for name in sure})
    given = {name.removesuffix(THRESHOLDED): value for name, value in settings.thresholds.items()}
    if "" in given:  # Scores of different kinds share no scale, so it is for one kind alone.
        given = {**dict.fromkeys(sure or [SUBWORD], given.pop("")), **given}
    for name in given:
        if name not in sources.values():
            raise InputError(
                f"--threshold: {brief(name)} is not a method of this run that has a confidence; "
                f"those are: {', '.join(sources.values()) or 'none'}"
            )
    return {name: (source, given.get(source)) for name, source in sources.items()}


def data_facts(rows: Sequence[Row]) -> Json:
    choices = (len(row.options) + (NONE not in row.options) for row in rows)
    return {
        "rows": len(rows),
        "none_rows": sum(row.answer == NONE for row in rows),
        "chance": math.fsum(1 / count for count in choices) / len(rows),
    }


def outcomes_of(rows: Sequence[Row], guesses: Sequence[Guess]) -> list[str]:
    return [outcome(guess.pick, row.answer) for row, guess in zip(rows, guesses)]


def outcome(pick: str | None, answer: str) -> str:
    return "unanswered" if pick is None else study.outcome(pick, answer)


def method_figures(
    rows: Sequence[Row],
    guesses: Sequence[Guess],
    outcomes: Sequence[str],
    groups: Groups,
    prices: Prices,
    chance: float,
) -> Json:
    counts = counted(outcomes)
    accuracy = counts["correct"] / len(rows)
    hits = {name: [0] * len(groups.sizes) for name in OUTCOMES}
    for (name, group), count in Counter(zip(outcomes, groups.of_row)).items():
        hits[name][group] = count
    optional = {
        "calibration": calibration(rows, guesses),
        "handover": handover(guesses, outcomes, prices),
    }
    return {
        **counts,
        "not_offered": sum(
            guess.pick not in row.options and guess.pick not in (None, NONE)
            for row, guess in zip(rows, guesses)
        ),
        "cost": prices.amount(prices.total(counts)),
        "accuracy": rounded(accuracy),
        "skill": rounded((accuracy - chance) / (1 - chance)) if chance < 1 else None,
        "intervals": {name: rate_interval(hits[name], groups.sizes) for name in OUTCOMES},
        **{key: value for key, value in optional.items() if value},
    }


def output_rows(rows: Sequence[Row], groups: Sequence[object], guesses: Guesses) -> list[Json]:
    written: list[Json] = [
        {"id": row.id, "answer": row.answer, "group": group, "predictions": {}}
        for row, group in zip(rows, groups)
    ]
    for name, found in guesses.items():
        for row, guess in zip(written, found):
            row["predictions"][name] = guess.pick
            if guess.confidence is not None:
                row.setdefault("confidence", {})[name] = guess.confidence
    return written


def signature(
    inputs: Mapping[str, str], settings: Settings, groups: Groups, thresholds: Mapping[str, Json]
) -> str:
    """The settings in one line, to quote with a result."""
    prices = settings.prices.listed()
    parts = [
        f"tool-or-none:compare:{FORMAT}",
        *(f"{name}:{digest[:8]}" for name, digest in inputs.items()),
        f"bm25:k1={bm25.K1},b={bm25.B}",
        "cost:{spurious}/{missed}/{wrong}".format(**prices),
        f"groups:{groups.rule}={len(groups.sizes)}",
        *(f"{name}:{found.get('threshold', 'held-out')}" for name, found in thresholds.items()),
    ]
    return "|".join(parts)
