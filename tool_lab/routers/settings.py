"""A router's settings, as its seal and its journal record them."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from typing import Any, Callable

from runfiles import Json
from tool_lab.clients.program_files import CODE_DIGEST, file_digest, is_code, possible_paths
from tool_lab.core import secrets
from tool_lab.core.masking import masked, masked_data, masked_name
from tool_lab.core.seal import EARLIER
from tool_lab.core.types import Task

FILES, FUNCTIONS_FILE = "files_sha256", "file_sha256"
CODE_KEYS = (FILES, FUNCTIONS_FILE, CODE_DIGEST)
# What a user would call each part of a router, and the settings that it shows in.
SETTINGS = {
    "kind of router": ("router",),
    "server": ("url",),
    "code": ("command", "function", *CODE_KEYS),
    "--earlier": (EARLIER,),
    **{
        f"--{key.replace('_', '-')}": (key,)
        for key in ("model", "ask", "extra", "examples", "max_chars", "shortlist", "threshold")
    },
}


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
