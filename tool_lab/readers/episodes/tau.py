"""The result files of tau-bench and tau2-bench, which hold their own cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cli import InputError, brief, progress
from runfiles import Json
from tool_lab.core.episodes import Episode, EpisodeCase, steps_of
from tool_lab.core.types import Call, Message
from tool_lab.core.wording import cut
from tool_lab.formats.columns import Record
from tool_lab.formats.files import scalar
from tool_lab.formats.messages import result_of
from tool_lab.formats.values import at, is_number, objects
from tool_lab.readers.episodes.cases import expected_call, phrases
from tool_lab.readers.episodes.messages import marked, unread_in

STOP, HANDOVER = "###STOP###", "transfer_to_human_agents"
REFUSALS = ("Error", "Unknown action")
FINISHED = ("user_stop", "agent_stop")
AGENTS_FAULTS = ("max_steps", "too_many_errors", "agent_error", "context_window_exceeded")
NO_TRIAL = -1  # until the log's reader has numbered them
NOT_SHOWN = {"env_assertions": "ENV_ASSERTION", "nl_assertions": "NL_ASSERTION"}


def trial_of(fields: Json, where: str) -> int:
    trial = fields.get("trial")
    text = "" if trial is None else scalar(trial, where, "the trial")
    if text and not (text.isascii() and text.isdigit() and len(text) < 19):
        raise InputError(f"{where}: the trial must be a whole number from 0, not {brief(trial)}")
    return int(text) if text else NO_TRIAL


def is_full_reward(reward: Any) -> bool | None:
    return abs(reward - 1) < 1e-6 if is_number(reward) else None


def items_at(holder: object, key: str, where: str) -> list[Json]:
    items = at(holder, key) or []
    if not isinstance(items, list) or not all(type(item) is dict for item in items):
        raise InputError(f"{where}: {key!r} must be a list of objects, not {brief(items)}")
    return items


def benchmark_messages(items: Sequence[Json], where: str) -> list[Message]:
    """tau2-bench flags a refusal, and tau-bench has only its text. In tau2-bench a result's `id` is
    that of its call, and the user has tools too."""
    messages: list[Message] = []
    for item in items:
        if item.get("role") == "tool":
            flag, result = item.get("error"), result_of(item)
            is_error = flag if type(flag) is bool else result.text.startswith(REFUSALS)
            call_id = result.call_id or str(item.get("id") or "")
            messages.append(Message("tool", result.text, call_id=call_id, is_error=is_error))
        elif item.get("role") == "user" and item.get("tool_calls"):
            calls = marked({**item, "role": "assistant"}, where)
            messages += [message._replace(role="user") for message in calls]
        else:
            messages += marked(item, where)
    return messages


def is_tau(fields: Json) -> bool:
    return "traj" in fields and "task_id" in fields


def benchmarks_call(action: Json, where: str) -> Call:
    """The texts that these tasks list, such as the ids of items, stand in no order."""
    return expected_call(action, where)._replace(any_order="texts")


def tau_case(key: str, task: Json, where: str) -> EpisodeCase:
    calls = tuple(benchmarks_call(action, where) for action in items_at(task, "actions", where))
    says = phrases(task.get("outputs"), where)
    return EpisodeCase(key, str(task.get("instruction") or ""), calls, says, is_benchmarks=True)


def as_tau_ran_them(messages: list[Message], where: str) -> list[Message]:
    """tau-bench runs only a message's first call, and shows the user no text beside a call."""
    for position, message in enumerate(messages):
        if message.calls and message.text:
            messages[position] = message._replace(text="")
        elif message.role == "user" and message.text.startswith("API output:"):
            raise InputError(
                f"{where}: this agent wrote its calls as text, which is not read here; "
                "give a run of the tool-calling strategy"
            )
    if any(len(message.calls) > 1 for message in messages):
        for step in reversed(steps_of(messages)[0]):
            if step.result is None:
                never_run = Message("tool", "(not run)", call_id=step.call.id, is_error=True)
                results = messages[step.position + 1 : step.position + 2]
                after = step.position + 1 + (bool(results) and results[0].role == "tool")
                messages.insert(after, never_run)
    return messages


