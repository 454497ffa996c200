"""ShareGPT's turns and Hermes' tags, rewritten as ordinary messages and tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from runfiles import Json
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.values import first_of, objects

SPEAKERS = {
    **dict.fromkeys(["gpt", "chatgpt", "bard", "bing"], "assistant"),
    **dict.fromkeys(["observation", "function_response", "function-response"], "tool"),
}
CALL_TAG = re.compile(r"<(tool_?call)>(.*?)(?:</\1>|\Z)", re.S | re.I)
THINKING = re.compile(r"<(think|scratch_?pad)>.*?(?:</\1>|\Z)", re.S)


def is_turn(item: Json) -> bool:
    return "from" in item and "value" in item and "role" not in item


def calls_in(text: object) -> list[Any]:
    """The calls in a JSON or Python text. Anything else stays, as a call with no name."""
    if isinstance(text, str):  # Hermes' own data has some line breaks spelled out.
        text = text.strip().removeprefix("\\n").removesuffix("\\n").strip()
    value = cell_value(text)
    return value if isinstance(value, list) and value else [value]


def with_tagged_calls(message: Json) -> Json:
    """An assistant's message with the calls that its text wraps in <tool_call>."""
    text = message.get("content")
    if not isinstance(text, str) or message.get("tool_calls"):
        return message
    said = THINKING.sub("", text)
    calls = [call for _, inner in CALL_TAG.findall(said) for call in calls_in(inner)]
    return {**message, "content": CALL_TAG.sub("", said).strip(), "tool_calls": calls}


def as_message(item: Json) -> Json:
    """A turn of ShareGPT, or a message of a log in Hermes' style, as a chat message."""
    speaker = str(first_of(item, "role", "from") or "").strip().casefold()
    rest = {key: value for key, value in item.items() if key not in ("from", "value")}
    text = first_of(item, "value", "content")
    if speaker in ("function_call", "function-call"):
        said = THINKING.sub("", text) if isinstance(text, str) else text
        return {"role": "assistant", "tool_calls": calls_in(said)}
    role = SPEAKERS.get(speaker, speaker)
    if isinstance(text, str) and text.lstrip().startswith("<tool_response>"):
        role = "tool"  # Some templates give a result as the user's turn.
    message = {**rest, "role": role, "content": text}
    return with_tagged_calls(message) if role == "assistant" else message


def tagged_tools(items: list[Json]) -> list[Json]:
    """The tools inside <tools> in the system turn, whose instructions have empty tags as well."""
    texts = [
        first_of(item, "value", "content")
        for item in items[:1]
        if first_of(item, "role", "from") == "system"
    ]
    for block in (block for text in texts if isinstance(text, str) for block in blocks(text)):
        whole = calls_in(block)
        if tools := objects(whole) or objects(
            [cell_value(line.strip(" ,")) for line in block.split("\n")]
        ):
            return tools
    return []


def blocks(text: str) -> Iterator[str]:
    for piece in text.split("</tools>")[:-1]:
        if "<tools>" in piece:
            yield piece.rpartition("<tools>")[2]
