"""Which of a logged reply's calls are picks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from tool_lab.core.types import Call
from tool_lab.formats.replies import NO_CALL, Reply
from tool_lab.formats.values import at

SKILL, UNLISTED = "Skill", "unlisted"
ONLY_IGNORED = "the reply breaks off after calls that are ignored"
Lookup = Callable[[str], Sequence[str]]  # from a name to the catalog's tools that it may mean


def as_pick(call: Call, lookup: Lookup) -> Call:
    """A call of the tool Skill as one of its skill, unless only that tool is in the catalog."""
    skill = (
        at(call.arguments, "skill") or at(call.arguments, "command") if call.name == SKILL else None
    )
    if not isinstance(skill, str):
        return call
    name = skill.strip().removeprefix("/")
    known = next(filter(lookup, [name, name.rpartition(":")[2]]), None)  # as in plugin:skill
    return call if not known and lookup(SKILL) else call._replace(name=known or name)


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
            call = as_pick(made, lookup) if made.name == SKILL else made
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
