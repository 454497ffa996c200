"""The checks of each tool by itself: its description, its schema, and a skill's own rules."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from cli import brief
from runfiles import Json
from tool_lab.clients.completions import ALLOWED
from tool_lab.core.masking import masked
from tool_lab.core.tools import is_unmarked
from tool_lab.core.types import Catalog, Skill, Tool
from tool_lab.formats.schemas import (
    ALTERNATIVES,
    NAMED,
    NESTED,
    TYPES,
    json_schema,
    listed,
    referred,
    simplified,
)
from tool_lab.formats.values import at
from tool_lab.linting.findings import Finding
from tool_lab.routers.leaks import UNSPACED_RUN
from tool_lab.routers.subword import spelled_words

PLACEHOLDER = re.compile(
    r"\W*(?:(?:TODO|FIXME|TBD|XXX|WIP)\b.*|(?i:lorem ipsum.*|(?:todo|fixme|tbd):.*"
    r"|(?:todo|fixme|tbd|wip|x+|n/?a|none|null|undefined|test|foo|placeholder|coming soon|описание"
    r"|(?:(?:add|insert|write|replace with|enter) )?(?:(?:an?|the|your|no|short) )*"
    r"(?:(?:tool|skill|function) )?(?:description|docstring|summary)"
    r"(?: (?:here|goes here|provided|available|of (?:the|this|your) (?:tool|skill).*))?)[\W_]*))",
    re.S,
)
FILLERS = set(spelled_words("a an the this that tool skill function command use call run to for"))
LONGEST_SKILL_NAME, LONGEST_SKILL_DESCRIPTION = 64, 1024
LISTING_ROOM = 8000  # characters, where the client does not know the model's context window


def only_repeats_name(tool: Tool) -> bool:
    """
    >>> [only_repeats_name(Tool("getLogs", text)) for text in ("Gets the log.", "Get old logs")]
    [True, False]
    """
    if len(tool.description) > 2 * len(tool.name) + 40:
        return False
    named = {word.removesuffix("s") for word in spelled_words(tool.name)}
    said = {
        word.removesuffix("s") for word in spelled_words(tool.description) if word not in FILLERS
    }
    return said <= named and not re.search(UNSPACED_RUN, tool.description.replace(tool.name, ""))


def description_fault(tool: Tool) -> str:
    if not any(map(str.isalnum, tool.description)):
        return "no_description"
    if PLACEHOLDER.fullmatch(tool.description.replace("_", " ")):
        return "placeholder_description"
    return "name_as_description" if only_repeats_name(tool) else ""


def undescribed_arguments(schema: Json) -> list[str]:
    required, known = schema.get("required"), schema.get("properties")
    if not isinstance(required, list) or not isinstance(known, dict):
        return []
    return [
        name
        for name, part in known.items()
        if name in required and not str(simplified(part, schema).get("description") or "").strip()
    ]


def part_faults(part: Any, root: Json, place: str) -> Iterator[str]:
    if not isinstance(part, dict):
        if not isinstance(part, bool):
            yield f"{place} is no schema"
        return
    kinds = listed(part.get("type", []))
    if unknown := [kind for kind in kinds if not isinstance(kind, str) or kind not in TYPES]:
        yield f"{place} has the unknown type {brief(unknown[0])}"
    if "array" in kinds and "items" not in part:
        yield f"{place} is an array with no 'items'"
    if "$ref" in part and referred(part, root) is None:
        yield f"{place} refers to {brief(part['$ref'])}, which is not there"
    for key in ("required", "enum"):
        if not isinstance(part.get(key, []), list):
            yield f"{key!r} of {place} is no list"
    required = part.get("required") if "properties" in part else None
    for name in required if isinstance(required, list) else ():
        if at(part, "properties", str(name)) is None:
            yield f"{place} requires {brief(name)}, which is not among its properties"
    for key, value in part.items():
        if key in NESTED:
            for inner in listed(value):
                yield from part_faults(inner, root, place)
        elif key in NAMED and isinstance(value, dict):
            for name, inner in value.items():
                yield from part_faults(inner, root, brief(name))
        elif key in NAMED:
            yield f"{key!r} of {place} is no object"


def schema_faults(tool: Tool) -> list[str]:
    """What MCP's own SDK, or a well-known provider, turns down."""
    if tool.parameters is None or not (tool.parameters or tool.is_mcp):
        return []
    # Outside MCP, a catalog may have its own provider's names for the types.
    schema = tool.parameters if tool.is_mcp else json_schema(tool.parameters)
    faults = [] if schema.get("type") == "object" else ["its type is not 'object'"]
    faults += [f"it has {key} at the top level" for key in ALTERNATIVES if key in schema]
    return [*faults, *part_faults(schema, schema, "the schema")]


def skill_faults(skill: Skill | None) -> list[str]:
    """By the specification at agentskills.io."""
    if not skill or skill.kind != "skill":
        return []
    name, faults = skill.name, []
    is_plain = name == name.lower() and all(word.isalnum() for word in name.split("-"))
    if not name:
        faults.append("it has no name")
    elif not is_plain or len(name) > LONGEST_SKILL_NAME:
        faults.append(
            f"its name is not up to {LONGEST_SKILL_NAME} lowercase letters and digits, with "
            "single hyphens between"
        )
    if name and name != skill.folder:
        faults.append(f"its name {brief(name)} is not that of its folder")
    if not skill.description:
        faults.append("it has no description")
    elif len(skill.description) > LONGEST_SKILL_DESCRIPTION:
        size = f"{len(skill.description):,} characters, over {LONGEST_SKILL_DESCRIPTION:,}"
        faults.append(f"its description has {size}")
    return faults


def listing_findings(tools: Sequence[Tool], catalogs: Sequence[Catalog]) -> Iterator[Finding]:
    def size(catalog: Catalog) -> int:
        skills = (tool for tool in catalog.tools.values() if tool.skill)
        return sum(len(f"- {skill.name}: {skill.description}\n") for skill in skills)

    if (longest := max(map(size, catalogs), default=0)) > LISTING_ROOM:
        fault = (
            f"together they take {longest:,} characters, and {LISTING_ROOM:,} may be all the room"
        )
        yield {"kind": "long_listing", "tools": [], "faults": [fault]}
    for tool in tools:
        if tool.skill and tool.skill.is_cut:
            fault = f"only its first {len(tool.description):,} characters are listed"
            yield {"kind": "long_listing", "tools": [tool.name], "faults": [fault]}


def definition_findings(tools: Sequence[Tool]) -> Iterator[Finding]:
    named: dict[str, list[str]] = {}
    for tool in tools:
        kinds = [description_fault(tool)]
        if not tool.skill and not ALLOWED.fullmatch(tool.name):  # A skill's name is an argument.
            kinds.append("invalid_name")
        if tool.is_mcp and is_unmarked(tool):
            kinds.append("no_annotations")
        for kind in filter(None, kinds):
            named.setdefault(kind, []).append(tool.name)
        for kind, faults in {
            "undescribed_argument": undescribed_arguments(tool.parameters or {}),
            "invalid_schema": schema_faults(tool),
            "invalid_skill": skill_faults(tool.skill),
        }.items():
            if faults:
                yield {"kind": kind, "tools": [tool.name], "faults": list(map(masked, faults))}
    for kind, names in named.items():
        yield {"kind": kind, "tools": names}
