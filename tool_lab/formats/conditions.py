"""A JSON Schema as a user's condition on a value. No part of it may be passed over."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from cli import brief
from runfiles import Json
from tool_lab.formats.patterns import is_readable
from tool_lab.formats.schemas import TYPES, listed, referred
from tool_lab.formats.validation import BITS, PARSERS, SHAPES, holds
from tool_lab.formats.values import is_number

REMARKS = ("title", "description", "default", "examples", "$comment", "$schema", "deprecated")
WITH_A_SCHEMA = (
    *("not", "if", "then", "else", "items", "additionalItems", "contains"),
    *("additionalProperties", "propertyNames"),
)
WITH_A_LIST = ("allOf", "anyOf", "oneOf", "prefixItems")
WITH_NAMES = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
NEEDS = {
    **dict.fromkeys(["then", "else"], "if"),
    **dict.fromkeys(["minContains", "maxContains"], "contains"),
    "additionalItems": "items",
}


def is_count(value: object) -> bool:
    return type(value) is int and value >= 0


def is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def is_types(value: object) -> bool:
    kinds = listed(value)
    return bool(kinds) and is_names(kinds) and set(kinds) <= TYPES.keys()


COUNTS = [
    f"{end}{of}" for end in ("min", "max") for of in ("Length", "Items", "Properties", "Contains")
]
# Each keyword that holds no schema, with a test of its setting and what that must be.
SETTINGS: dict[str, tuple[Callable[[Any], object], str]] = {
    **dict.fromkeys(["minimum", "maximum"], (is_number, "a number")),
    **dict.fromkeys(["exclusiveMinimum", "exclusiveMaximum"], (is_number, "a number")),
    **dict.fromkeys(COUNTS, (is_count, "a whole number")),
    "multipleOf": (lambda step: is_number(step) and step > 0, "a number above 0"),
    "type": (is_types, f"among {', '.join(TYPES)}"),
    "enum": (lambda options: isinstance(options, list) and options, "a list of values"),
    "const": (lambda _: True, ""),
    "required": (is_names, "a list of names"),
    "uniqueItems": (lambda flag: isinstance(flag, bool), "true or false"),
    "pattern": (is_readable, "a regular expression with no backreference"),
    "format": (
        lambda name: isinstance(name, str) and name in {*SHAPES, *PARSERS, *BITS},
        f"among {', '.join([*SHAPES, *PARSERS])}",
    ),
    "dependentRequired": (
        lambda needs: isinstance(needs, dict) and all(map(is_names, needs.values())),
        "an object of lists of names",
    ),
}


def inner_schemas(key: str, setting: Any) -> list[Any] | None:
    """The schemas under a keyword, or None if it has not the shape for them."""
    if key in WITH_NAMES:
        return list(setting.values()) if isinstance(setting, dict) else None
    if key in WITH_A_LIST:
        return setting if isinstance(setting, list) and setting else None
    return listed(setting) if key == "items" else [setting]


def obstacles(schema: Any, root: Json) -> Iterator[str]:
    """Why a schema cannot be checked in full.

    >>> list(obstacles({"max": 20, "items": {"maximum": "20"}}, {}))
    ["'max' is no keyword that is checked here", "'maximum' must be a number"]
    """
    if not isinstance(schema, dict):
        if not isinstance(schema, bool):
            yield f'{brief(schema)} is no schema; for one value, write {{"const": VALUE}}'
        return
    for key, setting in schema.items():
        if key in NEEDS and NEEDS[key] not in schema:
            yield f"{key!r} needs {NEEDS[key]!r} beside it"
        if key in SETTINGS:
            is_sound, kind = SETTINGS[key]
            if not is_sound(setting):
                yield f"{key!r} must be {kind}"
        elif key == "$ref":
            if not any(referred(schema, root) is part for part in parts_of(root)):
                yield f"the $ref {brief(setting)} leads to no schema within this one"
        elif key in (*WITH_A_SCHEMA, *WITH_A_LIST, *WITH_NAMES):
            if (parts := inner_schemas(key, setting)) is None:
                yield f"{key!r} must be {'an object' if key in WITH_NAMES else 'a list'} of schemas"
            elif key == "patternProperties" and not all(map(is_readable, setting)):
                yield f"each key of {key!r} must be a regular expression"
            for part in parts or ():
                yield from obstacles(part, root)
        elif key not in REMARKS:
            yield f"{brief(key)} is no keyword that is checked here"


def parts_of(schema: Any) -> Iterator[Any]:
    yield schema
    for key, setting in schema.items() if isinstance(schema, dict) else ():
        if key in (*WITH_A_SCHEMA, *WITH_A_LIST, *WITH_NAMES):
            for part in inner_schemas(key, setting) or ():
                yield from parts_of(part)


def meets(value: Any, schema: Any) -> bool:
    """A keyword implies its type, also under `not`, where the usual reading already rules it out.

    >>> [meets("99", schema) for schema in ({"maximum": 20}, {"not": {"maximum": 20}}, {})]
    [False, False, True]
    """
    return holds(value, schema, schema, implies_types=True) and holds(value, schema, schema)
