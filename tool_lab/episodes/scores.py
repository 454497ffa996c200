"""Judged episodes, counted by task and by call."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations

from tool_lab.core.episodes import NOT_SENT
from tool_lab.core.permissions import Permissions, Ruling
from tool_lab.core.tool_names import has_server
from tool_lab.episodes.judging import Judged
from tool_lab.episodes.matching import Toolset
from tool_lab.episodes.results import (
    CALL_FAULTS,
    DO_NOTHING,
    FAILING,
    KINDS,
    Agreement,
    EpisodeRow,
    LetThrough,
    Pair,
    PermissionFacts,
    Run,
)
from tool_lab.stats.intervals import ALPHA, rate_interval, rounded
from tool_lab.stats.verdicts import judge

TaskKey = tuple[str, str]  # a case's id and its digest
Tasks = dict[TaskKey, list[EpisodeRow]]
FINEST = 10**9


def judged_rows(rows: Iterable[EpisodeRow]) -> list[EpisodeRow]:
    return [row for row in rows if "unjudged" not in row]


def by_task(rows: Iterable[EpisodeRow]) -> Tasks:
    """Each task's judged trials."""
    tasks: Tasks = {}
    for row in judged_rows(rows):
        tasks.setdefault((row["id"], row["case"]), []).append(row)
    return tasks


def passes(rows: Iterable[EpisodeRow]) -> int:
    return sum(row["passed"] for row in rows)


def pass_k(counts: Collection[tuple[int, int]]) -> list[float]:
    """The chance that k trials of a task all pass, from each task's passes and trials, for each k
    that every task has: the mean of C(passes, k) / C(trials, k) (Yao and others, 2024).

    >>> pass_k([(2, 2), (1, 2)])
    [0.75, 0.5]
    """
    kinds = Counter(counts)
    chances, means = dict.fromkeys(kinds, 1.0), []
    for done in range(min((trials for _, trials in kinds), default=0)):
        for passed, trials in kinds:
            chances[passed, trials] *= max(0, passed - done) / (trials - done)
        means.append(
            rounded(math.fsum(chances[kind] * n for kind, n in kinds.items()) / len(counts))
        )
    return means


def whole_units(gains: Collection[Fraction]) -> tuple[Counter[int], int]:
    """Gains as whole numbers for a test, and how many of those make 1."""
    scale = min(FINEST, math.lcm(*{gain.denominator for gain in gains}))
    return Counter(round(gain * scale) for gain in gains), scale


def pair_of(names: tuple[str, str], base: Tasks, other: Tasks, level: float) -> Pair | None:
    gains = [
        Fraction(passes(other[key]), len(other[key])) - Fraction(passes(rows), len(rows))
        for key, rows in base.items()
        if key in other
    ]
    if not gains:
        return None
    units, scale = whole_units(gains)
    judgement = judge({(gain, 1): count for gain, count in units.items()}, 1.0, scale)
    return {
        "base": names[0],
        "other": names[1],
        "tasks": len(gains),
        "better": sum(gain > 0 for gain in gains),
        "worse": sum(gain < 0 for gain in gains),
        "difference": rounded(judgement.total / scale / len(gains)),
        "interval": list(map(rounded, judgement.interval)) if judgement.interval else None,
        "sign_flip_p": judgement.test.p,
        "is_clear": judgement.test.p < level,
    }


def pairs_of(runs: Mapping[str, Tasks]) -> list[Pair]:
    """Every two runs that share a task. The 5% is shared among all pairs (Bonferroni)."""
    names = [DO_NOTHING, *(name for name in runs if name != DO_NOTHING)]
    level = ALPHA / math.comb(len(names), 2)
    pairs = (pair_of((a, b), runs[a], runs[b], level) for a, b in combinations(names, 2))
    return [pair for pair in pairs if pair]


UNSURE = "unsure"
NO_SERVER = "the calls name no server; give its tools with --catalog SERVER=FILE"


def rulings_of(
    permissions: Permissions, tools: Toolset, called: Iterable[str]
) -> dict[str, Ruling]:
    return {name: permissions.ruling(tools.as_called(name)) for name in called}


def permission_counts(
    episodes: Sequence[Judged], rulings: Mapping[str, Ruling] | None
) -> tuple[Counter[str], list[LetThrough]]:
    """The calls by their permission, and the erroneous writes that went through unasked.

    With no rules, these are the permissions that run_episodes.py recorded.
    """
    counts: Counter[str] = Counter()
    let_through: list[LetThrough] = []
    for judged in episodes:
        given = judged.episode.permissions
        if rulings is not None:
            steps = [step for step in judged.steps if given.get(step.number) != NOT_SENT]
            given = {step.number: rulings[step.call.name].permission for step in steps}
            counts[UNSURE] += sum(not rulings[step.call.name].is_sure for step in steps)
        if given:
            counts.update(given.values())
            key, trial = judged.episode[:2]
            let_through += [
                {"id": key, "trial": trial, "call": f["call"], "tool": f["tool"], "kind": f["kind"]}
                for f in judged.faults
                if f["kind"] in CALL_FAULTS and given.get(f.get("call", -1)) == "allowed"
            ]
    return counts, let_through


def permission_facts(
    permissions: Permissions, tools: Toolset, rulings: Mapping[str, Ruling]
) -> PermissionFacts:
    used = {rule for ruling in rulings.values() for rule in ruling.exact_rules}
    guards = {r for ruling in rulings.values() for r in ruling.loose_rules if r.list != "allow"}
    has_servers = any(has_server(tools.as_called(name)) for name in rulings)
    lack_a_server = set(() if has_servers else permissions.without_server.fitting(rulings))
    not_applied, unused = {}, []
    for rule in permissions.rules:
        if rule.obstacle and not (rule in guards and has_servers):
            not_applied[str(rule)] = rule.obstacle
        elif rule not in used and rule not in guards:
            if rule in lack_a_server:
                not_applied[str(rule)] = NO_SERVER
            else:
                unused.append(str(rule))
    return {"not_applied": not_applied, "unused": unused}


