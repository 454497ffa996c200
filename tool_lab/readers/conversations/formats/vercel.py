"""The messages of Vercel's AI SDK, with its typed outputs and its approvals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from runfiles import Json
from tool_lab.formats.values import at, first_of, objects
from tool_lab.readers.conversations.kinds import NOT_APPROVED, MessageFormat, result_for

ASKED, ANSWERED, RESULT = "tool-approval-request", "tool-approval-response", "tool-result"
WENT_THROUGH = ("text", "json", "content")  # the types of output that are no error and no denial


def claims(item: Json) -> bool:
    content = item.get("content")
    return isinstance(content, list) and any(at(p, "type") in (ASKED, RESULT) for p in content)


def result_of(part: Json) -> Json:
    output = part.get("output")
    if part.get("type") != RESULT or not (isinstance(output, dict) and "type" in output):
        return part
    value = first_of(output, "value", "reason")
    return {**part, "output": value, "is_error": output["type"] not in WENT_THROUGH}


def rewrite(items: Sequence[Json]) -> Iterator[Json]:
    parts = [part for item in items for part in objects(item.get("content"))]
    answered = {str(part.get("toolCallId")) for part in parts if part.get("type") == RESULT}
    approved = {
        str(p.get("approvalId")) for p in parts if p.get("type") == ANSWERED and p.get("approved")
    }
    for item in items:
        if not (content := objects(item.get("content"))):
            yield item
            continue
        if kept := [
            result_of(part) for part in content if part.get("type") not in (ASKED, ANSWERED)
        ]:
            yield {**item, "content": kept}
        for asked in (part for part in content if part.get("type") == ASKED):
            call_id = str(asked.get("toolCallId"))
            if call_id not in answered and str(asked.get("approvalId")) not in approved:
                yield result_for(call_id, NOT_APPROVED, is_error=True)


FORMAT = MessageFormat(claims, rewrite)
