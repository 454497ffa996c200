"""From verdicts to figures: one run's rates, pairs of runs, and repeats of one system."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from runfiles import Json
from tool_lab.bfcl.diagnosis import FAILURES, NO_CALL
from tool_lab.bfcl.files import CALLS, REFUSALS, REPORTED, Question
from tool_lab.core import stats

NEEDS_A_CALL = (*CALLS, "live_relevance")
POOLS = {"pooled_five": REPORTED, "calls": CALLS, "refusals": REFUSALS}
Questions = Mapping[str, Sequence[Question]]


class Scored(NamedTuple):
    group: frozenset[str]  # Rows that offer the same tools are related.
    row: Json


def by_category(questions: Sequence[Question], rows: Sequence[Json]) -> dict[str, list[Scored]]:
    found: dict[str, list[Scored]] = {}
    for question, row in zip(questions, rows):
        found.setdefault(question.category, []).append(Scored(frozenset(question.tools), row))
    return found


def groups_of(rows: Sequence[Scored]) -> stats.Groups:
    groups = stats.numbered("tool_list", [group for group, _ in rows])
    enough = len(groups.sizes) >= stats.MIN_GROUPS
    return groups if enough else stats.numbered("row", range(len(rows)))


def run_figures(scored: Mapping[str, list[Scored]], questions: Questions) -> Json:
    def rows_in(categories: Sequence[str]) -> list[Scored]:
        return [row for category in categories for row in scored.get(category, ())]

    def share(categories: Sequence[str], label: str, hit: Callable[[Json], bool]) -> Json:
        rows = rows_in(categories)
        groups, hits = groups_of(rows), [hit(row) for _, row in rows]
        return {
            label: sum(hits),
            "total": len(rows),
            "missing": sum(len(questions.get(name, ())) for name in categories) - len(rows),
            "rate": stats.rounded(sum(hits) / len(rows)) if rows else None,
            "interval": stats.rate_interval(groups.totals(hits), groups.sizes),
        }

    def accuracy(categories: Sequence[str]) -> Json:
        return share(categories, "correct", lambda row: row["valid"])

    replies = Counter([row["reply"] for _, row in rows_in(REFUSALS)])
    failures = Counter([row.get("failure") for _, row in rows_in(CALLS)])
    refused = share(NEEDS_A_CALL, "refused", lambda row: row["reply"] == "refusal")
    return {
        "categories": {name: accuracy([name]) for name in scored},
        "not_run": {name: len(rows) for name, rows in questions.items() if name not in scored},
        **{pool: accuracy(categories) for pool, categories in POOLS.items()},
        "credited_refusals": {kind: replies[kind] for kind in NO_CALL},
        "refused_when_needed": refused,
        "failed_calls": {kind: failures[kind] for kind in FAILURES},
    }


def paired(base: Sequence[Scored], other: Sequence[Scored], size: int) -> Json:
    valid = {row["id"]: row["valid"] for _, row in other}
    shared = [scored for scored in base if scored.row["id"] in valid]
    changes = [valid[row["id"]] - row["valid"] for _, row in shared]
    fixed, broken = changes.count(1), changes.count(-1)
    return {
        "shared": len(shared),
        "missing": size - len(shared),
        "fixed": fixed,
        "broken": broken,
        "mcnemar_p": stats.mcnemar_p(fixed, broken),
        "sign_flip_p": stats.sign_flip_p(groups_of(shared).totals(changes)),
    }


def run_pairs(
    scored: Mapping[str, Mapping[str, list[Scored]]],
    systems: Mapping[str, str],
    questions: Questions,
) -> list[Json]:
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


def spread(runs: Sequence[Mapping[str, list[Scored]]], names: Sequence[str], size: int) -> Json:
    """On the rows that every repeat has, so that the range is not one of missing rows."""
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
) -> Json:
    parts = {**{name: [name] for name in questions}, "pooled_five": list(REPORTED)}
    sizes = {p: sum(len(questions.get(name, ())) for name in names) for p, names in parts.items()}
    found = {}
    for system, count in Counter(systems.values()).items():
        if count > 1:
            keys = [key for key in scored if systems[key] == system]
            runs = [scored[key] for key in keys]
            spreads = {part: spread(runs, names, sizes[part]) for part, names in parts.items()}
            found[system] = {
                "runs": keys,
                "pooled_five": spreads.pop("pooled_five"),
                "categories": {name: part for name, part in spreads.items() if part["shared"]},
            }
    return found
