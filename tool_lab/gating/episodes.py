"""Whether an agent got worse between two scorings of its episodes, task by task."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

from cli import InputError, brief
from tool_lab.core.tool_names import is_named, spellings
from tool_lab.core.tools import CLASSES, tools_meant
from tool_lab.core.wording import listing, plural
from tool_lab.episodes.results import DO_NOTHING, KINDS
from tool_lab.episodes.scores import TaskKey, whole_units
from tool_lab.gating.rules import Figure, Rules, check_overlap
from tool_lab.readers.results import SavedEpisode, SavedScores
from tool_lab.stats.intervals import ALPHA, rounded
from tool_lab.stats.paired import one_sided
from tool_lab.stats.verdicts import smallest_sure_rise

FIGURES = ("failed", *KINDS)
SYNONYMS = {"cost": "failed", "unanswered": "unfinished"}  # as the gate of picks calls them
Trials = Sequence[SavedEpisode]


class TaskChange(NamedTuple):
    id: str
    old: Trials
    new: Trials


class GatedRun(NamedTuple):
    name: str
    tasks: int
    figures: list[Figure]
    forbidden: list[tuple[str, str]]  # a task's id, and a tool of --never
    broken: list[TaskChange]
    fixed: list[TaskChange]


class EpisodeGate(NamedTuple):
    runs: list[GatedRun]
    caveats: list[str]  # what the verdict does not cover
    notes: list[str]
    rules: Rules

    @property
    def figures(self) -> list[tuple[str, list[Figure]]]:
        return [(run.name, run.figures) for run in self.runs]

    @property
    def fails(self) -> bool:
        return any(run.forbidden or any(f.fails for f in run.figures) for run in self.runs)


def tasks_of(episodes: Trials) -> dict[TaskKey, list[SavedEpisode]]:
    tasks: dict[TaskKey, list[SavedEpisode]] = {}
    for episode in episodes:
        tasks.setdefault((episode.id, episode.case), []).append(episode)
    return tasks


def share(name: str, trials: Trials) -> Fraction:
    """How many of a task's trials failed, or had a fault of this kind."""
    hits = (not t.passed if name == "failed" else name in dict(t.faults) for t in trials)
    return Fraction(sum(hits), len(trials))


def figure_of(name: str, tasks: Sequence[TaskChange], rules: Rules) -> Figure:
    shares = [(share(name, task.old), share(name, task.new)) for task in tasks]
    was, now = (sum(run) for run in zip(*shares))
    rises, _ = whole_units([after - before for before, after in shares])
    rise, fall = one_sided(rises), one_sided({-rise: count for rise, count in rises.items()})
    churn = sum((after - before) ** 2 for before, after in shares)
    errors = smallest_sure_rise(float(churn), is_strict=rules.is_strict)
    is_gated = name in rules.figures
    fails = is_gated and (now > was if rules.is_strict else rise.p < ALPHA)
    could_miss = errors if errors <= len(tasks) - was else None
    old, new = rounded(float(was)), rounded(float(now))
    return Figure(
        name=name,
        old=old,
        new=new,
        rise=rise,
        fall=fall,
        could_miss=could_miss,
        is_gated=is_gated,
        fails=fails,
    )


def run_pairs(old: SavedScores, new: SavedScores, asked: Sequence[str]) -> list[tuple[str, str]]:
    """The runs to compare: those of one name, or the only one of each folder."""
    before, after = (
        [name for name in saved_scores.runs if name != DO_NOTHING] for saved_scores in (old, new)
    )
    for name in asked:
        if name not in old.runs or name not in new.runs:
            both = listing([name for name in before if name in after]) or "none"
            raise InputError(f"--method: {brief(name)} is not a run of both; they share {both}")
    if not asked and len(before) == len(after) == 1:
        return [(before[0], after[0])]
    if not (names := asked or [name for name in before if name in after]):
        raise InputError(
            f"no run is in both folders: OLD has {listing(before)}, and NEW {listing(after)}; "
            "score them under one name, as NAME=LOG"
        )
    return [(name, name) for name in names]


