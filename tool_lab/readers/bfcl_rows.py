"""BFCL as a choice of one tool or none, so that a model's pick stands beside the controls'."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from cli import InputError, brief
from study import NONE
from tool_lab.bfcl.checker import called_as
from tool_lab.bfcl.diagnosis import reply_kind
from tool_lab.bfcl.files import question, read_data
from tool_lab.bfcl.results import Results
from tool_lab.bfcl.runs import Run, reading_line
from tool_lab.core.model import Catalog, Pick, Row, Tool, unanswered
from tool_lab.core.schemas import json_schema
from tool_lab.core.wording import plural
from tool_lab.readers.ids import Identity
from tool_lab.readers.predictions import Predictions
from tool_lab.readers.requests import Requests

ONE_OR_NONE = (
    "simple_python",
    "multiple",
    "irrelevance",
    "live_simple",
    "live_multiple",
    "live_irrelevance",
)


def bfcl_requests(path: Path, tasks: Sequence[str]) -> Requests:
    found, digest = read_data(path, lambda *parts: (question(*parts), parts[0]["function"]))
    usable = [category for category in ONE_OR_NONE if category in found]
    for task in tasks or usable or ONE_OR_NONE:
        if task not in usable:
            raise InputError(
                f"{path}: no category {brief(task)} with one right tool or none; "
                f"--task can name {', '.join(usable) or 'none here'}"
            )
    chosen = [category for category in usable if category in (tasks or usable)]
    rows = []
    for asked, functions in (pair for category in chosen for pair in found[category]):
        catalog = Catalog(
            Tool(f["name"], asked.tools[f["name"]], json_schema(f.get("parameters")))
            for f in functions
        )
        answer = asked.schemas[0]["name"] if asked.schemas else NONE
        rows.append(Row(asked.id, asked.request, catalog, (answer,)))
    questions = {category: [asked for asked, _ in pairs] for category, pairs in found.items()}
    known = Identity("id", others={asked.id for pairs in found.values() for asked, _ in pairs})
    summary = f"{path}: {plural(len(rows), 'row')} of BFCL's {', '.join(chosen)}."
    return Requests(rows, {"dataset": digest}, [summary], identity=known, questions=questions)


def run_predictions(folder: Path, run: Run, results: Results) -> Predictions:
    """The first call is the pick. A broken call or an API failure is no answer, and not `none`."""
    underscores = run.reading["names"] == "underscores"
    picks = {}
    for asked, reply, decoded in zip(run.questions, run.replies, run.decoded):
        if decoded.calls:
            called = decoded.calls[0][0]
            offered = {called_as(tool, underscores): tool for tool in asked.tools}
            # A call stays a call, even to a tool that the model made up and named `none`.
            made_up = f"{called}()" if called in (NONE, "") else called
            pick = Pick(offered.get(called, made_up) if isinstance(called, str) else "(no name)")
        else:
            kind = reply_kind(asked, reply, decoded)
            pick = Pick(NONE) if kind == "refusal" else unanswered(kind.replace("_", " "))
        seconds, tokens = results.usage.get(asked.id, (None, None))
        picks[asked.id] = pick._replace(seconds=seconds, tokens=tokens)
    return Predictions(picks, results.digest, f"{folder}: {reading_line(run.reading)}")
