"""Logged exchanges with a model, as flat records with a request, tools and a reply."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from operator import getitem
from typing import Any, NamedTuple

from cli import InputError, brief
from runfiles import Json
from tool_lab.core.requests import RECENT, History, chained, is_spoken, shown
from tool_lab.core.types import Call, Message, Task
from tool_lab.core.wording import plural
from tool_lab.formats.columns import Record, column_key, columns_of, find_column
from tool_lab.formats.files import scalar, tidy
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import ROLES
from tool_lab.formats.replies import (
    REQUESTS,
    TURNS,
    Reply,
    conversation,
    failure,
    is_exchange,
    request_of,
    response_of,
    turns_of,
)
from tool_lab.formats.sharegpt import is_turn, tagged_tools
from tool_lab.formats.tables import Table
from tool_lab.formats.values import at, first_of, objects
from tool_lab.readers.requests.ids import RowIds, id_column


def messages_in(value: object) -> list[Any] | None:
    """A conversation with a user, be it a list, its JSON text, or under an object's usual key."""
    value = cell_value(value)
    turns = turns_of(value) if isinstance(value, dict) else value
    speakers = (str(first_of(turn, "role", "from")).casefold() for turn in objects(turns))
    return turns if isinstance(turns, list) and "user" in map(ROLES.get, speakers) else None


def cell_at(fields: Json, column: str) -> object:
    return fields[column] if column in fields else at(fields, *column.split("."))


def message_column(
    sample: Sequence[Json], named: str | None, usual: Sequence[str], second: Sequence[str] | None
) -> str | None:
    """The column that holds the conversations, unless they stand where a log has them.

    With `second` choices given and no column of a known name, it may be any one column.
    """
    present = {column_key(key): key for fields in sample for key in fields}

    def among(names: Sequence[str]) -> list[str]:
        return [present[key] for key in map(column_key, names) if key in present]

    if named:
        columns = among([named]) or [named]
    elif any(map(is_exchange, sample)):
        return None
    else:
        columns = among(usual) or ([] if second is None else among(second) or [*present.values()])
    holders = [c for c in columns if any(messages_in(cell_at(fields, c)) for fields in sample)]
    return holders[0] if len(holders) == 1 else None


def with_messages(record: Record, column: str) -> Record:
    """A record whose column has become `messages`. A plain text there is one user's message."""
    where, fields = record.where, copy(record.fields)
    cell = cell_value(written := cell_at(fields, column))
    fields.pop(column, None)
    if isinstance(cell, dict) and "tools" in cell:  # A whole request to a model.
        fields.setdefault("tools", cell["tools"])
    turns = messages_in(cell) or [
        {"role": "user", "content": scalar(written, where, "the request")}
    ]
    fields["messages"] = turns
    return Record(where, fields)


LOGGED, LOG, TRANSCRIPTS = "logged", "a log", "transcripts"
# The fields of a flat record that hold these, under names that no column has.
REPLY, EARLIER, INSTRUCTIONS = "(logged reply)", "(earlier messages)", "(instructions)"
NO_REPLY = Reply((), "no reply in the log")


class Layout(NamedTuple):
    """What the flags say about a log."""

    plain: Sequence[str] = ()  # A table with text in any of these columns is flat already.
    named: str | None = None  # the column of the requests, which may hold lists of messages
    has_catalog: bool = False
    second_choices: Sequence[str] | None = None  # If given, and none is there, any column may do.


def flattened(record: Record, *, has_catalog: bool = False) -> Record:
    """An exchange's own fields, and `request`, `tools`, EARLIER and REPLY where it has them."""
    where, fields = record
    request, response = request_of(fields) or {}, response_of(fields) or {}
    messages = conversation(request, response, where)
    last = max((n for n, message in enumerate(messages) if message.role == "user"), default=-1)
    flat = copy(fields)
    nested = [key for key in (*REQUESTS, *TURNS, "prompt") if not isinstance(fields.get(key), str)]
    for key in ("messages", "input", "text", *nested):
        flat.pop(key, None)
    if "custom_id" in flat:  # A batch's own `id` is not the row's.
        flat["id"] = flat.pop("custom_id")
    if request:
        flat["request"] = messages[last].text if last >= 0 else ""
    if last > 0:
        flat[EARLIER] = tuple(messages[:last])
    tools = request.get("tools") or request.get("functions") or response.get("tools")
    turns = objects(turns_of(request))
    if not has_catalog or any(map(is_turn, turns)):
        tools = tools or tagged_tools(turns)
    if tools:
        flat["tools"] = tools
    reply = Reply(messages[last + 1 :], failure(fields, response))
    if response or reply.failure or is_answered(reply.messages):
        flat[REPLY] = reply
    return Record(where, flat)


