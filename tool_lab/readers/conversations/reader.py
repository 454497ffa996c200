"""What was said and done in a logged conversation. Every script reads a record through this."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from runfiles import Json
from tool_lab.core.types import Message
from tool_lab.formats.columns import Record
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import ROLES, kind_of_type, messages_of, type_of
from tool_lab.formats.replies import (
    TURNS,
    exchange_items,
    failure,
    is_exchange,
    request_of,
    response_of,
    turns_of,
)
from tool_lab.formats.sharegpt import as_message, is_turn, tagged_tools
from tool_lab.formats.values import first_of, objects
from tool_lab.readers.conversations.kinds import (
    NOT_APPROVED,
    MessageFormat,
    RecordFormat,
    result_for,
)
from tool_lab.readers.conversations.registry import formats_of

THREAD_KEYS = """conversation_id conversationId episode_id session_id sessionId thread_id chat_id
run_id trace_id""".split()
HISTORY_COLUMNS = ("history", "chat_history", "conversation_history", "message_history")


class Conversation(NamedTuple):
    where: str
    fields: Json  # all that its record has, such as an id or an answer
    messages: Sequence[Message]
    failure: str = ""  # why its last reply is not whole
    tools: Any = None  # those on offer, as they were logged
    tagged_tools: Any = None  # those that only its system text lists
    has_request: bool = True
    has_response: bool = False  # whether it has a model's reply beside its request
    trace: str = ""


def ordinary(items: Sequence[Json]) -> Sequence[Json]:
    """A list of messages without the ways of any one library."""
    for known in formats_of(MessageFormat):
        if any(map(known.claims, items)):
            return list(known.rewrite(items))
    return items


def is_result(part: Json) -> bool:
    return kind_of_type(type_of(part)) == "result"


def unfolded(items: Sequence[Json]) -> Iterator[Json]:
    """The same conversation, with each result that stands inside a reply as an item of its own."""
    approved = {
        str(item.get("approval_request_id")) for item in items if item.get("type") == "mcp_call"
    }
    for item in items:
        kind, key = item.get("type"), "parts" if "parts" in item else "content"
        content = item.get(key)
        if kind == "mcp_approval_request":
            if str(item.get("id")) not in approved:  # Or else the call itself follows.
                yield from (item, result_for(item.get("id"), NOT_APPROVED, is_error=True))
        elif kind == "mcp_call":
            has_failed = bool(item.get("error")) or item.get("status") == "failed"
            yield item
            if has_failed or item.get("output") is not None:
                text = str(item.get("error") or item.get("output") or "")
                yield result_for(item.get("id"), text, is_error=has_failed)
        elif item.get("role") in ("assistant", "model") and any(map(is_result, objects(content))):
            for are_results, group in groupby(objects(content), is_result):
                parts = list(group)
                yield {"role": "user", "content": parts} if are_results else {**item, key: parts}
        else:
            yield item


def messages_of_list(items: Sequence[Json], where: str) -> list[Message]:
    """The messages of a list in any form."""
    items = ordinary(list(map(as_message, items)) if any(map(is_turn, items)) else items)
    return [message for item in unfolded(items) for message in messages_of(item, where)]


def is_message(fields: Json) -> bool:
    if "role" in fields:
        return not fields.keys().isdisjoint(["content", "parts", "tool_calls"])
    is_item = "type" in fields and kind_of_type(type_of(fields)) not in ("", "text")
    return is_item or is_turn(fields) or any(f.claims(fields) for f in formats_of(MessageFormat))


def listed_messages(value: object) -> list[Any] | None:
    """A conversation with a user, be it a list, its JSON text, or under an object's usual key."""
    value = cell_value(value)
    turns = turns_of(value) if isinstance(value, dict) else value
    if not isinstance(turns, list):
        return None
    speakers = (str(first_of(turn, "role", "from")).casefold() for turn in ordinary(objects(turns)))
    return turns if "user" in map(ROLES.get, speakers) else None


def listed_history(cell: object) -> list[Json] | None:
    """The turns in a column of history: messages, or pairs of a request and its reply."""
    value = cell_value(cell)
    if not isinstance(value, list):
        return None
    if all(isinstance(pair, list) and len(pair) == 2 for pair in value):
        roles = "user", "assistant"
        return [{"role": role, "content": t} for pair in value for role, t in zip(roles, pair)]
    return value if all(isinstance(m, dict) and is_message(m) for m in value) else None


