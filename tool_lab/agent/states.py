"""What is there after an episode, as named parts."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cli import InputError
from tool_lab.agent.git_state import git_state, outer_place
from tool_lab.agent.workspace import Workspace, is_special
from tool_lab.clients.child import Child, ChildFailed, log_end

State = dict[str, str]
FAILED = "(it could not be read)"
MOST_TEXT = 2**16
SQLITE = b"SQLite format 3\0"
COMMAND = "--state"  # the one part of a command's state


def failure_text(failure: ChildFailed) -> str:
    return f"{failure}: {log_end(failure.log)}".removesuffix(": ")


def mode_line(path: Path) -> str:
    return f"(mode {stat.S_IMODE(path.stat().st_mode):03o})\n"


def journals_of(database: Path) -> list[Path]:
    return [database.with_name(database.name + end) for end in ("-wal", "-journal", "-shm")]


def database_state(path: Path) -> State:
    """The parts of an SQLite database, and none for any other file."""
    if path.is_symlink() or not path.is_file():
        return {}
    with path.open("rb") as file:
        if file.read(len(SQLITE)) != SQLITE:
            return {}
    from tool_lab.agent.sqlite_state import sqlite_state  # Some builds of Python have no sqlite3.

    return sqlite_state([path, *filter(Path.is_file, journals_of(path))])


def content(path: Path) -> str:
    """An entry's mode, and then a short text as it is, or anything else by its digest."""
    if path.is_symlink():
        return f"(a link to {os.readlink(path)})"
    mode = mode_line(path)
    if path.is_dir() or is_special(path):
        return mode + ("(a folder)" if path.is_dir() else "(a socket, pipe or device)")
    with path.open("rb") as file:
        start = file.read(MOST_TEXT)
        text = start.decode("utf-8", "replace")
        if len(start) < MOST_TEXT and "\ufffd" not in text and "\0" not in text:
            return mode + text
        digest = hashlib.sha256(start)
        for block in iter(partial(file.read, 2**20), b""):
            digest.update(block)
        return f"{mode}({file.tell():,} bytes, SHA-256 {digest.hexdigest()})"


def files_and_repositories(root: Path) -> Iterator[Path]:
    """All under a folder. Of a `.git`, only itself, its settings and its hooks."""
    for parent, folders, files in os.walk(root):
        yield from (Path(parent, name) for name in (*folders, *files) if name != "__pycache__")
        if ".git" in folders:
            yield from Path(parent, ".git").glob("config")
            yield from Path(parent, ".git").glob("hooks/*")
        folders[:] = set(folders) - {".git", "__pycache__"}


def folder_state(root: Path, timeout: float) -> State:
    state = {".": content(root) if root.is_dir() else "(removed)"}
    journals: list[Path] = []
    for path in sorted(files_and_repositories(root)):  # A database comes before its journals.
        name = path.relative_to(root).as_posix()
        if path in journals:
            continue
        try:
            if path.name == ".git":
                parts = git_state(path.parent, timeout).items()
                state.update({f"{name}: {part}": text for part, text in parts})
            elif tables := database_state(path):
                state.update({f"{name}: {part}": text for part, text in tables.items()})
                state[name] = mode_line(path)
                journals += journals_of(path)
            else:
                state[name] = content(path)
        except ChildFailed as failure:
            state[name] = f"{FAILED} git {failure_text(failure)}"
        except OSError as error:
            state[name] = f"{FAILED} {error.strerror}"
    return state


def check_repositories(space: Workspace, timeout: float) -> None:
    """Refuses a copy that shares a repository with the original, as a git worktree does."""
    for path in (path for path in files_and_repositories(space.copy) if path.name == ".git"):
        own = space.fixture / path.relative_to(space.copy)
        try:
            if place := outer_place(path.parent, space.copy, timeout):
                raise InputError(
                    f"{own}: it points to {place}, which a copy would change; give a clone"
                )
        except ChildFailed as failure:
            raise InputError(f"{own}: git {failure_text(failure)}") from None


def command_state(argv: Sequence[str], space: Workspace, timeout: float) -> State:
    """The output of --state, which runs in the copy."""
    try:
        output = Child(argv, None, str(space.copy)).whole_output(timeout)
    except ChildFailed as failure:
        return {COMMAND: f"{FAILED} it {failure_text(failure)}"}
    finally:
        space.check_fixture()
    return {COMMAND: output.decode("utf-8", "backslashreplace")}


def unreadable(state: State) -> str:
    """Why a state is not whole, or ""."""
    parts = (part for part, text in state.items() if text.startswith(FAILED))
    return next((f"{part} failed:{state[part].removeprefix(FAILED)}" for part in parts), "")


def differing_parts(state: State, other: State) -> set[str]:
    return {part for part, _ in state.items() ^ other.items()}
