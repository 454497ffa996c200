"""Temporary folders that a later run removes, should this one be killed.

A folder is in use for as long as a file in it is locked, and a lock ends with its process.
"""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from tool_lab.clients.process_trees import kill_tree

PREFIX, LOCK = "tool-or-none-", ".tool-or-none.lock"


def takes_lock(file: IO[bytes]) -> bool:
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=PREFIX) as name:
        folder = Path(name).resolve()
        with (draft := folder / f"{LOCK}.new").open("wb") as file:
            if takes_lock(file):
                draft.rename(folder / LOCK)  # So no other run ever finds it unlocked.
            yield folder


def remove_abandoned() -> None:
    """Removes the folders of this user's killed runs, and ends any agent that they left running."""
    for lock in Path(tempfile.gettempdir()).resolve().glob(f"{PREFIX}*/{LOCK}"):
        folder = lock.parent
        with contextlib.suppress(OSError):
            if folder.is_symlink() or folder.stat().st_uid != os.getuid():
                continue
            with lock.open("rb") as file:
                if takes_lock(file):
                    kill_tree(str(folder))
                    with scratch_folder() as trash:  # Its end handles what is read-only.
                        folder.rename(trash / "abandoned")
