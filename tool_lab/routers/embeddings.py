"""An embedding model as a router: the tool whose description, or whose examples, lie nearest.

With examples, a tool scores the mean of two cosines, to their centroid and to the nearest of them,
plus the score that `learned` gives it. Scores run from about 0 to 2. Examples of `none` make that
an option like the others. No request is scored by an example that is that very request.
"""

from __future__ import annotations

import math
import sys
import threading
import zlib
from array import array
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from operator import add, mul, sub
from typing import NamedTuple

from cli import InputError, brief, warn
from study import NONE
from tool_lab.clients.embedder import Embedded, Embedder, Result
from tool_lab.clients.model_server import Failed
from tool_lab.core.requests import request_text
from tool_lab.core.types import Catalog, Decision, Row, Task, by_catalog, calls_to, unanswered
from tool_lab.core.wording import plural
from tool_lab.routers.controls import article_options
from tool_lab.routers.learned import taught_by, train
from tool_lab.routers.linear import Model, tool_scores

UNIT = 2**15  # the length of a vector, which leaves a cosine exact to about four decimals
COSINE_OF_ONE = UNIT * UNIT
SIGN = 2**31


class Packed(NamedTuple):
    """Each dimension of all the vectors in one long integer, as `linear` has its weights."""

    dimensions: list[int]
    signs: int  # the highest bit of every lane
    size: int  # in bytes


def whole(lanes: array[int]) -> int:
    return int.from_bytes(lanes.tobytes(), sys.byteorder)


def packed(vectors: Sequence[Sequence[float]]) -> Packed:
    signs = whole(array("I", [SIGN] * len(vectors)))
    columns = (array("I", [SIGN + round(x * UNIT) for x in column]) for column in zip(*vectors))
    return Packed([whole(column) - signs for column in columns], signs, 4 * len(vectors))


def cosines(point: Sequence[float], vectors: Packed) -> list[int]:
    """In units of which COSINE_OF_ONE make 1.

    >>> [round(n / COSINE_OF_ONE, 4) for n in cosines([0.6, -0.8], packed([[1, 0], [-0.6, 0.8]]))]
    [0.6, -1.0]
    """
    total = sum(map(mul, [round(x * UNIT) for x in point], vectors.dimensions), vectors.signs)
    # With the signs added no lane borrows from the next, and flipping them gives signed lanes.
    return array("i", (total ^ vectors.signs).to_bytes(vectors.size, sys.byteorder)).tolist()


UNEQUAL = "unreadable reply: the embeddings differ in length"


class Embeddings:
    """A router that threads may share."""

    def __init__(self, embedder: Embedder) -> None:
        self.results = embedder.results
        self.tool_vectors = lru_cache(maxsize=8)(self._tool_vectors)

    def _tool_vectors(self, catalog: Catalog) -> dict[str, tuple[float, ...]] | Failed:
        vectors = {}
        for name, result in zip(article_options(catalog), self.results(tool_texts(catalog))):
            if isinstance(result, Failed):
                return Failed(f"the tool {brief(name)}: {result}")
            vectors[name] = tuple(result.vector)
        return vectors

    def nearest(self, request: Result, catalog: Catalog) -> Decision:
        tools = self.tool_vectors(catalog)
        if isinstance(request, Failed) or isinstance(tools, Failed):
            return unanswered(str(request if isinstance(request, Failed) else tools))
        point = tuple(request.vector)
        if any(len(vector) != len(point) for vector in tools.values()):
            return unanswered(UNEQUAL)
        # Between unit vectors the cosine is 1 - d²/2, and math.dist is far quicker than a sum.
        cosines = {name: round(1 - math.dist(point, v) ** 2 / 2, 6) for name, v in tools.items()}
        best = max(cosines, key=cosines.__getitem__, default=NONE)
        return Decision(calls_to(best), cosines.get(best), usage=request.usage)

    def __call__(self, tasks: Sequence[Task]) -> list[Decision]:
        self.results([text for catalog in by_catalog(tasks) for text in tool_texts(catalog)])
        requests = self.results([task.request for task in tasks])
        return [self.nearest(request, task.catalog) for request, task in zip(requests, tasks)]


def tool_texts(catalog: Catalog) -> list[str]:
    return [f"{name}: {text}" if text else name for name, text in article_options(catalog).items()]


@lru_cache(maxsize=64)
def longest_tool_text(catalog: Catalog) -> int:
    return max(map(len, tool_texts(catalog)), default=0)


def is_cut_alike(now: int | None, longest_example: int, before: int | None, task: Task) -> bool:
    """Whether an earlier --max-chars gave the same texts, so that the task's row stands."""
    longest = max(len(task.request), longest_tool_text(task.catalog), longest_example)
    return longest <= min(limit for limit in (before, now) if limit)


PARTS = 5
Vector = Sequence[float]


class Option(NamedTuple):
    """A tool as one catalog describes it, or none."""

    name: str
    examples: slice  # among all the vectors
    description: slice
    total: Vector  # the sum of both
    length: float  # of that sum


def summed(vectors: Iterable[Vector]) -> list[float]:
    return list(map(math.fsum, zip(*vectors)))


