"""What a model server's error means: one row's failure, a passing one, or one for every row."""

from __future__ import annotations

import email.utils
import json
import math
import re
import time
from email.message import Message
from typing import Any, NamedTuple

from cli import InputError
from runfiles import parse_json
from tool_lab.core.masking import MASK, masked
from tool_lab.formats.values import at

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
