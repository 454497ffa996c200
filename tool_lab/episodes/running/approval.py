"""Whether a call may be sent. A model's wish to make it is no permission."""

from __future__ import annotations

import json
import os
import sys
from typing import NamedTuple

from cli import printable
from runfiles import Json
from tool_lab.core.meter import PROMPT
from tool_lab.core.permissions import DENIED, NOT_APPROVED, Permission, Permissions
from tool_lab.core.tool_names import full_name
from tool_lab.core.types import Tool


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def forget_typing() -> None:
    """What was typed before a question is no answer to it."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def person_approves(question: str) -> bool:
    with PROMPT:
        print(f"\n{printable(question)}", file=sys.stderr, flush=True)
        forget_typing()
        print("Allow it? [y/N] ", end="", file=sys.stderr, flush=True)
        # Past Python's buffer, in which a second line would wait for the next question.
        typed = os.read(sys.stdin.fileno(), 4096)
    return typed.strip().lower() in (b"y", b"yes")


class Approver(NamedTuple):
    permissions: Permissions
    answer: str | None  # `yes` or `no` for every question, or None to ask the person

    def permission(self, tool: Tool) -> Permission:
        return self.permissions.ruling(tool).permission

    def refusal(self, tool: Tool, arguments: Json, caller: str) -> str:
        """What the agent is told in place of a result, or "" if the call may be sent."""
        permission = self.permission(tool)
        if permission != "asked":
            return DENIED if permission == "denied" else ""
        if self.answer:
            return "" if self.answer == "yes" else NOT_APPROVED
        call = f"{full_name(tool)} {json.dumps(arguments, ensure_ascii=False)}"
        return "" if person_approves(f"{caller} wants to call {call}") else NOT_APPROVED
