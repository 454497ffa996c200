"""A file of JSON lines as a stream, for logs that are too large to hold."""

from __future__ import annotations

import contextlib
import gzip
import hashlib
import json
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, cast

from cli import InputError
from runfiles import Json, sha256

MAX_LINE = 2**26  # A line may hold a screenshot or two.
decode = json.JSONDecoder().raw_decode


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb", 2**16) as file:
            yield cast("IO[bytes]", file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: not a whole gzip file ({error}); pack it again") from None


def lines_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.readline, MAX_LINE), b"")


def value_of(line: bytes) -> Json | None:
    """A line's object, an empty one for a blank line, or None if it is damaged."""
    try:
        value, end = decode(text := line.decode().lstrip("\ufeff \t"))
    except (ValueError, RecursionError):
        return {} if line.isspace() else None
    return value if isinstance(value, dict) and not text[end:].strip() else None


def opening_lines(path: Path, mark: bytes) -> Iterator[Json]:
    """The objects with which a file begins. A pipe cannot be looked into.

    A large document on one line would take long to parse, so such a line must have `mark` early.
    """
    if path.is_file():
        with contextlib.suppress(InputError), opened(path) as file:
            start = file.readline(2**20)
            if len(start) < 2**20 or mark in start[:4096].partition(b"[")[0]:
                file.seek(0)
                for value in map(value_of, islice(lines_of(file), 1000)):
                    if value is None:
                        return
                    if value:
                        yield value


def first_line(path: Path, mark: bytes = b'"type"') -> Json:
    return next(opening_lines(path, mark), {})


class Lines:
    """A file's objects. While one is being looked at, the attributes tell where its line begins."""

    def __init__(self, path: Path) -> None:
        self.path, self.hashed = path, hashlib.sha256()
        self.number = self.position = self.length = 0
        self.cut_line = 0  # the number of a last line that is not whole

    def __iter__(self) -> Iterator[Json]:
        with opened(self.path) as file:
            for self.number, line in enumerate(lines_of(file), 1):
                self.length = len(line)
                if self.length == MAX_LINE:
                    limit = f"the limit is {MAX_LINE >> 20} MiB a line"
                    raise InputError(f"{self.path}, line {self.number}: too long; {limit}")
                value = value_of(line)
                if self.cut_line and value != {}:
                    raise InputError(
                        f"{self.path}, line {self.cut_line}: not a JSON object; mend or delete it"
                    )
                if value is None:
                    self.cut_line = self.number
                elif value:
                    yield value
                self.hashed.update(line)
                self.position += self.length

    def digest(self) -> str:
        """Of the file as it is, once all its lines have been read."""
        is_packed = self.path.suffix == ".gz"
        return sha256(self.path.read_bytes()) if is_packed else self.hashed.hexdigest()
