"""Logged exchanges with a model, from OpenAI or Anthropic, as flat records.

Every shape is a request with messages, and perhaps a response with more. Both are turned into
one list of events, from which the request's text and the pick are taken.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from cli import InputError, brief
from runfiles import Json
from study import NONE
from tool_lab.core.model import Pick, unanswered
from tool_lab.core.values import at, objects
from tool_lab.readers.columns import Record

LOGGED = "logged"
PICK = "(logged pick)"  # The field that holds it, under a name that no column has.
Event = tuple[Literal["user", "call", "reply"], Any]
REQUESTS = ("body", "params", "request")
RESPONSES = (("response", "body"), ("result", "message"), ("response",), ("completion",), ())
CALLS = (
    "function_call",
    "custom_tool_call",
    "mcp_call",
    "tool_use",
    "server_tool_use",
    "mcp_tool_use",
)
CUT_SHORT = ("length", "max_tokens", "content_filter", "model_context_window_exceeded")
ROLES = {
    "user": "user",
    "human": "user",
    **dict.fromkeys(["assistant", "ai", "model"], "assistant"),
}
ROLES.update(dict.fromkeys(["", "system", "developer", "tool", "function", "ipython"], ""))
TEXTS = ("text", "input_text", "output_text", "refusal")


def request_of(fields: Json) -> Json | None:
    for body in (*map(fields.get, REQUESTS), fields):
        if isinstance(body, dict):
            turns = body.get("messages", body.get("input"))
            if any("role" in turn or "type" in turn for turn in objects(turns)):
                return body
            beside = isinstance(body.get("output"), list) or body is not fields
            if isinstance(body.get("input"), str) and (beside or response_of(fields)):
                return body
    return None


def response_of(fields: Json) -> Json | None:
    for keys in RESPONSES:
        body = at(fields, *keys)
        if isinstance(body, dict) and (
            isinstance(at(body, "choices", 0, "message"), dict)
            or (body.get("role") == "assistant" and "stop_reason" in body)
            or (keys and body.get("role") == "assistant")
            or body.get("object") == "response"
            or any("type" in item for item in objects(body.get("output")))
        ):
            return body
    return None


def is_exchange(fields: Json) -> bool:
    batched = "custom_id" in fields and not fields.keys().isdisjoint(["response", "result"])
    return batched or bool(request_of(fields) or response_of(fields))


def call_name(call: Json) -> str | None:
    """The tool in a call of any provider. A namespace goes before it, as in a joined catalog."""
    if "functionCall" in call or "toolUse" in call:
        call = call.get("functionCall") or call.get("toolUse") or {}
    inner = (at(call, key, "name") for key in ("function", "custom"))
    plain = map(call.get, ("name", "tool", "tool_name", "function"))
    name = next((found for found in (*inner, *plain) if isinstance(found, str)), None)
    if name and isinstance(call.get("namespace"), str):
        return f"mcp__{call['namespace'].removeprefix('mcp__').strip('_')}__{name}"
    return name


def role_of(item: Json, where: str) -> str:
    """A turn whose speaker is unknown could hold the request or the pick, so it stops the run."""
    role = str(item.get("role") or "").strip().casefold()
    if role not in ROLES:
        raise InputError(
            f"{where}: a message has the role {brief(item['role'])}; write user or assistant"
        )
    return ROLES[role]


def events(item: Json, where: str) -> Iterator[Event]:
    """What one message, or one item of the Responses API, did."""
    kind, role, content = str(item.get("type")), role_of(item, where), item.get("content")
    if kind in CALLS or "toolUse" in item:
        yield "call", call_name(item)
    elif kind.endswith("_call"):  # A provider's own tool, such as web_search_call.
        yield "call", kind.removesuffix("_call")
    elif role == "user":
        texts = [part.get("text") for part in objects(content) if part.get("type", "text") in TEXTS]
        texts = [content] if isinstance(content, str) else texts
        if texts := [text for text in texts if isinstance(text, str)]:
            yield "user", "\n".join(texts)
    elif role == "assistant":
        for part in objects(content):
            yield from events(part, where)
        for call in objects(item.get("tool_calls")) + objects([item.get("function_call")]):
            yield "call", call_name(call)
        yield "reply", None


def failure(fields: Json, response: Json) -> str:
    """Why this exchange has no whole reply, or ""."""
    errors = [at(fields, *keys, "error") for keys in (*RESPONSES, ("result",))]
    if error := next(filter(None, errors), None):
        return f"error: {at(error, 'error', 'message') or at(error, 'message') or error}"[:200]
    status = at(fields, "response", "status_code")
    if status not in (None, 200):
        return f"HTTP {status}"
    for state in (at(fields, "result", "type"), response.get("status")):
        if state in ("errored", "canceled", "cancelled", "expired", "failed", "incomplete"):
            return f"the request is {state}"
    last = (objects(fields.get("messages")) or [{}])[-1]
    for holder in (at(response, "choices", 0), response, fields, last):
        for key in ("finish_reason", "stop_reason"):
            if at(holder, key) in CUT_SHORT:
                return f"cut short ({at(holder, key)})"
    return ""


def flattened(record: Record) -> Record:
    """With the fields `request`, `tools` and PICK where the log has them, beside its own."""
    where, fields = record
    request, response = request_of(fields) or {}, response_of(fields) or {}
    sent = request.get("messages", request.get("input"))
    items = [{"role": "user", "content": sent}] if isinstance(sent, str) else objects(sent)
    items += objects(response.get("output")) or objects([at(response, "choices", 0, "message")])
    items += [response] if "role" in response else []
    happened = [event for item in items for event in events(item, where)]
    asked = max((n for n, (kind, _) in enumerate(happened) if kind == "user"), default=-1)
    flat = {key: value for key, value in fields.items() if key not in ("messages", "input", "text")}
    for key in (*REQUESTS, "prompt"):
        if not isinstance(flat.get(key), str):
            flat.pop(key, None)
    if "custom_id" in flat:  # A batch's own `id` is not the row's.
        flat["id"] = flat.pop("custom_id")
    if request:
        flat["request"] = happened[asked][1] if asked >= 0 else ""
    if tools := request.get("tools") or request.get("functions") or response.get("tools"):
        flat["tools"] = tools
    later = happened[asked + 1 :]
    calls = [name for kind, name in later if kind == "call"]
    if calls:
        flat[PICK] = Pick(calls[0]) if calls[0] else unanswered("a call with no name")
    elif reason := failure(fields, response):
        flat[PICK] = unanswered(reason)
    elif later:
        flat[PICK] = Pick(NONE)
    return Record(where, flat)
