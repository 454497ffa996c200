"""The controls that need no examples: the article's four methods, and `subword`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import bm25
import study
from cli import progress
from study import NONE
from tool_lab.core.model import Catalog, Pick, Router, Task, by_catalog
from tool_lab.routers import subword
from tool_lab.routers.linear import Model
from tool_lab.routers.search import Search

SUBWORD = "subword"
FEW_TASKS = 20  # For fewer, it is quicker to index the requests' own words alone.


class Control(NamedTuple):
    router: Router
    about: str
    has_score: bool = False  # Then it refuses below a threshold.
    model: Model | None = None  # what it has learnt


class Lexical(NamedTuple):
    """A way to pick by BM25."""

    candidates: Callable[[Catalog], Mapping[str, str]]
    documents: Callable[[Mapping[str, str]], list[bm25.Document]]
    terms: Callable[[str], dict[str, None]]
    confidence: Callable[[float, int, int], float] | None = None  # of a score, tools and terms


def by_bm25(way: Lexical, tasks: Sequence[Task]) -> list[Pick]:
    """The tasks that share a catalog are scored together, so one index is held at a time."""
    each = (catalog_picks(way, tasks, *shared) for shared in by_catalog(tasks).items())
    found = dict(progress(chain.from_iterable(each), "scoring"))
    return [found[number] for number in range(len(tasks))]


def catalog_picks(
    way: Lexical, tasks: Sequence[Task], catalog: Catalog, numbers: list[int]
) -> Iterator[tuple[int, Pick]]:
    options = way.candidates(catalog)
    names, queries = list(options), (way.terms(tasks[n].request) for n in numbers)
    only = chain.from_iterable(queries) if len(numbers) < FEW_TASKS else None
    search = Search(bm25.build_index(way.documents(options), only))
    for number in numbers:
        query = way.terms(tasks[number].request)
        top, score = search.top(query)
        sure = None
        if way.confidence:
            sure = way.confidence(score, len(names), len(query)) if top else 0.0
        yield number, Pick(names[top[0]] if top else NONE, sure, None, "", len(top))


def first(tasks: Sequence[Task]) -> list[Pick]:
    picks = {c: Pick(study.first_pick(c.descriptions)) for c in by_catalog(tasks)}
    return [picks[task.catalog] for task in tasks]


def always_none(tasks: Sequence[Task]) -> list[Pick]:
    return [Pick(NONE)] * len(tasks)


def real_tools(catalog: Catalog) -> Mapping[str, str]:
    return {name: text for name, text in catalog.descriptions.items() if name != NONE}


def article_options(catalog: Catalog) -> Mapping[str, str]:
    """RuDecide's options are scored as the stages score them. Elsewhere `none` needs a text."""
    is_scored = catalog.literal or catalog.descriptions.get(NONE, "").strip()
    return catalog.descriptions if is_scored else real_tools(catalog)


def article_bm25(with_names: bool) -> Router:
    documents = partial(study.documents, with_names=with_names)
    return partial(by_bm25, Lexical(article_options, documents, bm25.terms))


BY_PIECES = Lexical(real_tools, subword.documents, subword.terms, subword.comparable)
CONTROLS = {
    "first": Control(first, "always the first tool"),
    "always_none": Control(always_none, "doing nothing"),
    study.DESCRIPTION: Control(article_bm25(False), "whole words of the descriptions"),
    study.NAMES: Control(article_bm25(True), "whole words of the names and descriptions"),
    SUBWORD: Control(
        partial(by_bm25, BY_PIECES), "parts of words, refusing below a threshold", has_score=True
    ),
}
