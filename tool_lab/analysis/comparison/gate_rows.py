"""Which rows of two comparisons are the same, and which of those repeat one request."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter
from typing import NamedTuple

from cli import InputError
from study import NONE
from tool_lab.analysis.gating import check_overlap
from tool_lab.core.masking import is_masked_copy
from tool_lab.core.related import plain_request
from tool_lab.core.wording import listing, plural
from tool_lab.readers.comparisons import SavedComparison, SavedRow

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


def is_numbered(saved: SavedComparison) -> bool:
    """Whether the ids are only row numbers. Where the file does not say, rising ones are."""
    if saved.has_ids is not None:
        return not saved.has_ids
    numbers = [int(row.id) for row in saved.rows if re.fullmatch("[1-9][0-9]{0,9}", row.id)]
    return len(numbers) == len(saved.rows) and numbers == sorted(numbers)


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
    if has_texts and (is_numbered(old) or is_numbered(new)):
        systems = [
            name for name in old.systems if name in new.systems and name not in old.thresholds
        ]

        def labelled(row: SavedRow) -> Hashable:
            return row.request, frozenset(row.answer)

        def unchanged(row: SavedRow) -> Hashable:  # Or repeats that only swap places would differ.
            return labelled(row), *map(row.picks.get, systems)

        return paired(old.rows, new.rows, unchanged, labelled, attrgetter("request")), []
    if not has_texts and False in (old.has_ids, new.has_ids) and old.dataset != new.dataset:
        raise InputError(
            "the rows have no ids, so they are matched by their text; put back each folder's "
            "rows.csv, or run compare.py again"
        )
    blind = "Without both runs' rows.csv, a changed or repeated request may go unseen."
    return paired(old.rows, new.rows, attrgetter("id")), [] if has_texts else [blind]


def repeat_key(old: SavedRow, new: SavedRow) -> Hashable:
    """The same for repeats: one text, letter case and spacing aside, past, catalog and answer."""
    text = old.request if new.request is None else new.request
    if text is None:
        return new.id
    return plain_request(text), new.earlier, new.catalog, frozenset(new.answer)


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
            requests.setdefault(repeat_key(before, row), []).append((before, row))
            continue
        left_out.setdefault(why, []).append(row)
        only_new.append(row)

    def name_of(row: SavedRow) -> str:
        return row.id if new.has_ids is not False else row.request or row.id

    notes += [
        f"Left out, {plural(len(rows), 'row')} {why}: {listing([name_of(row) for row in rows])}."
        for why, rows in left_out.items()
        if rows
    ]
    compared, size = len(new.rows) - len(only_new), max(len(old.rows), len(new.rows))
    remedy = f"run the old router on today's rows for a new baseline. {' '.join(notes)}"
    check_overlap(compared, size, "row", remedy)
    return Matched(list(requests.values()), only_new, notes)
