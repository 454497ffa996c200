"""The stable parts of a git repository: HEAD, each ref's trees and subjects, and the index.

The rest of `.git` holds times, and even a tool that only reads rewrites some of it.
"""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from cli import InputError
from runfiles import sha256
from tool_lab.clients.child import Child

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
        digest = sha256(" ".join([tree, subject, *(own for own, _ in before)]).encode())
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
