"""A user's file as text or JSON, whatever saved it."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from cli import InputError, brief, progress
from runfiles import parse_json, sha256
from study import MAX_LINE

MAX_FILE = 2**30
BOMS = (  # UTF-32 comes first, since its mark begins with UTF-16's.
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8"),
)
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
FENCED = re.compile(r"```\w*(\n.*\n)```\s*\Z", re.S)
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')


class Source(NamedTuple):
    path: Path
    text: str
    digest: str


def check_size(where: str, size: int) -> None:
    if size > MAX_FILE:
        raise InputError(f"{where}: too large; the limit is {MAX_FILE >> 30} GiB a file")


def read_source(path: Path, encoding: str | None) -> Source:
    if path.is_dir():
        raise InputError(f"{path}: a folder, where a file is needed")
    data = bytearray()
    with path.open("rb") as file:
        size = path.stat().st_size  # Zero for a pipe, so the bytes read are counted as well.
        while max(size, len(data)) <= MAX_FILE and (block := file.read(2**24)):
            data += block
    check_size(str(path), max(size, len(data)))
    if data.startswith(WORKBOOKS):
        raise InputError(f"{path}: a workbook or an archive; save the sheet as CSV (UTF-8)")
    text = decode(data, path, encoding).lstrip("\ufeff").rstrip("\x1a")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: a NUL character; remove it, or name the --encoding")
    if fenced := FENCED.match(text):  # Pasted from a chat. Line numbers stay as they are.
        text = fenced[1]
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty")
    return Source(path, text, sha256(data))


def decode(data: bytearray, path: Path, encoding: str | None) -> str:
    """A file that shows its encoding is read by it, so one --encoding suits a mix of files."""
    names = [name for marks, name in BOMS if data.startswith(marks)][:1]
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if not names and (even + odd) * 20 > min(len(data), 4096):  # In UTF-16, ASCII is half NULs.
        wide = encoding if encoding and len("a".encode(encoding)) > 1 else None
        names = [wide or ("utf-16-be" if even > odd else "utf-16-le")]
    for name in names or ["utf-8", encoding or "utf-8"]:
        try:
            return data.decode(name)
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
    raise InputError(
        f"{path}, line {line}: not {name.upper()} text; name its encoding, such as "
        "--encoding cp1251 (Windows Cyrillic) or --encoding cp1252, or save it as UTF-8"
    )


def tidy(text: str) -> str:
    """Without the differences that nobody sees."""
    return normalize("NFC", text.strip().strip("\ufeff\u200b").strip())


def scalar(value: object, where: str, what: str) -> str:
    """A name or an id, which JSON may give as a number."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    raise InputError(f"{where}: {what} must be text, not {brief(value)}")


def is_json(source: Source) -> bool:
    suffix = source.path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return False
    return suffix in (".json", ".jsonl", ".ndjson") or bool(JSON_START.match(source.text))


def json_values(source: Source) -> Iterator[tuple[str, Any]]:
    """Each value of a JSON Lines file, or the one value of a JSON file, with its place."""
    text = source.text.strip()
    first, _, rest = text.partition("\n")
    # In one document, a line that closes an object is followed by a comma or a bracket.
    one_a_line = first.rstrip().endswith("}") and not re.match(r"\s*[,\]}]", rest)
    if not (rest and (one_a_line or (first[0] == "{" and rest[0] == "{"))):
        yield str(source.path), parse_json(source.text, str(source.path))
        return
    del text, rest
    for number, line in progress(enumerate(source.text.split("\n"), 1), f"{source.path.name}"):
        where = f"{source.path}, line {number}"
        if len(line) > MAX_LINE:
            raise InputError(f"{where}: too long; the limit is {MAX_LINE:,} characters a line")
        if line := line.strip().lstrip("\ufeff"):
            yield where, parse_json(line, where)
