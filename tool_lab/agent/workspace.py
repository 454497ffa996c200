"""The copy of the fixture in which an episode runs. `${dir}` stands for it."""

from __future__ import annotations

import contextlib
import filecmp
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cli import InputError
from tool_lab.agent.mentions import Mentions
from tool_lab.core.episodes import PLACEHOLDER

MOST_REWRITTEN = 2**26


def in_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Parsed JSON with each of its texts changed."""
    if isinstance(value, dict):
        return {change(key): in_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [in_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def entries(folder: Path) -> Iterator[Path]:
    """All that is under a folder. A link is not followed."""
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in (*folders, *files))


def remove_tree(folder: Path) -> None:
    """Removes a folder even if parts of it are read-only, as git's objects are."""
    if folder.is_symlink() or folder.is_file():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        folder.chmod(0o700)
        for path in (path for path in entries(folder) if not path.is_symlink()):
            path.chmod(0o700)
        shutil.rmtree(folder)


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
    for path in filter(Path.is_symlink, entries(fixture)):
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
    for path in (folder, *entries(folder)) if folder.is_dir() else ():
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


class FixtureChanged(InputError):
    """Something reached the original, so the snapshot has to stay."""


class Workspace:
    """Every copy of one run has the same path, so a path that a tool writes down is the same.

    The copies are made from a snapshot, which is also what could bring a changed original back.
    """

    def __init__(self, fixture: Path, scratch: Path, safe: Path) -> None:
        self.fixture = fixture.resolve()
        self.copy = scratch.resolve() / (self.fixture.name or "fixture")
        self.snapshot = safe / self.copy.name
        self.mentions = Mentions(fixture, self.copy)
        self.links = inner_links(self.fixture)
        self.stamps = stamps(self.fixture)
        copy_tree(self.fixture, self.snapshot)
        self.rewritten = dict(self.files_naming_the_fixture())

    def files_naming_the_fixture(self) -> Iterator[tuple[Path, bytes]]:
        """Each file that would lead a server back to the original, as the copy is to have it."""
        for path in entries(self.snapshot):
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
                raise FixtureChanged(
                    f"{self.fixture / name}: the fixture itself changed during the run, so the run "
                    f"stops. It is kept as it was in {self.snapshot}; see that the servers and the "
                    f"calls reach it only as {PLACEHOLDER}"
                )
        self.stamps = now

    def filled(self, value: Any) -> Any:
        """A value with the copy's path for the placeholder, and for any path into the fixture."""
        return in_texts(value, self.mentions.moved)

    def emptied(self, value: Any) -> Any:
        """A value with the placeholder for the copy's path, as a log holds it."""
        return in_texts(value, lambda text: text.replace(str(self.copy), PLACEHOLDER))

    def renew(self) -> None:
        remove_tree(self.copy)
        copy_tree(self.snapshot, self.copy)
        for link, target in self.links.items():
            (self.copy / link).unlink()
            (self.copy / link).symlink_to(self.copy / target)
        for name, data in self.rewritten.items():
            (self.copy / name).chmod(0o600)
            (self.copy / name).write_bytes(data)
            shutil.copymode(self.snapshot / name, self.copy / name)


@contextlib.contextmanager
def temporary_folder(prefix: str, kept_after: tuple[type[Exception], ...] = ()) -> Iterator[Path]:
    with contextlib.ExitStack() as cleanup:
        folder = Path(tempfile.mkdtemp(prefix=prefix))
        cleanup.callback(remove_tree, folder)
        try:
            yield folder
        except kept_after:
            cleanup.pop_all()
            raise


@contextlib.contextmanager
def workspace(fixture: Path) -> Iterator[Workspace]:
    if not fixture.is_dir():
        raise InputError(f"{fixture}: --fixture must name a folder, which may be empty")
    if Path(tempfile.gettempdir()).resolve().is_relative_to(fixture.resolve()):
        raise InputError(f"{fixture}: it holds the folder for temporary files; name a smaller one")
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(temporary_folder("tool-or-none-"))
        safe = stack.enter_context(temporary_folder("fixture-as-it-was-", (FixtureChanged,)))
        space = Workspace(fixture, scratch, safe)
        stack.callback(space.check_fixture)  # however the run ends
        yield space
