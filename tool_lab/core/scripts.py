"""What every script of the lab runs inside: the exit codes of `cli`, and the mask."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence

import cli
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