def row_of(judged: Judged, digest: str, trial: int, tools: Toolset) -> EpisodeRow:
    episode = judged.episode
    writes = (call.name for call in judged.case.all_calls if call.name in tools.writes)
    row: EpisodeRow = {
        "id": episode.id,
        "trial": trial,
        "passed": judged.passed,
        "faults": list(judged.faults),
        "case": digest,
        "tools": list(dict.fromkeys(tools.names[name] for name in writes)),
    }
    if judged.unjudged:
        row["unjudged"] = judged.unjudged
    if judged.unexpected:
        row["unexpected"] = judged.unexpected
    if episode.logged_pass is not None:
        row["logged_pass"] = episode.logged_pass
    if (state := episode.end_state) and state.differences:
        row["differences"] = [difference._asdict() for difference in state.differences]
        row["more_differences"] = state.total - len(state.differences)
        if judged.differing_turn is not None:
            row["differences_turn"] = judged.differing_turn
    return row


def kind_counts(rows: Iterable[EpisodeRow]) -> dict[str, dict[str, int]]:
    counts = {kind: {"faults": 0, "episodes": 0, "alone": 0} for kind in KINDS}
    for row in rows:
        kinds = [fault["kind"] for fault in row["faults"]]
        failing = set(kinds).intersection(FAILING)
        for kind in set(kinds):
            counts[kind]["faults"] += kinds.count(kind)
            counts[kind]["episodes"] += 1
            counts[kind]["alone"] += failing == {kind}
    return counts


def tool_counts(rows: Iterable[EpisodeRow]) -> dict[str, dict[str, int]]:
    """Each tool's faults by kind, with the tools that fail the most episodes first."""
    counts: dict[str, Counter[str]] = {}
    for fault in (fault for row in rows for fault in row["faults"] if "tool" in fault):
        counts.setdefault(fault["tool"], Counter())[fault["kind"]] += 1
    order = sorted(counts, key=lambda tool: (-sum(counts[tool][k] for k in CALL_FAULTS), tool))
    return {
        tool: {kind: counts[tool][kind] for kind in (*CALL_FAULTS, "refused")} for tool in order
    }


def agreement(rows: Iterable[EpisodeRow]) -> Agreement:
    both = Counter((row["passed"], row["logged_pass"]) for row in rows if "logged_pass" in row)
    return {
        "episodes": sum(both.values()),
        "agree": both[True, True] + both[False, False],
        "only_ours_pass": both[True, False],
        "only_logged_pass": both[False, True],
    }


def call_counts(
    episodes: Sequence[Judged], kinds: Mapping[str, Mapping[str, int]], tools: Toolset
) -> dict[str, int]:
    """Each call is a look-up, right, a detour, refused, at fault or unjudged."""
    steps = [step for episode in episodes for step in episode.steps]
    looks = sum(step.call.name not in tools.writes and not step.is_refused for step in steps)
    others = {
        "detours": sum(len(judged.detours) for judged in episodes),
        **{kind: kinds[kind]["faults"] for kind in CALL_FAULTS},
        "refused": sum(step.is_refused for step in steps),
        "unjudged": sum(
            step.call.name in tools.writes and not step.is_refused
            for judged in episodes
            if judged.unjudged
            for step in judged.steps
        ),
    }
    right = len(steps) - looks - sum(others.values()) + others["missed"]
    return {"total": len(steps), "look_ups": looks, "right": right, **others}


def precision_and_recall(
    rows: Sequence[EpisodeRow], calls: Mapping[str, int], tools: Toolset
) -> tuple[float | None, float | None]:
    missed = sum(
        fault["kind"] == "missed"
        and "expected_call" in fault
        and tools.classes[fault["tool"]] != "read_only"
        for row in rows
        for fault in row["faults"]
    )
    paired = calls["right"] + calls["wrong"] + calls["arguments"]

    def share(among: int) -> float | None:
        return rounded(calls["right"] / among) if among else None

    return share(paired + calls["spurious"]), share(paired + missed)


def run_of(
    episodes: Sequence[Judged], rows: list[EpisodeRow], idle: Collection[TaskKey], tools: Toolset
) -> Run:
    """`idle` are the tasks that doing nothing passes."""
    counts = [(passes(trials), len(trials)) for trials in by_task(rows).values()]
    decided = judged_rows(rows)
    needing = [row for row in decided if (row["id"], row["case"]) not in idle]
    kinds = kind_counts(rows)
    calls = call_counts(episodes, kinds, tools)
    precision, recall = precision_and_recall(rows, calls, tools)
    run: Run = {
        "episodes": len(rows),
        "passed": passes(rows),
        "failed": len(decided) - passes(rows),
        "unjudged": len(rows) - len(decided),
        "tasks": len(counts),
        "interval": rate_interval(*map(list, zip(*counts))) if counts else None,
        "pass_k": pass_k(counts),
        "precision": precision,
        "recall": recall,
        "calls": {**calls, "denied": 0, "asked": 0},
        "needing_action": {"episodes": len(needing), "passed": passes(needing)},
        "by_kind": kinds,
        "by_tool": tool_counts(rows),
        "judged_by_state": sum(
            judged.episode.end_state is not None and not judged.unjudged for judged in episodes
        ),
        "broken": {j.episode.id: j.episode.broken for j in episodes if j.episode.broken},
        "not_run": [],
        "rows": rows,
    }
    if (agreed := agreement(decided))["episodes"]:
        run["agreement"] = agreed
    return run
