"""The controls: the article's four methods and `subword`. None of them sees an answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import bm25
import study
from cli import progress
from study import NONE
from tool_lab.readers.predictions import Guess
from tool_lab.routers import subword
from tool_lab.routers.search import Search

SUBWORD = "subword"
CONTROLS = (*study.METHODS, SUBWORD)
Task = tuple[str, Mapping[str, str]]  # a request and its options


class Match(NamedTuple):
    pick: str
    score: float
    leaders: int  # How many options share the top score: 0 if all scores are zero.
    candidates: int
    terms: int


def run_control(method: str, tasks: Sequence[Task]) -> tuple[list[Guess], dict[str, int]]:
    """Each task's guess and, for a method that scores, how often its scores settled nothing."""
    if method == "first":
        return [Guess(study.first_pick(options)) for _, options in tasks], {}
    if method == "always_none":
        return [Guess(NONE)] * len(tasks), {}
    if method == SUBWORD:
        found = matches(method, tasks, subword.terms, subword.documents)
        guesses = [Guess(match.pick, subword_score(match)) for match in found]
    else:
        documents = partial(study.documents, with_names=method == study.NAMES)
        found = matches(method, tasks, bm25.terms, documents)
        guesses = [Guess(match.pick) for match in found]
    return guesses, {
        "top_score_tied": sum(match.leaders > 1 for match in found),
        "all_scores_zero": sum(match.leaders == 0 for match in found),
    }


def subword_score(match: Match) -> float:
    if not match.leaders:
        return 0.0
    return subword.comparable(match.score, match.candidates, match.terms)


def candidates(method: str, options: Mapping[str, str]) -> Mapping[str, str]:
    """`none` is scored only on a description of its own, and never by `subword`."""
    if NONE not in options or (method != SUBWORD and options[NONE].strip()):
        return options
    return {name: text for name, text in options.items() if name != NONE}


def matches(
    method: str,
    tasks: Sequence[Task],
    terms: Callable[[str], dict[str, None]],
    documents: Callable[[Mapping[str, str]], list[bm25.Document]],
) -> list[Match]:
    """The tasks that share a catalog are scored together, so one index is held at a time."""
    by_catalog: dict[int, list[int]] = {}
    for number, (_, options) in enumerate(tasks):
        by_catalog.setdefault(id(options), []).append(number)

    def catalog_matches(numbers: list[int]) -> Iterator[tuple[int, Match]]:
        options = candidates(method, tasks[numbers[0]][1])
        names = list(options)
        few = len(numbers) < 20  # Then it is quicker to index the requests' own words alone.
        only = chain.from_iterable(terms(tasks[n][0]) for n in numbers) if few else None
        search = Search(bm25.build_index(documents(options), only))
        for number in numbers:
            query = terms(tasks[number][0])
            top, score = search.top(query)
            pick = names[top[0]] if top else NONE
            yield number, Match(pick, score, len(top), len(names), len(query))

    found = dict(progress(chain.from_iterable(map(catalog_matches, by_catalog.values())), method))
    return [found[number] for number in range(len(tasks))]
