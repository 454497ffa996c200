"""The controls that need no examples (the article's four, and `subword`), and shortlists."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

import bm25
import study
from cli import progress
from study import NONE
from tool_lab.clients.forks import side_by_side
from tool_lab.core.types import Catalog, Decision, Router, Task, by_catalog, calls_to
from tool_lab.routers import subword
from tool_lab.routers.linear import Model
from tool_lab.routers.search import Search, Top, Word, plain_top

ALWAYS_NONE, SUBWORD = "always_none", "subword"
REFUSING = "refusing below a threshold"
FEW_TASKS = 20  # For fewer, it is quicker to index the requests' own words alone.
PACKING_PAYS, FORKING_PAYS = 100_000, 1_000_000  # from so many tools times requests
SPLITTING = 100  # Splitting a request into its terms takes about as long as scoring so many tools.


class Control(NamedTuple):
    router: Router
    about: str
    has_score: bool = False  # Then it refuses below a threshold.
    model: Model | None = None  # what it has learnt


class Bm25Variant(NamedTuple):
    """A way to pick by BM25."""

    candidates: Callable[[Catalog], Mapping[str, str]]
    documents: Callable[[Mapping[str, str]], list[bm25.Document]]
    words: Callable[[str], Sequence[Word]]  # a request's terms, in runs that tend to recur
    packed_from: int  # With fewer tools than this, the plain search is quicker.
    confidence: Callable[[float, int, int], float] | None = None  # of a score, tools and terms


def by_bm25(variant: Bm25Variant, tasks: Sequence[Task]) -> list[Decision]:
    """Decides by BM25. Tasks that share a catalog go together, so one index is held at a time."""
    decisions: dict[int, Decision] = {}
    for catalog, numbers in progress(by_catalog(tasks).items(), "catalogs"):
        requests = [tasks[number].request for number in numbers]
        decisions.update(zip(numbers, catalog_picks(variant, catalog, requests)))
    return [decisions[number] for number in range(len(tasks))]


def catalog_picks(
    variant: Bm25Variant, catalog: Catalog, requests: Sequence[str]
) -> list[Decision]:
    options = variant.candidates(catalog)
    names, documents = list(options), variant.documents(options)
    top: Callable[[Collection[str], Sequence[Word]], Top]
    if len(names) * len(requests) >= PACKING_PAYS and len(names) >= variant.packed_from:
        top = Search(documents, gives_score=bool(variant.confidence)).top
    else:
        few = len(requests) < FEW_TASKS
        index = bm25.build_index(
            documents, chain(*chain(*map(variant.words, requests))) if few else None
        )

        def top(query: Collection[str], _: Sequence[Word]) -> Top:
            return plain_top(query, index)

    def scored(part: Sequence[str]) -> list[tuple[str, float | None, int]]:
        picks = []
        for request in progress(part, "scoring"):
            words = variant.words(request)
            query = dict.fromkeys(chain.from_iterable(words))
            leaders, score = top(query, words if len(words) > 1 else ())
            confidence = None
            if variant.confidence:
                confidence = variant.confidence(score, len(names), len(query)) if leaders else 0.0
            picks.append((names[leaders[0]] if leaders else NONE, confidence, len(leaders)))
        return picks

    half, pays = len(requests) // 2, len(names) * len(requests) >= FORKING_PAYS
    results = chain(
        *side_by_side(partial(scored, requests[:half]), partial(scored, requests[half:]), pays=pays)
    )
    return [Decision(calls_to(name), score, None, "", tied) for name, score, tied in results]


def first(tasks: Sequence[Task]) -> list[Decision]:
    picks = {c: Decision(calls_to(study.first_pick(c.descriptions))) for c in by_catalog(tasks)}
    return [picks[task.catalog] for task in tasks]


def always_none(tasks: Sequence[Task]) -> list[Decision]:
    return [Decision(())] * len(tasks)


def real_tools(catalog: Catalog) -> Mapping[str, str]:
    return {name: text for name, text in catalog.descriptions.items() if name != NONE}


def article_options(catalog: Catalog) -> Mapping[str, str]:
    """The options to score. Outside RuDecide, `none` is one only if it has a description."""
    is_scored = catalog.literal or catalog.descriptions.get(NONE, "").strip()
    return catalog.descriptions if is_scored else real_tools(catalog)


def article_bm25(with_names: bool) -> Router:
    documents = partial(study.documents, with_names=with_names)
    variant = Bm25Variant(
        article_options, documents, lambda text: [tuple(bm25.words(text))], packed_from=150
    )
    return partial(by_bm25, variant)


BY_PIECES = Bm25Variant(
    real_tools, subword.documents, subword.runs, packed_from=400, confidence=subword.comparable
)
CONTROLS = {
    "first": Control(first, "always the first tool"),
    ALWAYS_NONE: Control(always_none, "doing nothing"),
    study.DESCRIPTION: Control(article_bm25(False), "whole words of the descriptions"),
    study.NAMES: Control(article_bm25(True), "whole words of the names and descriptions"),
    SUBWORD: Control(partial(by_bm25, BY_PIECES), f"parts of words, {REFUSING}", has_score=True),
}


def run_all(routers: Mapping[str, Router], tasks: Sequence[Task]) -> dict[str, Sequence[Decision]]:
    """`subword` takes about as long as both of the article's BM25s, so those run beside it."""

    def run(names: Collection[str]) -> dict[str, Sequence[Decision]]:
        return {name: routers[name](tasks) for name in routers if name in names}

    beside = {study.DESCRIPTION, study.NAMES}
    is_heavy = sum(SPLITTING + len(task.catalog.tools) for task in tasks) >= FORKING_PAYS
    pays = is_heavy and routers.keys() >= {SUBWORD, *beside}
    here, there = side_by_side(
        partial(run, routers.keys() - beside), partial(run, beside), pays=pays
    )
    return here | there


@lru_cache(maxsize=8)
def index_of(catalog: Catalog) -> tuple[list[str], bm25.Index]:
    tools = real_tools(catalog)
    return list(tools), bm25.build_index(subword.documents(tools))


def best_tools(task: Task, size: int) -> Catalog:
    """The best-scoring tools, in the catalog's order so that their order is no hint."""
    names, index = index_of(task.catalog)
    if len(names) <= size:
        return task.catalog
    scores = bm25.scores(subword.terms(task.request), index)
    best = heapq.nlargest(size, range(len(names)), key=lambda n: round(scores[n], bm25.DECIMALS))
    kept = [
        *(names[number] for number in sorted(best)),
        *([NONE] if NONE in task.catalog.tools else []),
    ]
    return Catalog(map(task.catalog.tools.__getitem__, kept), literal=task.catalog.literal)


def shortlisted(router: Router, size: int) -> Router:
    def route(tasks: Sequence[Task]) -> list[Decision]:
        narrowed = [task._replace(catalog=best_tools(task, size)) for task in tasks]
        shown = (list(real_tools(task.catalog)) for task in narrowed)
        return [made._replace(shortlist=names) for made, names in zip(router(narrowed), shown)]

    return route
