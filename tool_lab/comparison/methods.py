"""The methods of one comparison: the controls, the user's systems, and each with its threshold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from cli import InputError, brief, progress, warn
from study import NONE
from tool_lab.comparison.cost_curves import Jump, scored_picks
from tool_lab.comparison.limits import Limit, Sample, bars_for
from tool_lab.comparison.prices import Prices
from tool_lab.comparison.results import LimitRecord, Threshold, ToolPrices
from tool_lab.comparison.thresholds import (
    BY_REQUEST,
    FOLDS,
    Folded,
    Training,
    folds_by_text,
    folds_of,
    in_its_folds,
    policy_of,
    request_folds,
    with_asking,
    with_threshold,
)
from tool_lab.comparison.unread import Holding
from tool_lab.core.masking import masked
from tool_lab.core.requests import request_text
from tool_lab.core.seal import Sealed
from tool_lab.core.types import Catalog, Decision, Policy, Row
from tool_lab.core.wording import plural
from tool_lab.routers.controls import CONTROLS, SUBWORD, Control, run_all
from tool_lab.routers.learned import LEARNED, learned_control, learned_router, train
from tool_lab.stats.intervals import Groups

NAMES = (*CONTROLS, LEARNED)
EXPORTABLE = (SUBWORD, LEARNED)


class TrainingSet(NamedTuple):
    rows: list[Row]
    remark: str = ""


def control_names(
    asked: Sequence[str], systems: Collection[str], *, has_examples: bool
) -> list[str]:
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
    keys = {request_text(row.task.request) for row in judged}
    kept = [row for row in examples if row.answer and request_text(row.task.request) not in keys]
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


BY_GROUP = "up to five folds by group"


def group_folds(column: Sequence[str]) -> list[int]:
    """Each row's fold, with every group in one: the largest go first, each to the smallest fold."""
    sizes, fold_of = [0] * FOLDS, {}
    for group, size in sorted(Counter(column).items(), key=lambda item: (-item[1], item[0])):
        fold_of[group] = sizes.index(min(sizes))
        sizes[fold_of[group]] += size
    return [fold_of[group] for group in column]


def learned_by_folds(
    rows: Sequence[Row], prices: Prices, column: Sequence[str] | None = None
) -> Folded:
    """Each row's decision, by a model and a threshold that saw neither its group nor its text.

    With five folds, that takes 16 trainings.
    """
    texts = [request_text(row.task.request) for row in rows]
    fold_of = group_folds(column) if column else request_folds(texts, rows)
    folds, catalogs = sorted(set(fold_of)), dict.fromkeys(row.task.catalog for row in rows)
    judging = folds_by_text(texts, fold_of)

    def decisions_without(*left_out: int) -> dict[int, Decision]:
        numbers = [n for n, fold in enumerate(fold_of) if fold in left_out]
        others = [row for row, text in zip(rows, texts) if judging[text].isdisjoint(left_out)]
        router = learned_router(train(others, catalogs))
        return dict(zip(numbers, router([rows[n].task for n in numbers])))

    by_row = {n: d for fold in progress(folds, "folds") for n, d in decisions_without(fold).items()}
    decisions = [by_row[n] for n in range(len(rows))]

    @cache  # It takes ten more trainings, which a given threshold does not need.
    def inner_decisions() -> dict[int, dict[int, Decision]]:
        inner: dict[int, dict[int, Decision]] = {fold: {} for fold in folds}
        for pair in progress(combinations(folds, 2), "folds for the thresholds"):
            for n, decision in decisions_without(*pair).items():
                if (judged := sum(pair) - fold_of[n]) not in judging[texts[n]]:
                    inner[judged][n] = decision
        return inner

    def training() -> Training:
        for fold, fold_decisions in inner_decisions().items():
            yield (
                fold,
                scored_picks(
                    [rows[n] for n in fold_decisions], list(fold_decisions.values()), prices
                ),
            )

    scheme = BY_GROUP if column else BY_REQUEST
    return Folded(decisions, scored_picks(rows, decisions, prices), scheme, fold_of, training)


THRESHOLDED, ASKING = "+threshold", "+ask"


class Settings(NamedTuple):
    controls: Mapping[str, Control]
    prices: Prices
    thresholds: Mapping[str, float] = {}  # By method; the key "" holds a value given with no name.
    pair: Sequence[str] = ()
    tool_prices: ToolPrices | None = None
    by_folds: bool = False  # Whether `learned` was taught by the very rows that are judged.
    has_ids: bool = True  # If not, the rows are known by their numbers.
    limits: Sequence[Limit] = ()
    unlabelled: int = 0  # how many rows were left out for having no answer
    is_chosen: bool = False  # Whether the others were labelled because methods disagreed on them.
    has_logged_labels: bool = False  # Whether the answers are the agent's own calls.
    exported: Sequence[str] = ()
    holding: Holding = Holding()


class Method(NamedTuple):
    decisions: Sequence[Decision]
    about: str = ""  # Only a control has it.
    seal: str = ""
    threshold: Threshold | None = None
    before: Sequence[Decision] = ()  # that threshold
    jumps: Sequence[Jump] = ()
    policies: Sequence[Policy] = ()
    is_agent: bool = False
    sealed: Sealed = Sealed()


