"""One router over many tasks, into a sealed file of picks."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cli import InputError, warn
from runfiles import Json, sha256
from tool_lab.core.journal import Journal, journal_path, resume
from tool_lab.core.masking import masked, masked_data
from tool_lab.core.outputs import copy_aside, replace_together
from tool_lab.core.reuse import START_OVER, Plan, Records, SavedWork, reusable_records
from tool_lab.core.seal import read_seal, seal_bytes, seal_path, task_key
from tool_lab.core.types import Decision, Task
from tool_lab.core.wording import plural
from tool_lab.formats.picks import picks_bytes, record_of, records_in
from tool_lab.routers.programs import OutOfStep
from tool_lab.routers.selection import ConfiguredRouter
from tool_lab.routers.settings import CODE_KEYS, masked_settings, without_written
from tool_lab.routers.upgrades import upgraded_picks


class SealedRun(NamedTuple):
    records: list[Json]
    asked: int
    seal: str


class SealedPicks(NamedTuple):
    settings: Json
    records: Records
    seal: str  # its digest


def finished_run(out: Path) -> SealedPicks:
    seal, data = read_seal(out), out.read_bytes()
    if seal is None or seal[0]["inputs"].get("picks") != sha256(data):
        raise InputError(f"{out}: not a file that route.py sealed, or edited since; {START_OVER}")
    settings = seal[0].get("settings")
    records = {record["id"]: record for record in records_in(data, out)}
    return SealedPicks(settings if isinstance(settings, dict) else {}, records, seal[1])


def masked_record(task: Task, decision: Decision) -> Json:
    """A decision as a row. Beside its reason, a name that was not on offer may hold a secret."""
    record = record_of(task, task_key(task), decision)
    if "error" in record:
        record["error"] = masked(record["error"])[:400]
    names = [*(call.name for call in decision.calls or ()), *(decision.probabilities or ())]
    if any(name not in task.catalog.tools for name in names):
        return {**masked_data(record), "id": task.id}
    return record


def is_repeat(finished: SealedPicks, records: Sequence[Json], settings: Json) -> bool:
    """Whether a run gave what is sealed already, however long each row took this time."""
    old, new = (
        [{**record, "seconds": None} for record in run]
        for run in (finished.records.values(), records)
    )
    return old == new and finished.settings == without_written(settings)


def plan_of(
    configured: ConfiguredRouter, settings: Json, tasks: Mapping[str, Task], out: Path
) -> Plan:
    def was_asked_alike(setting: str, earlier: object, key: str) -> bool:
        return configured.adjustable[setting](earlier, tasks[key])

    return Plan(
        out,
        settings,
        {key: task_key(task) for key, task in tasks.items()},
        code={key: "the router's code" for key in CODE_KEYS if key in settings},
        knows_code=bool(configured.code),
        adjustable={name: partial(was_asked_alike, name) for name in configured.adjustable},
    )


def run_router(
    configured: ConfiguredRouter, tasks: Sequence[Task], out: Path, jobs: int, *, restart: bool
) -> SealedRun:
    settings = masked_settings(configured.settings)
    by_id = {task.id: task for task in tasks}
    plan = plan_of(configured, settings, by_id, out)
    upgraded = partial(upgraded_picks, configured=configured, tasks=by_id)

    def ask(batch: Sequence[Task]) -> list[Json]:
        decisions = configured.router(batch)
        if not journal.has_begun and any(decision.calls is not None for decision in decisions):
            # By its first answer, a program has shown which files are its own to write.
            journal.settings = without_written(settings)
        return list(map(masked_record, batch, decisions))

    path = journal_path(out)
    journal = Journal(path, plan, restart=restart, upgraded=partial(upgraded, path=path))
    with contextlib.closing(journal):
        is_there = out.exists() and out.stat().st_size > 0
        finished = finished_run(out) if is_there and not journal.is_restart else None
        earlier: Records = {}
        if finished:
            answered = [key for key, row in finished.records.items() if "error" not in row]
            has_gaps = len(answered) < len(finished.records)
            work = SavedWork(*finished[:2], "with gaps" if has_gaps else "complete")
            earlier = reusable_records(upgraded(work, path=out), plan)
            if (replaced := len(answered) - len(earlier)) and not plan.code:
                count = plural(replaced, "row")
                warn(f"{count} would now be asked in another way, and so again", "note")
        try:
            saved = {**earlier, **journal.records}
            records, asked = resume(
                journal,
                saved,
                tasks,
                ask=ask,
                jobs=jobs,
                batch=configured.batch,
                replaces_work=is_there,
            )
            configured.confirm()
        except OutOfStep:
            journal.close(is_needed=False)
            raise
        ids = [task.id for task in tasks]
        is_untouched = finished and not journal.records and list(finished.records) == ids
        picks = b"" if is_untouched else picks_bytes(records, out)
        if finished and (is_untouched or is_repeat(finished, records_in(picks, out), settings)):
            digest = finished.seal  # It stands, as it may have been published.
        else:
            seal = seal_bytes(tasks, without_written(settings), sha256(picks))
            # The journal is then the whole run, should a kill come between the two files.
            journal.add([record for record in records if record["id"] not in journal.records])
            if finished:
                loses_work = any(key not in earlier for key in answered)
            else:
                loses_work = is_there and any("error" in record for record in records)
            kept = copy_aside(out, seal_path) if loses_work else {}
            replace_together({out: [picks], seal_path(out): [seal], **kept})
            digest = sha256(seal)
        journal.close(is_needed=False)
    return SealedRun(records, asked, digest)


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
