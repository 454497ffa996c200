"""How far a long run has come, on a terminal or in the log of a CI job."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Sequence

from cli import brief, warn
from runfiles import Json

PAUSE = 15  # seconds between two lines of a log
PROMPT = threading.Lock()  # held while a person is asked something


class Meter:
    """Threads may share it."""

    def __init__(self, total: int, noun: str) -> None:
        self.total, self.noun, self.lock = total, noun, threading.RLock()
        self.done = self.failed = self.width = 0
        self.started = self.last_line = time.monotonic()

    def count(self, records: Sequence[Json]) -> None:
        """The first failure is told at once, since all the rest may be going the same way."""
        failed = [record for record in records if "error" in record]
        with self.lock:
            self.done += len(records)
            if failed and not self.failed:
                self.clear()
                warn(f"the {self.noun} {brief(failed[0]['id'])} failed: {failed[0]['error']}")
            self.failed += len(failed)

    def show(self) -> None:
        if PROMPT.locked():
            return
        now = time.monotonic()
        with self.lock:
            line = progress_line(self.done, self.total, now - self.started, self.noun)
            line += f", {self.failed:,} failed" if self.failed else ""
            if sys.stderr and sys.stderr.isatty():
                print(line.ljust(self.width), end="\r", file=sys.stderr, flush=True)
                self.width = max(self.width, len(line))
            elif now - self.last_line >= PAUSE:
                warn(line, "progress")
                self.last_line = now

    def clear(self) -> None:
        with self.lock:
            if self.width:
                print(" " * self.width, end="\r", file=sys.stderr, flush=True)
            self.width = 0


def progress_line(done: int, total: int, seconds: float, noun: str = "row") -> str:
    """
    >>> progress_line(100, 1100, 9.0)
    '100 of 1,100 rows, about 1:30 left'
    """
    left = round(seconds * (total - done) / done) if done else 0
    return f"{done:,} of {total:,} {noun}s" + (
        f", about {left // 60}:{left % 60:02} left" if done else ""
    )
