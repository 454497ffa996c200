"""The list of errors that a report's reader can filter. error_list.js draws it from this data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from runfiles import Json
from tool_lab.core.masking import masked
from tool_lab.pages.filtered_list import SEARCH, TextPool, fair_sample, list_section, menu

T = TypeVar("T")
MAX_LISTED = 20_000
MAX_TOTALS = 100_000
EITHER_WAY = (
    '<label class="tick"><input id="either" type="checkbox" autocomplete="off"> '
    "either way round</label>"
)


class Cell(NamedTuple):
    """All that the menus can ask of an error. The outcome "asked" is listed apart."""

    method: str
    outcome: str
    expected: str = ""
    picked: str = ""
    category: str = ""


class Texts(NamedTuple):
    """The request and the reason are masked here, and the others must be safe to show."""

    id: str
    request: str
    expected: str
    got: str
    remark: str = ""
    why: str = ""
    earlier: str = ""  # the turns before the request
    cut: Collection[str] = ()  # those of these texts that lack a part


def numbered(texts: Texts, pool: TextPool) -> list[int]:
    key, request, expected, got, remark, why, earlier, cut = texts
    if cut:
        pool.cut.update(pool.all_as_is(cut))
    safe = key, masked(request), expected, got, remark, why and masked(why), earlier
    return pool.all_as_is(safe)


def sampled(errors: Mapping[Cell, Sequence[T]], linked: Collection[Cell]) -> dict[Cell, list[T]]:
    kinds: dict[Hashable, list[tuple[Cell, T]]] = {}
    for cell, rows in errors.items():
        kind = cell if cell in linked else cell[:2]
        kinds.setdefault(kind, []).extend([(cell, row) for row in rows])
    kept: dict[Cell, list[T]] = {cell: [] for cell in errors}
    for members in fair_sample(kinds, MAX_LISTED).values():
        for cell, row in members:
            kept[cell].append(row)
    return {cell: rows for cell, rows in kept.items() if rows}


def page_data(
    errors: Mapping[Cell, Sequence[T]],
    describe: Callable[[Cell, T], Texts],
    linked: Collection[Cell],
) -> Json:
    """The errors that the page holds, and the totals of the rest."""
    held = errors if sum(map(len, errors.values())) <= MAX_LISTED else sampled(errors, linked)
    left_out: Counter[Cell] = Counter()
    for cell, rows in errors.items():
        if count := len(rows) - len(held.get(cell, ())):
            is_exact = len(errors) <= MAX_TOTALS or cell in linked
            left_out[cell if is_exact else cell._replace(expected="", picked="")] += count
    pool, listed = TextPool(), []
    for cell, rows in held.items():
        menus = pool.all_as_is(cell)
        listed += [menus + numbered(describe(cell, row), pool) for row in rows]
    return {
        "held": listed,
        "rest": [[*pool.all_as_is(cell), count] for cell, count in left_out.items()],
        **pool.data(),
    }


def error_list(
    errors: Mapping[Cell, Sequence[T]],
    describe: Callable[[Cell, T], Texts],
    full_file: str,
    *,
    linked: Collection[Cell] = (),
    key_html: str = "",
) -> str:
    """The section of errors. Each `linked` cell has a link on the page, so is sampled apart."""
    data = page_data(errors, describe, linked)
    scope = ""
    if data["rest"]:
        scope = (
            f"This page holds {len(data['held']):,} errors: rare kinds whole, and an even sample "
            "of the others. The count below is that of all errors."
        )
    controls = [menu("method", "Method"), menu("outcome", "Outcome")]
    if any(cell.category for cell in errors):
        controls.append(menu("category", "Category"))
    controls.append(SEARCH)
    if any(cell.expected for cell in errors):
        controls += [menu("expected", "Expected tool"), menu("picked", "Picked tool"), EITHER_WAY]
    return list_section(
        "The errors",
        scope=scope,
        full_file=full_file,
        controls_html="".join(controls),
        data=data,
        key_html=key_html,
    )
