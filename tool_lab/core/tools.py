"""What each tool may do, by MCP's annotations, and the flags that name a class of tools."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from cli import InputError, brief
from tool_lab.core.tool_names import is_named, tools_named
from tool_lab.core.types import Catalog, Tool
from tool_lab.core.wording import listing

BY_DANGER = ("read_only", "writes", "destructive")
CLASSES = {"@writes": ("writes", "destructive"), "@destructive": ("destructive",)}


def hint(tool: Tool, name: str, *, default: bool) -> bool:
    hints = {key.replace("_", "").lower(): value for key, value in (tool.annotations or {}).items()}
    value = hints.get(f"{name}hint")
    return value if isinstance(value, bool) else default


def tool_class(tool: Tool, *, writes: Sequence[str] = (), called_as: Iterable[str] = ()) -> str:
    """What a tool may do: read_only, writes or destructive.

    The globs of --writes add to the annotations, and may fit any name that the tool is `called_as`.
    Without them, a tool that says nothing of itself may do anything, as MCP has it.
    """
    if hint(tool, "readonly", default=False):
        declared = "read_only"
    else:
        declared = "destructive" if hint(tool, "destructive", default=True) else "writes"
    if not writes:
        return declared
    if any(is_named(name, writes) for name in (tool.name, *called_as)):
        return "writes" if declared == "writes" else "destructive"
    return "read_only" if is_unmarked(tool) else declared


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
        so_far = classes.get(tool.name, "read_only")
        if so_far != "destructive":
            classes[tool.name] = max(so_far, tool_class(tool), key=BY_DANGER.index)
    return classes


def tools_meant(flag: str, key: str, classes: Mapping[str, str]) -> list[str]:
    """The tools of a class, or the one with this name."""
    if key in CLASSES:
        return [name for name, kind in classes.items() if kind in CLASSES[key]]
    names = tools_named(key, Catalog(map(Tool, classes)))
    if len(names) != 1:
        raise InputError(
            f"{flag}: {brief(key)} is neither {' nor '.join(CLASSES)}, nor one of "
            f"the tools {listing(classes)}"
        )
    return names
