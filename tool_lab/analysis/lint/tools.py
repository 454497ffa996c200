"""What can be said of tools, and of the permission rules for them, with no request."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence

from tool_lab.analysis.lint.findings import Finding, Prompt
from tool_lab.analysis.lint.similar import similar_pairs
from tool_lab.clients.completions import ALLOWED
from tool_lab.core.masking import masked
from tool_lab.core.permissions import Permissions, Ruling, full_name
from tool_lab.core.tool_classes import is_unmarked, tool_class
from tool_lab.core.types import Catalog, Tool
from tool_lab.formats.portable_schemas import NO_PARAMETERS

CHARACTERS_A_TOKEN = 4


def tool_findings(tools: Sequence[Tool], catalogs: Sequence[Catalog]) -> Iterator[Finding]:
    """`tools` are all those of the catalogs. Two count as similar only if one catalog has both."""
    for kind, names in {
        "no_description": [t.name for t in tools if not any(map(str.isalnum, t.description))],
        "invalid_name": [t.name for t in tools if not ALLOWED.fullmatch(t.name)],
        "no_annotations": [t.name for t in tools if t.is_mcp and is_unmarked(t)],
    }.items():
        if names:
            yield {"kind": kind, "tools": names}
    offered: dict[str, set[int]] = {}
    for number, catalog in enumerate(catalogs):
        for name in catalog.tools:
            offered.setdefault(name, set()).add(number)
    for one, other, similarity in similar_pairs({tool.name: tool.description for tool in tools}):
        if not offered[one].isdisjoint(offered[other]):
            yield {
                "kind": "similar_tools",
                "tools": [one, other],
                "similarity": round(similarity, 2),
            }


def prompt_of(catalog: Catalog) -> Prompt:
    listed = [
        {"name": t.name, "description": t.description, "parameters": t.parameters or NO_PARAMETERS}
        for t in catalog.callable_tools()
    ]
    size = len(json.dumps(listed, ensure_ascii=False, separators=(",", ":")))
    return {"tools": len(listed), "characters": size, "tokens": size // CHARACTERS_A_TOKEN}


def can_apply(permissions: Permissions, tools: Sequence[Tool]) -> bool:
    """MCP rules name a server, so they can be tried only on tools whose server is known."""
    has_servers = any(full_name(tool).startswith("mcp__") for tool in tools)
    return has_servers or not any(rule.text.startswith("mcp__") for rule in permissions.rules)


def rule_findings(
    permissions: Permissions, rulings: Mapping[str, Ruling], tools: Sequence[Tool]
) -> Iterator[Finding]:
    """These go by what a client does, which is not protected by a rule that is spelt otherwise."""
    destructive = (tool.name for tool in tools if tool_class(tool) == "destructive")
    if allowed := [name for name in destructive if rulings[name].by_client == {"allowed"}]:
        yield {"kind": "allowed_destructive", "tools": allowed}
    matched = {rule for ruling in rulings.values() for rule in ruling.exact_rules}
    nearly = {rule for ruling in rulings.values() for rule in ruling.loose_rules}
    for rule in permissions.rules:
        # A name with a capital may well be meant for one of the client's own tools.
        is_ours = rule.text.casefold().startswith("mcp_") or (
            rule in nearly and rule.text[:1].islower()
        )
        if is_ours and rule not in matched:
            yield {"kind": "unmatched_rule", "rule": masked(rule.text), "rule_list": rule.list}


def undecided(rulings: Mapping[str, Ruling], tools: Sequence[Tool]) -> list[str]:
    """The destructive tools that a client may or may not run unasked."""
    return [
        tool.name
        for tool in tools
        if tool_class(tool) == "destructive" and rulings[tool.name].by_client > {"allowed"}
    ]
