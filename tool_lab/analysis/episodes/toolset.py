"""The tools of some episodes: which names mean the same one, and which of them write."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase

from tool_lab.core.permissions import full_name
from tool_lab.core.tool_classes import is_unmarked, tool_class
from tool_lab.core.types import Catalog, Tool
from tool_lab.formats.read_options import ReadOptions
from tool_lab.readers.names import Names


def spellings(name: str) -> set[str]:
    """
    >>> sorted(spellings("mcp__git__git_add"))
    ['git__git_add', 'git_add', 'mcp__git__git_add']
    """
    plain = name.removeprefix("mcp__")
    return {name, plain, plain.partition("__")[2] or plain}


def is_named(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(one, pattern) for pattern in patterns for one in spellings(name))


class Toolset:
    """Knows each name that is called or expected. With no catalog, the calls stand for one."""

    def __init__(self, catalog: Catalog, patterns: Sequence[str], used: Collection[str]) -> None:
        self.patterns = patterns
        self.tools: dict[str, Tool] = {}  # by every name that stands for it
        names, written = Names(ReadOptions(), "call"), sorted(used)

        def look_up(known: Catalog) -> None:
            for name in (name for name in written if name not in self.tools):
                if len(fits := [name] if name in known.tools else names.fits(name, known)) == 1:
                    self.tools[name] = known.tools[fits[0]]

        look_up(catalog)
        # A case may leave out the server, which a log has, or the other way round.
        look_up(Catalog(Tool(n) for n in written if n.startswith("mcp__") and n not in self.tools))
        self.tools.update({name: Tool(name) for name in written if name not in self.tools})
        self.tools = {**catalog.tools, **{t.name: t for t in self.tools.values()}, **self.tools}
        self.names = {name: tool.name for name, tool in self.tools.items()}
        self.spellings: dict[str, set[str]] = {}
        for name, tool in self.tools.items():
            self.spellings.setdefault(tool.name, {tool.name}).update([name, full_name(tool)])
        listed = [*catalog.callable_tools(), *(self.tools[name] for name in written)]
        self.classes = {tool.name: self.class_of(tool) for tool in listed}
        self.writes = {name for name in written if self.classes[self.names[name]] != "read_only"}

    def class_of(self, tool: Tool) -> str:
        """--writes adds to the annotations. Without it, a tool that says nothing of itself may do
        anything, as MCP has it."""
        own = tool_class(tool)
        if any(is_named(name, self.patterns) for name in self.spellings[tool.name]):
            return "writes" if own == "writes" else "destructive"
        return "read_only" if self.patterns and is_unmarked(tool) else own

    def is_known_to_write(self, name: str) -> bool:
        """Of a tool that counts as writing: whether anything but MCP's default says so."""
        return bool(self.patterns) or not is_unmarked(self.tools[name])

    def as_called(self, name: str) -> Tool:
        """The tool that the rules are asked about. A client's own name for it says its server."""
        tool = self.tools[name]
        if name.startswith("mcp__") and name != tool.name:
            return Tool(name, always_asks=tool.always_asks)
        return tool

    def idle_patterns(self) -> list[str]:
        names = [name for own in self.spellings.values() for name in own]
        return [one for one in self.patterns if not any(is_named(name, [one]) for name in names)]
