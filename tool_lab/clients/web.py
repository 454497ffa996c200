"""One HTTP request, within a time and a size. It follows no redirect, so no key goes astray."""

from __future__ import annotations

import contextlib
import http.client
import io
import re
import socket
import time
import urllib.error
import urllib.request
from collections.abc import Iterable, Iterator, Mapping
from email.message import Message
from functools import cache
from typing import Any, NamedTuple, cast
from urllib.parse import urljoin, urlsplit, urlunsplit

from cli import InputError

MAX_REPLY = 32 * 2**20


class NoReply(Exception):
    """The message says why. `is_unreachable`: nothing at that address took the request."""

    def __init__(
        self, reason: str, *, is_unreachable: bool = False, is_transient: bool = True
    ) -> None:
        super().__init__(reason)
        self.is_unreachable, self.is_transient = is_unreachable, is_transient


class Reply(NamedTuple):
    status: int
    headers: Message
    blocks: Iterator[bytes]


def check_url(url: str, where: str) -> None:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not url.isascii() or not url.isprintable() or " " in url:
        raise InputError(
            f"{where}: not an http or https address, such as http://localhost:11434/v1"
        )
    if "@" in parts.netloc:
        raise InputError(f"{where}: the address holds a user or a password; take that out of it")


def public(url: str) -> str:
    """An address without its query, which may hold a secret."""
    return urlunsplit(urlsplit(url)._replace(query="", fragment=""))


def within_origin(url: str, location: str) -> str:
    """Where a Location leads, or "" unless that has the same scheme, host and port."""
    with contextlib.suppress(ValueError):
        old, new = urlsplit(url), urlsplit(urljoin(url, location))
        if location and (old.scheme, old.netloc.lower()) == (new.scheme, new.netloc.lower()):
            return new.geturl()
    return ""


class TimedReader(io.RawIOBase):
    """A socket's bytes, within one deadline: its own timeout starts anew with each of them."""

    def __init__(self, connection: socket.socket, deadline: float) -> None:
        self.connection, self.deadline = connection, deadline
        self.file = connection.makefile("rb", 0)

    def makefile(self, mode: str) -> io.BufferedReader[TimedReader]:
        """All that an HTTPResponse asks of its socket."""
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise socket.timeout
        self.connection.settimeout(left)
        return self.file.readinto(buffer)

    def close(self) -> None:
        self.file.close()
        super().close()


class TimedHandler(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    def do_open(self, http_class: Any, req: Any, **settings: Any) -> http.client.HTTPResponse:
        deadline = time.monotonic() + req.timeout

        def response(connection: socket.socket, *args: Any, **more: Any) -> object:
            return http.client.HTTPResponse(
                cast(Any, TimedReader(connection, deadline)), *args, **more
            )

        def connect(*args: Any, **more: Any) -> Any:
            connection = http_class(*args, **more)
            connection.response_class = response
            return connection

        return super().do_open(connect, req, **settings)


@cache
def opener(host: str) -> urllib.request.OpenerDirector:
    """An opener that follows no redirect. Proxy variables apply, but not to this machine."""
    is_local = host in ("localhost", "::1") or host.startswith("127.")
    director = urllib.request.OpenerDirector()
    director.add_handler(urllib.request.ProxyHandler({} if is_local else None))
    director.add_handler(TimedHandler())
    director.add_handler(urllib.request.UnknownHandler())
    return director


@contextlib.contextmanager
def exchange(
    url: str,
    body: bytes | None,
    headers: Mapping[str, str],
    timeout: float,
    *,
    method: str = "POST",
) -> Iterator[Reply]:
    """Sends a request. Any status is a reply, whose body is read within the `with`."""
    sent = {"Content-Type": "application/json", "User-Agent": "tool-or-none", **headers}

    def blocks(response: Any) -> Iterator[bytes]:
        size = 0
        while block := response.read1(2**16):
            if (size := size + len(block)) > MAX_REPLY:
                raise NoReply(f"the reply is over {MAX_REPLY >> 20} MiB", is_transient=False)
            yield block
        if response.length:
            raise NoReply("the connection closed in the middle of the reply")

    try:
        request = urllib.request.Request(url, body, sent, method=method)
        with opener(urlsplit(url).hostname or "").open(request, timeout=timeout) as response:
            yield Reply(response.status, response.headers, blocks(response))
    except urllib.error.URLError as error:
        is_cut = isinstance(error.reason, (BrokenPipeError, ConnectionResetError))
        raise NoReply(f"no connection ({error.reason})", is_unreachable=not is_cut) from None
    except socket.timeout:
        raise NoReply(f"timeout after {timeout:g} s") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise NoReply(f"the connection broke ({error!r:.100})") from None


def lines_of(blocks: Iterable[bytes]) -> Iterator[str]:
    r"""The lines of a stream, each as soon as it ends, in LF, CRLF or CR alone.

    >>> list(lines_of([b"\xef\xbb\xbfa\r", b"\nb\r\r", b"last"]))
    ['a', 'b', '', 'last']
    """
    pending, ended_in_cr = bytearray(), False
    for block in blocks:
        rest = block.removeprefix(b"\n") if ended_in_cr else block
        first, *others = re.split(rb"\r\n?|\n", rest)
        ended_in_cr = block.endswith(b"\r")
        pending += first
        for piece in others:
            yield pending.decode("utf-8-sig", "replace")
            pending = bytearray(piece)
    if pending:
        yield pending.decode("utf-8-sig", "replace")
