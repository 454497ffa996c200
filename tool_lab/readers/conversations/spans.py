"""The spans in a trace file: OTLP's JSON, the console exporter's, or the rows of Langfuse."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from runfiles import Json
from tool_lab.formats.values import at, first_of, objects
from tool_lab.readers.conversations.kinds import Span

BATCHES = ("resourceSpans", "resource_spans")
TRACE_IDS = ("traceId", "trace_id")
STARTS = ("startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time")
ERRORS = (2, "2", "STATUS_CODE_ERROR", "ERROR")
OBSERVATIONS = (
    "GENERATION SPAN EVENT AGENT TOOL CHAIN RETRIEVER EMBEDDING GUARDRAIL EVALUATOR".split()
)


def trace_id(span: Json) -> object:
    return first_of(span, *TRACE_IDS) or at(span, "context", "trace_id")


def is_span(fields: Json) -> bool:
    is_shaped = (
        isinstance(fields.get("attributes"), (dict, list)) or fields.get("type") in OBSERVATIONS
    )
    return is_shaped and bool(trace_id(fields))


def holds_spans(fields: Json) -> bool:
    if isinstance(first_of(fields, *BATCHES), list):
        return True
    observations = objects(fields.get("observations"))
    return is_span(fields) or any(map(is_span, observations[:1]))


def plain(value: Any) -> Any:
    """OTLP's typed value as a plain one."""
    if not isinstance(value, dict):
        return value
    for kind, inner in value.items():
        if kind in ("arrayValue", "array_value"):
            return [plain(item) for item in objects(at(inner, "values"))]
        if kind in ("kvlistValue", "kvlist_value"):
            return attributes_of(at(inner, "values"))
        return inner
    return None


def attributes_of(listed: object) -> Json:
    return {str(pair.get("key")): plain(pair.get("value")) for pair in objects(listed)}


def span_of(fields: Json, where: str) -> Span:
    written = fields.get("attributes")
    if "type" in fields and not written:
        attributes = fields  # A row of Langfuse is flat.
    else:
        attributes = written if isinstance(written, dict) else attributes_of(written)
        attributes.setdefault("name", fields.get("name"))
    status = fields.get("status") if isinstance(fields.get("status"), dict) else {}
    codes = at(status, "code"), at(status, "status_code")
    level = first_of(attributes, "level", "langfuse.observation.level")
    error = ""
    if level == "ERROR" or attributes.get("error.type") or any(code in ERRORS for code in codes):
        said = at(status, "message") or at(status, "description") or fields.get("statusMessage")
        error = str(said or attributes.get("error.type") or "the span failed")
    return Span(
        where=where,
        trace=str(trace_id(fields) or "").removeprefix("0x"),
        start=str(first_of(fields, *STARTS) or "").rjust(20, "0"),
        attributes=attributes,
        error=error,
        is_cut=bool(first_of(fields, "droppedAttributesCount", "dropped_attributes_count")),
    )


def spans_in(fields: Json, where: str) -> Iterator[Span]:
    if batches := objects(first_of(fields, *BATCHES)):
        scopes = (
            s for batch in batches for s in objects(first_of(batch, "scopeSpans", "scope_spans"))
        )
        listed = [span for scope in scopes for span in objects(scope.get("spans"))]
    else:
        listed = objects(fields.get("observations"))
    for number, span in enumerate(listed, 1):
        yield span_of(span, f"{where}, span {number}")
    if not listed and trace_id(fields):
        yield span_of(fields, where)
