"""rows.csv and to-label.csv, safe to open in a spreadsheet."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from cli import progress
from tool_lab.analysis.comparison.results import Comparison
from tool_lab.analysis.comparison.to_label import ToLabel
from tool_lab.core.history import recent_text
from tool_lab.core.masking import masked
from tool_lab.core.types import Row, Task, outcome
from tool_lab.formats.csv_cells import cell, line


def earlier_column(tasks: Sequence[Task]) -> tuple[list[str], Iterable[list[str]]]:
    """The name and the cells of a last column, if any request has turns before it."""
    if not any(recent_text(task.earlier) for task in tasks if task.earlier):
        return [], repeat([])
    return ["earlier turns"], ([cell(recent_text(task.earlier))] for task in tasks)


def rows_csv(result: Comparison, rows: Sequence[Row]) -> Iterator[bytes]:
    with_confidence = {name: "handover" in figures for name, figures in result["methods"].items()}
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
