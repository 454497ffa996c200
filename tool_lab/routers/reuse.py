"""Which rows of an earlier run can be used again, so that two runs are never mixed.

--jobs, --timeout, --retries, --max-tokens and a key may change in the course of a run. So may
--max-chars and --earlier: the rows whose texts they change are asked for again, and a copy of the
earlier picks is kept.
"""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Callable

from cli import InputError, brief
from runfiles import Json
from tool_lab.clients.program_files import CODE_DIGEST, file_digest, is_code, possible_paths
from tool_lab.core import secrets
from tool_lab.core.journal import START_OVER, Records, check_settings
from tool_lab.core.masking import masked, masked_data, masked_name
from tool_lab.core.seal import EARLIER, task_key
from tool_lab.core.types import Task
from tool_lab.core.wording import listing

FILES, FUNCTIONS_FILE = "files_sha256", "file_sha256"
CODE_KEYS = (FILES, FUNCTIONS_FILE, CODE_DIGEST)


def named_files(words: Sequence[str]) -> dict[str, str]:
    """Each file's digest. An interpreter from PATH is left out, so that it may be upgraded."""
    program = shutil.which(words[0]) or words[0]
    paths = [p for p in possible_paths(words) if os.path.isfile(p) and masked_name(p) == p]
    if os.path.isfile(program) and (os.path.dirname(words[0]) or not paths):
        paths.insert(0, program)
    return {path: file_digest(path) for path in paths}


def without_written(settings: Json) -> Json:
    """The settings without the files that the program itself has changed, such as its log."""
    if FILES not in settings:
        return settings
    files = settings[FILES].items()
    return {**settings, FILES: {p: d for p, d in files if is_code(p) or file_digest(p) == d}}


def edit_between(earlier: Json, now: Json, code: Iterable[Path], saved: Path) -> str:
    """What shows that the program has changed since the picks in `saved` were made, or ""."""
    before, files = earlier.get(FILES) or {}, now.get(FILES, {})
    changed = [path for path, digest in files.items() if before.get(path, digest) != digest]
    if CODE_DIGEST not in earlier:  # Then only the files' times can tell of what it imports.
        recorded = {earlier.get(FUNCTIONS_FILE), *before.values()}
        others = (path for path in code if path.exists() and file_digest(path) not in recorded)
        changed += [str(path) for path in others if path.stat().st_mtime > saved.stat().st_mtime]
    if changed:
        return f"{listing(dict.fromkeys(changed))} changed"
    is_same = all(earlier.get(key) in (None, now.get(key)) for key in (FUNCTIONS_FILE, CODE_DIGEST))
    return "" if is_same else "the router's code changed"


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
