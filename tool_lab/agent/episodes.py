"""Plays one episode on a fresh copy, and holds its end state to that of the expected calls."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from runfiles import MAX_DEPTH, too_deep
from tool_lab.agent.agents import Agent, NotPlayed, Scene, Stopped
from tool_lab.agent.differences import differences
from tool_lab.agent.expected import Broken, Expectations, Rig, Unapproved
from tool_lab.agent.states import COMMAND, unreadable
from tool_lab.agent.toolbox import ServerDied
from tool_lab.agent.tracing import Tracer
from tool_lab.clients.model_server import Failed
from tool_lab.core.episodes import NOT_SENT, EndState, Episode, EpisodeCase
from tool_lab.core.types import Call, Message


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
        return Played(episode._replace(unjudged=f"the model's server failed: {failure}"), True)
    except ServerDied as death:
        return Played(episode._replace(unjudged=str(death)), True)
    finally:
        rig.space.check_fixture()
    return Played(episode)


def end_state(expectations: Expectations, case: EpisodeCase, tracer: Tracer) -> EndState:
    rig, expected = expectations.rig, expectations.of(case)
    actual = rig.observe()
    if COMMAND in actual and "timeout" in (fault := unreadable(actual)):
        raise Broken(fault)  # Any other failure may be the agent's doing.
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
