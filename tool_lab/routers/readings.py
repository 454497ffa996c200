"""The article's BM25 under each reading of the details that it leaves unstated.

This shares only the tokenizer and the saturation with the stages, so its first reading is also a
second computation of their picks.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import bm25
from study import NONE


class Reading(NamedTuple):
    """The defaults are the reading of the four stages."""

    idf_adds: int = 1
    scores_none: bool = True
    counts_repeats: bool = False
    names_none: bool = True


READINGS = {
    "our reading": Reading(),
    'IDF without the "1 +"': Reading(idf_adds=0),
    "none is not scored": Reading(scores_none=False),
    "a repeated word counts each time": Reading(counts_repeats=True),
    "the name none is left out": Reading(names_none=False),
}


def pick(request: str, options: Mapping[str, str], reading: Reading, *, with_names: bool) -> str:
    def words(name: str) -> list[str]:
        is_named = with_names and (name != NONE or reading.names_none)
        return bm25.words(f"{name} {options[name]}" if is_named else options[name])

    names = [name for name in options if name != NONE or reading.scores_none]
    documents = list(map(words, names))
    total_length, totals = sum(map(len, documents)), [0.0] * len(names)
    for word in bm25.words(request) if reading.counts_repeats else bm25.terms(request):
        counts = {
            n: document.count(word) for n, document in enumerate(documents) if word in document
        }
        odds = (len(names) - len(counts) + 0.5) / (len(counts) + 0.5)
        for position, count in counts.items():
            relative_length = len(documents[position]) * len(names) / total_length
            totals[position] += math.log(reading.idf_adds + odds) * bm25.saturation(
                count, relative_length
            )
    leaders = bm25.leaders(totals)
    return names[leaders[0]] if leaders else NONE
