"""The agents that can play an episode: a chat model, a log replayed, or a router of whole calls.

An agent yields its messages one by one, and finds each call's result in `messages` when it goes on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from runfiles import Json
from tool_lab.clients.completions import Chat, offer_tools
from tool_lab.clients.model_server import Failed
from tool_lab.core.episodes import Episode
from tool_lab.core.types import Catalog, Message, Router, Task
from tool_lab.core.wording import plural
from tool_lab.formats.replies import is_models_own
from tool_lab.formats.values import at, objects
from tool_lab.routers.chat import as_sent

THINKING = ("reasoning_content", "reasoning_details", "extra_content")


class Stopped(Exception):
    """The agent did not bring its episode to an end."""


class NotPlayed(Exception):
    """There is no way to tell what the agent would have done."""


class Scene(NamedTuple):
    """All that an agent may see, which is never what is expected of it."""

    id: str
    trial: int
    request: str
    catalog: Catalog
    messages: Sequence[Message]


Agent = Callable[[Scene], Iterator[Message]]


def restore_thinking(sent: Json, received: object) -> None:
    """Some servers refuse to go on unless a reply comes back with its thinking or its signature."""
    calls = zip(sent.get("tool_calls", ()), objects(at(received, "tool_calls")))
    for ours, theirs in [(sent, received), *calls]:
        ours.update({key: at(theirs, key) for key in THINKING if at(theirs, key) is not None})


def chat_agent(chat: Chat, system: str, max_steps: int) -> Agent:
    def play(scene: Scene) -> Iterator[Message]:
        if system:
            yield Message("system", system)
        yield Message("user", scene.request)
        received: list[object] = []
        for _ in range(max_steps):
            sent = as_sent(scene.messages, scene.catalog)
            for pair in zip((one for one in sent if one["role"] == "assistant"), received):
                restore_thinking(*pair)
            decision, completion = offer_tools(chat, sent, scene.catalog.callable_tools())
            received.append(at(completion.response.body, "choices", 0, "message"))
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
        for message in (message for message in episode.messages if message.role != "tool"):
            yield message if message.role == "assistant" else message._replace(calls=())
        if episode.unfinished:
            raise Stopped(f"in the replayed log, {episode.unfinished}")

    return play


def routing_agent(router: Router) -> Agent:
    """Decides once, and replies with the results, or with why it made no call."""

    def play(scene: Scene) -> Iterator[Message]:
        yield Message("user", scene.request)
        [decision] = router([Task(scene.id, scene.request, scene.catalog)])
        if decision.calls is None:
            raise Stopped(decision.reason)
        if decision.calls:
            yield Message("assistant", calls=decision.calls)
        results = "\n".join(message.text for message in scene.messages if message.role == "tool")
        yield Message("assistant", results or decision.reason or "(no text)")

    return play
