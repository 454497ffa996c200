"""What an agent starts in place of an MCP server: relay_end.py ADDRESS_FILE SERVER.

It only carries bytes to run_episodes.py and back, so the agent never holds a server's command or
its keys. It imports nothing of ours.
"""

from __future__ import annotations

import contextlib
import json
import os
import socket
import sys
import threading


def carry_input(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while block := os.read(0, 2**16):
            connection.sendall(block)
        connection.shutdown(socket.SHUT_WR)


def main(address_file: str, server: str) -> None:
    with open(address_file, encoding="utf-8") as file:
        port, token = json.load(file)
    connection = socket.create_connection(("127.0.0.1", port))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.sendall(json.dumps([token, server]).encode("ascii") + b"\n")
    threading.Thread(target=carry_input, args=[connection], daemon=True).start()
    with contextlib.suppress(OSError):
        while block := connection.recv(2**16):
            sys.stdout.buffer.write(block)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:3])
