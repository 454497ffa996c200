"""Which requests the author of the descriptions has not read: only those can show a gain."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import NamedTuple

from cli import InputError
from runfiles import sha256
from tool_lab.comparison.results import Comparison, OutputRow
from tool_lab.core.requests import fingerprint, recent_text, request_text, shown
from tool_lab.core.scripts import share
from tool_lab.core.types import Row, Task
from tool_lab.readers.results import SavedComparison, read_comparison


class Holding(NamedTuple):
    share: float = 0.0  # of the requests, which no list may show
    shown_before: Container[str] = ()  # the fingerprints of those that an earlier run listed


def add_hold_back_flag(parser: argparse._ActionsContainer) -> None:
    purpose = "keep this share of the requests out of every list of errors, to judge edits by"
    parser.add_argument("--hold-back", metavar="SHARE", type=share, help=purpose)


def holding_of(asked: float | None, out: Path, baseline: SavedComparison | None = None) -> Holding:
    """What to hold back, given the baseline and the run that this one replaces.

    A forgotten flag must not show what they held back, and no flag can unsee what they showed.
    """
    earlier, path = [baseline] if baseline else [], out / "comparison.json"
    if path.is_file() and (asked or baseline or b'"held_back"' in path.read_bytes()):
        with contextlib.suppress(InputError):  # A damaged run is about to be replaced.
            earlier.append(read_comparison(out))
    usual = max((run.hold_back for run in earlier), default=0.0)
    if asked is not None and asked < usual:
        raise InputError(
            f"--hold-back {asked:g} would show requests that an earlier run held back ({usual:g}); "
            "to read them, choose another --out and give no baseline"
        )
    if not (part := asked or usual):
        return Holding()
    listed = (row for run in earlier for row in run.rows if row.was_shown or not row.held_back)
    return Holding(
        part, {row.held_back or fingerprint(row.request or "", row.earlier) for row in listed}
    )


def is_held_back(request: str, part: float) -> bool:
    """By the text alone, so that copies go together and no edit of the file moves a request.
    A larger share holds back all that a smaller one does."""
    digest = sha256(request_text(request).encode("utf-8", "surrogatepass"))
    return int(digest[:8], 16) < part * 16**8


def mark_unread(
    written: Sequence[OutputRow], rows: Sequence[Row], leaked: Container[str], holding: Holding
) -> int:
    """Marks the rows that are leaked or held back, and counts the latter."""
    count = 0
    for entry, (task, _) in zip(written, rows):
        if task.id in leaked:
            entry["leaked"] = True
        if holding.share and is_held_back(task.request, holding.share):
            entry["held_back"] = fingerprint(task.request, recent_text(task.earlier))
            if entry["held_back"] in holding.shown_before:
                entry["was_shown"] = True
            count += 1
    return count


def earlier_turns(result: Comparison, rows: Sequence[Row]) -> Callable[[Task], str]:
    """What to show of the turns before a request. A turn that is held back goes with its reply."""
    entries = zip(rows, result["rows"]) if result["hold_back"] else ()
    hidden = {shown("user", row.task.request) for row, entry in entries if "held_back" in entry}

    def text(task: Task) -> str:
        lines = recent_text(task.earlier).split("\n") if task.earlier else []
        if hidden.isdisjoint(lines):
            return "\n".join(lines)
        kept, is_hiding = [], False
        for line in lines:
            if line.startswith("user:"):
                is_hiding = line in hidden
                kept.append("user: (held back)" if is_hiding else line)
            elif not is_hiding:
                kept.append(line)
        return "\n".join(kept)

    return text
