"""Each figure over all the units, and whether it rose by more than chance."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from tool_lab.comparison.prices import plain
from tool_lab.gating.results import Figure
from tool_lab.gating.units import Result, Suite, Unit, common_scale
from tool_lab.stats.intervals import ALPHA, significant
from tool_lab.stats.rises import Rise, Trials, among, paired_rise, smallest_sure_rise, trials_rise


class Tested(NamedTuple):
    rise: Rise  # with its variance in errors
    fall: Rise
    evidence: Hashable  # Equal for two figures whose tests cannot differ.


class Measured(NamedTuple):
    """One figure of one method, by itself."""

    old: Fraction
    new: Fraction
    rise: Rise
    fall: Rise
    evidence: Hashable


def total(results: Sequence[Result], column: int) -> int:
    return sum([result.amounts[column] for result in results])


def summed(runs: Counter[tuple[Result, ...]], column: int, scale: int) -> Fraction:
    """The sum of the units' means, from the number of units that have each set of results."""
    parts = (
        total(results, column) * count * scale // len(results) for results, count in runs.items()
    )
    return Fraction(sum(parts), scale)


def by_requests(units: Sequence[Unit], column: int, scale: int, step: int) -> Tested:
    gains = {
        unit.id: gain
        for unit in units
        if (
            gain := total(unit.new, column) * scale // len(unit.new)
            - total(unit.old, column) * scale // len(unit.old)
        )
    }
    divisor = math.gcd(*gains.values())
    return Tested(
        rise=paired_rise(Counter(gains.values()), scale * step),
        fall=paired_rise(Counter(-gain for gain in gains.values()), scale * step),
        evidence=frozenset((key, gain // divisor) for key, gain in gains.items()),
    )


def by_trials(units: Sequence[Unit], column: int) -> Tested:
    tasks = {}
    for unit in units:
        old_errors, new_errors = total(unit.old, column), total(unit.new, column)
        if 0 < old_errors + new_errors < len(unit.old) + len(unit.new):
            tasks[unit.id] = Trials(old_errors, len(unit.old), new_errors, len(unit.new))
    swapped = (task.swapped() for task in tasks.values())
    return Tested(trials_rise(tasks.values()), trials_rise(swapped), frozenset(tasks.items()))


def measured(suite: Suite, units: Sequence[Unit], names: Sequence[str]) -> dict[str, Measured]:
    olds, news = Counter(unit.old for unit in units), Counter(unit.new for unit in units)
    # A task's trials tell of chance even where both runs have the same results.
    telling = [u for u in units if u.old != u.new or (suite.has_trials and len(set(u.old)) > 1)]
    scale, figures = common_scale(units), {}
    for name in names:
        column = suite.figures.index(name)
        if suite.has_trials:
            tested = by_trials(telling, column)
        else:
            tested = by_requests(
                telling, column, scale, suite.one_error if name == suite.total else 1
            )
        figures[name] = Measured(summed(olds, column, scale), summed(news, column, scale), *tested)
    return figures


def figures_of(
    suite: Suite, methods: Mapping[str, Sequence[Unit]], *, is_strict: bool
) -> dict[str, list[Figure]]:
    """Each method's figures. All the gated ones share one 5%, and all the claims of a gain too."""
    by_method = {method: measured(suite, units, suite.figures) for method, units in methods.items()}

    def family(names: Sequence[str]) -> list[Measured]:
        return list({m[n].evidence: m[n] for m in by_method.values() for n in names}.values())

    gated, everything, totals = family(suite.gated), family(suite.figures), family([suite.total])
    level = ALPHA / max(1, sum(figure.rise.floor < ALPHA for figure in gated))

    def figure_of(method: str, name: str) -> Figure:
        old, new, rise, fall, _ = by_method[method][name]
        is_gated, scale = name in suite.gated, suite.scale if name == suite.total else 1
        p = among(rise, (other.rise for other in (gated if is_gated else everything)))
        fall_p = among(fall, (f.fall for f in (totals if name == suite.total else everything)))
        is_exact = is_gated and is_strict
        missable = None
        if is_gated:
            missable = could_miss(suite, methods[method], name, rise, 0.5 if is_exact else level)
        return {
            "name": name,
            "old": plain(old / scale),
            "new": plain(new / scale),
            "is_gated": is_gated,
            "p": p if new > old else 1.0,
            "approximate": rise.approximate,
            "rose": new > old and (is_exact or p < ALPHA),
            "fell": new < old and fall_p < ALPHA,
            "could_miss": missable,
        }

    return {method: [figure_of(method, name) for name in suite.figures] for method in methods}


def could_miss(
    suite: Suite, units: Sequence[Unit], name: str, rise: Rise, level: float
) -> float | None:
    """The smallest rise that would fail four times in five, or None if there is no room for it."""
    column = suite.figures.index(name)
    step, scale = (suite.one_error, suite.scale) if name == suite.total else (1, 1)
    open_units = [unit for unit in units if name not in unit.impossible]
    if not open_units:
        return None
    if suite.has_trials:
        old, new = sum(len(u.old) for u in units), sum(len(u.new) for u in units)
        churn = rise.variance * (1 + new / old) ** 2
        size = smallest_sure_rise(churn, level=level, odds=new / old) * len(units) / new
    else:
        size = smallest_sure_rise(rise.variance, level=level)
    room = len(open_units) - math.fsum(total(u.old, column) / len(u.old) for u in open_units) / step
    return significant(size * step / scale) if size <= room else None


def could_fail(suite: Suite, units: Sequence[Unit]) -> bool:
    """Whether a gated figure would be more than chance, had every new result been an error."""

    def worst(unit: Unit) -> Unit:
        amounts = [int(name not in unit.impossible) for name in suite.figures]
        column = suite.figures.index(suite.total)
        amounts[column] = max(suite.one_error, *(result.amounts[column] for result in unit.old))
        return unit._replace(new=(Result(tuple(amounts)),) * len(unit.new))

    names = [suite.total] if suite.total in suite.gated else suite.gated
    figures = measured(suite, list(map(worst, units)), names)
    return any(figure.rise.p < ALPHA for figure in figures.values())
