"""A program that may start others in sessions of their own, as most agents do with their tools.

Such a process has left the group that `Child` kills. On Linux it is still found, by its parent or
by a variable that it has inherited.
"""

from __future__ import annotations

import contextlib
import os
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

from tool_lab.clients.child import GRACE, Child

MARK = "TOOL_OR_NONE_TREE"


def processes_under(mark: str, roots: Sequence[int]) -> list[int]:
    found, children = list(roots), dict[int, list[int]]()
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, ValueError, IndexError):
            parent = int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(folder.name))
            if os.fsencode(f"{MARK}={mark}") in (folder / "environ").read_bytes().split(b"\0"):
                found.append(int(folder.name))
    for process in found:
        found += children.pop(process, ())
    return found


def kill_tree(mark: str, roots: Sequence[int] = ()) -> None:
    for process in processes_under(mark, roots) if os.path.isdir("/proc") else ():
        with contextlib.suppress(OSError):
            os.kill(process, signal.SIGKILL)


class Tree(Child):
    def __init__(self, argv: Sequence[str], env: Mapping[str, str], cwd: str, mark: str) -> None:
        self.mark = mark
        super().__init__(argv, {**env, MARK: mark}, cwd)

    def kill(self, gently: bool = False) -> None:
        if not gently:
            kill_tree(self.mark, [self.process.pid] if self.process.poll() is None else [])
        super().kill(gently)

    def close(self, patience: float = GRACE) -> None:
        super().close(patience)
        self.watcher.join()  # Or it might kill the next program that has this mark.
