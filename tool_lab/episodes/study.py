"""Judges each run's episodes, and sets doing nothing beside them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from cli import InputError, progress
from runfiles import FORMAT
from tool_lab.core.episodes import Log
from tool_lab.core.permissions import LISTS, Permissions
from tool_lab.core.tools import is_unmarked
from tool_lab.core.types import Catalog
from tool_lab.episodes.cautions import all_cautions
from tool_lab.episodes.judging import Judged, judge_episode, judged_idle
from tool_lab.episodes.matching import Toolset
from tool_lab.episodes.results import (
    DO_NOTHING,
    EpisodeRow,
    EpisodeScores,
    Run,
)
from tool_lab.episodes.scores import (
    UNSURE,
    TaskKey,
    by_task,
    judged_rows,
    pairs_of,
    permission_counts,
    permission_facts,
    row_of,
    rulings_of,
    run_of,
)
from tool_lab.episodes.traces import traces_in

STAGE = "score_episodes"
NO_WRITES = (
    "only calls that write decide an episode, and nothing says which those are; name them, as in "
    "--writes 'book_*,cancel_*', or give a --catalog whose tools have annotations"
)


class Study(NamedTuple):
    scores: EpisodeScores
    episodes: dict[str, list[Judged]]  # of each run, in the order of its rows
    tools: Toolset


def toolset_of(
    logs: Collection[Log], catalog: Catalog, writes: Sequence[str]
) -> tuple[Toolset, set[str]]:
    """The tools, and the names that were called. A catalog's word on a tool wins over a log's."""
    called, expected, listed = set(), set(), [tool for log in logs for tool in log.tools]
    for log in logs:
        for episode in log.episodes:
            called.update([call.name for message in episode.messages for call in message.calls])
            if case := episode.case:
                expected.update([call.name for call in (*case.all_calls, *case.user_calls)])
    tools = Catalog([*listed, *catalog.tools.values()])
    is_told = writes or not all(map(is_unmarked, tools.tools.values()))
    if not is_told and not all(log.has_states for log in logs):
        raise InputError(NO_WRITES)
    return Toolset(tools, writes, {*called, *expected}), called


def judged_log(log: Log, tools: Toolset) -> list[Judged]:
    traces = traces_in(log.episodes, tools)
    episodes = progress(log.episodes, "judging")
    return [judge_episode(episode, episode.case, traces) for episode in episodes if episode.case]


def rows_of(episodes: Sequence[Judged], tools: Toolset) -> list[EpisodeRow]:
    cases = {id(episode.case): episode.case for episode in episodes}  # Trials share their case.
    digests = {key: case.digest() for key, case in cases.items()}
    return [
        row_of(episode, digests[id(episode.case)], episode.episode.trial, tools)
        for episode in episodes
    ]


def doing_nothing(
    episodes: Sequence[Judged], rows: Sequence[EpisodeRow], tools: Toolset
) -> tuple[Run, set[TaskKey]]:
    """The run of an agent that does nothing in each judged trial, and the tasks that it passes."""
    traces = traces_in((judged.episode for judged in episodes), tools)
    tasks = {(row["id"], row["case"]): j for row, j in zip(rows, episodes) if not j.unjudged}
    idle = {key: judged_idle(task.episode, task.case, traces) for key, task in tasks.items()}
    trials = dict.fromkeys((row["id"], row["case"], row["trial"]) for row in judged_rows(rows))
    idle_rows = [row_of(idle[key, digest], digest, trial, tools) for key, digest, trial in trials]
    passing = {key for key, judged in idle.items() if judged.passed}
    return run_of([idle[trial[:2]] for trial in trials], idle_rows, passing, tools), passing


def study(
    logs: Mapping[str, Log],
    catalog: Catalog,
    writes: Sequence[str],
    permissions: Permissions | None,
    inputs: dict[str, str],
) -> Study:
    tools, called = toolset_of(logs.values(), catalog, writes)
    ruled = None if permissions is None else rulings_of(permissions, tools, called)
    episodes = {name: judged_log(log, tools) for name, log in logs.items()}
    rows = {name: rows_of(run, tools) for name, run in episodes.items()}
    idle, passing = doing_nothing([*chain(*episodes.values())], [*chain(*rows.values())], tools)
    runs: dict[str, Run] = {}
    for name, judged in episodes.items():
        run = runs[name] = run_of(judged, rows[name], passing, tools)
        run["not_run"] = list(logs[name].not_run)
        counts, let_through = permission_counts(judged, ruled)
        if ruled is not None or counts:
            run["calls"].update({key: counts[key] for key in (*LISTS.values(), UNSURE)})
            run["let_through"] = let_through
    cautions = [caution for log in logs.values() for caution in log.cautions]
    cautions += all_cautions(episodes, tools)
    runs[DO_NOTHING] = idle
    facts = None if permissions is None else permission_facts(permissions, tools, ruled or {})
    scores: EpisodeScores = {
        "format": FORMAT,
        "stage": STAGE,
        "inputs": inputs,
        "signature": f"format:{FORMAT}|writes:{','.join(writes) or 'annotations'}|unit:task",
        "writes": list(writes),
        "tools": dict(sorted(tools.classes.items())),
        "permissions": facts,
        "cautions": cautions,
        "pairs": pairs_of({name: by_task(run["rows"]) for name, run in runs.items()}),
        "runs": runs,
    }
    return Study(scores, episodes, tools)
