"""JSON as people and programs save it: one value, one a line, with comments, or as events."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from cli import InputError, progress
from runfiles import MAX_DEPTH, STRICT, parse_json, too_deep
from study import MAX_LINE
from tool_lab.formats.files import JSON_SUFFIXES, Source, suffix
from tool_lab.formats.values import literal

# One that is never closed matches too, or each escaped quote in it would start another search.
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
COMMENT = re.compile(rf"({STRING})|//.*|#.*|/\*[\s\S]*?(?:\*/|\Z)")
COMMENT_LINE = re.compile(r"\n[ \t]*(?://|#|/\*)")
LAST_COMMA = re.compile(rf"({STRING})|,(?=\s*(?:[\]}}]|\Z))")
NOT_SPACE = re.compile(r"\S")
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
EVENT_DATA = re.compile(r"^data: ?\{", re.M)
EVENT_START = re.compile(r"\s*(?:HTTP/\d|(?:event|data|id|retry|):)")


def is_event_stream(text: str) -> bool:
    return bool(EVENT_START.match(text) and EVENT_DATA.search(text))


def is_json(source: Source) -> bool:
    if suffix(source.path) in (".csv", ".tsv"):
        return False
    if suffix(source.path) in JSON_SUFFIXES:
        return True
    start = without_comments(source.text[:65536])
    return bool(JSON_START.match(start)) or is_event_stream(source.text)


def without_comments(text: str) -> str:
    """The text without its comments, and with its line numbers as they were."""
    return COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


def successive_values(text: str, where: str) -> list[Any] | None:
    """The values that follow one another in a text, or None if any is not valid JSON."""
    values, end = [], 0
    while following := NOT_SPACE.search(text, end):
        try:
            value, end = STRICT.raw_decode(text, following.start())
        except (ValueError, RecursionError, InputError):
            return None
        values.append(value)
    if any(map(too_deep, values)):
        raise InputError(f"{where}: nested too deep; the limit is {MAX_DEPTH} levels")
    return values


def lenient_values(text: str, where: str) -> list[Any]:
    """The values in a text that may have comments and trailing commas."""
    try:
        return [parse_json(text, where)]
    except InputError as error:
        if not isinstance(error.__context__, json.JSONDecodeError):
            raise
    if values := successive_values(text, where):
        return values
    text = LAST_COMMA.sub(lambda match: match[1] or " ", without_comments(text))
    values, start = [], 0
    while following := NOT_SPACE.search(text, start):
        try:
            _, end = json.JSONDecoder().raw_decode(text, following.start())
        except (ValueError, RecursionError):
            text = "\n" * text.count("\n", 0, start) + text[start:]  # For the message's line.
            return [parse_json(text, where)]
        values.append(parse_json(text[start:end], where))
        start = end
    return values


def json_values(source: Source) -> Iterator[tuple[str, Any]]:
    """Each value of the file, with its place. A file's only value has the file as its place."""
    text, path = source.text, str(source.path)
    if is_event_stream(text):
        for number, data in enumerate(events(iter(text.split("\n")), {}), 1):
            if data != "[DONE]":
                yield f"{path}, event {number}", parse_json(data, f"{path}, event {number}")
        return
    if COMMENT_LINE.match("\n" + text[:1000]) or COMMENT_LINE.search(text):
        text = without_comments(text)
    one_a_line = is_one_a_line(text)
    check_lengths(text, path, one_a_line=one_a_line)
    if not one_a_line:
        values = lenient_values(text, path)
        for number, value in enumerate(values, 1):
            yield (f"{path}, value {number}" if len(values) > 1 else path), value
        return
    for number, line in progress(enumerate(text.split("\n"), 1), source.path.name):
        if line := line.strip().lstrip("\ufeff"):
            where = f"{path}, line {number}"
            for value in lenient_values(line, where):
                yield where, value


def check_lengths(text: str, path: str, *, one_a_line: bool) -> None:
    """Limits the length of a record or, in a document that may be all one line, of a text."""
    what, ends = ("line", "\n") if one_a_line else ("text", '"\n')
    start = 0
    while start + MAX_LINE <= len(text):
        last_end = max(text.rfind(end, start, start + MAX_LINE) for end in ends)
        if last_end < 0:
            line = text.count("\n", 0, start) + 1
            raise InputError(
                f"{path}, line {line}: too long; the limit is {MAX_LINE:,} characters a {what}"
            )
        start = last_end + 1


def is_one_a_line(text: str) -> bool:
    """Whether the first line closes all the brackets that it opens, and more follows."""
    opening = re.match(r"\s*(\{.*)\n\s*\S", text)
    syntax = COMMENT.sub("", opening[1]) if opening else "{"
    return sum(map(syntax.count, "{[")) <= sum(map(syntax.count, "}]"))


def events(lines: Iterator[str], position: dict[str, str]) -> Iterator[str]:
    """The data of each server-sent event. `position` keeps the latest `id` and `retry`."""
    data, fields = [], {}
    for line in lines:
        name, _, value = line.partition(":")
        if name == "data":
            data.append(value.removeprefix(" "))
        elif name in ("id", "retry"):
            fields[name] = value.strip()
        elif not line:
            position.update(fields)
            if joined := "\n".join(data).strip():
                yield joined
            data = []
    if joined := "\n".join(data).strip():  # It may be cut short, and so moves no position.
        yield joined


def cell_value(value: Any) -> Any:
    """A list or an object that a table holds as text, in JSON or as pandas and NumPy print it.

    >>> cell_value("['a', 'b']"), cell_value("['a' 'b']"), cell_value("[draft] mail")
    (['a', 'b'], ['a', 'b'], '[draft] mail')
    """
    if not isinstance(value, str) or value[:1] + value[-1:] not in ("[]", "{}", "()"):
        return value
    with contextlib.suppress(InputError):
        return parse_json(value, "")
    with contextlib.suppress(InputError):
        if value[0] == "{" and (values := successive_values(value, "")):
            return values  # such as calls, each on a line
    if re.fullmatch(r"\[(?:'[^'\\]*'\s*)+\]", value):
        return re.findall(r"'([^']*)'", value)
    return value if (parsed := literal(value)) is None else parsed
