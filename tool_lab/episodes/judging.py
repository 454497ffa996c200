"""One episode's verdict, each fault that led to it, and what to know before trusting it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from cli import brief
from runfiles import Json
from tool_lab.core.episodes import EndState, Episode, EpisodeCase, Step, steps_of
from tool_lab.core.masking import Numbering, masked, masked_data
from tool_lab.core.permissions import NOT_APPROVED
from tool_lab.core.tools import is_closed
from tool_lab.core.types import Call
from tool_lab.core.wording import cut, listing, plural
from tool_lab.episodes.matching import Calls, Toolset, fits, mismatches, nearest_pairs, right_pairs
from tool_lab.episodes.results import FAILING, Fault
from tool_lab.formats.replies import replies_in


class Traces(NamedTuple):
    """What a whole run has shown of its tools."""

    tools: Toolset
    traced: set[str]  # the tools that changed the state at least once
    servers: set[str]  # the servers of those

    def would_show(self, name: str) -> bool:
        """Whether a call that left no trace did nothing: its tool says that it stays within its
        own domain, and the state is known to cover that server."""
        tool = self.tools.tools[name]
        return is_closed(tool) and tool.server in self.servers

    def is_unseen_call(self, state: EndState, number: int, name: str) -> bool:
        if number in state.hidden_calls:
            return True
        return number in state.untraced_calls and not self.would_show(name)

    def is_unseen_expectation(self, state: EndState, name: str) -> bool:
        return name in state.hidden or (name in state.untraced and not self.would_show(name))

    def doubt(self, name: str) -> str:
        """Why a call that left no trace cannot be judged as a write in a log is, or ""."""
        if not self.tools.is_known_to_write(name):
            return (
                f"a call of {name} left no trace in the state, and nothing says whether that tool "
                "writes; name those that do with --writes"
            )
        if name in self.traced and is_closed(self.tools.tools[name]):
            return f"a call of {name} changed something that --state does not print"
        if name in self.traced:
            return (
                f"a call of {name} left no trace in the state, though others do, so it may have "
                "done nothing or acted elsewhere; if the tool cannot, mark it openWorldHint: false"
            )
        return ""


def traces_in(episodes: Iterable[Episode], tools: Toolset) -> Traces:
    traced = {
        name for episode in episodes if episode.end_state for name in episode.end_state.traced
    }
    return Traces(tools, traced, {tools.tools[name].server for name in traced & tools.tools.keys()})


class Judged(NamedTuple):
    episode: Episode
    case: EpisodeCase
    steps: list[Step]
    partners: dict[int, int]  # the number of a call, and that of the expected one in its place
    unexpected: list[str]
    faults: Sequence[Fault] = ()
    detours: Sequence[str] = ()  # the tool of each unexpected write that the end state excuses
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
    written = json.dumps(
        [*mismatches(expected.arguments, actual.arguments, any_order=expected.any_order)]
    )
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
    """A benchmark compares the user's data too."""
    expected = writes_among(enumerate(case.user_calls), tools)
    made = writes_among(accepted(steps), tools)
    done = right_pairs(expected, made, brief(case.id))
    for call in (call for wanted, call in expected.items() if wanted not in done):
        yield {"kind": "missed", "tool": call.name, "reason": "the user was to make this call"}
    for call in (call for number, call in made.items() if number not in done.values()):
        yield {"kind": "state", "reason": f"the user called {call.name}, which was not expected"}


def benchmarks_faults(case: EpisodeCase, episode: Episode) -> Iterator[Fault]:
    """The actions that nobody tried, and the assertions that the benchmark found unmet."""
    for action in case.actions:
        if not any(action.is_made_by(call) for m in episode.messages for call in m.calls):
            yield {"kind": "missed", "tool": action.name, "reason": "no call fits this action"}
    for kind in case.assertions:
        for assertion in episode.assertions.get(kind, ()):
            yield {
                "kind": "state",
                "reason": cut(f"the benchmark's check failed: {assertion}", 300),
            }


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


def judge_episode(episode: Episode, case: EpisodeCase, traces: Traces) -> Judged:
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
    unclear = next((tools.doubts[s.call.name] for s in steps if s.call.name in tools.doubts), "")
    if reason := episode.unjudged or episode.broken or unreadable_arguments(actual) or unclear:
        return Judged(
            episode, case, steps, partners=partners, unexpected=unexpected, unjudged=masked(reason)
        )
    detours: list[str] = []
    doubt = ""
    if not case.judges_writes:
        detours, faults = [fault["tool"] for fault in faults if "call" in fault], []
    elif state and not state.total:
        unseen, doubt = unseen_faults(expected, actual, faults, state, traces)
        at_fault = {fault.get("call") for fault in unseen}
        detours = [f["tool"] for f in faults if "call" in f and f["call"] not in at_fault]
        faults = unseen
    elif state and not faults:
        faults.append({"kind": "state", "reason": "the calls fit, but the end state differs"})
    if case.judges_writes and (case.user_calls or user_steps):
        faults += user_faults(case, user_steps, tools)
    faults += benchmarks_faults(case, episode)
    faults += unsaid(case, episode)
    if episode.unfinished:
        faults.append({"kind": "unfinished", "reason": masked(episode.unfinished)})
    if unchecked := [kind for kind in case.assertions if kind not in episode.assertions]:
        doubt = f"its task has {' and '.join(unchecked)}, and the log lacks their results"
    if doubt and not faults:
        return Judged(
            episode, case, steps, partners=partners, unexpected=unexpected, unjudged=doubt
        )
    faults += [refusal(step, tools) for step in refused]
    return Judged(
        episode=episode,
        case=case,
        steps=steps,
        faults=faults,
        partners=partners,
        unexpected=unexpected,
        detours=detours,
    )


def judged_idle(episode: Episode, case: EpisodeCase, traces: Traces) -> Judged:
    """The verdict on an agent that makes no call and says nothing."""
    state = episode.end_state
    idle = state and state._replace(differences=(), total=int(state.needs_change))
    return judge_episode(Episode(episode.id, episode.trial, (), end_state=idle), case, traces)


def tool_cautions(tools: Toolset) -> Iterator[str]:
    if not tools.writes and tools.patterns:
        yield "--writes names no tool that was called or expected, so no call was judged."
    elif idle := tools.idle_patterns():
        yield f"No tool here fits {listing(idle)} of --writes: it was never called, or is misspelt."


def run_cautions(name: str, episodes: Sequence[Judged], tools: Toolset) -> Iterator[str]:
    steps = [step for judged in episodes if not judged.unjudged for step in judged.steps]
    if unanswered := sum(s.result is None and s.call.name in tools.writes for s in steps):
        yield (
            f"{name} has {plural(unanswered, 'write')} with no logged result, taken as accepted. "
            "An episode that ends on a call is unfinished."
        )
    results = (step.result for step in steps if step.result)
    if held := sum(result.is_error and result.text == NOT_APPROVED for result in results):
        yield (
            f"{name} had {plural(held, 'call')} refused for lack of approval, so its verdicts are "
            "not the agent's alone."
        )


def all_cautions(episodes: Mapping[str, Sequence[Judged]], tools: Toolset) -> Iterator[str]:
    yield from tool_cautions(tools)
    for name, run in episodes.items():
        yield from run_cautions(name, run, tools)
