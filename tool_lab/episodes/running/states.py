"""What is there after an episode, as named parts, and how two such states differ.

A repository's state is its branches, commits and index. The rest of `.git` holds times, and even a
tool that only reads rewrites some of it.
"""

from __future__ import annotations

import difflib
import hashlib
import os
import re
import shutil
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from cli import InputError
from runfiles import sha256
from tool_lab.clients.child import Child, ChildFailed, log_end
from tool_lab.clients.program_files import SETTINGS
from tool_lab.core.episodes import Difference
from tool_lab.core.masking import masked
from tool_lab.core.secrets import SURE_NAME, learn, learn_variables, masked_file_text, pairs_in
from tool_lab.episodes.running.workspace import Workspace, is_special

SHOWN_COMMITS = 5
# A repository's own settings could otherwise name a program for git to start.
GIT = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]


def git(folder: Path, timeout: float, *words: str) -> list[str]:
    if not shutil.which("git"):
        raise InputError("git is needed to compare a repository; install it, or give --state")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["GIT_CEILING_DIRECTORIES"] = str(folder.parent)
    output = Child([*GIT, *words], env, str(folder)).whole_output(timeout)
    return [line for line in output.decode("utf-8", "backslashreplace").split("\n") if line]


def outer_place(folder: Path, root: Path, timeout: float) -> str:
    """Where a repository keeps its history or its files, if that is not under `root`."""
    places = git(folder, timeout, "rev-parse", "--git-common-dir", "--show-toplevel")
    return next((p for p in places if not (folder / p).resolve().is_relative_to(root)), "")


def histories(folder: Path, timeout: float) -> dict[str, tuple[str, list[str]]]:
    """Each commit's digest over all trees and subjects up to it, and its latest subjects."""
    commits: dict[str, tuple[str, list[str]]] = {}
    order = "--all", "--topo-order", "--reverse", "--format=%H %T %P;%s"
    for line in git(folder, timeout, "rev-list", *order)[1::2]:
        hashes, _, subject = line.partition(";")
        commit, tree, *parents = hashes.split()
        before = [commits.get(parent, ("", [])) for parent in parents]
        digest = sha256(" ".join([tree, subject, *(part_name for part_name, _ in before)]).encode())
        earlier = before[0][1][: SHOWN_COMMITS - 1] if before else []
        commits[commit] = digest, [f"{subject} (tree {tree[:10]})", *earlier]
    return commits


def git_state(folder: Path, timeout: float) -> dict[str, str]:
    commits = histories(folder, timeout)

    def history(commit: str) -> str:
        digest, subjects = commits.get(commit, (commit, []))
        return "\n".join([*subjects, f"history {digest[:12]}"])

    head = Path(git(folder, timeout, "rev-parse", "--absolute-git-dir")[0], "HEAD")
    pointer = head.read_text("utf-8", "replace").strip()
    state = {"HEAD": pointer if pointer.startswith("ref:") else history(pointer)}
    for line in git(
        folder, timeout, "for-each-ref", "--format=%(refname) %(objectname) %(*objectname)"
    ):
        name, *objects = line.split()
        state[name] = history(objects[-1])  # An annotated tag stands for its commit.
    for line in git(folder, timeout, "ls-files", "--stage"):
        entry, _, path = line.partition("\t")
        mode, blob, stage = entry.split()
        part = f"index, {path}" if stage == "0" else f"index, {path} (stage {stage})"
        state[part] = f"{mode} {blob[:12]}"
    return state


State = dict[str, str]
FAILED = "(it could not be read)"
TIMED_OUT = f"{FAILED} it was stopped by a"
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
    # Imported here, since some builds of Python have no sqlite3.
    from tool_lab.episodes.running.databases import sqlite_state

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
        original = space.fixture / path.relative_to(space.copy)
        try:
            if place := outer_place(path.parent, space.copy, timeout):
                raise InputError(
                    f"{original}: it points to {place}, which a copy would change; give a clone"
                )
        except ChildFailed as failure:
            raise InputError(f"{original}: git {failure_text(failure)}") from None


