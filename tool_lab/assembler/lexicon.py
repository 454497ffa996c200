"""The words of all languages as one table. No two share letters, so no request needs a setting.

A language's WORDS maps each class to its spellings, or to a dict from meanings to spellings.
Spaces or | part the spellings, _ joins the tokens of a phrase, and braces give alternatives.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

from tool_lab.assembler.lexicons import english, russian

LANGUAGES = (english, russian)
SIGNS = {  # What is the same in every language.
    "comma": ",",
    "dash": "- – ‑",
    "dot": ".",
    "apostrophe": "' ’",
    "slash": "/",
    "per": "/",
    "degrees": "° º",
    "squared": "^_2 ²",
    "cubed": "^_3 ³",
    "comparison": {1: "> >_= ≥", -1: "< <_= ≤"},
    "unit": {"%": "%", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "RUB": "₽"},
    "currency": {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "RUB": "₽", "INR": "₹"},
    "fraction": {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾", "1/8": "⅛"},
    "by_sign": "x ×",
    "range_to": "- – — ~",
    "link": "= : ' \" ( [ $ «",
    "list_glue": "' \" $ % ( ) [ ] « »",
    "name_part": "&",
    "text_opener": ":",
    "apposition": ", . ( : ? - —",
}


def spellings(text: str) -> Iterator[str]:
    """
    >>> list(spellings("met{er,re}{,s} per_cent"))
    ['meter', 'meters', 'metre', 'metres', 'per cent']
    """
    for entry in text.replace("|", " ").split():
        if braces := re.search(r"\{(.*?)\}", entry):
            for ending in braces[1].split(","):
                yield from spellings(entry[: braces.start()] + ending + entry[braces.end() :])
        else:
            yield entry.replace("_", " ")


@cache
def entries(kind: str) -> list[tuple[str, Any]]:
    """Each spelling of a class with its meaning, which is None in a class that has none."""
    tables: list[Any] = [
        table[kind]
        for table in (*(language.WORDS for language in LANGUAGES), SIGNS)
        if kind in table
    ]
    return [
        (spelling, meaning)
        for table in tables
        for meaning, text in (table.items() if isinstance(table, dict) else [(None, table)])
        for spelling in spellings(text)
    ]


@cache
def meanings(kind: str) -> dict[str, Any]:
    return dict(entries(kind))


@cache
def words(*kinds: str) -> frozenset[str]:
    return frozenset(spelling for kind in kinds for spelling, _ in entries(kind))


@cache
def pattern(*kinds: str) -> str:
    """A regular expression for any of their spellings, the longest first."""
    ordered = sorted(words(*kinds), key=lambda spelling: (-len(spelling), spelling))
    return f"(?:{'|'.join(map(re.escape, ordered))})"


@cache
def openers(*kinds: str) -> frozenset[str]:
    return frozenset(spelling.split()[0] for spelling in words(*kinds))


@cache
def lengths(*kinds: str) -> list[int]:
    return sorted({spelling.count(" ") + 1 for spelling in words(*kinds)}, reverse=True)


def starting(tokens: Sequence[str], first: int, *kinds: str) -> int:
    """How many tokens from this one make the longest phrase of these classes, or 0."""
    if first >= len(tokens) or tokens[first] not in openers(*kinds):
        return 0
    known, room = words(*kinds), len(tokens) - first
    sizes = (n for n in lengths(*kinds) if n <= room)
    return next((n for n in sizes if " ".join(tokens[first : first + n]) in known), 0)


def ending(tokens: Sequence[str], last: int, *kinds: str) -> int:
    """The same for a phrase that ends before this token."""
    known = words(*kinds)
    sizes = (n for n in lengths(*kinds) if n <= last)
    return next((n for n in sizes if " ".join(tokens[last - n : last]) in known), 0)


@lru_cache(maxsize=2**10)
def language_of(text: str) -> ModuleType:
    """The language that has most of a text's letters, for its way to write numbers and dates."""
    return max(LANGUAGES, key=lambda language: len(re.findall(f"[{language.LETTERS}]", text)))
