"""A client for OpenAI-compatible servers, which tells a row's failure from a wrong setting."""

from __future__ import annotations

import json
import os
import time
from email.message import Message
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit

from cli import InputError, warn
from runfiles import Json
from tool_lab.clients import web
from tool_lab.clients.server_errors import (
    REJECTED,
    ServerError,
    error_of,
    parsed,
    remedy_for_all,
    remedy_for_tools,
    retry_after,
)
from tool_lab.core import secrets
from tool_lab.core.types import Usage
from tool_lab.formats.values import first_of, objects

LOST_ROWS = 10  # After so many in a row with no connection, the server is taken to be gone.
TOKEN_COUNTS = (
    ("prompt_tokens", "input_tokens"),
    ("completion_tokens", "output_tokens"),
    ("total_tokens",),
)
OPTIONAL = {  # Keys that some models reject, and what goes with each.
    "max_tokens": (),
    "temperature": (),
    "logprobs": ("top_logprobs",),
}


class Failed(Exception):
    """This request got no usable reply. `is_about_input`: a part of it alone might get one."""

    def __init__(self, reason: str, is_about_input: bool = False) -> None:
        super().__init__(reason)
        self.is_about_input = is_about_input


class Response(NamedTuple):
    body: Json
    usage: Usage


def api_key(variable: str | None, usual: str) -> str:
    key = os.environ.get(variable or usual, "").strip()
    if variable and not key:
        raise InputError("--key-env: no such variable is set; give its name, and not the key")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"the key in {variable or usual} has characters that no key has")
    secrets.learn_variables([(usual, key)])
    return key


class Server:
    """One model on one server, with retries. Threads may share it."""

    def __init__(
        self, url: str, model: str, key: str, key_variable: str, timeout: float, retries: int
    ) -> None:
        web.check_url(url, "the server's URL")
        secrets.learn([url])
        self.url, self.model, self.key = url, model, key
        self.has_one_catalog = False  # If so, an error about the tools is one for every row.
        self.key_variable, self.timeout, self.retries = key_variable, timeout, retries
        self.has_answered, self.has_warned, self.lost = False, False, 0
        self.rejected: set[str] = set()
        self.quiet_until = 0.0  # A Retry-After is for every job.

    def address(self, endpoint: str) -> str:
        parts = urlsplit(self.url)
        base = parts.path.rstrip("/").removesuffix(endpoint)
        path = (base or "/v1" * (endpoint == "/systemone")) + endpoint  # Its SDK takes a bare host.
        return urlunsplit(parts._replace(path=path))

    def ask(self, endpoint: str, body: Json, text: str = "") -> Response:
        """Posts a request until it is answered. `text` is what the model must have read in full."""
        attempt = 0
        while True:
            time.sleep(max(0.0, self.quiet_until - time.monotonic()))
            sent, started, wait = self.accepted(body), time.perf_counter(), None
            try:
                status, headers, data = self.post(endpoint, sent)
            except web.NoReply as lost:
                self.check_reach(lost, is_last=attempt == self.retries)
                failure, is_transient = Failed(str(lost)), lost.is_transient
            else:
                self.lost, reply = 0, parsed(data, self.key)
                if not (error := error_of(status, headers, data, reply)):
                    return self.response_of(reply, time.perf_counter() - started, text)
                if self.reject(sent, error):
                    continue
                failure, is_transient = self.failure_of(error), error.is_transient
                wait = retry_after(headers)
            if not is_transient or attempt == self.retries:
                raise failure
            if wait is None:
                time.sleep(min(8, 0.5 * 2 ** min(attempt, 4)))
            else:
                self.quiet_until = max(self.quiet_until, time.monotonic() + wait)
            attempt += 1

    def post(self, endpoint: str, body: Json) -> tuple[int, Message, bytes]:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        data = json.dumps({"model": self.model, **body}).encode("ascii")
        with web.exchange(self.address(endpoint), data, headers, self.timeout) as reply:
            return reply.status, reply.headers, b"".join(reply.blocks)

    def accepted(self, body: Json) -> Json:
        dropped = {name for key in list(self.rejected) for name in (key, *OPTIONAL[key])}
        sent = {key: value for key, value in body.items() if key not in dropped}
        if "max_tokens" in dropped & body.keys():
            sent.setdefault("max_completion_tokens", body["max_tokens"])
        return sent

    def reject(self, sent: Json, error: ServerError) -> bool:
        """Whether the server refused an optional key, which is then no longer sent."""
        if error.status not in (400, 403, 422) or error.is_moderated:
            return False
        said = error.said.lower()
        named = {key for key in OPTIONAL if key in sent and key in said and REJECTED.search(said)}
        for key in sorted(named - self.rejected - {"max_tokens"}):
            warn(f"the server does not take {key}, so it is left out: {error.said}")
        self.rejected |= named
        return bool(named)

    def check_reach(self, error: web.NoReply, is_last: bool) -> None:
        self.lost += error.is_unreachable and is_last
        if error.is_unreachable and (not self.has_answered or self.lost >= LOST_ROWS):
            raise InputError(
                f"{web.public(self.url)}: {error}; check the address, and that the server runs"
            )

    def failure_of(self, error: ServerError) -> Failed:
        """One row's failure. It stops the run where every other row would fail in the same way."""
        opening = "unreadable reply" if error.status == 200 else f"HTTP {error.status}"
        reason, for_tools = f"{opening}: {error.said}", remedy_for_tools(error)
        if remedy := for_tools * self.has_one_catalog or (
            not for_tools and remedy_for_all(error, self.has_answered, self.key_variable)
        ):
            raise InputError(f"{web.public(self.url)}: {reason}; {remedy}")
        is_about_input = error.is_moderated or error.status in (400, 413, 422, 500)
        return Failed(f"{reason}; {for_tools}" if for_tools else reason, is_about_input)

    def response_of(self, body: Json, seconds: float, text: str) -> Response:
        self.has_answered = True
        usage = (objects([body.get("usage")]) or [{}])[0]
        counts = (first_of(usage, *keys) for keys in TOKEN_COUNTS)
        read, written, total = (n if type(n) is int and 0 <= n < 1e12 else None for n in counts)
        # A word takes at least one token, so far fewer tokens than words means a cut prompt.
        if read and read < 0.8 * (words := len(text.split())) - 10:
            self.warn_once(
                f"the server counted {read:,} tokens in a prompt of {words:,} words, so it cut the "
                "prompt; raise its context (OLLAMA_CONTEXT_LENGTH), or send less (--shortlist, "
                "--earlier)"
            )
        return Response(body, Usage(seconds, total or (read and read + (written or 0)), read))

    def warn_once(self, message: str) -> None:
        has_warned, self.has_warned = self.has_warned, True
        if not has_warned:
            warn(message)
