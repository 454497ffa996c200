"""Whether a method got worse between two comparisons, request by request."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple, Optional

from cli import InputError
from study import NONE
from tool_lab.comparison.prices import ERRORS, Prices, plain, prices_of
from tool_lab.core.tools import CLASSES, tools_meant
from tool_lab.core.types import Answer, outcome
from tool_lab.core.wording import listing, plural
from tool_lab.gating.rules import Figure, Rules
from tool_lab.gating.saved_rows import Change, GatedMethod, Matched, gated_methods, matched_rows
from tool_lab.readers.results import SavedComparison
from tool_lab.stats.intervals import ALPHA
from tool_lab.stats.paired import one_sided
from tool_lab.stats.verdicts import smallest_sure_rise


def never_picked(
    old: SavedComparison, new: SavedComparison, keys: Sequence[str]
) -> tuple[set[str], list[str]]:
    """The tools that --never means, and notes on how they were matched."""
    if keys and new.tools is None:
        if any(key.startswith("@") for key in keys):
            raise InputError("--never: NEW lists no tools' classes; run compare.py again for it")
        return set(keys), ["NEW lists no tools, so the spelling of --never was not checked."]
    tools, notes = set(), []
    # A tool whose annotations were softened in NEW is still held to OLD's.
    both = [{**(a.tools or {}), **(b.tools or {})} for a, b in ((old, new), (new, old))]
    for key in keys:
        members = {name for classes in both for name in tools_meant("--never", key, classes)}
        tools |= members
        if key in CLASSES:
            named = f": {listing(sorted(members))}" if members else ""
            notes.append(f"{key} matches {plural(len(members), 'tool')}{named}.")
    return tools, notes


def forbidden_picks(
    method: GatedMethod, old: SavedComparison, matched: Matched, never: Collection[str]
) -> list[Change]:
    """NEW's errors by these tools that OLD did not make, also on rows that only NEW has."""
    known = {(row.request or row.id, method.pick(row)) for row in old.rows}
    picks = [(row, method.pick(before)) for pairs in matched.requests for before, row in pairs]
    for row in matched.only_new:
        if (row.request or row.id, method.pick(row)) not in known:
            picks.append((row, "(no such row)"))
    return [
        Change(row, before, pick, outcome(row.answer, pick))
        for row, before in picks
        if (pick := method.pick(row)) in never and pick not in row.answer and pick != before
    ]


FIGURES = (*ERRORS, "unanswered", "asked", "cost")
# A request's answer, and the old and the new pick of each of its repeats -> how many are so.
RequestTally = Counter[tuple[Answer, tuple[tuple[Optional[str], Optional[str]], ...]]]


class Gated(NamedTuple):
    method: str
    figures: list[Figure]
    forbidden: list[Change]  # new errors by a tool of --never
    broken: list[Change]
    fixed: list[Change]
    shifted: list[Change]  # from one error to another


class Gate(NamedTuple):
    rows: int
    requests: int  # with each repeated one counted once
    methods: list[Gated]
    caveats: list[str]  # what the verdict does not cover
    notes: list[str]  # what was judged, and all that differs between the folders but the picks
    rules: Rules

    @property
    def figures(self) -> list[tuple[str, list[Figure]]]:
        return [(method.method, method.figures) for method in self.methods]

    @property
    def fails(self) -> bool:
        return any(
            method.forbidden or any(f.fails for f in method.figures) for method in self.methods
        )


