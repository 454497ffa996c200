"""Permission rules in Claude Code's form. `Permissions.ruling` alone says what becomes of a call.

A client matches names exactly, and so do we for `allow`. A rule under `deny` or `ask` is there to
protect, so it also holds for a tool that it only may mean: in another letter case, with other
separators, with no server, or with a pattern for the arguments.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate
from typing import Literal, NamedTuple

from tool_lab.core.masking import masked
from tool_lab.core.tool_names import (
    MCP,
    exact_names,
    has_server,
    loose_names,
    names_a_server,
    server_and_tool,
)
from tool_lab.core.types import Tool

Permission = Literal["denied", "asked", "allowed"]
LISTS: dict[str, Permission] = {"deny": "denied", "ask": "asked", "allow": "allowed"}  # in order
MODES = ("default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")
BUILT_IN_READS = ("Read", "Glob", "Grep", "LS", "NotebookRead")
BUILT_IN_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
DENIED = "Error: the user's rules deny this call, and it was not made."
NOT_APPROVED = "Error: the user did not approve this call, and it was not made."
CASE_NOT_APPROVED = "was not approved, so the right end state is unknown"


class Rule(NamedTuple):
    list: str
    text: str

    def __str__(self) -> str:
        return f"{self.list} {masked(self.text)}"

    @property
    def name(self) -> str:
        return self.text.partition("(")[0].strip()

    @property
    def is_scoped(self) -> bool:
        """Whether it is about some arguments only. `Tool(*)` is about all."""
        return "(" in self.text and not self.text.endswith("(*)")

    @property
    def why_skipped(self) -> str:
        """Why a client passes it over, or ""."""
        if "(" in self.text and names_a_server(self.text):
            return "an MCP rule takes no parentheses"
        start = self.name.partition("*")[0]
        is_vague = MCP.startswith(start) or re.fullmatch(f"{MCP}((?!__).)*", start)
        if self.list == "allow" and "*" in self.name and is_vague:
            return "it would allow tools of any server"
        return ""

    @property
    def obstacle(self) -> str:
        """Why it is not applied as it is written, or ""."""
        return self.why_skipped or ("arguments are not matched" if self.is_scoped else "")


class Ruling(NamedTuple):
    permission: Permission  # what we do with a call, and count
    by_client: frozenset[Permission]  # what a client might do, by its arguments or its classifier
    exact_rules: Sequence[Rule]  # those that name the tool as a client does
    loose_rules: Sequence[Rule]  # those that only may mean it

    @property
    def is_sure(self) -> bool:
        return self.by_client == {self.permission}


def plain_spelling(text: str) -> str:
    """In one letter case, with `_` for every separator."""
    return re.sub(r"[^\w*]", "_", unicodedata.normalize("NFKC", text).casefold())


class RuleIndex:
    """Finds the rules whose patterns fit a name, without trying every rule on it."""

    def __init__(self, patterns: Iterable[tuple[str, Rule]]) -> None:
        self.by_name: dict[str, list[Rule]] = {}
        # A pattern with `*` stands under its fixed beginning or, at a negative length, its end.
        self.by_edge: dict[int, dict[str, list[tuple[re.Pattern[str], Rule]]]] = {}
        for pattern, rule in patterns:
            if "*" not in pattern:
                self.by_name.setdefault(pattern, []).append(rule)
                continue
            start, *_, end = pattern.split("*")
            # Most rules begin alike, so an end tells them apart better.
            length, edge = (-len(end), end) if end else (len(start), start)
            compiled = re.compile(translate(re.sub(r"[\[?]", r"[\g<0>]", pattern)))
            self.by_edge.setdefault(length, {}).setdefault(edge, []).append((compiled, rule))

    def fitting(self, names: Iterable[str]) -> Iterator[Rule]:
        for name in names:
            yield from self.by_name.get(name, ())
            for length, patterns in self.by_edge.items():
                edge = name[length:] if length < 0 else name[:length]
                yield from (rule for glob, rule in patterns.get(edge, ()) if glob.match(name))


class Permissions:
    def __init__(self, rules: Sequence[Rule] = (), mode: str = "default", digest: str = "") -> None:
        self.rules, self.mode, self.digest = rules, mode, digest
        self.exact = RuleIndex((rule.name, rule) for rule in rules if not rule.why_skipped)
        plain = [(plain_spelling(rule.name), rule) for rule in rules]
        self.loose = RuleIndex(
            (name if "*" in name else name.replace("_", ""), rule) for name, rule in plain
        )
        self.without_server = RuleIndex(
            (server_and_tool(rule.name)[1] or "*", rule)
            for rule in rules
            if names_a_server(rule.name) and not rule.why_skipped
        )

    def ruling(self, tool: Tool) -> Ruling:
        """What becomes of a call to this tool.

        >>> rules = Permissions([Rule("deny", "Delete(*)"), Rule("allow", "mcp__fs")])
        >>> rules.ruling(Tool("delete", server="fs", is_mcp=True))[:2]
        ('denied', frozenset({'allowed'}))
        """
        exact = set(self.exact.fitting(exact_names(tool)))
        spellings = list(map(plain_spelling, loose_names(tool)))
        loose = set(self.loose.fitting([*spellings, *(n.replace("_", "") for n in spellings)]))
        loose -= exact
        is_served = has_server(tool)
        applied = {rule.list for rule in exact if not rule.is_scoped}
        # We do not match arguments. For a client's own tool that leaves a doubt, but an MCP tool
        # is one that we call ourselves, and so any rule that may mean it holds.
        guards = {rule.list for rule in exact | loose if is_served or not rule.is_scoped}
        doubts = {rule.list for rule in exact if rule.is_scoped}
        if not is_served and not tool.name[:1].isupper():  # A client's own tools have capitals.
            doubts.update(rule.list for rule in self.without_server.fitting([tool.name]))
        by_client = {self.outcome(tool, {*applied, doubt}) for doubt in ("", *doubts)}
        if self.mode == "auto" and not applied and not tool.always_asks:
            by_client.update(LISTS.values())  # Its classifier decides.
        permission = self.outcome(tool, applied | (guards - {"allow"}))
        return Ruling(permission, frozenset(by_client), sorted(exact), sorted(loose))

    def outcome(self, tool: Tool, lists: set[str]) -> Permission:
        """What the mode makes of a tool that has rules in these lists."""
        name = "" if tool.is_mcp else tool.name
        if "deny" in lists or (self.mode == "plan" and name in BUILT_IN_EDITS):
            return "denied"
        is_free = (
            self.mode == "bypassPermissions"
            or name in BUILT_IN_READS
            or (self.mode == "acceptEdits" and name in BUILT_IN_EDITS)
        )
        if ("allow" in lists or is_free) and "ask" not in lists and not tool.always_asks:
            return "allowed"
        return "denied" if self.mode == "dontAsk" else "asked"

    def not_applied(self) -> dict[str, str]:
        return {str(rule): rule.obstacle for rule in self.rules if rule.obstacle}