def tau_ending(messages: Sequence[Message]) -> str:
    last_calls = next((m.calls for m in reversed(messages) if m.role != "tool"), ())
    has_handed_over = any(call.name == HANDOVER for call in last_calls[:1])
    if has_handed_over or (messages and STOP in messages[-1].text):
        return ""
    return "the user never ended the conversation"


def tau_episodes(records: Sequence[Record]) -> list[Episode]:
    """A record of a crash has no task, and takes that of another trial."""
    episodes, cases = [], dict[str, tuple[object, EpisodeCase]]()
    for where, fields in progress(records, "reading episodes"):
        if not is_tau(fields):
            raise InputError(f"{where}: it lacks tau-bench's 'task_id' or 'traj'")
        key, task = scalar(fields["task_id"], where, "the task_id"), at(fields, "info", "task")
        case = None
        if isinstance(task, dict) and "actions" in task:
            if key not in cases or cases[key][0] != task:
                cases[key] = task, tau_case(key, task, where)
            case = cases[key][1]
        items = items_at(fields, "traj", where)
        messages = as_tau_ran_them(benchmark_messages(items, where), where)
        crash = at(fields, "info", "error")
        ending = "" if crash else tau_ending(messages)
        unjudged = cut(f"the benchmark crashed: {crash}", 200) if crash else unread_in(messages)
        reward = is_full_reward(fields.get("reward"))
        trial = trial_of(fields, where)
        episodes.append(
            Episode(
                id=key,
                trial=trial,
                messages=messages,
                unfinished=ending,
                case=case,
                logged_pass=reward,
                unjudged=unjudged,
            )
        )
    return [
        episode._replace(case=cases[episode.id][1])
        if episode.case is None and episode.id in cases
        else episode
        for episode in episodes
    ]


def is_tau2(value: object) -> bool:
    return isinstance(value, dict) and "simulations" in value and "tasks" in value


def tau2_call(action: Json, where: str) -> Call:
    call, compared = benchmarks_call(action, where), action.get("compare_args")
    if not isinstance(compared, list):
        return call
    return call._replace(
        arguments={k: value for k, value in call.arguments.items() if k in compared}
    )


def tau2_case(task: Json, where: str) -> EpisodeCase:
    criteria = task.get("evaluation_criteria")
    basis = at(criteria, "reward_basis")

    def counts(part: str) -> bool:
        return not isinstance(basis, list) or part in basis

    actions = [
        (action.get("requestor") == "user", tau2_call(action, where))
        for action in items_at(criteria, "actions", where)
    ]
    told = at(task, "user_scenario", "instructions")
    return EpisodeCase(
        scalar(task.get("id"), where, "a task's id"),
        str(at(told, "reason_for_call") or told or ""),
        tuple(call for is_users, call in actions if not is_users),
        phrases(at(criteria, "communicate_info"), where) if counts("COMMUNICATE") else (),
        tuple(call for is_users, call in actions if is_users),
        is_benchmarks=True,
        unjudged=tuple(
            key for key, part in NOT_SHOWN.items() if at(criteria, key) and counts(part)
        ),
    )


def tau2_episodes(content: Json, path: str) -> list[Episode]:
    tasks = enumerate(items_at(content, "tasks", path), 1)
    cases = {case.id: case for case in (tau2_case(task, f"{path}, task {n}") for n, task in tasks)}
    episodes = []
    for number, run in enumerate(progress(items_at(content, "simulations", path), path), 1):
        where = f"{path}, simulation {number}"
        if run.get("ticks") and not run.get("messages"):
            raise InputError(f"{where}: a voice run with no 'messages', which is not read here")
        items = [
            item
            for outer in items_at(run, "messages", where)
            for item in (objects(outer["tool_messages"]) if "tool_messages" in outer else [outer])
        ]
        messages = benchmark_messages(items, where)
        reason = run.get("termination_reason")
        ending = "" if reason in FINISHED else f"it ended by {brief(reason)}"
        unjudged = unread_in(messages) or ("" if reason in AGENTS_FAULTS else ending)
        key = scalar(run.get("task_id"), where, "the task_id")
        reward = is_full_reward(at(run, "reward_info", "reward"))
        trial = trial_of(run, where)
        episodes.append(
            Episode(
                id=key,
                trial=trial,
                messages=messages,
                unfinished=ending,
                case=cases.get(key),
                logged_pass=reward,
                unjudged=unjudged,
            )
        )
    return episodes
