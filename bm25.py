"""The tokenizer, and Okapi BM25 with the IDF that Lucene uses.

>>> index = build_index([document("Send an email"), document("Read the weather forecast")])
>>> found = scores(terms("What is the weather?"), index)
>>> [round(score, 3) for score in found], leaders(found)
([0.0, 1.31], [1])
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

K1 = 1.2
B = 0.75
DECIMALS = 9  # Scores are compared at this precision, so a last digit of log() decides nothing.
WORD = re.compile(r"\w+")
Document = Sequence[str]  # its words


class Index(NamedTuple):
    size: int
    postings: dict[str, list[tuple[int, float]]]  # word -> (position of a document, its gain)


def words(text: str) -> list[str]:
    """Lower-cased Unicode words. Hyphens split them and underscores do not.

    >>> words("Get_Weather for New-York")
    ['get_weather', 'for', 'new', 'york']
    """
    return WORD.findall(unicodedata.normalize("NFC", text).lower())


def terms(request: str) -> dict[str, None]:
    """Each word once. Not a set: a set's order, and so a sum over it, follows the hash seed."""
    return dict.fromkeys(words(request))


@lru_cache(maxsize=4096)  # Rows draw their options from a few catalogs.
def document(text: str) -> Document:
    return tuple(words(text))


def idf(documents: int, containing: int) -> float:
    """The "1 +" keeps it positive for a word that most documents contain."""
    return math.log(1 + (documents - containing + 0.5) / (containing + 0.5))


def saturation(count: int, relative_length: float) -> float:
    return count * (K1 + 1) / (count + K1 * (1 - B + B * relative_length))


def build_index(documents: Sequence[Document], only: Iterable[str] | None = None) -> Index:
    """What each word adds to each document. For a single query, `only` skips all other words."""
    wanted = None if only is None else set(only).__contains__
    uses: dict[str, dict[int, int]] = {}  # word -> position of a document -> count
    for position, found in enumerate(documents):
        for word in filter(wanted, found):
            counts = uses.setdefault(word, {})
            counts[position] = counts.get(position, 0) + 1
    size, total_length = len(documents), sum(map(len, documents))
    postings: dict[str, list[tuple[int, float]]] = {word: [] for word in uses}
    for word, counts in uses.items():
        rarity = idf(size, len(counts))
        for position, count in counts.items():
            relative_length = len(documents[position]) * size / total_length
            postings[word].append((position, rarity * saturation(count, relative_length)))
    return Index(size, postings)


def scores(query: Iterable[str], index: Index) -> list[float]:
    totals = [0.0] * index.size
    postings = index.postings
    for word in query:
        for position, gain in postings.get(word, ()):
            totals[position] += gain
    return totals


def leaders(totals: Sequence[float]) -> list[int]:
    """The positions that share the highest positive score, earliest first."""
    top = round(max(totals, default=0.0), DECIMALS)
    if top <= 0:
        return []
    near = top - 10.0**-DECIMALS  # round() is slow, so it sees only the scores that could tie.
    return [i for i, total in enumerate(totals) if total >= near and round(total, DECIMALS) == top]
