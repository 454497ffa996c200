"""Plays one episode on a fresh copy, and holds its end state to that of the case's own calls."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from cli import InputError, brief
from runfiles import MAX_DEPTH, Json, too_deep
from tool_lab.clients.model_server import Failed
from tool_lab.core.episodes import NOT_SENT, EndState, Episode, EpisodeCase
from tool_lab.core.masking import masked
from tool_lab.core.permissions import CASE_NOT_APPROVED
from tool_lab.core.types import Call, Message, Tool
from tool_lab.core.wording import cut
from tool_lab.episodes.running.agents import Agent, NotPlayed, Scene, Stopped
from tool_lab.episodes.running.approval import Approver
from tool_lab.episodes.running.servers import ServerDied, Toolbox
from tool_lab.episodes.running.states import (
    COMMAND,
    TIMED_OUT,
    State,
    differences,
    differing_parts,
    unreadable,
)
from tool_lab.episodes.running.workspace import Workspace


class Sent(NamedTuple):
    call: Call
    is_error: bool
    changed_parts: set[str]
    changed_rest: bool


class Trace(NamedTuple):
    traced: set[str]  # the tools that changed the state, or may have
    untraced: dict[int, str]  # the tool of each accepted call that left no trace, by its number
    hidden: list[int]  # those of them that changed a file which the state leaves out


class Tracer:
    def __init__(self, observe: Callable[[], State], observe_rest: Callable[[], State]) -> None:
        self.observe, self.observe_rest = observe, observe_rest
        self.state: State = {}
        self.rest: State = {}
        self.sent: dict[int, Sent] = {}

    def begin(self) -> None:
        self.state, self.rest = self.observe(), self.observe_rest()

    def note(self, number: int, call: Call, is_error: bool) -> None:
        before, self.state = self.state, self.observe()
        rest_before, self.rest = self.rest, self.observe_rest()
        is_whole = not (unreadable(before) or unreadable(self.state))
        parts = differing_parts(before, self.state) if is_whole else set()
        self.sent[number] = Sent(
            Call(call.name, call.arguments), is_error, parts, self.rest != rest_before
        )

    def trace(self, end: State) -> Trace:
        """`end` is the state once the servers have stopped."""
        # What changes as a server ends, such as a lock or a journal, is no proof of a write.
        late_parts = differing_parts(self.state, end)
        traced: list[Call] = []
        untraced = {}
        for number, (call, is_error, parts, _) in self.sent.items():
            if parts - late_parts:
                traced.append(call)
            elif not is_error and call not in traced:  # To repeat a write does no more.
                untraced[number] = call.name
        # And a server that saves its work only then may have been writing with any tool.
        perhaps = untraced.values() if late_parts else ()
        hidden = [number for number in untraced if self.sent[number].changed_rest]
        return Trace({*(call.name for call in traced), *perhaps}, untraced, hidden)


class Broken(Exception):
    """A case gives nothing to hold an agent to, whatever the agent does."""


class Unapproved(Broken):
    """A case's own call needs approval like any other, and did not get it."""


class Rig(NamedTuple):
    """All that the episodes of one run share."""

    space: Workspace
    toolbox: Toolbox
    approver: Approver
    observe: Callable[[], State]
    observe_rest: Callable[[], State]  # the files, where the state is something else

    def clean(self, text: str) -> str:
        return masked(self.space.emptied(text))


class Expected(NamedTuple):
    state: State
    trace: Trace


def approved_calls(rig: Rig, case: EpisodeCase) -> list[tuple[Tool, Json]]:
    """A case's calls, of which none is sent unless all may be."""
    calls = []
    for call in case.calls:
        tool = rig.toolbox.find(call.name)
        if tool is None or rig.approver.permission(tool) == "denied":
            why = "is denied by the rules" if tool else "names no one tool on offer"
            raise Broken(f"the expected call {brief(call.name)} {why}")
        calls.append((tool, rig.space.filled(call.arguments)))
    for tool, arguments in calls:
        if rig.approver.refusal(tool, arguments, f"To find its end state, the case {case.id}"):
            raise Unapproved(f"the expected call {tool.name} {CASE_NOT_APPROVED}")
    return calls


def outcome_of(rig: Rig, calls: list[tuple[Tool, Json]]) -> Expected:
    rig.space.renew()
    tracer = Tracer(rig.observe, rig.observe_rest)
    try:
        with rig.toolbox.running():
            if calls:
                tracer.begin()
            for number, (tool, arguments) in enumerate(calls):
                text, is_error = rig.toolbox.call(tool, arguments)
                if is_error:
                    said = cut(rig.space.emptied(text), 300)
                    raise Broken(f"the expected call {tool.name} failed: {said}")
                tracer.note(number, Call(tool.name, arguments), is_error)
    finally:
        rig.space.check_fixture()
    if fault := unreadable(state := rig.observe()):
        raise Broken(fault)
    return Expected(state, tracer.trace(state))


def has_other_lines(before: str, first: str, second: str, actual: str) -> bool:
    """Whether a text that chance varies is wrong all the same: it has lost a line that the expected
    calls always keep, or has not the number of lines that they always leave."""
    old, once, again, made = (text.splitlines() for text in (before, first, second, actual))
    kept = set(old).intersection(once, again)
    return not kept.issubset(made) or len(once) == len(again) != len(made)


