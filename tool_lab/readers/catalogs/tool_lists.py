"""The tools in parsed JSON, in each provider's shape, and a catalog written in MCP's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cli import InputError, brief, typed, warn
from runfiles import FORMAT, Json, json_bytes, parse_json
from tool_lab.core.masking import masked_data, masked_values
from tool_lab.core.types import ALWAYS_ASKS, Catalog, Skill, Tool
from tool_lab.core.wording import listing
from tool_lab.formats.columns import column_key
from tool_lab.formats.files import scalar, tidy
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.values import at, check_numbers
from tool_lab.readers.catalogs.client_dialects import is_client_configuration

NAME_COLUMNS = ("name", "tool_name", "tool", "skill", "function", "название", "имя", "инструмент")
DESCRIPTION_COLUMNS = ("description", "tool_description", "desc", "описание")
SCHEMAS = ("parameters", "inputschema", "input_schema", "parametersjsonschema")
LISTS = ("tools", "functions", "functionDeclarations", "function_declarations")
TOOL_KEYS = {
    *NAME_COLUMNS,
    *DESCRIPTION_COLUMNS,
    *SCHEMAS,
    "type",
    "title",
    "annotations",
    "server",
}
HOLDERS = ("function", "custom", "toolSpec")  # Each holds one tool.
HOSTED_SERVERS = ("mcp", "mcp_toolset")  # These stand for tools that the file does not list.
SKILL_KEY = "tool-or-none/skill"  # in a tool's `_meta`
LocatedTool = tuple[str, Tool]  # where it stands, and the tool


def only_servers(where: object) -> str:
    listing = typed("tool_lab/catalog", "FILE", "--out", "tools.json")
    return (
        f"{where}: a client's configuration, with servers and no 'description' of any tool; "
        f"nothing is started here, so list their tools first: {listing}"
    )


def is_tool(value: object) -> bool:
    """Whether an object is one tool, and not a {name: description} catalog or a wrapper."""
    if not isinstance(value, dict):
        return False
    if any(at(value, key, "name") for key in HOLDERS) or value.get("type") == "namespace":
        return True
    keys = set(map(column_key, value))
    if "tools" in keys or object_lists(value):
        return False
    if "name" in keys and (keys == {"name"} or keys & {"description", *SCHEMAS}):
        return True
    return is_hosted(value)


def is_hosted(entry: Json) -> bool:
    """Whether an object is a provider's own tool: it has a type, and none of its texts is prose.

    >>> is_hosted({"type": "web_search", "size": "low"}), is_hosted({"type": "Type a text"})
    (True, False)
    """
    if not isinstance(kind := entry.get("type"), str) or not re.fullmatch(r"[a-z0-9_]+", kind):
        return list(entry.values()) == [{}] and not entry.keys() & {*LISTS, "result", "toolConfig"}
    has_prose = any(isinstance(value, str) and " " in value for value in entry.values())
    is_named = "_" in kind or "name" in entry or len(entry) == 1
    return kind in HOSTED_SERVERS or (is_named and not has_prose)


def object_lists(wrapper: Json) -> list[str]:
    return [
        key
        for key, value in wrapper.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
        if column_key(key) not in (*SCHEMAS, "icons", "examples", "input_examples", "arguments")
    ]


def json_tools(value: Any, where: str, server: str = "") -> Iterator[LocatedTool]:
    if isinstance(value, list):
        for number, entry in enumerate(value, 1):
            yield from listed_tools(entry, f"{where}, tool {number}", server)
    elif not isinstance(value, dict):
        raise InputError(f"{where}: tools must be a list or an object, not {brief(value)}")
    elif is_client_configuration(value):
        raise InputError(only_servers(where))
    elif is_tool(value):
        yield from listed_tools(value, where, server)
    elif (inner := wrapped(value, where)) is not None:
        yield from json_tools(inner, where, server)
    else:
        yield from mapped_tools(value, where, server)


def wrapped(value: Json, where: str) -> Any:
    """What holds the tools inside a wrapper. None if the object is a {name: description} map."""
    for key in (*LISTS, "toolConfig", "result", "body", "params"):
        inner = value.get(key)
        if isinstance(inner, list) and key in LISTS:
            return inner
        is_one_entry = isinstance(at(inner, "description"), str) and not at(inner, "tools")
        if isinstance(inner, dict) and not is_one_entry and (key in LISTS or "tools" in inner):
            return inner
    holders = object_lists(value) or [key for key in value if at(value, key, "tools")]
    if len(holders) > 1:
        raise InputError(
            f"{where}: the tools could be under {listing(holders)}; keep one, or save each "
            "in a file of its own and give each a --catalog NAME=PATH"
        )
    if holders:
        return value[holders[0]]
    maps = [key for key, inner in value.items() if isinstance(inner, dict)]
    if len(maps) == 1 and value[maps[0]] and not has_tool_keys(value[maps[0]]):
        return value[maps[0]]  # As in {"version": "2", "skills": {"mail": "Send mail"}}.
    return None


def has_tool_keys(entry: Json) -> bool:
    return not {"description", "title", *SCHEMAS}.isdisjoint(map(column_key, entry))


def mapped_tools(value: Json, where: str, server: str) -> Iterator[LocatedTool]:
    for name, entry in value.items():
        if name.startswith(("$", "//")) or name == "_comment":
            continue
        if isinstance(entry, str) and tidy(name):  # By far the commonest, and catalogs are long.
            yield where, Tool(tidy(name), entry, server=server)
            continue
        if isinstance(entry, dict) and entry and not has_tool_keys(entry):
            raise InputError(f"{where}: {brief(name)} holds an object with no 'description'")
        fields = entry if isinstance(entry, dict) else {"description": entry}
        yield where, tool_of({**fields, "name": name}, where, server)


def listed_tools(entry: Any, where: str, server: str) -> Iterator[LocatedTool]:
    if isinstance(entry, str) and entry.lstrip().startswith("{"):  # a tool as JSON text
        parsed = cell_value(entry.strip())
        entry = parsed if isinstance(parsed, dict) else parse_json(entry, where)
    if not isinstance(entry, dict):
        yield where, tool_of({"name": entry}, where, server)
        return
    kind = entry.get("type")
    if key := next((key for key in LISTS if isinstance(entry.get(key), list)), None):
        name = entry.get("name") or entry.get("server")  # A namespace, or one server's list.
        yield from json_tools(entry[key], where, name if isinstance(name, str) else server)
    elif kind in HOSTED_SERVERS or entry.keys() == {"cachePoint"}:
        return
    elif "jsonrpc" in entry:
        yield from json_tools(at(entry, "result", "tools") or [], where, server)
    elif list(entry.values()) == [{}]:  # Gemini's own tools, such as {"googleSearch": {}}.
        yield where, tool_of({"name": next(iter(entry))}, where, server)
    else:
        inner = next((entry[key] for key in HOLDERS if isinstance(entry.get(key), dict)), entry)
        yield where, tool_of(inner, where, server)


def tool_of(entry: Json, where: str, server: str = "") -> Tool:
    fields = {normal: entry[key] for key in entry if (normal := column_key(key)) in TOOL_KEYS}
    name = next((fields[key] for key in NAME_COLUMNS if key in fields), None)
    if name is None and fields.get("type") not in (None, "function", "custom"):
        name = fields["type"]  # A provider's built-in tool, such as {"type": "web_search"}.
    if name is None:
        raise InputError(f"{where}: the tool has no 'name'; give it one")
    if not (name := scalar(name, where, "a tool's name")):
        raise InputError(f"{where}: a tool's name is empty; fill it in")
    text = next((fields[key] for key in DESCRIPTION_COLUMNS if key in fields), None)
    if text is not None and not isinstance(text, str):
        raise InputError(f"{where}: the description of {brief(name)} must be text")
    title = fields.get("title") or at(fields, "annotations", "title")
    schema = cell_value(next((fields[key] for key in SCHEMAS if key in fields), None))
    schema = at(schema, "json") or schema  # Bedrock wraps it once more.
    hints, origin = cell_value(fields.get("annotations")), fields.get("server")
    meta = entry.get("_meta") or entry.get("meta")
    return Tool(
        name=name,
        description=text or (title if isinstance(title, str) else ""),
        parameters=schema if isinstance(schema, dict) else None,
        annotations=hints if isinstance(hints, dict) else None,
        server=origin if isinstance(origin, str) and origin else server,
        is_mcp="inputSchema" in entry and not at(entry, "inputSchema", "json"),
        always_asks=at(meta, ALWAYS_ASKS) is True,
        skill=skill_in(at(meta, SKILL_KEY)),
    )


def skill_in(facts: object) -> Skill | None:
    """What `tool_json` wrote of a skill."""
    if not isinstance(facts, dict):
        return None
    fields = Skill._field_defaults.items()
    return Skill(
        *(facts[key] if type(facts.get(key)) is type(usual) else usual for key, usual in fields)
    )


def with_instructions(tools: Iterable[LocatedTool], by_server: object) -> list[LocatedTool]:
    return [
        (where, tool._replace(instructions=text if isinstance(text, str) else ""))
        for where, tool in tools
        for text in [at(by_server, tool.server)]
    ]


KEYS = ("name", "description", "inputSchema", "annotations", "server")  # a Tool's fields
FREE_TEXTS = ("description", "title", "default", "examples")


def with_masked_texts(value: Any) -> Any:
    """A tool or its schema with no known secret in its prose. The names in it must stay."""
    if isinstance(value, list):
        return list(map(with_masked_texts, value))
    if not isinstance(value, dict):
        return value
    return {
        key: masked_data(item, masked_values)
        if key in FREE_TEXTS and not isinstance(item, dict)
        else with_masked_texts(item)
        for key, item in value.items()
    }


def tool_json(tool: Tool) -> Json:
    fields: Json = {key: value for key, value in zip(KEYS, tool) if value not in (None, "")}
    if tool.always_asks:
        fields["_meta"] = {ALWAYS_ASKS: True}
    if tool.skill:
        fields.setdefault("_meta", {})[SKILL_KEY] = tool.skill._asdict()
    check_numbers(fields, f"the tool {brief(tool.name)}")
    written: Json = with_masked_texts(fields)
    if written != fields:
        warn(f"the texts of {brief(tool.name)} hold a secret's value, which is masked", "note")
    return written


def catalog_bytes(
    catalog: Catalog, digests: Sequence[str], failed: Sequence[str]
) -> Iterator[bytes]:
    inputs = {f"source:{number}": digest for number, digest in enumerate(digests, 1)}
    content: Json = {"format": FORMAT, "stage": "catalog", "inputs": inputs}
    if failed:
        content["missing_servers"] = list(failed)
    if instructions := catalog.instructions():
        content["instructions"] = masked_data(instructions, masked_values)
    return json_bytes({**content, "tools": list(map(tool_json, catalog.tools.values()))})
