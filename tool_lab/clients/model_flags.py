"""The flags that name a model's server. Only a run with a server loads any network code."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from cli import InputError
from runfiles import Json, parse_json
from tool_lab.core import secrets
from tool_lab.core.scripts import at_least
from tool_lab.formats.values import check_numbers

if TYPE_CHECKING:
    from tool_lab.clients.completions import Chat
    from tool_lab.clients.model_server import Server


THE_QUESTION = {  # the keys of a request that say what is asked, and where each comes from
    **dict.fromkeys(["messages", "prompt", "input", "system"], "--system for a system message"),
    **dict.fromkeys(["tools", "functions"], "the catalog"),
    "model": "--model",
}


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for a server or a program")
    for flag, metavar, kind, default, purpose in [
        ("--model", "MODEL", str, None, "the model's name on the server"),
        (
            "--key-env",
            "NAME",
            str,
            None,
            "the environment variable with the server's key, if it is not the usual one",
        ),
        (
            "--jobs",
            "COUNT",
            at_least(1),
            1,
            "run so many requests or episodes at once (default: 1)",
        ),
        (
            "--timeout",
            "SECONDS",
            at_least(0.01, float),
            120,
            "the time allowed for one request or turn (default: 120)",
        ),
        (
            "--retries",
            "COUNT",
            at_least(0),
            2,
            "how often to retry after a transient error (default: 2)",
        ),
        (
            "--max-tokens",
            "COUNT",
            at_least(1),
            1024,
            "the most tokens in a chat model's reply (default: 1024)",
        ),
        (
            "--extra",
            "JSON",
            str,
            "{}",
            "more keys to send with each chat request, as a JSON object",
        ),
    ]:
        group.add_argument(flag, metavar=metavar, type=kind, default=default, help=purpose)  # type: ignore[arg-type]
    group.add_argument(
        "--restart",
        action="store_true",
        help="use none of the answers that were saved, and begin again",
    )


def server_of(
    url: str, args: argparse.Namespace, key_variable: str = "OPENAI_API_KEY"
) -> tuple[Server, Json]:
    from tool_lab.clients.model_server import Server, api_key
    from tool_lab.clients.web import public

    if not args.model:
        raise InputError("--model: name the model that the server should use")
    key = api_key(args.key_env, key_variable)
    server = Server(
        url,
        args.model,
        key,
        key_variable=args.key_env or key_variable,
        timeout=args.timeout,
        retries=args.retries,
    )
    return server, {"url": public(url).rstrip("/"), "model": args.model}


def chat_of(args: argparse.Namespace) -> tuple[Chat, Json]:
    from tool_lab.clients.completions import Chat

    server, settings = server_of(args.chat, args)
    secrets.learn([args.extra])
    extra = parse_json(args.extra, "--extra")
    if not isinstance(extra, dict):
        raise InputError('--extra: give a JSON object, such as {"reasoning_effort": "none"}')
    if replaced := [key for key in THE_QUESTION if key in extra]:
        raise InputError(
            f"--extra: {replaced[0]!r} would replace a part of what is being tested; take it out, "
            f"and use {THE_QUESTION[replaced[0]]}"
        )
    check_numbers(extra, "--extra")
    secrets.learn_fields(extra)
    return Chat(server, args.max_tokens, extra), {**settings, "extra": extra}
