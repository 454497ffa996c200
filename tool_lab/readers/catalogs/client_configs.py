"""The servers in an MCP client's configuration, with their variables filled in, and their tools."""

from __future__ import annotations

import contextlib
import getpass
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from cli import InputError, brief, warn
from runfiles import Json
from tool_lab.clients.child import log_end
from tool_lab.clients.mcp import list_tools
from tool_lab.clients.mcp_transports import ServerEntry, ServerFailed
from tool_lab.core import secrets
from tool_lab.core.episodes import PLACEHOLDER
from tool_lab.core.masking import masked, masked_data, masked_name, masked_values
from tool_lab.core.types import Catalog
from tool_lab.core.wording import listing, plural
from tool_lab.formats.files import ReadOptions, Source, read_source
from tool_lab.formats.json_text import json_values
from tool_lab.formats.schemas import listed
from tool_lab.formats.values import objects
from tool_lab.readers.catalogs.client_dialects import (
    Listed,
    is_off,
    is_offered,
    listed_servers,
    names_at,
    part_of,
)
from tool_lab.readers.catalogs.sources import (
    NamesServers,
    ToolSource,
    joined,
    named_after,
    read_tool_source,
    renamed_line,
)
from tool_lab.readers.catalogs.tool_lists import LocatedTool, json_tools, with_instructions

SETTINGS_FOLDERS = (".vscode", ".cursor", ".gemini", ".zed", ".codex", ".roo")
INHERITED = (  # What MCP's own SDK passes on, for POSIX and then for Windows.
    *("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"),
    *("APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT"),
    *("TEMP", "USERNAME", "USERPROFILE"),
)


def server_entries(config: Json, path: Path) -> tuple[dict[str, Listed], list[str]]:
    """The servers that are switched on, and the names of the others."""
    servers, more = listed_servers(config, path), []
    for name in ("settings.json", "settings.local.json"):
        with contextlib.suppress(InputError, OSError):
            more += [v for _, v in json_values(read_source(path.parent / ".claude" / name))]
    off = [name for name, server in servers.items() if is_off(server, more)]
    return {name: server for name, server in servers.items() if name not in off}, off


def workspace(path: Path) -> Path:
    folder = path.absolute().parent
    return folder.parent if folder.name in SETTINGS_FOLDERS else folder


def variable_for(key: str) -> str:
    return re.sub(r"\W", "_", key).upper()


def asked_for(key: str, config: Json) -> str:
    """The value of an input for which VS Code would prompt."""
    variable = variable_for(key)
    default = next(
        (i.get("default") for i in objects(config.get("inputs")) if i.get("id") == key), None
    )
    if (value := os.environ.get(variable, default)) is not None:
        return str(value)
    if not sys.stdin or not sys.stdin.isatty():
        raise InputError(f"it needs the input {brief(key)}; set the variable {variable} to it")
    return getpass.getpass(f"Value for {key!a}: ")


def env_file(path: Path) -> dict[str, str]:
    variables = {}
    for line in read_source(path).text.split("\n"):
        if assignment := re.match(r"(?:export +)?(\w+)[ \t]*=(.*)", line.strip()):
            text = assignment[2].strip()
            quoted = re.match(r"""(["'])(.*?)\1(?:\s+#|\Z)""", text)
            variables[assignment[1]] = quoted[2] if quoted else re.split(r"\s#", text)[0].rstrip()
    return variables


class Variables:
    """Fills in a server's variables, and remembers each value that came from outside."""

    def __init__(self, server: Listed, path: Path) -> None:
        self.server, self.path = server, path
        is_there = server.project and os.path.isdir(server.project)
        self.root = Path(server.project) if is_there else workspace(path)
        self.given: list[tuple[str, str]] = []
        self.known = {"userHome": str(Path.home()), "pathSeparator": os.sep, "/": os.sep}
        self.known.update(workspaceFolder=str(self.root), workspaceFolderBasename=self.root.name)

    def value_of(self, match: re.Match[str]) -> str:
        name, has_default, default = str(match[match.lastindex or 0]).partition(":-")
        if name in self.known:
            return self.known[name]
        if name.startswith("input:"):
            value: str | None = asked_for(name[6:], self.server.settings)
        elif name.startswith("file:"):
            value = read_source(self.path.parent / os.path.expanduser(name[5:])).text.strip()
        else:
            value = os.environ.get(name.removeprefix("env:")) or (default if has_default else None)
        if value is None:
            warn(f"{self.path}: the variable in {match[0]} is not set")
            return "" if name.startswith("env:") else match[0]
        self.given.append((name, value))
        return value

    def text(self, value: object) -> str:
        written = value if isinstance(value, str) else json.dumps(value, default=str)
        return re.sub(self.server.dialect.variable, self.value_of, written)

    def texts(self, values: object, what: str) -> dict[str, str]:
        if not isinstance(values := values or {}, dict):
            raise InputError(f"its {what!r} must be an object")
        return {name: self.text(value) for name, value in values.items() if value is not None}


def spelled_out(entry: Json) -> Json:
    """An entry with Zed's object for a command, and Codex's names of variables, as the others."""
    if isinstance(entry.get("command"), dict):
        entry = {**entry, "command": None, **entry["command"]}
    env = {str(n): os.environ.get(str(n)) for n in names_at(entry, [("env_vars",)])}
    named = entry.get("env_http_headers")
    headers = (
        {h: os.environ.get(str(v)) for h, v in named.items()} if isinstance(named, dict) else {}
    )
    if token := os.environ.get(str(entry.get("bearer_token_env_var", ""))):
        headers["Authorization"] = f"Bearer {token}"
    names = [
        entry.get("bearer_token_env_var"),
        *(named.values() if isinstance(named, dict) else ()),
    ]
    return {**entry, "(env)": env, "(headers)": headers, "(named)": list(map(str, names))}


