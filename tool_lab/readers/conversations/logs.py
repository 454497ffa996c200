"""Logged exchanges with a model, as flat records with a request, tools and a reply."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from itertools import islice
from operator import getitem
from typing import NamedTuple

from cli import InputError, brief, warn
from runfiles import Json
from tool_lab.core.requests import RECENT, History, chained, is_spoken, shown
from tool_lab.core.types import Call, Message, Task
from tool_lab.core.wording import plural
from tool_lab.formats.columns import Record, column_key, columns_of, find_column
from tool_lab.formats.files import scalar, tidy
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.replies import (
    REQUESTS,
    TURNS,
    Reply,
)
from tool_lab.formats.tables import Table
from tool_lab.formats.values import at
from tool_lab.readers.conversations.kinds import RecordFormat
from tool_lab.readers.conversations.picks import skills_loaded_in
from tool_lab.readers.conversations.reader import (
    HISTORY_COLUMNS,
    Conversation,
    continuations,
    conversation_of,
    gathered,
    holds_a_conversation,
    listed_history,
    listed_messages,
    messages_of_list,
)
from tool_lab.readers.conversations.registry import formats_of
from tool_lab.readers.requests.ids import RowIds, id_column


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
    elif any(map(holds_a_conversation, sample)):
        return None
    else:
        columns = among(usual) or ([] if second is None else among(second) or [*present.values()])
    holders = [c for c in columns if any(listed_messages(cell_at(fields, c)) for fields in sample)]
    return holders[0] if len(holders) == 1 else None


def with_messages(record: Record, column: str) -> Record:
    """A record whose column has become `messages`. A plain text there is one user's message."""
    where, fields = record.where, copy(record.fields)
    cell = cell_value(written := cell_at(fields, column))
    fields.pop(column, None)
    if isinstance(cell, dict) and "tools" in cell:  # A whole request to a model.
        fields.setdefault("tools", cell["tools"])
    turns = listed_messages(cell) or [
        {"role": "user", "content": scalar(written, where, "the request")}
    ]
    fields["messages"] = turns
    return Record(where, fields)


LOGGED, LOG, TRANSCRIPTS, TRACES = "logged", "a log", "transcripts", "traces"
HISTORY_FORM = 'write them as a list of {"role": ..., "content": ...}'
# The fields of a flat record that hold these, under names that no column has.
REPLY, EARLIER, INSTRUCTIONS = "(logged reply)", "(earlier messages)", "(instructions)"
LISTING = "(listed skills)"
ROW_FIELD = re.compile("(?:^|_)(?:id|answer|label|tool|intent|expected)(?:_|$)")
CONVERSATION = "(conversation)"
NO_REPLY = Reply((), "no reply in the log")


class Layout(NamedTuple):
    """What the flags say about a log."""

    plain: Sequence[str] = ()  # A table with text in any of these columns is flat already.
    named: str | None = None  # the column of the requests, which may hold lists of messages
    has_catalog: bool = False
    second_choices: Sequence[str] | None = None  # If given, and none is there, any column may do.


def conversation_in(record: Record) -> Conversation:
    """A record's conversation. That of a trace has been read already."""
    read = record.fields.get(CONVERSATION)
    return read if isinstance(read, Conversation) else conversation_of(record)


def flattened(conversation: Conversation, *, has_catalog: bool = False) -> Record:
    """A conversation's own fields, and `request`, `tools`, EARLIER and REPLY where it has them."""
    fields, messages = conversation.fields, conversation.messages
    last = max((n for n, message in enumerate(messages) if message.role == "user"), default=-1)
    flat = copy(fields)
    nested = [key for key in (*REQUESTS, *TURNS, "prompt") if not isinstance(fields.get(key), str)]
    for key in ("messages", "input", "text", *nested):
        flat.pop(key, None)
    if "custom_id" in flat:  # A batch's own `id` is not the row's.
        flat["id"] = flat.pop("custom_id")
    if conversation.has_request:
        flat["request"] = messages[last].text if last >= 0 else ""
    if last > 0:
        flat[EARLIER] = tuple(messages[:last])
    if tools := conversation.tools or (None if has_catalog else conversation.tagged_tools):
        flat["tools"] = tools
    reply = Reply(
        messages[last + 1 :], conversation.failure, skills_loaded_in(messages[: last + 1])
    )
    if conversation.has_response or reply.failure or is_answered(reply.messages):
        flat[REPLY] = reply
    return Record(conversation.where, flat)


def is_answered(messages: Sequence[Message]) -> bool:
    return any(message.role == "assistant" for message in messages)


def with_history(table: Table, request_column: str) -> None:
    """Gives each record the earlier turns of its column of history, if the table has one."""
    column = find_column(table.path, columns_of(table.records), HISTORY_COLUMNS, "keep one")
    if not column or column == request_column:
        return
    filled = [(r, listed_history(r.fields[column])) for r in table.records if r.fields.get(column)]
    if filled and all(turns is None for _, turns in filled):  # It may be a customer's history.
        warn(f"{table.path}: the column {column!r} is not read as earlier turns; {HISTORY_FORM}")
        return
    for (where, fields), turns in filled:
        if turns is None:
            raise InputError(f"{where}: its {column!r} cannot be read; {HISTORY_FORM}")
        messages = messages_of_list(turns, where)
        if messages and messages[-1][:2] == ("user", fields.get(request_column)):
            messages.pop()
        fields[EARLIER] = (*messages, *fields.get(EARLIER, ()))


