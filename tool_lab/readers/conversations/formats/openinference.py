"""OpenInference's spans, as Arize Phoenix keeps them."""

from __future__ import annotations

from runfiles import Json
from tool_lab.formats.values import first_of
from tool_lab.readers.conversations.attributes import check_whole, numbered
from tool_lab.readers.conversations.kinds import ModelCall, Span, SpanFormat, ToolRun

HIDDEN = "__REDACTED__"


def part_of(flat: Json) -> Json:
    return {
        "type": flat.get("message_content.type", "text"),
        "text": flat.get("message_content.text"),
    }


def call_of(flat: Json) -> Json:
    name, arguments = flat.get("tool_call.function.name"), flat.get("tool_call.function.arguments")
    return {"id": flat.get("tool_call.id"), "name": name, "arguments": arguments}


def message_of(flat: Json) -> Json:
    content = flat.get("message.content")
    if content is None:
        content = list(map(part_of, numbered(flat, "message.contents.")))
    message = {"role": flat.get("message.role"), "content": content}
    if "message.tool_call_id" in flat:
        message.update(role="tool", tool_call_id=flat["message.tool_call_id"])
    if name := flat.get("message.function_call_name"):
        arguments = flat.get("message.function_call_arguments_json")
        message["tool_calls"] = [{"name": name, "arguments": arguments}]
    elif calls := numbered(flat, "message.tool_calls."):
        message["tool_calls"] = list(map(call_of, calls))
    return message


def read(span: Span) -> ModelCall | ToolRun | None:
    attributes = span.attributes
    kind = attributes.get("openinference.span.kind")
    if kind == "TOOL":
        return ToolRun(
            name=str(attributes.get("tool.name") or ""),
            call_id=str(first_of(attributes, "tool.id", "tool_call.id") or ""),
            arguments=attributes.get("input.value"),
            result=attributes.get("output.value"),
        )
    if kind != "LLM":
        return None
    check_whole(span)
    sent, received = (numbered(attributes, f"llm.{side}_messages.") for side in ("input", "output"))
    if any(HIDDEN in message.values() for message in (*sent, *received)):
        return ModelCall([], [])
    schemas = [str(tool.get("tool.json_schema")) for tool in numbered(attributes, "llm.tools.")]
    tools = f"[{','.join(schemas)}]" if schemas and HIDDEN not in schemas else None
    ending = attributes.get("llm.finish_reason")
    return ModelCall(list(map(message_of, sent)), list(map(message_of, received)), tools, ending)


FORMAT = SpanFormat(
    read, "unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and their kin"
)
