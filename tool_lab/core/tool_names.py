"""Which tool a name means. A client calls an MCP server's tool mcp__SERVER__tool."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from tool_lab.core.types import Catalog, Tool

MCP = "mcp__"
CLIENT_PREFIX = re.compile(rf"(?:functions|default_api|tools)[.:]|{MCP}")
OTHER_PREFIX = re.compile(
    r"mcp[_:./-]|\w[\w.-]*__", re.I
)  # The server's name follows, or is in it.
SEPARATOR = re.compile(r"[_:./-]+")
LOOK_UP = re.compile(
    r"(get|list|search|find|read|view|show|check|describe|fetch|look_?up|is|has)_", re.I
)
LONGEST_NAME = 1000


def names_a_server(name: str) -> bool:
    return name.startswith(MCP)


def has_server(tool: Tool) -> bool:
    return names_a_server(full_name(tool))


def mcp_name(server: str, tool: str) -> str:
    return f"{MCP}{server}__{tool}"


def server_and_tool(name: str) -> tuple[str, str]:
    """
    >>> server_and_tool("mcp__git__git_add"), server_and_tool("mcp__git")
    (('git', 'git_add'), ('git', ''))
    """
    server, _, tool = name.removeprefix(MCP).partition("__")
    return server, tool


def spellings(name: str) -> set[str]:
    """A name as it is, without the client's prefix, and without its server.

    >>> sorted(spellings("mcp__git__git_add"))
    ['git__git_add', 'git_add', 'mcp__git__git_add']
    """
    if names_a_server(name):
        return {name, name.removeprefix(MCP), server_and_tool(name)[1] or name}
    if name[:3].lower() == "mcp" and OTHER_PREFIX.match(name):
        return {name, *endings(name)[1:]}  # One underscore cannot tell where the server ends.
    return {name, CLIENT_PREFIX.sub("", name, 1), server_and_tool(name)[1] or name}


def endings(name: str) -> list[str]:
    """What follows each separator in a name, the longest first."""
    return [name[cut.end() :] for cut in SEPARATOR.finditer(name[:LONGEST_NAME])]


def has_client_prefix(name: str) -> bool:
    return bool(CLIENT_PREFIX.match(name) or OTHER_PREFIX.match(name))


def possible_endings(name: str) -> list[str]:
    """The names that this one would be, if it began with a server's. `get_book` does not."""
    return [] if LOOK_UP.match(name) or names_a_server(name) else endings(name)


def mended(name: str) -> str:
    """A name with `_` for each character that a provider would reject."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def other_spellings(name: str, catalog: Catalog) -> list[str]:
    """The tools, other than itself, that a name is with a prefix or in its mended form."""
    index = index_of(catalog).by_whole_name
    for spelling in sorted(spellings(name), key=len, reverse=True):
        tools = index.get(spelling.casefold(), [])
        if others := [t for t in tools if t != name and spelling in (t, mended(t))]:
            return others
    return []


def is_named(name: str, patterns: Iterable[str]) -> bool:
    """Whether any of these globs fits any spelling of a name."""
    return any(
        fnmatchcase(spelling, pattern) or spelling == mended(pattern)
        for pattern in patterns
        for spelling in spellings(name)
    )


class NameIndex(NamedTuple):
    """A catalog's tools under their case-folded spellings."""

    by_whole_name: dict[str, list[str]]
    by_last_part: dict[str, list[str]]  # and by a skill's folder or front matter
    servers: set[str]


@lru_cache(maxsize=1024)
def index_of(catalog: Catalog) -> NameIndex:
    index = NameIndex({}, {}, set())
    for name, tool in catalog.tools.items():
        key, server = name.casefold(), tool.server.casefold()
        index.servers.add(server)
        forms = {key, key.removeprefix(MCP), mended(key) if key.isascii() else key}
        if server:
            own = own_name(tool).casefold()
            forms.update(
                [f"mcp_{server}_{own}", *(f"{server}{mark}{own}" for mark in ("__", *"_./-:"))]
            )
        for spelling in forms:
            index.by_whole_name.setdefault(spelling, []).append(name)
        if last_part := server_and_tool(key)[1]:
            index.by_last_part.setdefault(last_part, []).append(name)
        if tool.skill:
            for alias in {tool.skill.folder.casefold(), tool.skill.name.casefold()} - {""}:
                index.by_last_part.setdefault(alias, []).append(name)
    return index


