"""A second process for heavy work, where the system can fork and has a second core."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")
IS_FORKED = threading.Lock()  # Held in both processes, so that neither starts a third.


def can_fork() -> bool:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return hasattr(os, "fork") and cores > 1 and threading.active_count() == 1


def side_by_side(
    here: Callable[[], A], there: Callable[[], B], *, pays: bool = True
) -> tuple[A, B]:
    """Runs two functions at once. If the fork fails in any way, its part is done here."""
    if not (pays and can_fork()) or IS_FORKED.locked():
        return here(), there()
    with IS_FORKED:
        return forked(here, there)


def forked(here: Callable[[], A], there: Callable[[], B]) -> tuple[A, B]:
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = -1
    if child == 0:
        try:
            os.close(reading)
            sys.stderr = None  # Progress is shown by the first process alone.
            with open(writing, "wb") as pipe:
                pipe.write(pickle.dumps(there(), pickle.HIGHEST_PROTOCOL))
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe:
            first, data = here(), pipe.read()
    finally:
        if child > 0:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    try:
        second: B = pickle.loads(data)
    except (EOFError, pickle.UnpicklingError):
        second = there()
    return first, second
