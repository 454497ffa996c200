"""The flags that override how a BFCL run is read. Both scripts take them."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from cli import InputError, brief, warn
from tool_lab.bfcl.decoders import STYLES
from tool_lab.bfcl.files import Question
from tool_lab.bfcl.results import Results, read_results
from tool_lab.bfcl.runs import Run, decode_run
from tool_lab.core.values import named

CHOICES = {"style": tuple(STYLES), "names": ("dots", "underscores")}


def add_flags(parser: argparse._ActionsContainer) -> None:
    for flag, choices in CHOICES.items():
        parser.add_argument(
            f"--{flag}",
            metavar=f"[NAME=]{flag.upper()}",
            action="append",
            default=[],
            help=f"read a BFCL run's replies so, without detection: {', '.join(choices)}",
        )


def choice(args: argparse.Namespace, flag: str, name: str, names: Collection[str]) -> str | None:
    """The value given for this run, or else for all runs."""
    given = {}
    for text in getattr(args, flag):
        target, value = named(text)
        if value not in CHOICES[flag]:
            raise InputError(f"--{flag}: {brief(value)} is not one of {', '.join(CHOICES[flag])}")
        if target and target not in names:
            raise InputError(f"--{flag}: no run is named {brief(target)}, only {', '.join(names)}")
        given[target] = value
    return given.get(name, given.get(""))


def open_run(
    folder: Path,
    questions: Mapping[str, Sequence[Question]],
    args: argparse.Namespace,
    name: str,
    names: Collection[str],
) -> tuple[Run, Results]:
    style, spelling = (choice(args, flag, name, names) for flag in CHOICES)
    results = read_results(folder, questions)
    run = decode_run(questions, results.replies, style, spelling)
    if not run.reading["rows_with_a_call"]:
        warn(f"{folder}: no reply holds a call in the style {run.reading['style']}; see --style")
    return run, results
