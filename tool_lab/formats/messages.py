"""Each provider's messages as the one `Message` and `Call`, and those back in OpenAI's form."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import count

from cli import InputError, brief
from runfiles import Json, parse_json
from tool_lab.core.tool_names import MCP, mcp_name
from tool_lab.core.types import Call, Message
from tool_lab.formats.columns import words_of
from tool_lab.formats.failures import has_failed
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.values import first_of

ROLES = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "ai", "model"], "assistant"),
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["tool", "function", "ipython"], "tool"),
}
# What each type of part or item is to us. An aside neither calls a tool nor answers the user.
KINDS = {
    "text": "text|input_text|output_text",
    "call": "(function|tool|custom_tool|mcp)_call|(server_|mcp_)?tool_use|tool_invocation"
    "|mcp_approval_request",
    "own call": r"\w+_call",  # a provider's own tool, such as web_search_call
    "result": r"(\w+_)?tool_result|\w+_call_(output|response)|function_response",
    "aside": r"(redacted_)?thinking|reasoning(_\w+)?|thought|step_start|source(_\w+)?|cache_point"
    "|mcp_list_tools|mcp_approval_response|tool_search_output|item_reference|compaction"
    "|ghost_snapshot|additional_tools",
}
NAME_KEYS = ("functionName", "function_name", "name", "tool", "tool_name", "toolName", "function")
ID_KEYS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId")
RESULT_KEYS = ("content", "output", "response", "result", "tool_result")
# A part of the user's that is none of these, and no text, might be a result that we cannot read.
MEDIA = re.compile("image|audio|video|file|doc|data|blob|uri|url|binary|guard|search|upload", re.I)
LENIENT = json.JSONDecoder()  # A model may write NaN, or a key twice.
MAY_STAY_TEXT = contextlib.suppress(InputError)
DECLINED = "the model declined"
CALL_WORDS = {"call", "calls", "use", "uses", "invocation", "invocations"}
REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.S)


@lru_cache(maxsize=256)
def kind_of_type(name: str) -> str:
    """
    >>> [kind_of_type(name) for name in ("tool-call", "toolUse", "web_search_call", "action_v9")]
    ['call', 'call', 'own call', '']
    """
    plain = "_".join(words_of(name[:100]))
    return next((kind for kind, types in KINDS.items() if re.fullmatch(types, plain)), "")


def type_of(part: Json) -> str:
    """A part's type. Gemini and Bedrock give none, and have it as a key."""
    if part.get("type"):
        return str(part["type"])
    if part.get("thought") is True:
        return "thought"
    filled = [key for key, value in part.items() if value is not None]
    filled.sort(key=lambda key: kind_of_type(key) != "call")
    return next(filter(kind_of_type, filled), "text" if "value" in part else ", ".join(filled))


def call_of(item: Json) -> Call:
    """A call of any provider, with "" for no name. A namespace goes before it, as in a catalog.

    >>> call_of({"id": "c1", "function": {"name": "mail", "arguments": '{"to": "x"}'}})[:3]
    ('mail', {'to': 'x'}, 'c1')
    """
    for key in call_keys(*item):
        if isinstance(item[key], dict):
            item = item[key]
            break
    inner = item
    for holder in (item.get("custom"), item.get("function")):
        if isinstance(holder, dict) and isinstance(holder.get("name"), str):
            inner = holder
    name = first_of(inner, *NAME_KEYS)
    name = name if isinstance(name, str) else ""
    if name and isinstance(item.get("namespace"), str):
        name = mcp_name(item["namespace"].removeprefix(MCP).strip("_"), name)
    arguments = first_of(inner, "arguments", "input", "args", "parameters")
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        with MAY_STAY_TEXT:
            arguments = parse_json(arguments, "", LENIENT)
    call_id = first_of(item, *ID_KEYS, "id")
    return Call(name, arguments, str(call_id or ""))


def is_call_key(key: str) -> bool:
    """Whether a key is `tool_calls` in any spelling, such as toolCalls or function_call."""
    words = words_of(key[:100])
    return len(words) > 1 and words[-2] in ("tool", "function") and words[-1] in CALL_WORDS


