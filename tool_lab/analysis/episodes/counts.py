"""A run's judged episodes as rows and counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from tool_lab.analysis.episodes.faults import Judged
from tool_lab.analysis.episodes.rates import TaskKey, by_task, judged_rows, pass_k, passes
from tool_lab.analysis.episodes.results import (
    CALL_FAULTS,
    FAILING,
    KINDS,
    Agreement,
    EpisodeRow,
    Run,
)
from tool_lab.analysis.episodes.toolset import Toolset
from tool_lab.stats.intervals import rate_interval


def row_of(one: Judged, digest: str, trial: int) -> EpisodeRow:
    episode = one.episode
    row: EpisodeRow = {
        "id": episode.id,
        "trial": trial,
        "passed": one.passed,
        "faults": one.faults,
        "case": digest,
    }
    if one.unjudged:
        row["unjudged"] = one.unjudged
    if one.unexpected:
        row["unexpected"] = one.unexpected
    if episode.logged_pass is not None:
        row["logged_pass"] = episode.logged_pass
    if (state := episode.end_state) and state.differences:
        row["differences"] = [difference._asdict() for difference in state.differences]
        row["more_differences"] = state.total - len(state.differences)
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
    steps = [step for one in episodes for step in one.steps]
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


def run_of(
    episodes: Sequence[Judged], rows: list[EpisodeRow], idle: Collection[TaskKey], tools: Toolset
) -> Run:
    """`idle` are the tasks that doing nothing passes."""
    counts = [(passes(own), len(own)) for own in by_task(rows).values()]
    decided = judged_rows(rows)
    needing = [row for row in decided if (row["id"], row["case"]) not in idle]
    kinds = kind_counts(rows)
    run: Run = {
        "episodes": len(rows),
        "passed": passes(rows),
        "failed": len(decided) - passes(rows),
        "unjudged": len(rows) - len(decided),
        "tasks": len(counts),
        "interval": rate_interval(*map(list, zip(*counts))) if counts else None,
        "pass_k": pass_k(counts),
        "calls": {**call_counts(episodes, kinds, tools), "denied": 0, "asked": 0},
        "needing_action": {"episodes": len(needing), "passed": passes(needing)},
        "by_kind": kinds,
        "by_tool": tool_counts(rows),
        "judged_by_state": sum(
            judged.episode.end_state is not None and not judged.unjudged for judged in episodes
        ),
        "broken": {j.episode.id: j.episode.broken for j in episodes if j.episode.broken},
        "rows": rows,
    }
    if (agreed := agreement(decided))["episodes"]:
        run["agreement"] = agreed
    return run
