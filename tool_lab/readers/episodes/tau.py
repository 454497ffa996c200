"""The result files of tau-bench, which hold their own cases."""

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
from tool_lab.formats.messages import messages_of
from tool_lab.formats.values import at, is_number
from tool_lab.readers.episodes.cases import expected_call, texts
from tool_lab.readers.episodes.messages import unread_in, with_arguments

STOP, HANDOVER = "###STOP###", "transfer_to_human_agents"
REFUSALS = ("Error", "Unknown action")
NO_TRIAL = -1  # until the log's reader has numbered them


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


def tau_messages(items: Sequence[Json], where: str) -> list[Message]:
    """The benchmark's own rule says which results are refusals."""
    messages: list[Message] = []
    for item in items:
        if item.get("role") == "tool":
            item = {**item, "is_error": str(item.get("content")).startswith(REFUSALS)}
        messages += messages_of(item, where)
    return with_arguments(messages, where)


def is_tau(fields: Json) -> bool:
    return "traj" in fields and "task_id" in fields


def benchmarks_call(action: Json, where: str) -> Call:
    """The texts that these tasks list, such as the ids of items, stand in no order."""
    return expected_call(action, where)._replace(any_order="texts")


def tau_case(key: str, task: Json, where: str) -> EpisodeCase:
    calls = tuple(benchmarks_call(action, where) for action in items_at(task, "actions", where))
    says = texts(task.get("outputs"), where)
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
        messages = as_tau_ran_them(tau_messages(items, where), where)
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
