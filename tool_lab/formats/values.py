"""Names, lists and numbers as people type them, in flags and in cells."""

from __future__ import annotations

import ast
import contextlib
import json
import math
import re
import warnings
from typing import Any

from cli import InputError, brief
from runfiles import Json, parse_json


def number(value: object, where: str, what: str) -> float:
    """A finite number, also as a spreadsheet writes it: `0,85` or `85%`."""
    text = str(value).strip().replace("\u2212", "-")
    if re.fullmatch(r"-?\d*,\d+([eE][-+]?\d+)?\s*%?", text):
        text = text.replace(",", ".")
    try:
        parsed = float(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    except ValueError:
        parsed = math.nan
    if not abs(parsed) < 1e300:
        raise InputError(f"{where}: the {what} is {brief(value)}; it must be a finite number")
    return parsed


def is_number(value: object) -> bool:
    """Whether a parsed value is a number that sums and ratios can hold."""
    return isinstance(value, (int, float)) and not isinstance(value, bool) and abs(value) < 1e300


def check_numbers(value: object, where: str) -> None:
    """Stops at a value that could be read, but cannot be written as JSON."""
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise InputError(
            f"{where}: it holds a number that is not finite; write one that is"
        ) from None


def first_of(item: Json, *keys: str) -> Any:
    for key in keys:
        if (value := item.get(key)) is not None:
            return value
    return None


def at(value: object, *keys: str | int) -> object:
    """What stands at this path in parsed JSON, or None wherever the shape is another.

    >>> at({"a": [{"b": 1}]}, "a", 0, "b"), at({"a": "text"}, "a", 0)
    (1, None)
    """
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            return None
    return value


def objects(value: object) -> list[Json]:
    """The objects in a list, and none for anything else."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def literal(text: str) -> Any:
    """JSON, or Python's way to write the same, which is parsed and never run. None if neither."""
    # A long chain of operators or brackets can overflow the C stack of Python's own parser.
    syntax = re.sub(r"'[^']*'|\"[^\"]*\"", "", text)
    if (
        len(text) < 10**6
        and len(re.findall(r"[-+*/%@&|^<>~]|\.\D|\b(?:not|if)\b|[)\]]\s*[(\[]", syntax)) < 1000
    ):
        faults = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, InputError)
        with contextlib.suppress(*faults), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                value = json.loads(text)
            except ValueError:
                value = ast.literal_eval(text)
            return parse_json(json.dumps(value, allow_nan=False), "")
    return None
