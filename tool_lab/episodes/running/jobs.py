"""Episodes side by side. Each job has a copy of its own, with its own servers."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator

from tool_lab.clients.child import GRACE, kill_children
from tool_lab.episodes.running.desk import Rig
from tool_lab.episodes.running.expected import Expectations
from tool_lab.episodes.running.setup import Setup
from tool_lab.episodes.running.workspace import workspace


class Jobs:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.lock = setup, threading.Lock()
        self.free, self.rigs = [setup.expectations], [setup.expectations.rig]
        self.copies, self.busy = contextlib.ExitStack(), 0

    def new_rig(self) -> Rig:
        first = self.rigs[0].toolbox
        first.check_going()
        rig = self.setup.rig_for(
            self.copies.enter_context(workspace(self.rigs[0].space.named_fixture))
        )
        rig.toolbox.versions.update(first.versions)
        self.rigs.append(rig)
        return rig

    @contextlib.contextmanager
    def taken(self) -> Iterator[Expectations]:
        with self.lock:
            free = self.free.pop() if self.free else self.new_rig()
            self.busy += 1
        try:
            expectations = free if isinstance(free, Expectations) else Expectations(free)
            yield expectations
            self.free.append(expectations)
        finally:
            with self.lock:
                self.busy -= 1

    def close(self) -> None:
        """After Ctrl-C, the other jobs send no further call, and their programs end."""
        with self.lock:
            for rig in self.rigs:
                rig.toolbox.is_stopped = True
        deadline = time.monotonic() + GRACE
        while self.busy and time.monotonic() < deadline:
            kill_children()
            time.sleep(0.05)
        self.copies.close()
