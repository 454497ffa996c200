"""Which row of the old comparison each row of the new one is."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter
from typing import NamedTuple

from cli import InputError, typed
from study import NONE
from tool_lab.core.masking import is_masked_copy
from tool_lab.core.requests import fingerprint
from tool_lab.gating.results import Remark
from tool_lab.readers.results import SavedComparison, SavedRow, veil


class Matched(NamedTuple):
    partners: dict[str, SavedRow]  # by the id of the new row
    own_answers: set[str]  # the old rows whose new answer names a tool that OLD did not have
    gaps: list[Remark]
    notes: list[Remark]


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


def veiled(saved: SavedComparison, other: SavedComparison) -> SavedComparison:
    """A run that also hides the requests that the other one holds back, so that they match."""
    if not (hidden := {row.held_back for row in other.rows if row.held_back}):
        return saved

    def as_shown(row: SavedRow) -> SavedRow:
        if row.held_back or row.request is None:
            return row
        key = fingerprint(row.request, row.earlier)
        return row._replace(request=veil(key), earlier="") if key in hidden else row

    return saved._replace(rows=list(map(as_shown, saved.rows)))


def by_text(old: SavedComparison, new: SavedComparison) -> dict[str, SavedRow]:
    def labelled(row: SavedRow) -> Hashable:
        return row.request, row.earlier, frozenset(row.answer)

    return paired(old.rows, new.rows, labelled, attrgetter("request", "earlier"))


def may_be_same(old: SavedRow, new: SavedRow) -> bool:
    """Only one of two machines may have known, and so masked, a secret in a request."""
    if old.request is None or new.request is None:
        return True
    return is_masked_copy(old.request, new.request) or is_masked_copy(new.request, old.request)


def name_of(row: SavedRow, saved: SavedComparison) -> str:
    return row.id if saved.has_ids else row.request or row.id


def matched_rows(old: SavedComparison, new: SavedComparison) -> Matched:
    gaps: list[Remark] = []
    has_texts = all(row.request is not None for row in (*old.rows[:1], *new.rows[:1]))
    has_ids, is_same_file = old.has_ids and new.has_ids, old.dataset == new.dataset
    if has_ids or (is_same_file and len(old.rows) == len(new.rows) and not has_texts):
        partners = paired(old.rows, new.rows, attrgetter("id"))
        if not (has_texts or is_same_file):
            gaps.append({"kind": "no_texts"})
    elif has_texts:
        partners = by_text(old, new)
    else:
        raise InputError(
            "the rows have no ids, so they are matched by their text; put back each folder's "
            f"rows.csv, or run `{typed('tool_lab/compare')}` again"
        )
    edited = [r for r in new.rows if r.id in partners and not may_be_same(partners[r.id], r)]
    if edited:
        gaps.append({"kind": "edited", "items": [row.id for row in edited]})
    # A request is not lost while any copy of it is left.
    kept = {row.first_copy for row in partners.values()}
    if lost := [name_of(row, old) for row in old.rows if row.first_copy not in kept]:
        gaps.append({"kind": "lost", "items": lost})
    notes: list[Remark] = []
    if added := [name_of(row, new) for row in new.rows if row.id not in partners]:
        notes.append({"kind": "only_new", "items": added})
    for row in edited:
        del partners[row.id]
    # Held to a tool's new name, OLD would seem to miss it every time, and any NEW would pass.
    offered = {NONE, *(old.tools or (tool for row in old.rows for tool in row.answer))}
    renamed: list[SavedRow] = []
    relabelled: list[SavedRow] = []
    for row in new.rows:
        if row.id in partners and set(partners[row.id].answer) != set(row.answer):
            (relabelled if offered.issuperset(row.answer) else renamed).append(row)
    if relabelled:
        notes.append({"kind": "relabelled", "items": [name_of(row, new) for row in relabelled]})
    if renamed:
        notes.append({"kind": "own_answers", "items": [name_of(row, new) for row in renamed]})
    return Matched(partners, {partners[row.id].id for row in renamed}, gaps, notes)
