"""The user's MCP servers and programs, with every path into the fixture moved to the copy."""

from __future__ import annotations

import argparse
import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cli import InputError, warn
from tool_lab.clients.mcp_transports import ServerEntry
from tool_lab.clients.program_files import CODE, code_files, named_paths
from tool_lab.core.episodes import PLACEHOLDER
from tool_lab.core.secrets import learn_fields
from tool_lab.episodes.running.states import check_repositories, learn_from_files
from tool_lab.episodes.running.workspace import Workspace, workspace
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.values import at
from tool_lab.readers.catalogs.client_configs import Place, announcement, entry_of, server_entries
from tool_lab.readers.catalogs.client_dialects import Listed
from tool_lab.readers.catalogs.sources import NamesServers, read_tool_source

VALUE = re.compile(r"""(?:["'`]|^\w+=)([\w./-]+)(?=["'`](?!:)|$)""", re.M)  # and no key
LARGEST_SETTINGS = 2**20
RECORDS = (".log", ".jsonl", ".out")  # What a program wrote down does not steer it.


class Server(NamedTuple):
    listed: Listed
    entry: ServerEntry


def moved_command(argv: Sequence[str], cwd: str, space: Workspace) -> list[str]:
    """A program's words, with each path into the fixture moved. A bare program is from PATH."""
    return [
        space.mentions.moved(word, cwd if position or os.sep in word else "")
        for position, word in enumerate(argv)
    ]


def own_texts(words: Sequence[str], cwd: str, space: Workspace) -> dict[Path, str]:
    """A program's scripts and settings outside the copy, with any .env that it may load."""
    code = code_files(words, cwd, only_imports=True)
    env_files = {folder / ".env" for folder in (Path(cwd), *(path.parent for path in code))}
    texts = {}
    for path in sorted({*named_paths(words, cwd), *code, *env_files}):
        if not path.is_relative_to(space.copy) and path.suffix not in RECORDS:
            with contextlib.suppress(OSError):
                if path.is_file() and path.stat().st_size <= LARGEST_SETTINGS:
                    texts[path] = os.fsdecode(path.read_bytes())
    return texts


def check_own_files(words: Sequence[str], cwd: str, space: Workspace) -> None:
    """Refuses a program whose script or settings name the fixture, since those cannot be moved."""
    is_told = any(str(space.copy) in word for word in words)
    for path, text in own_texts(words, cwd, space).items():
        learn_from_files({path.name: text})
        is_code = bool(CODE.search(path.name)) or "\0" in text
        # A program that is not told where its data is may well find it by a bare name.
        names = () if is_told or "\0" in text else VALUE.findall(text)
        folders = str(path.parent), cwd
        places = (space.mentions.place_in_copy(name, start) for name in names for start in folders)
        if space.mentions.leads_in(text, cwd, is_code=is_code) or any(places):
            raise InputError(
                f"{path} names the fixture, so the original could be changed; pass that "
                f"path in as {PLACEHOLDER}, or keep this file inside the fixture"
            )


def moved_variable(name: str, entry: ServerEntry, space: Workspace) -> str:
    is_a_name = name in ("USER", "LOGNAME", "USERNAME", "TERM")  # and never a relative path
    return space.mentions.moved(entry.env[name], "" if is_a_name else entry.cwd)


