"""Two comparisons as the gate's units, one for each request."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache

from cli import InputError, typed
from study import NONE
from tool_lab.comparison.prices import ERRORS, Prices, prices_of
from tool_lab.core.tools import CLASSES, tool_classes
from tool_lab.core.types import ASK, Answer, Task, outcome
from tool_lab.formats.replies import is_models_own
from tool_lab.gating.matched_rows import Matched, matched_rows, name_of, veiled
from tool_lab.gating.methods import Method, chosen_methods
from tool_lab.gating.results import Remark
from tool_lab.gating.units import Result, Rules, Suite, Unit, forbidden_tools, gated_figures
from tool_lab.readers.results import SavedComparison, SavedRow

OUTCOMES = (*ERRORS, "unanswered", "asked")
FIGURES = (*OUTCOMES, "further", "cost")  # `further` counts replies with calls after their first.
USUAL = ("spurious", "cost", "further")


def is_outage(method: Method, row: SavedRow) -> bool:
    """Whether a row has no answer for a reason that says nothing of what the router would pick."""
    return method.pick(row) is None and not is_models_own(row.reasons.get(method.source, ""))


def is_unread(row: SavedRow) -> bool:
    return bool(row.held_back) and not (row.is_leaked or row.was_shown)


def units_of(
    method: Method, rows: Sequence[SavedRow], matched: Matched, prices: Prices
) -> list[Unit]:
    """Both runs are held to NEW's prices, and to NEW's answer if OLD could have given it."""
    partners = matched.partners

    @cache  # Rows are many, and their answers and picks are few.
    def result(answer: Answer, pick: str | None, further: tuple[str, ...]) -> Result:
        kind = outcome(answer, pick)
        amounts = [*(int(kind == name) for name in OUTCOMES), int(bool(further))]
        in_error = [pick] if pick and pick not in (NONE, ASK, *answer) else []
        label = " + ".join([pick or "(no answer)", *further])
        return Result((*amounts, prices.of(answer, pick)), (*in_error, *further), label)

    def result_of(row: SavedRow, answer: Answer, partner: SavedRow | None) -> Result:
        shipped = result(answer, method.pick(row), method.further_calls(row))
        if partner is None or partner.id not in method.held_out:
            return shipped
        fair = method._replace(policy=method.held_out[partner.id])
        held_out = result(answer, fair.pick(row), fair.further_calls(row))
        return held_out._replace(in_error=shipped.in_error)  # --never is about what would happen.

    requests: dict[Hashable, list[SavedRow]] = {}
    for row in rows:
        requests.setdefault((row.first_copy, frozenset(row.answer)), []).append(row)
    units = []
    for copies in requests.values():
        first, olds = copies[0], [partners[row.id] for row in copies if row.id in partners]
        before = [
            result_of(old, old.answer if old.id in matched.own_answers else first.answer, old)
            for old in olds
            if not is_outage(method, old)
        ]
        after = [result_of(row, first.answer, partners.get(row.id)) for row in copies]
        needs_none = NONE in first.answer
        units.append(
            Unit(
                first.id,
                old=tuple(sorted(before)),
                new=tuple(sorted(after)),
                tools=(NONE,) if needs_none else first.answer,
                impossible=("missed", "wrong") if needs_none else ("spurious",),
                text=first.request or "",
                is_hidden=any(row.held_back for row in (*copies, *olds)),
                is_unread=all(map(is_unread, (*copies, *olds))),
            )
        )
    return units


def shared_prices(old: SavedComparison, new: SavedComparison) -> Prices:
    kinds = {**old.prices, **new.prices}  # OLD's policy may ask, though NEW gave that no price.
    by_kind, by_tool = (
        {name: Fraction(repr(price)) for name, price in prices.items()}
        for prices in (kinds, new.tool_prices)
    )
    return prices_of(by_kind, by_tool)


def price_changes(old: SavedComparison, new: SavedComparison) -> list[str]:
    before, after = ({**saved.tool_prices, **saved.prices} for saved in (old, new))
    return [
        f"{name} {before.get(name, 'unset')} to {after.get(name, 'unset')}"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    ]


def cost_notes(
    method: Method,
    units: Sequence[Unit],
    runs: tuple[SavedComparison, SavedComparison],
    *,
    scale: int,
    is_relabelled: bool,
) -> Iterator[Remark]:
    """Why the gate's costs are not those that compare.py printed, where they are not."""
    compared = [unit for unit in units if unit.old]
    sides = [unit.old for unit in compared], [unit.new for unit in compared]
    printed = [saved.costs.get(method.name, saved.costs[method.source]) for saved in runs]
    ours = [
        math.fsum(sum(r.amounts[-1] for r in results) / len(results) for results in side) / scale
        for side in sides
    ]
    if all(map(math.isclose, ours, printed)):
        return
    causes = {
        "repeats": any(len(results) > 1 for side in sides for results in side),
        "left_out": any(sum(map(len, side)) < len(run.rows) for side, run in zip(sides, runs)),
        "answers": is_relabelled,
        "prices": bool(price_changes(*runs)),
        "threshold": method.policy is not None,
    }
    if items := [cause for cause, holds in causes.items() if holds]:
        yield {"kind": "other_cost", "name": method.name, "numbers": printed, "items": items}


