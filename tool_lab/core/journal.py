"""Rows saved as they come, so that paid work survives Ctrl-C, a kill or a failure."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Protocol, TypeVar

from cli import CheckFailed, InputError, warn
from runfiles import FORMAT, Json
from tool_lab.core.meter import Meter
from tool_lab.core.reuse import Plan, Records, SavedWork, reusable_records
from tool_lab.core.wording import plural


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.partial")


def sections(data: bytes) -> list[tuple[Json, Records]]:
    """Each line of settings, with the records that follow it."""
    parts: list[tuple[Json, Records]] = [({}, {})]
    for line in data.splitlines():
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(line), dict) and isinstance(value.get("id"), str):
                parts[-1][1][value["id"]] = value
            elif isinstance(value, dict) and isinstance(value.get("settings"), dict):
                parts.append((value, {}))
    return [part for part in parts if part[1]]


class Journal:
    """A line of settings, and then a record a line. A later one wins for its id.

    The file stays as it was until a row is answered, so a restart that fails has lost nothing.
    """

    def __init__(
        self,
        path: Path,
        plan: Plan,
        *,
        restart: bool,
        upgraded: Callable[[SavedWork], SavedWork] = lambda saved: saved,
    ) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.lock, self.file = path, threading.Lock(), path.open("a+b", buffering=0)
        self.settings, self.has_begun = plan.settings, False
        self.is_restart = restart  # If so, it replaces a finished run, and does not add to it.
        self.records: Records = {}
        try:
            self._open(plan, upgraded)
        except BaseException:
            self.file.close()
            raise

    def _open(self, plan: Plan, upgraded: Callable[[SavedWork], SavedWork]) -> None:
        try:
            import fcntl

            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{self.path}: another run is writing it; wait for that one") from None
        except (ImportError, OSError):
            pass  # This system has no locks.
        self.file.seek(0)
        data = b"" if self.is_restart else self.file.readall()
        self.length = data.rfind(b"\n") + 1  # What is kept. A kill can leave half a line.
        for header, records in sections(data[: self.length]):
            saved = upgraded(SavedWork(header.get("settings", {}), records))
            self.records.update(reusable_records(saved, plan))
            self.is_restart |= header.get("restart") is True

    def _write(self, records: Iterable[Json]) -> None:
        data = "".join([json.dumps(record) + "\n" for record in records]).encode("ascii")
        try:
            while data:
                data = data[self.file.write(data) :]
        except OSError as error:
            raise InputError(f"{self.path}: cannot write it ({error.strerror})") from None

    def add(self, records: list[Json]) -> None:
        with self.lock:
            if self.file.closed:
                return
            if not self.has_begun and any("error" not in record for record in records):
                self.file.truncate(self.length)
                self._write(
                    [{"format": FORMAT, "settings": self.settings, "restart": self.is_restart}]
                )
                self.has_begun = True
            if self.has_begun:
                self._write(records)
            self.records.update({record["id"]: record for record in records})

    def close(self, *, is_needed: bool = True) -> None:
        """Closes the file, and removes it if it is empty or no longer needed."""
        with self.lock:
            if not self.file.closed:
                is_empty = not self.file.seek(0, os.SEEK_END)
                self.file.close()
                if is_empty or not is_needed:
                    self.path.unlink(missing_ok=True)


class HasId(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=HasId)


def resume(
    journal: Journal,
    saved: Mapping[str, Json],
    tasks: Sequence[T],
    *,
    ask: Callable[[Sequence[T]], list[Json]],
    jobs: int,
    batch: int = 1,
    replaces_work: bool = False,
    noun: str = "row",
) -> tuple[list[Json], int]:
    """Each task's record, and how many were asked for: those that are not `saved`.

    A restart that answers no row must not take the place of earlier work, and so is an error.
    With no `jobs` the work is done in this thread, so that Ctrl-C unwinds it and it can prompt.
    """
    replaces_work = replaces_work or journal.path.stat().st_size > 0
    missing = [task for task in tasks if task.id not in saved]
    waiting = [missing[start : start + batch] for start in range(0, len(missing), batch)]
    queue, meter = iter(waiting), Meter(len(missing), noun)

    def answer(taken: Sequence[T]) -> None:
        journal.add(records := ask(taken))
        if not journal.file.closed:  # or else the run was interrupted, which is no failure
            meter.count(records)

    def work() -> None:
        try:
            for taken in queue:
                answer(taken)
        finally:
            waiting.clear()  # After an error, the other jobs take no more.

    # A future for each job and not for each row, which would take longer than a quick router.
    pool = ThreadPoolExecutor(jobs or 1)
    try:
        for taken in () if jobs else queue:
            meter.show()
            answer(taken)
        workers = [pool.submit(work) for _ in range(min(jobs, len(waiting)))]
        while wait(workers, 0.5).not_done:
            meter.show()
        for worker in workers:
            worker.result()
    except (InputError, KeyboardInterrupt):
        meter.clear()
        if count := sum("error" not in record for record in list(journal.records.values())):
            place = f"{plural(count, noun)} {'is' if count == 1 else 'are'} saved in {journal.path}"
            without = ", without --restart," if journal.is_restart else ""
            warn(f"{place}; the same command{without} goes on from there", "note")
        raise
    finally:
        waiting.clear()
        pool.shutdown(wait=False)
        meter.clear()
    records = [journal.records.get(task.id) or saved[task.id] for task in tasks]
    if journal.is_restart and replaces_work and all("error" in record for record in records):
        raise CheckFailed(
            f"no {noun} was answered, so the earlier work stays: {records[0]['error']}"
        )
    return records, len(missing)
