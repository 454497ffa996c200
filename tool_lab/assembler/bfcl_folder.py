"""Calls for many BFCL rows, written as an ordinary BFCL run."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cli import InputError, progress
from runfiles import FORMAT, Json, json_bytes
from tool_lab.bfcl.diagnosis import API_FAILURE
from tool_lab.core.journal import Journal, resume
from tool_lab.core.masking import masked
from tool_lab.core.reuse import START_OVER, Plan, SavedWork
from tool_lab.core.types import Router, Task
from tool_lab.readers.bfcl.files import CATEGORIES, result_name
from tool_lab.routers.settings import masked_settings

SETTINGS, JOURNAL, STUDY = "assemble.json", "replies.jsonl", "study.json"


def result_row(task: Task, router: Router) -> Json:
    """One task's decision in BFCL's style for function calling, where arguments are JSON text."""
    started = time.perf_counter()
    [decision] = router([task])
    calls, (_, tokens, prompt_tokens) = decision.calls, decision.usage
    if calls is None:
        reason = masked(decision.reason)
        return {"id": task.id, "result": API_FAILURE + reason, "error": reason}
    has_confidence = calls and decision.confidence is not None
    return {
        "id": task.id,
        "result": [{call.name: json.dumps(call.arguments, ensure_ascii=False)} for call in calls],
        "input_token_count": prompt_tokens or 0,
        "output_token_count": (tokens or 0) - (prompt_tokens or 0),
        "latency": round(time.perf_counter() - started, 6),
        **({"confidence": decision.confidence} if has_confidence else {}),
        **({"words": [call.words for call in calls]} if calls else {"refusal": decision.reason}),
    }


def open_journal(out: Path, settings: Json, *, restart: bool) -> Journal:
    def upgraded(saved: SavedWork) -> SavedWork:
        return saved._replace(settings=masked_settings(saved.settings))

    return Journal(out / JOURNAL, Plan(out / JOURNAL, settings), restart=restart, upgraded=upgraded)


def result_rows(
    tasks: Sequence[Task], router: Router, journal: Journal | None, jobs: int
) -> list[Json]:
    """Each task's row. A journal stays in the folder, so a larger --sample asks only for more."""
    if journal is None:
        return [result_row(task, router) for task in progress(tasks, "assembling")]
    with contextlib.closing(journal):
        return resume(
            journal,
            journal.records,
            tasks,
            ask=lambda batch: [result_row(batch[0], router)],
            jobs=jobs,
        )[0]


def check_folder(out: Path, *, has_model: bool, restart: bool) -> None:
    """Refuses to write over another program's run, or a model's paid replies, unasked."""
    is_foreign = any(out.rglob("BFCL_v*.json")) and not (out / SETTINGS).exists()
    if not restart and (is_foreign or (not has_model and (out / JOURNAL).exists())):
        raise InputError(f"{out}: it holds another run; {START_OVER}")


def run_files(
    categories: Mapping[str, Sequence[Task]], results: Sequence[Json], digest: str, settings: Json
) -> dict[str, Iterable[bytes] | None]:
    """The folder's files. A category that was not run has None, which removes an earlier file."""
    header = {"format": FORMAT, "stage": "assemble", "inputs": {"questions": digest}}
    files: dict[str, Iterable[bytes] | None] = {
        SETTINGS: json_bytes({**header, "settings": settings})
    }
    lines = {row["id"]: json.dumps(row).encode("ascii") + b"\n" for row in results}
    for name in CATEGORIES:
        path = f"{'live' if name.startswith('live') else 'non_live'}/{result_name(name)}"
        files[path] = [lines[task.id] for task in categories.get(name, ())] or None
    return files
