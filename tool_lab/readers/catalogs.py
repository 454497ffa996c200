"""Catalogs in every usual shape, read as {name: description}, and labels matched to them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cli import InputError, brief, warn
from study import NONE
from tool_lab.core.files import folder_digest
from tool_lab.core.text import Source, is_json, json_values, read_source, scalar, tidy
from tool_lab.core.wording import listing
from tool_lab.readers.records import columns_of, folded, read_records
from tool_lab.readers.skills import read_skill, skill_files

NAME_COLUMNS = ("name", "tool_name", "tool", "skill", "function", "название", "имя", "инструмент")
DESCRIPTION_COLUMNS = ("description", "tool_description", "desc", "описание")
TOOL_KEYS = {"description", "parameters", "inputschema", "input_schema"}
Tool = tuple[str, object, object]  # where it stands, its name, its description


class Reading(NamedTuple):
    """The flags that apply to every file."""

    encoding: str | None = None
    none_labels: frozenset[str] = frozenset([NONE])  # case-folded


def read_catalog(paths: Sequence[Path], reading: Reading) -> tuple[dict[str, str], list[str]]:
    """The tools of all these files and folders, and the digest of each."""
    tools: list[Tool] = []
    digests = []
    for path in paths:
        if path.is_dir():
            sources = [read_source(file, reading.encoding) for file in skill_files(path)]
            found: list[Tool] = [(str(s.path), *read_skill(s)) for s in sources]
            digests.append(folder_digest({s.path.relative_to(path): s.digest for s in sources}))
        else:
            source = read_source(path, reading.encoding)
            found = list(file_tools(source))
            digests.append(source.digest)
        if not found:
            raise InputError(f"{path}: lists no tools")
        if not any(description for _, _, description in found):
            warn(f"{path}: no tool has a 'description', so only names can be matched")
        tools += found
    return as_options(tools, reading), digests


def file_tools(source: Source) -> Iterator[Tool]:
    if source.path.suffix.lower() == ".md":
        yield (str(source.path), *read_skill(source))
    elif is_json(source):
        for where, value in json_values(source):
            yield from json_tools([value] if is_tool(value) else value, where)
    else:
        yield from table_tools(source)


def table_tools(source: Source) -> Iterator[Tool]:
    records = list(read_records(source, [NAME_COLUMNS, DESCRIPTION_COLUMNS]))
    columns = columns_of(records)
    name, description = (
        next((columns[known][0] for known in names if known in columns), "?")
        for names in (NAME_COLUMNS, DESCRIPTION_COLUMNS)
    )
    if records and name == "?":
        raise InputError(
            f"{source.path}: no column of tool names among {listing(columns)}; "
            "start the file with the header name,description"
        )
    return ((where, fields[name], fields.get(description)) for where, fields in records)


def is_tool(value: object) -> bool:
    """Whether an object is one tool, and not a {name: description} catalog."""
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("function"), dict) and "name" in value["function"]:
        return True
    keys = set(map(folded, value))
    return keys == {"name"} or ("name" in keys and bool(keys & TOOL_KEYS) and "tools" not in keys)


def json_tools(value: Any, where: str) -> Iterator[Tool]:
    if isinstance(value, dict) and "jsonrpc" in value and "error" in value:
        raise InputError(f"{where}: the server sent an error, not tools: {brief(value['error'])}")
    if isinstance(value, dict) and isinstance(value.get("result"), dict):
        value = value["result"] if "tools" in value["result"] else value
    if isinstance(value, dict):
        wrapper = next((k for k in ("tools", "functions") if isinstance(value.get(k), list)), None)
        if wrapper and value.get("nextCursor") is not None:
            warn(
                f"{where} has a nextCursor, so it is only one page of the tool list; "
                "give each further page with another --catalog"
            )
        value = value[wrapper] if wrapper else value
    if isinstance(value, dict):
        for name, entry in value.items():
            if isinstance(entry, dict) and entry and "description" not in entry:
                raise InputError(f"{where}: {brief(name)} holds an object with no 'description'")
            yield where, name, entry.get("description") if isinstance(entry, dict) else entry
    elif isinstance(value, list):
        for number, entry in enumerate(value, 1):
            yield listed_tool(entry, f"{where}, tool {number}")
    else:
        raise InputError(f"{where}: tools must be a list or an object, not {brief(value)}")


def listed_tool(entry: Any, where: str) -> Tool:
    if not isinstance(entry, dict):
        return where, entry, None
    if isinstance(entry.get("function"), dict):
        entry = entry["function"]
    if "name" not in entry or "description" not in entry:
        entry = {folded(key): value for key, value in entry.items()}
    name = next((entry[key] for key in NAME_COLUMNS if key in entry), None)
    if name is None and entry.get("type") not in (None, "function", "custom"):
        name = entry["type"]  # A provider's built-in tool, such as {"type": "web_search"}.
    if name is None:
        raise InputError(f"{where}: the tool has no 'name'; give it one")
    return where, name, next((entry[key] for key in DESCRIPTION_COLUMNS if key in entry), None)


def as_options(tools: Iterable[Tool], reading: Reading) -> dict[str, str]:
    options: dict[str, str] = {}
    for where, raw_name, description in tools:
        name = scalar(raw_name, where, "a tool's name")
        if not name:
            raise InputError(f"{where}: a tool's name is empty; fill it in")
        if description is not None and not isinstance(description, str):
            raise InputError(f"{where}: the description of {brief(name)} must be text")
        name = NONE if name.casefold() in reading.none_labels else name
        if name in options:
            raise InputError(f"{where}: the tool {brief(name)} is listed twice; keep one")
        options[name] = description or ""
    return options


class Labels:
    """Finds the option that an answer or a pick names."""

    def __init__(self, reading: Reading) -> None:
        self.none_labels = reading.none_labels
        self.options: Collection[str] = ()
        self.by_case: dict[str, list[str]] = {}

    def resolve(self, value: object, options: Collection[str], where: str, what: str) -> str:
        """The option's own spelling, or the label as written if it names no option."""
        if isinstance(value, list) and len(value) < 2:
            value = value[0] if value else None
        label = NONE if value is None else scalar(value, where, f"the {what} (one tool)")
        if label in options:
            return label
        if label.casefold() in self.none_labels:
            return NONE
        if options is not self.options:  # Rows mostly share one catalog: fold it once.
            self.options, self.by_case = options, {}
            for name in options:
                self.by_case.setdefault(name.casefold(), []).append(name)
        fits = self.by_case.get(label.casefold(), [label])
        if len(fits) > 1:
            raise InputError(f"{where}: the {what} {brief(label)} fits {listing(fits)}; write one")
        return fits[0]


def none_labels(extra: Iterable[str]) -> frozenset[str]:
    return frozenset([NONE, *(tidy(label).casefold() for label in extra)])
