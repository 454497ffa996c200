"""A program that we exchange lines with. It cannot hang us, and it does not outlive us."""

from __future__ import annotations

import contextlib
import math
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, ClassVar, cast

from cli import InputError
from tool_lab.core.masking import masked
from tool_lab.core.secrets import learn

MAX_LINE = 32 * 2**20
LOG_END = 4096
GRACE = 2.0


class ChildFailed(Exception):
    """A program failed and is gone. `log` is the end of what it wrote to standard error."""

    def __init__(self, reason: str, log: str = "", *, is_late: bool = False) -> None:
        super().__init__(reason)
        self.log, self.is_late = log, is_late


class Child:
    started: ClassVar[weakref.WeakSet[Child]] = weakref.WeakSet()

    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str] | None = None, cwd: str | None = None
    ) -> None:
        if sys.platform == "win32":  # There `npx` is npx.cmd.
            argv = [shutil.which(argv[0]) or argv[0], *argv[1:]]
        pipe = subprocess.PIPE
        try:  # In a session of its own, so that whatever it starts can be stopped with it.
            self.process = subprocess.Popen(
                argv, 0, None, pipe, pipe, pipe, cwd=cwd, env=env, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise ChildFailed(f"cannot be started ({getattr(error, 'strerror', error)})") from None
        pipes = self.process.stdin, self.process.stdout, self.process.stderr
        self.stdin, self.stdout, self.stderr = cast("tuple[IO[bytes], ...]", pipes)
        self.pending, self.log = bytearray(), b""
        self.deadline, self.timeout, self.is_late = math.inf, 0.0, False
        self.ended_at = math.inf
        if sys.platform != "win32":
            os.set_blocking(self.stdin.fileno(), False)
        self.started.add(self)
        self.drain = threading.Thread(target=self._keep_log, daemon=True)
        self.watcher = threading.Thread(target=self._watch, daemon=True)
        try:
            self.drain.start()
            self.watcher.start()
        except BaseException:  # As on Ctrl-C. Nobody else has it yet, so nobody else can end it.
            self.kill()
            self.process.wait()
            raise

    def _is_ready(self, pipe: IO[bytes], *, wait: bool = True) -> bool:
        """Whether a pipe can be used at once. A helper that left the program's process group may
        hold it open for ever, so the wait ends with the program. Windows ends the whole tree."""
        if sys.platform == "win32":
            return wait
        poll = select.poll()
        poll.register(pipe, select.POLLOUT if pipe is self.stdin else select.POLLIN)
        while time.monotonic() < self.ended_at + GRACE:
            has_ended = self.ended_at < math.inf
            if poll.poll(50 if wait else 0):
                return True
            if has_ended or not wait:
                break
        return False

    def _keep_log(self) -> None:
        with self.stderr:
            while self._is_ready(self.stderr) and (block := self.stderr.read(2**16)):
                self.log = (self.log + block)[-LOG_END:]

    def _watch(self) -> None:
        """Kills it at the deadline, and whatever it started once it has ended."""
        while self.process.poll() is None and not self.is_late:
            time.sleep(0.05)
            self.is_late = time.monotonic() > self.deadline
        self.kill()

    def kill(self, gently: bool = False) -> None:
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            if sys.platform != "win32":
                os.killpg(self.process.pid, signal.SIGTERM if gently else signal.SIGKILL)
            elif self.process.poll() is None:
                tree = ["taskkill", "/T", "/F", "/PID", str(self.process.pid)]
                try:
                    subprocess.run(tree, capture_output=True, timeout=10)
                finally:
                    self.process.kill()
        if not gently:
            self.ended_at = min(self.ended_at, time.monotonic())

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Limits the time for all that is sent and received inside. An outer limit holds too."""
        outer = self.timeout, self.deadline
        if time.monotonic() + seconds < self.deadline:
            self.timeout, self.deadline = seconds, time.monotonic() + seconds
        try:
            yield
        finally:
            if not self.is_late:
                self.timeout, self.deadline = outer

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stops the clock of its time limit."""
        left, self.deadline = self.deadline - time.monotonic(), math.inf
        try:
            yield
        finally:
            self.deadline = time.monotonic() + left

    def _write(self, whole: bytes) -> bool:
        data = memoryview(whole)
        with contextlib.suppress(OSError, ValueError):
            data = data[self.stdin.write(data) or 0 :]
            while data and self._is_ready(self.stdin):
                data = data[self.stdin.write(data) or 0 :]
        return not data

    def send(self, line: bytes) -> None:
        if not self._write(line + b"\n"):
            raise self._failure()

    def receive(self) -> bytes:
        """The next line that is not blank."""
        searched = 0
        while True:
            if (end := self.pending.find(b"\n", searched)) >= 0:
                line, searched = bytes(self.pending[:end]), 0
                del self.pending[: end + 1]
                if line.strip():
                    return line
                continue
            searched = len(self.pending)
            if searched > MAX_LINE:
                raise self._failure(f"wrote a line of over {MAX_LINE >> 20} MiB")
            try:
                block = self.stdout.read(2**16) if self._is_ready(self.stdout) else b""
            except (OSError, ValueError):
                block = b""
            if not block:
                raise self._failure()
            self.pending += block

    def has_unread_output(self) -> bool:
        if self._is_ready(self.stdout, wait=False):
            self.pending += self.stdout.read(2**16)
        return bool(self.pending.strip())

    def last_lines(self, seconds: float, most: int = 1000) -> list[bytes]:
        """Ends its input, and gives the lines that it still writes within this time."""
        lines: list[bytes] = []
        with contextlib.suppress(ChildFailed, OSError), self.within(seconds):
            self.stdin.close()
            while len(lines) < most:
                lines.append(self.receive())
        self.close(patience=0.2)
        return lines

    def whole_output(self, seconds: float, given: bytes = b"") -> bytes:
        """All that it writes for this input, which it need not read. It must exit with code 0."""
        try:
            with self.within(seconds):
                self._write(given)
                self.stdin.close()
                while self._is_ready(self.stdout) and (block := self.stdout.read(2**16)):
                    self.pending += block
                    if len(self.pending) > MAX_LINE:
                        raise self._failure(f"wrote over {MAX_LINE >> 20} MiB")
        finally:
            self.close()
        if self.is_late or self.process.returncode:
            raise self._failure()
        return bytes(self.pending)

    def _failure(self, reason: str = "") -> ChildFailed:
        self.close(patience=0.2)
        if self.is_late:
            reason = f"timeout after {self.timeout:g} s"
        reason = reason or f"exited with code {self.process.returncode}"
        return ChildFailed(reason, self.log.decode("utf-8", "replace"), is_late=self.is_late)

    def close(self, patience: float = GRACE) -> None:
        """End its input, then ask it to stop, then make it."""
        self.deadline = math.inf
        try:
            for step in (self.stdin.close, lambda: self.kill(gently=True)):
                with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                    step()
                    self.process.wait(patience)
        finally:
            self.kill()
        self.process.wait()
        self.drain.join(1)
        self.stdout.close()


def kill_children() -> None:
    """For a run that is interrupted while other threads wait for their programs."""
    for child in Child.started.copy():
        if child.ended_at == math.inf:
            child.kill()


def command_words(text: str, flag: str) -> list[str]:
    """A command as a shell would split it. No shell runs it."""
    try:
        words = shlex.split(text, posix=os.name != "nt")
    except ValueError as error:
        raise InputError(f"{flag}: {error}") from None
    if not words:
        raise InputError(f"{flag}: name a program")
    words = [word.strip('"') for word in words] if os.name == "nt" else words
    learn(words)
    return words


def log_end(log: str, lines: int = 5, also: Sequence[str] = ()) -> str:
    return " | ".join(
        [line.strip() for line in masked(log, also).splitlines() if line.strip()][-lines:]
    )[-600:]
