"""The right state after each turn, which is found by making a case's own calls."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from cli import InputError, brief
from tool_lab.core.episodes import EpisodeCase, Step
from tool_lab.core.permissions import CASE_NOT_APPROVED
from tool_lab.core.tools import tool_class
from tool_lab.core.types import Call, Catalog, Tool
from tool_lab.core.wording import cut
from tool_lab.episodes.matching import right_pairs
from tool_lab.episodes.running.desk import Rig
from tool_lab.episodes.running.states import State, differing_parts, unreadable
from tool_lab.episodes.running.toolbox import ServerDied, only_tool
from tool_lab.episodes.running.tracing import Trace, Tracer
from tool_lab.formats.values import at

Script = list[list[Call]]  # the calls to make in each turn, with all their values
MORE_ARGUMENTS = ("additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref")


class Broken(Exception):
    """A case gives nothing to hold an agent to, whatever the agent does."""


class Unapproved(Broken):
    """A case's own call needs approval like any other, and did not get it."""


class Expected(NamedTuple):
    state: State
    trace: Trace
    tools: dict[str, Tool]  # all that were on offer up to then


def with_values(rig: Rig, turn: EpisodeCase, steps: Sequence[Step]) -> list[Call] | None:
    """A turn's calls, in which each loose argument has the value that the agent gave, or else the
    case's own. None if a write is left with neither."""
    space, seen = rig.space, Catalog(rig.toolbox.seen.values())
    tools = [only_tool(call.name, seen) for call in turn.calls]
    expected = {
        number: call._replace(
            name=tool.name if tool else call.name,
            arguments=space.emptied(space.filled(call.arguments)),
        )
        for number, (call, tool) in enumerate(zip(turn.calls, tools))
    }
    made: dict[int, Call] = {}
    if any(call.where for call in turn.calls):
        # From the end, since it is the last of two fitting writes that stays.
        for step in (step for step in reversed(steps) if not step.is_refused):
            made[step.number] = Call(step.call.name, space.emptied(step.call.arguments))
    pairs: dict[int, int] = {}
    # If another argument differs too, it is for the end state to say whether that matters.
    loose = {n: call._replace(arguments={}) for n, call in expected.items() if call.where}
    for wanted in (expected, loose):
        left = {n: call for n, call in reversed(wanted.items()) if n not in pairs}
        free = {n: call for n, call in made.items() if n not in pairs.values()}
        pairs.update(right_pairs(left, free, f"the case {brief(turn.id)}"))
    calls = []
    for (number, call), tool in zip(expected.items(), tools):
        given = {key: made[pairs[number]].arguments[key] for key in call.where if number in pairs}
        arguments = {**call.arguments, **given}
        if arguments.keys() >= call.where.keys():
            calls.append(Call(call.name, space.filled(arguments)))
        elif not tool or tool_class(tool) != "read_only":
            return None
    return calls


def script_of(rig: Rig, case: EpisodeCase, steps: Sequence[Sequence[Step]]) -> Script:
    """As many turns as have all their values. `steps` are the agent's, in each turn so far."""
    script = []
    for number, turn in enumerate(case.turns):
        if (calls := with_values(rig, turn, steps[number] if number < len(steps) else ())) is None:
            break
        script.append(calls)
    return script


def checked_tool(rig: Rig, call: Call, tool: Tool | None) -> Tool:
    if tool is None or rig.is_denied(tool):
        why = "is denied by the rules" if tool else "names no one tool on offer"
        raise Broken(f"the expected call {brief(call.name)} {why}")
    # A server may pass over a misspelt argument, and then any value would reach the same end.
    declared = at(tool.parameters, "properties")
    is_open = any(at(tool.parameters, key) for key in MORE_ARGUMENTS)
    if isinstance(declared, dict) and declared and not is_open:
        unknown = [key for key in (*call.arguments, *call.where) if key not in declared]
        if unknown:
            raise Broken(f"the case names {brief(unknown[0])}, which {tool.name} does not take")
    return tool


