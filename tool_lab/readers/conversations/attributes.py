"""Values among a span's attributes: JSON as text, and lists whose keys are numbered."""

from __future__ import annotations

from typing import Any

from cli import InputError
from runfiles import Json, parse_json
from tool_lab.formats.messages import LENIENT
from tool_lab.readers.conversations.kinds import Span

latest: dict[str, tuple[str, list[Any]]] = {}  # by key: a list's text up to its end, and its items


def parsed(text: str, key: str) -> Any:
    """Most of a trace is lists that go on from the one before, so only what is new is parsed."""
    beginning, items = latest.get(key, ("", []))
    if items and text.startswith(beginning) and text.startswith(",", len(beginning)):
        value = items + parse_json("[" + text[len(beginning) + 1 :], key, LENIENT)
    else:
        value = parse_json(text, key, LENIENT)
    if isinstance(value, list):
        latest[key] = text.rstrip()[:-1], value
    return value


def json_at(span: Span, key: str) -> Any:
    """An attribute that may be JSON text. Other text stays as it is."""
    value = span.attributes.get(key)
    if not isinstance(value, str) or not value.startswith(
        ("[{", "[\n", "[ ", "[]", '{"', "{\n", "{}")
    ):
        return value
    try:
        return parsed(value, key)
    except InputError as error:
        raise InputError(
            f"{span.where}: {error}. If the tracer cut it short, raise "
            "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"
        ) from None


def numbered(attributes: Json, prefix: str) -> list[Json]:
    """
    >>> numbered({"m.10.role": "b", "m.9.role": "a", "m.9.calls.0.id": 1, "other": 2}, "m.")
    [{'role': 'a', 'calls.0.id': 1}, {'role': 'b'}]
    """
    items: dict[str, Json] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            number, _, rest = key[len(prefix) :].partition(".")
            items.setdefault(number, {})[rest] = value
    return [items[number] for number in sorted(filter(str.isdecimal, items), key=int)]


def check_whole(span: Span) -> None:
    """Where each part of a message is an attribute, a long conversation loses its first ones."""
    if span.is_cut:
        raise InputError(
            f"{span.where}: the tracer dropped some of its attributes, and so of its messages; "
            "raise OTEL_ATTRIBUTE_COUNT_LIMIT, which is 128, and trace the run again"
        )
