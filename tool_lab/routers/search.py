"""The top of bm25.scores on a large catalog, without a Python loop over every tool.

A common word's gains are rounded up and packed into one long integer, 16 bits a tool, so that one
addition scores all tools roughly. The few near the top are then scored exactly, in the order of
bm25.scores. The result is the same to the last digit, and a test holds it to that.
"""

from __future__ import annotations

import math
import sys
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterator

import bm25

MIN_TOOLS = 500  # Below this the plain loop is as quick.
SCALE = 64  # Rough scores are in 64ths, so 16 bits hold a score below 1,024.
COMMON = 1 / 100  # A word in this share of the tools is packed. Rarer ones would waste memory.
HIGH_BYTE = 1 if sys.byteorder == "little" else 0
Top = tuple[list[int], float]  # the positions that share the top score, and the first one's score


def plain_top(query: Collection[str], index: bm25.Index) -> Top:
    scores = bm25.scores(query, index)
    leaders = bm25.leaders(scores)
    return leaders, scores[leaders[0]] if leaders else 0.0


class Search:
    def __init__(self, index: bm25.Index) -> None:
        self.index = index
        self.rough: dict[str, tuple[int, int, list[tuple[int, int]]]] = {}

    def top(self, query: Collection[str]) -> Top:
        if self.index.size < MIN_TOOLS:
            return plain_top(query, self.index)
        words = [word for word in query if word in self.index.postings]
        near = self.shortlist(words) if words else []
        if near is None or len(near) > self.index.size // 20:
            return plain_top(words, self.index)
        scores = [self.exact(words, position) for position in near]
        leaders = bm25.leaders(scores)
        return [near[leader] for leader in leaders], scores[leaders[0]] if leaders else 0.0

    def rough_gains(self, word: str) -> tuple[int, int, list[tuple[int, int]]]:
        """The word's largest gain, and all its gains: packed if it is common, or else listed."""
        gains = [(at, math.ceil(gain * SCALE)) for at, gain in self.index.postings[word]]
        largest = max(gain for _, gain in gains)
        if len(gains) < COMMON * self.index.size:
            return largest, 0, gains
        lanes = array("H", bytes(2 * self.index.size))
        for position, gain in gains:
            lanes[position] = gain
        return largest, int.from_bytes(lanes.tobytes(), sys.byteorder), []

    def shortlist(self, words: list[str]) -> list[int] | None:
        """Every position that could lead, in order. None if 16 bits might overflow."""
        packed = bound = 0
        listed: list[tuple[int, int]] = []
        for word in words:
            if word not in self.rough:
                self.rough[word] = self.rough_gains(word)
            largest, lanes, gains = self.rough[word]
            packed += lanes
            bound += largest
            listed += gains
        if bound >= 2**16:
            return None
        totals = array("H", packed.to_bytes(2 * self.index.size, sys.byteorder))
        for position, gain in listed:
            totals[position] += gain
        # Bytes are searched in C, so the high bytes find the best totals quickly.
        high = totals.tobytes()[HIGH_BYTE::2]
        highest = next(byte for byte in range(bound >> 8, -1, -1) if byte in high)
        best = max(totals[position] for position in positions(high, highest))
        least = max(1, best - len(words))  # Rounding adds less than 1 for each word.
        near = (p for byte in range(least >> 8, highest + 1) for p in positions(high, byte))
        return sorted(position for position in near if totals[position] >= least)

    def exact(self, words: list[str], position: int) -> float:
        total, key = 0.0, (position,)
        for word in words:
            postings = self.index.postings[word]
            found = bisect_left(postings, key)
            if found < len(postings) and postings[found][0] == position:
                total += postings[found][1]
        return total


def positions(data: bytes, byte: int) -> Iterator[int]:
    position = data.find(byte)
    while position >= 0:
        yield position
        position = data.find(byte, position + 1)