def figure_of(name: str, requests: RequestTally, prices: Prices, rules: Rules) -> Figure:
    """One figure in both runs. A repeated request counts once, with the mean of its rows.

    Requests are the units, and not groups, or a fall within one catalog could never fail the gate.
    """

    def measure(answer: Answer, pick: str | None) -> int:
        return prices.of(answer, pick) if name == "cost" else outcome(answer, pick) == name

    was = now = Fraction(0)
    rises: Counter[int] = Counter()
    room = 0  # the requests that could show a rise
    for (answer, picks), count in requests.items():
        before, after = (
            Fraction(sum(measure(answer, p) for p in run), len(run)) for run in zip(*picks)
        )
        was, now = was + before * count, now + after * count
        rises[math.ceil(after - before) if after > before else math.floor(after - before)] += count
        is_open = name not in ERRORS or (NONE in answer) == (name == "spurious")
        room += count if is_open and (name == "cost" or not before) else 0
    unit = prices.scale if name == "cost" else 1
    step = (max(prices.units.values()) or prices.highest() or 1) if name == "cost" else 1
    churn = sum(Fraction(rise, step) ** 2 * count for rise, count in rises.items())
    errors = smallest_sure_rise(float(min(churn, 10**100)), is_strict=rules.is_strict)
    rise, fall = one_sided(rises), one_sided({-rise: count for rise, count in rises.items()})
    is_gated = name in rules.figures
    fails = is_gated and (now > was if rules.is_strict else rise.p < ALPHA)
    could_miss = plain(Fraction(errors * step, unit)) if errors <= room else None
    return Figure(
        name=name,
        old=plain(was / unit),
        new=plain(now / unit),
        rise=rise,
        fall=fall,
        could_miss=could_miss,
        is_gated=is_gated,
        fails=fails,
    )


def gate_method(
    method: GatedMethod, matched: Matched, prices: Prices, rules: Rules, forbidden: list[Change]
) -> Gated:
    requests: RequestTally = Counter()
    result = Gated(method.name, [], forbidden, [], [], [])
    for pairs in matched.requests:
        picks = tuple((method.pick(old), method.pick(new)) for old, new in pairs)
        requests[pairs[0][1].answer, picks] += 1
        for (_, row), (before, after) in zip(pairs, picks):
            came, went = outcome(row.answer, after), outcome(row.answer, before)
            if came == "correct" != went:
                result.fixed.append(Change(row, before, after, went))
            elif came != went or prices.of(row.answer, before) != prices.of(row.answer, after):
                changes = result.broken if went == "correct" else result.shifted
                changes.append(Change(row, before, after, came))
    return result._replace(figures=[figure_of(name, requests, prices, rules) for name in FIGURES])


def price_notes(old: SavedComparison, new: SavedComparison) -> list[str]:
    before, after = ({**saved.tool_prices, **saved.prices} for saved in (old, new))
    changes = [
        f"{name} {before.get(name, 'unset')} to {after.get(name, 'unset')}"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    ]
    rest = f" and {len(changes) - 10} more" if len(changes) > 10 else ""
    return (
        [f"The prices differ ({', '.join(changes[:10])}{rest}); both runs are priced as NEW is."]
        if changes
        else []
    )


def unjudged_replies(new: SavedComparison, methods: Sequence[GatedMethod]) -> list[str]:
    """Caveats for a run that is broken, and for calls after a reply's first."""
    notes = []
    for name in dict.fromkeys(method.source for method in methods):
        if name in new.unreliable:
            notes.append(f"In NEW, over a tenth of {name}'s picks are unanswered or not on offer.")
        if tools := Counter(tool for row in new.rows for tool in row.further_calls.get(name, ())):
            notes.append(
                f"In NEW, {name} made {plural(sum(tools.values()), 'call')} after a first one, "
                f"which no rule here judges: {listing([tool for tool, _ in tools.most_common()])}."
            )
    return notes


def gate(old: SavedComparison, new: SavedComparison, rules: Rules) -> Gate:
    methods, method_notes, caveats = gated_methods(old, new, rules.methods)
    never, never_notes = never_picked(old, new, rules.never)
    matched = matched_rows(old, new)
    kinds = {**old.prices, **new.prices}  # OLD's policy may ask, though NEW gave that no price.
    prices = prices_of(
        *({k: Fraction(repr(v)) for k, v in p.items()} for p in (kinds, new.tool_prices))
    )
    results = [
        gate_method(method, matched, prices, rules, forbidden_picks(method, old, matched, never))
        for method in methods
    ]
    notes = [*method_notes, *never_notes, *matched.notes]
    caveats += unjudged_replies(new, methods)
    rows = sum(map(len, matched.requests))
    return Gate(rows, len(matched.requests), results, caveats, notes + price_notes(old, new), rules)
