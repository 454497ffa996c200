"""Which rows of an earlier run still stand, so that two runs are never mixed.

--jobs, --timeout, --retries, --max-tokens and a key may change in the course of a run. So may
--max-chars and --earlier: the rows whose texts they change are asked for again, and a copy of the
earlier picks is kept.
"""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Callable

from cli import InputError, brief
from runfiles import Json
from tool_lab.core import secrets
from tool_lab.core.journal import START_OVER, Records, check_settings
from tool_lab.core.masking import masked, masked_data
from tool_lab.core.seal import EARLIER, task_key
from tool_lab.core.types import Task
from tool_lab.routers.program_edits import CODE_KEYS

# Settings that may change, each with a test: would its earlier value have asked the same of a task?
Adjustable = Mapping[str, Callable[[Any, Task], bool]]


def masked_settings(settings: Json) -> Json:
    """Settings as they are written and compared, so a key may change in the course of a run."""
    with contextlib.suppress(ValueError):  # Word by word, since quoting can respell a secret.
        secrets.learn(words := shlex.split(str(settings.get("command", ""))))
        if (hidden := list(map(masked, words))) != words:
            settings = {**settings, "command": shlex.join(hidden)}
    secrets.learn([str(settings.get("url", ""))])
    secrets.learn_fields(settings.get("extra"))
    free_text = {key: settings[key] for key in ("command", "url", "extra") if key in settings}
    return {**settings, **masked_data(free_text)}


def standing(
    out: Path,
    tasks: Mapping[str, Task],
    settings: Json,
    adjustable: Adjustable,
    earlier: Json,
    records: Records,
) -> Records:
    """The records that need not be asked for again. Rows may have been added, but none changed."""
    earlier, apart = masked_settings(earlier), dict.fromkeys([*CODE_KEYS, *adjustable])
    check_settings(out, {**earlier, **apart}, {**settings, **apart})
    changed = [key for key in adjustable if earlier.get(key) != settings.get(key)]
    kept = {}
    for key, record in records.items():
        if "error" in record:
            continue
        task = tasks.get(key)
        if task and EARLIER not in earlier:  # That release knew a task by its request and tools.
            task = Task(*task[:3])
        if not task or record.get("asked") != task_key(task):
            raise InputError(
                f"{out}: the row {brief(key)} was answered for another request, other turns or "
                f"other tools, or is gone, and runs are not mixed; {START_OVER}"
            )
        if all(adjustable[name](earlier.get(name), tasks[key]) for name in changed):
            kept[key] = {**record, "asked": task_key(tasks[key])}
    return kept
