"""The end state of a case's own calls, to which every agent's is held."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cli import InputError, brief
from runfiles import Json
from tool_lab.agent.approval import Approver
from tool_lab.agent.states import State, differing_parts, unreadable
from tool_lab.agent.toolbox import ServerDied, Toolbox
from tool_lab.agent.tracing import Trace, Tracer
from tool_lab.agent.workspace import Workspace
from tool_lab.core.episodes import EpisodeCase
from tool_lab.core.masking import masked
from tool_lab.core.types import Call, Tool
from tool_lab.core.wording import cut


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
            raise Unapproved(
                f"the expected call {tool.name} was not approved, so the right end state is unknown"
            )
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
    old, ones, twos, made = (text.splitlines() for text in (before, first, second, actual))
    kept = set(old).intersection(ones, twos)
    return not kept.issubset(made) or len(ones) == len(twos) != len(made)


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
