"""Limits on the share of requests that get an error, and the confidence from which each is kept.

Thresholds are tested from the strictest down, and the first failure ends the search, so the 95%
needs no correction for their number (fixed-sequence testing; Angelopoulos and others, 2021). The
other 5% is shared among the limits and the routers that could be shipped (Bonferroni).

The shipped bar comes from all rows. For the held-out cost, each fold is judged by a bar from the
other folds, which get their share of the allowed errors.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from cli import InputError, brief
from study import NONE
from tool_lab.comparison.cost_curves import ScoredPick, above
from tool_lab.comparison.results import LimitRecord
from tool_lab.comparison.rounding import shortened
from tool_lab.core.scripts import comma_list, named
from tool_lab.core.tools import tool_classes, tools_meant
from tool_lab.core.types import Catalog, Decision, Policy, Row, outcome
from tool_lab.formats.replies import is_models_own
from tool_lab.formats.values import number
from tool_lab.stats.intervals import ALPHA, Groups, allowed_errors, rows_needed

KINDS = ("spurious", "wrong")
LEAST_RATE = 1e-9
EXAMPLE = "write spurious=0.01,@destructive=0.001"


class Limit(NamedTuple):
    key: str
    rate: float
    tools: frozenset[str] | None  # None for a kind of error

    def counts(self, kind: str, pick: str | None) -> bool:
        return kind == self.key if self.tools is None else kind in KINDS and pick in self.tools


class Sample(NamedTuple):
    """The rows as evidence for the limits."""

    requests: Groups
    allowed: dict[Limit, int]  # how many rows may err; -1 if there are too few requests to tell
    routers: int = 1
    level: float = ALPHA  # for one router and one limit


def read_limits(texts: Sequence[str], catalogs: Collection[Catalog]) -> list[Limit]:
    if texts and not comma_list(texts):
        raise InputError(f"--limit: it names no limit; {EXAMPLE}")
    limits: dict[str, Limit] = {}
    for part in comma_list(texts):
        key, value = named(part) if "=" in part.strip("=") else ("", "")
        key = key.lower() if key.lower() in KINDS else key
        if not key or key in limits:
            fault = "is given twice" if key else "is not KEY=RATE"
            raise InputError(f"--limit: {brief(part)} {fault}; {EXAMPLE}")
        if not LEAST_RATE <= (rate := number(value, "--limit", f"rate of {key}")) < 1:
            raise InputError(
                f"--limit: the rate of {key} must be above 0, which no sample can show, and "
                f"below 1; {EXAMPLE}"
            )
        try:
            tools = None if key in KINDS else tools_meant("--limit", key, tool_classes(catalogs))
        except InputError as error:
            raise InputError(f"{error}, nor {' or '.join(KINDS)}") from None
        limits[key] = Limit(key, rate, None if tools is None else frozenset(tools))
    return list(limits.values())


def sample_of(requests: Groups, limits: Sequence[Limit], routers: int = 1) -> Sample:
    """An error counts as often as it happens, but copies of a request make no bound surer. So the
    rows may err in the share that the number of different requests allows."""
    rows, different = len(requests.of_row), len(requests.sizes)
    level, allowed = ALPHA / max(1, routers * len(limits)), {}
    for limit in limits:
        errors = allowed_errors(different, limit.rate, level)
        if errors > 0 and different < rows:
            errors = min(errors * rows // different, allowed_errors(rows, limit.rate, level))
        allowed[limit] = errors
    return Sample(requests, allowed, routers, level)


def errors_of(limit: Limit, rows: Sequence[Row], decisions: Iterable[Decision]) -> list[float]:
    """The confidence of each error, the highest first. One with none always stands."""
    confidences = [
        math.inf if decision.confidence is None else decision.confidence
        for row, decision in zip(rows, decisions)
        if limit.counts(outcome(row.answer, pick := decision.pick), pick)
    ]
    return sorted(confidences, reverse=True)


def lowest_within(
    limit: Limit, errors: Sequence[float], allowed: int, ascending: Sequence[ScoredPick]
) -> float:
    """The lowest confidence from which no more than the allowed errors are left."""
    seen = [
        scored_pick.confidence
        for scored_pick in ascending
        if limit.tools is None or scored_pick.tool in limit.tools
    ]
    if len(errors) <= allowed:
        return min([0.0, *seen[:1]])
    following = bisect_right(seen, errors[allowed])
    return seen[following] if following < len(seen) else above(errors[allowed])


def raised(starts: Mapping[Limit, float]) -> Policy:
    """The policy that keeps each limit: for a kind of error in all picks, else in some tools'."""
    by_tool: dict[str, float] = {}
    for limit, start in starts.items():
        by_tool.update({tool: max(start, by_tool.get(tool, start)) for tool in limit.tools or ()})
    general = [start for limit, start in starts.items() if limit.tools is None]
    return Policy(max(general, default=-math.inf), None, dict(sorted(by_tool.items())))


class Bars(NamedTuple):
    """How high the limits set the bar for one router's picks."""

    policy: Policy = Policy()  # from all rows
    spare: Mapping[Limit, float] = {}  # the errors that may be left, as a share of its picks

    def of_part(self, ascending: Sequence[ScoredPick]) -> Policy:
        """The bars from some picks alone, which get their share of the allowed errors.

        The exact bound on fewer rows would be stricter than the one that is shipped.
        """
        starts = {}
        for limit, share in self.spare.items():
            errors = [s.confidence for s in reversed(ascending) if limit.counts(s.kept, s.tool)]
            allowed = max(0, round(share * len(ascending)) - 1)
            starts[limit] = lowest_within(limit, errors, allowed, ascending)
        return raised(starts)


def bars_for(
    rows: Sequence[Row],
    decisions: Sequence[Decision],
    ascending: Sequence[ScoredPick],
    sample: Sample,
) -> tuple[Bars, dict[str, LimitRecord]]:
    """The bars for a router's own picks, and a record of each limit."""
    starts, spare, records = {}, {}, {}
    for limit, allowed in sample.allowed.items():
        errors = errors_of(limit, rows, decisions)
        fixed = errors.count(math.inf)
        if ascending and fixed <= allowed:
            starts[limit] = shortened(lowest_within(limit, errors, allowed, ascending), ascending)
            spare[limit] = (allowed - fixed + 1) / len(ascending)
        records[limit.key] = LimitRecord(
            rate=limit.rate,
            act_from=starts.get(limit),
            rows_needed=rows_needed(limit.rate, sample.level) if allowed < 0 else None,
            errors=len(errors),
            allowed=None if allowed < 0 else allowed,
        )
    return Bars(raised(starts), spare), records


def keeps_limits(rows: Sequence[Row], deployed: Sequence[Decision], sample: Sample) -> bool:
    return all(
        len(errors_of(limit, rows, deployed)) <= allowed
        for limit, allowed in sample.allowed.items()
    )


def rests_on_outages(rows: Sequence[Row], deployed: Sequence[Decision], sample: Sample) -> bool:
    """Whether a limit could be broken by the picks that we never saw."""
    unseen = [
        row.answer
        for row, decision in zip(rows, deployed)
        if decision.pick is None and not is_models_own(decision.reason)
    ]
    at_risk = {
        "spurious": sum(NONE in answer for answer in unseen),
        "wrong": sum(NONE not in answer for answer in unseen),
    }
    return bool(unseen) and any(
        0 <= allowed < len(errors_of(limit, rows, deployed)) + at_risk.get(limit.key, len(unseen))
        for limit, allowed in sample.allowed.items()
    )
