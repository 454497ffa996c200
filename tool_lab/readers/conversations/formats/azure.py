"""Azure's evaluation records, whose `response` has the messages that follow the `query`."""

from __future__ import annotations

from runfiles import Json
from tool_lab.formats.values import at, first_of
from tool_lab.readers.conversations.kinds import RecordFormat

OPENINGS = ("query", "messages")


def claims(fields: Json) -> bool:
    has_opening = isinstance(first_of(fields, *OPENINGS), (str, list))
    return has_opening and at(fields, "response", 0, "role") is not None


def rewrite(fields: Json) -> Json:
    opening = first_of(fields, *OPENINGS)
    sent = [{"role": "user", "content": opening}] if isinstance(opening, str) else opening
    read = (*OPENINGS, "response", "tool_definitions")
    record = {key: value for key, value in fields.items() if key not in read}
    if fields.get("tool_definitions"):
        record["tools"] = fields["tool_definitions"]
    return {**record, "messages": [*sent, *fields["response"]]}


FORMAT = RecordFormat(claims, rewrite)
