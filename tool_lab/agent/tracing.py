"""Which calls of an episode show in the state. It is read after each one."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tool_lab.agent.states import State, differing_parts, unreadable
from tool_lab.core.types import Call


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
    def __init__(self, observe: Callable[[], State], observe_rest: Callable[[], State]) -> None:
        self.observe, self.observe_rest = observe, observe_rest
        self.state: State = {}
        self.rest: State = {}
        self.sent: dict[int, Sent] = {}

    def begin(self) -> None:
        self.state, self.rest = self.observe(), self.observe_rest()

    def note(self, number: int, call: Call, is_error: bool) -> None:
        before, self.state = self.state, self.observe()
        rest_before, self.rest = self.rest, self.observe_rest()
        is_whole = not (unreadable(before) or unreadable(self.state))
        parts = differing_parts(before, self.state) if is_whole else set()
        self.sent[number] = Sent(
            Call(call.name, call.arguments), is_error, parts, self.rest != rest_before
        )

    def trace(self, end: State) -> Trace:
        """`end` is the state once the servers have stopped."""
        # What changes as a server ends, such as a lock or a journal, is no proof of a write.
        late_parts = differing_parts(self.state, end)
        traced: list[Call] = []
        untraced = {}
        for number, (call, is_error, parts, _) in self.sent.items():
            if parts - late_parts:
                traced.append(call)
            elif not is_error and call not in traced:  # To repeat a write does no more.
                untraced[number] = call.name
        # And a server that saves its work only then may have been writing with any tool.
        perhaps = untraced.values() if late_parts else ()
        hidden = [number for number in untraced if self.sent[number].changed_rest]
        return Trace({*(call.name for call in traced), *perhaps}, untraced, hidden)
