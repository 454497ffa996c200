"""Names, lists and numbers as people type them, in flags and in cells."""

from __future__ import annotations

import ast
import contextlib
import json
import math
import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cli import InputError, brief
from runfiles import Json, parse_json


def comma_list(values: Iterable[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def named(text: str, path: bool = False) -> tuple[str, str]:
    """The two sides of [NAME=]VALUE, with "" for no name. A path may hold `=`, and so may the
    name of anything else.

    >>> named("a=b=1"), named("a=b=1", path=True), named("0.5")
    (('a=b', '1'), ('a', 'b=1'), ('', '0.5'))
    """
    if "=" not in text or (path and os.path.exists(text)):
        return "", text
    name, _, value = text.partition("=") if path else text.rpartition("=")
    if not name.strip() or not value:
        raise InputError(f"{brief(text)}: write NAME=VALUE, with something on both sides")
    return name.strip(), os.path.expanduser(value) if path else value.strip()


def default_name(path: str) -> str:
    """What to call a system that the user gave no name."""
    whole = Path(os.path.abspath(path))
    return whole.name if whole.is_dir() else whole.stem


def number(value: object, where: str, what: str) -> float:
    """A finite number, also as a spreadsheet writes it: `0,85` or `85%`."""
    text = str(value).strip().replace("\u2212", "-")
    if re.fullmatch(r"-?\d*,\d+([eE][-+]?\d+)?\s*%?", text):
        text = text.replace(",", ".")
    try:
        found = float(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    except ValueError:
        found = math.nan
    if not abs(found) < 1e300:
        raise InputError(f"{where}: the {what} is {brief(value)}; it must be a finite number")
    return found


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
