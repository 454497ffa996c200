"""The copy of the fixture in which an episode runs, and texts that must name it as `${dir}`."""

from __future__ import annotations

import contextlib
import filecmp
import mmap
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from cli import InputError
from tool_lab.core.episodes import PLACEHOLDER
from tool_lab.episodes.running.scratch import remove_abandoned, scratch_folder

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


MOST_REWRITTEN = 2**26


def in_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Parsed JSON with each of its texts changed."""
    if isinstance(value, dict):
        return {change(key): in_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [in_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def is_special(path: Path) -> bool:
    mode = path.lstat().st_mode
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode) or stat.S_ISLNK(mode))


def copy_tree(source: Path, target: Path) -> None:
    def sockets_and_pipes(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if is_special(Path(folder, name))]

    try:
        shutil.copytree(source, target, symlinks=True, ignore=sockets_and_pipes)
    except shutil.Error as error:
        raise InputError(f"{source}: cannot copy it ({error.args[0][0][2]})") from None


def inner_links(fixture: Path) -> dict[Path, Path]:
    """The links that a copy has to point anew. One that leads out of the fixture is refused."""
    links = {}
    for path in filter(Path.is_symlink, fixture.rglob("*")):
        target = Path(os.path.realpath(path))
        if not target.is_relative_to(fixture):
            raise InputError(
                f"{path}: it is a link out of the fixture, so a write through it would change "
                f"{target} itself; put a copy in its place, or name a fixture without it"
            )
        if os.path.isabs(written := os.readlink(path)) or ".." in Path(written).parts:
            links[path.relative_to(fixture)] = target.relative_to(fixture)
    return links


def stamps(folder: Path) -> dict[Path, tuple[int, ...]]:
    """What any change to an entry leaves different, even one that sets its time back."""
    found: dict[Path, tuple[int, ...]] = {}
    for path in (folder, *folder.rglob("*")) if folder.is_dir() else ():
        name = path.relative_to(folder)
        if "__pycache__" not in name.parts and not is_special(path):
            status = path.lstat()
            times = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            found[name] = (status.st_mode,) if path.is_dir() else (status.st_mode, *times)
    return found


def is_same(path: Path, other: Path) -> bool:
    if not (os.path.lexists(path) and os.path.lexists(other)):
        return False
    if path.lstat().st_mode != other.lstat().st_mode:
        return False
    if path.is_symlink():
        return os.readlink(path) == os.readlink(other)
    filecmp.clear_cache()  # It goes by sizes and times.
    return path.is_dir() or filecmp.cmp(path, other, shallow=False)


class Workspace:
    """Every copy of one run has the same path, so a path that a tool writes down is the same.

    The copies are made from a snapshot, which is also what could bring a changed original back.
    """

    def __init__(self, fixture: Path, scratch: Path, safe: Path) -> None:
        self.named_fixture, self.fixture = fixture, fixture.resolve()
        self.copy = scratch.resolve() / (self.fixture.name or "fixture")
        self.snapshot = safe / self.copy.name
        self.rescued: Path | None = None
        self.mentions = Mentions(fixture, self.copy)
        self.links = inner_links(self.fixture)
        self.stamps = stamps(self.fixture)
        copy_tree(self.fixture, self.snapshot)
        self.rewritten = dict(self.files_naming_the_fixture())

    def files_naming_the_fixture(self) -> Iterator[tuple[Path, bytes]]:
        """Each file that would lead a server back to the original, as the copy is to have it."""
        for path in self.snapshot.rglob("*"):
            name = path.relative_to(self.snapshot)
            is_history = ".git" in name.parts and name.name != "config"
            if path.is_symlink() or not path.is_file() or path.suffix == ".pyc" or is_history:
                continue
            if self.mentions.is_in_file(path):
                data = path.read_bytes() if path.stat().st_size <= MOST_REWRITTEN else b"\0"
                if b"\0" in data:
                    raise InputError(
                        f"{self.fixture / name}: it holds the fixture's own path, which cannot be "
                        "changed in a file that is not text; make that path relative, or give a "
                        "fixture whose files name no real place"
                    )
                yield name, os.fsencode(self.mentions.with_whole_paths_moved(os.fsdecode(data)))

    def check_fixture(self) -> None:
        now = stamps(self.fixture)
        for name in sorted({name for name, _ in now.items() ^ self.stamps.items()}):
            if not is_same(self.fixture / name, self.snapshot / name):
                raise InputError(
                    f"{self.fixture / name}: the fixture itself changed during the run, so the run "
                    f"stops. It is kept as it was in {self.rescued_snapshot()}; see that the "
                    f"servers and the calls reach it only as {PLACEHOLDER}"
                )
        self.stamps = now

    def rescued_snapshot(self) -> Path:
        """A copy of the snapshot that outlasts the run."""
        if self.rescued is None:
            self.rescued = Path(tempfile.mkdtemp(prefix="fixture-as-it-was-"), self.copy.name)
            copy_tree(self.snapshot, self.rescued)
        return self.rescued

    def filled(self, value: Any) -> Any:
        """A value with the copy's path for the placeholder, and for any path into the fixture."""
        return in_texts(value, self.mentions.moved)

    def placed(self, value: Any) -> Any:
        """A value with the copy's path for the placeholder alone, which undoes `emptied`."""
        return in_texts(value, lambda text: text.replace(PLACEHOLDER, str(self.copy)))

    def emptied(self, value: Any) -> Any:
        """A value with the placeholder for the copy's path, as a log holds it."""
        return in_texts(value, lambda text: text.replace(str(self.copy), PLACEHOLDER))

    def renew(self) -> None:
        # What is left of the last copy may be read-only, which a temporary folder's end handles.
        with tempfile.TemporaryDirectory(dir=self.copy.parent) as trash:
            if os.path.lexists(self.copy):
                if not self.copy.is_symlink():
                    self.copy.chmod(0o700)
                self.copy.rename(Path(trash, "copy"))
        copy_tree(self.snapshot, self.copy)
        for link, target in self.links.items():
            (self.copy / link).unlink()
            (self.copy / link).symlink_to(self.copy / target)
        for name, data in self.rewritten.items():
            (self.copy / name).chmod(0o600)
            (self.copy / name).write_bytes(data)
            shutil.copymode(self.snapshot / name, self.copy / name)


@contextlib.contextmanager
def workspace(fixture: Path) -> Iterator[Workspace]:
    if not fixture.is_dir():
        raise InputError(f"{fixture}: --fixture must name a folder, which may be empty")
    if Path(tempfile.gettempdir()).resolve().is_relative_to(fixture.resolve()):
        raise InputError(f"{fixture}: it holds the folder for temporary files; name a smaller one")
    remove_abandoned()
    with scratch_folder() as scratch, scratch_folder() as safe:
        space = Workspace(fixture, scratch, safe)
        try:
            yield space
        finally:
            space.check_fixture()  # however the run ends