def never_called(
    old: SavedScores, new: SavedScores, keys: Sequence[str]
) -> tuple[set[str], list[str]]:
    """The tools that --never means, and notes on how they were matched."""
    tools, notes = set(), []
    for key in keys:
        if key.startswith("@"):
            members = {
                name
                for saved_scores in (old, new)
                for name in tools_meant("--never", key, saved_scores.tools)
            }
            named = f": {listing(sorted(members))}" if members else ""
            notes.append(f"{key} matches {plural(len(members), 'tool')}{named}.")
        else:
            known = {**old.tools, **new.tools}
            members = {name for name in known if key in spellings(name) or name in spellings(key)}
            if not members and not is_named(key, new.writes):
                classes = " nor ".join(CLASSES)
                raise InputError(
                    f"--never: {brief(key)} is neither {classes}, nor a tool of these runs "
                    f"({listing(known)}), nor among their --writes"
                )
            if not members:
                notes.append(f"No call or case names {key}, so its spelling was not checked.")
        for name in sorted(members):
            if new.tools.get(name) == "read_only":
                raise InputError(
                    f"--never: in NEW, {brief(name)} counts as a look-up, which is never at fault; "
                    "name it in --writes, and score the run again"
                )
        tools |= members
    return tools, notes


def forbidden_calls(old: Trials, new: Trials, never: Collection[str]) -> list[tuple[str, str]]:
    """The tools that NEW called in error on a task, where OLD did so in a smaller share of its
    trials. A task that only NEW has counts too."""
    before, forbidden = tasks_of(old), []
    for key, trials in tasks_of(new).items():
        for tool in dict.fromkeys(t for trial in trials for t in trial.unexpected if t in never):
            was, now = (
                Fraction(
                    sum(saved_episode.unexpected.count(tool) for saved_episode in run),
                    len(run) or 1,
                )
                for run in (before.get(key, ()), trials)
            )
            forbidden += [(key[0], tool)] if now > was else []
    return forbidden


def no_verdict(name: str, episodes: Trials) -> InputError:
    unjudged = [episode for episode in episodes if episode.unjudged]
    first = f" In {brief(unjudged[0].id)}, {unjudged[0].unjudged}" if unjudged else ""
    return InputError(
        f"no verdict: NEW's {name} has {len(unjudged):,} of {plural(len(episodes), 'episode')} "
        f"unjudged; play them again, or mend their cases.{first}"
    )


def gate_run(
    name: str, old: Trials, new: Trials, never: Collection[str], rules: Rules
) -> tuple[GatedRun, list[str]]:
    before, after = (tasks_of([e for e in run if not e.unjudged]) for run in (old, new))
    tasks = [TaskChange(key[0], before[key], after[key]) for key in after if key in before]
    old_ids, new_ids = ({key[0] for key in run} for run in (before, after))
    left_out = {
        "judged only in OLD": [key for key, _ in before if key not in new_ids],
        "judged only in NEW": [key for key, _ in after if key not in old_ids],
        "with another case": [key[0] for key in after if key[0] in old_ids and key not in before],
    }
    notes = [
        f"Left out of {name}, {plural(len(ids), 'task')} {why}: {listing(ids)}."
        for why, ids in left_out.items()
        if ids
    ]
    if not after:
        raise no_verdict(name, new)
    remedy = f"run the old agent on today's cases for a new baseline. {' '.join(notes)}"
    check_overlap(len(tasks), max(len(before), len(after)), "task", remedy)
    changes = [(share("failed", task.new) - share("failed", task.old), task) for task in tasks]
    gated = GatedRun(
        name,
        len(tasks),
        [figure_of(figure, tasks, rules) for figure in FIGURES],
        forbidden_calls(old, new, never),
        [task for rise, task in changes if rise > 0],
        [task for rise, task in changes if rise < 0],
    )
    return gated, notes


def gate(old: SavedScores, new: SavedScores, rules: Rules) -> EpisodeGate:
    pairs = run_pairs(old, new, rules.methods)
    never, notes = never_called(old, new, rules.never)
    caveats = [f"In NEW: {caution}" for caution in new.cautions]
    compared = {DO_NOTHING, *(name for name, _ in pairs)}
    if absent := [name for name in old.runs if name not in compared and not rules.methods]:
        caveats.append(f"NEW has no run named {listing(absent)}.")
    writing = (
        {n for n, kind in saved_scores.tools.items() if kind != "read_only"}
        for saved_scores in (old, new)
    )
    if changed := sorted(set.symmetric_difference(*writing) & old.tools.keys() & new.tools.keys()):
        caveats.append(f"Only one of the two counts {listing(changed)} as writing.")
    runs = []
    for before, after in pairs:
        gated, left_out = gate_run(after, old.runs[before], new.runs[after], never, rules)
        runs.append(gated)
        caveats += left_out
        notes += [f"NEW's {after} is compared with OLD's {before}."] if before != after else []
    result = EpisodeGate(runs, caveats, notes, rules)
    for _, name in pairs:
        if not result.fails and any(episode.unjudged for episode in new.runs[name]):
            raise no_verdict(name, new.runs[name])
    return result