def on_the_copy(listed: Listed, path: Path, space: Workspace) -> ServerEntry:
    """A server's entry, with every path that leads into the fixture moved to the copy."""
    filled = space.placed(listed.entry)
    entry = entry_of(listed._replace(entry=filled), path)
    sent = " ".join([entry.url, *entry.headers.values()])
    if not entry.argv and space.mentions.leads_in(sent, ""):
        raise InputError(f"its address or a header names the fixture; write {PLACEHOLDER} there")
    moved = entry._replace(
        argv=moved_command(entry.argv, entry.cwd, space),
        env={name: moved_variable(name, entry, space) for name in entry.env},
        cwd=space.mentions.place_in_copy(os.path.abspath(entry.cwd), "") or entry.cwd,
        private=[value for value in entry.private if str(space.copy) not in value],
    )
    given_cwd = moved.cwd if at(listed.entry, "cwd") else ""
    started, settings_cwd = moved, moved.cwd
    if entry.argv and not given_cwd and moved.cwd == entry.cwd:
        # Or else a relative path in a call would lead into the user's own project.
        values = (word.rpartition("=")[2] for word in (*moved.argv, *moved.env.values()))
        has_folder = filled != listed.entry or any(v.startswith(str(space.copy)) for v in values)
        started = started_in(str(space.copy), moved, keeps_folders=has_folder)
        if not has_folder:
            settings_cwd = started.cwd
            warn(
                f"{listed.name}: its entry has no {PLACEHOLDER}, but it starts in the copy", "note"
            )
    check_own_files([*started.argv, *started.env.values(), given_cwd], settings_cwd, space)
    return started


def started_in(folder: str, entry: ServerEntry, *, keeps_folders: bool) -> ServerEntry:
    """A program that starts elsewhere, and still finds the files and the module that it names."""

    def whole(word: str) -> str:
        flag, equals, name = word.rpartition("=") if word.startswith("-") else ("", "", word)
        path = os.path.join(entry.cwd, name)
        is_folder = (
            keeps_folders and (os.sep in name or name in (".", "..")) and os.path.isdir(path)
        )
        return flag + equals + path if is_folder or os.path.isfile(path) else word

    program, *words = entry.argv
    env = {name: whole(value) for name, value in entry.env.items()}
    places = env["PYTHONPATH"].split(os.pathsep) if "PYTHONPATH" in env else []
    if places := [*([""] if "-m" in words else []), *places]:
        env["PYTHONPATH"] = os.pathsep.join(os.path.join(entry.cwd, place) for place in places)
    argv = [whole(program) if os.path.dirname(program) else program, *map(whole, words)]
    return entry._replace(argv=argv, env=env, cwd=folder)


def in_the_copy(
    words: Sequence[str], moved: Sequence[str], space: Workspace, flag: str
) -> list[str]:
    """The words of a program that runs in the copy. A file that only we have is found here."""
    argv = []
    for word, other in zip(words, moved):
        if os.path.lexists(space.fixture / word) and not os.path.isabs(word) and ".." not in word:
            argv.append(word)
        else:
            argv.append(os.path.abspath(word) if other == word and os.path.isfile(word) else other)
    try:
        check_own_files([*argv, str(space.copy)], str(space.copy), space)
    except InputError as error:
        raise InputError(f"{flag}: {error}") from None
    return argv


def read_servers(
    path: Path, options: ReadOptions, space: Workspace
) -> tuple[dict[str, Server], str]:
    """The servers that a client's configuration switches on, and its digest."""
    try:
        read_tool_source(path, "", options)
    except NamesServers as named:
        learn_fields(named.config)  # An agent may read the file, with its other servers' keys.
        listed, _ = server_entries(named.config, path)
        servers = {}
        for name, server in listed.items():
            try:
                entry = on_the_copy(server, path, space)
                servers[name] = Server(server, entry)
            except InputError as error:
                raise InputError(f"{path}, {name}: {error}") from None
            warn(f"{name}: {space.emptied(announcement(entry))}", "note")
        if servers:
            return servers, named.file.digest
    raise InputError(f'{path}: it starts no server; --mcp takes {{"mcpServers": {{NAME: ...}}}}')


def add_fixture_flag(parser: argparse.ArgumentParser) -> None:
    purpose = f"start the servers on a copy of this folder, which is their {PLACEHOLDER}"
    parser.add_argument("--fixture", metavar="DIR", type=Path, help=purpose)


@contextlib.contextmanager
def place_for(fixture: Path | None, timeout: float) -> Iterator[Place]:
    """Where to start servers that are only asked for their tools."""
    if fixture is None:
        yield Place()
        return
    with workspace(fixture) as space:
        space.renew()
        check_repositories(space, timeout)
        yield Place(partial(on_the_copy, space=space), space.copy, space.emptied)
