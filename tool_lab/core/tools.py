"""What each tool may do, by MCP's annotations, and the flags that name a class of tools."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain

from cli import InputError, brief
from tool_lab.core.types import Catalog, Tool
from tool_lab.core.wording import listing

CLASSES = {"@writes": ("writes", "destructive"), "@destructive": ("destructive",)}


def hint(tool: Tool, name: str, *, default: bool) -> bool:
    hints = {key.replace("_", "").lower(): value for key, value in (tool.annotations or {}).items()}
    value = hints.get(f"{name}hint")
    return value if isinstance(value, bool) else default


def tool_class(tool: Tool) -> str:
    """What a tool may do, by its annotations and MCP's defaults."""
    if hint(tool, "readonly", default=False):
        return "read_only"
    return "destructive" if hint(tool, "destructive", default=True) else "writes"


def is_unmarked(tool: Tool) -> bool:
    """Whether a tool says nothing of what it may do."""
    return all(
        hint(tool, name, default=True) != hint(tool, name, default=False)
        for name in ("readonly", "destructive")
    )


def is_closed(tool: Tool) -> bool:
    """Whether a tool says that it reaches nothing outside its own domain."""
    return not hint(tool, "openworld", default=True)


def tool_classes(catalogs: Iterable[Catalog]) -> dict[str, str]:
    """Each tool's class, and the most dangerous one where catalogs differ."""
    classes: dict[str, str] = {}
    for tool in chain.from_iterable(catalog.callable_tools() for catalog in catalogs):
        if classes.get(tool.name) != "destructive":
            declared = tool_class(tool) if tool.annotations else "destructive"
            classes[tool.name] = (
                classes.get(tool.name, declared) if declared == "read_only" else declared
            )
    return classes


def tools_meant(flag: str, key: str, classes: Mapping[str, str]) -> list[str]:
    """The tools of a class, or the one with this name."""
    if key in CLASSES:
        return [name for name, kind in classes.items() if kind in CLASSES[key]]
    names = [key] if key in classes else [n for n in classes if n.casefold() == key.casefold()]
    if len(names) != 1:
        raise InputError(
            f"{flag}: {brief(key)} is neither {' nor '.join(CLASSES)}, nor one of "
            f"the tools {listing(classes)}"
        )
    return names
