"""Whether a value fits a JSON Schema, by the keywords of drafts 4 to 2020-12."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable
from datetime import date
from fractions import Fraction
from ipaddress import IPv4Address, IPv6Address
from typing import Any

from runfiles import Json
from tool_lab.formats.patterns import UncheckableError, is_found
from tool_lab.formats.schemas import MOST_DEPTH, NUMBERS, TYPES, referred

LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
HOST = rf"{LABEL}(?:\.{LABEL})*"
ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
REFERENCE = r"(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*"
SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*:"
DAY = r"(?P<day>\d{4}-\d\d-\d\d)"
TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:[Zz]|[-+](?:[01]\d|2[0-3]):[0-5]\d)"
PERIOD = r"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)"
SHAPES = {
    "date": DAY,
    "time": TIME,
    "date-time": f"{DAY}[Tt]{TIME}",
    "duration": PERIOD,
    "email": rf"{ATOM}(?:\.{ATOM})*@{HOST}",
    "idn-email": r"(?u:[^\s@]+@[\w.-]+)",
    "hostname": HOST,
    "idn-hostname": r"(?u:[\w.-]+)",
    "uri": SCHEME + REFERENCE,
    "url": SCHEME + REFERENCE,
    "uri-reference": REFERENCE,
    "iri": f"{SCHEME}(?u:{REFERENCE})",
    "iri-reference": f"(?u:{REFERENCE})",
    "uuid": r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}",
    "json-pointer": r"(?:/(?:[^/~]|~[01])*)*",
    "byte": r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?",
}
PARSERS: dict[str, Callable[[str], object]] = {
    "ipv4": IPv4Address,
    "ipv6": IPv6Address,
    "regex": re.compile,
}
BITS = {"int32": 31, "int64": 63}  # from OpenAPI, as `byte` is


def has_format(value: Any, name: str) -> bool:
    """
    >>> [has_format(text, "date") for text in ("2026-02-28", "2026-02-30", "tomorrow")]
    [True, False, False]
    """
    if not isinstance(value, str):
        is_sized = name in BITS and type(value) is int
        return not is_sized or bool(-(2 ** BITS[name]) <= value < 2 ** BITS[name])
    with contextlib.suppress(ValueError, re.error, OverflowError, RecursionError):
        PARSERS.get(name, str)(value)
        match = re.fullmatch(SHAPES.get(name, "(?s:.*)"), value, re.A)
        if match and "day" in match.groupdict():
            date.fromisoformat(match["day"])
        return bool(match)
    return False


MOST_CHECKS = 20_000  # for one value, since references can multiply the work at every level
Fit = Callable[..., bool]  # (a part of the schema, and a part of the value or else all of it)


def holds(value: Any, schema: Any, root: Json, *, implies_types: bool = False) -> bool:
    """Whether a value fits. It raises UncheckableError if the limits allow no answer.

    With `implies_types`, a schema with no `type` takes only the types that its keywords are about.
    """
    checks = iter(range(MOST_CHECKS))

    def holds_at(value: Any, schema: Any, depth: int) -> bool:
        if not isinstance(schema, dict):
            return schema is not False
        if depth > MOST_DEPTH or next(checks, None) is None:
            raise UncheckableError
        if implies_types and not has_implied_type(value, schema):
            return False

        def fit(part: Any, item: Any = value) -> bool:
            return holds_at(item, part, depth + 1)

        for key, setting in schema.items():
            kinds, check = KEYWORDS.get(key, ((), None))
            if check and (not kinds or type(value) in kinds):
                # A keyword that is itself at fault rules nothing out, and the others still count.
                with contextlib.suppress(TypeError, AttributeError, ArithmeticError, ValueError):
                    if not check(value, setting, schema, fit):
                        return False
        if "$ref" in schema and referred(schema, root) is None:
            raise UncheckableError
        return "$ref" not in schema or fit(referred(schema, root))

    return holds_at(value, schema, 0)


def has_implied_type(value: Any, schema: Json) -> bool:
    kinds = [kind for key in schema if key in KEYWORDS for kind in KEYWORDS[key][0]]
    if "format" in schema:
        kinds.append(int if schema["format"] in BITS else str)
    return "type" in schema or not kinds or type(value) in kinds


def fits(value: Any, schema: Any, root: Json) -> bool:
    """Whether a value is shown to fit. One that cannot be checked within the limits is not."""
    try:
        return holds(value, schema, root)
    except UncheckableError:
        return False


def checker(schema: Json, root: Json) -> Callable[[Any], bool]:
    """`fits` for many values, which is quick for the usual schema that only gives a type."""
    if schema.keys() & {*KEYWORDS, "$ref"} == {"type"} and isinstance(schema["type"], str):
        return lambda value: has_type(value, schema["type"])
    return lambda value: fits(value, schema, root)


def has_type(value: Any, kinds: Any) -> bool:
    if isinstance(kinds, list):
        return any(has_type(value, kind) for kind in kinds)
    if kinds == "integer" and type(value) is float:
        return value.is_integer()
    return kinds not in TYPES or type(value) in TYPES[kinds]


def is_equal(value: Any, other: Any) -> bool:
    """As JSON has it, where 1 is 1.0 and is not true."""
    if value != other:
        return False
    if isinstance(value, dict):
        return all(is_equal(item, other[key]) for key, item in value.items())
    if isinstance(value, list):
        return all(map(is_equal, value, other))
    return (type(value) is bool) == (type(other) is bool)


def is_among(value: Any, options: Any) -> bool:
    return any(is_equal(value, option) for option in options)


def is_option(value: Any, options: Any, schema: Json, _: Fit) -> bool:
    """BFCL puts the options of a list's items on the list."""
    is_of_items = type(value) is list and schema.get("type") == "array"
    is_of_items = is_of_items and not any(isinstance(option, list) for option in options)
    return is_among(value, options) or (is_of_items and all(is_among(i, options) for i in value))


