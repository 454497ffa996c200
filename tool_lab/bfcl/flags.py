"""The flags that override how a BFCL run is read. Both scripts take them."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from cli import InputError, brief, warn
from tool_lab.bfcl.decoders import STYLES
from tool_lab.bfcl.files import Question, read_run
from tool_lab.bfcl.runs import Run, decode_run

CHOICES = {"style": tuple(STYLES), "names": ("dots", "underscores")}


def add_flags(parser: argparse.ArgumentParser) -> None:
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
        target, _, value = text.rpartition("=")
        if value not in CHOICES[flag]:
            raise InputError(f"--{flag}: {brief(value)} is not one of {', '.join(CHOICES[flag])}")
        if target and target not in names:
            raise InputError(f"--{flag}: no run is named {brief(target)}, only {', '.join(names)}")
        given[target] = value
    return given.get(name, given.get(""))


def load_run(
    folder: Path,
    questions: Mapping[str, Sequence[Question]],
    args: argparse.Namespace,
    name: str,
    names: Collection[str],
) -> tuple[Run, str]:
    style, spelling = (choice(args, flag, name, names) for flag in CHOICES)
    replies, digest = read_run(folder, questions)
    run = decode_run(questions, replies, style, spelling)
    if not run.reading["rows_with_a_call"]:
        warn(f"{folder}: no reply holds a call in the style {run.reading['style']}; see --style")
    return run, digest
