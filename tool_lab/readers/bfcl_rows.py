"""BFCL as a choice of one tool or none, so that a model's pick stands beside the controls'."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from cli import InputError, brief, warn
from study import NONE, Row
from tool_lab.bfcl.checker import called_as
from tool_lab.bfcl.diagnosis import reply_kind
from tool_lab.bfcl.files import read_questions
from tool_lab.bfcl.flags import load_run
from tool_lab.readers.predictions import UNANSWERED, Guess
from tool_lab.readers.requests import Requests
from tool_lab.reports.bfcl_tables import reading_line

ONE_OR_NONE = (
    "simple_python",
    "multiple",
    "irrelevance",
    "live_simple",
    "live_multiple",
    "live_irrelevance",
)


def bfcl_requests(path: Path, tasks: Sequence[str]) -> Requests:
    questions, digest = read_questions(path)
    usable = [category for category in ONE_OR_NONE if category in questions]
    for task in tasks or usable or ONE_OR_NONE:
        if task not in usable:
            raise InputError(
                f"{path}: no category {brief(task)} with one right tool or none; "
                f"--task can name {', '.join(usable) or 'none here'}"
            )
    rows = [
        Row(
            found.id,
            found.request,
            found.tools,
            found.schemas[0]["name"] if found.schemas else NONE,
        )
        for category in usable
        if category in (tasks or usable)
        for found in questions[category]
    ]
    known = {found.id for category in questions.values() for found in category}
    return Requests(rows, digest, known_ids=known, questions=questions)


def run_predictions(
    folder: Path, requests: Requests, args: argparse.Namespace, name: str, names: Sequence[str]
) -> tuple[dict[str, Guess], str]:
    """The first call is the pick. A broken call or an API failure is no answer, and not `none`."""
    run, digest = load_run(folder, requests.questions, args, name, names)
    warn(f"{name}: {reading_line(run.reading)}", "note")
    underscores = run.reading["names"] == "underscores"
    guesses = {}
    for question, reply, decoded in zip(run.questions, run.replies, run.decoded):
        if decoded.calls:
            called = decoded.calls[0][0]
            offered = {called_as(tool, underscores): tool for tool in question.tools}
            # A call stays a call, even to a tool that the model made up and named `none`.
            made_up = f"{called}()" if called in (NONE, "") else called
            pick = offered.get(called, made_up) if isinstance(called, str) else "(no name)"
            guesses[question.id] = Guess(pick)
        else:
            refused = reply_kind(question, reply, decoded) == "refusal"
            guesses[question.id] = Guess(NONE) if refused else UNANSWERED
    return guesses, digest
