"""A catalog as one file, in the shape of MCP's tools/list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from cli import brief, warn
from runfiles import FORMAT, Json, json_bytes
from tool_lab.core.masking import masked_data, masked_values
from tool_lab.core.types import ALWAYS_ASKS, Catalog, Tool
from tool_lab.formats.values import check_numbers

KEYS = ("name", "description", "inputSchema", "annotations", "server")  # a Tool's fields
FREE_TEXTS = ("description", "title", "default", "examples")


def with_masked_texts(value: Any) -> Any:
    """A tool or its schema with no known secret in its prose. The names in it must stay."""
    if isinstance(value, list):
        return list(map(with_masked_texts, value))
    if not isinstance(value, dict):
        return value
    return {
        key: masked_data(item, masked_values)
        if key in FREE_TEXTS and not isinstance(item, dict)
        else with_masked_texts(item)
        for key, item in value.items()
    }


def tool_json(tool: Tool) -> Json:
    fields = {key: value for key, value in zip(KEYS, tool) if value not in (None, "")}
    if tool.always_asks:
        fields["_meta"] = {ALWAYS_ASKS: True}
    check_numbers(fields, f"the tool {brief(tool.name)}")
    written: Json = with_masked_texts(fields)
    if written != fields:
        warn(f"the texts of {brief(tool.name)} hold a secret's value, which is masked", "note")
    return written


def catalog_bytes(
    catalog: Catalog, digests: Sequence[str], failed: Sequence[str]
) -> Iterator[bytes]:
    inputs = {f"source:{number}": digest for number, digest in enumerate(digests, 1)}
    content: Json = {"format": FORMAT, "stage": "catalog", "inputs": inputs}
    if failed:
        content["missing_servers"] = list(failed)
    return json_bytes({**content, "tools": list(map(tool_json, catalog.tools.values()))})
