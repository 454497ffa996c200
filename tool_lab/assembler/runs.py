"""Calls for many BFCL rows, written as an ordinary BFCL run."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cli import InputError, progress
from runfiles import FORMAT, Json, json_bytes
from tool_lab.assembler.bfcl_requests import Asked
from tool_lab.assembler.calls import Assembled
from tool_lab.assembler.types import Request
from tool_lab.bfcl.diagnosis import API_FAILURE
from tool_lab.bfcl.files import CATEGORIES
from tool_lab.bfcl.results import result_name
from tool_lab.core.jobs import run_jobs
from tool_lab.core.journal import START_OVER, Journal
from tool_lab.routers.server import Failed

Maker = Callable[[Request], Assembled]
SETTINGS, JOURNAL, STUDY = "assemble.json", "replies.jsonl", "study.json"


def result_row(asked: Asked, make: Maker) -> Json:
    """In BFCL's style for function calling, where each call's arguments are JSON text."""
    started = time.perf_counter()
    try:
        found = make(asked.request)
    except Failed as failure:
        return {"id": asked.id, "result": f"{API_FAILURE}{failure}", "error": str(failure)}
    return {
        "id": asked.id,
        "result": [
            {call.name: json.dumps(call.arguments, ensure_ascii=False)} for call in found.calls
        ],
        "input_token_count": found.tokens[0],
        "output_token_count": found.tokens[1],
        "latency": round(time.perf_counter() - started, 6),
        **(
            {"words": [call.words for call in found.calls]}
            if found.calls
            else {"refusal": found.refusal}
        ),
    }


def check_folder(out: Path, has_model: bool, restart: bool) -> None:
    """Another program's run, or a model's paid replies, are not written over unasked."""
    is_foreign = any(out.rglob("BFCL_v*.json")) and not (out / SETTINGS).exists()
    if not restart and (is_foreign or (not has_model and (out / JOURNAL).exists())):
        raise InputError(f"{out}: it holds another run; {START_OVER}")


def by_rules_alone(rows: Sequence[Asked], make: Maker) -> list[Json]:
    return [result_row(asked, make) for asked in progress(rows, "assembling")]


def with_a_model(rows: Sequence[Asked], make: Maker, journal: Journal, jobs: int) -> list[Json]:
    """The journal stays in the folder, so a larger --sample later asks only for the new rows."""
    with contextlib.closing(journal):
        missing = [asked for asked in rows if "error" in journal.records.get(asked.id, ["error"])]
        run_jobs(
            lambda batch: journal.add([result_row(asked, make) for asked in batch]), missing, jobs
        )
        return [journal.records[asked.id] for asked in rows]


def run_files(
    rows: Sequence[Asked], results: Sequence[Json], digest: str, settings: Json
) -> dict[str, Iterable[bytes] | None]:
    """A category that was not run has None, which removes an earlier run's file."""
    lines: dict[str, list[bytes]] = {}
    for asked, row in zip(rows, results):
        lines.setdefault(asked.category, []).append(json.dumps(row).encode("ascii") + b"\n")
    files: dict[str, Iterable[bytes] | None] = {
        SETTINGS: json_bytes(
            {
                "format": FORMAT,
                "stage": "assemble",
                "inputs": {"questions": digest},
                "settings": settings,
            }
        )
    }
    for category in CATEGORIES:
        files[
            f"{'live' if category.startswith('live') else 'non_live'}/{result_name(category)}"
        ] = lines.get(category)
    return files