def tools_named(name: str, catalog: Catalog, *, only_known_servers: bool = False) -> list[str]:
    """The catalog's tools that a name may mean. With more than one, the name is unclear.

    A log may know a server by another name than the catalog does, so a server that the catalog
    lacks is passed over. For a call that will be sent, `only_known_servers` forbids that.

    >>> tools = Catalog([Tool("Log", server="git"), Tool("rm", server="fs")])
    >>> [tools_named(name, tools) for name in ("log", "mcp__vcs__log", "mcp__fs__log")]
    [['Log'], ['Log'], []]
    """
    if name in catalog.tools:
        return [name]
    index, key = index_of(catalog), name.casefold()
    short = key[prefix.end() :] if (prefix := CLIENT_PREFIX.match(key)) else key
    tools = index.by_whole_name.get(key) or index.by_whole_name.get(short)
    tools = tools or index.by_last_part.get(short) or []
    if not names_a_server(key):
        if tools or only_known_servers or not OTHER_PREFIX.match(key):
            return tools
        is_known = any(key.removeprefix("mcp_").startswith(f"{s}_") for s in index.servers if s)
        rests = [] if is_known else sorted(spellings(key), key=len, reverse=True)
        return next(
            (index.by_whole_name[rest] for rest in rests if rest in index.by_whole_name), []
        )
    if only_known_servers:
        return [
            tool
            for tool in tools
            if key in (tool.casefold(), full_name(catalog.tools[tool]).casefold())
            or key.startswith(mcp_name(catalog.tools[tool].server, "").casefold())
        ]
    if tools or len(key) > LONGEST_NAME:
        return tools
    for cut in re.finditer("__", short):  # A server's name may hold `__` too.
        server, rest = short[: cut.start()], short[cut.end() :]
        if rest in index.by_whole_name and server not in index.servers:
            return index.by_whole_name[rest]
    return []


def full_name(tool: Tool) -> str:
    """A tool's name as a client and its rules spell it: mcp__SERVER__tool. A server's own name for
    a tool never speaks for another server, however it looks."""
    if not tool.server or (names_a_server(tool.name) and not tool.is_mcp):
        return tool.name
    return mcp_name(tool.server, own_name(tool))


def own_name(tool: Tool) -> str:
    """Its name without the server that a catalog puts before a name that two servers share."""
    return tool.name.removeprefix(f"{tool.server}__") if tool.server else tool.name


def exact_names(tool: Tool) -> set[str]:
    """What a rule may say to name this tool or its whole server.

    >>> sorted(exact_names(Tool("log", server="my.git", is_mcp=True)))
    ['mcp__my.git', 'mcp__my.git__log', 'mcp__my_git', 'mcp__my_git__log']
    """
    whole = full_name(tool)
    if not names_a_server(whole):
        return {whole}
    server = server_and_tool(whole)[0] if whole == tool.name else tool.server
    names = {whole, MCP + server}
    names.update(list(map(mended, names)))
    return names if tool.is_mcp else {*names, tool.name}


def loose_names(tool: Tool) -> set[str]:
    """All that a person might write for this tool or its server.

    >>> sorted(loose_names(Tool("mcp__fs__rm")))
    ['fs', 'fs__rm', 'mcp__fs', 'mcp__fs__rm', 'mcp__rm', 'rm']
    """
    names = set()
    for name in (full_name(tool), own_name(tool)):
        parts = name.removeprefix(MCP).split("__", 10)
        beginnings = accumulate(parts, "{}__{}".format)
        names.update([*beginnings, "__".join(parts[1:]), parts[-1]])
    names.discard("")
    return {*names, *(MCP + name for name in names)} if has_server(tool) else names
