"""A second process for heavy work, where the system can fork and has a second core."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")
IS_FORKED = threading.Lock()  # Held in both processes, so that neither starts a third.


def can_fork() -> bool:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return hasattr(os, "fork") and cores > 1 and threading.active_count() == 1


def send_result(work: Callable[[], object], pipe: Any) -> None:
    sys.stderr = None  # Progress and errors are shown by the first process alone.
    with contextlib.suppress(BaseException):
        pipe.send(work())


def side_by_side(
    here: Callable[[], A], there: Callable[[], B], *, pays: bool = True
) -> tuple[A, B]:
    """Runs two functions at once. If the second process fails, its part is done here."""
    if not (pays and can_fork()) or IS_FORKED.locked():
        return here(), there()
    import multiprocessing  # Slow to import, and small inputs do not need it.

    reading, writing = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=send_result, args=(there, writing))
    with IS_FORKED, reading, contextlib.ExitStack() as cleanup:
        with writing, contextlib.suppress(OSError):
            child.start()
            cleanup.callback(child.join)
            cleanup.callback(child.kill)
        first = here()
        try:
            return first, reading.recv()
        except (EOFError, OSError):
            return first, there()
