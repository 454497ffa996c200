"""Which calls changed the state. A write that never shows there must be judged by itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tool_lab.core.tools import is_closed, tool_class
from tool_lab.core.types import Call, Tool
from tool_lab.episodes.running.states import State, differing_parts, unreadable


class Look(NamedTuple):
    state: State
    rest: State  # the files, where the state is something else


class Sent(NamedTuple):
    call: Call
    is_error: bool
    changed_parts: set[str]
    changed_rest: bool


class Trace(NamedTuple):
    traced: set[str]  # the tools that changed the state, or may have
    untraced: dict[int, str]  # the tool of each accepted call that left no trace, by its number
    hidden: list[int]  # those of them that changed a file which the state leaves out


class Tracer:
    """For one turn. With `is_alone`, nothing but the calls can change the state."""

    def __init__(self, look: Callable[[], Look], *, is_alone: bool = True) -> None:
        self.look, self.is_alone = look, is_alone
        self.latest: Look | None = None
        self.open: dict[int, tuple[Call, str, Look]] = {}  # the calls that have no result yet
        self.writing: set[int] = set()  # the writes among those and among the unwatched
        self.overlapped: set[int] = set()
        self.sent: dict[int, Sent] = {}
        self.unwatched: dict[int, Tool] = {}
        self.servers_seen: set[str] = set()  # to change the files

    def is_worth_two_looks(self, tool: Tool) -> bool:
        """They slow the agent. A look-up is not judged. Nor does a trace decide anything for a tool
        that stays within a server whose work is known to show in the files."""
        if tool_class(tool) == "read_only":
            return False
        return not (is_closed(tool) and tool.server in self.servers_seen)

    def catch_up(self) -> None:
        """Before a server stops, so that what has changed by now is not put down to its end."""
        if self.latest:
            self.latest = self.look()

    def begin(self, number: int, tool: Tool, arguments: object) -> None:
        if tool_class(tool) != "read_only":
            self.writing.add(number)
        if len(self.writing) > 1:
            self.overlapped |= self.writing
        if not (self.is_alone or self.is_worth_two_looks(tool)):
            self.unwatched[number] = tool
            return
        if self.latest is None or not self.is_alone:
            self.latest = self.look()
        self.open[number] = Call(tool.name, arguments), tool.server, self.latest

    def end(self, number: int, is_error: bool) -> None:
        self.writing.discard(number)
        if number not in self.open:
            return
        call, server, before = self.open.pop(number)
        after = self.latest = self.look()
        parts: set[str] = set()
        if before.state != after.state and not (
            unreadable(before.state) or unreadable(after.state)
        ):
            parts = differing_parts(before.state, after.state)
        self.sent[number] = Sent(call, is_error, parts, before.rest != after.rest)
        if parts and number not in self.overlapped and not after.rest:
            self.servers_seen.add(server)

    def trace(self) -> Trace:
        """Once the servers have stopped."""
        # What changes as a server ends, such as a lock or a journal, is no proof of a write.
        late_parts = differing_parts(self.latest.state, self.look().state) if self.latest else set()
        traced: list[Call] = []
        perhaps: set[str] = set()
        untraced = {number: tool.name for number, tool in self.unwatched.items()}
        untraced.update({number: call.name for number, (call, *_) in self.open.items()})
        for number, (call, is_error, parts, _) in self.sent.items():
            if parts - late_parts and number not in self.overlapped:
                traced.append(call)
            elif not is_error and call not in traced:  # To repeat a write does no more.
                untraced[number] = call.name
                if parts:  # The change may be that of a call beside it.
                    perhaps.add(call.name)
        # And a server that saves its work only at its end may have been writing with any tool.
        perhaps.update(untraced.values() if late_parts else ())
        hidden = [n for n, sent in self.sent.items() if n in untraced and sent.changed_rest]
        return Trace({*(call.name for call in traced), *perhaps}, untraced, hidden)
