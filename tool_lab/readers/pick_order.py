"""A system's picks in the order of the rows, with a warning for all that looks amiss."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from cli import InputError, brief, warn
from study import NONE
from tool_lab.core.model import Pick, Row, unanswered
from tool_lab.core.wording import listing, plural
from tool_lab.readers.names import could_mean_none


def in_row_order(
    where: str, picks: Mapping[str, Pick], rows: Sequence[Row], allow_missing: bool
) -> list[Pick]:
    """A row that nobody labelled needs no pick."""
    missing = [row.id for row in rows if row.id not in picks and row.answer]
    if missing and not allow_missing:
        raise InputError(
            f"{where}: the prediction is missing or empty for {len(missing):,} ids: "
            f"{listing(missing)}; add --allow-missing to count them as unanswered "
            "(or --none-label '', if an empty cell means no tool)"
        )
    absent = unanswered("no prediction")
    ordered = [picks.get(row.id, absent) for row in rows]
    unsure = sum(p.confidence is None and p.name not in (None, NONE) for p in ordered)
    if unsure and any(pick.confidence is not None for pick in ordered):
        warn(f"{where}: {unsure:,} picks have no confidence, and no threshold will change them")
    sums = [math.fsum(p.probabilities.values()) for p in ordered if p.probabilities]
    if off := sum(abs(total - 1) > 0.02 for total in sums):
        warn(f"{where}: the probabilities of {off:,} rows do not sum to 1; they are used as given")
    warn_of_strangers(where, ordered, rows)
    return ordered


def warn_of_strangers(where: str, picks: Sequence[Pick], rows: Sequence[Row]) -> None:
    strangers = Counter(
        pick.name
        for row, pick in zip(rows, picks)
        if pick.name and pick.name != NONE and pick.name not in row.catalog.tools and row.answer
    )
    if not strangers:
        return
    commonest = strangers.most_common(5)
    refusals = [name for name, _ in commonest if could_mean_none(name)]
    remedies = [
        f"if {brief(name)} means no tool, add --none-label {brief(name)}" for name in refusals
    ]
    if len(refusals) < len(commonest):
        remedies.append("if a name is a real tool, spell it as the catalog does, or add it there")
    warn(
        f"{where}: {plural(sum(strangers.values()), 'pick')} not on offer, counted as errors: "
        f"{', '.join(f'{brief(name)} ({count:,})' for name, count in commonest)}; "
        + "; ".join(remedies)
    )
