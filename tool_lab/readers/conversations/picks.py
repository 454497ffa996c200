"""Which of a logged reply's calls are picks, and which skills an agent has loaded."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from tool_lab.core.types import Call, Message
from tool_lab.formats.replies import NO_CALL, Reply
from tool_lab.formats.schemas import listed
from tool_lab.formats.values import at

SKILL, UNLISTED = "Skill", "unlisted"
SHELLS = ("exec_command", "shell", "shell_command", "local_shell")  # Codex's
MAY_LOAD = frozenset([SKILL, *SHELLS])
# A command that prints a file, and neither edits it nor sends it elsewhere.
PRINTING = re.compile(
    r"""[\s("']*(?:\w*sh -\w*c ["']?)?"""
    r"(?:cat|sed(?!.* -i)|head|tail|nl|bat|less|more|type|Get-Content)\s(?!.*(?<!2)>)"
)
SKILL_FILE = re.compile(r"""[/\\\s"']([^/\\\s"']+)[/\\]SKILL\.md\b""")
ONLY_IGNORED = "the reply breaks off after calls that are ignored"
Lookup = Callable[[str], Sequence[str]]  # from a name to the catalog's tools that it may mean


def skills_loaded_by(call: Call) -> list[str]:
    """Claude Code has a tool for that. Codex reads the skill's file.

    >>> skills_loaded_by(Call("shell", {"command": ["sh", "-c", "cd x && cat pdf/SKILL.md"]}))
    ['pdf']
    """
    if call.name == SKILL:
        skill = at(call.arguments, "skill") or at(call.arguments, "command")
        return [skill.strip().removeprefix("/")] if isinstance(skill, str) else []
    command = at(call.arguments, "cmd") or at(call.arguments, "command")
    if call.name not in SHELLS or "SKILL.md" not in str(command):
        return []
    steps = re.split(r"[;&|\n]", " ".join(map(str, listed(command))))
    return [name for step in steps if PRINTING.match(step) for name in SKILL_FILE.findall(step)]


def skill_typed_in(request: str) -> list[str]:
    """A slash command loads its skill with no call."""
    return request[1:].split(maxsplit=1)[:1] if request.startswith("/") else []


def skills_loaded_in(messages: Iterable[Message]) -> list[str]:
    calls = (call for message in messages for call in message.calls if call.name in MAY_LOAD)
    return [name for call in calls for name in skills_loaded_by(call)]


def as_picks(call: Call, lookup: Lookup) -> list[Call]:
    """A call that loads skills as a call of each, unless the catalog has only the call's tool."""
    skills = skills_loaded_by(call)
    if call.name == SKILL and not lookup(SKILL):
        return [call._replace(name=name) for name in skills] or [call]
    return [call._replace(name=name) for name in skills if lookup(name)] or [call]


def matches(patterns: Sequence[str], lookup: Lookup, name: str) -> bool:
    known = lookup(name)
    if UNLISTED in patterns and name and not known:
        return True
    return any(
        fnmatchcase(spelling, pattern)
        for spelling in (name, *known)
        for pattern in patterns
        if spelling
    )


def picks_only(
    reply: Reply, lookup: Lookup, is_ignored: Callable[[str], bool], ignored: Counter[str]
) -> Reply:
    """The reply with only the calls that count. The others are counted in `ignored`."""
    messages, has_passed_over = [], False
    for message in reply.messages:
        calls = []
        for made in message.calls:
            for call in as_picks(made, lookup) if made.name in MAY_LOAD else (made,):
                if is_ignored(call.name):
                    ignored[call.name] += 1
                    has_passed_over = True
                else:
                    calls.append(call)
        messages.append(message._replace(calls=tuple(calls)) if message.calls else message)
    is_unfinished = has_passed_over and (
        reply.failure == NO_CALL or not (reply.failure or reply.text)
    )
    return Reply(messages, ONLY_IGNORED if is_unfinished else reply.failure)
