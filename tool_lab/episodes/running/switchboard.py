"""Takes an agent's connections for one turn, and starts a real server behind each.

It listens on loopback, and takes only those who know a token from a file that is the user's alone.
"""

from __future__ import annotations

import contextlib
import json
import secrets
import shlex
import socket
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO

from cli import InputError
from runfiles import Json
from tool_lab.clients.child import GRACE, MAX_LINE
from tool_lab.clients.mcp_links import in_background
from tool_lab.clients.mcp_transports import ServerFailed, messages_in
from tool_lab.episodes.running.desk import Desk
from tool_lab.episodes.running.relay import Client, Relay
from tool_lab.episodes.running.toolbox import death_of

RELAY_END = Path(__file__).with_name("relay_end.py")
UNREADABLE = {"jsonrpc": "2.0", "id": None, "error": {"code": -32700, "message": "Parse error"}}
LONGEST_GREETING = 4096


class Switchboard:
    def __init__(self, desk: Desk, folder: Path) -> None:
        self.desk, self.servers, self.folder = desk, desk.rig.toolbox.servers, folder
        self.paused: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext
        self.token, self.is_closed = secrets.token_hex(16), False
        self.relays: list[Relay] = []
        self.failures: dict[str, ServerFailed] = {}  # of the servers that could not be started
        self.errors: list[Exception] = []  # those that must stop the whole run
        self.connections: list[tuple[socket.socket, threading.Thread]] = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.acceptor = in_background(self.accept)

    def files(self) -> dict[str, Path]:
        """A client's configuration, and for a client that reads none, the relay as a program."""
        address, config, program = (self.folder / n for n in ("address", "mcp.json", "relay"))
        address.write_text(json.dumps([self.listener.getsockname()[1], self.token]), "utf-8")
        words = ["-I", "-S", str(RELAY_END), str(address)]
        entries = {n: {"command": sys.executable, "args": [*words, n]} for n in self.servers}
        config.write_text(json.dumps({"mcpServers": entries}, indent=1), "utf-8")
        script = f'#!/bin/sh\nexec {shlex.join([sys.executable, *words])} "$@"\n'
        program.write_text(script, "utf-8", "surrogateescape")
        program.chmod(0o700)
        return {"mcp": config, "relay": program}

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while not self.is_closed:
                connection, _ = self.listener.accept()
                self.connections.append((connection, in_background(self.serve, connection)))

    def server_named_in(self, greeting: bytes) -> str | None:
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            token, name = json.loads(greeting)
            if secrets.compare_digest(token, self.token) and name in self.servers:
                return str(name)
        return None

    def serve(self, connection: socket.socket) -> None:
        lock = threading.Lock()

        def tell(message: Json) -> None:
            with lock, contextlib.suppress(OSError):
                connection.sendall(json.dumps(message).encode("ascii") + b"\n")

        client = Client(tell, lambda: hang_up(connection), lambda: self.paused())
        with connection, connection.makefile("rb") as lines, contextlib.suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if (name := self.server_named_in(lines.readline(LONGEST_GREETING))) is None:
                return
            try:
                self.carry(Relay(name, self.desk, client), lines)
            except ServerFailed as failure:
                self.failures[name] = failure
            except InputError as error:
                self.errors.append(error)

    def carry(self, relay: Relay, lines: IO[bytes]) -> None:
        self.relays.append(relay)
        self.desk.has_connected = True
        with contextlib.closing(relay):
            if self.is_closed:
                relay.stop()
            while line := lines.readline(MAX_LINE):
                messages = messages_in(line.decode("utf-8", "replace"))
                for message in messages:
                    relay.from_agent(message)
                if line.strip() and not messages:
                    relay.client.tell(UNREADABLE)

    def close(self) -> None:
        """Stops every server, and waits until the log has all that they still answer."""
        self.is_closed = True
        with contextlib.suppress(OSError):
            socket.create_connection(self.listener.getsockname()).close()  # It wakes the acceptor.
        self.acceptor.join()
        self.listener.close()
        for connection, _ in self.connections:
            hang_up(connection)
        for relay in self.relays:
            relay.stop()
        for _, thread in self.connections:
            thread.join(GRACE)
        for relay in self.relays:
            relay.link.close()  # A server that reads nothing would keep its thread waiting.
        for _, thread in self.connections:
            thread.join()

    def check_servers(self) -> None:
        """Raises if a server failed. One may die of a client's probe, and be started again."""
        if self.errors:
            raise self.errors[0]
        served = {relay.server for relay in self.relays if relay.has_served}
        for relay in self.relays:
            if relay.failure and (relay.has_served or relay.server not in served):
                self.failures.setdefault(relay.server, relay.failure)
        if self.failures:
            name, failure = next(iter(self.failures.items()))
            raise death_of(name, self.servers[name].entry, failure)


def hang_up(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
