"""LangChain's messages, as `messages_to_dict`, `dumpd` or `model_dump` saves them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from runfiles import Json
from tool_lab.formats.values import at, objects
from tool_lab.readers.conversations.kinds import MessageFormat, result_for

ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool"}


def kind_and_fields(item: Json) -> tuple[str, Json]:
    if item.get("lc") and isinstance(item.get("kwargs"), dict) and isinstance(item.get("id"), list):
        name, fields = str(at(item["id"], len(item["id"]) - 1)), item["kwargs"]
    else:
        name, fields = str(item.get("type")), item["data"] if is_wrapped(item) else item
    return name.removesuffix("Chunk").removesuffix("Message").lower(), fields


def is_wrapped(item: Json) -> bool:
    return isinstance(item.get("data"), dict) and "content" in item["data"]


def claims(item: Json) -> bool:
    return "role" not in item and kind_and_fields(item)[0] in (*ROLES, "chat")


def rewrite(items: Sequence[Json]) -> Iterator[Json]:
    for item in items:
        kind, fields = kind_and_fields(item)
        if not claims(item):
            yield item
            continue
        message = {key: value for key, value in fields.items() if key not in ("type", "id")}
        message["role"] = ROLES.get(kind, fields.get("role"))
        # A call whose arguments were no JSON was never run, so it stands as one that was refused.
        invalid = objects(message.pop("invalid_tool_calls", None))
        if invalid:
            message["tool_calls"] = [*objects(fields.get("tool_calls")), *invalid]
        yield message
        for call in invalid:
            error = call.get("error") or "(its arguments could not be read)"
            yield result_for(call.get("id"), error, is_error=True)


FORMAT = MessageFormat(claims, rewrite)
