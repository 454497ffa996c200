"""A user's file as text, and a folder as one input with one digest."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import math
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple
from unicodedata import normalize

from cli import InputError, brief, warn
from runfiles import sha256
from study import NONE

MAX_FILE = 2**30
ZIP = b"PK\x03\x04"
NOT_TEXT = {
    ZIP: "a workbook or an archive",
    b"\xd0\xcf\x11\xe0": "an .xls or an encrypted workbook",
    b"PAR1\x15": "a Parquet file",
}
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonc")
FENCED = re.compile(r"```\w*(\n.*\n)```\s*\Z", re.S)


class Source(NamedTuple):
    path: Path
    text: str
    digest: str


def check_size(where: str, size: int) -> None:
    if size > MAX_FILE:
        raise InputError(f"{where}: too large; the limit is {MAX_FILE >> 30} GiB a file")


def suffix(path: Path) -> str:
    """A file's suffix, or that of the file inside where it is gzipped."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_all(file: IO[bytes] | gzip.GzipFile, where: str) -> bytearray:
    data = bytearray()
    while block := file.read(2**24):
        data += block
        check_size(where, len(data))
    return data


def read_bytes(path: Path) -> tuple[bytearray, str]:
    """The content, unpacked if it is gzipped, and the digest of the file as it is."""
    if path.is_dir():
        raise InputError(f"{path}: a folder, where a file is needed")
    with path.open("rb") as file:
        check_size(str(path), path.stat().st_size)  # Zero for a pipe, so read_all counts as well.
        data = read_all(file, str(path))
    digest = sha256(data)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = read_all(gzip.GzipFile(fileobj=io.BytesIO(data)), f"{path}, unpacked")
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path}: not a whole gzip file ({error}); pack it again") from None
    return data, digest


def read_source(path: Path) -> Source:
    """A file that is no table, and so is in Unicode."""
    return as_source(path, *read_bytes(path), None)


def as_source(path: Path, data: bytearray, digest: str, table_encoding: str | None) -> Source:
    for mark, kind in NOT_TEXT.items():
        if data.startswith(mark):
            raise InputError(
                f"{path}: {kind}, which is not read here; save the sheet as CSV (UTF-8)"
            )
    text = decode(data, path, table_encoding).lstrip("\ufeff").rstrip("\x1a")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: a NUL character; remove it, or name the --encoding")
    if fenced := FENCED.match(text):  # Pasted from a chat. Line numbers stay as they are.
        text = fenced[1]
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty")
    return Source(path, text, digest)


def is_utf8(data: bytearray) -> bool:
    return data.decode("utf-8", "ignore").encode("utf-8") == data


def decode(data: bytearray, path: Path, table_encoding: str | None) -> str:
    """A file's text. JSON is always Unicode, and so is a file that begins with a mark."""
    encoding: str = json.detect_encoding(data)
    is_table = suffix(path) not in JSON_SUFFIXES and not data.startswith((b"{", b"[{"))
    if table_encoding and is_table and encoding == "utf-8":
        encoding = codecs.lookup(table_encoding).name
        if not encoding.startswith("utf") and is_utf8(data) and not data.isascii():
            raise InputError(
                f"{path}: UTF-8 text, which --encoding {table_encoding} would garble; "
                "save all the tables as UTF-8, and leave the flag out"
            )
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        other = ", or name its encoding, such as --encoding cp1251 or cp1252" if is_table else ""
        raise InputError(
            f"{path}, line {line}: not {encoding.upper().removesuffix('-SIG')} text; "
            f"save it as UTF-8{other}"
        ) from None


def tidy(text: str) -> str:
    """A text without the differences that nobody sees."""
    if text.isascii():
        return text.strip()
    return normalize("NFC", text.strip().strip("\ufeff\u200b").strip())


def scalar(value: object, where: str, what: str) -> str:
    """A name or an id, which JSON may give as a number."""
    if isinstance(value, str):
        return tidy(value)
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return str(value).removesuffix(".0")
    raise InputError(f"{where}: {what} must be text, not {brief(value)}")


class ReadOptions(NamedTuple):
    encoding: str | None = None
    none_labels: frozenset[str] = frozenset([NONE])  # case-folded
    sheet: str | None = None
    every_turn: bool = False
    ignored_calls: tuple[str, ...] = ()  # patterns, or `unlisted`


def none_labels(extra: Iterable[str]) -> frozenset[str]:
    return frozenset([NONE, *(tidy(label).casefold() for label in extra)])


def files_under(folder: Path) -> list[Path]:
    """A folder's files, in one order on every system. Linked folders are followed once."""
    files, seen = [], set()
    for parent, folders, names in os.walk(
        folder, followlinks=True, onerror=lambda e: warn(f"left out {e.filename}: {e.strerror}")
    ):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(set(folders) - {".git"})
        for path in [] if real in seen else [Path(parent, name) for name in sorted(names)]:
            if path.is_file():
                files.append(path)
            elif not os.path.exists(path):
                warn(f"left out {path}: a dead link to {os.readlink(path)}")
        seen.add(real)
    return files


def folder_digest(digests: dict[Path, str]) -> str:
    """The digest of what `sha256sum` prints for these files, sorted by path."""
    lines = sorted((path.as_posix(), digest) for path, digest in digests.items())
    text = "".join(f"{digest}  {name}\n" for name, digest in lines)
    return sha256(text.encode("utf-8", "surrogateescape"))
