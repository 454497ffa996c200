"""What every report's list shares: its texts, its filters and its sample. See filtered_list.js."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from html import escape
from typing import TypeVar
from urllib.parse import urlencode

from runfiles import Json
from tool_lab.core.masking import masked
from tool_lab.pages.frame import link, note, section

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
ROOM = 16_000_000  # the characters of all texts on a page
NEVER_CUT, LONGEST = 600, 50_000


class TextPool:
    """Each text once, so that a page's rows hold only numbers. The empty text is 0."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {"": 0}
        self.before_masking: dict[str, int] = {"": 0}
        self.cut: set[int] = set()  # those that came to us without their rest

    def as_is(self, text: str) -> int:
        """For a name, an id, or what has been masked already."""
        return self.numbers.setdefault(text, len(self.numbers))

    def all_as_is(self, texts: Iterable[str]) -> list[int]:
        numbers = self.numbers
        return [numbers.setdefault(text, len(numbers)) for text in texts]

    def masked(self, text: str) -> int:
        if text not in self.before_masking:
            self.before_masking[text] = self.as_is(masked(text))
        return self.before_masking[text]

    def data(self) -> Json:
        texts, cut = list(self.numbers), set(self.cut)
        longest = fair_length(list(map(len, texts)))
        for number in [n for n, text in enumerate(texts) if len(text) > longest]:
            texts[number] = texts[number][:longest] + "…"
            cut.add(number)
        return {"texts": texts, "cut": sorted(cut)}


def fair_length(lengths: Sequence[int], room: int = ROOM) -> int:
    """How long a text may be, if the short ones stay whole and the others share the rest.

    >>> fair_length([1000, 5000, 9000], room=7000)
    3000
    """
    if sum(lengths) <= room:
        return LONGEST
    for waiting, length in zip(range(len(lengths), 0, -1), sorted(lengths)):
        if min(length, LONGEST) * waiting > room:
            return max(NEVER_CUT, room // waiting)
        room -= min(length, LONGEST)
    return LONGEST


def fair_sample(kinds: Mapping[K, Sequence[T]], room: int) -> dict[K, Sequence[T]]:
    """A sample of `room` rows. Rare kinds stay whole, and the others share the rest equally."""
    kept = dict(kinds)
    rarest_first = sorted(kinds, key=lambda kind: len(kinds[kind]))
    for waiting, kind in zip(range(len(kinds), 0, -1), rarest_first):
        rows, share = kinds[kind], room // waiting
        if len(rows) > share:
            kept[kind] = [rows[number * len(rows) // share] for number in range(share)]
        room -= len(kept[kind])
    return kept


def filter_address(**filters: str) -> str:
    return "#" + urlencode(filters, errors="replace")


def filter_link(text: str, **filters: str) -> str:
    return link(filter_address(**filters), text)


def menu(key: str, label: str) -> str:
    every = '<option value="">all</option>'
    return f'<label>{label}<select id="{key}" autocomplete="off">{every}</select></label>'


SEARCH = '<label>Words or id<input id="text" type="search" autocomplete="off"></label>'


def list_section(
    title: str, *, scope: str, full_file: str, controls_html: str, data: Json, key_html: str = ""
) -> str:
    written = json.dumps(data, ensure_ascii=False, separators=(",", ":"), check_circular=False)
    harmless = written.replace("<", "\\u003c")
    return section(
        title,
        f'<p class="note" id="scope">{escape(scope)}',
        f"{link(full_file, full_file)} has these rows too.</p>",
        key_html,
        f'<div id="filters">{controls_html}',
        '<button id="clear" type="button">Clear filters</button></div>',
        f"<noscript>{note('The list needs JavaScript.')}</noscript>",
        '<p id="count" role="status"></p><ol id="list"></ol>',
        '<button id="more" type="button" hidden>Show more</button>',
        f'<script id="data" type="application/json">{harmless}</script>',
    )
