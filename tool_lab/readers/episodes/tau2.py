"""The result files of tau2-bench, in which each task's `reward_basis` says how it is judged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from cli import InputError, brief, progress
from runfiles import Json
from tool_lab.core.episodes import Action, Episode, EpisodeCase
from tool_lab.core.types import Message
from tool_lab.formats.failures import OPENING
from tool_lab.formats.files import scalar
from tool_lab.formats.messages import messages_of
from tool_lab.formats.values import at, objects
from tool_lab.readers.episodes.cases import texts
from tool_lab.readers.episodes.messages import unread_in, with_arguments
from tool_lab.readers.episodes.tau import (
    NO_TRIAL,
    benchmarks_call,
    is_full_reward,
    items_at,
    trial_of,
)

FINISHED = ("user_stop", "agent_stop")
AGENTS_FAULTS = ("max_steps", "too_many_errors", "agent_error", "context_window_exceeded")
ASSERTIONS = {"ENV_ASSERTION": "env_assertions", "NL_ASSERTION": "nl_assertions"}
USUAL_BASIS = ("DB", "COMMUNICATE")
MOST_TRIALS = 1000


def is_tau2(value: object) -> bool:
    return isinstance(value, dict) and "simulations" in value and "tasks" in value


def action_of(action: Json, where: str) -> Action:
    call, compared = benchmarks_call(action, where), action.get("compare_args")
    keys = list(map(str, compared)) if isinstance(compared, list) else None
    return Action(call.name, call.arguments, keys)


def case_of(task: Json, where: str) -> EpisodeCase:
    criteria = task.get("evaluation_criteria")
    written = at(criteria, "reward_basis")
    basis = list(map(str, written)) if isinstance(written, list) else USUAL_BASIS
    if unknown := set(basis) - {*USUAL_BASIS, "ACTION", *ASSERTIONS}:
        raise InputError(f"{where}: the reward_basis {brief(min(unknown))} is not known here")
    actions = items_at(criteria, "actions", where)
    calls = [
        (action.get("requestor") == "user", benchmarks_call(action, where)) for action in actions
    ]
    told = at(task, "user_scenario", "instructions")
    return EpisodeCase(
        id=scalar(task.get("id"), where, "a task's id"),
        request=str(at(told, "reason_for_call") or told or ""),
        calls=tuple(call for is_users, call in calls if not is_users),
        says=texts(at(criteria, "communicate_info"), where) if "COMMUNICATE" in basis else (),
        user_calls=tuple(call for is_users, call in calls if is_users),
        is_benchmarks=True,
        assertions=tuple(k for part, k in ASSERTIONS.items() if part in basis and at(criteria, k)),
        actions=tuple(action_of(action, where) for action in actions if "ACTION" in basis),
        judges_writes="DB" in basis,
    )


def messages_in(run: Json, users_tools: Collection[str], where: str) -> Iterator[Message]:
    """The user has tools too. In solo mode there is no user, and the agent makes those calls."""
    for outer in items_at(run, "messages", where):
        for item in objects(outer["tool_messages"]) if "tool_messages" in outer else [outer]:
            if item.get("role") == "tool":
                # Some domains tell of a failure only in words.
                is_error = item.get("error") is True or bool(
                    OPENING.match(str(item.get("content")))
                )
                result = {"tool_call_id": item.get("id"), **item, "is_error": is_error}
                yield from messages_of(result, where)
            elif calls := objects(item.get("tool_calls")):
                is_users = item.get("role") == "user" or all(
                    c.get("name") in users_tools for c in calls
                )
                for message in messages_of({**item, "role": "assistant"}, where):
                    yield message._replace(role="user") if is_users else message
            else:
                yield from messages_of(item, where)


def checked_assertions(run: Json) -> dict[str, Sequence[str]]:
    """For each kind that the benchmark has checked, the assertions that were not met."""
    checked: dict[str, Sequence[str]] = {}
    for kind in ASSERTIONS.values():
        checks = objects(at(run, "reward_info", kind))
        if checks and all(isinstance(check.get("met"), bool) for check in checks):
            checked[kind] = [
                str(check.get("nl_assertion") or at(check, "env_assertion", "func_name") or kind)
                for check in checks
                if not check["met"]
            ]
    return checked


def episode_of(run: Json, cases: Mapping[str, EpisodeCase], where: str) -> Episode:
    if run.get("ticks") and not run.get("messages"):
        raise InputError(f"{where}: a voice run with no 'messages', which is not read here")
    key = scalar(run.get("task_id"), where, "the task_id")
    case = cases.get(key)
    users_tools = (
        {c.name for c in case.user_calls} - {c.name for c in case.calls} if case else set()
    )
    messages = with_arguments(messages_in(run, list(users_tools), where), where)
    reason = run.get("termination_reason")
    ending = "" if reason in FINISHED else f"it ended by {brief(reason)}"
    return Episode(
        id=key,
        trial=trial_of(run, where),
        messages=messages,
        unfinished=ending,
        case=case,
        logged_pass=is_full_reward(at(run, "reward_info", "reward")),
        unjudged=unread_in(messages) or ("" if reason in AGENTS_FAULTS else ending),
        assertions=checked_assertions(run),
    )


def episodes_of(content: Json, path: str) -> list[Episode]:
    """Every trial that the run was to have. One that never ran is unjudged."""
    tasks = enumerate(items_at(content, "tasks", path), 1)
    cases = {case.id: case for case in (case_of(task, f"{path}, task {n}") for n, task in tasks)}
    runs = enumerate(progress(items_at(content, "simulations", path), path), 1)
    episodes = [episode_of(run, cases, f"{path}, simulation {number}") for number, run in runs]
    planned = at(content, "info", "num_trials")
    trials = planned if type(planned) is int and 0 < planned <= MOST_TRIALS else 1
    played = Counter(episode.id for episode in episodes)
    return episodes + [
        Episode(key, NO_TRIAL, (), case=case, unjudged="it never ran")
        for key, case in cases.items()
        for _ in range(trials - played[key])
    ]
