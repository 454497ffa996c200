"""BFCL's questions as tasks, and as rows in which the right answer is one tool or none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path

from cli import InputError, brief
from runfiles import Json
from study import NONE
from tool_lab.core.requests import linked_roots
from tool_lab.core.types import Catalog, Message, Row, Task, Tool
from tool_lab.core.wording import plural
from tool_lab.formats.schemas import json_schema
from tool_lab.readers.bfcl.files import CATEGORIES, question, read_data
from tool_lab.readers.requests.dataset import Requests
from tool_lab.readers.requests.ids import RowIds

ONE_OR_NONE = [name for name in CATEGORIES if "parallel" not in name and name != "live_relevance"]


def bfcl_task(record: Json) -> Task:
    """A question as a task. All that its user said is the request."""
    messages = [
        Message(m["role"], m["content"]) for turn in record.get("question", ()) for m in turn
    ]
    tools = (
        Tool(tool["name"], tool.get("description") or "", json_schema(tool.get("parameters")))
        for tool in record["function"]
    )
    request = "\n".join(message.text for message in messages if message.role == "user")
    earlier = tuple(message for message in messages if message.role != "user")
    return Task(record["id"], request, Catalog(tools), earlier)


def bfcl_requests(path: Path, tasks: Sequence[str]) -> Requests:
    categories, digest = read_data(path, lambda *parts: (question(*parts), bfcl_task(parts[0])))
    usable = [category for category in ONE_OR_NONE if category in categories]
    for task in tasks or usable or ONE_OR_NONE:
        if task not in usable:
            raise InputError(
                f"{path}: no category {brief(task)} with one right tool or none; "
                f"--task can name {', '.join(usable) or 'none here'}"
            )
    chosen = [category for category in usable if category in (tasks or usable)]
    rows = [
        Row(task, (question.schemas[0]["name"] if question.schemas else NONE,))
        for category in chosen
        for question, task in categories[category]
    ]
    questions = {
        category: [question for question, _ in pairs] for category, pairs in categories.items()
    }
    known = RowIds(
        "id", others={question.id for pairs in categories.values() for question, _ in pairs}
    )
    summary = f"{path}: {plural(len(rows), 'row')} of BFCL's {', '.join(chosen)}."
    return Requests(rows, {"dataset": digest}, [summary], identity=known, questions=questions)


HALVES = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
SIDES = ("tuning", "held-out")


def sides_by_function(tasks: Sequence[Task]) -> dict[str, str]:
    """Each row's side, by its id, so that no function's name is on both.

    Rows that share a name form a group, and the groups go to the sides in turn, the largest first.
    """
    names = {task.id: frozenset(task.catalog.tools or [task.id]) for task in tasks}
    roots = linked_roots(names.values())
    groups = {row: roots[tool_names] for row, tool_names in names.items()}
    ranks = {group: n for n, (group, _) in enumerate(Counter(groups.values()).most_common())}
    return {row: SIDES[ranks[group] % 2] for row, group in groups.items()}


def even_sample(categories: Mapping[str, list[Task]], size: int) -> dict[str, list[Task]]:
    """As many rows of each category as of any other, where it has them, evenly spaced."""
    turns = [(n, name) for name, tasks in categories.items() for n in range(len(tasks))]
    shares = Counter(name for _, name in sorted(turns, key=itemgetter(0))[:size])
    return {
        name: [tasks[n * len(tasks) // shares[name]] for n in range(shares[name])]
        for name, tasks in categories.items()
    }


def read_sample(
    path: Path, wanted: Sequence[str], half: str, size: int | None
) -> tuple[dict[str, list[Task]], str]:
    """The tasks of each wanted category, and the digest of the questions."""
    every, digest = read_data(path, lambda record, *_: bfcl_task(record), with_answers=False)
    for name in wanted:
        if name not in every:
            raise InputError(
                f"{path}: no category {brief(name)}; --task can name {', '.join(every)}"
            )
    sides = sides_by_function(list(chain(*every.values()))) if half in SIDES else {}
    chosen = {
        name: [row for row in rows if sides[row.id] == half] if sides else rows[HALVES[half]]
        for name, rows in every.items()
        if name in (wanted or every)
    }
    if not any(chosen.values()):
        raise InputError(f"{path}: no {half} rows in these categories")
    return even_sample(chosen, size) if size else chosen, digest
