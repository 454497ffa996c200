"""Tools' parameters as plain JSON Schema."""

from __future__ import annotations

from typing import Any

BFCL_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def json_schema(schema: Any) -> Any:
    """With BFCL's Python names and Gemini's capitals turned into JSON Schema's types.

    >>> json_schema({"type": "dict", "properties": {"type": {"type": "FLOAT"}}})
    {'type': 'object', 'properties': {'type': {'type': 'number'}}}
    """
    if not isinstance(schema, dict):
        return schema
    found = dict(schema)
    if isinstance(kind := schema.get("type"), str):
        found["type"] = BFCL_TYPES.get(kind.lower(), kind.lower())
    if isinstance(schema.get("properties"), dict):
        found["properties"] = {k: json_schema(v) for k, v in schema["properties"].items()}
    if "items" in schema:
        found["items"] = json_schema(schema["items"])
    return found
