"""Fills --out: all of a run's files or none, and never over an input."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import TypeVar, Union, cast

from cli import InputError, brief, printable, warn
from runfiles import FORMAT, Json, _locked, write_files
from tool_lab.core.masking import masked_bytes

Name = TypeVar("Name", bound=Union[str, Path])


def check_format(content: Json, where: object) -> None:
    """Stops at a file of ours whose format this release does not know."""
    if content.get("format") != FORMAT:
        version = brief(content.get("format"))
        raise InputError(f"{where}: unknown format {version}; this release reads format {FORMAT}")


def replace_together(files: Mapping[Path, Iterable[bytes] | None]) -> None:
    """Puts a run's files in place of an earlier run's, and removes those whose content is None.

    No moment shows files of both: all the old ones are set aside before a new one comes. The
    first file is the first to go and the last to come, so it is there only if the rest are.
    """
    if len(files) == 1 and None not in files.values():
        return write_files(cast("Mapping[Path, Iterable[bytes]]", files))
    for path in files:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file; name another output")
    new = {p: p.with_name(f".{p.name}.{os.getpid()}.new") for p in files if files[p] is not None}
    old = {path: path.with_name(f".{path.name}.old") for path in files}
    try:
        for path, draft in new.items():
            try:
                write_files({draft: files[path] or ()})
            except InputError as error:
                raise InputError(str(error).replace(str(draft), str(path))) from None
        with _locked(next(iter(files)).parent):
            leaving = [(path, old[path]) for path in files if os.path.lexists(path)]
            rename_all([*leaving, *((new[path], path) for path in reversed(new))])
            remove(old.values())
    finally:
        remove(new.values())


def rename_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """Renames in order. After an error or Ctrl-C, it takes back what it has done."""
    with contextlib.ExitStack() as undo:
        for source, target in moves:
            undo.callback(take_back, source, target)
            try:
                os.replace(source, target)
            except OSError as error:
                shown = target if source.name.endswith(".new") else source
                raise InputError(
                    f"{shown}: cannot replace it ({error.strerror}); close it, or try elsewhere"
                ) from None
        undo.pop_all()


def take_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        with contextlib.suppress(OSError):
            os.replace(target, source)


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()


def copy_aside(out: Path, *companions: Callable[[Path], Path]) -> dict[Path, list[bytes]]:
    """An earlier output and the files that go with it, under a name that is free."""

    def files_of(path: Path) -> list[Path]:
        return [path, *(companion(path) for companion in companions)]

    names = (out.with_name(f"{out.stem}-old{n}{out.suffix}") for n in count(1))
    spare = next(name for name in names if not any(map(os.path.lexists, files_of(name))))
    warn(f"the earlier results are kept as {spare}", "note")
    pairs = zip(files_of(out), files_of(spare))
    return {new: [old.read_bytes()] for old, new in pairs if old.is_file()}


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    present = [path for path in outputs if path.exists()]
    for source in inputs:
        if source.exists() and any(source.samefile(path) for path in present):
            raise InputError(f"{source}: an output would replace this input; choose another --out")


def write_outputs(
    out: Path, files: Mapping[Name, Iterable[bytes] | None], inputs: Iterable[Path]
) -> str:
    """Writes a run's files, and returns the line that tells of them.

    A name is within `out`, unless it is a whole path. A file whose content is None is removed.
    """
    refuse_inputs([out / name for name in files], inputs)
    replace_together(
        {
            out / name: None if pieces is None else masked_bytes(pieces)
            for name, pieces in files.items()
        }
    )
    written = [name for name, pieces in files.items() if pieces is not None]
    inside = ", ".join(name for name in written if isinstance(name, str))
    outside = "".join(f", and {name}" for name in written if isinstance(name, Path))
    return printable(f"Wrote {inside} to {out}{outside}")
