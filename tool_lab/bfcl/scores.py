"""From verdicts to bfcl-scores.json: each run's rates, pairs of runs, and which run leads."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, TypedDict

from runfiles import FORMAT
from tool_lab.bfcl.detection import Reading, Run
from tool_lab.bfcl.diagnosis import FAILURES, NO_CALL, RowVerdict, judged_rows
from tool_lab.readers.bfcl.files import CALLS, CATEGORIES, REFUSALS, REPORTED, Question
from tool_lab.stats import intervals
from tool_lab.stats.intervals import Interval
from tool_lab.stats.paired import mcnemar
from tool_lab.stats.verdicts import Judgement, Verdict, judge


class Scored(NamedTuple):
    group: frozenset[str]  # Rows that offer the same tools are related.
    row: RowVerdict


class Lead(TypedDict):
    next: str
    shared: int
    won: int
    lost: int
    sign_flip_p: float
    verdict: Verdict


class Leader(TypedDict):
    run: str
    lead: Lead | None


def groups_of(rows: Sequence[Scored]) -> intervals.Groups:
    groups = intervals.numbered("tool_list", [group for group, _ in rows])
    enough = len(groups.sizes) >= intervals.MIN_GROUPS
    return groups if enough else intervals.numbered("row", range(len(rows)))


def row_by_row(base: Sequence[Scored], other: Sequence[Scored]) -> tuple[list[int], Judgement]:
    """The change in each row that both runs have, and how sure their sum is."""
    valid = {row["id"]: row["valid"] for _, row in other}
    shared = [scored for scored in base if scored.row["id"] in valid]
    changes, groups = [valid[row["id"]] - row["valid"] for _, row in shared], groups_of(shared)
    return changes, judge(Counter(zip(groups.totals(changes), groups.sizes)))


def leader(runs: Mapping[str, Sequence[Scored]], systems: Mapping[str, str]) -> Leader | None:
    """The run that is ahead of most others, each on the rows that the two share.

    A tie goes by the rows that all runs have, if any, so that a run of easy rows does not win.
    """
    valid = {key: {r["id"]: r["valid"] for _, r in rows} for key, rows in runs.items() if rows}
    if not valid:
        return None
    shared = set.intersection(*map(set, valid.values()))
    rates = {
        k: sum(map(rows.__getitem__, shared or rows)) / len(shared or rows)
        for k, rows in valid.items()
    }
    passed = {key: {row for row in rows if rows[row]} for key, rows in valid.items()}

    def runs_behind(key: str) -> int:
        return sum(
            len(valid[k].keys() & passed[key]) > len(valid[key].keys() & passed[k])
            for k in valid
            if k != key
        )

    best, *others = sorted(rates, key=lambda key: (-runs_behind(key), -rates[key]))
    second = next((key for key in others if systems[key] != systems[best]), None)
    if second is None:
        return {"run": best, "lead": None}
    changes, judgement = row_by_row(runs[second], runs[best])
    # On their own shared rows the next run may be the better one, and then no lead is sure.
    verdict: Verdict = judgement.verdict if judgement.total > 0 else "unclear"
    lead: Lead = {
        "next": second,
        "shared": len(changes),
        "won": changes.count(1),
        "lost": changes.count(-1),
        "sign_flip_p": judgement.test.p,
        "verdict": verdict,
    }
    return {"run": best, "lead": lead}


class Share(TypedDict, total=False):
    correct: int
    refused: int
    total: int
    missing: int
    rate: float | None
    interval: Interval


class RunFigures(TypedDict):
    categories: dict[str, Share]
    not_run: dict[str, int]
    pooled_five: Share  # simple_python, multiple, parallel, parallel_multiple and irrelevance
    calls: Share  # the eight categories that need a call
    refusals: Share  # the two of irrelevance
    credited_refusals: dict[str, int]  # as refusal, broken_call or api_failure
    refused_when_needed: Share  # real refusals in the call categories and live_relevance
    # Wrong_count, else wrong_tool, else wrong_arguments; or unreadable, refused or api_failure.
    failed_calls: dict[str, int]


class ScoredRun(RunFigures):
    system: str
    reading: Reading
    # Each has `id`, `valid`, `error_type` and `reply`. A failed one adds `failure`, `expected` and
    # `got` (2,000 characters, with any thinking last), a broken call `why`, and wrong `arguments`
    # each its `tool`, `argument`, `fault`, `given` and `allowed`. Of several calls, each is set
    # against the expected one that differs least.
    rows: list[RowVerdict]


class Paired(TypedDict):
    shared: int
    missing: int
    fixed: int
    broken: int
    mcnemar_p: float
    sign_flip_p: float
    approximate: bool


class RunPair(TypedDict):
    """Two runs of different systems, on the rows that they share."""

    base: str
    other: str
    all_rows: Paired
    categories: dict[str, Paired]


class Spread(TypedDict):
    """The range of correct rows and the ids that flip, on the rows that all repeats have."""

    shared: int
    missing: int
    range: list[int]
    flipped: list[str]


class Repeats(TypedDict):
    runs: list[str]
    pooled_five: Spread
    categories: dict[str, Spread]


class Scores(TypedDict):
    format: int
    stage: str
    inputs: dict[str, str]
    signature: str
    # The run that is ahead of most others, each on their shared rows: on all rows, on calls and on
    # refusals. Every repeat competes by itself.
    leaders: dict[str, Leader | None]
    runs: dict[str, ScoredRun]  # Repeats are NAME, NAME#2 and so on.
    pairs: list[RunPair]
    repeats: dict[str, Repeats]


NEEDS_A_CALL = (*CALLS, "live_relevance")
CHECKER = "bfcl-eval 2026.3.23"
CONTESTS = {"all_rows": CATEGORIES, "calls": CALLS, "refusals": REFUSALS}
Questions = Mapping[str, Sequence[Question]]


def by_category(
    questions: Sequence[Question], rows: Sequence[RowVerdict]
) -> dict[str, list[Scored]]:
    scored: dict[str, list[Scored]] = {}
    for question, row in zip(questions, rows):
        scored.setdefault(question.category, []).append(Scored(frozenset(question.tools), row))
    return scored


def run_figures(scored: Mapping[str, list[Scored]], questions: Questions) -> RunFigures:
    def rows_in(categories: Sequence[str]) -> list[Scored]:
        return [row for category in categories for row in scored.get(category, ())]

    def share(categories: Sequence[str], hit: Callable[[RowVerdict], bool]) -> tuple[int, Share]:
        rows = rows_in(categories)
        groups, hits = groups_of(rows), [hit(row) for _, row in rows]
        return sum(hits), {
            "total": len(rows),
            "missing": sum(len(questions.get(name, ())) for name in categories) - len(rows),
            "rate": intervals.rounded(sum(hits) / len(rows)) if rows else None,
            "interval": intervals.rate_interval(groups.totals(hits), groups.sizes),
        }

    def accuracy(categories: Sequence[str]) -> Share:
        correct, rest = share(categories, lambda row: row["valid"])
        return {"correct": correct, **rest}

    replies = Counter([row["reply"] for _, row in rows_in(REFUSALS)])
    failures = Counter([row.get("failure") for _, row in rows_in(CALLS)])
    refused, rest = share(NEEDS_A_CALL, lambda row: row["reply"] == "refusal")
    return {
        "categories": {name: accuracy([name]) for name in scored},
        "not_run": {name: len(rows) for name, rows in questions.items() if name not in scored},
        "pooled_five": accuracy(REPORTED),
        "calls": accuracy(CALLS),
        "refusals": accuracy(REFUSALS),
        "credited_refusals": {kind: replies[kind] for kind in NO_CALL},
        "refused_when_needed": {"refused": refused, **rest},
        "failed_calls": {kind: failures[kind] for kind in FAILURES},
    }


def paired(base: Sequence[Scored], other: Sequence[Scored], size: int) -> Paired:
    changes, judgement = row_by_row(base, other)
    fixed, broken = changes.count(1), changes.count(-1)
    return {
        "shared": len(changes),
        "missing": size - len(changes),
        "fixed": fixed,
        "broken": broken,
        "mcnemar_p": mcnemar(fixed, broken).p,
        "sign_flip_p": judgement.test.p,
        "approximate": judgement.test.approximate or mcnemar(fixed, broken).approximate,
    }


def run_pairs(
    scored: Mapping[str, Mapping[str, list[Scored]]],
    systems: Mapping[str, str],
    questions: Questions,
) -> list[RunPair]:
    """Every two runs of different systems, on the rows that both have."""
    every = {key: [row for rows in run.values() for row in rows] for key, run in scored.items()}
    return [
        {
            "base": base,
            "other": other,
            "all_rows": paired(every[base], every[other], sum(map(len, questions.values()))),
            "categories": {
                name: paired(rows, scored[other][name], len(questions[name]))
                for name, rows in scored[base].items()
                if name in scored[other]
            },
        }
        for base, other in combinations(scored, 2)
        if systems[base] != systems[other]
    ]


def spread(runs: Sequence[Mapping[str, list[Scored]]], names: Sequence[str], size: int) -> Spread:
    """How far repeats differ, on the rows that they all have."""
    verdicts = [{r["id"]: r["valid"] for n in names for _, r in run.get(n, ())} for run in runs]
    shared = [key for key in verdicts[0] if all(key in run for run in verdicts)]
    correct = [sum(run[key] for key in shared) for run in verdicts]
    return {
        "shared": len(shared),
        "missing": size - len(shared),
        "range": [min(correct), max(correct)],
        "flipped": [key for key in shared if len({run[key] for run in verdicts}) > 1],
    }


def repeats(
    scored: Mapping[str, Mapping[str, list[Scored]]],
    systems: Mapping[str, str],
    questions: Questions,
) -> dict[str, Repeats]:
    parts = {**{name: [name] for name in questions}, "pooled_five": list(REPORTED)}
    sizes = {p: sum(len(questions.get(name, ())) for name in names) for p, names in parts.items()}
    by_system: dict[str, Repeats] = {}
    for system, count in Counter(systems.values()).items():
        if count > 1:
            keys = [key for key in scored if systems[key] == system]
            runs = [scored[key] for key in keys]
            spreads = {part: spread(runs, names, sizes[part]) for part, names in parts.items()}
            by_system[system] = {
                "runs": keys,
                "pooled_five": spreads.pop("pooled_five"),
                "categories": {name: part for name, part in spreads.items() if part["shared"]},
            }
    return by_system


def scores(
    questions: Questions,
    runs: Mapping[str, Run],
    systems: Mapping[str, str],
    inputs: dict[str, str],
) -> Scores:
    scored_runs: dict[str, ScoredRun] = {}
    scored = {}
    for key, run in runs.items():
        rows = judged_rows(run)
        scored[key] = by_category(run.questions, rows)
        figures = run_figures(scored[key], questions)
        scored_runs[key] = {"system": systems[key], "reading": run.reading, **figures, "rows": rows}
    signature = [f"tool-or-none:score_bfcl:{FORMAT}|as:{CHECKER}|dataset:{inputs['dataset'][:8]}"]
    signature += ("{}:{style},{names}".format(key, **run.reading) for key, run in runs.items())
    leaders = {
        contest: leader(
            {k: [r for c in names for r in run.get(c, ())] for k, run in scored.items()}, systems
        )
        for contest, names in CONTESTS.items()
    }
    return {
        "format": FORMAT,
        "stage": "score_bfcl",
        "inputs": inputs,
        "signature": "|".join(signature),
        "leaders": leaders,
        "runs": scored_runs,
        "pairs": run_pairs(scored, systems, questions),
        "repeats": repeats(scored, systems, questions),
    }
