"""rows.csv and to-label.csv: which rows to label first, under a name that loses no one's labels."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, repeat
from pathlib import Path
from typing import NamedTuple

from cli import InputError, progress
from tool_lab.comparison.methods import Settings, source_of
from tool_lab.comparison.results import Comparison
from tool_lab.comparison.thresholds import policy_of
from tool_lab.core.masking import masked
from tool_lab.core.requests import recent_text
from tool_lab.core.types import Decision, Row, Task, outcome
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.tables import read_table
from tool_lab.formats.text_tables import cell, line, unguarded
from tool_lab.readers.results import read_comparison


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


def earlier_column(tasks: Sequence[Task]) -> tuple[list[str], Iterable[list[str]]]:
    """The name and the cells of a last column, if any request has turns before it."""
    if not any(recent_text(task.earlier) for task in tasks if task.earlier):
        return [], repeat([])
    return ["earlier turns"], ([cell(recent_text(task.earlier))] for task in tasks)


def rows_csv(result: Comparison, rows: Sequence[Row]) -> Iterator[bytes]:
    with_confidence = {
        name: any(name in row.get("confidence", ()) for row in result["rows"])
        for name in result["methods"]
    }
    header = ["id", "group", "request", "answer"]
    for name, confident in with_confidence.items():
        header += [name, f"{name} outcome", *([f"{name} confidence"] if confident else [])]
    name_of_last, last = earlier_column([row.task for row in rows])
    yield codecs.BOM_UTF8 + line(list(map(cell, header + name_of_last)))  # Excel needs the mark.
    for row, written, turns in progress(zip(rows, result["rows"], last), "writing rows.csv"):
        cells = [
            cell(row.task.id),
            cell(str(written["group"])),
            cell(masked(row.task.request)),
            cell(row.label),
        ]
        for name, confident in with_confidence.items():
            pick = written["predictions"][name]
            cells += [cell(pick or ""), outcome(row.answer, pick)]
            if confident:
                cells.append(str(written.get("confidence", {}).get(name, "")))
        yield line(cells + turns)


def to_label_csv(waiting: ToLabel) -> Iterator[bytes]:
    header = ["id", "request", "answer", *(f"{name} said" for name in waiting.leaders)]
    name_of_last, last = earlier_column([task for task, _ in waiting.rows])
    yield codecs.BOM_UTF8 + line(list(map(cell, header + name_of_last)))
    for (task, picks), turns in zip(waiting.rows, last):
        yield line(
            [cell(text or "") for text in (task.id, masked(task.request), "", *picks)] + turns
        )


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
