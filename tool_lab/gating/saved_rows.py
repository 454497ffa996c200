"""Which rows and methods of two comparisons are the same, and what each method picks on a row."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter
from typing import NamedTuple

from cli import InputError, brief
from study import NONE
from tool_lab.comparison.methods import source_of
from tool_lab.core.masking import is_masked_copy
from tool_lab.core.types import Policy
from tool_lab.core.wording import listing, plural
from tool_lab.gating.rules import check_overlap
from tool_lab.readers.results import SavedComparison, SavedRow
from tool_lab.routers.controls import ALWAYS_NONE

RowPair = tuple[SavedRow, SavedRow]  # in OLD and in NEW


class Change(NamedTuple):
    row: SavedRow
    old: str | None
    new: str | None
    outcome: str  # the error, whether it came or went

    @property
    def tool(self) -> str:
        """The tool that was needed or, where none was, the one that was picked in error."""
        if NONE not in self.row.answer:
            return "|".join(self.row.answer)
        return (self.old if self.new in self.row.answer else self.new) or NONE


class Matched(NamedTuple):
    requests: list[list[RowPair]]  # the rows that can be compared, with repeats together
    only_new: list[SavedRow]  # NEW's other rows
    notes: list[str]


def paired(
    old: Sequence[SavedRow], new: Sequence[SavedRow], *keys: Callable[[SavedRow], Hashable]
) -> dict[str, SavedRow]:
    """OLD's row for each id of NEW that has one, by each key in turn, and equal rows in order."""
    partners: dict[str, SavedRow] = {}
    for key in keys:
        taken = {row.id for row in partners.values()}
        waiting: dict[Hashable, list[SavedRow]] = {}
        for row in reversed(old):
            if row.id not in taken:
                waiting.setdefault(key(row), []).append(row)
        for row in new:
            if row.id not in partners and (equal := waiting.get(key(row))):
                partners[row.id] = equal.pop()
    return partners


def partners_of(
    old: SavedComparison, new: SavedComparison
) -> tuple[dict[str, SavedRow], list[str]]:
    has_texts = all(row.request is not None for row in (*old.rows[:1], *new.rows[:1]))
    if has_texts and (not (old.has_ids and new.has_ids)):
        systems = [
            name for name in old.systems if name in new.systems and name not in old.thresholds
        ]

        def labelled(row: SavedRow) -> Hashable:
            return row.request, frozenset(row.answer)

        def unchanged(row: SavedRow) -> Hashable:  # Or repeats that only swap places would differ.
            return labelled(row), *map(row.picks.get, systems)

        return paired(old.rows, new.rows, unchanged, labelled, attrgetter("request")), []
    if not has_texts and not (old.has_ids and new.has_ids) and old.dataset != new.dataset:
        raise InputError(
            "the rows have no ids, so they are matched by their text; put back each folder's "
            "rows.csv, or run compare.py again"
        )
    blind = "Without both runs' rows.csv, a changed or repeated request may go unseen."
    return paired(old.rows, new.rows, attrgetter("id")), [] if has_texts else [blind]


def may_be_same(old: str | None, new: str | None) -> bool:
    """Only one of two machines may have known, and so masked, a secret in a request."""
    return old is None or new is None or is_masked_copy(old, new) or is_masked_copy(new, old)


def matched_rows(old: SavedComparison, new: SavedComparison) -> Matched:
    partners, notes = partners_of(old, new)
    taken = {row.id for row in partners.values()}
    left_out = {"only in OLD": [row for row in old.rows if row.id not in taken]}
    requests: dict[Hashable, list[RowPair]] = {}
    only_new = []
    for row in new.rows:
        if (before := partners.get(row.id)) is None:
            why = "only in NEW"
        elif not may_be_same(before.request, row.request):
            why = "with another request"
        elif set(before.answer) != set(row.answer):
            why = "with another answer"
        else:
            requests.setdefault((row.first_copy, frozenset(row.answer)), []).append((before, row))
            continue
        left_out.setdefault(why, []).append(row)
        only_new.append(row)

    def name_of(row: SavedRow) -> str:
        return row.id if new.has_ids else row.request or row.id

    notes += [
        f"Left out, {plural(len(rows), 'row')} {why}: {listing([name_of(row) for row in rows])}."
        for why, rows in left_out.items()
        if rows
    ]
    compared, size = len(new.rows) - len(only_new), max(len(old.rows), len(new.rows))
    remedy = f"run the old router on today's rows for a new baseline. {' '.join(notes)}"
    check_overlap(compared, size, "row", remedy)
    return Matched(list(requests.values()), only_new, notes)


