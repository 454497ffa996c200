"""Plays one episode on a fresh copy, and holds each turn's end to that of the case's own calls."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from tool_lab.clients.model_server import Failed
from tool_lab.core.episodes import EndState, Episode, EpisodeCase, spans_for, steps_of
from tool_lab.core.types import Tool
from tool_lab.episodes.running.agents import NotPlayed, Player, Scene, Stopped
from tool_lab.episodes.running.desk import Desk, Rig
from tool_lab.episodes.running.expected import (
    Broken,
    Expectations,
    Unapproved,
    known_tools,
    script_of,
)
from tool_lab.episodes.running.states import COMMAND, TIMED_OUT, State, differences, unreadable
from tool_lab.episodes.running.toolbox import ServerDied
from tool_lab.episodes.running.tracing import Trace
from tool_lab.formats.patterns import UncheckableError


class Played(NamedTuple):
    episode: Episode
    tools: dict[str, Tool]  # all that were on offer at some time
    may_retry: bool = False  # whether a server failed, so that another try may go better
    has_connected: bool = False


class Ending(NamedTuple):
    """Of one of the agent's turns."""

    state: State
    trace: Trace


def conversation(
    rig: Rig, player: Player, case: EpisodeCase, trial: int
) -> tuple[Played, list[Ending]]:
    desk, endings = Desk(rig, f"{case.id}, trial {trial},"), []
    episode = Episode(case.id, trial, desk.messages, case=case, permissions=desk.permissions)
    scene = Scene(case.id, trial, "", 0, len(case.turns), desk.messages, [], rig)
    may_retry = False
    rig.space.renew()
    rig.toolbox.forget()
    for number, turn in enumerate(case.turns):
        count = len(desk.messages)
        try:
            player(desk, scene._replace(turn=number, request=rig.space.filled(turn.request)))
        except Stopped as stop:
            episode = episode._replace(unfinished=str(stop))
        except NotPlayed as cause:
            episode = episode._replace(unjudged=str(cause))
        except (Failed, ServerDied) as failure:
            opening = "the model's server failed: " if isinstance(failure, Failed) else ""
            episode, may_retry = episode._replace(unjudged=f"{opening}{failure}"), True
        finally:
            rig.space.check_fixture()
        if episode.unjudged or (number and len(desk.messages) == count):
            break
        endings.append(Ending(rig.observe(), desk.tracer.trace()))
        if episode.unfinished:
            break
    return Played(episode, dict(rig.toolbox.seen), may_retry, desk.has_connected), endings


def with_states(
    expectations: Expectations, case: EpisodeCase, played: Played, endings: Sequence[Ending]
) -> Played:
    """Once a turn has gone wrong, the state says nothing of the later ones."""
    rig, messages = expectations.rig, played.episode.messages
    steps, _ = steps_of(messages)
    by_turn = [[s for s in steps if s.position in span] for span in spans_for(case, messages)]
    script, states, tools = script_of(rig, case, by_turn), [], played.tools
    for turn, (expected, ending) in enumerate(zip(expectations.of(case, script), endings)):
        actual, trace = ending
        if actual.get(COMMAND, "").startswith(TIMED_OUT):
            raise Broken(unreadable(actual))  # Any other failure may be the agent's doing.
        parts = expectations.sure_differences(case, script, turn, actual)
        tools = {**tools, **expected.tools}
        state = EndState(
            differences(expected.state, actual, parts, rig.space.emptied),
            len(parts),
            needs_change=expected.state != expectations.idle.state,
            untraced=sorted(set(expected.trace.untraced.values())),
            traced=sorted(expected.trace.traced | trace.traced),
            untraced_calls=sorted(trace.untraced),
            hidden_calls=trace.hidden,
            hidden=sorted({expected.trace.untraced[number] for number in expected.trace.hidden}),
        )
        states.append(state)
        if parts:
            break
    return played._replace(episode=played.episode._replace(states=states), tools=tools)


def play(expectations: Expectations, player: Player, case: EpisodeCase, trial: int) -> Played:
    rig = expectations.rig
    played = Played(Episode(case.id, trial, (), case=case), rig.toolbox.first)
    try:
        # A broken case costs no model a call. If only approval is lacking, the log still shows
        # what the agent would ask for.
        rig.toolbox.forget()
        known_tools(rig, case.all_calls)
        with contextlib.suppress(Unapproved):
            expectations.of(case, script_of(rig, case, ()))
        played, endings = conversation(rig, player, case, trial)
        return (
            played if played.episode.unjudged else with_states(expectations, case, played, endings)
        )
    except UncheckableError:
        return played  # The scores say so.
    except Broken as error:
        return played._replace(episode=played.episode._replace(broken=str(error)))
    except ServerDied as death:
        episode = played.episode._replace(broken=f"on the expected calls, {death}")
        return played._replace(episode=episode, may_retry=True)
