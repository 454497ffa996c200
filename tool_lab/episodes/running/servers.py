"""The user's MCP servers, started afresh on the copy of the fixture for each episode."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cli import InputError, warn
from runfiles import Json
from tool_lab.clients.child import log_end
from tool_lab.clients.mcp import MODERN, Session, transport_for
from tool_lab.clients.mcp_transports import ServerEntry, ServerFailed
from tool_lab.clients.program_files import CODE, code_files, named_paths
from tool_lab.core.episodes import PLACEHOLDER
from tool_lab.core.masking import masked, masked_data, masked_name
from tool_lab.core.secrets import learn_fields
from tool_lab.core.tool_names import tools_named
from tool_lab.core.types import Catalog, Tool
from tool_lab.episodes.running.states import learn_from_files
from tool_lab.episodes.running.workspace import Workspace, in_texts
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.values import at
from tool_lab.readers.catalogs.client_configs import announcement, entry_of, server_entries
from tool_lab.readers.catalogs.client_dialects import Listed, is_offered
from tool_lab.readers.catalogs.sources import NamesServers, joined, read_tool_source
from tool_lab.readers.catalogs.tool_lists import LocatedTool, json_tools

VALUE = re.compile(r"""(?:["'`]|^\w+=)([\w./-]+)(?=["'`](?!:)|$)""", re.M)  # and no key
LARGEST_SETTINGS = 2**20
RECORDS = (".log", ".jsonl", ".out")  # What a program wrote down does not steer it.


class Server(NamedTuple):
    listed: Listed
    entry: ServerEntry


def moved_command(argv: Sequence[str], cwd: str, space: Workspace) -> list[str]:
    """A program's words, with each path into the fixture moved. A bare program is from PATH."""
    return [
        space.mentions.moved(word, cwd if position or os.sep in word else "")
        for position, word in enumerate(argv)
    ]


def own_texts(words: Sequence[str], cwd: str, space: Workspace) -> dict[Path, str]:
    """A program's scripts and settings outside the copy, with any .env that it may load."""
    code = code_files(words, cwd, only_imports=True)
    env_files = {folder / ".env" for folder in (Path(cwd), *(path.parent for path in code))}
    texts = {}
    for path in sorted({*named_paths(words, cwd), *code, *env_files}):
        if not path.is_relative_to(space.copy) and path.suffix not in RECORDS:
            with contextlib.suppress(OSError):
                if path.is_file() and path.stat().st_size <= LARGEST_SETTINGS:
                    texts[path] = os.fsdecode(path.read_bytes())
    return texts


def check_own_files(words: Sequence[str], cwd: str, space: Workspace) -> None:
    """Refuses a program whose script or settings name the fixture, since those cannot be moved."""
    is_told = any(str(space.copy) in word for word in words)
    for path, text in own_texts(words, cwd, space).items():
        learn_from_files({path.name: text})
        is_code = bool(CODE.search(path.name)) or "\0" in text
        # A program that is not told where its data is may well find it by a bare name.
        names = () if is_told or "\0" in text else VALUE.findall(text)
        folders = str(path.parent), cwd
        places = (space.mentions.place_in_copy(name, start) for name in names for start in folders)
        if space.mentions.leads_in(text, cwd, is_code=is_code) or any(places):
            raise InputError(
                f"{path} names the fixture, so the original could be changed; pass that "
                f"path in as {PLACEHOLDER}, or keep this file inside the fixture"
            )


def moved_variable(name: str, entry: ServerEntry, space: Workspace) -> str:
    is_a_name = name in ("USER", "LOGNAME", "USERNAME", "TERM")  # and never a relative path
    return space.mentions.moved(entry.env[name], "" if is_a_name else entry.cwd)


def on_the_copy(listed: Listed, path: Path, space: Workspace) -> ServerEntry:
    """A server's entry, with every path that leads into the fixture moved to the copy."""
    filled = in_texts(listed.entry, lambda text: text.replace(PLACEHOLDER, str(space.copy)))
    entry = entry_of(listed._replace(entry=filled), path)
    sent = " ".join([entry.url, *entry.headers.values()])
    if not entry.argv and space.mentions.leads_in(sent, ""):
        raise InputError(f"its address or a header names the fixture; write {PLACEHOLDER} there")
    moved = entry._replace(
        argv=moved_command(entry.argv, entry.cwd, space),
        env={name: moved_variable(name, entry, space) for name in entry.env},
        cwd=space.mentions.place_in_copy(os.path.abspath(entry.cwd), "") or entry.cwd,
        private=[value for value in entry.private if str(space.copy) not in value],
    )
    values = (word.rpartition("=")[2] for word in (*moved.argv, *moved.env.values(), moved.cwd))
    has_folder = filled != listed.entry or any(v.startswith(str(space.copy)) for v in values)
    if not entry.argv or at(listed.entry, "cwd") or has_folder:
        return moved
    # Or else its relative paths would lead into the user's own project.
    warn(
        f"{listed.name}: its entry has no {PLACEHOLDER} and no 'cwd', so it starts in the copy",
        "note",
    )
    files = (os.path.join(entry.cwd, word) for word in moved.argv)
    argv = [file if os.path.isfile(file) else word for word, file in zip(moved.argv, files)]
    return moved._replace(argv=argv, cwd=str(space.copy))


def read_servers(
    path: Path, options: ReadOptions, space: Workspace
) -> tuple[dict[str, Server], str]:
    """The servers that a client's configuration switches on, and its digest."""
    try:
        read_tool_source(path, "", options)
    except NamesServers as named:
        learn_fields(named.config)  # An agent may read the file, with its other servers' keys.
        listed, _ = server_entries(named.config, path)
        servers = {}
        for name, server in listed.items():
            try:
                entry = on_the_copy(server, path, space)
                given_cwd = entry.cwd if at(server.entry, "cwd") else ""
                check_own_files([*entry.argv, *entry.env.values(), given_cwd], entry.cwd, space)
                servers[name] = Server(server, entry)
            except InputError as error:
                raise InputError(f"{path}, {name}: {error}") from None
            warn(f"{name}: {space.emptied(announcement(entry))}", "note")
        if servers:
            return servers, named.file.digest
    raise InputError(f'{path}: it starts no server; --mcp takes {{"mcpServers": {{NAME: ...}}}}')


class ServerDied(Exception):
    """A server is gone or does not answer, so nothing more can be known of the episode."""


@contextlib.contextmanager
def raising_server_died(name: str, entry: ServerEntry) -> Iterator[None]:
    try:
        yield
    except ServerFailed as failure:
        log = log_end(failure.log, also=entry.private)
        ending = f"; its log ends: {log}" if log else ""
        reason = masked(str(failure), entry.private)
        raise ServerDied(f"the server {name} failed: {reason}{ending}") from None


class Toolbox:
    """The tools of all servers under one name each, as a catalog has them."""

    def __init__(self, servers: dict[str, Server], timeout: float) -> None:
        self.servers, self.timeout = servers, timeout
        self.sessions: dict[str, Session] = {}
        self.versions: dict[str, str] = {}  # so that only the first start has to probe
        self.catalog = Catalog()
        self.own_names: dict[str, str] = {}

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with contextlib.ExitStack() as stop:
            located: list[LocatedTool] = []
            for name, (listed, entry) in self.servers.items():
                transport = transport_for(entry, self.timeout)
                stop.callback(transport.close)
                session = self.sessions[name] = Session(transport, self.timeout)
                with raising_server_died(name, entry):
                    session.open(self.versions.get(name, ""))
                    self.versions[name] = MODERN if session.params else transport.version
                    tools = json_tools(
                        masked_data(session.tools(), masked_name), f"the server {name}", name
                    )
                located += [
                    (where, tool._replace(server=name, is_mcp=True))
                    for where, tool in tools
                    if is_offered(tool.name, listed)
                ]
            catalog = joined(located, ReadOptions(none_labels=frozenset()))
            if catalog.tools != self.catalog.tools:
                self.catalog = catalog
                self.own_names = {new: old.name for new, (_, old) in zip(catalog.tools, located)}
            yield

    def find(self, name: str) -> Tool | None:
        """The one tool that a name means, with or without its server."""
        fits = tools_named(name, self.catalog, only_known_servers=True)
        return self.catalog.tools[fits[0]] if len(fits) == 1 else None

    def call(self, tool: Tool, arguments: Json) -> tuple[str, bool]:
        """The result's text, and whether it is an error."""
        with raising_server_died(tool.server, self.servers[tool.server].entry):
            name = self.own_names[tool.name]
            return self.sessions[tool.server].call(name, arguments, tool.parameters)
