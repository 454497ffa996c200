"""A saved session of Google's Agent Development Kit."""

from __future__ import annotations

from runfiles import Json
from tool_lab.formats.values import at, first_of, objects
from tool_lab.readers.conversations.kinds import RecordFormat


def claims(fields: Json) -> bool:
    return at(fields, "events", 0, "author") is not None


def rewrite(fields: Json) -> Json:
    # A partial event is a piece of a streamed text, which a later one has in full.
    events = [event for event in objects(fields["events"]) if not event.get("partial")]
    messages = [
        {**event["content"], "role": "user" if event.get("author") == "user" else "model"}
        for event in events
        if at(event, "content", "parts")
    ]
    last = events[-1] if events else {}
    error = first_of(last, "errorMessage", "error_message", "errorCode", "error_code")
    ending = first_of(last, "finishReason", "finish_reason")
    return {"id": fields.get("id"), "messages": messages, "error": error, "finish_reason": ending}


FORMAT = RecordFormat(claims, rewrite)