def is_beyond(sign: int, inclusive: str) -> Callable[..., bool]:
    """An exclusive bound, which in draft 4 is only a switch on the inclusive one."""

    def check(value: float, bound: Any, schema: Json, _: Fit) -> bool:
        bound = schema.get(inclusive) if bound is True else bound
        return bound is False or bool(sign * value > sign * bound)

    return check


def items_fit(items: list[Any], part: Any, schema: Json, fit: Fit) -> bool:
    if isinstance(part, list):
        rest = schema.get("additionalItems")
        return all(map(fit, part, items)) and all(fit(rest, item) for item in items[len(part) :])
    return all(fit(part, item) for item in items[len(schema.get("prefixItems", ())) :])


def contains(items: list[Any], part: Any, schema: Json, fit: Fit) -> bool:
    count = sum(fit(part, item) for item in items)
    return bool(schema.get("minContains", 1) <= count <= schema.get("maxContains", count))


def others_fit(value: Json, part: Any, schema: Json, fit: Fit) -> bool:
    patterns = schema.get("patternProperties", ())
    others = (name for name in value if name not in schema.get("properties", ()))
    return all(fit(part, value[n]) for n in others if not any(is_found(p, n) for p in patterns))


def patterned_fit(value: Json, parts: Json, _: Json, fit: Fit) -> bool:
    return all(fit(parts[p], value[name]) for p in parts for name in value if is_found(p, name))


def dependents_fit(value: Json, parts: Json, _: Json, fit: Fit) -> bool:
    needs: Iterable[Any] = (need for name, need in parts.items() if name in value)
    return all(fit({"required": need} if isinstance(need, list) else need) for need in needs)


def unevaluated_fit(value: Json, part: Any, schema: Json, fit: Fit) -> bool:
    """Only the plain case: what the parts of a schema have evaluated is not followed."""
    parts = [part for part in schema.get("allOf", ()) if isinstance(part, dict)]
    named = {name for part in [schema, *parts] for name in part.get("properties", ())}
    return others_fit(value, part, {**schema, "properties": named}, fit)


# A keyword, the types that it is about, and its check of (value, setting, schema, fit).
KEYWORDS: dict[str, tuple[tuple[type, ...], Callable[..., Any] | None]] = {
    "type": ((), lambda v, kinds, *_: has_type(v, kinds)),
    "enum": ((), is_option),
    "const": ((), lambda v, only, *_: is_among(v, [only])),
    "allOf": ((), lambda v, parts, _, fit: all(map(fit, parts))),
    "anyOf": ((), lambda v, parts, _, fit: any(map(fit, parts))),
    "oneOf": ((), lambda v, parts, _, fit: sum(map(fit, parts)) == 1),
    "not": ((), lambda v, part, _, fit: not fit(part)),
    "if": ((), lambda v, part, schema, fit: fit(schema.get("then" if fit(part) else "else"))),
    "format": ((), lambda v, name, *_: has_format(v, name)),
    "minimum": (NUMBERS, lambda v, least, *_: v >= least),
    "maximum": (NUMBERS, lambda v, most, *_: v <= most),
    "exclusiveMinimum": (NUMBERS, is_beyond(1, "minimum")),
    "exclusiveMaximum": (NUMBERS, is_beyond(-1, "maximum")),
    "multipleOf": (NUMBERS, lambda v, step, *_: Fraction(str(v)) % Fraction(str(step)) == 0),
    "minLength": ((str,), lambda v, least, *_: len(v) >= least),
    "maxLength": ((str,), lambda v, most, *_: len(v) <= most),
    "pattern": ((str,), lambda v, pattern, *_: is_found(pattern, v)),
    "minItems": ((list,), lambda v, least, *_: len(v) >= least),
    "maxItems": ((list,), lambda v, most, *_: len(v) <= most),
    "uniqueItems": (
        (list,),
        lambda v, wanted, *_: not (wanted and any(is_among(i, v[:n]) for n, i in enumerate(v))),
    ),
    "items": ((list,), items_fit),
    "prefixItems": ((list,), lambda v, parts, _, fit: all(map(fit, parts, v))),
    "contains": ((list,), contains),
    "required": ((dict,), lambda v, names, *_: all(name in v for name in names)),
    "minProperties": ((dict,), lambda v, least, *_: len(v) >= least),
    "maxProperties": ((dict,), lambda v, most, *_: len(v) <= most),
    "properties": (
        (dict,),
        lambda v, parts, _, fit: all(fit(parts.get(k), i) for k, i in v.items()),
    ),
    "propertyNames": ((dict,), lambda v, part, _, fit: all(fit(part, name) for name in v)),
    "patternProperties": ((dict,), patterned_fit),
    "additionalProperties": ((dict,), others_fit),
    "unevaluatedProperties": ((dict,), unevaluated_fit),
    "dependencies": ((dict,), dependents_fit),
    "dependentRequired": ((dict,), dependents_fit),
    "dependentSchemas": ((dict,), dependents_fit),
}
