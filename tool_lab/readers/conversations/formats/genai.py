"""OpenTelemetry's GenAI spans, which keep their messages as JSON."""

from __future__ import annotations

from runfiles import Json
from tool_lab.formats.messages import result_text
from tool_lab.formats.values import at, objects
from tool_lab.readers.conversations.attributes import json_at
from tool_lab.readers.conversations.formats.pydantic_ai import is_output_tool
from tool_lab.readers.conversations.kinds import ModelCall, Span, SpanFormat, ToolRun

MODEL_OPERATIONS = ("chat", "generate_content", "text_completion")
# These may have messages too, but only the first and the last.
WRAPPERS = ("invoke_agent", "create_agent", "invoke_workflow")


def as_reply(part: Json) -> Json:
    if part.get("type") == "tool_call" and is_output_tool(part.get("name")):
        return {"type": "text", "content": result_text(part.get("arguments"))}
    return part


def read(span: Span) -> ModelCall | ToolRun | None:
    attributes = span.attributes
    operation = attributes.get("gen_ai.operation.name")
    if operation == "execute_tool" or (not operation and "gen_ai.tool.name" in attributes):
        return ToolRun(
            name=str(attributes.get("gen_ai.tool.name") or ""),
            call_id=str(attributes.get("gen_ai.tool.call.id") or ""),
            arguments=attributes.get("gen_ai.tool.call.arguments"),
            result=attributes.get("gen_ai.tool.call.result"),
        )
    has_messages = "gen_ai.input.messages" in attributes and operation not in WRAPPERS
    if not (has_messages or operation in MODEL_OPERATIONS):
        return None
    sent = objects(json_at(span, "gen_ai.input.messages"))
    if sent and (instructions := json_at(span, "gen_ai.system_instructions")):
        sent.insert(0, {"role": "system", "content": instructions})
    received = objects(json_at(span, "gen_ai.output.messages"))
    ending = at(received, 0, "finish_reason") or at(attributes, "gen_ai.response.finish_reasons", 0)
    for n, message in enumerate(received):  # Pydantic AI writes a structured reply as a call.
        parts = objects(message.get("parts"))
        if (replied := list(map(as_reply, parts))) != parts:
            received[n], ending = {**message, "parts": replied}, None
    return ModelCall(sent, received, attributes.get("gen_ai.tool.definitions"), ending)


FORMAT = SpanFormat(
    read,
    "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only and "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental",
)
