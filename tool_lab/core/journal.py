"""Rows saved as they come, so that paid work survives Ctrl-C, a kill or a failure."""

from __future__ import annotations

import contextlib
import json
import os
import re
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from cli import InputError, brief
from runfiles import FORMAT, Json

START_OVER = "choose another --out, or add --restart to discard the earlier work"
Records = dict[str, Json]  # by id
Review = Callable[[Json, Records], Records]  # from earlier settings and records to those kept


def check_settings(path: Path, earlier: Json, now: Json) -> None:
    for key in {**earlier, **now}:
        if (old := earlier.get(key)) != (new := now.get(key)):
            is_digest = re.fullmatch("[0-9a-f]{64}", str(old or new))
            change = "changed" if is_digest else f"was {brief(old)}, and is {brief(new)}"
            raise InputError(
                f"{path}: made with other settings ({key} {change}), which are not mixed; "
                f"{START_OVER}"
            )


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

    def __init__(self, path: Path, settings: Json, restart: bool, review: Review) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.lock, self.file = path, threading.Lock(), path.open("a+b", buffering=0)
        self.settings, self.has_begun = settings, False
        self.is_restart = restart  # If so, it replaces a finished run, and does not add to it.
        self.records: Records = {}
        try:
            self._open(review)
        except BaseException:
            self.file.close()
            raise

    def _open(self, review: Review) -> None:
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
            self.records.update(review(header.get("settings", {}), records))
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

    def close(self, is_needed: bool = True) -> None:
        """Closes the file, and removes it if it is empty or no longer needed."""
        with self.lock:
            if not self.file.closed:
                is_empty = not self.file.seek(0, os.SEEK_END)
                self.file.close()
                if is_empty or not is_needed:
                    self.path.unlink(missing_ok=True)
