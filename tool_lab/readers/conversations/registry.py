"""Every format in `formats/`, so that a new one needs no more than its file."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar

Kind = TypeVar("Kind")


@cache
def every_format() -> list[object]:
    files = sorted(Path(__file__).with_name("formats").glob("*.py"))
    return [import_module(f"{__package__}.formats.{file.stem}").FORMAT for file in files]


def formats_of(kind: type[Kind]) -> list[Kind]:
    return [known for known in every_format() if isinstance(known, kind)]