def approve(rig: Rig, case: EpisodeCase, call: Call, tool: Tool) -> None:
    if rig.approver.refusal(tool, call.arguments, f"To find its end state, the case {case.id}"):
        raise Unapproved(f"the expected call {tool.name} {CASE_NOT_APPROVED}")


def known_tools(rig: Rig, calls: Sequence[Call]) -> list[tuple[Call, Tool]]:
    """The calls with their tools, but for any whose tool an earlier call may bring."""
    first = Catalog(rig.toolbox.first.values())
    tools = [only_tool(call.name, first) for call in calls]
    return [
        (call, checked_tool(rig, call, tool))
        for number, (call, tool) in enumerate(zip(calls, tools))
        if tool or not (number and rig.toolbox.may_change)
    ]


def made_call(rig: Rig, tracer: Tracer, call: Call, tool: Tool) -> None:
    number = len(tracer.sent)
    tracer.begin(number, tool, call.arguments)
    text, is_error = rig.toolbox.call(tool, call.arguments)
    if is_error:
        raise Broken(f"the expected call {tool.name} failed: {cut(rig.space.emptied(text), 300)}")
    tracer.end(number, is_error)


def outcomes_of(rig: Rig, case: EpisodeCase, script: Script) -> list[Expected]:
    """None of the calls is sent unless all that can be asked about may be."""
    known = known_tools(rig, [call for calls in script for call in calls])
    for call, tool in known:
        approve(rig, case, call, tool)
    approved, outcomes = {call.name for call, _ in known}, []
    rig.space.renew()
    rig.toolbox.forget()
    for calls in script:
        tracer = Tracer(rig.look)
        try:
            with rig.toolbox.running():
                for call in calls:
                    tool = checked_tool(rig, call, rig.toolbox.find(call.name))
                    if call.name not in approved:
                        approve(rig, case, call, tool)
                    made_call(rig, tracer, call, tool)
        finally:
            rig.space.check_fixture()
        if fault := unreadable(state := rig.observe()):
            raise Broken(fault)
        outcomes.append(Expected(state, tracer.trace(), dict(rig.toolbox.seen)))
    return outcomes


def has_other_lines(before: str, first: str, second: str, actual: str) -> bool:
    """Whether a text that chance varies is wrong all the same: it has lost a line that the expected
    calls always keep, or has not the number of lines that they always leave."""
    old, once, again, made = (text.splitlines() for text in (before, first, second, actual))
    kept = set(old).intersection(once, again)
    return not kept.issubset(made) or len(once) == len(again) != len(made)


class Expectations:
    """A case's trials follow one another, so only the latest case's states are kept."""

    def __init__(self, rig: Rig) -> None:
        self.rig, self.case_id = rig, ""
        self.kept: dict[str, list[Expected] | Broken] = {}  # by the script
        try:
            [self.idle] = outcomes_of(rig, EpisodeCase("", "", ()), [[]])
        except Broken as error:
            raise InputError(str(error)) from None
        except ServerDied as error:
            remedy = "A server starts in the copy, unless its entry has a 'cwd'."
            raise InputError(f"{error}. {remedy}") from None

    def of(self, case: EpisodeCase, script: Script) -> list[Expected]:
        if script == [[]]:
            return [self.idle]
        if case.id != self.case_id:
            self.case_id, self.kept = case.id, {}
        if (key := json.dumps(script)) not in self.kept:
            self.kept = dict(list(self.kept.items())[:1])  # the one with the case's own values
            try:
                self.kept[key] = outcomes_of(self.rig, case, script)
            except Broken as error:
                self.kept[key] = error
        if isinstance(outcomes := self.kept[key], Broken):
            raise outcomes
        return outcomes

    def sure_differences(
        self, case: EpisodeCase, script: Script, turn: int, actual: State
    ) -> set[str]:
        """The parts that differ by the agent's doing. A time or a random id differs by chance, and
        shows itself when the expected calls are made once more."""
        outcomes = [self.idle, *self.of(case, script)]
        before, first = outcomes[turn].state, outcomes[turn + 1].state
        parts = differing_parts(first, actual)
        if not parts or actual == before:
            return parts
        second = outcomes_of(self.rig, case, script[: turn + 1])[-1].state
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
