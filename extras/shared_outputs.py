"""Writing a script's files into the folder that --out names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from cli import InputError, printable
from runfiles import write_files


def write_outputs(out: Path, files: Mapping[str, Iterable[bytes]], inputs: Iterable[Path]) -> str:
    """All of the files or none, and never over an input. Returns the line that tells of them."""
    present = [out / name for name in files if (out / name).exists()]
    for source in inputs:
        if source.exists() and any(source.samefile(path) for path in present):
            raise InputError(f"{source}: an output would replace this input; choose another --out")
    write_files({out / name: pieces for name, pieces in files.items()})
    return printable(f"Wrote {', '.join(files)} to {out}")
