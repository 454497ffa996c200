"""What route.py prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from runfiles import Json
from study import NONE
from tool_lab.core.requests import request_text
from tool_lab.core.seal import seal_path
from tool_lab.core.types import Row, Task
from tool_lab.core.wording import plural
from tool_lab.pages.terminal import block, reading_lines
from tool_lab.routers.sealed_picks import SealedRun


def failure_lines(records: Sequence[Json]) -> list[str]:
    failed = [record for record in records if "error" in record]
    example = {record["error"]: record["id"] for record in reversed(failed)}
    reasons = Counter(record["error"] for record in failed).most_common(5)
    lines = [f"  {count:,}, such as the row {example[why]}: {why}" for why, count in reasons]
    opening = f"Unanswered: {plural(len(failed), 'row')}. The same command asks for them again."
    return [opening, *lines] if failed else []


def overlap_lines(examples: Sequence[Row], tasks: Sequence[Task]) -> list[str]:
    known = {request_text(row.task.request) for row in examples}
    count = sum(request_text(task.request) in known for task in tasks)
    line = f"For {plural(count, 'request')}, an example that is the request itself was left out."
    return [line] if count else []


def printout(
    finished: SealedRun, out: Path, summaries: Sequence[str], *, has_threshold: bool
) -> str:
    records = finished.records
    names = Counter(record.get("prediction") for record in records)
    tools = len(records) - names[NONE] - names[None]
    counts = f"{tools:,} pick a tool, and {names[NONE]:,} none"
    lines = [f"Wrote {plural(len(records), 'row')} to {out}: {counts}."]
    if kept := len(records) - finished.asked:
        lines.append(f"{kept:,} of them were there already, and were not asked for again.")
    unsure = sum(r.get("prediction", NONE) != NONE and "confidence" not in r for r in records)
    if has_threshold and unsure:
        lines.append(f"{unsure:,} picks have no confidence, so --threshold left them as they were.")
    lines += failure_lines(records)
    lines += [
        f"Seal: {finished.seal}",
        f"That is the SHA-256 of {seal_path(out)}. Commit or publish it before labelling.",
    ]
    return f"{reading_lines(summaries)}\n\n{block(lines)}"
