"""rows.csv and to-label.csv: which rows to label first, under a name that loses no one's labels."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, repeat
from pathlib import Path
from typing import NamedTuple

from cli import InputError, progress
from tool_lab.comparison.methods import Settings, source_of
from tool_lab.comparison.results import Comparison
from tool_lab.comparison.thresholds import policy_of
from tool_lab.comparison.unread import earlier_turns
from tool_lab.core.masking import masked
from tool_lab.core.requests import recent_text
from tool_lab.core.types import Decision, Row, Task, outcome
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.tables import read_table
from tool_lab.formats.text_tables import cell, line, unguarded
from tool_lab.readers.results import read_comparison

Column = tuple[str, Iterable[str]]  # its name, and its cells as they are written


class ToLabel(NamedTuple):
    leaders: Sequence[str]
    rows: list[tuple[Task, list[str | None]]]  # each with the leaders' picks
    disagreements: int


def to_label(
    tasks: Sequence[Task],
    systems: Mapping[str, Sequence[Decision]],
    settings: Settings,
    result: Comparison,
) -> ToLabel:
    """The unlabelled tasks, disagreements first. `systems` has the user's decisions on them."""

    def deployed(name: str) -> list[str | None]:
        source = source_of(name, result["thresholds"])
        decisions = (
            systems[source] if source in systems else settings.controls[source].router(tasks)
        )
        if name in result["thresholds"]:
            decisions = list(map(policy_of(result["thresholds"][name]).applied, decisions))
        return [decision.pick for decision in decisions]

    def agree(picks: list[str | None]) -> bool:
        return len(set(picks) - {None}) < 2

    leaders = result["ranking"][:2]
    rows = list(zip(tasks, map(list, zip(*map(deployed, leaders)))))
    rows.sort(key=lambda row: agree(row[1]))
    return ToLabel(leaders, rows, sum(not agree(picks) for _, picks in rows))


def earlier_column(texts: Sequence[str]) -> list[Column]:
    """A last column, if any request has turns before it."""
    return [("earlier turns", map(cell, texts))] if any(texts) else []


def sheet(columns: Sequence[Column]) -> Iterator[bytes]:
    names, cells = zip(*columns)
    yield codecs.BOM_UTF8 + line(list(map(cell, names)))  # Excel needs the mark.
    yield from map(line, progress(zip(*cells), "writing a sheet"))


def rows_csv(result: Comparison, rows: Sequence[Row]) -> Iterator[bytes]:
    earlier = earlier_turns(result, rows)
    written = [entry for entry in result["rows"] if "held_back" not in entry]
    rows = [row for row, entry in zip(rows, result["rows"]) if "held_back" not in entry]
    tasks = [row.task for row in rows]
    answers = [row.answer for row in rows]
    columns: list[Column] = [
        ("id", [cell(task.id) for task in tasks]),
        ("group", [cell(str(entry["group"])) for entry in written]),
        ("request", [cell(masked(task.request)) for task in tasks]),
        ("answer", [cell(entry["answer"]) for entry in written]),
    ]
    confidences = [entry.get("confidence", {}) for entry in written]
    with_confidence = set(chain.from_iterable(confidences))
    for name in result["methods"]:
        picks = [entry["predictions"][name] for entry in written]
        columns.append((name, [cell(pick or "") for pick in picks]))
        columns.append((f"{name} outcome", map(outcome, answers, picks)))
        if name in with_confidence:
            columns.append((f"{name} confidence", [str(row.get(name, "")) for row in confidences]))
    texts = [earlier(task) if task.earlier else "" for task in tasks]
    return sheet([*columns, *earlier_column(texts)])


def to_label_csv(waiting: ToLabel) -> Iterator[bytes]:
    tasks = [task for task, _ in waiting.rows]
    columns: list[Column] = [
        ("id", [cell(task.id) for task in tasks]),
        ("request", [cell(masked(task.request)) for task in tasks]),
        ("answer", repeat("")),
    ]
    for number, name in enumerate(waiting.leaders):
        columns.append((f"{name} said", [cell(picks[number] or "") for _, picks in waiting.rows]))
    return sheet([*columns, *earlier_column([recent_text(task.earlier) for task in tasks])])


def is_blank(path: Path) -> bool:
    """Whether a sheet is as it was written. Labels may stand in a column that the user added."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        has_picks = any(column.endswith(" said") for column in header)
        methods = read_comparison(path.parent).methods if has_picks else {}
    except (InputError, OSError, ValueError, csv.Error):
        return False
    ours = {"id", "request", "answer", "earlier turns", *(f"{name} said" for name in methods)}
    is_ours = header[:3] == ["id", "request", "answer"] and set(map(unguarded, header)) <= ours
    return is_ours and all(len(row) == len(header) and not row[2] for row in rows)


def is_by_disagreement(path: Path, options: ReadOptions) -> bool:
    """Whether a file is such a sheet, in which the rows where two methods differ come first."""
    try:
        _, fields = read_table(path, options, [["id"], ["answer"]]).records[0]
    except (InputError, OSError, IndexError):
        return False
    return sum(column.endswith(" said") for column in fields) > 1


def free_label_sheet(out: Path) -> str:
    names = ("to-label.csv" if number == 1 else f"to-label-{number}.csv" for number in count(1))
    return next(name for name in names if not (out / name).exists() or is_blank(out / name))
