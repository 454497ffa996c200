"""The user's systems: each one's picks in row order, from wherever the flags say."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief
from tool_lab.bfcl.files import is_bfcl
from tool_lab.bfcl.flags import open_run
from tool_lab.core.model import Pick
from tool_lab.core.seal import check_seal
from tool_lab.core.values import default_name, named
from tool_lab.readers.bfcl_rows import run_predictions
from tool_lab.readers.flags import read_options, repeatable
from tool_lab.readers.logs import LOGGED, PICK
from tool_lab.readers.pick_order import in_row_order
from tool_lab.readers.predictions import (
    Layout,
    Predictions,
    column_predictions,
    read_predictions,
)
from tool_lab.readers.requests import Requests


class System(NamedTuple):
    picks: list[Pick]
    digest: str | None
    summary: str
    seal: str


def add_system_flags(group: argparse._ActionsContainer) -> None:
    repeatable(group, "--pick-column", "[NAME=]COLUMN", "the picks' column in a predictions file")
    repeatable(group, "--confidence-column", "[NAME=]COLUMN", "the column of their confidence")
    group.add_argument("--allow-missing", action="store_true", help="count such rows unanswered")


def named_sources(values: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """Each system's name, and the file or column with its picks."""
    sources = {}
    for value in values:
        name, source = named(value, path=True)
        name = name or default_name(source)
        if not name or "," in name or name.endswith("+threshold"):
            raise InputError(f"--predictions {brief(value)}: write NAME=FILE, with a plain NAME")
        if name in taken or name in sources:
            raise InputError(f"--predictions: the name {brief(name)} is taken; choose another")
        sources[name] = source
    return sources


def column_sources(data: Path, sources: Mapping[str, str]) -> list[str]:
    """Only BFCL has runs, so with other data a folder that shares a column's name is no rival."""
    paths = {source: Path(source) for source in sources.values()}
    return [
        s for s, path in paths.items() if not path.exists() or (path.is_dir() and not is_bfcl(data))
    ]


def for_each(flag: str, values: Sequence[str], names: Collection[str]) -> dict[str, str | None]:
    """The value given for each system, or else for all."""
    given = dict(map(named, values))
    for name in given.keys() - {"", *names}:
        raise InputError(f"{flag}: no system is named {brief(name)}, only {', '.join(names)}")
    return {name: given.get(name, given.get("")) for name in names}


def read_systems(
    args: argparse.Namespace, sources: Mapping[str, str], requests: Requests
) -> dict[str, System]:
    options, columns = read_options(args), column_sources(args.data, sources)
    pick_of = for_each("--pick-column", args.pick_column, sources)
    confidence_of = for_each("--confidence-column", args.confidence_column, sources)
    systems = {}

    def add(name: str, where: str, found: Predictions, seal: str = "") -> None:
        picks = in_row_order(where, found.picks, requests.rows, args.allow_missing)
        systems[name] = System(picks, found.digest, found.summary, seal)

    has_replies = any(PICK in fields for _, fields in requests.records)
    if has_replies and LOGGED not in [*args.labels, *sources]:
        add(LOGGED, str(args.data), column_predictions(PICK, requests, options, alone=False))
    for name, source in sources.items():
        path, alone = Path(source), len(columns) == 1
        if source in columns:
            add(
                name,
                source,
                column_predictions(source, requests, options, alone, confidence_of[name]),
            )
        elif path.is_dir():
            add(
                name,
                source,
                run_predictions(path, *open_run(path, requests.questions, args, name, sources)),
            )
        else:
            seal = check_seal(path, requests.tasks)
            # A seal shows that the file's ids are these rows', whatever else looks like an id.
            rows = (
                requests._replace(identity=requests.identity._replace(rivals=()))
                if seal
                else requests
            )
            asked = Layout(None if seal else pick_of[name], None if seal else confidence_of[name])
            add(name, source, read_predictions(path, rows, options, asked, args.id_column), seal)
    return systems
