"""Two scorings of episodes as the gate's units, one for each task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cli import InputError, brief
from tool_lab.core.tool_names import is_named, tools_named
from tool_lab.core.tools import CLASSES
from tool_lab.core.types import Catalog, Tool
from tool_lab.core.wording import listing
from tool_lab.episodes.results import DO_NOTHING, KINDS
from tool_lab.gating.results import Remark
from tool_lab.gating.units import Result, Rules, Suite, Unit, forbidden_tools, gated_figures
from tool_lab.readers.episodes.scores import SavedEpisode, SavedRun, SavedScores

FIGURES = ("failed", *KINDS)
USUAL = ("failed", "spurious")
SYNONYMS = {"cost": "failed", "unanswered": "unfinished"}  # as they are called for picks
Tasks = dict[tuple[str, str], list[SavedEpisode]]  # by a case's id and its digest


def judged_tasks(run: SavedRun) -> Tasks:
    tasks: Tasks = {}
    for episode in run.episodes:
        if not episode.unjudged:
            tasks.setdefault((episode.id, episode.case), []).append(episode)
    return tasks


def result_of(episode: SavedEpisode) -> Result:
    kinds = {kind for kind, _ in episode.faults}
    amounts = (int(not episode.passed), *(int(kind in kinds) for kind in KINDS))
    faults = (" ".join(fault).strip() for fault in episode.faults if fault[0] != "refused")
    label = "unjudged" if episode.unjudged else ", ".join(dict.fromkeys(faults))
    return Result(amounts, tuple(episode.unexpected), label)


def units_of(old: SavedRun, new: SavedRun) -> list[Unit]:
    before, units = judged_tasks(old), []
    for key, trials in judged_tasks(new).items():
        tools = dict.fromkeys(t for trial in (*trials, *before.get(key, ())) for t in trial.tools)
        old_results, new_results = (
            tuple(sorted(map(result_of, run))) for run in (before.get(key, ()), trials)
        )
        units.append(Unit(key[0], old_results, new_results, tuple(tools)))
    # Such an episode counts in no figure, but a forbidden call that it shows was still made.
    called = {(e.id, tool) for e in old.episodes for tool in e.unexpected}
    return units + [
        Unit(episode.id, (), (result_of(episode),))
        for episode in new.episodes
        if episode.unjudged and any((episode.id, tool) not in called for tool in episode.unexpected)
    ]


def run_gaps(name: str, old: SavedRun, new: SavedRun) -> Iterator[Remark]:
    before, after = judged_tasks(old), judged_tasks(new)
    if unjudged := [episode for episode in new.episodes if episode.unjudged]:
        ids = list(dict.fromkeys(episode.id for episode in unjudged))
        yield {"kind": "unjudged", "name": name, "items": ids, "detail": unjudged[0].unjudged}
    if new.not_run:
        yield {"kind": "not_run", "name": name, "items": new.not_run}
    present = {*new.not_run, *(episode.id for episode in new.episodes)}
    if lost := [key for key, _ in before if key not in present]:
        yield {"kind": "lost", "name": name, "items": lost}
    judged = {key for key, _ in after}
    if edited := [key[0] for key in before if key[0] in judged and key not in after]:
        yield {"kind": "edited", "name": name, "items": edited}


def judges_no_call(scores: SavedScores, run: SavedRun) -> bool:
    """Whether any calls at all would have passed, because nothing here counts as a write."""
    writing = [name for name, kind in scores.tools.items() if kind != "read_only"]
    if scores.writes:
        writing = [name for name in writing if is_named(name, scores.writes)]
    return not (writing or run.judged_writes or run.judged_by_state)


def run_pairs(old: SavedScores, new: SavedScores, asked: Sequence[str]) -> list[tuple[str, str]]:
    """The runs to compare: those of one name, or the only one of each folder."""
    before, after = ([name for name in saved.runs if name != DO_NOTHING] for saved in (old, new))
    shared = [name for name in before if name in after]
    if unknown := [name for name in asked if name not in old.runs or name not in new.runs]:
        both = listing(shared) or "none"
        raise InputError(f"--method: {brief(unknown[0])} is not a run of both; they share {both}")
    if not asked and len(before) == len(after) == 1:
        return [(before[0], after[0])]
    if not (asked or shared):
        raise InputError(
            f"no run is in both folders: OLD has {listing(before)}, and NEW {listing(after)}; "
            "score them under one name, as NAME=LOG"
        )
    return [(name, name) for name in asked or shared]


def never_called(
    old: SavedScores, new: SavedScores, keys: Sequence[str]
) -> tuple[set[str], list[Remark]]:
    known = Catalog(map(Tool, {**old.tools, **new.tools}))
    # With no catalog, a tool that was never called is known only to --writes.
    unseen = [
        key
        for key in keys
        if key not in CLASSES and not tools_named(key, known) and is_named(key, new.writes)
    ]
    tools, notes = forbidden_tools([k for k in keys if k not in unseen], old.tools, new.tools)
    if looks := sorted(name for name in tools if new.tools.get(name) == "read_only"):
        raise InputError(
            f"--never: in NEW, {brief(looks[0])} counts as a look-up, which is never at fault; "
            "name it in --writes, and score the run again"
        )
    if unseen:
        notes.append({"kind": "never_unchecked", "items": unseen})
    return tools, notes


def episodes_suite(old: SavedScores, new: SavedScores, rules: Rules) -> Suite:
    gated = gated_figures(rules, FIGURES, usual=USUAL, synonyms=SYNONYMS)
    pairs = run_pairs(old, new, rules.methods)
    never, notes = never_called(old, new, rules.never)
    gaps: list[Remark] = []
    compared = {DO_NOTHING, *(name for name, _ in pairs)}
    if absent := [name for name in old.runs if name not in compared and not rules.methods]:
        gaps.append({"kind": "lost_method", "items": absent})
    looks = [{n for n, kind in s.tools.items() if kind == "read_only"} for s in (old, new)]
    if changed := sorted((looks[0] ^ looks[1]) & old.tools.keys() & new.tools.keys()):
        gaps.append({"kind": "other_writes", "items": changed})
    if unjudged := sorted(looks[1] - old.tools.keys()):
        notes.append({"kind": "new_look_ups", "items": unjudged})
    methods = {}
    for before, name in pairs:
        old_run, new_run = old.runs[before], new.runs[name]
        methods[name] = units_of(old_run, new_run)
        gaps += run_gaps(name, old_run, new_run)
        if judges_no_call(new, new_run):
            gaps.append({"kind": "no_call_judged", "name": name})
        known = {key for key, _ in judged_tasks(old_run)}
        if added := [key for key, _ in judged_tasks(new_run) if key not in known]:
            notes.append({"kind": "only_new", "name": name, "items": added})
        if before != name:
            notes.append({"kind": "other_name", "name": name, "detail": before})
    notes += [Remark(kind="caution", detail=caution) for caution in new.cautions]
    return Suite(
        has_trials=True,
        figures=FIGURES,
        gated=gated,
        total="failed",
        methods=methods,
        never=never,
        gaps=gaps,
        notes=notes,
    )