@lru_cache(maxsize=256)
def call_keys(*keys: str) -> list[str]:
    return list(filter(is_call_key, keys))


def listed_calls(item: Json) -> list[Call]:
    """The calls that a message lists beside its content. One that cannot be read has no name."""
    extra = item.get("additional_kwargs")
    for holder in (item, extra) if isinstance(extra, dict) else (item,):
        for key in call_keys(*holder):
            value = cell_value(holder[key].strip() if isinstance(holder[key], str) else holder[key])
            if value and value not in ("null", "None", "none", "auto"):
                listed = map(cell_value, value if isinstance(value, list) else [value])
                return [call_of(call) if isinstance(call, dict) else Call("") for call in listed]
    return []


def parts_of(content: object) -> list[Json]:
    """A message's content as a list of parts, whichever way it was written."""
    if isinstance(content, list):
        return list(map(as_part, content))
    return [] if content is None else [as_part(content)]


def as_part(part: object) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return part if isinstance(part, dict) else {"type": type(part).__name__}


def text_of(part: Json) -> str:
    text = part["text"] if part.get("text") else first_of(part, "value", "content")
    text = text.get("value") if isinstance(text, dict) else text
    return text if isinstance(text, str) else ""


def texts_in(parts: list[Json]) -> list[str]:
    return [text_of(part) for part in parts if kind_of_type(type_of(part)) == "text"]


def result_text(content: object) -> str:
    """A result's texts, or its data as JSON."""
    if isinstance(content, str):
        return content
    parts = parts_of(content)
    if texts := texts_in(parts):
        return "\n".join(texts)
    if content is None or (
        isinstance(content, list) and all(MEDIA.search(type_of(p)) for p in parts)
    ):
        return ""
    return json.dumps(
        parts[0].get("json", content) if len(parts) == 1 else content, ensure_ascii=False
    )


def result_of(item: Json, outer: Json | None = None) -> Message:
    """A result of any provider. `outer` is the tool's message that it is a part of."""
    if "type" not in item and "role" not in item:  # Gemini and Bedrock have it under its type.
        inner = item.get(type_of(item))
        item = inner if isinstance(inner, dict) else item
    content, holders = first_of(item, *RESULT_KEYS), [item, outer] if outer else [item]
    if isinstance(response := item.get("response"), dict) and response.keys() & {"output", "error"}:
        holders.insert(0, {"error": bool(response.get("error"))})  # Gemini's flag
        content = first_of(response, "error", "output")
    call_id = first_of(item, *ID_KEYS) or first_of(outer or {}, *ID_KEYS)
    if not call_id and "role" not in item:
        call_id = item.get("id")
    text = result_text(content)
    return Message("tool", text, call_id=str(call_id or ""), is_error=has_failed(text, *holders))


def tool_messages(item: Json, parts: list[Json]) -> list[Message]:
    """A tool's message is one result, or has a part for each."""
    if isinstance(item.get("content"), str):
        return [result_of(item)]
    results = [part for part in parts if kind_of_type(type_of(part)) == "result"]
    return [result_of(part, item) for part in results] or [result_of(item)]


def assistant_message(item: Json, parts: list[Json]) -> Message:
    texts, calls, unread = [], [], ""
    if item.get("status") in ("incomplete", "in_progress", "failed"):
        unread = f"the message is {item['status']}"
    elif item.get("refusal"):
        unread = f"{DECLINED}: {brief(item['refusal'])}"
    for part in parts:
        kind = kind_of_type(name := type_of(part))
        if kind == "text":
            texts.append(text_of(part))
        elif kind == "call":
            calls.append(call_of(part))
        elif kind == "own call":
            call = call_of(part)
            calls.append(call._replace(name=call.name or name.removesuffix("_call")))
        elif not kind:
            unread = unread or f"a part of the unknown type {brief(name)}"
    text = "\n".join(texts)
    return Message("assistant", text, tuple(calls or listed_calls(item)), unread=unread)