def holds_a_conversation(fields: Json) -> bool:
    if is_exchange(fields) or any(known.claims(fields) for known in formats_of(RecordFormat)):
        return True
    return any(map(is_message, objects(turns_of(fields))[:1]))


def as_exchange(fields: Json) -> Json:
    """A record in the form of a model's request, and perhaps its reply."""
    for known in formats_of(RecordFormat):
        if known.claims(fields):
            fields = known.rewrite(fields)
            break
    key = next((key for key in TURNS if isinstance(fields.get(key), list)), None)
    if key and (items := objects(fields[key])) is not (rewritten := ordinary(items)):
        fields = copy(fields)
        fields[key] = rewritten
    return fields


def with_history_first(fields: Json) -> Json:
    """A record whose messages begin with its history, if it keeps that beside them."""
    for key in filter(fields.__contains__, HISTORY_COLUMNS):
        history, messages = listed_history(fields[key]), fields.get("messages")
        if history and isinstance(messages, list):
            fields = copy(fields)
            is_repeated = messages[: len(history)] == fields.pop(key)
            fields["messages"] = messages if is_repeated else [*ordinary(history), *messages]
    return fields


def conversation_of(record: Record) -> Conversation:
    where, fields = record.where, as_exchange(record.fields)
    fields = with_history_first(fields)
    request, response = request_of(fields) or {}, response_of(fields) or {}
    turns, items = objects(turns_of(request)), exchange_items(request, response)
    tools = request.get("tools") or request.get("functions") or response.get("tools")
    tagged = None if tools else tagged_tools(turns)
    return Conversation(
        where=where,
        fields=fields,
        messages=messages_of_list(items, where),
        failure=failure(fields, response),
        tools=tagged if tagged and any(map(is_turn, turns)) else tools,
        tagged_tools=tagged,
        has_request=bool(request),
        has_response=bool(response),
    )


def gathered(records: Sequence[Record]) -> Sequence[Record]:
    """The records as they are or, where each is only one message, one for each conversation."""
    if not records or not all(is_message(f) and not holds_a_conversation(f) for _, f in records):
        return records
    pairs = [(before.fields, after.fields) for before, after in zip(records, records[1:])]
    # An `id` is each message's own, unless a request and its reply share one.
    shares_ids = any(a.get("role") == "user" and a.get("id", ()) == b.get("id") for a, b in pairs)
    id_keys = ("case_id", "task_id", "id") if shares_ids else ("case_id", "task_id")
    openings = ((a.get("role"), b.get("role")) == ("assistant", "system") for a, b in pairs)
    threads: dict[Hashable, Record] = {}
    for (where, fields), opening in zip(records, accumulate(openings, initial=0)):
        line, is_listed, _ = where.rpartition(", record ")  # A line may hold a list of them.
        thread, trial = first_of(fields, *THREAD_KEYS), fields.get("trial")
        name = first_of(fields, *id_keys, *THREAD_KEYS)
        place = line if is_listed else opening if name is None else None
        if (key := (str([name, thread, trial]), place)) not in threads:
            named = {"id": name, "trial": trial, "messages": []}
            threads[key] = Record(where, {k: v for k, v in named.items() if v is not None})
        threads[key].fields["messages"].append(fields)
    return list(threads.values())


def signature(message: Message) -> Hashable:
    """The same for a message and its copy in a later request."""
    calls = (
        json.dumps([call[:2] for call in message.calls], sort_keys=True) if message.calls else ""
    )
    return message.role, message.text, calls


def continuations(
    conversations: Sequence[Sequence[Message]], families: Sequence[Hashable]
) -> dict[int, int]:
    """For each conversation that another of its family repeats and goes on with, that one's number.

    A log often has a line for every call of the model, each with all that came before it.
    """
    places: dict[Hashable, int] = {}  # a number for every beginning of a conversation
    open_ends: dict[int, list[int]] = {}  # by their places, the conversations that end there
    following = {}
    for number in sorted(range(len(conversations)), key=lambda n: len(conversations[n])):
        place, beginnings = places.setdefault(("family", families[number]), len(places)), []
        for message in conversations[number]:
            if message.role != "system":
                beginnings.append(place)
                place = places.setdefault((place, signature(message)), len(places))
        for beginning in reversed(beginnings):
            if open_ends.get(beginning):
                following[open_ends[beginning].pop(0)] = number
                break
        if conversations[number] and conversations[number][-1].role in ("assistant", "tool"):
            open_ends.setdefault(place, []).append(number)
    return following
