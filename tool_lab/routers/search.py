"""The top of bm25.scores on a large catalog, without a Python loop over every tool.

A common term's gains are rounded up and packed into one long integer, 16 bits a tool, so that one
addition scores all tools roughly. The few near the top are then scored exactly, in the order of
bm25.scores. The result is the same to the last digit, and a test holds it to that.
"""

from __future__ import annotations

import math
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import bm25

COMMON = 1 / 300  # A term in this share of the tools is packed. Rarer ones would waste memory.
WORD_MEMORY = 48 * 2**20  # for words whose pieces are packed together
HIGH_BYTE = 1 if sys.byteorder == "little" else 0
Top = tuple[list[int], float]  # the positions that share the top score, and the first one's score
Listed = list[tuple[int, int]]  # a rare term's positions, each with its gain
Word = tuple[str, ...]  # terms that tend to come together, as a word's pieces do


def plain_top(query: Collection[str], index: bm25.Index) -> Top:
    scores = bm25.scores(query, index)
    leaders = bm25.leaders(scores)
    return leaders, scores[leaders[0]] if leaders else 0.0


class RoundedGains(NamedTuple):
    largest: int
    packed: int
    listed: Listed


Parts = list[RoundedGains]
PackedWord = tuple[set[str], RoundedGains]  # its terms, and their gains together


class Search:
    """The best tools for a request. A term's gains are worked out when it is first needed."""

    def __init__(self, documents: Sequence[bm25.Document], *, gives_score: bool = True) -> None:
        self.documents, self.size, self.gives_score = documents, len(documents), gives_score
        self.places: dict[str, list[int]] = defaultdict(list)  # once for each use
        for position, document in enumerate(documents):
            for term in document:
                self.places[term].append(position)
        total = sum(map(len, documents)) or 1
        self.lengths = [len(document) * self.size / total for document in documents]
        self.once = [bm25.saturation(1, length) for length in self.lengths]
        self.scale = max(4, min(64, 2048 * self.size // total))  # Long texts need more headroom.
        self.rarity: dict[str, float] = {}
        self.postings: dict[str, list[tuple[int, float]]] = {}
        self.rounded: dict[str, RoundedGains] = {}
        self.words: dict[Word, PackedWord] = {}
        self.uses: Counter[Word] = Counter()
        self.room = WORD_MEMORY // (2 * self.size)

    def top(self, query: Collection[str], words: Sequence[Word] = ()) -> Top:
        terms = list(filter(self.places.__contains__, query))
        near = self.shortlist(*self.parts(terms, words), len(terms)) if terms else []
        if near is None or len(near) > self.size // 4:
            return plain_top(terms, self.index_of(terms))
        if len(near) == 1 and not self.gives_score:
            return near, math.nan
        scores = [self.exact(terms, position) for position in near]
        leaders = bm25.leaders(scores)
        return [near[leader] for leader in leaders], scores[leaders[0]] if leaders else 0.0

    def index_of(self, terms: Iterable[str]) -> bm25.Index:
        for term in terms:
            if term not in self.postings:
                self.postings[term] = list(zip(*self.exact_gains(term)))
        return bm25.Index(self.size, self.postings)

    def parts(self, terms: list[str], words: Sequence[Word]) -> tuple[Parts, Parts]:
        """The gains to add, those of a common word in one part, and those that are added twice."""
        parts, twice, rounded = Parts(), Parts(), self.rounded
        if not words:
            return [rounded.get(term) or self.gains(term) for term in terms], twice
        left = set(terms)
        for word in words:
            if known := self.words.get(word) or (self.room and self.packed_word(word)):
                members, part = known
                if 2 * len(again := members - left) < len(members) - 1:  # Then it saves additions.
                    parts.append(part)
                    twice += map(self.gains, again)
                    left -= members
        return parts + [rounded.get(term) or self.gains(term) for term in left], twice

    def packed_word(self, word: Word) -> PackedWord | None:
        """A word's terms as one part, from its third use on and while there is room."""
        self.uses[word] += 1
        if self.uses[word] != 3:
            return None
        members = {term for term in word if term in self.places}
        parts = list(map(self.gains, members))
        largest, listed = sum(p.largest for p in parts), [g for p in parts for g in p.listed]
        if len(members) < 2 or largest >= 2**16:
            return None
        self.room -= 1
        packed = sum(part.packed for part in parts) + (self.packed(listed) if listed else 0)
        self.words[word] = members, RoundedGains(largest, packed, [])
        return self.words[word]

    def packed(self, gains: Iterable[tuple[int, int]]) -> int:
        lanes = array("H", bytes(2 * self.size))
        for position, gain in gains:
            lanes[position] += gain
        return int.from_bytes(lanes, sys.byteorder)

    def exact_gains(self, term: str) -> tuple[Collection[int], list[float]]:
        counts, once = Counter(self.places[term]), self.once
        rarity = self.rarity[term] = bm25.idf(self.size, len(counts))
        return counts, [
            rarity * (once[at] if n == 1 else bm25.saturation(n, self.lengths[at]))
            for at, n in counts.items()
        ]

    def gains(self, term: str) -> RoundedGains:
        if term not in self.rounded:
            (places, exact), scale = self.exact_gains(term), self.scale
            gains = [int(gain * scale) + 1 for gain in exact]
            pairs, is_rare = zip(places, gains), len(gains) < COMMON * self.size
            held = (0, list(pairs)) if is_rare else (self.packed(pairs), [])
            self.rounded[term] = RoundedGains(max(gains), *held)
        return self.rounded[term]

    def summed(self, packed: Iterable[int], listed: Iterable[Listed], twice: Parts) -> array[int]:
        total = sum(filter(None, packed))
        for part in twice:
            total = total - part.packed if part.packed else total
        totals = array("H", total.to_bytes(2 * self.size, sys.byteorder))
        for position, gain in chain.from_iterable(listed):
            totals[position] += gain
        for part in twice:
            for position, gain in part.listed:
                totals[position] -= gain
        return totals

    def shortlist(self, parts: Parts, twice: Parts, terms: int) -> list[int] | None:
        """Every position that could lead, in order, unless 16 bits might overflow."""
        largest, packed, listed = zip(*parts)
        if (bound := sum(largest)) >= 2**16:
            return None
        totals = self.summed(packed, listed, twice)
        # Bytes are searched in C, so the high bytes find the best totals quickly.
        high = totals.tobytes()[HIGH_BYTE::2]
        highest = bound >> 8
        while highest not in high:
            highest -= 1
        near = positions(high, highest)
        least = max(1, max(map(totals.__getitem__, near)) - terms)  # Each term rounds up by 1.
        for byte in range(least >> 8, highest):
            near += positions(high, byte)
        return sorted([position for position in near if totals[position] >= least])

    def exact(self, terms: list[str], position: int) -> float:
        length, once = self.lengths[position], self.once[position]
        total, rarity, counts = 0.0, self.rarity, Counter(self.documents[position])
        for term in filter(counts.__contains__, terms):
            count = counts[term]
            total += rarity[term] * (once if count == 1 else bm25.saturation(count, length))
        return total


def positions(data: bytes, byte: int) -> list[int]:
    found, position = [], data.find(byte)
    while position >= 0:
        found.append(position)
        position = data.find(byte, position + 1)
    return found