def command_state(argv: Sequence[str], space: Workspace, timeout: float) -> State:
    """The output of --state, which runs in the copy."""
    try:
        output = Child(argv, None, str(space.copy)).whole_output(timeout)
    except ChildFailed as failure:
        opening = TIMED_OUT if failure.is_late else f"{FAILED} it"
        return {COMMAND: f"{opening} {failure_text(failure)}"}
    finally:
        space.check_fixture()
    return {COMMAND: output.decode("utf-8", "backslashreplace")}


def unreadable(state: State) -> str:
    """Why a state is not whole, or ""."""
    parts = (part for part, text in state.items() if text.startswith(FAILED))
    return next((f"{part} failed:{state[part].removeprefix(FAILED)}" for part in parts), "")


def differing_parts(state: State, other: State) -> set[str]:
    return {part for part, _ in state.items() ^ other.items()}


MOST_SHOWN, MOST_DIFFERENCES = 1000, 20
MOST_MATCHED = 2000  # lines, since matching takes the square of their number
SECRET_FILE = re.compile(
    r"(?:^|/)(?:\.env[^/]*|[^/]*\.(?:env|pem|key|p12|pfx|tfvars)|id_[a-z0-9]+|\.(?:netrc|npmrc|"
    r"pypirc|pgpass|htpasswd)|[^/]*(?:secret|credential|passw)[^/]*)\Z|(?:^|/)\.?secrets?/",
    re.I,
)
PRESENT, HIDDEN = "(it is there)", "(not shown, since it may hold secrets)"


def learn_from_files(state: State) -> None:
    """Takes note of the secrets in .env and in settings, which an agent may read and repeat."""
    for part, text in state.items():
        if SECRET_FILE.search(part):
            learn_variables(pairs_in(text))
            learn(text.splitlines())
        elif part.lower().endswith(SETTINGS):
            learn_variables(pair for pair in pairs_in(text) if SURE_NAME.search(pair[0]))


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (place for place, (a, b) in enumerate(zip(old, new)) if a != b)
    return next(differing, min(len(old), len(new)))


def changed_lines(expected: str, actual: str) -> tuple[str, str]:
    """
    >>> changed_lines("a\\nb\\nc\\nd", "a\\nB\\nc")
    ('b\\nd', 'B')
    """
    old, new = expected.split("\n"), actual.split("\n")
    start = shared_start(old, new)
    old, new = old[start : start + MOST_MATCHED], new[start : start + MOST_MATCHED]
    changes = [c for c in difflib.SequenceMatcher(None, old, new).get_opcodes() if c[0] != "equal"]
    lost = [line or "(an empty line)" for _, i, j, _, _ in changes for line in old[i:j]]
    added = [line or "(an empty line)" for _, _, _, i, j in changes for line in new[i:j]]
    return "\n".join(lost), "\n".join(added)


def excerpts(expected: str, actual: str) -> list[str]:
    """Two long texts, cut to the place where they begin to differ."""
    same = shared_start(expected, actual)
    start = same - 40 if same > 60 else 0
    end = start + MOST_SHOWN
    opening = "…" if start else ""
    return [opening + t[start:end] + ("…" if len(t) > end else "") for t in (expected, actual)]


def shown_sides(part: str, expected: str | None, actual: str | None) -> Sequence[str | None]:
    if expected is None or actual is None:
        return [None if text is None else PRESENT for text in (expected, actual)]
    if SECRET_FILE.search(part):
        return HIDDEN, HIDDEN
    mask = masked if ".git: " in part else masked_file_text  # Git's digests look like keys.
    # First as wholes, since a private key is known only by its first line.
    lines = changed_lines(masked(expected), masked(actual))
    return excerpts(*map(mask, lines))


def differences(
    expected: State, actual: State, parts: Collection[str], emptied: Callable[[str], str]
) -> list[Difference]:
    """The first few of these parts."""
    found = []
    for part in sorted(parts)[:MOST_DIFFERENCES]:
        texts = (text and emptied(text) for text in (expected.get(part), actual.get(part)))
        found.append(Difference(masked(part), *shown_sides(part, *texts)))
    return found
