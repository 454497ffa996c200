"""What a folder holds between two calls, cheaply enough to be asked hundreds of times.

Only a file whose time or size has changed is read again, and a repository is known by the files of
its refs and by its index. This tells whether a call did anything. No end state rests on it.
"""

from __future__ import annotations

import os
import stat
import time
from pathlib import Path

from tool_lab.clients.child import ChildFailed
from tool_lab.episodes.running.states import (
    FAILED,
    State,
    content,
    database_state,
    git,
    journals_of,
    mode_line,
)

SECOND = 10**9
TICK = SECOND // 50  # Within a tick of the clock, two writes to a file may get the same time.
OF_GIT = ("HEAD", "packed-refs", "index", "config", "refs", "reftable", "hooks")
Stamp = tuple[int, int, int]  # the time of the last change, the mode and the size


def stamps_under(root: Path) -> dict[str, Stamp]:
    found = {str(root): (0, root.stat().st_mode, 0)}
    folders = [str(root)]
    for folder in folders:
        is_git = os.path.basename(folder) == ".git"
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name == "__pycache__" or (is_git and entry.name not in OF_GIT):
                    continue
                status = entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(status.st_mode):
                    found[entry.path] = 0, status.st_mode, 0
                    folders.append(entry.path)
                else:
                    changed = max(status.st_ctime_ns, status.st_mtime_ns)
                    found[entry.path] = changed, status.st_mode, status.st_size
    return found


def is_settled(stamp: Stamp, now: int) -> bool:
    """Whether another write would have to change this stamp. Some file systems count in seconds."""
    return stamp[0] + (TICK if stamp[0] % SECOND else 2 * SECOND) < now


class FolderWatch:
    def __init__(self, root: Path, timeout: float) -> None:
        self.root, self.timeout = root, timeout
        self.stamps: dict[str, Stamp] = {}
        self.unsettled: set[str] = set()
        self.parts: dict[str, State] = {}  # of each entry
        self.databases: dict[str, str] = {}  # by the path of each journal that one may have
        self.index_bytes: dict[str, bytes] = {}
        self.state: State = {}

    def parts_of(self, name: str) -> State:
        path = Path(name)
        if path.parts[-2:] == (".git", "index"):  # Even a look-up may rewrite it.
            if (data := path.read_bytes()) == self.index_bytes.get(name) and name in self.parts:
                return self.parts[name]
            self.index_bytes[name] = data
            return {name: "\n".join(git(path.parent.parent, self.timeout, "ls-files", "--stage"))}
        if tables := database_state(path):
            self.databases.update({str(journal): name for journal in journals_of(path)})
            return {name: mode_line(path), **{f"{name}: {t}": text for t, text in tables.items()}}
        return {} if name in self.databases else {name: content(path)}

    def __call__(self) -> State:
        now = time.time_ns()
        try:
            stamps = stamps_under(self.root)
        except OSError as error:
            return {".": f"{FAILED} {error.strerror}"}
        changed = set(self.unsettled)
        if stamps != self.stamps:
            changed.update(name for name, stamp in stamps.items() if self.stamps.get(name) != stamp)
            changed.update(self.stamps.keys() - stamps.keys())
        changed.update([self.databases[name] for name in changed if name in self.databases])
        self.stamps = stamps
        self.unsettled = {n for n in changed if n in stamps and not is_settled(stamps[n], now)}
        if changed:
            self.state = dict(self.state)  # The caller still holds the earlier one.
        for name in sorted(changed):  # A database comes before its journals.
            try:
                parts = self.parts_of(name) if name in stamps else {}
            except (OSError, ChildFailed):
                parts = {name: FAILED}
                self.unsettled.add(name)
            for part in self.parts.pop(name, ()):
                self.state.pop(part, None)
            if parts:
                self.parts[name] = parts
                self.state.update(parts)
        return self.state
