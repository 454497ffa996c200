"""One episode's verdict, and each fault that led to it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from cli import brief
from runfiles import Json
from tool_lab.analysis.episodes.matching import (
    Calls,
    fits,
    mismatches,
    nearest_pairs,
    right_pairs,
)
from tool_lab.analysis.episodes.results import FAILING, Fault
from tool_lab.analysis.episodes.toolset import Toolset
from tool_lab.analysis.episodes.traces import Traces
from tool_lab.core.episodes import EndState, Episode, EpisodeCase, Step, steps_of
from tool_lab.core.masking import Numbering, masked, masked_data
from tool_lab.core.types import Call
from tool_lab.core.wording import cut
from tool_lab.formats.replies import replies_in


class Judged(NamedTuple):
    episode: Episode
    case: EpisodeCase
    steps: list[Step]
    faults: list[Fault]
    partners: dict[int, int]  # the number of a call, and that of the expected one in its place
    unexpected: list[str]
    detours: list[str]  # the tool of each unexpected write that the end state excuses
    unjudged: str = ""  # why it is neither passed nor failed

    @property
    def failed(self) -> bool:
        return any(fault["kind"] in FAILING for fault in self.faults)

    @property
    def passed(self) -> bool:
        return not (self.unjudged or self.failed)


def writes_among(calls: Iterable[tuple[int, Call]], tools: Toolset) -> dict[int, Call]:
    return {
        number: Call(tools.names[call.name], call.arguments, any_order=call.any_order)
        for number, call in calls
        if call.name in tools.writes
    }


def accepted(steps: Iterable[Step]) -> Iterator[tuple[int, Call]]:
    return ((step.number, step.call) for step in steps if not step.is_refused)


def paired_fault(expected: Call, actual: Call) -> Fault:
    if expected.name != actual.name:
        return {"kind": "wrong", "tool": actual.name, "expected_tool": expected.name}
    # As text, since a log may hold a NaN, which JSON cannot.
    written = json.dumps([*mismatches(expected.arguments, actual.arguments, expected.any_order)])
    differing = list(map(masked_mismatch, json.loads(written, parse_constant=str)))
    fault: Fault = {"kind": "arguments", "tool": actual.name}
    fault.update(differing[0])
    fault["mismatches"] = differing
    return fault


def masked_mismatch(mismatch: Json) -> Any:
    mask = partial(masked, numbering=Numbering())
    values = {side: masked_data(mismatch[side], mask) for side in ("expected", "actual")}
    return {**mismatch, **values}


def call_faults(expected: Calls, actual: Calls, where: str) -> tuple[list[Fault], dict[int, int]]:
    """The faults of the accepted writes, and each call's partner among the expected ones."""
    right = right_pairs(expected, actual, where) if expected and actual else {}
    partners = {number: wanted for wanted, number in right.items()}
    lacking = {wanted: call for wanted, call in expected.items() if wanted not in right}
    extra = {number: call for number, call in actual.items() if number not in partners}
    near = nearest_pairs(lacking, extra)
    partners.update({number: wanted for wanted, number in near.items()})
    faults: list[Fault] = []
    for number, call in extra.items():
        if (wanted := partners.get(number)) is None:
            faults.append({"kind": "spurious", "tool": call.name, "call": number})
        else:
            fault = paired_fault(expected[wanted], call)
            fault.update({"call": number, "expected_call": wanted})
            faults.append(fault)
    for wanted in (wanted for wanted in lacking if wanted not in near):
        faults.append({"kind": "missed", "tool": expected[wanted].name, "expected_call": wanted})
    return faults, partners


def user_faults(case: EpisodeCase, steps: Sequence[Step], tools: Toolset) -> Iterator[Fault]:
    expected = writes_among(enumerate(case.user_calls), tools)
    done = right_pairs(expected, writes_among(accepted(steps), tools), brief(case.id))
    for call in (call for wanted, call in expected.items() if wanted not in done):
        yield {"kind": "missed", "tool": call.name, "reason": "the user was to make this call"}


