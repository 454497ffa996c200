"""The report's list of tasks, each with its trials. timelines.js draws it from this data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from runfiles import Json
from tool_lab.episodes.judging import Judged
from tool_lab.episodes.scores import TaskKey
from tool_lab.episodes.study import Study
from tool_lab.episodes.timelines import Timelines
from tool_lab.pages.filtered_list import SEARCH, TextPool, fair_sample, list_section, menu

MOST_TIMELINES = 2000
PASSED = "passed"


class Trial(NamedTuple):
    run: str
    task: TaskKey
    judged: Judged

    @property
    def verdict(self) -> str:
        return "unjudged" if self.judged.unjudged else "failed" if self.judged.failed else PASSED


class Facts(NamedTuple):
    """All that the menus can ask of an episode."""

    run: str
    verdict: str
    faults: tuple[tuple[str, str, str], ...]  # each with its kind, its tool and the expected tool


def facts_of(trial: Trial) -> Facts:
    faults = [
        (f["kind"], f.get("tool", ""), f.get("expected_tool", "")) for f in trial.judged.faults
    ]
    return Facts(trial.run, trial.verdict, tuple(faults))


def sample(trials: Sequence[Trial]) -> list[Trial]:
    """Those that fit on the page: first what did not pass, each with a passing trial to compare."""
    if len(trials) <= MOST_TIMELINES:
        return list(trials)
    kinds: dict[tuple[str, str], list[int]] = {}
    passing: dict[TaskKey, int] = {}
    for number, trial in enumerate(trials):
        kinds.setdefault((trial.run, trial.verdict), []).append(number)
        if trial.verdict == PASSED:
            passing.setdefault(trial.task, number)
    troubled = {kind: numbers for kind, numbers in kinds.items() if kind[1] != PASSED}
    kept = {n for numbers in fair_sample(troubled, MOST_TIMELINES).values() for n in numbers}
    kept.update([passing[trials[n].task] for n in kept if trials[n].task in passing])
    others = {kind: [n for n in numbers if n not in kept] for kind, numbers in kinds.items()}
    for numbers in fair_sample(others, max(0, MOST_TIMELINES - len(kept))).values():
        kept.update(numbers)
    return [trials[number] for number in sorted(kept)]


def page_data(study: Study) -> Json:
    trials = [
        Trial(name, (row["id"], row["case"]), judged)
        for name, episodes in study.episodes.items()
        for row, judged in zip(study.scores["runs"][name]["rows"], episodes)
    ]
    verdicts: dict[TaskKey, Counter[str]] = {}
    for trial in trials:
        verdicts.setdefault(trial.task, Counter())[trial.verdict] += 1
    pool, held = TextPool(), sample(trials)
    timelines = Timelines(study.tools, pool)
    tasks: dict[TaskKey, Json] = {}
    for trial in held:
        episode, case = trial.judged[:2]
        if trial.task not in tasks:
            first_request = next((m.text for m in episode.messages if m.role == "user"), "")
            tasks[trial.task] = {
                "id": pool.as_is(episode.id),
                "request": pool.masked(case.request or first_request),
                "demands": timelines.demands(case),
                "verdicts": verdicts[trial.task],
                "trials": [],
            }
        tasks[trial.task]["trials"].append(
            {
                **facts_of(trial)._asdict(),
                "number": episode.trial,
                "isDisputed": bool(episode.logged_pass) and trial.judged.failed,
                "events": list(timelines.events(trial.judged)),
            }
        )
    left_out = Counter(map(facts_of, trials)) - Counter(map(facts_of, held))
    return {
        # The tasks that always passed come last.
        "tasks": sorted(tasks.values(), key=lambda task: set(task["verdicts"]) == {PASSED}),
        "rest": [{**facts._asdict(), "count": count} for facts, count in left_out.items()],
        **pool.data(),
    }


def task_list(study: Study) -> str:
    data = page_data(study)
    scope = "Open a trial to see its conversation."
    if data["rest"]:
        scope += (
            " This page holds a sample, with the failed and unjudged episodes first. The count "
            "below is that of all episodes."
        )
    controls = [menu("run", "Run")] if len(study.episodes) > 1 else []
    controls += [menu("verdict", "Verdict"), menu("kind", "Fault"), menu("tool", "Tool"), SEARCH]
    controls.append('<input id="open" type="hidden" autocomplete="off">')
    return list_section(
        "The episodes",
        scope=scope,
        full_file="episodes.json",
        controls_html="".join(controls),
        data=data,
    )
