"""A saved session of Google's Agent Development Kit."""

from __future__ import annotations

from runfiles import Json
from tool_lab.formats.values import at, first_of, objects
from tool_lab.readers.conversations.kinds import RecordFormat

CONFIRMATION = "adk_request_confirmation"


def claims(fields: Json) -> bool:
    return at(fields, "events", 0, "author") is not None


def keep_last_results(messages: list[Json]) -> None:
    """A call that needs confirming first gets an error and then, under the same id, its result."""
    answered = set()
    for message in reversed(messages):
        kept = []
        for part in objects(message["parts"]):
            call = first_of(part, "functionCall", "function_call")
            result = first_of(part, "functionResponse", "function_response")
            key = str(at(result, "id") or "")
            if at(call or result, "name") != CONFIRMATION and not (key and key in answered):
                kept.append(part)
            answered.add(key)
            answered.discard(str(at(call, "id")))
        message["parts"] = kept


def rewrite(fields: Json) -> Json:
    # A partial event is a piece of a streamed text, which a later one has in full.
    events = [event for event in objects(fields["events"]) if not event.get("partial")]
    messages = [
        {**event["content"], "role": "user" if event.get("author") == "user" else "model"}
        for event in events
        if at(event, "content", "parts")
    ]
    keep_last_results(messages)
    last = events[-1] if events else {}
    error = first_of(last, "errorMessage", "error_message", "errorCode", "error_code")
    ending = first_of(last, "finishReason", "finish_reason")
    return {
        "id": fields.get("id"),
        "messages": [m for m in messages if m["parts"]],
        "error": error,
        "finish_reason": ending,
    }


FORMAT = RecordFormat(claims, rewrite)
