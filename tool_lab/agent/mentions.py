"""Finds where a text names the fixture, however it is spelt, and makes it name the copy."""

from __future__ import annotations

import mmap
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from tool_lab.core.episodes import PLACEHOLDER

# What may be a path, within a list, an address, JSON or a shell's command.
PATH_LIKE = re.compile(r"""[^\s"'`=:,;?&<>|()\[\]{}]+""")
LEAD = re.compile(r"-\w(?=[/.~])|@|//localhost(?=/)|/*(?=/)|")  # as in -d/path and file:///path
LONGEST_PATH = 4096


class Mentions:
    def __init__(self, fixture: Path, copy: Path) -> None:
        self.fixture, self.copy = fixture.resolve(), copy
        paths = {str(self.fixture), os.path.abspath(fixture)}
        if self.fixture.is_relative_to(home := Path.home()) and self.fixture != home:
            paths.add(f"~/{self.fixture.relative_to(home).as_posix()}")
        spellings = spellings_of(paths)
        starts = r"(?:(?<![\w.~-])|(?<=//localhost)|(?<=(?<![\w-])-\w))"
        self.whole_path = re.compile(starts + either(spellings))
        self.byte_spellings = list(map(os.fsencode, spellings))
        self.byte_path = re.compile(os.fsencode(either(spellings)))

    def place_in_copy(self, path: str, cwd: str) -> str:
        """Where a path is in the copy, if it leads into the fixture. A relative one needs `cwd`."""
        path = os.path.expanduser(path)
        if not path or len(path) > LONGEST_PATH or not (cwd or os.path.isabs(path)):
            return ""
        try:
            real = Path(os.path.realpath(os.path.join(cwd, path)))
        except (OSError, ValueError):
            return ""
        if not real.is_relative_to(self.fixture):
            return ""
        place = str(self.copy / real.relative_to(self.fixture))
        return place + "/" if path.endswith("/") else place

    def moved_token(self, match: re.Match[str], cwd: str) -> str:
        token = match[0]
        is_label = match.string.startswith(("://", "=", '":'), match.end())  # a scheme or a key
        if "/" not in token and (is_label or not cwd):
            return token
        lead = "".join(LEAD.findall(token)[:1])
        path = token.removeprefix(lead)
        if cwd:
            path = re.sub(r"\A\$PWD\b", ".", re.sub(r"\A\$HOME\b", "~", path))
        for written in dict.fromkeys([path, unquote(path)]):
            if place := self.place_in_copy(written, cwd):
                return lead + place
        # In sqlite:///data/app.db the path is relative. With two slashes it may be a host.
        relative = token.lstrip("/")
        is_file = token.startswith("//") and os.path.isfile(os.path.join(cwd, relative))
        place = self.place_in_copy(relative, cwd) if token.startswith("///") or is_file else ""
        return token.removesuffix(relative) + place if place else token

    def with_whole_paths_moved(self, text: str) -> str:
        return self.whole_path.sub(lambda _: str(self.copy), text)

    def moved(self, text: str, cwd: str = "") -> str:
        """A text with the copy's path for the placeholder, and for each path into the fixture.

        With `cwd`, the text is for a program that starts there, and relative paths count too.
        """
        if cwd and Path(os.path.realpath(cwd)).is_relative_to(self.fixture):
            cwd = ""  # It will start in the copy, so those are right as they are.
        text = self.with_whole_paths_moved(text.replace(PLACEHOLDER, str(self.copy)))
        if cwd and not PATH_LIKE.fullmatch(text):  # A name may have a space or a comma in it.
            if os.path.exists(os.path.join(cwd, text)) and (place := self.place_in_copy(text, cwd)):
                return place
            relative = os.path.relpath(self.fixture, os.path.realpath(cwd))
            if not PATH_LIKE.fullmatch(relative):
                pattern = r"(?<![\w./-])(?:\./)?" + either(spellings_of({relative}))
                text = re.sub(pattern, lambda _: str(self.copy), text)
        return PATH_LIKE.sub(lambda match: self.moved_token(match, cwd), text)

    def is_in_file(self, path: Path) -> bool:
        """Whether a file of any kind or size holds the fixture's whole path."""
        if not path.stat().st_size:
            return False
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            may_be_there = any(data.find(spelling) >= 0 for spelling in self.byte_spellings)
            return may_be_there and bool(self.byte_path.search(data))

    def leads_in(self, text: str, cwd: str, *, is_code: bool = False) -> bool:
        """Whether a program's own file names the fixture. A lone word there is just a word, and
        code has much that only looks like a relative path, as `resources/read` does."""
        for token in {token for token in PATH_LIKE.findall(text) if "/" in token.strip("/")}:
            is_path = not is_code or os.path.exists(os.path.join(cwd, token))
            if self.moved(token, cwd if is_path else "") != token:
                return True
        return bool(self.whole_path.search(text))


def spellings_of(paths: set[str]) -> list[str]:
    """As they stand, and as an address, a shell and JSON write them, with the longest first."""
    spellings = set(paths)
    for path in paths:
        encoded = quote(os.fsencode(path), safe="/~")
        spellings.update([encoded, path.replace(" ", "\\ "), path.replace("/", "\\/")])
    return sorted(spellings, key=lambda spelling: (-len(spelling), spelling))


def either(spellings: list[str]) -> str:
    """A pattern for these paths, and not for a longer name that begins like one."""
    return rf"(?:{'|'.join(map(re.escape, spellings))})(?![\w-]|\.\w)"
