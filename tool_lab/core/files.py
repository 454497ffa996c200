"""What the scripts do with files: walk a folder, digest it, check ids, and fill --out."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar, Union

from cli import InputError, printable, warn
from runfiles import sha256, write_files
from tool_lab.core.wording import listing

Name = TypeVar("Name", bound=Union[str, Path])


def files_under(folder: Path) -> list[Path]:
    """In the same order on every system. Linked folders are followed, once each."""
    found, seen = [], set()
    for parent, folders, names in os.walk(
        folder, followlinks=True, onerror=lambda e: warn(f"left out {e.filename}: {e.strerror}")
    ):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(set(folders) - {".git"})
        for path in [] if real in seen else [Path(parent, name) for name in sorted(names)]:
            if path.is_file():
                found.append(path)
            elif not os.path.exists(path):
                warn(f"left out {path}: a dead link to {os.readlink(path)}")
        seen.add(real)
    return found


def folder_digest(digests: dict[Path, str]) -> str:
    """The digest of what `sha256sum` prints for these files, sorted by path."""
    lines = sorted((path.as_posix(), digest) for path, digest in digests.items())
    text = "".join(f"{digest}  {name}\n" for name, digest in lines)
    return sha256(text.encode("utf-8", "surrogateescape"))


def check_ids(where: str, ids: Sequence[str], known: Collection[str], hint: str = "") -> None:
    seen: set[str] = set()
    faults: dict[str, dict[str, None]] = {"repeated": {}, "unknown": {}}
    for key in ids:
        if key in seen or key not in known:
            faults["repeated" if key in seen else "unknown"][key] = None
        seen.add(key)
    found = [f"{fault} ids {listing(keys)}" for fault, keys in faults.items() if keys]
    if found:
        raise InputError(f"{where}: {'; '.join(found)}; each id of the data may stand once{hint}")


def write_outputs(
    out: Path, files: Mapping[Name, Iterable[bytes] | None], inputs: Iterable[Path]
) -> str:
    """All of the files or none, and never over an input. Returns the line that tells of them.

    A name is within `out`, unless it is a whole path. A file whose content is None is removed.
    """
    present = [out / name for name in files if (out / name).exists()]
    for source in inputs:
        if source.exists() and any(source.samefile(path) for path in present):
            raise InputError(f"{source}: an output would replace this input; choose another --out")
    written = {name: pieces for name, pieces in files.items() if pieces is not None}
    write_files({out / name: pieces for name, pieces in written.items()})
    for name in files.keys() - written.keys():
        (out / name).unlink(missing_ok=True)
    inside = ", ".join(name for name in written if isinstance(name, str))
    outside = "".join(f", and {name}" for name in written if isinstance(name, Path))
    return printable(f"Wrote {inside} to {out}{outside}")
