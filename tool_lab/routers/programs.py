"""A program as a router: any command, or a Python function in a process of its own.

A command's line is taken for the reply to a request only where the two can be shown to be in step.

A stray line before the first reply, or a reply too many, stops the run, and its picks are not kept,
since each might belong to another row. Other stray lines are passed over, at the cost of starting
the program again.
"""

from __future__ import annotations

import contextlib
import json
import threading
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from cli import InputError, brief
from study import NONE
from tool_lab.clients.child import GRACE, Child, ChildFailed, log_end
from tool_lab.core.masking import masked
from tool_lab.core.types import Catalog, Decision, Task, Usage, calls_to, unanswered
from tool_lab.formats.messages import chat_form
from tool_lab.formats.picks import read_decision
from tool_lab.formats.values import at, is_number

CHILD = Path(__file__).with_name("python_child.py")
LOADING_TIME = 300  # A function may load a model when it is imported.
PICK_KEYS = ("prediction", "tool", "name", "pick")
UNREADABLE = "unreadable reply: "
DEAD_STARTS = 10  # A program that dies on so many rows, and has answered none, never will.


def as_is(value: Any, *_: str) -> float:
    """Takes a program's number as it came. A text in its place is no number."""
    if not is_number(value):
        raise InputError
    return cast(float, value)


def decision_from(reply: Any) -> Decision:
    """Reads a name, None, a name and a confidence, probabilities, or a row of a predictions file.

    >>> [decision_from(reply).pick for reply in (["mail", 0.5], {"a": 0.25, "b": 0.75}, None)]
    ['mail', 'b', 'none']
    """
    name, confidence, probabilities = reply, None, None
    if isinstance(reply, list) and len(reply) == 2:
        name, confidence = reply
    elif (
        isinstance(reply, dict)
        and reply
        and "id" not in reply
        and all(map(is_number, reply.values()))
    ):
        name, probabilities = "", reply
    elif isinstance(reply, dict):
        if reply.get("error"):
            return unanswered(masked(str(reply["error"]))[:300])
        name = next((reply[key] for key in PICK_KEYS if key in reply), "")
        confidence = reply.get("confidence", reply.get("score"))
        probabilities = reply.get("probabilities")
    if name is None or (isinstance(name, str) and not name.isspace()):
        calls = None if name == "" else calls_to(name or NONE)
        with contextlib.suppress(InputError):
            if decision := read_decision(calls, confidence, probabilities, where="", number=as_is):
                return decision
    hint = "probabilities lie from 0 to 1, unlike " if probabilities is not None else ""
    return unanswered(f"{UNREADABLE}{hint}{brief(probabilities if hint else reply)}")


@lru_cache(maxsize=64)
def tools_json(catalog: Catalog) -> bytes:
    return json.dumps(catalog.descriptions).encode("ascii")


class Program:
    """A router that threads may share: each takes a process, and a dead one is replaced."""

    def __init__(self, argv: Sequence[str], timeout: float, label: str) -> None:
        self.argv, self.timeout, self.label = argv, timeout, label
        self.idle: list[Child] = []
        self.living: dict[Child, Catalog | None] = {}  # each with the tools it was last sent
        self.is_closed, self.has_answered, self.deaths = False, False, 0
        self.takes_messages, self.starting = True, threading.Lock()

    def start(self) -> Child:
        try:
            with self.starting:
                if self.is_closed:
                    raise InputError("stopped")
                child = Child(self.argv)
                self.living[child] = None
            self.greet(child)
        except ChildFailed as failure:
            raise self.stopped_by(failure) from None
        return child

    def stopped_by(self, failure: ChildFailed) -> InputError:
        said = log_end(failure.log, 3)
        return InputError(f"{self.label}: {failure}" + (f"; it said: {said}" if said else ""))

    def greet(self, child: Child) -> None:
        """Waits until the program is ready, which a command is at once."""

    def line_for(self, task: Task, child: Child) -> bytes:
        opening = json.dumps({"id": task.id, "request": task.request}).encode("ascii")[:-1]
        return opening + b', "tools": ' + tools_json(task.catalog) + self.closing(task)

    def closing(self, task: Task) -> bytes:
        """The end of a task's line, with `messages` only where there are any."""
        if self.takes_messages and (messages := chat_form(task.earlier)):
            return b', "messages": ' + json.dumps(messages).encode("ascii") + b"}"
        return b"}"

    def read(self, text: bytes, task: Task, child: Child) -> Decision:
        """The decision in a line. It may close the child."""
        raise NotImplementedError

    def take(self) -> Child:
        try:
            return self.idle.pop()
        except IndexError:
            return self.start()

    def decide(self, task: Task) -> Decision:
        child = self.take()
        sent, started = self.line_for(task, child), time.perf_counter()
        try:
            with child.within(self.timeout):
                child.send(sent)
                line = child.receive()
        except ChildFailed as failure:
            self.deaths += not child.is_late
            if self.deaths >= DEAD_STARTS and not self.has_answered:
                raise self.stopped_by(failure) from None
            said = log_end(failure.log, 1)
            decision = unanswered(f"{failure}: {said}" if said else str(failure))
        else:
            usage = Usage(time.perf_counter() - started)
            decision, self.has_answered = self.read(line, task, child)._replace(usage=usage), True
        if child.stdin.closed:
            self.living.pop(child, None)
        else:
            self.idle.append(child)
        return decision

    def __call__(self, tasks: Sequence[Task]) -> list[Decision]:
        return list(map(self.decide, tasks))

    def close(self) -> None:
        with self.starting:  # Or a child that is being started would outlive the run.
            self.is_closed = True
        with contextlib.ExitStack() as each:  # A second Ctrl-C spares none of them.
            for child in list(self.living):
                each.callback(child.close, GRACE if child in self.idle else 0.2)


