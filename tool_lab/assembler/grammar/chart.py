"""A small chart parser. Rules build phrases from classes of words and from other phrases.

The idea is Duckling's: find every reading of every stretch, and then take the longest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

from tool_lab.assembler import lexicon

LONGEST = 30  # tokens in a phrase
MOST_READINGS = 120  # that start at one token


class Phrase(NamedTuple):
    kind: str
    first: int
    last: int
    value: Any = None


class Rule(NamedTuple):
    kind: str
    parts: str  # kinds in turn, where | parts alternatives and ? marks one that may be absent
    make: Callable[..., Any] = lambda value: value  # from the parts that have a value; None for no


class Node(NamedTuple):
    """The rules that begin with the same parts."""

    following: dict[str, Node]
    complete: list[Rule]


class Grammar(NamedTuple):
    rules: Node
    vocabulary: dict[str, list[tuple[list[str], str, Any]]]  # by first token: all, kind, meaning


def grammar_of(rules: Iterable[Rule], more_words: Iterable[tuple[str, str, Any]] = ()) -> Grammar:
    root, kinds = Node({}, []), {}
    for rule in rules:
        choices = [
            [*part.rstrip("?").split("|"), *([""] if part.endswith("?") else [])]
            for part in rule.parts.split()
        ]
        for sequence in product(*choices):
            node = root
            for kind in filter(None, sequence):
                node, kinds[kind] = node.following.setdefault(kind, Node({}, [])), True
            node.complete.append(rule)
    known = ((text, kind, meaning) for kind in kinds for text, meaning in lexicon.entries(kind))
    vocabulary: dict[str, list[tuple[list[str], str, Any]]] = {}
    for text, kind, meaning in [*known, *more_words]:
        vocabulary.setdefault(text.split()[0], []).append((text.split(), kind, meaning))
    return Grammar(root, vocabulary)


def parse(grammar: Grammar, words: list[str], given: Iterable[Phrase] = ()) -> list[Phrase]:
    """Every phrase. It works from the end, so all that can follow a part is known by then."""
    chart: list[list[Phrase]] = [[] for _ in range(len(words) + 1)]
    for phrase in given:
        chart[phrase.first].append(phrase)

    def extend(node: Node, first: int, part: Phrase, values: tuple[Any, ...]) -> None:
        values = values if part.value is None else (*values, part.value)
        here = chart[first]
        for rule in node.complete:
            if len(here) < MOST_READINGS and (value := rule.make(*values)) is not None:
                made = Phrase(rule.kind, first, part.last, value)
                here += [made] if made not in here else []
        if node.following and part.last - first < LONGEST:
            for following in chart[part.last]:
                if following.kind in node.following:
                    extend(node.following[following.kind], first, following, values)

    for first in reversed(range(len(words))):
        for tokens, kind, meaning in grammar.vocabulary.get(words[first], ()):
            if words[first : first + len(tokens)] == tokens:
                chart[first].append(Phrase(kind, first, first + len(tokens), meaning))
        for phrase in chart[first]:  # The list grows as it is read.
            if node := grammar.rules.following.get(phrase.kind):
                extend(node, first, phrase, ())
    return [phrase for starting in chart for phrase in starting]


def longest(phrases: Sequence[Phrase], *kinds: str) -> list[list[Phrase]]:
    """From the left, the readings of each longest stretch of these kinds. None overlap."""
    chosen: list[list[Phrase]] = []
    for phrase in sorted((p for p in phrases if p.kind in kinds), key=lambda p: (p.first, -p.last)):
        if not chosen or phrase.first >= chosen[-1][0].last:
            chosen.append([phrase])
        elif phrase[1:3] == chosen[-1][0][1:3]:
            chosen[-1].append(phrase)
    return chosen