def embedded_examples(embedder: Embedder, examples: Sequence[Row]) -> list[tuple[Row, Vector]]:
    """Those that the server can embed. A transient error stops the run, as it would move scores."""
    results = list(zip(examples, embedder.results([row.task.request for row in examples])))
    failures = [(row, result) for row, result in results if isinstance(result, Failed)]
    for row, failure in failures:
        if not failure.is_about_input or len(failures) == len(examples):
            raise InputError(f"--examples: {brief(row.task.request)} got no vector: {failure}")
    for row, failure in failures[:1]:
        count = plural(len(failures), "example")
        warn(f"the server gave no vector for {count}, such as {brief(row.task.request)}: {failure}")
    return [(row, result.vector) for row, result in results if isinstance(result, Embedded)]


class Space:
    """The vectors of all examples and descriptions."""

    def __init__(
        self, embedder: Embedder, examples: Sequence[Row], catalogs: Iterable[Catalog]
    ) -> None:
        by_tool: dict[str, list[tuple[str, Vector]]] = {}
        for row, vector in embedded_examples(embedder, examples):
            for name in taught_by(row.answer):
                by_tool.setdefault(name, []).append((request_text(row.task.request), vector))
        self.vectors: list[Vector] = []
        self.equal: dict[str, dict[str, list[int]]] = {}  # by request and tool: the positions
        places, totals = {}, {}
        for name, examples_of_tool in by_tool.items():
            places[name] = slice(start := len(self.vectors), start + len(examples_of_tool))
            for position, (key, vector) in enumerate(examples_of_tool, start):
                self.equal.setdefault(key, {}).setdefault(name, []).append(position)
                self.vectors.append(vector)
            totals[name] = summed(self.vectors[start:])
        described = {pair: pair[1] for catalog in catalogs for pair in described_in(catalog)}
        self.options: dict[tuple[str, str], Option] = {}
        for (name, text), result in zip(described, embedder.results(list(described.values()))):
            if isinstance(result, Failed):
                raise InputError(f"the tool {brief(name)} got no vector: {result}")
            place, total = slice(len(self.vectors), len(self.vectors) + 1), result.vector
            self.vectors.append(total)
            total = list(map(add, total, totals[name])) if name in totals else total
            own_examples = places.get(name, slice(0))
            self.options[name, text] = Option(name, own_examples, place, total, math.hypot(*total))
        self.none = [
            Option(NONE, places[NONE], slice(0), total, math.hypot(*total))
            for total in [totals.get(NONE)]
            if total
        ]
        if len(set(map(len, self.vectors))) > 1:
            raise InputError(UNEQUAL)
        self.packed = packed(self.vectors)
        self.offered = lru_cache(maxsize=8)(self._offered)

    def _offered(self, catalog: Catalog) -> list[Option]:
        options = [self.options[pair] for pair in described_in(catalog)]
        return options if NONE in article_options(catalog) else options + self.none

    def scores(self, point: Vector, key: str, catalog: Catalog) -> dict[str, float]:
        """For each option, the mean of the cosine to its centroid and to its nearest example."""
        every, equal, scores = cosines(point, self.packed), self.equal.get(key, {}), {}
        for name, examples, description, total, length in self.offered(catalog):
            both = every[examples] + every[description]
            if name in equal:
                for position in reversed(equal[name]):
                    del both[position - examples.start]
                length = math.hypot(*map(sub, total, summed(self.vectors[n] for n in equal[name])))
            if both:
                scores[name] = (sum(both) / (length or 1) + max(both)) / (2 * COSINE_OF_ONE)
        return scores


def described_in(catalog: Catalog) -> Iterable[tuple[str, str]]:
    return zip(article_options(catalog), tool_texts(catalog))


def part_of(key: str) -> int:
    return zlib.crc32(key.encode("utf-8", "surrogatepass")) % PARTS


class WithExamples:
    """A router that threads may share. Nothing is embedded or learnt until a row needs it."""

    def __init__(
        self, embedder: Embedder, examples: Sequence[Row], catalogs: Iterable[Catalog]
    ) -> None:
        self.embedder, self.examples, self.catalogs = embedder, examples, list(catalogs)
        self.keys = [request_text(row.task.request) for row in examples]
        self.known, self.lock = set(self.keys), threading.Lock()
        self.space = cache(lambda: Space(embedder, examples, self.catalogs))
        self.model_without = cache(self._model_without)

    def _model_without(self, part: int | None) -> tuple[Model, dict[str, int]]:
        """A model cannot forget one example, so it is trained without that fifth of them."""
        rows = [row for row, key in zip(self.examples, self.keys) if part_of(key) != part]
        model = train(rows, self.catalogs)
        return model, {name: number for number, name in enumerate(model.labels)}

    def best(self, space: Space, request: Result, task: Task) -> Decision:
        if isinstance(request, Failed):
            return unanswered(str(request))
        if len(request.vector) != len(space.packed.dimensions):
            return unanswered(UNEQUAL)
        scores = space.scores(request.vector, key := request_text(task.request), task.catalog)
        with self.lock:
            model, numbers = self.model_without(part_of(key) if key in self.known else None)
        offered = [numbers[name] for name in scores if name in numbers]
        for name, score in tool_scores(task.request, model, offered, len(offered)):
            scores[name] += score
        best = max(scores, key=scores.__getitem__, default=NONE)
        confidence = round(scores[best], 6) if scores else None
        return Decision(calls_to(best), confidence, usage=request.usage)

    def __call__(self, tasks: Sequence[Task]) -> list[Decision]:
        with self.lock:
            space = self.space()
        requests = self.embedder.results([task.request for task in tasks])
        return [self.best(space, request, task) for request, task in zip(requests, tasks)]