def role_of(item: Json, where: str) -> str:
    """A message's role, or "" for an item of the Responses API."""
    if not (written := item.get("role")):
        return ROLES.get(str(item.get("type")), "")
    if not (role := ROLES.get(name := str(written)) or ROLES.get(name.strip().casefold())):
        # The turn could hold the request or the pick, so it is not passed over.
        raise InputError(
            f"{where}: a message has the role {brief(written)}; write user or assistant"
        )
    return role


def messages_of(item: Json, where: str) -> list[Message]:
    """What one message, or one item of the Responses API, holds."""
    role, parts = role_of(item, where), parts_of(item.get("content"))
    if "parts" in item:  # Where there are both, the content repeats the parts' text.
        others = parts_of(item["parts"])
        parts += [
            p for p in others if not item.get("content") or kind_of_type(type_of(p)) != "text"
        ]
    kind = kind_of_type(type_of(item)) if "type" in item or not role else ""
    if kind == "result":
        return [result_of(item)]
    if role == "tool":
        return tool_messages(item, parts)
    if kind in ("call", "own call") or (not role and kind != "aside"):
        return [assistant_message({}, [item])]
    if role == "assistant":
        return [assistant_message(item, parts)]
    return user_messages(role, parts) if role else []


def user_messages(role: str, parts: list[Json]) -> list[Message]:
    """Anthropic's results and its client's reminders come as the user's, who typed neither."""
    results, texts = [], []
    for part in parts:
        if (kind := kind_of_type(name := type_of(part))) == "text":
            texts.append(text_of(part))
        elif kind == "result":
            results.append(result_of(part))
        elif kind != "aside" and not MEDIA.search(name):
            results.append(Message("tool", unread=f"a part of the unknown type {brief(name)}"))
    text = "\n".join(texts)
    typed = REMINDER.sub("", text) if "<system-reminder>" in text else text
    is_typed = typed.strip() or (texts and not text.strip() and not results)
    return [*results, Message(role, text)] if is_typed else results


NO_RESULT = "(no result was logged)"


def call_json(call: Call, key: str, name: str) -> Json:
    given = {} if call.arguments is None else call.arguments
    arguments = json.dumps(
        given if isinstance(given, dict) else {"input": given}, ensure_ascii=False
    )
    return {"id": key, "type": "function", "function": {"name": name, "arguments": arguments}}


def chat_form(messages: Iterable[Message], rename: Callable[[str], str] = str) -> list[Json]:
    """A conversation as servers demand it: the system text comes first, a reply is one message,
    and each call has an id of its own and is followed by one result."""
    system: list[str] = []
    sent: list[Json] = []
    waiting: list[tuple[str, str]] = []  # the logged and the sent id of each call with no result
    used, fresh = set(), (f"call{number:05}" for number in count(1))

    def answer(position: int, text: str) -> None:
        sent.append({"role": "tool", "tool_call_id": waiting.pop(position)[1], "content": text})

    for message in messages:
        role, text = message.role, message.text
        if role == "system":
            system += [text] if text.strip() else []
        elif role == "tool" and waiting:
            answer(next((n for n, ids in enumerate(waiting) if ids[0] == message.call_id), 0), text)
        elif text or message.calls:
            if role != "assistant" or not sent or sent[-1]["role"] != role:
                while waiting:
                    answer(0, NO_RESULT)
                # A result that follows no call can only be told as the user's words.
                sent.append({"role": "user" if role == "tool" else role, "content": ""})
            sent[-1]["content"] = "\n\n".join(filter(None, [sent[-1]["content"], text]))
            for call in message.calls:
                key = call.id
                while key in used or not re.fullmatch(r"[\w-]{1,40}", key, re.A):
                    key = next(fresh)
                used.add(key)
                waiting.append((call.id, key))
                made = call_json(call, key, rename(call.name or "unknown"))
                sent[-1].setdefault("tool_calls", []).append(made)
    while waiting:
        answer(0, NO_RESULT)
    return [*([{"role": "system", "content": "\n\n".join(system)}] if system else []), *sent]