def entry_of(server: Listed, path: Path) -> ServerEntry:
    raw = spelled_out(server.entry if isinstance(server.entry, dict) else {})
    command, address = part_of(raw, "command"), part_of(raw, "url")
    if not (command or address) or not isinstance(raw.get("args") or [], list):
        raise InputError("it needs a 'command' with a list of 'args', or a 'url'")
    fill = Variables(server, path)
    argv = list(map(fill.text, [*listed(command), *(raw.get("args") or [])])) if command else []
    env = env_file(fill.root / fill.text(raw["envFile"])) if raw.get("envFile") else {}
    env.update({**fill.texts(raw["(env)"], ""), **fill.texts(part_of(raw, "env"), "env")})
    headers = {**fill.texts(part_of(raw, "headers"), "headers"), **fill.texts(raw["(headers)"], "")}
    url = fill.text(address or "")
    given = [*fill.given, *env.items()]
    secrets.learn([*argv, url, *env.values()])
    secrets.learn_variables(given)
    secrets.learn_fields({"headers": headers})
    query = [value for _, value in parse_qsl(url.partition("?")[2])]
    named = [name.removeprefix("env:") for name, _ in fill.given]
    named += [variable_for(name[6:]) for name in named if name.startswith("input:")]
    named += [name for name, value in env.items() if os.environ.get(name) == value]
    named += raw["(named)"]
    return ServerEntry(
        argv,
        {**{name: os.environ[name] for name in INHERITED if name in os.environ}, **env},
        str(fill.root / fill.text(raw.get("cwd") or "")),
        url,
        headers,
        [v for name, v in given if len(v) >= (3 if secrets.SECRET_NAME.search(name) else 6)]
        + [value for value in query if len(value) >= 6],
        variables=sorted(set(named).intersection(os.environ).difference(INHERITED)),
    )


class Place(NamedTuple):
    """Where servers are started for their tools: as they are configured, or on a folder's copy."""

    entry_of: Callable[[Listed, Path], ServerEntry] = entry_of
    copy: Path | None = None
    emptied: Callable[[Any], Any] = lambda value: value  # takes the copy's path out again


def gather(path: Path, name: str, options: ReadOptions, timeout: float, place: Place) -> ToolSource:
    try:
        return read_tool_source(path, name, options)
    except NamesServers as error:
        config, file = error.config, error.file
    return from_servers(config, file, timeout, place)


class Gathered(NamedTuple):
    catalog: Catalog
    digests: list[str]  # of each source
    summary: list[str]
    failed: list[str]  # the servers that gave no list


def gather_all(
    sources: Sequence[tuple[str, Path]], options: ReadOptions, timeout: float, place: Place
) -> Gathered:
    """The tools of some catalogs and configurations as one catalog. It starts their servers."""
    gathered = [gather(path, name, options, timeout, place) for name, path in sources]
    located = [
        tool
        for (_, path), source in zip(sources, gathered)
        for tool in named_after(path, source.tools)
    ]
    catalog = joined(located, options)
    return Gathered(
        catalog,
        digests=[source.digest for source in gathered],
        summary=[*(source.summary for source in gathered), *renamed_line(located, catalog)],
        failed=[name for source in gathered for name in source.failed],
    )


def from_servers(config: Json, file: Source, timeout: float, place: Place) -> ToolSource:
    entries, off = server_entries(config, file.path)
    waiting = [name for name, server in entries.items() if PLACEHOLDER in str(server.entry)]
    if waiting and not place.copy and "dir" not in os.environ:
        raise InputError(
            f"{file.path}: {PLACEHOLDER} in {listing(waiting)} stands for the copy of a folder; "
            "name that folder with --fixture DIR"
        )
    tools: list[LocatedTool] = []
    facts, failed = [], []
    for name, server in entries.items():
        if (listed := server_tools(name, server, file.path, timeout, place)) is None:
            failed.append(name)
            continue
        offered = [located for located in listed if is_offered(located[1].name, server)]
        tools += offered
        hidden = len(listed) - len(offered)
        remark = f" (and {hidden:,} that the configuration hides)" if hidden else ""
        facts.append(f"{name} has {plural(len(offered), 'tool')}{remark}")
    facts += [f"{name} is disabled" for name in off] + [f"{name} FAILED" for name in failed]
    summary = f"{file.path}: {', '.join(facts) or 'no servers'}."
    return ToolSource(tools, file.digest, summary, failed)


def announcement(entry: ServerEntry) -> str:
    if entry.argv:
        return "starting " + shlex.join(masked(word, entry.private) for word in entry.argv)
    return "asking " + "/".join(entry.url.split("/")[:3]).partition("?")[0]  # A path may be a key.


def server_tools(
    name: str, server: Listed, path: Path, timeout: float, place: Place
) -> list[LocatedTool] | None:
    """One server's tools. A failure is told with the end of its log, and gives None."""
    hidden: list[str] = []
    try:
        entry = place.entry_of(server, path)
        hidden = entry.private
        warn(f"{name}: {place.emptied(announcement(entry))}", "note")
        tools, instructions = place.emptied(list(list_tools(entry, timeout, place.copy)))
        located = json_tools(masked_data(tools, masked_name), f"{path}, {name}", name)
        return with_instructions(located, {name: masked_values(instructions)})
    except (ServerFailed, InputError, OSError, ValueError) as failure:
        log = log_end(getattr(failure, "log", ""), also=hidden)
        ending = f"; its log ends: {log}" if log else ""
        warn(f"{name}: {masked(str(failure), hidden)}{ending}", "error")
        return None