class GatedMethod(NamedTuple):
    name: str
    source: str
    policy: Policy | None = None  # OLD's, to apply to both runs. With None the picks are as saved.

    def pick(self, row: SavedRow) -> str | None:
        if self.policy is None:
            return row.picks[self.name]
        unrefused = row.below_threshold.get(self.source, row.picks[self.source])
        return self.policy.pick(unrefused, row.confidence.get(self.source))


def has_lost_picks(saved: SavedComparison, name: str, threshold: float) -> bool:
    """Whether a control refused picks that this threshold keeps, in a file that lacks them."""
    is_source = name == source_of(name, saved.thresholds)
    return is_source and name in saved.lost_picks and saved.lost_picks[name] >= threshold


def as_shipped(
    old: SavedComparison, new: SavedComparison, name: str
) -> tuple[GatedMethod | None, str]:
    """A method as it runs in production, and a note that says so. None if NEW did not run it."""
    source, is_recommended = source_of(name, old.thresholds), name == old.recommended
    threshold = old.shipped_threshold if is_recommended else old.thresholds[name]
    why = f"OLD recommends {name}" if is_recommended else f"OLD was given a threshold for {source}"
    if source not in new.methods:
        return None, f"{why}, which NEW did not run, so it is NOT JUDGED."
    applied = -math.inf if threshold is None and name in old.thresholds else threshold
    if applied is not None and any(has_lost_picks(saved, name, applied) for saved in (old, new)):
        cause = "its threshold cannot be applied to a folder of an earlier release"
        return GatedMethod(name, source), f"{why}, but {cause}; run compare.py again for that."
    if applied is None:
        return GatedMethod(name, source), f"{why}."
    policy = old.policies[name]._replace(threshold=applied)
    bounds = [] if threshold is None else [f"threshold, {threshold}"]
    bounds += [] if policy.ask_from is None else [f"bound for asking, {policy.ask_from}"]
    bounds += [f"higher thresholds for {listing(policy.by_tool, 3)}"] if policy.by_tool else []
    if not bounds:
        return GatedMethod(name, source, policy), f"{why}."
    note = f"{why}, so both runs are judged with OLD's {', and its '.join(bounds)}."
    if not any(source in row.confidence for row in new.rows):
        note += f" In NEW, {source} gives no confidence, so nothing is refused."
    return GatedMethod(name, source, policy), note


def own_thresholds(old: SavedComparison, new: SavedComparison, name: str) -> str:
    before, after = old.thresholds.get(name), new.thresholds.get(name)
    return f"Each run judges {name} with its own threshold, which went from {before} to {after}."


def gated_methods(
    old: SavedComparison, new: SavedComparison, asked: Sequence[str]
) -> tuple[list[GatedMethod], list[str], list[str]]:
    """The methods to judge, notes on them, and caveats about any that could not be judged.

    Unless some are asked for, they are the user's systems and what OLD has in production.
    """
    shared = [name for name in new.methods if name in old.methods]
    fitted = {*old.thresholds, *new.thresholds}
    users_systems = [
        name for name in dict.fromkeys([*old.systems, *new.systems]) if name not in fitted
    ]
    wanted = list(dict.fromkeys(asked)) or users_systems or [old.recommended or old.cheapest]
    absent = [name for name in wanted if name not in shared]
    if absent and (asked or absent == wanted):
        raise InputError(
            f"{listing(absent)}: not in both folders; give a system the same NAME in both runs, "
            f"or choose with --method among {listing(shared) or 'none'}"
        )
    methods = {
        name: GatedMethod(name, source_of(name, fitted)) for name in wanted if name in shared
    }
    notes = [f"{brief(name)} is in only one of the folders, and is not gated." for name in absent]
    in_use = [old.recommended] if old.recommended != ALWAYS_NONE or not users_systems else []
    in_use += [name for name in old.given_thresholds if source_of(name) in users_systems]
    caveats: list[str] = []
    for name in [] if asked else filter(None, dict.fromkeys(in_use)):
        method, note = as_shipped(old, new, name)
        if method:
            methods[name] = method
        (notes if method else caveats).append(note)
    for name, _, policy in methods.values():
        if policy is None and old.thresholds.get(name) != new.thresholds.get(name):
            notes.append(own_thresholds(old, new, name))
    return list(methods.values()), notes, caveats
