"""Whether a call failed: by its result's own flag or, where there is none, by its words."""

from __future__ import annotations

import re

from runfiles import Json
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.values import at, first_of

FLAGS = ("is_error", "isError", "error")
FAILED = ("error", "failed", "failure", "denied", "declined", "rejected", "cancelled", "canceled")
# A text that is about an error, such as "Error log deleted.", is no error.
OPENING = re.compile(
    r"\s*(?:(?i:(?:mcp |tool )?error)(?:\s*(?:[:!,(\n]|\Z)| [-–] | -?\d| \w+ing\b"
    r"| (?:in|on|at|from|while|when|during|code|occurred)\b)"
    r"|(?i:an error occurred|failed to |permission denied)|\w+(?:Error|Exception)[:(]"
    r"|(?i:(?:the )?tool (?:call|use|execution) (?:was )?(?:denied|rejected|not approved))"
    r"|Traceback \(most|Unknown action|<tool_use_error>"
    r"|Exit code:? [1-9]|(?:[\w ]+: [^\n]*\n){0,3}Process exited with code [1-9])"
)
WRAPPER = re.compile(r"</?tool_response>")
HINTS = ("rror", "alse", "exit_code", "Unknown action")  # With none, it need not be parsed.


def flagged(result: Json) -> bool | None:
    """What a result's own keys say, if they say anything."""
    for key in FLAGS:
        if type(flag := result.get(key)) is bool:
            return flag
    status = result.get("status")
    if result.get("error") or status in FAILED or at(result, "metadata", "exit_code"):
        return True
    if result.get("ok") is False or result.get("success") is False:
        return True
    return False if status == "success" else None


def reads_as_failure(text: str) -> bool:
    """
    >>> texts = "Error: no", '{"ok": false}', "Error log deleted.", "Errors: 0", '{"error": null}'
    >>> [reads_as_failure(text) for text in texts]
    [True, True, False, False, False]
    """
    if "<tool_response>" in text[:100]:
        text = WRAPPER.sub("", text)
    if OPENING.match(text):
        return True
    may_tell = "{" in text[:100] and any(hint in text for hint in HINTS)
    value = cell_value(text.strip()) if may_tell else None
    if not isinstance(value, dict):
        return False
    # Within a tool's own data, a status such as "cancelled" may well be what was asked for.
    while isinstance(value, dict):
        own_keys = {**value, "status": "error" if value.get("status") == "error" else None}
        if (flag := flagged(own_keys)) is not None:
            return flag
        value = first_of(value, "content", "output", "result")
    return isinstance(value, str) and bool(OPENING.match(value))


def has_failed(text: str, *holders: Json) -> bool:
    """`holders` are a result and whatever it stands in, from the inside out."""
    for holder in holders:
        if (flag := flagged(holder)) is not None:
            # A framework that hands an MCP result on as data takes it for a success.
            return flag or ('"isError"' in text and at(cell_value(text), "isError") is True)
    return reads_as_failure(text)
