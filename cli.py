"""Command-line conventions: help, exit codes, one-line errors, tables and progress."""

from __future__ import annotations

import argparse
import functools
import gc
import io
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
VERSION = "2.0.0"
INSTALLED = "tool-or-none"  # The command puts this name and the script's in sys.argv[0].
STARTED = time.monotonic()


class InputError(Exception):
    """Bad usage or input (exit 2). The message names the place, the cause and the remedy."""


class CheckFailed(Exception):
    """A file contradicts itself or its digest (exit 1)."""


def is_installed_command() -> bool:
    return sys.argv[0].startswith(f"{INSTALLED} ")


def typed(script: str, *arguments: object) -> str:
    """A command for a script, such as `baselines`, in the form in which this one was started."""
    if is_installed_command():
        words = [INSTALLED, os.path.basename(script).replace("_", "-")]
    else:
        folder = os.path.dirname(sys.argv[0])
        target = os.path.join(os.path.dirname(os.path.realpath(__file__)), f"{script}.py")
        way = os.path.relpath(target, os.path.realpath(folder))
        words = ["python3", os.path.normpath(os.path.join(folder, way))]
    return shlex.join([*words, *map(str, arguments)])


class Parser(argparse.ArgumentParser):
    """A script's command line. Its help opens with examples, each given as its arguments."""

    def __init__(self, description: str | None, usage: str = "[options]", *examples: str) -> None:
        command = sys.argv[0] if is_installed_command() else shlex.join(["python3", sys.argv[0]])
        super().__init__(command, f"%(prog)s {usage}", description)
        self.examples = [f"  {self.prog} {arguments}".rstrip() for arguments in examples]
        self.add_argument(
            "--version", action="version", version=f"{INSTALLED} {VERSION}", help="show the version"
        )

    def format_help(self) -> str:
        return "\n".join(["example:", *self.examples, "", super().format_help()])


def command(body: Callable[[Sequence[str] | None], int]) -> Callable[..., int]:
    """Wrap a script's `main` so that it returns an exit code and never ends in a traceback."""

    @functools.wraps(body)
    def main(argv: Sequence[str] | None = None) -> int:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        collecting = gc.isenabled()
        gc.disable()  # Rows hold no cycles, and searching them for some is slow.
        try:
            try:
                return body(argv)
            finally:
                print(end="", flush=True)
        except (InputError, CheckFailed) as error:
            warn(str(error), "error")
            return 2 if isinstance(error, InputError) else 1
        except KeyboardInterrupt:
            warn("interrupted", "error")
            return 130
        except MemoryError as error:
            error.__traceback__ = error.__context__ = None  # They hold what filled the memory.
            warn("out of memory; give fewer rows, or use a machine with more", "error")
            return 2
        except OSError as error:
            if error.filename is None and sys.stdout is sys.__stdout__:
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python flushes again at exit.
            if isinstance(error, BrokenPipeError):
                return 141
            warn(f"{error.filename or 'output'}: {error.strerror or error}", "error")
            return 2
        finally:
            if collecting:
                gc.enable()

    return main


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that a terminal obeys none."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def brief(value: object) -> str:
    """A value as a message quotes it."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def warn(message: str, kind: str = "warning") -> None:
    print(f"{kind}: {printable(message)}", file=sys.stderr)


def table(rows: Sequence[Sequence[object]]) -> str:
    """Aligned text: the first column to the left, the others to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in cells
    )


def progress(items: Iterable[T], label: str) -> Iterator[T]:
    """The same items. On a terminal, a counter appears once the script has run for a second."""
    return _counted(items, printable(label)) if sys.stderr and sys.stderr.isatty() else iter(items)


def _counted(items: Iterable[T], label: str) -> Iterator[T]:
    due, shown = max(STARTED + 1, time.monotonic() + 0.1), ""
    try:
        for done, item in enumerate(items):
            if time.monotonic() >= due:
                due, shown = time.monotonic() + 0.2, f"{label}: {done:,}"
                print(shown, end="\r", file=sys.stderr, flush=True)
            yield item
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr, flush=True)
