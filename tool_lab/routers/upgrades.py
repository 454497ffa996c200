"""Picks and journals of an earlier release, as this one would have saved them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from tool_lab.clients.program_files import CODE_DIGEST, file_digest
from tool_lab.core.reuse import SavedWork
from tool_lab.core.seal import EARLIER, task_key
from tool_lab.core.types import Catalog, Task
from tool_lab.formats.schemas import NO_PARAMETERS, json_schema, portable_parameters
from tool_lab.routers.selection import ConfiguredRouter
from tool_lab.routers.settings import FILES, FUNCTIONS_FILE, masked_settings


def upgraded_picks(
    saved: SavedWork, *, configured: ConfiguredRouter, tasks: Mapping[str, Task], path: Path
) -> SavedWork:
    """`path` is the file that held them."""
    settings, records, now = (
        masked_settings(saved.settings),
        dict(saved.records),
        configured.settings,
    )
    if EARLIER not in settings:
        # It sent no earlier turns, and knew a task by its request and tools. Its programs could
        # not have wanted the turns, but a model now gets them.
        settings[EARLIER] = 0 if "prompt" in now else now[EARLIER]
        for key in records.keys() & tasks.keys():
            if records[key].get("asked") == task_key(Task(*tasks[key][:3])):
                records[key] = {**records[key], "asked": task_key(tasks[key])}
    if settings.get("router") == now["router"] == "chat" and settings.get("prompt") in (1, 2):
        # Those prompts differ only in how they offered some tools.
        stale = {
            task_key(task)
            for task in (tasks.values() if settings.get("ask") == "tools" else ())
            if takes_any_value(task.catalog)
            or (settings["prompt"] == 1 and not is_sent_as_written(task.catalog))
        }
        records = {key: row for key, row in records.items() if row.get("asked") not in stale}
        settings["prompt"] = 3
    if CODE_DIGEST in now and CODE_DIGEST not in settings:
        # It recorded only the files that the user named. Of the rest, only their times can tell.
        recorded = {settings.get(FUNCTIONS_FILE), *(settings.get(FILES) or {}).values()}
        others = (file for file in configured.code if file.exists())
        is_edited = any(
            file.stat().st_mtime > path.stat().st_mtime and file_digest(file) not in recorded
            for file in others
        )
        settings[CODE_DIGEST] = None if is_edited else now[CODE_DIGEST]
    if FILES in now:
        settings.setdefault(FILES, {})
    return saved._replace(settings=settings, records=records)


@lru_cache(maxsize=64)
def is_sent_as_written(catalog: Catalog) -> bool:
    return not any(
        tool.name[0] in "-0123456789"
        or portable_parameters(tool.parameters)
        != {**NO_PARAMETERS, **json_schema(tool.parameters or {})}
        for tool in catalog.callable_tools()
    )


@lru_cache(maxsize=64)
def takes_any_value(catalog: Catalog) -> bool:
    """Whether a tool has a value of any type, which used to be offered as a text."""
    schemas = [tool.parameters for tool in catalog.callable_tools()]
    as_sent = json.dumps(list(map(portable_parameters, schemas)))
    return '"items": {}' in as_sent or '"type": "any"' in json.dumps(schemas)
