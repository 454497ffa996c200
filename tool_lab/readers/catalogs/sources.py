"""Catalogs: the tools of files and folders, joined under names that are all different."""

from __future__ import annotations

import importlib
import json
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cli import InputError, brief, typed, warn
from runfiles import Json, parse_json
from study import NONE
from tool_lab.core.tool_names import names_a_server
from tool_lab.core.types import Catalog, Tool
from tool_lab.core.wording import listing, plural
from tool_lab.formats.columns import columns_of, spelled
from tool_lab.formats.files import ReadOptions, Source, files_under, folder_digest, suffix
from tool_lab.formats.json_text import is_json, json_values
from tool_lab.formats.tables import Workbook, naming_the_format, open_file, refuse_foreign, table_of
from tool_lab.formats.text_tables import is_markdown
from tool_lab.formats.values import at
from tool_lab.readers.catalogs.client_dialects import is_client_configuration
from tool_lab.readers.catalogs.skills import is_command_file, is_skill_file, read_skill, read_skills
from tool_lab.readers.catalogs.tool_lists import (
    DESCRIPTION_COLUMNS,
    NAME_COLUMNS,
    LocatedTool,
    json_tools,
    only_servers,
    tool_of,
    with_instructions,
)

LIST_FILES = (".json", ".jsonl", ".jsonc", ".ndjson", ".csv", ".tsv", ".xlsx", ".sse")


class ToolSource(NamedTuple):
    """What one source holds."""

    tools: list[LocatedTool]
    digest: str
    summary: str
    failed: Sequence[str] = ()  # the servers that gave no list
    hidden: Sequence[str] = ()  # the skills that are there only because an answer names them


class NamesServers(InputError):
    """A file is a client's configuration, whose servers only catalog.py may start."""

    def __init__(self, where: str, config: Json, file: Source) -> None:
        super().__init__(only_servers(where))
        self.config, self.file = config, file


def read_tool_source(
    path: Path, server: str, options: ReadOptions, answers: Collection[str] = ()
) -> ToolSource:
    """The tools of a file or folder. A skill that `answers` names is never left out."""
    remark = ""
    hidden: list[str] = []
    if path.is_dir():
        files = files_under(path)
        if skills := [file for file in files if is_skill_file(file) or is_command_file(file)]:
            tools, digests, remark, hidden = read_skills(path, skills, answers)
        else:
            tools, digests = folder_tools(path, files, options)
        digest = folder_digest({file.relative_to(path): digest for file, digest in digests.items()})
    else:
        file = open_file(path, options)
        with naming_the_format(file):
            tools, digest = file_tools(file, options), file.digest
    if not tools:
        raise InputError(f"{path}: lists no tools")
    bare = sum(not tool.description for _, tool in tools)
    if bare == len(tools):
        warn(f"{path}: no tool has a 'description', so only names can be matched")
    if server:
        tools = [(where, tool._replace(server=server)) for where, tool in tools]
    facts = [plural(len(tools), "tool"), f"{bare:,} with no description" if bare else "", remark]
    return ToolSource(tools, digest, f"{path}: {', '.join(filter(None, facts))}.", (), hidden)


def folder_tools(
    folder: Path, files: Sequence[Path], options: ReadOptions
) -> tuple[list[LocatedTool], dict[Path, str]]:
    """The tools of each list in a folder, named after its file. A bad one stops no other."""
    tools: list[LocatedTool] = []
    digests = {}
    lists = [path for path in files if suffix(path) in LIST_FILES]
    if not lists:
        raise InputError(f"{folder}: holds no SKILL.md and no JSON or CSV list of tools")
    for path in lists:
        try:
            file = open_file(path, options)
            listed = file_tools(file, options)
            joined(listed, ReadOptions(none_labels=frozenset()))
        except (InputError, OSError) as error:
            warn(f"left out {path}: {str(error).removeprefix(f'{path}: ')}")
            continue
        tools += named_after(path, listed)
        digests[path] = file.digest
    return tools, digests


def named_after(path: Path, tools: Iterable[LocatedTool]) -> list[LocatedTool]:
    """Tools with their file's name for a server, unless they have one already."""
    stem = path.absolute().name.partition(".")[0]
    return [
        (
            where,
            tool if tool.server or names_a_server(tool.name) else tool._replace(server=stem),
        )
        for where, tool in tools
    ]


