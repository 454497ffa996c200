"""A session with an MCP server, with or without a handshake: listing tools, and calling one."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from cli import brief
from runfiles import Json
from tool_lab.clients.mcp_transports import (
    NO_METHOD,
    REPLY_CODES,
    VERSION_KEY,
    Http,
    ServerEntry,
    ServerFailed,
    Stdio,
    Transport,
)
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.values import at, objects

MODERN = "2026-07-28"  # It has no handshake.
HANDSHAKES = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
CLIENT = {"name": "tool-or-none", "version": "1"}
# A server may hide tools from a client that cannot do these. We are asked for little, and decline.
CAPABILITIES: Json = {"roots": {}, "sampling": {}, "elicitation": {}}
RESULTS: Json = {"ping": {}, "elicitation/create": {"action": "decline"}}
META = {
    VERSION_KEY: MODERN,
    "io.modelcontextprotocol/clientCapabilities": CAPABILITIES,
    "io.modelcontextprotocol/clientInfo": CLIENT,
}
PROBE_TIME = 10
MAX_PAGES = 1000
MAX_ROUNDS = 10  # of a call that asks for input
NO_INPUT = "Error: the server asked for input, and did not get it."


def roots_result(folder: Path | None) -> Json:
    return {"roots": [{"uri": folder.as_uri(), "name": folder.name}] if folder else []}


class Session:
    def __init__(self, transport: Transport, timeout: float, root: Path | None = None) -> None:
        self.transport, self.timeout, self.ids = transport, timeout, count(1)
        self.results = {**RESULTS, "roots/list": roots_result(root)}
        self.may_change = False  # whether it has said that its tools can change
        self.params: Json = {}  # what every request carries
        self.is_known = True  # False while nothing has shown that it speaks MCP at all
        self.has_changed = False  # whether the server has said that its tools changed
        self.instructions = ""  # what it tells a model of its tools

    def request(self, method: str, params: Json, timeout: float | None = None) -> Json:
        """The reply, which may be an error. The server's own requests are answered meanwhile."""
        sent = {"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}
        with contextlib.closing(self.transport.exchange(sent, timeout or self.timeout)) as received:
            for message in received:
                if "method" in message:
                    self.attend(message)
                elif message.get("id") == sent["id"]:
                    return message
        raise ServerFailed(f"no reply to {method}")

    def attend(self, message: Json) -> None:
        method = str(message["method"])
        self.has_changed |= method == "notifications/tools/list_changed"
        if "id" in message:
            unknown = {"error": {"code": NO_METHOD, "message": "Method not found"}}
            reply = {"result": self.results[method]} if method in self.results else unknown
            self.transport.tell({"jsonrpc": "2.0", "id": message["id"], **reply})

    def probe(self, timeout: float) -> list[Any]:
        """The revisions that the server names, if it knows the question."""
        with contextlib.suppress(ServerFailed):
            reply = self.request("server/discover", {"_meta": META}, timeout)
            self.take_greeting(reply)
            named = at(reply, "result", "supportedVersions") or at(
                reply, "error", "data", "supported"
            )
            return named if isinstance(named, list) else []
        return []

    def take_greeting(self, reply: Json) -> None:
        self.may_change = at(reply, "result", "capabilities", "tools", "listChanged") is True
        if isinstance(text := at(reply, "result", "instructions"), str):
            self.instructions = text.strip()

    def open(self, known_version: str = "") -> None:
        """A server that takes no handshake is of the modern revision, even with no discovery."""
        versions = [known_version] if known_version else self.probe(min(PROBE_TIME, self.timeout))
        if MODERN in versions or not self.handshake(versions):
            versions = versions if MODERN in versions else self.probe(self.timeout)
            if versions and MODERN not in versions:
                raise ServerFailed("it speaks no revision of MCP that is known here")
            self.params, self.is_known = {"_meta": META}, bool(versions)

    def handshake(self, versions: list[Any]) -> bool:
        """Agrees on a revision. False if it wants another: a slow one may have taken the probe."""
        wanted = next((version for version in HANDSHAKES if version in versions), HANDSHAKES[0])
        try:
            hello = {"protocolVersion": wanted, "capabilities": CAPABILITIES, "clientInfo": CLIENT}
            reply = self.request("initialize", hello)
        except ServerFailed as failure:
            hint = ""
            if failure.status in (400, 404, 405):
                hint = "; check the address. The obsolete HTTP+SSE transport is not supported"
            raise ServerFailed(f"{failure}{hint}", failure.log) from None
        if at(reply, "error", "code") in REPLY_CODES:
            return False
        version = result_of(reply, "initialize").get("protocolVersion")
        if version not in HANDSHAKES:
            raise ServerFailed(f"it speaks the unknown revision {brief(version)}")
        self.transport.version = str(version)
        self.take_greeting(reply)
        self.transport.tell({"jsonrpc": "2.0", "method": "notifications/initialized"})
        return True

    def tools(self) -> list[Any]:
        """The tools, listed once more if the server added some on learning what we can do."""
        self.has_changed = False
        tools = self.pages()
        return self.pages() if self.has_changed else tools

    def pages(self) -> list[Any]:
        tools: list[Any] = []
        cursors: list[object] = []  # An empty one is a real one.
        while len(cursors) < MAX_PAGES:
            reply = self.request(
                "tools/list", {**self.params, "cursor": cursors[-1]} if cursors else self.params
            )
            if at(reply, "error", "code") == NO_METHOD and self.is_known:
                return tools  # It has only prompts or resources.
            page = result_of(reply, "tools/list")
            if not isinstance(page.get("tools"), list):
                raise ServerFailed("its reply to tools/list has no list of tools")
            tools += page["tools"]
            if (cursor := page.get("nextCursor")) is None:
                return tools
            if cursor in cursors:
                break
            cursors.append(cursor)
        raise ServerFailed("its pages never end: a cursor repeats, or there are too many")

    def call(self, name: str, arguments: Json, schema: Json | None) -> tuple[str, bool]:
        """A tool's result as text, and whether the server turned the call down."""
        self.transport.mirrored = dict(mirrored_arguments(schema, arguments))
        params = {**self.params, "name": name, "arguments": arguments}
        more: Json = {}
        for _ in range(MAX_ROUNDS):
            reply = self.request("tools/call", {**params, **more})
            if not needs_input(reply):
                return result_text(reply)
            result, more = reply["result"], {}
            if isinstance(asked := result.get("inputRequests"), dict):
                methods = {key: str(at(request, "method")) for key, request in asked.items()}
                if not all(method in self.results for method in methods.values()):
                    break
                more["inputResponses"] = {key: self.results[m] for key, m in methods.items()}
            if "requestState" in result:
                more["requestState"] = result["requestState"]
        return NO_INPUT, True


def needs_input(reply: Json) -> bool:
    return bool(at(reply, "result", "resultType") == "input_required")


def part_text(part: Json) -> str:
    if part.get("type") == "resource_link":
        return f"[a link to {part.get('name', 'a resource')}: {part.get('uri')}]"
    if isinstance(text := part.get("text", at(part, "resource", "text")), str):
        return text
    return f"[{' '.join(map(str, filter(None, [part.get('type'), at(part, 'resource', 'uri')])))}]"


def result_text(reply: Json) -> tuple[str, bool]:
    """A tool's result as a model reads it, and whether the server turned the call down.

    Some clients show the text and some the structured result, so this has both where they differ.

    >>> result_text({"result": {"content": [{"text": "One."}], "structuredContent": {"id": 4}}})
    ('One.\\n{"id": 4}', False)
    """
    if not isinstance(result := reply.get("result"), dict):
        return f"Error: {at(reply, 'error', 'message') or reply}", True
    texts = list(map(part_text, objects(result.get("content"))))
    if (structured := result.get("structuredContent")) is not None:
        values = [*texts, *map(cell_value, texts)]
        if not any(structured in (value, {"result": value}) for value in values):
            texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(texts), result.get("isError") is True


def mirrored_arguments(schema: object, arguments: object) -> Iterator[tuple[str, str]]:
    """The arguments that a schema wants repeated as HTTP headers, by each header's last part."""
    properties = at(schema, "properties")
    for key, part in properties.items() if isinstance(properties, dict) else ():
        value, header = at(arguments, key), at(part, "x-mcp-header")
        if isinstance(value, (str, int)) and re.fullmatch(r"[\w.-]+", str(header or ""), re.A):
            yield str(header), value if isinstance(value, str) else json.dumps(value)
        yield from mirrored_arguments(part, value)


def transport_for(entry: ServerEntry, timeout: float) -> Transport:
    return Stdio(entry, timeout) if entry.argv else Http(entry, timeout)


def result_of(reply: Json, method: str) -> Json:
    if not isinstance(result := reply.get("result"), dict):
        raise ServerFailed(f"it answered {method} with {at(reply, 'error', 'message') or reply}")
    return result


def list_tools(
    entry: ServerEntry, timeout: float, root: Path | None = None
) -> tuple[list[Any], str]:
    """A server's tools and its instructions."""
    with contextlib.closing(transport_for(entry, timeout)) as transport:
        session = Session(transport, timeout, root)
        session.open()
        try:
            return session.tools(), session.instructions
        except ServerFailed as failure:
            if failure.status != 404 or session.params:
                raise
        session.handshake([])  # The session had expired.
        return session.tools(), session.instructions
