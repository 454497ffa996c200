"""`learned`: each tool starts at the mean of its examples, and margin updates then part rivals.

A text is a TF-IDF vector of `subword`'s pieces, its words and its pairs of words, and a score is
close to a cosine. Examples of `none` lower the scores of requests that resemble them. There is one
design, and no setting.
"""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from cli import progress
from study import NONE
from tool_lab.core.types import Answer, Catalog, Decision, Router, Row, Task, by_catalog, calls_to
from tool_lab.core.wording import plural
from tool_lab.routers.controls import REFUSING, Control
from tool_lab.routers.linear import (
    FEATURE_UNIT,
    LANE,
    ONE,
    WEIGHT_UNIT,
    Model,
    Vector,
    features,
    model_of,
    raw_scores,
    tool_scores,
    vector_of,
)

LEARNED = "learned"
PASSES = 2
MARGIN = 0.12
LARGEST_STEP = 0.15
IDF_POWER = 1.3
PAIR_WEIGHT = 140  # per cent


class Example(NamedTuple):
    vector: Vector
    right: list[int]
    offered: list[int]


def taught_by(answer: Answer) -> Answer:
    """An answer that allows no tool teaches no tool: for a trigger set it lists all the others."""
    return (NONE,) if NONE in answer else answer


def train(rows: Sequence[Row], catalogs: Iterable[Catalog]) -> Model:
    """Learns from the rows, with each tool's name and description as one more example of it."""
    catalogs = dict.fromkeys([*catalogs, *(row.task.catalog for row in rows)])
    described = {
        (t.name, t.description): c
        for c in catalogs
        for t in c.tools.values()
        if t.name != NONE or t.description
    }
    from_tools = (
        Row(Task("", text if name == NONE else f"{name} {text}", catalog), (name,))
        for (name, text), catalog in described.items()
    )
    rows = [*from_tools, *rows]
    answers = [taught_by(row.answer) for row in rows]
    numbers = {name: n for n, name in enumerate(dict.fromkeys(chain([NONE], *answers)))}
    counts = [features(row.task.request) for row in progress(rows, "reading examples")]
    uses: Counter[str] = Counter()
    for request_counts in counts:
        uses.update(request_counts.keys())
    idf = {
        n: round(1000 * (1 + math.log((1 + len(rows)) / (1 + n))) ** IDF_POWER)
        for n in {0, *uses.values()}
    }
    rarity = {
        name: idf[n] * (PAIR_WEIGHT if " " in name[:-1] else 100) // 100 for name, n in uses.items()
    }
    unknown = idf[0] * PAIR_WEIGHT // 100  # Most unknown features are pairs.
    with_none = [0] if (NONE,) in answers else []
    offered = {catalog: with_none + offered_in(catalog, numbers) for catalog in catalogs}
    examples = [
        Example(
            vector_of(counts.pop(), rarity, unknown),
            [numbers[name] for name in answer],
            offered[row.task.catalog],
        )
        for row, answer in zip(reversed(rows), reversed(answers))
    ]
    model = model_of(list(numbers), rarity, unknown, means(examples, len(numbers)))
    for turn in range(PASSES):
        # Files are often sorted by tool. This order is mixed, and the same on every Python.
        order = sorted(
            range(len(examples)), key=lambda n: zlib.crc32(f"{turn} {n} {n * n}".encode())
        )
        for number in progress(order, "learning"):
            update(model, examples[number])
    return model


def offered_in(catalog: Catalog, numbers: dict[str, int]) -> list[int]:
    return [numbers[name] for name in catalog.tools if numbers.get(name)]


def means(examples: Sequence[Example], labels: int) -> dict[str, dict[int, int]]:
    """Each feature's weight for each label, such that every label's vector has the length 1.

    A label's commonest features are damped, and so are the features that many labels share.
    """
    sums: list[dict[str, int]] = [{} for _ in range(labels)]
    for vector, right, _ in examples:
        for label in right:
            total = sums[label]
            for name, x in vector:
                total[name] = total.get(name, 0) + x
    sharing = Counter(chain.from_iterable(sums))
    telling = {n: round(1000 * math.sqrt(math.log(1 + labels / n))) for n in set(sharing.values())}
    weights: dict[str, dict[int, int]] = {name: {} for name in sharing}
    for label, total in enumerate(sums):
        # Each sum to the power of 3/4.
        damped = [
            math.isqrt(x * math.isqrt(x << 16)) * telling[sharing[n]] for n, x in total.items()
        ]
        length = math.isqrt(sum([x * x for x in damped])) or 1
        for name, x in zip(total, damped):
            weights[name][label] = x * WEIGHT_UNIT // length
    return weights


def update(model: Model, example: Example) -> None:
    """A passive-aggressive step (Crammer and others, 2006), if a rival comes within the margin."""
    vector, right, offered = example
    totals = raw_scores(vector, model)
    best_right = max(right, key=totals.__getitem__)
    lead = totals[best_right]
    for label in right:
        totals[label] = 0
    rival = max(offered, key=totals.__getitem__, default=best_right)
    short = int(MARGIN * ONE) - (lead - totals[rival])
    if short <= 0 or rival in right:
        return
    step = min(short // 2, int(LARGEST_STEP * ONE))
    both = (1 << (LANE * best_right)) - (1 << (LANE * rival))
    for name, x in vector:
        change = step * x // FEATURE_UNIT**2
        if name in model.packed:
            model.packed[name] += change * both
        else:
            weights = model.sparse[name]
            weights[best_right] = weights.get(best_right, 0) + change
            weights[rival] = weights.get(rival, 0) - change


def learned_router(model: Model) -> Router:
    numbers = {name: n for n, name in enumerate(model.labels)}

    def route(tasks: Sequence[Task]) -> list[Decision]:
        offered = {catalog: offered_in(catalog, numbers) for catalog in by_catalog(tasks)}
        leaders = (tool_scores(task.request, model, offered[task.catalog], 1) for task in tasks)
        best = (scores[0] if scores else (NONE, 0.0) for scores in progress(leaders, "scoring"))
        return [Decision(calls_to(name), score) for name, score in best]

    return route


def learned_control(model: Model, examples: int) -> Control:
    about = f"learnt from {plural(examples, 'example')} and the descriptions, {REFUSING}"
    return Control(learned_router(model), about, has_score=True, model=model)
