"""The list of errors that a report's reader can filter. page.js draws it from this data."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from html import escape
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

from tool_lab.core.masking import masked
from tool_lab.pages.frame import link, note, section

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
MAX_LISTED = 20_000
MAX_TOTALS = 100_000
MAX_TEXT = 600


class Cell(NamedTuple):
    """All that the menus can ask of an error."""

    method: str
    outcome: str
    expected: str = ""
    picked: str = ""
    category: str = ""


class Texts(NamedTuple):
    id: str
    request: str
    expected: str
    got: str
    remark: str = ""
    why: str = ""
    earlier: str = ""  # the turns before the request

    def without_secrets(self) -> tuple[str, ...]:
        key, request, expected, got, remark, why, earlier = self
        return key, masked(request), expected, got, remark, why and masked(why), earlier


def fair_sample(errors: Mapping[K, Sequence[T]], room: int = MAX_LISTED) -> dict[K, Sequence[T]]:
    """A sample of `room` errors. Rare kinds stay whole, and the others share the rest equally."""
    kept = dict(errors)
    for waiting, kind in zip(
        range(len(errors), 0, -1), sorted(errors, key=lambda k: len(errors[k]))
    ):
        rows, share = errors[kind], room // waiting
        if len(rows) > share:
            kept[kind] = [rows[number * len(rows) // share] for number in range(share)]
        room -= len(kept[kind])
    return kept


def filter_link(text: str, **filters: str) -> str:
    return link("#" + urlencode(filters, errors="replace"), text)


def menu(key: str, label: str) -> str:
    return (
        f'<label>{label}<select id="{key}" autocomplete="off"><option '
        'value="">all</option></select></label>'
    )


def page_data(
    errors: Mapping[Cell, Sequence[T]],
    describe: Callable[[Cell, T], Texts],
    linked: Collection[Cell],
) -> tuple[str, int]:
    """The errors as JSON, with each text once and numbers in its place; and how many it holds."""
    kinds: dict[Hashable, list[tuple[Cell, T]]] = {}
    for cell, rows in errors.items():
        kinds.setdefault(cell if cell in linked else cell[:2], []).extend(
            [(cell, row) for row in rows]
        )
    kept = fair_sample(kinds)
    totals: Counter[Cell] = Counter()  # of the errors that are left out
    is_exact = len(errors) <= MAX_TOTALS
    for kind, members in kinds.items():
        if len(kept[kind]) < len(members):
            for sign, part in ((1, members), (-1, kept[kind])):
                for cell, count in Counter([cell for cell, _ in part]).items():
                    totals[
                        cell
                        if is_exact or cell in linked
                        else cell._replace(expected="", picked="")
                    ] += sign * count
    numbers: dict[str, int] = {"": 0}
    held = [
        [
            numbers.setdefault(text, len(numbers))
            for text in (*cell, *describe(cell, row).without_secrets())
        ]
        for members in kept.values()
        for cell, row in members
    ]
    rest = [
        [*[numbers.setdefault(t, len(numbers)) for t in cell], n] for cell, n in totals.items() if n
    ]
    texts = [text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "…" for text in numbers]
    data = json.dumps(
        {"texts": texts, "held": held, "rest": rest}, ensure_ascii=False, separators=(",", ":")
    )
    return data.replace("<", "\\u003c"), len(held)


def error_list(
    errors: Mapping[Cell, Sequence[T]],
    describe: Callable[[Cell, T], Texts],
    full_file: str,
    *,
    linked: Collection[Cell] = (),
    key_html: str = "",
) -> str:
    """The section of errors. Each `linked` cell has a link on the page, so is sampled apart."""
    data, held = page_data(errors, describe, linked)
    total = sum(map(len, errors.values()))
    scope = f"All {total:,} are here, with long texts cut short."
    if held < total:
        scope = (
            f"This page holds {held:,} of the {total:,} errors: rare kinds whole, and an even "
            "sample of the others. The count below is that of all errors."
        )
    by_tool = ""
    if any(cell.expected for cell in errors):
        by_tool = menu("expected", "Expected tool") + menu("picked", "Picked tool")
        by_tool += (
            '<label class="tick"><input id="either" type="checkbox" autocomplete="off"> '
            "either way round</label>"
        )
    by_category = menu("category", "Category") if any(cell.category for cell in errors) else ""
    return section(
        "The errors",
        f'<p class="note" id="scope">{escape(scope)}',
        f"{link(full_file, full_file)} has every row.</p>",
        key_html,
        f'<div id="filters">{menu("method", "Method")}{menu("outcome", "Outcome")}{by_category}',
        f'<label>Words or id<input id="text" type="search" autocomplete="off"></label>{by_tool}',
        '<button id="clear" type="button">Clear filters</button></div>',
        f"<noscript>{note('The list needs JavaScript.')}</noscript>",
        '<p id="count" role="status"></p><ol id="errors"></ol>',
        '<button id="more" type="button" hidden>Show more</button>',
        f'<script id="data" type="application/json">{data}</script>',
    )
