"""Pydantic AI's messages, as `all_messages_json` saves them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from runfiles import Json
from tool_lab.core.tool_names import mcp_name
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import result_text
from tool_lab.formats.values import at, objects
from tool_lab.readers.conversations.kinds import MessageFormat

ROLES = {"system-prompt": "system", "user-prompt": "user"}
HOSTED = "mcp_server:"  # before the name of a server that the model's provider calls


def is_output_tool(name: object) -> bool:
    return f"{name}_".startswith("final_result_")


def claims(item: Json) -> bool:
    return item.get("kind") in ("request", "response") and isinstance(item.get("parts"), list)


def part_of(part: Json) -> Json:
    """A part of a reply, or a result. One of a kind that we do not know keeps that as its type."""
    kind = str(part.get("part_kind")).removeprefix("builtin-")
    if kind == "tool-return" or (kind == "retry-prompt" and part.get("tool_name")):
        result = {"type": "tool_result", "tool_call_id": part.get("tool_call_id")}
        result["content"] = part.get("content")
        if kind == "retry-prompt" or "outcome" in part:  # Earlier versions have no outcome.
            result["is_error"] = part.get("outcome") != "success"
        return result
    given = cell_value(part.get("args"))
    if str(part.get("tool_name")).startswith(HOSTED) and at(given, "action") == "call_tool":
        name = mcp_name(part["tool_name"].removeprefix(HOSTED), str(given.get("tool_name")))
        return {**part, "type": kind, "tool_name": name, "args": given.get("tool_args")}
    return {**part, "type": kind}


def without_output_tools(parts: Sequence[Json]) -> Iterator[Json]:
    """A structured reply is written as a call, with a result. To us it is the reply's text."""
    for part in parts:
        if not is_output_tool(part.get("tool_name")):
            yield part
        elif part.get("part_kind") == "tool-call":
            yield {"part_kind": "text", "content": result_text(part.get("args"))}


def rewrite(items: Sequence[Json]) -> Iterator[Json]:
    if items[0].get("instructions"):
        yield {"role": "system", "content": items[0]["instructions"]}
    for item in items:
        parts = list(without_output_tools(objects(item.get("parts"))))
        if not claims(item):
            yield item
        elif item["kind"] == "response":
            content = list(map(part_of, parts))
            yield {
                "role": "assistant",
                "content": content,
                "finish_reason": item.get("finish_reason"),
            }
        else:
            for part in parts:
                if role := ROLES.get(str(part.get("part_kind"))):
                    yield {"role": role, "content": part.get("content")}
                # With no tool, it is the library that asks the model again, and not the user.
                elif part.get("part_kind") != "retry-prompt" or part.get("tool_name"):
                    yield {"role": "user", "content": [part_of(part)]}


FORMAT = MessageFormat(claims, rewrite)