def turn_count(messages: Sequence[Message]) -> int:
    return sum(message.role == "user" for message in messages)


def without_steps(conversations: Sequence[Conversation]) -> list[Conversation]:
    """One conversation for each turn, where a log has a line for every step of it."""
    following = continuations([c.messages for c in conversations], [""] * len(conversations))
    steps = {
        number
        for number, later in following.items()
        if turn_count(conversations[number].messages) == turn_count(conversations[later].messages)
    }
    return [conversation for n, conversation in enumerate(conversations) if n not in steps]


def as_log(table: Table, layout: Layout) -> Table:
    """A log's table, flattened. Any other comes back as it is."""
    if table.kind == TRANSCRIPTS:
        return table
    records, keys = table.records, set(map(column_key, layout.plain))
    sample = [dict(fields) for _, fields in records[:50]]
    is_flat = any(
        column_key(key) in keys and isinstance(cell, str) for key, cell in sample[0].items()
    )
    is_claimed = any(known.claims(sample[0]) for known in formats_of(RecordFormat))
    if table.kind != TRACES and (layout.named or not is_claimed):
        if not is_flat and (threads := gathered(records)) is not records:
            records = list(threads)
        elif column := message_column(sample, layout.named, layout.plain, layout.second_choices):
            records = [with_messages(record, column) for record in records]
        elif is_flat or not any(map(holds_a_conversation, sample)):
            return table
    conversations = list(map(conversation_in, records))
    # A line with an id or an answer of its own is a row that the user meant.
    if table.kind == TRACES or not any(map(ROW_FIELD.search, map(column_key, sample[0]))):
        conversations = without_steps(conversations)
    flat = [
        flattened(conversation, has_catalog=layout.has_catalog) for conversation in conversations
    ]
    return table._replace(records=flat, kind=LOG)


def all_messages(fields: Json) -> list[Message]:
    """Those of a flat record, up to its request."""
    return [*fields.get(EARLIER, ()), Message("user", fields.get("request", ""))]


def turn_records(record: Record, key: str, id_name: str, shared: Json) -> Iterator[Record]:
    """A record for each of the user's turns. A line's other columns are about its last one."""
    where, fields = record
    messages = all_messages(fields)
    starts = [n for n, message in enumerate(messages) if message.role == "user"]
    shared = {
        **{name: cell for name, cell in fields.items() if column_key(name) == "tools"},
        **shared,
    }
    digest, recent, done = "", deque[str](maxlen=RECENT), 0
    loaded: frozenset[str] = frozenset()
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], None]), 1):
        for message in messages[done:start]:
            digest = chained(digest, message)
            loaded = loaded.union(skills_loaded_in([message]))
            recent.extend([shown(*message[:3])] if is_spoken(message) else [])
        done = start
        turn_fields = {**(fields if end is None else {}), **shared, id_name: f"{key}:{number}"}
        turn_fields["request"] = messages[start].text
        if start:
            turn_fields[EARLIER] = History(partial(getitem, messages, slice(start)), digest, recent)
        if end is not None and is_answered(reply := messages[start + 1 : end]):
            turn_fields[REPLY] = Reply(reply, loaded=loaded)
        yield Record(f"{where}, turn {number}", turn_fields)


def every_turn(table: Table, id_name: str | None, group_name: str | None = None) -> Table:
    """A log's table by turns. The ids are LINE:TURN, and a line is a group unless one is given."""
    if table.kind != LOG or not any("request" in fields for _, fields in table.records):
        return table
    column = id_column(table, RowIds(), id_name)
    records: list[Record] = []
    groups = [group_name] if group_name else ["catalog", "group"]
    group = find_column(table.path, columns_of(table.records), groups, "add --group-column")
    keys = [
        str(number) if column is None else scalar(fields.get(column), where, "the id")
        for number, (where, fields) in enumerate(table.records, 1)
    ]
    whole = [[*all_messages(f), *f.get(REPLY, NO_REPLY).messages] for _, f in table.records]
    following = continuations(whole, [""] * len(whole))
    previous = {later: number for number, later in following.items()}
    firsts: dict[int, int] = {}  # for each line, the one with which its conversation began
    for number in sorted(range(len(whole)), key=lambda n: len(whole[n])):
        firsts[number] = firsts[previous[number]] if number in previous else number

    def turns_kept(number: int) -> int:
        """Up to which turn a line has the rows. A later line has a turn that it goes on with."""
        count = turn_count(whole[number])
        is_open = number in following and turn_count(whole[following[number]]) == count
        return count - 1 if is_open else count

    for number, record in enumerate(table.records):
        shared = {group or "group": record.fields.get(group or "group", keys[firsts[number]])}
        turns = turn_records(record, keys[number], column or "id", shared)
        start = turns_kept(previous[number]) if number in previous else 0
        records += islice(turns, start, turns_kept(number))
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
