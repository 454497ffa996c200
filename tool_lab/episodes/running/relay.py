"""One connection between a user's agent and one of its servers.

Every message passes as it is, except that calls go through the desk, denied tools are taken out
of the lists, and the roots are the copy. What is sent on is what was parsed, so no server can read
a message in another way than the rules did.
"""

from __future__ import annotations

import contextlib
import json
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from cli import InputError
from runfiles import Json
from tool_lab.clients.mcp import (
    NO_INPUT,
    mirrored_arguments,
    needs_input,
    result_text,
    roots_result,
)
from tool_lab.clients.mcp_links import Link, Listener, in_background, link_to
from tool_lab.clients.mcp_transports import ServerFailed
from tool_lab.core.masking import masked
from tool_lab.core.types import Call, Message
from tool_lab.episodes.running.desk import Desk, Entry
from tool_lab.formats.values import at, objects

INTERNAL_ERROR = -32603
TOO_LATE = "Error: the agent ended before this call could be made."


class Pending(NamedTuple):
    entry: Entry
    since: float


class Client(NamedTuple):
    """The agent's side."""

    tell: Callable[[Json], None]
    hang_up: Callable[[], None]
    paused: Callable[[], contextlib.AbstractContextManager[None]]  # while a person is asked


def key_of(*parts: object) -> str:
    return json.dumps(parts, sort_keys=True)


class Relay:
    def __init__(self, server: str, desk: Desk, client: Client) -> None:
        self.server, self.desk, self.client, self.rig = server, desk, client, desk.rig
        self.roots = roots_result(self.rig.space.copy)
        self.pending: dict[str, Pending] = {}  # by the request's id
        # Calls that go on under another id: they asked for input, or became a task.
        self.asking: dict[str, Entry] = {}
        self.tasks: dict[str, Entry] = {}
        self.failure: ServerFailed | None = None
        self.has_served = self.has_input_ended = self.is_over = False
        self.changed, self.last_wait = threading.Condition(), 0.0
        toolbox = self.rig.toolbox
        self.entry = toolbox.servers[server].entry
        with self.changed:  # The link may call back at once.
            self.link: Link = link_to(
                self.entry, Listener(self.from_server, self.fail), toolbox.timeout
            )

    def from_agent(self, message: Json) -> None:
        method, params = message.get("method"), message.get("params")
        if isinstance(answers := at(params, "inputResponses"), dict):
            answers.update(
                {k: self.roots for k, v in answers.items() if at(v, "roots") is not None}
            )
        if method == "tools/call":
            if "id" in message:  # With none, nothing could tell what became of it.
                self.call(message, params if isinstance(params, dict) else {})
            return
        if method == "tasks/result" and (entry := self.tasks.pop(str(at(params, "taskId")), None)):
            self.pending[key_of(message.get("id"))] = Pending(entry, time.monotonic())
        self.link.send(message, {})

    def call(self, request: Json, params: Json) -> None:
        name, given = params.get("name"), params.get("arguments")
        arguments = {} if given is None else given
        tool = self.rig.toolbox.of_server(self.server, name) if isinstance(name, str) else None
        entry = None
        if tool and ("requestState" in params or "inputResponses" in params):
            entry = self.asking.pop(key_of(tool.name, self.rig.space.filled(arguments)), None)
        if entry is None:
            made = Call(name if isinstance(name, str) else "", arguments)
            [entry] = self.desk.write(Message("assistant", calls=(made,)), [tool])
            with self.client.paused():
                refusal = self.desk.refusal(entry)
            if not refusal and (self.is_over or self.rig.toolbox.is_stopped):
                refusal = TOO_LATE
            if refusal or not tool:
                self.desk.end(entry, refusal, is_error=True)
                result = {"content": [{"type": "text", "text": refusal}], "isError": True}
                if "_meta" in params:  # The newest revision demands it.
                    result["resultType"] = "complete"
                self.client.tell({"jsonrpc": "2.0", "id": request["id"], "result": result})
                return
            self.desk.begin(entry, tool)
        self.pending[key_of(request["id"])] = Pending(entry, time.monotonic())
        params = params if given is None else {**params, "arguments": entry.call.arguments}
        schema = tool.parameters if tool and self.entry.url else None
        mirrored = dict(mirrored_arguments(schema, entry.call.arguments))
        self.link.send({**request, "params": params}, mirrored)

    def from_server(self, message: Json) -> None:
        with self.changed:
            if self.is_over and not self.pending:
                return
            if message.get("method") == "roots/list" and "id" in message:
                answer = {"jsonrpc": "2.0", "id": message["id"], "result": self.roots}
                in_background(self.link.send, answer, {})  # This thread must go on reading.
                return
            if "method" not in message:
                self.take_reply(message)
            self.client.tell(message)
            self.changed.notify_all()

    def take_reply(self, reply: Json) -> None:
        self.has_served |= "result" in reply
        if pending := self.pending.pop(key_of(reply.get("id")), None):
            entry = pending.entry
            if needs_input(reply):
                self.asking[key_of(entry.call.name, entry.call.arguments)] = entry
            elif task := at(reply, "result", "task", "taskId"):
                self.tasks[str(task)] = entry
            else:
                text, is_error = result_text(reply)
                self.desk.end(entry, text, is_error=is_error)
        elif isinstance(listed := at(reply, "result", "tools"), list):
            reply["result"]["tools"] = self.shown(listed)

    def shown(self, listed: list[object]) -> list[Json]:
        toolbox = self.rig.toolbox
        try:
            with self.desk.lock:
                toolbox.learn(toolbox.located(self.server, listed))
        except InputError as error:
            self.failure = ServerFailed(str(error))
        tools = (
            (item, toolbox.of_server(self.server, item.get("name"))) for item in objects(listed)
        )
        return [item for item, tool in tools if tool and not self.rig.is_denied(tool)]

    def fail(self, failure: ServerFailed, request: Json | None) -> None:
        with self.changed:
            if request is None:
                if not (self.is_over or self.has_input_ended):
                    self.failure = failure
                self.is_over = True
                self.client.hang_up()
            elif not self.is_over:
                # A client may well try a method that the server's revision does not have.
                if request["method"] in ("initialize", "tools/list", "tools/call"):
                    self.failure = failure
                self.pending.pop(key_of(request.get("id")), None)
                error = {
                    "code": INTERNAL_ERROR,
                    "message": masked(str(failure), self.entry.private),
                }
                self.client.tell({"jsonrpc": "2.0", "id": request.get("id"), "error": error})
            self.changed.notify_all()

    def longest_wait(self) -> float:
        """For how long the agent has been waiting on a call, or had been when it ended."""
        waits = [time.monotonic() - pending.since for pending in list(self.pending.values())]
        return max([self.last_wait, *waits])

    def stop(self) -> None:
        """The turn is over, so no reply is worth waiting for."""
        with self.changed:
            self.is_over = True
            self.changed.notify_all()

    def close(self) -> None:
        """The agent has said all that it will."""
        self.last_wait, self.has_input_ended = self.longest_wait(), True
        with self.desk.lock:
            self.desk.tracer.catch_up()
        self.link.end_input()
        with self.changed:
            self.changed.wait_for(lambda: self.is_over or not self.pending)
        self.link.close()
        with self.changed:
            self.is_over = True
            self.pending.clear()
            for entry in self.asking.values():
                self.desk.end(entry, NO_INPUT, is_error=True)
