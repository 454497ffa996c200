"""Fits the assembler's confidence on the tuning side of BFCL, and prints confidence_weights.py.

python3 -m tool_lab.assembler.fitting BFCL
"""

from __future__ import annotations

import argparse
import math
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cli import InputError, progress
from tool_lab.assembler.choosers.rules import by_rules
from tool_lab.assembler.confidence import Signs, chance
from tool_lab.assembler.router import Assembled, assembled
from tool_lab.assembler.study import is_valid
from tool_lab.core.scripts import script
from tool_lab.core.types import Catalog, Task
from tool_lab.readers.bfcl.files import Question, read_questions
from tool_lab.readers.bfcl.rows import read_sample

PENALTY, STEPS = 2.0, 12  # on the squares of the weights; of Newton's method
MADE_UP = 0.5  # what a row that we changed counts for, beside one of BFCL's own
HEADER = '"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""\n\nFITTED = {'


class Example(NamedTuple):
    signs: Signs
    is_right: bool
    weight: float


def without_needed_tool(task: Task, question: Question) -> Task | None:
    """The same request with the row's other tools, for which any reply with a call is wrong."""
    needed = [schema["name"] for schema in question.schemas[-1:]]
    others = [tool for name, tool in task.catalog.tools.items() if name not in needed]
    return task._replace(catalog=Catalog(others)) if needed and others else None


def judged(task: Task, question: Question) -> tuple[Assembled, bool]:
    reply = assembled(task, by_rules)
    return reply, is_valid(question, reply.decision.calls or ())


def weighed(replies: Sequence[tuple[Assembled, bool]], share: float) -> list[Example]:
    """A function that many rows call counts by the root of their number, or the few large ones
    would decide what is said of all the functions that we have never seen."""
    rows = Counter(reply.decision.pick for reply, _ in replies)
    return [
        Example(signs, is_right, share * rows[decision.pick] ** -0.5)
        for (decision, signs), is_right in replies
        if signs
    ]


def examples_in(folder: Path) -> list[Example]:
    """The rules were written from these rows, so they seldom take a near miss for the right tool
    here, or a wrong word for a name. Each row is therefore also tried without a tool that it needs,
    and in small letters, which gives new mistakes."""
    categories, _ = read_sample(folder, (), "tuning", None)
    questions = {q.id: q for q in chain(*read_questions(folder)[0].values())}
    replies, lowered, near_misses = [], [], []
    for task in progress(chain(*categories.values()), "assembling"):
        question = questions[task.id]
        replies.append(judged(task, question))
        if question.expected:
            lowered.append(judged(task._replace(request=task.request.lower()), question))
        if lacking := without_needed_tool(task, question):
            near_misses.append((assembled(lacking, by_rules), False))
    return weighed(replies, 1.0) + weighed(near_misses, MADE_UP) + weighed(lowered, MADE_UP)


def solved(matrix: list[list[float]], vector: Sequence[float]) -> list[float]:
    """By Gauss and Jordan. The matrix is positive definite, so no rows need swapping.

    >>> solved([[2, 0], [0, 4]], [2, 2])
    [1.0, 0.5]
    """
    rows = [[*row, value] for row, value in zip(matrix, vector)]
    for n in range(len(rows)):
        pivot = [value / rows[n][n] for value in rows[n]]
        rows = [[a - row[n] * b for a, b in zip(row, pivot)] for row in rows]
        rows[n] = pivot
    return [row[-1] for row in rows]


def fitted(examples: Sequence[Example]) -> dict[str, float]:
    """Logistic regression. The constant has no penalty."""
    weights = dict.fromkeys(["constant", *examples[0].signs], 0.0)
    columns = [[example.signs.get(name, 1.0) for example in examples] for name in weights]
    penalties = [0.0, *[PENALTY] * (len(weights) - 1)]
    for _ in range(STEPS):
        chances = [chance(example.signs, weights) for example in examples]
        errors = [e.weight * (e.is_right - p) for e, p in zip(examples, chances)]
        spreads = [e.weight * p * (1 - p) for e, p in zip(examples, chances)]
        slope = [
            math.fsum(map(math.prod, zip(errors, column))) - penalty * weight
            for column, penalty, weight in zip(columns, penalties, weights.values())
        ]
        bend = [[math.fsum(map(math.prod, zip(spreads, a, b))) for b in columns] for a in columns]
        for n, penalty in enumerate(penalties):
            bend[n][n] += penalty
        weights = {name: weights[name] + step for name, step in zip(weights, solved(bend, slope))}
    return {name: round(weight, 3) for name, weight in weights.items()}


@script
def main(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bfcl", metavar="BFCL", type=Path, help="its data folder or wheel")
    examples = examples_in(parser.parse_args(argv).bfcl)
    if len({example.is_right for example in examples}) < 2:
        raise InputError("the tuning side must give both right and wrong calls")
    print(HEADER, *(f'    "{name}": {w},' for name, w in fitted(examples).items()), "}", sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
