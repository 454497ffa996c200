"""The files behind a command, by which an edited program is told from the one that ran before.

They are the files that its words name, and the code that those mention and that lies beside them.
Installed packages are not examined.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from runfiles import sha256
from tool_lab.core.secrets import SECRET_NAME

CODE_DIGEST = "code_sha256"  # its key among a run's settings
CODE = re.compile(
    r"\.(py|[cm]?[jt]sx?|[a-z]{0,2}sh|rb|pl|pm|php|lua|r|go|jar|java|ps1|bat|cmd|exe)\Z", re.I
)
RELATIVE_IMPORT = re.compile(r"""["'](\.\.?/[\w./-]+)["']""")
SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties")
IMPORT = re.compile(r"^[ \t]*(?:from|import|source|require|use)\b.*|require\(.*", re.M)
NOT_OWN_CODE = ("node_modules", "site-packages", "__pycache__", "venv")
LARGE = 2**28  # Of a larger file, such as a model's weights, only so much is read.
LARGEST_SOURCE = 2**22


def file_digest(path: str | Path) -> str:
    hashed = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            while file.tell() < LARGE and (block := file.read(2**20)):
                hashed.update(block)
    except OSError:
        return ""
    return hashed.hexdigest()


def possible_paths(words: Sequence[str]) -> Iterator[str]:
    """Each word after the program, and its parts. A secret's file is none of our business."""
    for flag, word in zip(words, words[1:]):
        if flag == "-m":  # A Python module.
            yield from (word.replace(".", "/") + end for end in (".py", "/__main__.py"))
        elif not (flag.startswith("-") and SECRET_NAME.search(flag.removesuffix("-file"))):
            yield from (word, *re.split(r"""[\s=:;"']+""", word))  # as in --prompt=a.txt, or sh -c


def named_paths(words: Sequence[str], cwd: str) -> list[Path]:
    """The files that a command names. A program from PATH is not among them."""
    program = [word for word in words[:1] if os.path.dirname(word)]
    paths = (os.path.join(cwd, word) for word in (*program, *possible_paths(words)))
    return [Path(os.path.abspath(path)) for path in paths if os.path.isfile(path)]


def is_code(path: str | Path) -> bool:
    return bool(CODE.search(str(path))) or (os.name != "nt" and os.access(path, os.X_OK))


def is_input(path: Path) -> bool:
    """Whether a file that a command names steers it, and is not one that it writes."""
    return is_code(path) or path.suffix.lower() in (*SETTINGS, ".md")


def source_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_SOURCE).decode("utf-8", "replace")
    except OSError:
        return ""


def entries_by_name(folder: Path) -> dict[str, list[Path]]:
    """A folder's code files and folders, under the names by which they are imported."""
    entries: dict[str, list[Path]] = {}
    with contextlib.suppress(OSError):
        for path in folder.iterdir():
            if CODE.search(path.name):
                entries.setdefault(path.stem, []).append(path)
            elif path.name not in NOT_OWN_CODE and path.is_dir() and not path.is_symlink():
                entries.setdefault(path.name, []).append(path)
    return entries


def mentioned(
    words: set[str], folder: Path, entries_of: Callable[[Path], dict[str, list[Path]]]
) -> Iterator[Path]:
    """The code files of a folder whose names are among the words, and so on in its folders."""
    entries = entries_of(folder)
    for name in entries.keys() & words:
        for path in entries[name]:
            yield from [path] if CODE.search(path.name) else mentioned(words, path, entries_of)


def code_files(
    words: Sequence[str], cwd: str, python_path: str = "", *, only_imports: bool = False
) -> set[Path]:
    """A command's scripts, with all the code that they may import. Empty if it names none.

    Any word of a script may be the name of such code, or with `only_imports` those of its imports.
    """
    roots = [Path(cwd, folder) for folder in python_path.split(os.pathsep) if folder]
    places = [cwd, *map(str, roots)] if "-m" in words else [cwd]
    named = {path for place in places for path in named_paths(words, place)}
    queue = [path for path in named if CODE.search(path.name)]
    roots += [Path(cwd)] if "-m" in words else [path.parent for path in queue]
    found, entries_of = set(queue), cache(entries_by_name)
    for path in queue:
        source = "\n".join(IMPORT.findall(source_of(path))) if only_imports else source_of(path)
        names = {"__init__", "index", *re.findall(r"\w+", source), *re.findall(r"[\w-]+", source)}
        beside = {(path.parent / text).parent for text in RELATIVE_IMPORT.findall(source)}
        for folder in {path.parent, *roots, *beside}:
            new = set(mentioned(names, Path(os.path.abspath(folder)), entries_of)) - found
            found.update(new)
            queue.extend(new)
    return found


def code_digest(paths: Iterable[Path]) -> str:
    """One digest for all, which is the same wherever they lie."""
    named = sorted(f"{path.name} {file_digest(path)}" for path in set(paths))
    return sha256(os.fsencode("\n".join(named)))
