"""The agents that can play an episode, and the flags that choose one.

An agent yields its messages one by one, and finds each call's result in `messages` when it goes on.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, warn
from runfiles import Json
from tool_lab.assembler.choosers.rules import by_rules
from tool_lab.assembler.router import assembler
from tool_lab.clients.completions import Chat, offer_tools
from tool_lab.clients.model_flags import add_model_flags, chat_of
from tool_lab.clients.model_server import Failed
from tool_lab.core.episodes import Episode, EpisodeCase
from tool_lab.core.scripts import at_least
from tool_lab.core.types import Catalog, Message, Router, Task
from tool_lab.core.wording import plural
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.replies import is_models_own
from tool_lab.formats.values import at, objects
from tool_lab.readers.episodes.logs import read_log
from tool_lab.routers.chat import as_sent
from tool_lab.routers.settings import masked_settings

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
            for pair in zip(
                (message for message in sent if message["role"] == "assistant"), received
            ):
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


class ChosenAgent(NamedTuple):
    agent: Agent
    settings: Json  # all that can change what it does
    trials: Mapping[str, int] = {}  # how many it has of each case, if that is not one


def add_agent_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the agent")
    choice = group.add_mutually_exclusive_group(required=True)
    choice.add_argument("--chat", metavar="URL", help="a model on an OpenAI-compatible server")
    choice.add_argument("--replay", metavar="LOG", type=Path, help="the calls of logged episodes")
    choice.add_argument("--rules", action="store_true", help="the assembler, which needs no model")
    steps = "the model's replies in one episode (default: 10)"
    group.add_argument("--max-steps", metavar="N", type=at_least(1), default=10, help=steps)
    group.add_argument("--system", metavar="TEXT", default="", help="the model's system message")
    dates = "for the assembler's relative dates"
    group.add_argument("--today", metavar="YYYY-MM-DD", type=date.fromisoformat, help=dates)
    add_model_flags(parser, but="--jobs")


def chosen_agent(
    args: argparse.Namespace, cases: Mapping[str, EpisodeCase], options: ReadOptions
) -> ChosenAgent:
    if not args.chat and (args.model or args.system):
        raise InputError("--model and --system go with --chat URL")
    if args.replay:
        log = read_log(args.replay, options, cases, keeps_states=False)
        for caution in log.cautions:
            warn(caution)
        logged: dict[str, list[Episode]] = {}
        for episode in sorted(log.episodes, key=lambda episode: episode.trial):
            logged.setdefault(episode.id, []).append(episode)
        counts = {key: len(trials) for key, trials in logged.items()}
        return ChosenAgent(replaying_agent(logged), {"agent": "replay", "log": log.digest}, counts)
    if silent := [case.id for case in cases.values() if not case.request]:
        raise InputError(f"{args.cases}: the case {brief(silent[0])} has no 'request' to send")
    if args.rules:
        settings = {"agent": "rules", "today": args.today and str(args.today)}
        return ChosenAgent(routing_agent(assembler(by_rules, today=args.today)), settings)
    chat, server = chat_of(args)
    chat.server.has_one_catalog = True
    limits = {"system": args.system, "max_steps": args.max_steps, "max_tokens": args.max_tokens}
    settings = {"agent": "chat", **masked_settings(server), **limits}
    return ChosenAgent(chat_agent(chat, args.system, args.max_steps), settings)
