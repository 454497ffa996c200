"""The user's systems: each one's picks in row order, from wherever the flags say."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief
from study import NONE
from tool_lab.bfcl.checker import called_as
from tool_lab.bfcl.detection import Run, open_run, reading_line
from tool_lab.bfcl.diagnosis import reply_kind
from tool_lab.core.scripts import default_name, named, repeatable, value_for_each
from tool_lab.core.seal import Sealed, check_seal, sealed_facts
from tool_lab.core.types import Call, Decision, Usage, unanswered
from tool_lab.readers.bfcl.files import Results
from tool_lab.readers.conversations.logs import LOGGED, REPLY
from tool_lab.readers.conversations.transcripts import holds_transcripts
from tool_lab.readers.flags import is_bfcl_data, read_options
from tool_lab.readers.pick_columns import CONFIDENCE_COLUMNS, EITHER, PICK_COLUMNS, PickColumns
from tool_lab.readers.predictions import (
    Predictions,
    column_predictions,
    in_row_order,
    read_predictions,
)
from tool_lab.readers.requests.dataset import Requests


def run_predictions(folder: Path, run: Run, results: Results) -> Predictions:
    """Each row's decision. A broken call or an API failure is no answer, and not a refusal."""
    underscores = run.reading["names"] == "underscores"
    decisions = {}
    for question, reply, decoded in zip(run.questions, run.replies, run.decoded):
        offered = {called_as(tool, underscores=underscores): tool for tool in question.tools}
        calls = tuple(Call(tool_name(name, offered), given) for name, given in decoded.calls)
        kind = reply_kind(question, reply, decoded)
        decision = (
            Decision(calls) if kind in ("call", "refusal") else unanswered(kind.replace("_", " "))
        )
        decisions[question.id] = decision._replace(
            confidence=results.confidence.get(question.id),
            usage=results.usage.get(question.id, Usage()),
        )
    return Predictions(decisions, results.digest, f"{folder}: {reading_line(run.reading)}")


def tool_name(called: object, offered: Mapping[str, str]) -> str:
    """The tool that a call names. One that the model made up and named `none` is no refusal."""
    if not isinstance(called, str):
        return "(no name)"
    return offered.get(called, f"{called}()" if called in (NONE, "") else called)


class System(NamedTuple):
    decisions: list[Decision]
    digest: str | None
    summary: str
    seal: str
    is_agent: bool = False  # Then its user can change what it is told, and cannot replace it.
    sealed: Sealed = Sealed()


def about_tested_skill(read: Predictions, requests: Requests) -> Mapping[str, Decision]:
    """A trigger set asks whether its skill fired at all, whatever else the agent did."""
    if not (skill := requests.tested_skill):
        return read.decisions
    decisions = dict(read.decisions)
    for task, _ in requests.rows:
        if task.id in decisions and (calls := decisions[task.id].calls):
            kept = [call for call in calls if call.name == skill]
            kept += (c for c in calls if c.name in task.catalog.tools or not read.is_logged)
            decisions[task.id] = decisions[task.id]._replace(calls=tuple(kept[:1]))
    return decisions


def add_system_flags(group: argparse._ActionsContainer) -> None:
    picks = f"{', '.join(PICK_COLUMNS)}; if nothing else could be it, {', '.join(EITHER)}"
    repeatable(
        group, "--pick-column", "[NAME=]COLUMN", f"the column with the picks (default: {picks})"
    )
    confidences = f"{', '.join(CONFIDENCE_COLUMNS)}; beside a column of DATA, COLUMN_confidence"
    purpose = f"the column with the confidences (default: {confidences})"
    repeatable(group, "--confidence-column", "[NAME=]COLUMN", purpose)
    group.add_argument(
        "--allow-missing", action="store_true", help="count a row with no pick as unanswered"
    )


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
    """The sources that name a column. A folder of that name wins only if it can hold picks."""

    def is_column(path: Path) -> bool:
        if path.is_dir():
            return not (is_bfcl_data(data) or holds_transcripts(path))
        return not path.exists()

    return [source for source in dict.fromkeys(sources.values()) if is_column(Path(source))]


def read_systems(
    args: argparse.Namespace, sources: Mapping[str, str], requests: Requests
) -> dict[str, System]:
    options, columns = read_options(args), column_sources(args.data, sources)
    pick_of = value_for_each("--pick-column", args.pick_column, sources, "system")
    confidence_of = value_for_each("--confidence-column", args.confidence_column, sources, "system")

    def system(where: str, read: Predictions, seal: str = "") -> System:
        decisions = in_row_order(
            where,
            about_tested_skill(read, requests),
            requests.rows,
            allow_missing=args.allow_missing,
            is_logged=read.is_logged,
        )
        facts = sealed_facts(Path(where)) if seal else Sealed()
        return System(decisions, read.digest, read.summary, seal, read.is_logged, facts)

    systems = {}
    has_replies = any(REPLY in fields for _, fields in requests.records)
    if has_replies and LOGGED not in [*args.labels, *sources]:
        read = column_predictions(REPLY, requests, options, alone=False)
        systems[LOGGED] = system(str(args.data), read)
    for name, source in sources.items():
        path, alone, seal = Path(source), len(columns) == 1, ""
        if source in columns:
            read = column_predictions(
                source, requests, options, alone=alone, confidence=confidence_of[name]
            )
        elif path.is_dir() and not holds_transcripts(path):
            read = run_predictions(path, *open_run(path, requests.questions, args, name, sources))
        elif path.is_file() and (
            seal := check_seal(path, requests.tasks, requests.unlabelled_tasks)
        ):
            # A seal shows that the file's ids are these rows', whatever else looks like an id.
            sealed = requests._replace(identity=requests.identity._replace(rivals=()))
            read = read_predictions(path, sealed, options, PickColumns(), args.id_column)
        else:
            named_columns = PickColumns(pick_of[name], confidence_of[name])
            read = read_predictions(path, requests, options, named_columns, args.id_column)
        systems[name] = system(source, read, seal)
    return systems
