"""A linear model over a request's pieces, words and word pairs, in whole numbers.

Whole numbers give the same scores on every system. They also let a common feature's weights for
all tools share one long integer, 32 bits a tool, so that one multiplication serves them all.
"""

from __future__ import annotations

import math
import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tool_lab.routers.subword import pieces, spelled_words

FEATURE_UNIT = 2**10  # the length of a text's vector
WEIGHT_UNIT = 2**14
ONE = FEATURE_UNIT * WEIGHT_UNIT  # a score of 1
LANE = 32
ZERO = 2 ** (LANE - 1)  # Lanes have no sign, so a score is stored above this.
Vector = list[tuple[str, int]]


class Model(NamedTuple):
    labels: list[str]  # `none`, and then the tools
    rarity: dict[str, int]  # each known feature's IDF, in thousandths
    unknown: int  # the IDF of any other
    packed: dict[str, int]
    sparse: dict[str, dict[int, int]]
    zeros: int  # ZERO in every lane


def features(text: str) -> Counter[str]:
    """A word ends in a space and a pair has one inside, so neither is taken for a piece."""
    words = spelled_words(text)
    return Counter(
        [*pieces(text), *(f"{w} " for w in words), *map(" ".join, zip(words, words[1:]))]
    )


def vector_of(counts: Mapping[str, int], rarity: Mapping[str, int], unknown: int) -> Vector:
    """TF-IDF, where a repeat adds half.

    Unknown features count towards the length, so a request about something else scores low.
    """
    weights = [rarity.get(name, unknown) * (2 if n == 1 else 3) for name, n in counts.items()]
    length = math.isqrt(sum([weight * weight for weight in weights]))
    return [
        (name, w * FEATURE_UNIT // length) for name, w in zip(counts, weights) if name in rarity
    ]


def packed_of(weights: Iterable[tuple[int, int]]) -> int:
    return sum([weight << (LANE * label) for label, weight in weights])


def unpacked(total: int, model: Model) -> list[int]:
    """Each lane, still with ZERO added."""
    lanes = array("I", (total + model.zeros).to_bytes(LANE // 8 * len(model.labels), "little"))
    if sys.byteorder == "big":
        lanes.byteswap()
    return lanes.tolist()


def raw_scores(vector: Vector, model: Model) -> list[int]:
    packed, sparse = model.packed, model.sparse
    totals = unpacked(sum([packed[name] * x for name, x in vector if name in packed]), model)
    for name, x in vector:
        if name in sparse:
            for label, weight in sparse[name].items():
                totals[label] += weight * x
    return totals


def model_of(
    labels: list[str], rarity: dict[str, int], unknown: int, weights: dict[str, dict[int, int]]
) -> Model:
    """Only the features of many tools are packed: the others would waste memory."""
    common = [name for name, by_label in weights.items() if len(by_label) > 3 + len(labels) // 32]
    packed = {name: packed_of(weights.pop(name).items()) for name in common}
    return Model(
        labels, rarity, unknown, packed, weights, packed_of((n, ZERO) for n in range(len(labels)))
    )


def tool_scores(
    request: str, model: Model, offered: Sequence[int], most: int
) -> list[tuple[str, float]]:
    """The best of the offered tools that score above 0, the earliest first on a tie.

    Requests that need no tool are too varied to be one class, so `none` only lowers the scores.
    """
    totals = raw_scores(vector_of(features(request), model.rarity, model.unknown), model)
    floor = ZERO + max(0, totals[0] - ZERO) // 2
    best = sorted(offered, key=totals.__getitem__, reverse=True)[:most]
    scores = [(model.labels[n], round((totals[n] - floor) / ONE, 6)) for n in best]
    return [(name, score) for name, score in scores if score > 0]
