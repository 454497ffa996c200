"""A client for OpenAI-compatible servers, which tells a row's failure from a wrong setting."""

from __future__ import annotations

import email.utils
import json
import math
import os
import re
import time
from email.message import Message
from typing import Any, NamedTuple
from urllib.parse import urlsplit, urlunsplit

from cli import InputError, warn
from runfiles import Json, parse_json
from tool_lab.clients import web
from tool_lab.core import secrets
from tool_lab.core.masking import MASK, masked
from tool_lab.core.types import Usage
from tool_lab.formats.values import at, first_of, objects

LONGEST_WAIT = 120
MODERATED = re.compile(
    r"flagged|moderation|violat|content[_ ](?:filter|policy|management)|invalid_prompt", re.I
)
NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient (credit|balance)", re.I)
WRONG_SETTING = re.compile(
    r"\bmodel\b.{0,80}(not found|not exist|not support|is invalid|is required)|api[ _]key|"
    r"(valid|unknown|unsupported) model|response_format|"
    r"--enable-auto-tool-choice|--jinja|--embeddings|"
    r"not support (chat|tool|function|embed|generat)|not a chat model|"
    r"(unrecognized|unknown|unsupported) (request )?(argument|parameter)",
    re.I,
)
TOOL_FAULTS = {  # What the server says of the tools on offer, and the remedy.
    r"too many (\w+ )?(tools|functions|options|criteria|choices)|number of (tools|options)|"
    r"(tools|functions|options|criteria)\b.{0,40}(too long|too many|at most|exceed|limit)|"
    r"(maximum|at most|more than|limit)\D{0,30}\d+ (tools|function|options|criteria|items)": (
        "offer fewer tools with --shortlist K"
    ),
    r"invalid (schema for )?function|function_declarations": (
        "mend that tool in the catalog, or add --ask choice"
    ),
}
REJECTED = re.compile(
    r"support|allow|unknown|unrecogni[sz]ed|instead|deprecat|permi[st]|"
    r"not (available|enabled)|temperature\W+(\w+ )?(only|must|cannot)",
    re.I,
)


class ServerError(NamedTuple):
    status: int
    said: str  # its message, masked
    code: str  # all else that it tells of the error
    headers: Message

    @property
    def is_moderated(self) -> bool:
        return self.status in (400, 403) and bool(MODERATED.search(f"{self.said} {self.code}"))

    @property
    def is_transient(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500


def parsed(data: bytes, key: str) -> Any:
    """A reply's JSON, or None. A long key cannot be one of its words, and so is masked."""
    text = data.decode("utf-8", "replace")
    try:
        return parse_json(
            text.replace(key, MASK) if len(key) > 15 else text, "", json.JSONDecoder()
        )
    except InputError:
        return None


def error_of(status: int, headers: Message, data: bytes, body: Any) -> ServerError | None:
    """The error in a reply, if there is one. A proxy may put it, with its status, inside a 200."""
    holder = body[0] if isinstance(body, list) and body else body
    error = at(holder, "error") or at(holder, "choices", 0, "error")
    if status == 200 and isinstance(body, dict) and not error:
        return None
    text = re.sub(r"<[^<>]*>", " ", data[:20_000].decode("utf-8", "replace"))  # Proxies send HTML.
    message = at(error, "message") or error or at(holder, "message") or at(holder, "detail") or text
    said, code = " ".join(masked(str(message)[:20_000]).split())[:300], str(error)[:20_000]
    if status == 200 and error:
        inner = re.search(r"\b[45]\d\d\b", f"{at(error, 'code')} {at(error, 'status')}")
        status = int(inner[0]) if inner else 429 if re.search(r"(?i)rate.?limit", code) else status
    return ServerError(status, said, code, headers)


def retry_after(headers: Message) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        text = str(headers.get(name, "")).strip()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
            return float(text) * unit
        try:
            if date := email.utils.parsedate_tz(text):
                return max(0.0, email.utils.mktime_tz(date) - time.time())
        except (ValueError, OverflowError, IndexError):
            return math.inf  # A date past the end of the calendar.
    return None


def remedy_for_all(error: ServerError, has_answered: bool, key_variable: str) -> str:
    """What to do about an error that every other row would get as well, or "" for any other."""
    status = error.status
    if error.is_moderated:
        return ""
    if 300 <= status < 400:
        target = str(error.headers.get("location", "")).partition("?")[0][:200]
        return f"a redirect is not followed, so give the address that it names, {target}"
    if status == 402 or (status in (400, 403, 429) and NO_CREDIT.search(error.code)):
        return "add credit, and run the same command again"
    if status == 401 or (status == 403 and not has_answered):
        return f"check the key in {key_variable}, or name another variable with --key-env"
    if status in (404, 405, 501):
        return "check --model, and the address, which usually ends in /v1"
    if error.is_transient and (wait := retry_after(error.headers) or 0) > LONGEST_WAIT:
        length = f"{wait / 60:,.0f} minutes" if wait < 1e7 else "months"
        return f"its Retry-After asks for a wait of {length}; run the same command again after that"
    if status in (400, 422, 500) and not has_answered and WRONG_SETTING.search(error.said):
        return "check --model, the key, --extra and the server's own settings"
    return ""


def remedy_for_tools(error: ServerError) -> str:
    """What to do about an error that every row with the same tools would get, or ""."""
    faults = TOOL_FAULTS.items() if error.status in (400, 413, 422) else ()
    return next((remedy for fault, remedy in faults if re.search(fault, error.said, re.I)), "")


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

    def __init__(self, reason: str, *, is_about_input: bool = False) -> None:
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
        self, url: str, model: str, key: str, *, key_variable: str, timeout: float, retries: int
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
        path = (
            base or ("/v1" if endpoint == "/systemone" else "")
        ) + endpoint  # Its SDK takes a bare host.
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

    def check_reach(self, error: web.NoReply, *, is_last: bool) -> None:
        self.lost += error.is_unreachable and is_last
        if error.is_unreachable and (not self.has_answered or self.lost >= LOST_ROWS):
            raise InputError(
                f"{web.public(self.url)}: {error}; check the address, and that the server runs"
            )

    def failure_of(self, error: ServerError) -> Failed:
        """One row's failure. It stops the run where every other row would fail in the same way."""
        opening = "unreadable reply" if error.status == 200 else f"HTTP {error.status}"
        reason, for_tools = f"{opening}: {error.said}", remedy_for_tools(error)
        if remedy := (for_tools if self.has_one_catalog else "") or (
            not for_tools and remedy_for_all(error, self.has_answered, self.key_variable)
        ):
            raise InputError(f"{web.public(self.url)}: {reason}; {remedy}")
        is_about_input = error.is_moderated or error.status in (400, 413, 422, 500)
        return Failed(
            f"{reason}; {for_tools}" if for_tools else reason, is_about_input=is_about_input
        )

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
