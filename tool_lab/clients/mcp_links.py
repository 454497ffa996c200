"""A two-way link to an MCP server, for a client that is not ours. It only carries messages."""

from __future__ import annotations

import contextlib
import copy
import json
import threading
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from runfiles import Json
from tool_lab.clients import web
from tool_lab.clients.child import GRACE, Child, ChildFailed
from tool_lab.clients.mcp_transports import Http, ServerEntry, ServerFailed, messages_in
from tool_lab.formats.values import at


class Listener(NamedTuple):
    """Both are called in threads of the link."""

    receive: Callable[[Json], None]
    # The server is gone, or has failed just this request.
    fail: Callable[[ServerFailed, Json | None], None]


class Link(Protocol):
    def send(self, message: Json, mirrored: Mapping[str, str]) -> None: ...

    def end_input(self) -> None: ...

    def close(self) -> None: ...


def in_background(work: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


class StdioLink:
    def __init__(self, entry: ServerEntry, listener: Listener) -> None:
        try:
            self.child = Child(entry.argv, entry.env, entry.cwd)
        except ChildFailed as failure:
            raise ServerFailed(str(failure), failure.log) from None
        self.listener, self.lock = listener, threading.Lock()
        self.reader = in_background(self.read)

    def read(self) -> None:
        try:
            while True:
                for message in messages_in(self.child.receive().decode("utf-8", "replace")):
                    self.listener.receive(message)
        except ChildFailed as failure:
            self.listener.fail(ServerFailed(str(failure), failure.log), None)

    def send(self, message: Json, mirrored: Mapping[str, str]) -> None:
        with self.lock, contextlib.suppress(ChildFailed):  # The reader tells of that.
            self.child.send(json.dumps(message).encode("ascii"))

    def end_input(self) -> None:
        with contextlib.suppress(OSError):
            self.child.stdin.close()

    def close(self) -> None:
        self.end_input()
        for gently in (True, False):
            self.reader.join(GRACE)  # Its last replies still count.
            if self.reader.is_alive():
                self.child.kill(gently)
        self.reader.join()


class HttpLink:
    def __init__(self, entry: ServerEntry, listener: Listener, timeout: float) -> None:
        self.http, self.listener, self.timeout = Http(entry, timeout), listener, timeout

    def send(self, message: Json, mirrored: Mapping[str, str]) -> None:
        method = message.get("method")
        if method == "initialize":  # Every later message needs what it returns.
            self.ask(self.http, message)
        elif method and "id" in message:
            own = copy.copy(self.http)
            own.mirrored = dict(mirrored)
            in_background(self.ask, own, message)
        else:
            with contextlib.suppress(ServerFailed):
                self.http.tell(message)
        if method == "notifications/initialized":
            in_background(self.listen)

    def ask(self, http: Http, request: Json) -> None:
        try:
            with contextlib.closing(http.exchange(request, self.timeout)) as received:
                for message in received:
                    if request["method"] == "initialize":
                        http.version = str(at(message, "result", "protocolVersion") or "")
                    self.listener.receive(message)
                    if "method" not in message and message.get("id") == request.get("id"):
                        return
            raise ServerFailed(f"no reply to {request['method']}")
        except ServerFailed as failure:
            self.listener.fail(failure, request)

    def listen(self) -> None:
        """What the server sends unasked. It need not offer that stream."""
        deadline = time.monotonic() + self.timeout
        stream = self.http.opened(None, self.http.headers({}), deadline, "GET")
        with contextlib.suppress(web.NoReply, ServerFailed), stream as reply:
            for message in self.http.received({}, reply, {}):
                if "method" in message:
                    self.listener.receive(message)

    def end_input(self) -> None:
        pass

    def close(self) -> None:
        self.http.close()


def link_to(entry: ServerEntry, listener: Listener, timeout: float) -> Link:
    return StdioLink(entry, listener) if entry.argv else HttpLink(entry, listener, timeout)
