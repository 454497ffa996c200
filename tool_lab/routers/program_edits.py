"""Whether a router that is a program was edited since some of its picks were saved."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from runfiles import Json
from tool_lab.clients.program_files import CODE_DIGEST, file_digest, is_code, possible_paths
from tool_lab.core.masking import masked_name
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
