"""Work done side by side, with progress and the time left."""

from __future__ import annotations

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def run_jobs(
    work: Callable[[Sequence[T]], None], items: Sequence[T], jobs: int, batch: int = 1
) -> None:
    """The first error is raised, once the batches that were under way have ended."""
    waiting = deque(items[start : start + batch] for start in range(0, len(items), batch))
    errors: list[BaseException] = []
    done: list[int] = [0] * jobs

    def worker(number: int) -> None:
        while not errors:
            try:
                taken = waiting.popleft()
            except IndexError:
                return
            try:
                work(taken)
            except BaseException as error:  # It is raised again below, in the main thread.
                errors.append(error)
            done[number] += len(taken)

    threads = [
        threading.Thread(target=worker, args=[n], daemon=True)
        for n in range(min(jobs, len(waiting)))
    ]
    started, shown = time.monotonic(), ""
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.5)
                if sys.stderr and sys.stderr.isatty():
                    shown = progress_line(sum(done), len(items), time.monotonic() - started).ljust(
                        len(shown)
                    )
                    print(shown, end="\r", file=sys.stderr, flush=True)
    finally:
        waiting.clear()
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr, flush=True)
    if errors:
        raise errors[0]


def progress_line(done: int, total: int, seconds: float) -> str:
    """
    >>> progress_line(100, 1100, 9.0)
    '100 of 1,100 rows, about 1:30 left'
    """
    left = round(seconds * (total - done) / done) if done else 0
    return f"{done:,} of {total:,} rows" + f", about {left // 60}:{left % 60:02} left" * bool(done)
