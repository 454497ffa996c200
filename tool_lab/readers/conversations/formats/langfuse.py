"""Langfuse's observations, as spans or as the rows of its export."""

from __future__ import annotations

from runfiles import Json
from tool_lab.formats.replies import exchange_items, response_items
from tool_lab.formats.values import at, objects
from tool_lab.readers.conversations.attributes import json_at
from tool_lab.readers.conversations.kinds import ModelCall, Span, SpanFormat, ToolRun

PREFIX = "langfuse.observation."


def received_in(output: object) -> list[Json]:
    if isinstance(output, str):
        return [{"role": "assistant", "content": output}]
    if isinstance(output, dict):
        return response_items(output) or [{"role": "assistant", "content": [output]}]
    return objects(output)


def read(span: Span) -> ModelCall | ToolRun | None:
    attributes = span.attributes
    prefix = PREFIX if f"{PREFIX}type" in attributes else ""
    kind = str(attributes.get(f"{prefix}type")).lower()
    if kind == "tool":
        arguments, result = attributes.get(f"{prefix}input"), attributes.get(f"{prefix}output")
        return ToolRun(str(attributes.get("name") or ""), arguments=arguments, result=result)
    if kind != "generation":
        return None
    given, output = json_at(span, f"{prefix}input"), json_at(span, f"{prefix}output")
    request = given if isinstance(given, dict) else {"input": given}
    sent = [
        item for item in exchange_items(request, {}) if item != {"role": "system", "content": None}
    ]
    ending = at(output, "choices", 0, "finish_reason") or at(output, "finish_reason")
    return ModelCall(sent, received_in(output), request.get("tools"), ending)


FORMAT = SpanFormat(read, "let Langfuse capture the input and output, and export those fields too")
