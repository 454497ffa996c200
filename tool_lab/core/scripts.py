"""What the lab's scripts share: exit codes, the mask, Ctrl-C, and the shapes of their arguments."""

from __future__ import annotations

import argparse
import contextlib
import functools
import gc
import os
import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

import cli
from cli import InputError, brief
from tool_lab.core.masking import MaskedStream, known, masked
from tool_lab.core.secrets import learn, learn_variables


@contextlib.contextmanager
def secrets_forgotten_after() -> Iterator[None]:
    before = dict(known)
    try:
        yield
    finally:
        known.clear()
        known.update(before)


def script(body: Callable[[Sequence[str] | None], int]) -> Callable[..., int]:
    """Wraps a script's `main`, and masks all that it prints, with any error that ends it."""

    @functools.wraps(body)
    def main(argv: Sequence[str] | None) -> int:
        streams = sys.stdout, sys.stderr
        with secrets_forgotten_after():
            learn_variables(os.environ.items())
            sys.stdout, sys.stderr = (stream and MaskedStream(stream) for stream in streams)
            try:
                return body(argv)
            except (cli.InputError, cli.CheckFailed) as error:
                error.args = (masked(str(error)),)
                raise
            finally:
                sys.stdout, sys.stderr = streams

    return cli.command(main)


def parsed_arguments(parser: ArgumentParser, argv: Sequence[str] | None) -> Namespace:
    """A script's arguments. A complaint about them repeats no secret."""
    with secrets_forgotten_after():
        learn(sys.argv[1:] if argv is None else argv)
        return parser.parse_args(argv)


@contextlib.contextmanager
def interrupted_by_signals() -> Iterator[None]:
    """Makes `kill` and a closed terminal clean up as Ctrl-C does, unless `nohup` forbids it."""
    is_main = threading.current_thread() is threading.main_thread()
    with contextlib.ExitStack() as restore:
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if is_main else ():
            if (number := getattr(signal, name, None)) and signal.getsignal(
                number
            ) != signal.SIG_IGN:
                earlier = signal.signal(number, signal.default_int_handler)
                restore.callback(signal.signal, number, earlier)
        yield


def exit_with(code: int) -> NoReturn:
    """Ends a script. After Ctrl-C, Python itself would wait for every request that is under way."""
    if code == 130:
        os._exit(code)
    gc.freeze()  # Or it would search all that is cached for cycles, only to end.
    sys.exit(code)


def repeatable(parser: argparse._ActionsContainer, flag: str, metavar: str, purpose: str) -> None:
    parser.add_argument(flag, metavar=metavar, help=purpose, action="append", default=[])


def at_least(least: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def checked(text: str) -> float:
        with contextlib.suppress(ValueError):
            if least <= kind(text) < 1e9:
                return kind(text)
        raise argparse.ArgumentTypeError(f"give a number of at least {least}")

    return checked


def share(text: str) -> float:
    """A flag's value from 0 to 1, which may be written as a percentage."""
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(text[:-1]) / 100 if text.endswith("%") else float(text)) <= 1:
            return value
    raise argparse.ArgumentTypeError("give a share from 0 to 1, such as 0.3")


def comma_list(values: Iterable[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def named(text: str, path: bool = False) -> tuple[str, str]:
    """The two sides of [NAME=]VALUE, with "" for no name. A path may hold `=`, and so may the
    name of anything else.

    >>> named("a=b=1"), named("a=b=1", path=True), named("0.5")
    (('a=b', '1'), ('a', 'b=1'), ('', '0.5'))
    """
    if "=" not in text or (path and os.path.exists(text)):
        return "", text
    name, _, value = text.partition("=") if path else text.rpartition("=")
    if not name.strip() or not value:
        raise InputError(f"{brief(text)}: write NAME=VALUE, with something on both sides")
    return name.strip(), os.path.expanduser(value) if path else value.strip()


def default_name(path: str) -> str:
    """What to call a system that the user gave no name."""
    whole = Path(os.path.abspath(path))
    return whole.name if whole.is_dir() else whole.stem


def named_paths(values: Iterable[str]) -> list[tuple[str, Path]]:
    return [(name, Path(path)) for name, path in (named(value, path=True) for value in values)]


def value_for_each(
    flag: str, values: Sequence[str], names: Collection[str], noun: str
) -> dict[str, str | None]:
    """Resolves a repeated [NAME=]VALUE: each name's own value, or else the one for all."""
    given = dict(map(named, values))
    if unknown := given.keys() - {"", *names}:
        name = min(unknown)
        raise InputError(f"{flag}: no {noun} is named {brief(name)}, only {', '.join(names)}")
    return {name: given.get(name, given.get("")) for name in names}
