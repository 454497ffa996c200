"""Where every agent's calls come in: each is logged, held to the rules, and traced."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from runfiles import MAX_DEPTH, too_deep
from tool_lab.core.episodes import NOT_SENT
from tool_lab.core.masking import masked
from tool_lab.core.types import Call, Catalog, Message, Tool
from tool_lab.episodes.running.approval import Approver
from tool_lab.episodes.running.states import State
from tool_lab.episodes.running.toolbox import Toolbox
from tool_lab.episodes.running.tracing import Look, Tracer
from tool_lab.episodes.running.workspace import Workspace


class Rig(NamedTuple):
    """All that the episodes on one copy share."""

    space: Workspace
    toolbox: Toolbox
    approver: Approver
    observe: Callable[[], State]  # at the end of a turn
    look: Callable[[], Look]  # between two calls

    def clean(self, text: str) -> str:
        return masked(self.space.emptied(text))

    def is_denied(self, tool: Tool) -> bool:
        return self.approver.permission(tool) == "denied"

    def shown_tools(self) -> Catalog:
        """A client does not show its model a tool that the rules deny."""
        return Catalog(t for t in self.toolbox.catalog.tools.values() if not self.is_denied(t))


class Entry(NamedTuple):
    """A call in the log, under its tool's own name and with the copy's path."""

    number: int
    call: Call
    tool: Tool | None


class Desk:
    """The log of one episode. Threads may share it."""

    def __init__(self, rig: Rig, caller: str) -> None:
        self.rig, self.caller, self.lock = rig, caller, threading.Lock()
        self.messages: list[Message] = []
        self.permissions: dict[int, str] = {}
        self.tracer = Tracer(rig.look)
        self.has_connected = False  # whether a program has used any relay

    def write(self, message: Message, tools: Sequence[Tool | None] = ()) -> list[Entry]:
        """Logs a message. `tools` are those that its calls mean."""
        entries, space = [], self.rig.space
        with self.lock:
            for call, tool in zip(message.calls, tools):
                arguments = {} if call.arguments is None else call.arguments
                if too_deep(arguments):
                    arguments = f"(nested over {MAX_DEPTH} levels deep)"
                number, name = len(self.permissions), tool.name if tool else call.name or "unknown"
                can_be_sent = tool and isinstance(arguments, dict)
                self.permissions[number] = (
                    self.rig.approver.permission(tool) if tool and can_be_sent else NOT_SENT
                )
                logged = Call(name, space.filled(arguments), f"call{number + 1:05}")
                entries.append(Entry(number, logged, tool))
            calls = tuple(entry.call for entry in entries)
            self.messages.append(Message(message.role, space.filled(message.text), calls))
        return entries

    def refusal(self, entry: Entry) -> str:
        """What the agent is told in place of a result, or "" if the call may be sent."""
        if entry.tool is None:
            return "Error: there is no such tool."
        if self.permissions[entry.number] == NOT_SENT:
            return "Error: its arguments are no JSON object."
        return self.rig.approver.refusal(entry.tool, entry.call.arguments, self.caller)

    def begin(self, entry: Entry, tool: Tool) -> None:
        with self.lock:
            self.tracer.begin(entry.number, tool, entry.call.arguments)

    def end(self, entry: Entry, text: str, *, is_error: bool) -> None:
        with self.lock:
            self.tracer.end(entry.number, is_error)
            self.messages.append(Message("tool", text, call_id=entry.call.id, is_error=is_error))

    def carry_out(self, message: Message) -> None:
        """Logs a message, and makes its calls in our own sessions."""
        toolbox = self.rig.toolbox
        for entry in self.write(message, [toolbox.find(call.name) for call in message.calls]):
            text, is_error = self.refusal(entry), True
            if entry.tool and not text:
                self.begin(entry, entry.tool)
                text, is_error = toolbox.call(entry.tool, entry.call.arguments)
            self.end(entry, text, is_error=is_error)
