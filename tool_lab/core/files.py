"""What both scripts do with files: one digest for a folder, a check of ids, and --out."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from cli import InputError, printable
from runfiles import sha256, write_files
from tool_lab.core.wording import listing


def folder_digest(digests: dict[Path, str]) -> str:
    """The digest of what `sha256sum` prints for these files, sorted by path."""
    lines = sorted((path.as_posix(), digest) for path, digest in digests.items())
    text = "".join(f"{digest}  {name}\n" for name, digest in lines)
    return sha256(text.encode("utf-8", "surrogateescape"))


def check_ids(where: str, ids: Sequence[str], known: Collection[str]) -> None:
    seen: set[str] = set()
    faults: dict[str, dict[str, None]] = {"repeated": {}, "unknown": {}}
    for key in ids:
        if key in seen or key not in known:
            faults["repeated" if key in seen else "unknown"][key] = None
        seen.add(key)
    found = [f"{fault} ids {listing(keys)}" for fault, keys in faults.items() if keys]
    if found:
        raise InputError(f"{where}: {'; '.join(found)}; each id of the data may stand once")


def write_outputs(out: Path, files: Mapping[str, Iterable[bytes]], inputs: Iterable[Path]) -> str:
    """All of the files or none, and never over an input. Returns the line that tells of them."""
    present = [out / name for name in files if (out / name).exists()]
    for source in inputs:
        if source.exists() and any(source.samefile(path) for path in present):
            raise InputError(f"{source}: an output would replace this input; choose another --out")
    write_files({out / name: pieces for name, pieces in files.items()})
    return printable(f"Wrote {', '.join(files)} to {out}")