def file_tools(file: Source | Workbook, options: ReadOptions) -> list[LocatedTool]:
    if isinstance(file, Source):
        has_front_matter = file.text.lstrip().startswith("---")
        is_table = not is_skill_file(file.path) and not has_front_matter and is_markdown(file)
        if suffix(file.path) == ".md" and not is_table:
            return [(str(file.path), read_skill(file).tool)]
        if suffix(file.path) == ".toml":
            return list(exchange_tools(file, [(str(file.path), toml_value(file))]))
        if is_json(file):
            return list(exchange_tools(file, json_values(file)))
    records = table_of(file, options, [NAME_COLUMNS, DESCRIPTION_COLUMNS]).records
    columns = columns_of(records)
    if records and columns.keys().isdisjoint(NAME_COLUMNS):
        raise InputError(
            f"{file.path}: no column of tool names among {listing(spelled(columns))}; "
            "start the file with the header name,description"
        )
    return [(where, tool_of(fields, where)) for where, fields in records]


def toml_value(source: Source) -> Any:
    if sys.version_info < (3, 11):
        raise InputError(
            f"{source.path}: TOML needs Python 3.11 or later; run that, or save it as JSON"
        )
    try:  # By way of JSON, which sets the same limits as for any other file.
        value = importlib.import_module("tomllib").loads(source.text)
        return parse_json(json.dumps(value, default=str), str(source.path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.path}: not valid TOML ({error}); mend it there") from None


def exchange_tools(source: Source, values: Iterable[tuple[str, Any]]) -> Iterator[LocatedTool]:
    """A JSON file's tools. Of a saved MCP exchange, only the replies to tools/list count."""
    seen: dict[str, Tool] = {}
    error, has_more = None, False
    for where, value in values:
        refuse_foreign(value, where)
        if is_client_configuration(value):
            raise NamesServers(where, value, source)
        is_message = at(value, "jsonrpc") or "/" in str(at(value, "method") or "").partition(" ")[0]
        if is_message and at(value, "result", "tools") is None:
            error = at(value, "error") or error
            continue
        if lacking := at(value, "missing_servers"):
            warn(
                f"{where}: it lacks the tools of {lacking}, which failed; "
                f"run `{typed('tool_lab/catalog')}` again"
            )
        page = at(value, "result") or value
        has_more = at(page, "nextCursor") is not None or at(page, "next_cursor") is not None
        listed = list(json_tools(value, where))
        if at(value, "stage") == "catalog":
            listed = with_instructions(listed, value.get("instructions"))
        yield from (located for located in listed if seen.get(located[1].name) != located[1])
        seen.update((tool.name, tool) for _, tool in listed)
    if error and not seen:
        raise InputError(f"{source.path}: the server sent an error, not tools: {brief(error)}")
    if has_more:
        warn(
            f"{source.path} has a nextCursor, so it is only one page of the tool list; "
            "give each further page with another --catalog"
        )


def joined(located: Iterable[LocatedTool], options: ReadOptions) -> Catalog:
    """A name that two servers share becomes SERVER__name for both."""
    located = list(located)
    uses = Counter(tool.name for _, tool in located)
    tools: dict[str, LocatedTool] = {}
    for where, tool in located:
        if tool.name.casefold() in options.none_labels:
            if tool.description and tool.name != NONE and tool.name.casefold() == NONE:
                warn(
                    f"{where}: the tool {brief(tool.name)} has a description, but its name is "
                    "read as no tool; rename it if it is a real one"
                )
            tool = tool._replace(name=NONE)
            if NONE in tools and tools[NONE][1].server != tool.server:
                continue
        elif uses[tool.name] > 1 and tool.server:
            tool = tool._replace(name=f"{tool.server}__{tool.name}")
        if tool.name in tools:
            raise InputError(
                f"{where}: the tool {brief(tool.name)} is listed twice (first at "
                f"{tools[tool.name][0]}); keep one, or name each source: --catalog NAME=PATH"
            )
        tools[tool.name] = where, tool
    return Catalog(tool for _, tool in tools.values())


def renamed_line(located: Iterable[LocatedTool], catalog: Catalog) -> list[str]:
    original = {tool.name for _, tool in located}
    new = [name for name in catalog.tools if name not in original and name != NONE]
    return [f"Names that two sources share became {listing(new, 4)}."] if new else []
