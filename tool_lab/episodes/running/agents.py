"""The agents that play in our own loop: a chat model, a log, and a router.

An agent yields its messages one by one, and finds each call's result in `messages` when it goes on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from runfiles import Json
from tool_lab.clients.completions import Chat, offer_tools
from tool_lab.clients.model_server import Failed
from tool_lab.core.episodes import Episode, turn_spans
from tool_lab.core.types import Message, Router, Task
from tool_lab.core.wording import plural
from tool_lab.episodes.running.desk import Desk, Rig
from tool_lab.episodes.running.tracing import Tracer
from tool_lab.formats.replies import is_models_own
from tool_lab.formats.values import at, objects
from tool_lab.routers.chat import as_sent

THINKING = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")


class Stopped(Exception):
    """The agent did not bring its episode to an end."""


class NotPlayed(Exception):
    """There is no way to tell what the agent would have done."""


class Scene(NamedTuple):
    """All that an agent may see of one turn, which is never what is expected of it."""

    id: str
    trial: int
    request: str
    turn: int
    turns: int
    messages: Sequence[Message]
    received: list[object]  # a model's replies as they came, for all the turns
    rig: Rig


Agent = Callable[[Scene], Iterator[Message]]
Player = Callable[[Desk, Scene], None]  # It plays one turn, and leaves the servers stopped.


def in_our_loop(agent: Agent) -> Player:
    def play(desk: Desk, scene: Scene) -> None:
        desk.tracer = Tracer(desk.rig.look)
        with desk.rig.toolbox.running():
            for message in agent(scene):
                desk.carry_out(message)

    return play


def as_received(sent: list[Json], received: Sequence[object]) -> list[Json]:
    """Some servers refuse to go on, and some models lose the thread, unless each reply comes back
    with its thinking, its signatures and its own ids."""
    own_ids = {}
    for reply, original in zip((m for m in sent if m["role"] == "assistant"), received):
        calls = list(zip(reply.get("tool_calls", ()), objects(at(original, "tool_calls"))))
        for ours, theirs in [(reply, original), *calls]:
            ours.update({key: at(theirs, key) for key in THINKING if at(theirs, key) is not None})
        ids = [theirs.get("id") for _, theirs in calls]
        for (ours, _), own in zip(calls, ids):
            if own and isinstance(own, str) and ids.count(own) == 1:
                own_ids[ours["id"]] = ours["id"] = own
    for result in (message for message in sent if message["role"] == "tool"):
        result["tool_call_id"] = own_ids.get(result["tool_call_id"], result["tool_call_id"])
    return sent


def chat_agent(chat: Chat, system: str, max_steps: int) -> Agent:
    def play(scene: Scene) -> Iterator[Message]:
        told = "\n\n".join(filter(None, [system, *scene.rig.toolbox.instructions()]))
        if told and not scene.turn:
            yield Message("system", told)
        yield Message("user", scene.request)
        for _ in range(max_steps):
            scene.rig.toolbox.check_going()
            catalog = scene.rig.shown_tools()
            sent = as_received(as_sent(scene.messages, catalog), scene.received)
            decision, completion = offer_tools(chat, sent, catalog.callable_tools())
            scene.received.append(at(completion.response.body, "choices", 0, "message"))
            yield Message("assistant", completion.reply.text, decision.calls or ())
            if decision.calls is None:
                if not is_models_own(decision.reason):
                    raise Failed(decision.reason)
                raise Stopped(decision.reason)
            if not decision.calls:
                return
        raise Stopped(f"it was still calling tools after {plural(max_steps, 'step')} (--max-steps)")

    return play


def replaying_agent(logged: Mapping[str, Sequence[Episode]]) -> Agent:
    """Makes each logged call again, whatever now comes back. Trials take the log's in turn."""

    def play(scene: Scene) -> Iterator[Message]:
        if not (trials := logged.get(scene.id)):
            raise NotPlayed("the replayed log has no episode for this case")
        episode = trials[scene.trial % len(trials)]
        if not episode.messages:
            raise NotPlayed("the replayed episode has no messages")
        if episode.has_masked_calls:
            raise NotPlayed("a secret was masked in the replayed calls, so they cannot be sent")
        if episode.unjudged:
            raise NotPlayed(f"in the replayed log, {episode.unjudged}")
        starts = [span.start for span in turn_spans(episode.messages)][: scene.turns]
        starts += [len(episode.messages)] * (scene.turns + 1 - len(starts))
        start, end = starts[scene.turn : scene.turn + 2]
        for message in (
            message for message in episode.messages[start:end] if message.role != "tool"
        ):
            yield message if message.role == "assistant" else message._replace(calls=())
        if episode.unfinished and end == len(episode.messages):
            raise Stopped(f"in the replayed log, {episode.unfinished}")

    return play


def routing_agent(router: Router) -> Agent:
    """Decides once, and replies with the results, or with why it made no call."""

    def play(scene: Scene) -> Iterator[Message]:
        earlier = list(scene.messages)
        yield Message("user", scene.request)
        [decision] = router([Task(scene.id, scene.request, scene.rig.shown_tools(), earlier)])
        if decision.calls is None:
            raise Stopped(decision.reason)
        if decision.calls:
            yield Message("assistant", calls=decision.calls)
        results = "\n".join(m.text for m in scene.messages[len(earlier) :] if m.role == "tool")
        yield Message("assistant", results or decision.reason or "(no text)")

    return play
