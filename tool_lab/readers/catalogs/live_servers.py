"""catalog.py's sources: files and folders as ever, and the servers of a client's configuration."""

from __future__ import annotations

import shlex
from pathlib import Path

from cli import InputError, warn
from runfiles import Json
from tool_lab.clients.child import log_end
from tool_lab.clients.mcp import list_tools
from tool_lab.clients.mcp_transports import ServerEntry, ServerFailed
from tool_lab.core.masking import masked, masked_data, masked_name
from tool_lab.core.wording import plural
from tool_lab.formats.read_options import ReadOptions
from tool_lab.formats.text import Source
from tool_lab.readers.catalogs.client_configs import entry_of, server_entries
from tool_lab.readers.catalogs.client_dialects import Listed, is_offered
from tool_lab.readers.catalogs.sources import NamesServers, ToolSource, read_tool_source
from tool_lab.readers.catalogs.tool_lists import LocatedTool, json_tools


def gather(path: Path, name: str, options: ReadOptions, timeout: float) -> ToolSource:
    try:
        return read_tool_source(path, name, options)
    except NamesServers as error:
        config, file = error.config, error.file
    return from_servers(config, file, timeout)


def from_servers(config: Json, file: Source, timeout: float) -> ToolSource:
    entries, off = server_entries(config, file.path)
    tools: list[LocatedTool] = []
    facts, failed = [], []
    for name, server in entries.items():
        if (listed := server_tools(name, server, file.path, timeout)) is None:
            failed.append(name)
            continue
        offered = [located for located in listed if is_offered(located[1].name, server)]
        tools += offered
        hidden = len(listed) - len(offered)
        remark = f" (and {hidden:,} that the configuration hides)" * bool(hidden)
        facts.append(f"{name} has {plural(len(offered), 'tool')}{remark}")
    facts += [f"{name} is disabled" for name in off] + [f"{name} FAILED" for name in failed]
    summary = f"{file.path}: {', '.join(facts) or 'no servers'}."
    return ToolSource(tools, file.digest, summary, failed)


def announcement(entry: ServerEntry) -> str:
    if entry.argv:
        return "starting " + shlex.join(masked(word, entry.private) for word in entry.argv)
    return "asking " + "/".join(entry.url.split("/")[:3]).partition("?")[0]  # A path may be a key.


def server_tools(name: str, server: Listed, path: Path, timeout: float) -> list[LocatedTool] | None:
    """One server's tools. A failure is told with the end of its log, and gives None."""
    hidden: list[str] = []
    try:
        entry = entry_of(server, path)
        hidden = entry.private
        warn(f"{name}: {announcement(entry)}", "note")
        tools = masked_data(list_tools(entry, timeout), masked_name)
        return list(json_tools(tools, f"{path}, {name}", name))
    except (ServerFailed, InputError, OSError, ValueError) as failure:
        log = log_end(getattr(failure, "log", ""), also=hidden)
        ending = f"; its log ends: {log}" if log else ""
        warn(f"{name}: {masked(str(failure), hidden)}{ending}", "error")
        return None
