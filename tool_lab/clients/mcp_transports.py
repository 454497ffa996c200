"""JSON-RPC with an MCP server, over a program's standard streams or over Streamable HTTP."""

from __future__ import annotations

import base64
import contextlib
import json
import time
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple, Protocol

from cli import InputError
from runfiles import Json, parse_json
from tool_lab.clients import web
from tool_lab.clients.child import Child, ChildFailed
from tool_lab.formats.json_text import events
from tool_lab.formats.values import at, objects

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
NO_METHOD, OTHER_VERSION = -32601, -32022
REPLY_CODES = (NO_METHOD, -32020, -32021, OTHER_VERSION)  # With these, a 4xx is a reply as well.
MOST_REDIRECTS = 5
NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}


class ServerEntry(NamedTuple):
    """A program to start, or else an address."""

    argv: list[str]
    env: dict[str, str]
    cwd: str
    url: str
    headers: dict[str, str]
    private: list[str]  # Given values that may be secrets, so no message about the server has them.
    variables: Sequence[str] = ()  # the names of those of our own that it is given


class ServerFailed(Exception):
    def __init__(self, reason: str, log: str = "", status: int = 0) -> None:
        super().__init__(reason)
        self.log, self.status = log, status


class Transport(Protocol):
    version: str  # the revision that the handshake agreed on
    mirrored: dict[str, str]  # the next call's arguments that HTTP repeats as headers

    def exchange(self, message: Json, timeout: float) -> Generator[Json, None, None]:
        """Send a message, and yield all that comes back for as long as the caller listens."""

    def tell(self, message: Json) -> None:
        """Send a message that has no reply."""

    def close(self) -> None: ...


def messages_in(text: str) -> list[Json]:
    """The JSON-RPC messages in a text. A server's banners are passed over."""
    try:
        value = parse_json(text, "", json.JSONDecoder())
    except InputError:
        return []
    return objects(value if isinstance(value, list) else [value])


def header_text(text: str) -> str:
    """A value as MCP writes it in a header.

    >>> header_text("git_add"), header_text("да")
    ('git_add', '=?base64?0LTQsA==?=')
    """
    if text.isascii() and text.isprintable() and text == text.strip() and text[:2] not in "=?":
        return text
    return f"=?base64?{base64.b64encode(text.encode('utf-8', 'replace')).decode()}?="


class Stdio:
    """A program's streams. It is started when needed, and again if the probe killed it."""

    def __init__(self, entry: ServerEntry, timeout: float) -> None:
        self.entry, self.timeout, self.version = entry, timeout, ""
        self.child: Child | None = None
        self.mirrored: dict[str, str] = {}

    @contextlib.contextmanager
    def running(self) -> Iterator[Child]:
        try:
            self.child = self.child or Child(self.entry.argv, self.entry.env, self.entry.cwd)
            yield self.child
        except ChildFailed as failure:
            self.child = None
            raise ServerFailed(str(failure), failure.log) from None

    def exchange(self, message: Json, timeout: float) -> Generator[Json, None, None]:
        with self.running() as child, child.within(timeout):
            child.send(json.dumps(message).encode("ascii"))
            while True:
                yield from messages_in(child.receive().decode("utf-8", "replace"))

    def tell(self, message: Json) -> None:
        with self.running() as child, child.within(self.timeout):
            child.send(json.dumps(message).encode("ascii"))

    def close(self) -> None:
        if self.child:
            self.child.close()


class Http:
    def __init__(self, entry: ServerEntry, timeout: float) -> None:
        web.check_url(entry.url, "its 'url'")
        if not all(
            text.isascii() and text.isprintable() for pair in entry.headers.items() for text in pair
        ):
            raise InputError("one of its 'headers' has characters that a header cannot have")
        self.entry, self.timeout, self.version, self.session = entry, timeout, "", ""
        self.mirrored: dict[str, str] = {}

    def headers(self, message: Json) -> dict[str, str]:
        modern = str(at(message, "params", "_meta", VERSION_KEY) or "")
        if message.get("method") == "initialize":
            self.version = self.session = ""
        sent = {
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": modern or self.version,
            "Mcp-Method": modern and message["method"],
            "Mcp-Session-Id": self.session,
        }
        if modern and message["method"] in NAMED_BY:
            sent["Mcp-Name"] = header_text(str(message["params"].get(NAMED_BY[message["method"]])))
        if modern and message["method"] == "tools/call":
            sent.update({f"Mcp-Param-{k}": header_text(v) for k, v in self.mirrored.items()})
        return {**self.entry.headers, **{name: value for name, value in sent.items() if value}}

    @contextlib.contextmanager
    def opened(
        self, body: bytes | None, headers: dict[str, str], deadline: float, method: str
    ) -> Iterator[web.Reply]:
        """One request. It follows a redirect only within the origin, so that no key goes astray."""
        url = self.entry.url
        for _ in range(MOST_REDIRECTS):
            left = max(0.001, deadline - time.monotonic())
            with web.exchange(url, body, headers, left, method=method) as reply:
                target = web.within_origin(url, str(reply.headers.get("Location", "")))
                if reply.status not in (307, 308) or not target:
                    yield reply
                    return
            url = target
        raise ServerFailed("its redirects never end")

    def exchange(self, message: Json, timeout: float) -> Generator[Json, None, None]:
        """An event stream that closes early is taken up again, after its last event."""
        body, headers = json.dumps(message).encode("ascii"), self.headers(message)
        deadline, position = time.monotonic() + timeout, {"retry": "100"}
        while time.monotonic() < deadline:
            last = position.get("id")
            again = {**headers, "Last-Event-ID": last} if last else None
            try:
                with self.opened(
                    None if again else body, again or headers, deadline, "GET" if again else "POST"
                ) as reply:
                    yield from self.received(message, reply, position)
            except web.NoReply as error:
                if time.monotonic() >= deadline:
                    break
                if position.get("id") == last:
                    raise ServerFailed(str(error)) from None
            if not position.get("id") or "id" not in message:
                return
            headers = self.headers({**message, "method": ""}) if self.session else headers
            pause = int(position["retry"][:9]) / 1000 if position["retry"].isdecimal() else 0
            time.sleep(max(0, min(pause, deadline - time.monotonic())))
        raise ServerFailed(f"timeout after {timeout:g} s")

    def received(self, sent: Json, reply: web.Reply, position: dict[str, str]) -> Iterator[Json]:
        if sent.get("method") == "initialize":
            self.session = reply.headers.get("Mcp-Session-Id", self.session)
        if reply.status == 200 and reply.headers.get_content_type() == "text/event-stream":
            for data in events(web.lines_of(reply.blocks), position):
                yield from messages_in(data)
            return
        text = b"".join(reply.blocks).decode("utf-8-sig", "replace")
        received = messages_in(text)
        if reply.status >= 300 and at(received, 0, "error", "code") not in REPLY_CODES:
            hint = " (it needs credentials, in its 'headers')" if reply.status in (401, 403) else ""
            hint += (
                " (only a 307 or 308 within the origin is followed)" if reply.status < 400 else ""
            )
            raise ServerFailed(f"HTTP {reply.status}{hint}", text[:20_000], reply.status)
        # An error about the request as a whole may come with no id.
        yield from ({**m, "id": sent.get("id")} if "error" in m else m for m in received)

    def tell(self, message: Json) -> None:
        list(self.exchange(message, self.timeout))

    def close(self) -> None:
        if self.session:
            ending = self.opened(None, self.headers({}), time.monotonic() + 5, "DELETE")
            with contextlib.suppress(web.NoReply, ServerFailed), ending:
                pass
