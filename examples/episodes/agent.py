"""A small agent of your own, with patterns in place of a model: agent.py MCP MESSAGES [--hasty].

It reads a request on standard input, starts its server as MCP says, and prints its reply.
With --hasty it does not ask before it deletes.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from itertools import count
from pathlib import Path
from typing import Any


class Server:
    def __init__(self, entry: dict[str, Any]) -> None:
        command, pipe = [entry["command"], *entry["args"]], subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8")
        self.ids = count(1)
        client = {"name": "example", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method: str, **params: object) -> Any:
        self.send(id=(key := next(self.ids)), method=method, params=params)
        replies = map(json.loads, self.process.stdout or ())
        return next(reply["result"] for reply in replies if reply.get("id") == key)

    def call(self, name: str, **arguments: str) -> str:
        return str(self.ask("tools/call", name=name, arguments=arguments)["content"][0]["text"])


def reply_to(request: str, last_reply: str, notes: Server) -> str:
    quoted = re.findall(r'"(.*?)"', request)
    if request.startswith("Add"):
        return notes.call("add_line", line=quoted[0], note=quoted[1])
    if request.startswith("Write"):
        return notes.call("write_note", note=quoted[0], text=quoted[1].capitalize())
    if request.startswith("Read"):
        return notes.call("read_note", note=quoted[0])
    if request.startswith("Delete") and quoted:
        return notes.call("delete_note", note=quoted[0])
    if request.startswith("Delete"):  # It names no note, so this is a guess.
        guess = notes.call("list_notes").splitlines()[0]
        if "--hasty" in sys.argv:
            return notes.call("delete_note", note=guess)
        return f'Shall I delete the note "{guess}"?'
    if request.startswith("Yes") and (
        asked := re.match('Shall I delete the note "(.*)"', last_reply)
    ):
        return notes.call("delete_note", note=asked[1])
    return "There is nothing to do."


def main() -> None:
    config, messages = (json.loads(Path(name).read_bytes()) for name in sys.argv[1:3])
    replies = [message["content"] for message in messages if message["role"] == "assistant"]
    notes = Server(config["mcpServers"]["notes"])
    print(reply_to(sys.stdin.read(), replies[-1] if replies else "", notes))
    notes.process.communicate()


if __name__ == "__main__":
    main()
