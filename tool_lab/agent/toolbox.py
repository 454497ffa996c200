"""The user's MCP servers, started afresh on a copy of the fixture for each episode."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from runfiles import Json
from tool_lab.agent.servers import Server
from tool_lab.clients.child import log_end
from tool_lab.clients.mcp import MODERN, Session, transport_for
from tool_lab.clients.mcp_transports import ServerEntry, ServerFailed
from tool_lab.core.masking import masked, masked_data, masked_name
from tool_lab.core.types import Catalog, Tool
from tool_lab.formats.read_options import ReadOptions
from tool_lab.readers.catalogs.client_dialects import is_offered
from tool_lab.readers.catalogs.sources import joined
from tool_lab.readers.catalogs.tool_lists import LocatedTool, json_tools
from tool_lab.readers.names import Names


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
        self.catalog, self.names = Catalog(), Names(ReadOptions(), "call")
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
        tools = self.catalog.tools
        fits = [name] if name in tools else self.names.fits(name, self.catalog)
        if len(fits) != 1:
            return None
        is_others = name.startswith("mcp__") and not name.casefold().startswith(
            (f"mcp__{tools[fits[0]].server}__".casefold(), fits[0].casefold())
        )
        return None if is_others else tools[fits[0]]

    def call(self, tool: Tool, arguments: Json) -> tuple[str, bool]:
        """The result's text, and whether it is an error."""
        with raising_server_died(tool.server, self.servers[tool.server].entry):
            name = self.own_names[tool.name]
            return self.sessions[tool.server].call(name, arguments, tool.parameters)
