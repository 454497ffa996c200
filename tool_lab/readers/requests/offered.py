"""The tools that each request is offered: those of --catalog, of its row, or of its log."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from cli import InputError, warn
from runfiles import parse_json
from tool_lab.core.tool_names import tools_named
from tool_lab.core.types import Catalog, Task, Tool
from tool_lab.core.wording import listing
from tool_lab.formats.columns import Record
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.json_text import cell_value
from tool_lab.readers.catalogs.skills import listed_skills
from tool_lab.readers.catalogs.sources import joined, read_tool_source, renamed_line
from tool_lab.readers.catalogs.tool_lists import json_tools
from tool_lab.readers.conversations.logs import (
    LISTING,
)
from tool_lab.readers.names import Names
from tool_lab.readers.requests import answers
from tool_lab.readers.requests.answers import WrittenAnswer
from tool_lab.readers.requests.roles import (
    RequestOptions,
)


def row_catalogs(
    records: Sequence[Record],
    column: str | None,
    catalog: Catalog | None,
    *,
    options: ReadOptions,
    prefer_catalog: bool,
    sources: str,
) -> list[Catalog]:
    """The catalog of each record. `sources` names the catalog's files, for a warning."""
    if column is None:
        if catalog is None:
            where = records[0].where
            raise InputError(f"{where}: no tools are given; add --catalog, or a 'tools' field")
        return [catalog] * len(records)
    names, shared = Names(options, "tool"), catalog or Catalog()
    by_text: dict[object, Catalog] = {}
    by_tools: dict[str, Catalog] = {}
    overruled: dict[str, None] = {}
    used = False

    def completed(tool: Tool, where: str) -> Tool:
        nonlocal used
        listed = shared.tools.get(names.option(tool.name, shared, where))
        if listed is None:
            return tool
        wins = prefer_catalog or not tool.description
        used = used or wins
        if not wins and listed.description not in ("", tool.description):
            overruled[tool.name] = None
        first, second = (listed, tool) if wins else (tool, listed)
        details = (part or other for part, other in zip(first[1:], second[1:]))
        return Tool(tool.name if tool.description else listed.name, *details)  # type: ignore[arg-type]

    def own_catalog(value: Any, where: str) -> Catalog:
        if not isinstance(value, Catalog):
            located = json_tools(listed_in(value, where), where)
            tools, literal = list(joined(located, options).tools.values()), False
        elif catalog:
            tools, literal = list(value.tools.values()), value.literal
        else:
            return value
        tools = [completed(tool, where) for tool in tools] if catalog else tools
        return by_tools.setdefault(repr(tools), Catalog(tools, literal=literal))

    catalogs = []
    for where, fields in records:
        value = fields.pop(column, None)  # Descriptions are most of a file, so none is kept twice.
        if value is None or value == "":
            catalogs.append(shared)
            used = True
            continue
        key = value if isinstance(value, (str, Catalog)) else repr(value)
        if key not in by_text:
            by_text[key] = own_catalog(value, where)
        catalogs.append(by_text[key])
    if sources and (overruled or not used):
        which = f"those of {listing(overruled, 3)} are" if used else "its descriptions are"
        warn(
            f"{sources}: {which} not used, since the rows carry their own tools; "
            "add --prefer-catalog to let the catalog's descriptions win"
        )
    return catalogs


def listed_in(value: Any, where: str) -> Any:
    if not isinstance(value := cell_value(value), str):
        return value
    if value[0] in "[{":
        return parse_json(value, f"{where}, tools")
    return list(filter(str.strip, re.split(r"[,;|\n]", value)))


def with_tools(
    tasks: Sequence[Task],
    records: Sequence[Record],
    columns: Mapping[str, str],
    catalog: Catalog | None,
    spec: RequestOptions,
) -> list[Task]:
    sources = ", ".join(str(path) for _, path in spec.catalogs)
    offered = row_catalogs(
        records,
        columns.get("tools"),
        catalog,
        options=spec.options,
        prefer_catalog=spec.prefer_catalog,
        sources=sources,
    )
    return [
        Task(task.id, task.request, row_catalog, *task[3:])
        for task, row_catalog in zip(tasks, offered)
    ]


def with_listed_skills(records: Sequence[Record]) -> None:
    """Gives each turn for its tools the skills that the agent was told of, if the log has any."""
    listings = [fields.get(LISTING, ()) for _, fields in records]
    if any(listings):
        catalogs = {skills: Catalog(listed_skills(skills)) for skills in dict.fromkeys(listings)}
        for (_, fields), skills in zip(records, listings):
            fields["tools"] = catalogs[skills]


def read_catalogs(
    spec: RequestOptions, cells: Sequence[WrittenAnswer]
) -> tuple[Catalog, Catalog, dict[str, str], list[str]]:
    """The tools, those that a model is shown, the files' digests and their summaries.

    A skill that is hidden from the model is among the first if an answer names it.
    """
    needed = answers.mentioned([*cells, WrittenAnswer("", spec.skill or "")])
    sources = [read_tool_source(path, name, spec.options, needed) for name, path in spec.catalogs]
    located = [tool for source in sources for tool in source.tools]
    catalog = shown = joined(located, spec.options)
    hidden = {name for source in sources for name in source.hidden}
    hidden -= set(tools_named(spec.skill, catalog) if spec.skill else ())
    if hidden and cells:
        names = listing(sorted(hidden))
        warn(f"the answers name {names}, which a model is not shown, and so cannot pick")
        kept = (
            t
            for source in sources
            for t in source.tools
            if t[1].name not in hidden & set(source.hidden)
        )
        shown = joined(kept, spec.options)
    digests = {
        numbered("catalog", n): tool_source.digest for n, tool_source in enumerate(sources, 1)
    }
    lines = [*(source.summary for source in sources), *renamed_line(located, catalog)]
    return catalog, shown, digests, lines


def numbered(key: str, number: int) -> str:
    return f"{key}:{number}" if number > 1 else key