def is_answered(messages: Sequence[Message]) -> bool:
    return any(message.role == "assistant" for message in messages)


def as_log(table: Table, layout: Layout) -> Table:
    """A log's table, flattened. Any other comes back as it is."""
    if table.kind == TRANSCRIPTS:
        return table
    records, keys = table.records, set(map(column_key, layout.plain))
    sample = [dict(fields) for _, fields in records[:50]]
    if column := message_column(sample, layout.named, layout.plain, layout.second_choices):
        records = [with_messages(record, column) for record in records]
    elif not any(map(is_exchange, sample)) or any(
        column_key(key) in keys and isinstance(value, str) for key, value in sample[0].items()
    ):
        return table
    flat = [flattened(record, has_catalog=layout.has_catalog) for record in records]
    return table._replace(records=flat, kind=LOG)


def turn_records(record: Record, key: str, id_name: str, group_name: str) -> Iterator[Record]:
    """A record for each of the user's turns. A line's other columns are about its last one."""
    where, fields = record
    messages = [*fields.get(EARLIER, ()), Message("user", fields.get("request", ""))]
    starts = [n for n, message in enumerate(messages) if message.role == "user"]
    shared = {name: value for name, value in fields.items() if column_key(name) == "tools"}
    shared[group_name] = fields.get(group_name, key)
    digest, recent, done = "", deque[str](maxlen=RECENT), 0
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], None]), 1):
        for message in messages[done:start]:
            digest = chained(digest, message)
            recent.extend([shown(*message[:3])] if is_spoken(message) else [])
        done = start
        turn_fields = {**(fields if end is None else {}), **shared, id_name: f"{key}:{number}"}
        turn_fields["request"] = messages[start].text
        if start:
            turn_fields[EARLIER] = History(partial(getitem, messages, slice(start)), digest, recent)
        if end is not None and is_answered(reply := messages[start + 1 : end]):
            turn_fields[REPLY] = Reply(reply)
        yield Record(f"{where}, turn {number}", turn_fields)


def every_turn(table: Table, id_name: str | None, group_name: str | None = None) -> Table:
    """A log's table by turns. The ids are LINE:TURN, and a line is a group unless one is given."""
    if table.kind != LOG or not any("request" in fields for _, fields in table.records):
        return table
    column = id_column(table, RowIds(), id_name)
    records: list[Record] = []
    groups = [group_name] if group_name else ["catalog", "group"]
    group = find_column(table.path, columns_of(table.records), groups, "add --group-column")
    for number, record in enumerate(table.records, 1):
        key = (
            str(number)
            if column is None
            else scalar(record.fields.get(column), record.where, "the id")
        )
        records += turn_records(record, key, column or "id", group or "group")
    return table._replace(records=records)


def judged_turns(table: Table, tasks: Sequence[Task]) -> Table:
    """The turns that are among the requests: by id or, if no id is known, by their text."""
    ids = {task.id for task in tasks}
    kept = [record for record in table.records if record.fields["id"] in ids]
    kept = kept or list(by_text(table.records, Counter(task.request for task in tasks)))
    if not kept:
        raise InputError(f"{table.path}: none of its turns has the id or the text of a request")
    others = len(table.records) - len(kept)
    remark = f"; {plural(others, 'other turn')} left out" if others else ""
    return table._replace(records=kept, remark=table.remark + remark)


def by_text(turns: Sequence[Record], waiting: Counter[str]) -> Iterator[Record]:
    """Files come in no meaningful order, so turns with one text must have made the same calls."""
    first: dict[str, tuple[str, list[Call]]] = {}
    for where, fields in turns:
        if (text := tidy(fields["request"])) in waiting:
            calls = [call for message in fields[REPLY].messages for call in message.calls]
            if (other := first.setdefault(text, (where, calls)))[1] != calls:
                raise InputError(
                    f"{where}: {brief(text)} got other calls at {other[0]}, and either could be "
                    "meant; give the requests their turns' ids, or give only one run's transcripts"
                )
            waiting[text] -= 1
            if waiting[text] >= 0:
                yield Record(where, {"request": text, REPLY: fields[REPLY]})
