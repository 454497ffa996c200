"""The older GenAI spans, as OpenLLMetry writes them: an attribute for each part of a message."""

from __future__ import annotations

from runfiles import Json
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.values import at
from tool_lab.readers.conversations.attributes import check_whole, numbered
from tool_lab.readers.conversations.kinds import ModelCall, Span, SpanFormat, ToolRun


def message_of(flat: Json, usual_role: str) -> Json:
    content = flat.get("content")
    # A content of several parts is written as JSON text.
    parts = cell_value(content) if str(content).startswith('[{"') else None
    message = {
        "role": flat.get("role") or usual_role,
        "content": parts if at(parts, 0, "type") else content,
    }
    if "tool_call_id" in flat:
        message["tool_call_id"] = flat["tool_call_id"]
    if "function_call.name" in flat:
        name, arguments = flat["function_call.name"], flat.get("function_call.arguments")
        message["tool_calls"] = [{"name": name, "arguments": arguments}]
    elif calls := numbered(flat, "tool_calls."):
        message["tool_calls"] = [
            {k.removeprefix("function."): v for k, v in c.items()} for c in calls
        ]
    return message


def read(span: Span) -> ModelCall | ToolRun | None:
    attributes = span.attributes
    if attributes.get("traceloop.span.kind") == "tool":
        name = str(attributes.get("traceloop.entity.name") or "")
        return ToolRun(name, result=attributes.get("traceloop.entity.output"))
    kind = attributes.get("llm.request.type")
    sent = numbered(attributes, "gen_ai.prompt.")
    if kind not in ("chat", "completion") and (kind or not sent):
        return None
    check_whole(span)
    received = numbered(attributes, "gen_ai.completion.")
    tools = [
        {**tool, "parameters": cell_value(tool.get("parameters"))}
        for tool in numbered(attributes, "llm.request.functions.")
    ]
    return ModelCall(
        [message_of(message, "user") for message in sent],
        [message_of(message, "assistant") for message in received],
        tools,
        at(received, 0, "finish_reason"),
    )


FORMAT = SpanFormat(read, "set TRACELOOP_TRACE_CONTENT=true")
