"""One router over many tasks, into a sealed file of picks."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from cli import CheckFailed, InputError, warn
from runfiles import Json, sha256
from tool_lab.core.journal import Journal, journal_path, resume
from tool_lab.core.masking import masked, masked_data
from tool_lab.core.outputs import copy_aside, refuse_inputs, replace_together
from tool_lab.core.reuse import START_OVER, Plan, Records, SavedWork, reusable_records
from tool_lab.core.seal import read_seal, seal_bytes, seal_path, sealed_facts, task_key
from tool_lab.core.types import Decision, Task
from tool_lab.core.wording import plural
from tool_lab.formats.picks import picks_bytes, record_of, records_in
from tool_lab.routers.leaks import ids_in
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
    records = {record["id"]: record for record in records_in(data, out)}
    return SealedPicks(dict(sealed_facts(out).settings), records, seal[1])


def masked_record(task: Task, key: str, decision: Decision) -> Json:
    """A decision as a row. Beside its reason, a name that was not on offer may hold a secret."""
    record = record_of(task, key, decision)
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
        is_by_content=True,
    )


def saved_work(finished: SealedPicks) -> SavedWork:
    has_gaps = any("error" in record for record in finished.records.values())
    return SavedWork(finished.settings, finished.records, "with gaps" if has_gaps else "complete")


def run_router(
    configured: ConfiguredRouter,
    tasks: Sequence[Task],
    out: Path,
    jobs: int,
    *,
    restart: bool,
    caches: Sequence[Path] | None = None,
) -> SealedRun:
    """With `caches`, which are other files of picks, those and `out` give whichever answers still
    apply, and the rest of `out` is replaced."""
    settings = masked_settings(configured.settings)
    by_id = {task.id: task for task in tasks}
    plan = plan_of(configured, settings, by_id, out)._replace(is_cache=caches is not None)
    keys = cast("Mapping[str, str]", plan.questions)
    upgraded = partial(upgraded_picks, configured=configured, tasks=by_id)

    def opened(path: Path) -> SealedPicks | None:
        try:
            return finished_run(path) if path.exists() and path.stat().st_size else None
        except (InputError, CheckFailed):
            if plan.is_cache and (path != out or seal_path(out).exists()):
                return None
            raise

    def ask(batch: Sequence[Task]) -> list[Json]:
        decisions = configured.router(batch)
        if not journal.has_begun and any(decision.calls is not None for decision in decisions):
            # By its first answer, a program has shown which files are its own to write.
            journal.settings = without_written(settings)
        return [masked_record(task, keys[task.id], made) for task, made in zip(batch, decisions)]

    path = journal_path(out)
    journal = Journal(path, plan, restart=restart, upgraded=partial(upgraded, path=path))
    with contextlib.closing(journal):
        is_there = out.exists() and out.stat().st_size > 0
        finished = None if journal.is_restart else opened(out)
        earlier: Records = {}
        for other in () if journal.is_restart else caches or ():
            if cache := opened(other):
                earlier.update(reusable_records(upgraded(saved_work(cache), path=other), plan))
        loses_answers = False
        if finished:
            earlier.update(reusable_records(upgraded(saved_work(finished), path=out), plan))
            kept_questions = {record["asked"] for record in earlier.values()}
            lost = [
                key
                for key, record in finished.records.items()
                if "error" not in record
                and key not in earlier
                and record.get("asked") not in kept_questions
            ]
            loses_answers = bool(lost) and not plan.is_cache
            if loses_answers and not plan.code:
                count = plural(len(lost), "row")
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
        is_untouched = (
            finished and not journal.records and list(finished.records.values()) == records
        )
        picks = b"" if is_untouched else picks_bytes(records, out)
        if finished and (is_untouched or is_repeat(finished, records_in(picks, out), settings)):
            digest = finished.seal  # It stands, as it may have been published.
        else:
            leaked = ids_in(configured.system, tasks)
            seal = seal_bytes(tasks, without_written(settings), sha256(picks), leaked)
            # The journal is then the whole run, should a kill come between the two files.
            journal.add([record for record in records if record["id"] not in journal.records])
            has_gaps = any("error" in record for record in records)
            if is_there and has_gaps and (plan.is_cache or not finished):
                loses_answers = not finished or finished.settings != without_written(settings)
            kept = copy_aside(out, seal_path) if loses_answers else {}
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
    refuse_inputs([out], inputs)
