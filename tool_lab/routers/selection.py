"""From flags to a router, with the settings that a seal records."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from cli import InputError, brief
from runfiles import Json, sha256
from tool_lab.clients.child import command_words
from tool_lab.clients.model_flags import add_model_flags, chat_of, server_of
from tool_lab.clients.program_files import CODE_DIGEST, code_digest, code_files
from tool_lab.core.requests import last_turns
from tool_lab.core.scripts import at_least
from tool_lab.core.seal import EARLIER, SYSTEM, digest_of
from tool_lab.core.types import Decision, Message, Router, Row, Task, by_catalog, refused_below
from tool_lab.formats.values import number
from tool_lab.routers.controls import shortlisted
from tool_lab.routers.programs import Command, Function
from tool_lab.routers.settings import FILES, FUNCTIONS_FILE, Adjustable, named_files


class ConfiguredRouter(NamedTuple):
    router: Router
    settings: Json
    batch: int = 1
    adjustable: Adjustable = MappingProxyType({})
    confirm: Callable[[], None] = lambda: None  # a last check, before the picks are sealed
    code: Collection[Path] = ()  # of a program, as far as it can be found
    system: str = ""  # the message that goes with every request


class Run(NamedTuple):
    """What a router may need to know of the run that it is made for."""

    tasks: Sequence[Task]
    cleanup: contextlib.ExitStack
    folder: Path  # that of its picks
    examples: Sequence[Row] = ()
    examples_digest: str = ""


def chat(args: argparse.Namespace, run: Run) -> ConfiguredRouter:
    from tool_lab.routers.chat import PROMPT_VERSION, WAYS, chat_router

    (client, settings), ask = chat_of(args), args.ask or "tools"
    client.server.has_one_catalog = len(by_catalog(run.tasks)) == 1
    settings = {**settings, "ask": ask, "prompt": PROMPT_VERSION}
    if args.system:
        settings[SYSTEM] = digest_of(args.system)
    system = args.system or ""
    return ConfiguredRouter(chat_router(client, system, WAYS[ask]), settings, system=system)


def embeddings(args: argparse.Namespace, run: Run) -> ConfiguredRouter:
    from tool_lab.clients.embedder import BATCH, Embedder, KeptVectors
    from tool_lab.routers.embeddings import Embeddings, WithExamples, is_cut_alike

    server, settings = server_of(args.embeddings, args)
    kept = KeptVectors(run.folder, settings["url"], args.model) if run.examples else None
    embedder = Embedder(server, args.max_chars, kept)
    settings = {**settings, "max_chars": args.max_chars}
    router: Router = Embeddings(embedder)
    if run.examples:
        router = WithExamples(embedder, run.examples, by_catalog(run.tasks))
        taught = digest_of([(row.task.request, row.answer) for row in run.examples])
        settings.update(examples=run.examples_digest, examples_as_read=taught)
    longest = max((len(row.task.request) for row in run.examples), default=0)
    adjustable = {"max_chars": partial(is_cut_alike, args.max_chars, longest)}
    return ConfiguredRouter(router, settings, BATCH, adjustable)


def systemone(args: argparse.Namespace, run: Run) -> ConfiguredRouter:
    from tool_lab.routers.choice_model import KEY_VARIABLE, QUESTION_VERSION, choice_router

    server, settings = server_of(args.systemone, args, KEY_VARIABLE)
    server.has_one_catalog = len(by_catalog(run.tasks)) == 1
    return ConfiguredRouter(choice_router(server), {**settings, "prompt": QUESTION_VERSION})


def command(args: argparse.Namespace, run: Run) -> ConfiguredRouter:
    words = command_words(args.command, "--command")
    program = Command(words, args.timeout)
    run.cleanup.callback(program.close)
    code = code_files(words, os.getcwd(), os.environ.get("PYTHONPATH", ""))
    settings = {"command": args.command, FILES: named_files(words), CODE_DIGEST: code_digest(code)}
    return ConfiguredRouter(program, settings, confirm=program.confirm, code=code)


def python(args: argparse.Namespace, run: Run) -> ConfiguredRouter:
    path, _, name = args.python.rpartition(":")
    if not name.isidentifier() or not os.path.isfile(path):
        raise InputError(
            f"--python {brief(args.python)}: write FILE.py:FUNCTION, with a file that exists"
        )
    function = Function(args.interpreter or sys.executable, path, name, args.timeout)
    run.cleanup.callback(function.close)
    file = Path(path)
    settings = {"function": f"{file.name}:{name}", FUNCTIONS_FILE: sha256(file.read_bytes())}
    # Loading shows what it has imported, and its text what it may import later.
    code = code_files([os.path.abspath(path)], os.getcwd(), os.environ.get("PYTHONPATH", ""))
    code.update(function.imported_files())
    return ConfiguredRouter(function, {**settings, CODE_DIGEST: code_digest(code)}, code=code)


ROUTERS = {kind.__name__: kind for kind in (python, command, embeddings, chat, systemone)}
ONLY_WITH = {
    "ask": ["chat"],
    "system": ["chat"],
    "max_chars": ["embeddings"],
    "examples": ["embeddings"],
    "interpreter": ["python"],
    "model": ["chat", "embeddings", "systemone"],
    "earlier": ["python", "command", "chat", "systemone"],
}


def add_router_flags(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_argument_group("ROUTER is one of these")
    choice = kinds.add_mutually_exclusive_group(required=True)
    for flag, metavar, purpose in [
        ("--chat", "URL", "a chat model on an OpenAI-compatible server"),
        ("--python", "FILE:FUNCTION", "a Python function that takes the request and the tools"),
        ("--command", "COMMAND", "a program that reads a line of JSON and answers with one"),
        ("--embeddings", "URL", "an embedding model on an OpenAI-compatible server"),
        ("--systemone", "URL", "a server of choice models, which give each tool a probability"),
    ]:
        choice.add_argument(flag, metavar=metavar, help=purpose)
    add_model_flags(parser)
    more = parser.add_argument_group("more about the router")
    more.add_argument("--system", metavar="TEXT", help="your agent's system message, for --chat")
    more.add_argument("--threshold", metavar="VALUE", help="pick no tool below this confidence")
    for flag, least, purpose in [
        ("--shortlist", 1, "show the router only so many of the best-matching tools"),
        ("--earlier", 0, "send at most so many of the earlier turns"),
        ("--max-chars", 1, "cut each text to so many characters, for --embeddings"),
    ]:
        more.add_argument(flag, metavar="COUNT", type=at_least(least), help=purpose)
    purpose = "labelled requests to learn from, for --embeddings"
    more.add_argument("--examples", metavar="FILE", type=Path, help=purpose)
    purpose = "offer a --chat model the tools, or have it choose a name (default: tools)"
    more.add_argument("--ask", choices=["tools", "choice"], help=purpose)
    purpose = "the Python that runs your --python function (default: this one)"
    more.add_argument("--interpreter", metavar="PYTHON", help=purpose)


def with_turns(configured: ConfiguredRouter, most: int | None) -> ConfiguredRouter:
    """A router that is sent so many earlier turns, or all. A resumed run may change that."""

    def sent(task: Task, limit: object) -> Sequence[Message]:
        return last_turns(task.earlier, limit) if isinstance(limit, int) else task.earlier

    def route(tasks: Sequence[Task]) -> Sequence[Decision]:
        return configured.router([task._replace(earlier=sent(task, most)) for task in tasks])

    def was_sent_alike(before: object, task: Task) -> bool:
        return len(sent(task, before)) == len(sent(task, most))

    return configured._replace(
        router=configured.router if most is None else route,
        settings={**configured.settings, EARLIER: "all" if most is None else most},
        adjustable={**configured.adjustable, EARLIER: was_sent_alike},
    )


def with_limits(configured: ConfiguredRouter, args: argparse.Namespace) -> ConfiguredRouter:
    router = shortlisted(configured.router, args.shortlist) if args.shortlist else configured.router
    threshold = None if args.threshold is None else number(args.threshold, "--threshold", "value")

    def route(tasks: Sequence[Task]) -> Sequence[Decision]:
        decisions = router(tasks)
        return decisions if threshold is None else [refused_below(threshold, d) for d in decisions]

    settings = {**configured.settings, "threshold": threshold, "shortlist": args.shortlist}
    return configured._replace(router=route, settings=settings)


def chosen_router(args: argparse.Namespace, run: Run) -> ConfiguredRouter:
    [kind] = [name for name in ROUTERS if getattr(args, name) is not None]
    for flag, kinds in ONLY_WITH.items():
        if getattr(args, flag) and kind not in kinds:
            raise InputError(f"--{flag.replace('_', '-')} goes with --{' or --'.join(kinds)}")
    configured = with_limits(with_turns(ROUTERS[kind](args, run), args.earlier), args)
    return configured._replace(settings={"router": kind, **configured.settings})
