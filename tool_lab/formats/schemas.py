"""Tools' parameters as plain JSON Schema, and in a form that OpenAI and Gemini both accept."""

from __future__ import annotations

from typing import Any
from urllib.parse import unquote

from runfiles import Json
from tool_lab.formats.values import at, objects

MOST_DEPTH = 20
BFCL_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
NUMBERS = (int, float)
TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": NUMBERS,
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}


def json_schema(schema: Any) -> Any:
    """A schema with BFCL's Python names and Gemini's capitals turned into standard types.

    >>> json_schema({"type": "dict", "properties": {"type": {"type": "FLOAT"}}})
    {'type': 'object', 'properties': {'type': {'type': 'number'}}}
    """
    if not isinstance(schema, dict):
        return schema
    plain = dict(schema)
    if isinstance(kind := schema.get("type"), str):
        plain["type"] = BFCL_TYPES.get(kind.lower(), kind.lower())
    if isinstance(schema.get("properties"), dict):
        plain["properties"] = {k: json_schema(v) for k, v in schema["properties"].items()}
    if "items" in schema:
        plain["items"] = json_schema(schema["items"])
    return plain


def referred(schema: Json, root: Json) -> Any:
    """What a `$ref` points to, or None if that is not within `root`."""
    start, *steps = unquote(str(schema["$ref"])).split("/")
    place: object = root if start == "#" else None
    for step in steps:
        is_index = isinstance(place, list) and step.isdecimal() and len(step) < 10
        place = at(place, int(step) if is_index else step.replace("~1", "/").replace("~0", "~"))
    return place


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def combined(part: Json, whole: Json) -> Json:
    """A schema with one of its parts folded in. Where both have a keyword, the whole's wins."""
    merged = {**json_schema(part), **whole}
    if joined := objects([part.get("properties"), whole.get("properties")]):
        merged["properties"] = {**joined[0], **joined[-1]}
        lists = (source.get("required") for source in (part, whole))
        merged["required"] = [name for names in lists if isinstance(names, list) for name in names]
    return merged


def simplified(schema: Any, root: Json) -> Json:
    """One plain type to propose values for: references followed, and the first of alternatives.

    >>> simplified({"anyOf": [{"type": "null"}, {"$ref": "#/n"}]}, {"n": {"const": 1}})
    {'const': 1, 'enum': [1], 'type': 'integer'}
    """
    merged = dict(schema) if isinstance(schema, dict) else {}
    for _ in range(MOST_DEPTH):
        if "$ref" in merged:
            parts = [referred(merged, root)]
            del merged["$ref"]
        elif key := next((key for key in ("allOf", "anyOf", "oneOf") if key in merged), None):
            parts = [part for part in objects(merged.pop(key)) if part.get("type") != "null"]
            if key != "allOf" and parts and all("const" in part for part in parts):
                parts = [{"enum": [part["const"] for part in parts]}]
            parts = parts if key == "allOf" else parts[:1]
        else:
            break
        for part in objects(parts):
            merged = combined(part, merged)
    if "const" in merged:
        merged["enum"] = [merged["const"]]
    stated = next((k for k in listed(merged.get("type")) if isinstance(k, str) and k != "null"), "")
    samples = {"enum": at(merged, "enum", 0), "properties": {}, "items": []}
    sample = next((value for key, value in samples.items() if key in merged), "")
    implied = next((kind for kind, types in TYPES.items() if type(sample) in types), "string")
    return {**merged, "type": stated or implied}


NO_PARAMETERS = {"type": "object", "properties": {}}
ALTERNATIVES = ("allOf", "anyOf", "oneOf")
# The keywords that hold further schemas: directly or in a list, and by name.
NESTED = (*ALTERNATIVES, "items", "prefixItems", "additionalProperties", "not")
NAMED = ("properties", "patternProperties", "$defs", "definitions")
DROPPED = ("$schema", "$id", "$comment")  # Gemini knows none of these, and a model needs none.


def portable(schema: Any) -> Any:
    """A schema in which every list has `items`, and `required` lists known names.

    >>> portable({"anyOf": [{"type": "array"}]})
    {'anyOf': [{'type': 'array', 'items': {}}]}
    """
    if not isinstance(schema, dict):
        return list(map(portable, schema)) if isinstance(schema, list) else schema
    plain = {key: value for key, value in schema.items() if key not in DROPPED}
    if plain.get("type") == "any":  # BFCL's
        del plain["type"]
    elif isinstance(plain.get("type"), str):
        plain.update(json_schema({"type": plain["type"]}))
    for key, value in plain.items():
        if key in NESTED:
            plain[key] = portable(value)
        elif key in NAMED and isinstance(value, dict):
            plain[key] = {name: portable(part) for name, part in value.items()}
    if "array" in listed(plain.get("type")):
        items = objects(listed(plain.get("items") or plain.get("prefixItems")))
        plain["items"] = {"anyOf": items} if len(items) > 1 else items[0] if items else {}
    required, known = plain.get("required", []), plain.get("properties")
    if not isinstance(required, list):
        del plain["required"]
    elif required and isinstance(known, dict):
        plain["required"] = [
            *{name: 0 for name in required if isinstance(name, str) and name in known}
        ]
    return plain


def portable_parameters(parameters: Json | None) -> Json:
    """Parameters as one plain object, since alternatives are rejected at the top level."""
    root = parameters or {}
    whole = {
        key: value
        for key, value in root.items()
        if key not in (*ALTERNATIVES, "enum", "not", "$ref")
    }
    for key in ("$ref", *ALTERNATIVES):
        for part in objects([root] if key == "$ref" and key in root else root.get(key)):
            part = referred(part, root) if "$ref" in part else part
            if isinstance(part, dict):
                # An argument that only one of the alternatives needs is not required.
                kept = ("properties", "required") if key in ("$ref", "allOf") else ("properties",)
                whole = combined({name: part[name] for name in kept if name in part}, whole)
    return {**NO_PARAMETERS, **portable(whole), "type": "object"}
