"""The flags that choose an agent."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, warn
from runfiles import Json
from tool_lab.assembler.choosers.rules import by_rules
from tool_lab.assembler.confidence import add_threshold_flag, threshold_of
from tool_lab.assembler.router import assembler
from tool_lab.clients.model_flags import add_model_flags, chat_of
from tool_lab.core.episodes import Episode, EpisodeCase
from tool_lab.core.scripts import at_least
from tool_lab.episodes.running.agents import (
    Player,
    chat_agent,
    in_our_loop,
    replaying_agent,
    routing_agent,
)
from tool_lab.episodes.running.program import AGENT_CODE, Program
from tool_lab.episodes.running.workspace import Workspace
from tool_lab.formats.files import ReadOptions
from tool_lab.readers.episodes.logs import read_log
from tool_lab.routers.settings import masked_settings


class ChosenAgent(NamedTuple):
    player: Player
    settings: Json  # all that can change what it does
    trials: Mapping[str, int] = {}  # how many it has of each case, if that is not one
    knows_code: bool = True


def add_agent_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("AGENT is one of these")
    choice = group.add_mutually_exclusive_group(required=True)
    own = "your own program: it reads a request, prints a reply, and finds its servers in ${mcp}"
    choice.add_argument("--command", metavar="COMMAND", help=own)
    choice.add_argument("--chat", metavar="URL", help="a model on an OpenAI-compatible server")
    choice.add_argument(
        "--replay", metavar="LOG", type=Path, help="make the calls of logged episodes again"
    )
    choice.add_argument("--rules", action="store_true", help="the assembler, which needs no model")
    add_model_flags(parser)
    group = parser.add_argument_group("more about the agent")
    steps = "the most replies of a --chat model in one turn (default: 10)"
    group.add_argument("--max-steps", metavar="COUNT", type=at_least(1), default=10, help=steps)
    group.add_argument("--system", metavar="TEXT", default="", help="the model's system message")
    dates = "the date from which the assembler counts words such as tomorrow"
    group.add_argument("--today", metavar="YYYY-MM-DD", type=date.fromisoformat, help=dates)
    add_threshold_flag(group)


def chosen_agent(
    args: argparse.Namespace,
    cases: Mapping[str, EpisodeCase],
    options: ReadOptions,
    space: Workspace,
) -> ChosenAgent:
    if not args.chat and (args.model or args.system):
        raise InputError("--model and --system go with --chat URL")
    if args.threshold is not None and not args.rules:
        raise InputError("--threshold goes with --rules")
    if args.replay:
        log = read_log(args.replay, options, cases, keeps_states=False)
        for caution in log.cautions:
            warn(caution)
        logged: dict[str, list[Episode]] = {}
        for episode in sorted(log.episodes, key=lambda episode: episode.trial):
            logged.setdefault(episode.id, []).append(episode)
        counts = {key: len(trials) for key, trials in logged.items()}
        settings: Json = {"agent": "replay", "log": log.digest}
        return ChosenAgent(in_our_loop(replaying_agent(logged)), settings, counts)
    if silent := [key for key, case in cases.items() if not all(t.request for t in case.turns)]:
        raise InputError(f"{args.cases}: the case {brief(silent[0])} has no 'request' to send")
    if args.command is not None:
        if "${messages}" not in args.command and any(case.then for case in cases.values()):
            warn("--command has no ${messages}, so in a further turn the agent gets no earlier one")
        program = Program(args.command, space, args.timeout, args.key_env)
        settings = masked_settings({"agent": "command", "command": args.command})
        settings[AGENT_CODE] = program.code_digest
        return ChosenAgent(program.play, settings, knows_code=program.knows_code)
    if args.rules:
        settings = {"agent": "rules", "today": args.today and str(args.today)}
        settings["threshold"] = threshold_of(args)
        agent = routing_agent(assembler(by_rules, today=args.today, threshold=threshold_of(args)))
        return ChosenAgent(in_our_loop(agent), settings)
    chat, server = chat_of(args)
    chat.server.has_one_catalog = True
    limits = {"system": args.system, "max_steps": args.max_steps, "max_tokens": args.max_tokens}
    settings = {"agent": "chat", **masked_settings(server), **limits}
    return ChosenAgent(in_our_loop(chat_agent(chat, args.system, args.max_steps)), settings)
