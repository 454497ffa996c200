"""The tools of all servers under one name each, and our own sessions with those servers."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from runfiles import Json
from tool_lab.clients.child import log_end
from tool_lab.clients.mcp import MODERN, Session, transport_for
from tool_lab.clients.mcp_transports import ServerEntry, ServerFailed
from tool_lab.core.masking import masked, masked_data, masked_name
from tool_lab.core.tool_names import tools_named
from tool_lab.core.types import Catalog, Tool
from tool_lab.episodes.running.servers import Server
from tool_lab.formats.files import ReadOptions
from tool_lab.readers.catalogs.client_dialects import is_offered
from tool_lab.readers.catalogs.sources import joined
from tool_lab.readers.catalogs.tool_lists import LocatedTool, json_tools


class ServerDied(Exception):
    """A server is gone or does not answer, so nothing more can be known of the episode."""


def death_of(name: str, entry: ServerEntry, failure: ServerFailed) -> ServerDied:
    log = log_end(failure.log, also=entry.private)
    ending = f"; its log ends: {log}" if log else ""
    return ServerDied(f"the server {name} failed: {masked(str(failure), entry.private)}{ending}")


class Toolbox:
    def __init__(self, servers: Mapping[str, Server], root: Path, timeout: float) -> None:
        self.servers, self.root, self.timeout = servers, root, timeout
        self.sessions: dict[str, Session] = {}
        self.versions: dict[str, str] = {}  # so that only the first start has to probe
        self.names: dict[tuple[str, str], str] = {}  # ours, by the server and its own name
        self.own_names: dict[str, str] = {}
        self.first: dict[str, Tool] = {}  # those of the first start
        self.seen: dict[str, Tool] = {}  # and any that have been listed since `forget`
        self.listed: dict[str, list[Tool]] = {}  # by server
        self.catalog = Catalog()  # those on offer now, in our own sessions
        self.may_change = False
        self.is_stopped = False

    def check_going(self) -> None:
        if self.is_stopped:
            raise ServerDied("the run was interrupted")

    @contextlib.contextmanager
    def raising_server_died(self, name: str) -> Iterator[None]:
        self.check_going()
        try:
            yield
        except ServerFailed as failure:
            raise death_of(name, self.servers[name].entry, failure) from None

    def located(self, server: str, listed: list[Any]) -> list[LocatedTool]:
        """A server's tools under their own names, without those that the configuration hides."""
        return [
            (where, tool._replace(server=server, is_mcp=True))
            for where, tool in json_tools(
                masked_data(listed, masked_name), f"the server {server}", server
            )
            if is_offered(tool.name, self.servers[server].listed)
        ]

    def learn(self, located: list[LocatedTool]) -> list[Tool]:
        """The tools under our names. A name stays, so a newcomer that shares one gives way."""
        tools = []
        joint = joined(located, ReadOptions(none_labels=frozenset()))
        for name, (_, tool) in zip(joint.tools, located):
            if (key := (tool.server, tool.name)) not in self.names:
                while name in self.own_names:
                    name = f"{tool.server}__{name}"
                self.names[key], self.own_names[name] = name, tool.name
            tools.append(tool._replace(name=self.names[key]))
        self.seen.update({tool.name: tool for tool in tools})
        return tools

    def forget(self) -> None:
        self.seen = dict(self.first)

    def list_tools(self, servers: Collection[str]) -> None:
        located: list[LocatedTool] = []
        for name in servers:
            with self.raising_server_died(name):
                located += self.located(name, self.sessions[name].tools())
        tools = self.learn(located)
        self.listed.update({name: [t for t in tools if t.server == name] for name in servers})
        now = {tool.name: tool for listed in self.listed.values() for tool in listed}
        if now != self.catalog.tools:
            self.catalog = Catalog(now.values())

    @contextlib.contextmanager
    def running(self, only: Collection[str] | None = None) -> Iterator[None]:
        names = list(self.servers if only is None else only)
        with contextlib.ExitStack() as stop:
            for name in names:
                transport = transport_for(self.servers[name].entry, self.timeout)
                stop.callback(transport.close)
                session = self.sessions[name] = Session(transport, self.timeout, self.root)
                with self.raising_server_died(name):
                    session.open(self.versions.get(name, ""))
                self.versions[name] = MODERN if session.params else transport.version
                self.may_change |= session.may_change
            self.list_tools(names)
            self.first = self.first or dict(self.seen)
            yield

    def instructions(self) -> list[str]:
        return [session.instructions for session in self.sessions.values() if session.instructions]

    def find(self, name: str) -> Tool | None:
        """The one tool on offer that a name means, with or without its server."""
        return only_tool(name, self.catalog)

    def of_server(self, server: str, own_name: object) -> Tool | None:
        return self.seen.get(self.names.get((server, str(own_name)), ""))

    def call(self, tool: Tool, arguments: Json) -> tuple[str, bool]:
        """The result's text, and whether it is an error."""
        session = self.sessions[tool.server]
        with self.raising_server_died(tool.server):
            result = session.call(self.own_names[tool.name], arguments, tool.parameters)
        # Word of a change may come after the result, or on a stream that we do not hold open.
        if session.has_changed or session.may_change:
            self.list_tools([tool.server])
        return result


def only_tool(name: str, catalog: Catalog) -> Tool | None:
    fits = tools_named(name, catalog, only_known_servers=True)
    return catalog.tools[fits[0]] if len(fits) == 1 else None
