"""One router over many tasks, into a sealed file of picks. No row is asked for twice."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, warn
from runfiles import Json, sha256, write_files
from tool_lab.core.jobs import run_jobs
from tool_lab.core.journal import START_OVER, Journal, check_settings
from tool_lab.core.model import Task
from tool_lab.core.seal import read_seal, seal_bytes, seal_path, task_key
from tool_lab.routers.flags import Chosen
from tool_lab.routers.pick_files import picks_bytes, record_of, records_in


class Finished(NamedTuple):
    records: list[Json]
    asked: int
    seal: str


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.partial")


def finished_records(out: Path, settings: Json) -> dict[str, Json]:
    if not out.exists() or (out.is_file() and not out.stat().st_size):
        return {}
    seal, data = read_seal(out), out.read_bytes()
    if seal is None or seal[0]["inputs"].get("picks") != sha256(data):
        raise InputError(f"{out}: not a file that route.py sealed, or edited since; {START_OVER}")
    check_settings(out, seal[0].get("settings"), settings)
    return {record["id"]: record for record in records_in(data, out)}


def still_missing(out: Path, saved: Mapping[str, Json], keys: Mapping[str, str]) -> list[str]:
    """The ids to ask for. Rows may have been added since, but none changed or taken away."""
    for key, record in saved.items():
        if "error" not in record and record.get("asked") != keys.get(key):
            raise InputError(
                f"{out}: the row {brief(key)} was answered for another request or other tools, "
                f"or is gone, and runs are not mixed; {START_OVER}"
            )
    return [key for key in keys if key not in saved or "error" in saved[key]]


def run_router(
    chosen: Chosen, tasks: Sequence[Task], out: Path, jobs: int, restart: bool
) -> Finished:
    earlier = {} if restart else finished_records(out, chosen.settings)
    keys, journal = (
        {task.id: task_key(task) for task in tasks},
        Journal(journal_path(out), chosen.settings, restart),
    )
    if restart:  # Or the same command, after a Ctrl-C, would meet the discarded run again.
        for path in (out, seal_path(out)):
            path.unlink(missing_ok=True)

    def ask(batch: Sequence[Task]) -> None:
        journal.add(
            [record_of(t, keys[t.id], pick) for t, pick in zip(batch, chosen.router(batch))]
        )

    try:
        missing = set(still_missing(out, {**earlier, **journal.records}, keys))
        try:
            run_jobs(ask, [task for task in tasks if task.id in missing], jobs, chosen.batch)
        except (InputError, KeyboardInterrupt):
            if count := sum("error" not in record for record in list(journal.records.values())):
                warn(
                    (
                        f"{count:,} rows are saved in {journal.path}; the same command "
                        "goes on from there"
                    ),
                    "note",
                )
            raise
        records = [journal.records.get(key) or earlier[key] for key in keys]
        picks = picks_bytes(records, out)
        seal = seal_bytes(tasks, chosen.settings, sha256(picks))
        write_files({out: [picks], seal_path(out): [seal]})
        journal.close(is_needed=False)
    finally:
        journal.close()
    return Finished(records, len(missing), sha256(seal))


def check_out(out: Path, inputs: Sequence[Path]) -> None:
    if out.exists() and not out.is_file():
        raise InputError(f"{out}: not a regular file; --out names the file of picks")
    if out.suffix.lower() in (".tsv", ".xlsx", ".gz"):
        raise InputError(
            f"{out}: the picks are written as JSON Lines or CSV; name it .jsonl or .csv"
        )
    for path in inputs:
        if out.exists() and os.path.exists(path) and out.samefile(path):
            raise InputError(f"{path}: the output would replace this input; choose another --out")