class Function(Program):
    def __init__(self, python: str, path: str, name: str, timeout: float) -> None:
        super().__init__([python, "-B", str(CHILD), path, name], timeout, f"--python {path}:{name}")
        self.imported: list[Path] = []

    def greet(self, child: Child) -> None:
        with child.within(max(self.timeout, LOADING_TIME)):
            while not (line := child.receive().strip()).startswith(b'"ready'):
                pass  # Something that the interpreter printed as it started.
            self.imported = [Path(path) for path in json.loads(child.receive())]
        self.takes_messages = line == b'"ready for messages"'

    def imported_files(self) -> list[Path]:
        """Loads the function, and gives the user's own modules that this brought in."""
        self.idle.append(self.take())
        return self.imported

    def line_for(self, task: Task, child: Child) -> bytes:
        if self.living[child] is task.catalog:
            return json.dumps({"request": task.request}).encode("ascii")[:-1] + self.closing(task)
        self.living[child] = task.catalog
        return super().line_for(task, child)

    def read(self, text: bytes, task: Task, child: Child) -> Decision:
        try:
            reply = json.loads(text)
        except (ValueError, RecursionError):
            return unreadable(text)
        return decision_from(reply.get("result", reply))


def unreadable(line: bytes) -> Decision:
    return unanswered(UNREADABLE + brief(line.decode("utf-8", "replace")))


REMEDY = "send all but the replies to standard error"


class OutOfStep(InputError):
    """A program wrote more replies than it got requests, so none of them can be trusted."""


class Line(NamedTuple):
    text: bytes
    value: object = None
    decision: Decision | None = None  # None if it has not the shape of one

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(self.value if isinstance(self.value, dict) else ())

    def __str__(self) -> str:
        return brief(self.text.decode("utf-8", "replace"))


def parsed(text: bytes) -> Line:
    try:
        decision = decision_from(value := json.loads(text))
    except (ValueError, RecursionError):
        return Line(text)
    return Line(text, value, None if decision.reason.startswith(UNREADABLE) else decision)


def is_on_offer(line: Line, catalog: Catalog) -> bool:
    return bool(
        line.decision and (line.decision.pick in catalog.tools or line.decision.pick == NONE)
    )


class Command(Program):
    def __init__(self, argv: Sequence[str], timeout: float) -> None:
        super().__init__(argv, timeout, f"--command {brief(argv[0])}")
        self.starts_quietly = False  # Known once a first line has proved to be a reply.
        self.names_rows = True  # Replies that give their row's id need no other proof.
        self.reply_keys = {*PICK_KEYS, "id", "confidence", "score", "probabilities", "error"}
        self.slowest = 0.0

    def is_reply(self, line: Line, catalog: Catalog) -> bool:
        """Whether a line is a reply, and not one of a log that has a `name` or an `error` too."""
        has_shape = "prediction" in line.keys or line.keys <= self.reply_keys
        return bool(line.decision) and (has_shape or is_on_offer(line, catalog))

    def last_replies(self, child: Child, seconds: float | None = None) -> list[Line]:
        """Ends a program's input, which alone can show whether a reply is still to come."""
        lines = child.last_lines(seconds or min(self.timeout, GRACE + 3 * self.slowest))
        catalog = self.living.pop(child, None) or Catalog()
        return [line for line in map(parsed, lines) if self.is_reply(line, catalog)]

    def read(self, text: bytes, task: Task, child: Child) -> Decision:
        line = parsed(text)
        is_first, self.living[child] = self.living[child] is None, task.catalog
        is_sure = at(line.value, "id") == task.id or is_on_offer(line, task.catalog)
        if self.starts_quietly or not is_first or "error" in line.keys:
            is_sure |= self.is_reply(line, task.catalog)
        if not is_sure:
            later = self.last_replies(child, self.timeout if is_first else None)
            if later and is_first:
                raise OutOfStep(f"{self.label}: it wrote {line} before its first reply; {REMEDY}")
            self.check(later[1:])
            if not later and line.decision:
                self.starts_quietly |= is_first
                self.reply_keys |= line.keys
            line = later[0] if later else line
        if (key := at(line.value, "id")) is not None and key != task.id and not is_number(key):
            child.close(patience=0.2)  # Whatever it writes next would answer the wrong row.
            return unreadable(line.text)
        self.names_rows &= str(key) == task.id
        return line.decision or (decision_from(line.value) if line.keys else unreadable(line.text))

    def take(self) -> Child:
        while (child := super().take()) and self.living[child] and child.has_unread_output():
            self.check(self.last_replies(child))
        return child

    def decide(self, task: Task) -> Decision:
        decision = super().decide(task)
        self.slowest = max(self.slowest, decision.usage.seconds or 0)
        return decision

    def check(self, extra: Sequence[Line]) -> None:
        if extra:
            raise OutOfStep(
                f"{self.label}: it wrote more lines than it was sent, such as {extra[0]}, so its "
                f"picks may be out of step and are not kept; {REMEDY}"
            )

    def confirm(self) -> None:
        """Makes sure, before any pick is sealed, that no reply is left over."""
        while self.idle and not self.names_rows:
            self.check(self.last_replies(self.idle.pop()))