def unsaid(case: EpisodeCase, episode: Episode) -> list[Fault]:
    numbers = episode.unsaid
    if numbers is None:
        numbers = case.unsaid_in(replies_in(episode.messages)) if case.says else ()
    return [{"kind": "unsaid", "phrase": masked(case.says[number])} for number in numbers]


def refusal(step: Step, tools: Toolset) -> Fault:
    reason = cut(step.result.text, 200) if step.result else ""
    tool = tools.names[step.call.name]
    return {"kind": "refused", "tool": tool, "call": step.number, "reason": reason}


def unreadable_arguments(actual: Calls) -> str:
    """A log that cut a write's arguments off does not tell what the server got."""
    for call in actual.values():
        if isinstance(call.arguments, str) and call.arguments.lstrip().startswith(("{", "[")):
            return f"the arguments of a call of {call.name} are cut off, or are not valid JSON"
    return ""


def unseen_faults(
    expected: Calls, actual: Calls, faults: Sequence[Fault], state: EndState, traces: Traces
) -> tuple[list[Fault], str]:
    """The faults that the right end state cannot excuse, and any doubt that it leaves."""
    lacking = {
        number: expected[number]
        for number in (fault["expected_call"] for fault in faults if "expected_call" in fault)
        if traces.is_unseen_expectation(state, expected[number].name)
    }
    extra = {
        number: actual[number]
        for number in (fault["call"] for fault in faults if "call" in fault)
        if traces.is_unseen_call(state, number, actual[number].name)
    }
    doubts = (traces.doubt(call.name) for call in (*extra.values(), *lacking.values()))
    wanted, made = (
        {number: call for number, call in calls.items() if not traces.doubt(call.name)}
        for calls in (lacking, extra)
    )
    return call_faults(wanted, made, "")[0], next(filter(None, doubts), "")


def judged(episode: Episode, case: EpisodeCase, traces: Traces) -> Judged:
    """An end state decides all that it can show, and the calls decide the rest."""
    tools, state = traces.tools, episode.end_state
    steps, user_steps = steps_of(episode.messages)
    expected = writes_among(enumerate(case.calls), tools)
    actual = writes_among(accepted(steps), tools)
    faults, partners = call_faults(expected, actual, f"the case {brief(case.id)}")
    refused = [step for step in steps if step.is_refused]
    attempts = writes_among(((step.number, step.call) for step in refused), tools).values()
    unexpected = [fault["tool"] for fault in faults if "call" in fault]
    unexpected += [c.name for c in attempts if not any(fits(e, c) for e in expected.values())]
    if reason := episode.unjudged or episode.broken or unreadable_arguments(actual):
        return Judged(episode, case, steps, [], partners, unexpected, [], masked(reason))
    detours: list[str] = []
    doubt = ""
    if state and not state.total:
        unseen, doubt = unseen_faults(expected, actual, faults, state, traces)
        at_fault = {fault.get("call") for fault in unseen}
        detours = [f["tool"] for f in faults if "call" in f and f["call"] not in at_fault]
        faults = unseen
        # Another use of a tool that the case wants is no error, if the state can vouch for it.
        excused = {call.name for call in expected.values()} - {f["tool"] for f in faults}
        unexpected = [name for name in unexpected if name not in excused]
    elif state and not faults:
        faults.append({"kind": "state", "reason": "the calls fit, but the end state differs"})
    faults += user_faults(case, user_steps, tools) if case.user_calls else ()
    faults += unsaid(case, episode)
    if episode.unfinished:
        faults.append({"kind": "unfinished", "reason": masked(episode.unfinished)})
    if case.unjudged:
        doubt = f"its task has {' and '.join(case.unjudged)}, which only the benchmark can judge"
    if doubt and not faults:
        return Judged(episode, case, steps, [], partners, unexpected, [], doubt)
    faults += [refusal(step, tools) for step in refused]
    return Judged(episode, case, steps, faults, partners, unexpected, detours)


def judged_idle(episode: Episode, case: EpisodeCase, traces: Traces) -> Judged:
    """The verdict on an agent that makes no call and says nothing."""
    state = episode.end_state
    idle = state and state._replace(differences=(), total=int(state.needs_change))
    return judged(Episode(episode.id, episode.trial, (), end_state=idle), case, traces)