class Expectations:
    """A case's trials follow one another, so only the latest case's state is kept."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.latest: tuple[EpisodeCase, Expected | Broken] | None = None
        try:
            self.idle = outcome_of(rig, [])
        except (Broken, ServerDied) as error:
            raise InputError(str(error)) from None

    def worked_out(self, case: EpisodeCase) -> Expected:
        return outcome_of(self.rig, approved_calls(self.rig, case))

    def of(self, case: EpisodeCase) -> Expected:
        if self.latest is None or self.latest[0] is not case:
            try:
                self.latest = case, self.worked_out(case) if case.calls else self.idle
            except Broken as error:
                self.latest = case, error
        if isinstance(expected := self.latest[1], Broken):
            raise expected
        return expected

    def sure_differences(self, case: EpisodeCase, actual: State) -> set[str]:
        """The parts that differ by the agent's doing. A time or a random id differs by chance, and
        shows itself when the expected calls are made once more."""
        first = self.of(case).state
        parts = differing_parts(first, actual)
        if not parts or actual == self.idle.state:
            return parts
        second = self.worked_out(case).state
        states = self.idle.state, first, second, actual
        unsteady = {
            part
            for part in differing_parts(first, second)
            if not has_other_lines(*(state.get(part, "") for state in states))
        }
        if first.keys() != second.keys():  # Then the name of a new file may be random too.
            unsteady |= actual.keys() - first.keys()
        if not parts - unsteady:
            raise Broken(
                f"{brief(min(parts))} is different each time that the expected calls are made, so "
                "give a --state that prints only what is stable"
            )
        return parts - unsteady


class Played(NamedTuple):
    episode: Episode
    may_retry: bool = False  # whether a server failed, so that another try may go better


def prepared(rig: Rig, call: Call, number: int) -> Call:
    """A call under its tool's own name, with the copy's path and an id of its own."""
    tool = rig.toolbox.find(call.name)
    arguments = {} if call.arguments is None else call.arguments
    if too_deep(arguments):
        arguments = f"(nested over {MAX_DEPTH} levels deep)"
    name = tool.name if tool else call.name or "unknown"
    return Call(name, rig.space.filled(arguments), f"call{number:05}")


def answer(
    rig: Rig, tracer: Tracer, call: Call, caller: str, permissions: dict[int, str]
) -> Message:
    """Sends a call if it may be sent, and gives what the agent is told."""
    number = len(permissions)
    tool = rig.toolbox.find(call.name)
    if tool is None or not isinstance(call.arguments, dict):
        permissions[number] = NOT_SENT
        fault = "its arguments are no JSON object" if tool else "there is no such tool"
        return Message("tool", f"Error: {fault}.", call_id=call.id, is_error=True)
    permissions[number] = rig.approver.permission(tool)
    if refusal := rig.approver.refusal(tool, call.arguments, caller):
        return Message("tool", refusal, call_id=call.id, is_error=True)
    text, is_error = rig.toolbox.call(tool, call.arguments)
    tracer.note(number, call, is_error)
    return Message("tool", text, call_id=call.id, is_error=is_error)


def conversation(rig: Rig, tracer: Tracer, agent: Agent, case: EpisodeCase, trial: int) -> Played:
    caller = f"{case.id}, trial {trial},"
    messages: list[Message] = []
    permissions: dict[int, str] = {}
    episode = Episode(case.id, trial, messages, case=case, permissions=permissions)
    rig.space.renew()
    try:
        with rig.toolbox.running():
            tracer.begin()
            request = rig.space.filled(case.request)
            for message in agent(Scene(case.id, trial, request, rig.toolbox.catalog, messages)):
                numbered = enumerate(message.calls, len(permissions) + 1)
                calls = tuple(prepared(rig, call, number) for number, call in numbered)
                messages.append(Message(message.role, rig.space.filled(message.text), calls))
                for call in calls:
                    messages.append(answer(rig, tracer, call, caller, permissions))
    except Stopped as stop:
        return Played(episode._replace(unfinished=str(stop)))
    except NotPlayed as cause:
        return Played(episode._replace(unjudged=str(cause)))
    except Failed as failure:
        return Played(
            episode._replace(unjudged=f"the model's server failed: {failure}"), may_retry=True
        )
    except ServerDied as death:
        return Played(episode._replace(unjudged=str(death)), may_retry=True)
    finally:
        rig.space.check_fixture()
    return Played(episode)


def end_state(expectations: Expectations, case: EpisodeCase, tracer: Tracer) -> EndState:
    rig, expected = expectations.rig, expectations.of(case)
    actual = rig.observe()
    if actual.get(COMMAND, "").startswith(TIMED_OUT):
        raise Broken(unreadable(actual))  # Any other failure may be the agent's doing.
    parts = expectations.sure_differences(case, actual)
    trace = tracer.trace(actual)
    return EndState(
        differences(expected.state, actual, parts, rig.space.emptied),
        len(parts),
        needs_change=expected.state != expectations.idle.state,
        untraced=sorted(set(expected.trace.untraced.values())),
        traced=sorted(expected.trace.traced | trace.traced),
        untraced_calls=list(trace.untraced),
        hidden_calls=trace.hidden,
        hidden=sorted({expected.trace.untraced[number] for number in expected.trace.hidden}),
    )


def play(expectations: Expectations, agent: Agent, case: EpisodeCase, trial: int) -> Played:
    episode = Episode(case.id, trial, (), case=case)
    try:
        with contextlib.suppress(Unapproved):  # The log still shows what the agent would ask for.
            expectations.of(case)
        tracer = Tracer(expectations.rig.observe, expectations.rig.observe_rest)
        episode, may_retry = conversation(expectations.rig, tracer, agent, case, trial)
        if episode.unjudged:
            return Played(episode, may_retry)
        return Played(episode._replace(end_state=end_state(expectations, case, tracer)))
    except Broken as error:
        return Played(episode._replace(broken=str(error)))
    except ServerDied as death:
        return Played(episode._replace(broken=f"on the expected calls, {death}"), may_retry=True)