def source_of(name: str, fitted: Container[str] = ()) -> str:
    """The system or control whose picks a method starts from.

    A system's own name may end in +ask, but it is then not among the `fitted` methods.
    """
    if name.endswith(ASKING) and name in fitted:
        return name.removesuffix(ASKING)
    return name.removesuffix(THRESHOLDED)


def can_be_shipped(source: str) -> bool:
    """Whether the user can take a router away: it is their own, or we can export it."""
    return source not in CONTROLS or source in EXPORTABLE


def thresholded(systems: Mapping[str, Method], settings: Settings) -> dict[str, float | None]:
    """The name of each method with a threshold, and the value if one was given."""
    confident = [n for n in systems if any(d.confidence is not None for d in systems[n].decisions)]
    scored = [name for name, control in settings.controls.items() if control.has_score]
    given = {source_of(name): value for name, value in settings.thresholds.items()}
    if "" in given:  # Scores of different kinds share no scale, so it is for one kind alone.
        if not confident and not scored:
            raise InputError("--threshold: no method of this run has a confidence to apply it to")
        given = {**dict.fromkeys(confident or scored[-1:], given.pop("")), **given}
    if unknown := given.keys() - {*scored, *confident}:
        raise InputError(
            f"--threshold: {brief(min(unknown))} is no method of this run that has a confidence; "
            f"those are: {', '.join(scored + confident) or 'none'}"
        )
    return {
        name: given.get(source_of(name)) for name in scored + [n + THRESHOLDED for n in confident]
    }


def warn_if_one_sided(rows: Sequence[Row]) -> None:
    none_rows = sum(NONE in row.answer for row in rows)
    if none_rows in (0, len(rows)):
        warn(
            f"{'only' if none_rows else 'no'} rows with the answer none: a threshold "
            "needs rows of both kinds, so one fitted here will not carry over to real requests"
        )


def learned_folds(
    rows: Sequence[Row], prices: Prices, column: Sequence[str] | None
) -> tuple[Folded, str]:
    """`learned` by folds, and what it learnt from."""
    if column and len(set(column)) == 1:
        warn(f"all rows are in one group, so {LEARNED} is judged on the group that it learnt from")
        column = None
    source = "the rows of other groups" if column else "the other four fifths of the rows"
    return learned_by_folds(rows, prices, column), f"learnt from {source}"


def asking_names(
    thresholds: Iterable[str], systems: Mapping[str, Method], settings: Settings
) -> dict[str, str]:
    """For each method with a threshold, the name of the one that also asks."""
    if settings.prices.ask is None:
        return {}
    names = {name: source_of(name) + ASKING for name in thresholds}
    if not names:
        warn("--cost prices asking, but no method of this run has a confidence to ask by")
    if taken := systems.keys() & names.values():
        name = min(taken)
        raise InputError(f"--predictions: with a price for ask, {brief(name)} is taken; rename it")
    return names


def all_methods(
    rows: Sequence[Row],
    systems: Mapping[str, Method],
    settings: Settings,
    *,
    groups: Groups,
    thresholds: Mapping[str, float | None],
    asking: Mapping[str, str],
    group_column: Sequence[str] | None,
    sample: Sample,
) -> tuple[dict[str, Method], dict[str, dict[str, LimitRecord]]]:
    """Every method's decisions, and what the limits ask of each control and system."""
    tasks, prices = [row.task for row in rows], settings.prices
    methods, ready = {}, {}
    routers = {n: c.router for n, c in settings.controls.items() if n != LEARNED}
    decided = run_all(routers, tasks)
    for name, control in settings.controls.items():
        if name == LEARNED and settings.by_folds:
            ready[name], about = learned_folds(rows, prices, group_column)
            methods[name] = Method(ready[name].decisions, about)
        else:
            methods[name] = Method(decided.get(name) or control.router(tasks), control.about)
    methods.update(systems)
    limits, askers = {n: bars_for(rows, m.decisions, (), sample)[1] for n, m in methods.items()}, {}
    folds = cache(lambda: folds_of(rows, groups))
    for name, given in thresholds.items():
        source = source_of(name)
        decisions, about = methods[source][:2]
        folded = ready.get(name) or in_its_folds(rows, decisions, folds(), prices)
        bars, limits[source] = bars_for(rows, decisions, folded.ascending, sample)
        refusing = with_threshold(rows, folded, prices, given, bars=bars)
        methods[name] = Method(refusing.decisions, about, "", *refusing[1:])
        if name in asking:
            asked = with_asking(rows, folded, prices, given, bars)
            about = about and f"{source}, asking the person when it is unsure"
            askers[asking[name]] = Method(asked.decisions, about, "", *asked[1:])
    return {**methods, **askers}, limits


def deployed(method: Method) -> Sequence[Decision]:
    """A method's decisions under the policy that would be shipped."""
    if method.threshold is None:
        return method.decisions
    return list(map(policy_of(method.threshold).applied, method.before))