def never_picked(
    old: SavedComparison, new: SavedComparison, keys: Sequence[str]
) -> tuple[set[str], list[Remark]]:
    if not keys or new.tools is not None:
        return forbidden_tools(keys, old.tools or {}, new.tools or {})
    if any(key in CLASSES for key in keys):
        raise InputError(
            f"--never: NEW lists no tools' classes; run `{typed('tool_lab/compare')}` again for it"
        )
    return set(keys), [{"kind": "never_unchecked", "items": list(keys)}]


def differing(old: Mapping[str, str] | None, new: Mapping[str, str] | None) -> list[str]:
    if old is None or new is None:
        return []
    return sorted(name for name in {**old, **new} if old.get(name) != new.get(name))


def picks_figures(rules: Rules) -> list[str]:
    return gated_figures(rules, FIGURES, usual=USUAL, synonyms={"failed": "cost"})


def check_rules(rules: Rules, tasks: Sequence[Task], old: SavedComparison | None) -> None:
    """Stops at a misspelt flag, before any model is asked."""
    picks_figures(rules)
    classes = tool_classes(dict.fromkeys(task.catalog for task in tasks))
    forbidden_tools(rules.never, (old and old.tools) or {}, classes)


def picks_suite(old: SavedComparison, new: SavedComparison, rules: Rules) -> Suite:
    gated = picks_figures(rules)
    old, new = veiled(old, new), veiled(new, old)
    chosen, matched = chosen_methods(old, new, rules), matched_rows(old, new)
    never, never_notes = never_picked(old, new, rules.never)
    prices, partners = shared_prices(old, new), matched.partners
    gaps, notes = [*chosen.gaps, *matched.gaps], [*chosen.notes, *never_notes, *matched.notes]
    for method in {method.source: method for method in reversed(chosen.methods)}.values():
        failed_before = {key for key, row in partners.items() if is_outage(method, row)}
        failed_now = [r for r in new.rows if is_outage(method, r) and r.id not in failed_before]
        if failed_now:
            names = [name_of(row, new) for row in failed_now]
            why = failed_now[0].reasons.get(method.source, "")
            gaps.append(
                {"kind": "unanswered", "name": method.source, "items": names, "detail": why}
            )
        elif method.source in new.unreliable:
            gaps.append({"kind": "unreliable", "name": method.source})
        if names := [name_of(row, new) for row in new.rows if row.id in failed_before]:
            notes.append({"kind": "no_old_answer", "name": method.source, "items": names})
    if changes := price_changes(old, new):
        notes.append({"kind": "other_prices", "items": changes})
    is_relabelled = any(note["kind"] == "relabelled" for note in notes)
    methods = {}
    for method in chosen.methods:
        units = units_of(method, new.rows, matched, prices)
        methods[method.name] = units
        notes += cost_notes(
            method, units, (old, new), scale=prices.scale, is_relabelled=is_relabelled
        )
    tools = differing(old.tool_digests, new.tool_digests)
    instructions = differing(old.instruction_digests, new.instruction_digests)
    is_reworded = bool(tools or instructions)
    if old.tool_digests is None or new.tool_digests is None:  # Then only the files can tell.
        is_reworded = old.catalog_digests != new.catalog_digests
    return Suite(
        has_trials=False,
        figures=FIGURES,
        gated=gated,
        total="cost",
        methods=methods,
        never=never,
        gaps=gaps,
        notes=notes,
        scale=prices.scale,
        one_error=max(prices.units.values()) or prices.highest() or 1,
        changed_tools=tools,
        changed_instructions=instructions,
        changed_settings=[
            f"the {part} of {source}"
            for source in dict.fromkeys(method.source for method in chosen.methods)
            for part in differing(old.setting_digests.get(source), new.setting_digests.get(source))
        ],
        needs_unread=is_reworded or bool(old.hold_back and new.hold_back),
    )
