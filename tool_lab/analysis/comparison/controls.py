"""The controls of one comparison, with `learned` taught by the examples or by the rows."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from cli import InputError, brief, warn
from tool_lab.core.masking import masked
from tool_lab.core.types import Catalog, Row
from tool_lab.core.wording import plural
from tool_lab.routers.controls import CONTROLS, Control
from tool_lab.routers.learned import LEARNED, learned_control, request_key, train

NAMES = (*CONTROLS, LEARNED)


class TrainingSet(NamedTuple):
    rows: list[Row]
    remark: str = ""


def control_names(asked: Sequence[str], systems: Collection[str], has_examples: bool) -> list[str]:
    """The controls to run. A system may be called `learned`, and then takes its place."""
    if has_examples and LEARNED in systems:
        raise InputError(
            f"--predictions: with --examples the name {LEARNED!r} is taken; choose another"
        )
    names = [name for name in asked or NAMES[: len(CONTROLS) + has_examples] if name not in systems]
    for name in names:
        if name not in NAMES:
            raise InputError(f"--methods: {brief(name)} is not one of {', '.join(NAMES)}")
    if has_examples and LEARNED not in names:
        raise InputError(f"--examples are for {LEARNED}, which --methods leaves out")
    if not names and not systems:
        raise InputError("--methods: nothing to compare; name a control, or add --predictions")
    return list(dict.fromkeys(names))


def without_judged(examples: Sequence[Row], judged: Sequence[Row]) -> TrainingSet:
    """The examples that equal no judged request, so that no model is judged on what it saw."""
    keys = {request_key(row.task.request) for row in judged}
    kept = [row for row in examples if row.answer and request_key(row.task.request) not in keys]
    dropped = sum(bool(row.answer) for row in examples) - len(kept)
    if not kept:
        raise InputError(
            "--examples: every labelled one equals a request that is judged; to learn from those "
            f"by folds, leave --examples out and add --methods {LEARNED}"
        )
    return TrainingSet(
        kept, f"Left out {plural(dropped, 'example')} equal to a request that is judged."
    )


def without_secrets(training: TrainingSet) -> TrainingSet:
    """A model holds the words that it learned from, so one that is exported learns no secret."""
    rows = [
        row._replace(task=row.task._replace(request=masked(row.task.request)))
        for row in training.rows
    ]
    if count := sum(new.task.request != old.task.request for new, old in zip(rows, training.rows)):
        warn(
            f"the exported router learns from {plural(count, 'request')} with a secret masked",
            "note",
        )
    return training._replace(rows=rows)


def controls_of(
    names: Sequence[str], training: TrainingSet, catalogs: Collection[Catalog]
) -> dict[str, Control]:
    controls = dict(CONTROLS)
    if LEARNED in names:
        controls[LEARNED] = learned_control(train(training.rows, catalogs), len(training.rows))
    return {name: controls[name] for name in names}
