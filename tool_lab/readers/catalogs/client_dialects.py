"""Where each MCP client keeps its servers, and what it calls their parts.

    Client           Servers under        What is switched off
    Claude, Cursor,  mcpServers           disabledTools, disabledMcpjsonServers,
      Cline                               disabledMcpServers
    Gemini CLI       mcpServers           includeTools, excludeTools, tools.exclude,
                                          mcp.allowed, mcp.excluded
    VS Code; Zed     servers; context_servers
    opencode         mcp                  a pattern that is false under tools
    Codex            [mcp_servers.NAME]   enabled_tools, disabled_tools

In any of them, `disabled: true` and `enabled: false` leave a server out.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from cli import InputError, warn
from runfiles import Json
from tool_lab.core.wording import listing
from tool_lab.formats.values import at, first_of

BRACED = r"\$\{([^{}]+)\}"
Keys = tuple[str, ...]  # a path into the file


class Dialect(NamedTuple):
    clients: str
    servers: Keys
    variable: str = BRACED  # Its one group that matched is the name.
    marks: Sequence[str] = ()  # If there are any, the file's name or a server's keys must have one.
    only_servers: Sequence[Keys] = ()  # the lists outside of which a server is off
    off_servers: Sequence[Keys] = ()
    hidden_tools: Sequence[Keys] = ()  # lists of names, or objects of a pattern and false


DIALECTS = [  # Of two with the same key, the first that fits is meant.
    Dialect(
        "Gemini CLI",
        ("mcpServers",),
        BRACED + r"|\$([A-Za-z_]\w*)",
        [
            ".gemini",
            "settings.json",
            "gemini-extension.json",
            "includeTools",
            "excludeTools",
            "httpUrl",
        ],
        only_servers=[("mcp", "allowed"), ("allowMCPServers",)],
        off_servers=[("mcp", "excluded"), ("excludeMCPServers",), ("disabledMcpjsonServers",)],
        hidden_tools=[("tools", "exclude"), ("excludeTools",)],
    ),
    Dialect(
        "Claude Desktop, Claude Code, Cursor and Cline",
        ("mcpServers",),
        off_servers=[("disabledMcpjsonServers",), ("disabledMcpServers",)],
    ),
    Dialect("VS Code", ("servers",)),
    Dialect("VS Code's settings", ("mcp", "servers")),
    Dialect("Zed", ("context_servers",)),
    Dialect("opencode", ("mcp",), r"\$?\{((?:env|file):[^{}]+)\}", hidden_tools=[("tools",)]),
    Dialect("Codex", ("mcp_servers",), "(?!)"),
]
PARTS = {  # Each part of a server's entry, in every client's spelling.
    "command": ("command", "path"),
    "env": ("env", "environment"),
    "url": ("httpUrl", "url", "serverUrl"),
    "headers": ("headers", "http_headers"),
    "only": ("includeTools", "enabled_tools"),
    "hidden": ("excludeTools", "disabledTools", "disabled_tools"),
}


class Listed(NamedTuple):
    """One server as a configuration lists it."""

    name: str
    entry: Any
    dialect: Dialect
    settings: Json  # the part of the file that lists it
    project: str = ""  # Its folder, if it is that of one of Claude Code's projects.


def part_of(entry: object, part: str) -> Any:
    return first_of(entry, *PARTS[part]) if isinstance(entry, dict) else None


def holds_servers(settings: object, dialect: Dialect) -> bool:
    servers = at(settings, *dialect.servers)
    if dialect.servers[0] in ("mcpServers", "context_servers", "mcp_servers"):  # No tool's name.
        return servers is not None and (
            dialect.servers[0] != "mcp_servers" or isinstance(servers, dict)
        )
    entries = servers.values() if isinstance(servers, dict) else ()
    return any(at(entry, "command") or isinstance(at(entry, "url"), str) for entry in entries)


def projects_in(config: object) -> dict[str, Json]:
    projects = at(config, "projects")
    listed = projects.items() if isinstance(projects, dict) else ()
    return {
        folder: settings for folder, settings in listed if at(settings, "mcpServers") is not None
    }


def is_client_configuration(value: object) -> bool:
    return any(holds_servers(value, dialect) for dialect in DIALECTS) or bool(projects_in(value))


def listed_in(settings: Json, path: Path, project: str = "") -> Iterator[Listed]:
    taken = set()
    for dialect in DIALECTS:
        if dialect.servers in taken or not holds_servers(settings, dialect):
            continue
        if not isinstance(servers := at(settings, *dialect.servers), dict):
            raise InputError(f"{path}: its servers must be an object of name: entry")
        keys = (key for entry in servers.values() if isinstance(entry, dict) for key in entry)
        if not dialect.marks or not {*path.parts[-2:], *keys}.isdisjoint(dialect.marks):
            taken.add(dialect.servers)
            yield from (Listed(*server, dialect, settings, project) for server in servers.items())


def listed_servers(config: Json, path: Path) -> dict[str, Listed]:
    """A file's servers. Of Claude Code's projects, the one that we are in counts, or else all."""
    servers = {listed.name: listed for listed in listed_in(config, path)}
    projects = projects_in(config)
    here = next(
        (str(p) for p in (Path.cwd(), *Path.cwd().parents) if at(projects, str(p), "mcpServers")),
        "",
    )
    here = str(Path.cwd()) if str(Path.cwd()) in projects else here
    others = [folder for folder in projects if folder != here and projects[folder]["mcpServers"]]
    if here:  # What a project switches off applies to the user's own servers too.
        servers = {
            name: listed._replace(settings=projects[here]) for name, listed in servers.items()
        }
    for folder in [here] if here else others:
        for server in listed_in(projects[folder], path, folder):
            is_taken = not here and server.name in servers
            name = f"{server.name}-{len(servers) + 1}" if is_taken else server.name
            if not is_taken or servers[server.name].entry != server.entry:
                servers[name] = server
    if others:
        fate = "are left out" if here else "are all taken, though no one client has them together"
        warn(
            f"{path}: the servers of {listing(others, 3)} {fate}; "
            "run this in a project's folder for its own",
            "note",
        )
    return servers


def names_at(settings: object, places: Sequence[Keys]) -> list[str]:
    lists = (at(settings, *place) for place in places)
    return [str(name) for names in lists if isinstance(names, list) for name in names]


def is_off(server: Listed, more_settings: Sequence[object]) -> bool:
    name, entry, dialect, settings, _ = server
    off = [n for place in (settings, *more_settings) for n in names_at(place, dialect.off_servers)]
    only = names_at(settings, dialect.only_servers)
    is_left_out = name in off or bool(only and name not in only)
    return is_left_out or at(entry, "disabled") is True or at(entry, "enabled") is False


def is_offered(tool: str, server: Listed) -> bool:
    """Whether the client shows this tool to its model. Where two lists differ, hiding wins."""
    name, entry, dialect, settings, _ = server
    only = part_of(entry, "only")
    if isinstance(only, list) and tool not in [str(rule).partition("(")[0] for rule in only]:
        return False
    spellings = {tool, f"{name}_{tool}", f"{name}__{tool}", f"mcp_{name}_{tool}"}
    hidden = names_at(entry, [(key,) for key in PARTS["hidden"]])
    if tool in hidden or spellings & set(names_at(settings, dialect.hidden_tools)):
        return False
    switches = [at(settings, *place) for place in dialect.hidden_tools]
    rules = [rule for switch in switches if isinstance(switch, dict) for rule in switch.items()]
    verdicts = [is_on for pattern, is_on in rules if fnmatchcase(f"{name}_{tool}", pattern)]
    return verdicts[-1:] != [False]  # The last rule that fits decides.
