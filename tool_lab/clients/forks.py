"""A second process for heavy work, where the system can fork and has a second core."""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import IO, TypeVar

A = TypeVar("A")
B = TypeVar("B")
IS_FORKED = threading.Lock()  # Held in both processes, so that neither starts a third.


def can_fork() -> bool:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return hasattr(os, "fork") and cores > 1 and threading.active_count() == 1


def save_result(work: Callable[[], object], file: IO[bytes]) -> None:
    sys.stderr = None  # Progress and errors are shown by the first process alone.
    try:
        pickle.dump(work(), file, pickle.HIGHEST_PROTOCOL)
        file.flush()
    except BaseException:
        sys.exit(1)


def side_by_side(
    here: Callable[[], A], there: Callable[[], B], *, pays: bool = True, ends_soon: bool = False
) -> tuple[A, B]:
    """Runs two functions at once. If the second process fails, its part is done here.

    If `there` ends soon, its core is free again by the time that `here` may fork for itself.
    """
    if not (pays and can_fork()) or IS_FORKED.locked():
        return here(), there()
    import multiprocessing  # Slow to import, and small inputs do not need it.

    with contextlib.ExitStack() as cleanup:
        if not ends_soon:
            cleanup.enter_context(IS_FORKED)
        try:
            file = cleanup.enter_context(tempfile.TemporaryFile())
            context = multiprocessing.get_context("fork")
            child = context.Process(target=save_result, args=(there, file))
            child.start()
        except OSError:
            return here(), there()
        cleanup.callback(child.join)
        cleanup.callback(child.kill)
        first = here()
        child.join()
        file.seek(0)
        return first, there() if child.exitcode else pickle.load(file)
