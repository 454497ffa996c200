"""An SQLite database's schema and tables as texts, so that two states of it can be compared."""

from __future__ import annotations

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from runfiles import sha256

LONGEST_VALUE, LONGEST_TABLE = 1000, 2**20


def value_text(value: object) -> str:
    text = repr(value)
    is_shown = len(text) <= LONGEST_VALUE and not isinstance(value, bytes)
    return text if is_shown else f"(SHA-256 {sha256(text.encode())[:16]})"


def table_text(database: sqlite3.Connection, name: str) -> str:
    """A row a line, in order. Each value has its column's name, by which a secret is known."""
    quoted = name.replace('"', '""')
    cursor = database.execute(f'SELECT * FROM "{quoted}"')
    columns = [column[0] for column in cursor.description]
    rows = (zip(columns, map(value_text, row)) for row in cursor)
    text = "\n".join(sorted(" ".join(map("=".join, row)) for row in rows))
    return text if len(text) <= LONGEST_TABLE else f"(SHA-256 {sha256(text.encode())})"


def parts_of(database: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    database.text_factory = lambda data: data.decode("utf-8", "backslashreplace")
    query = "SELECT type, name, sql FROM sqlite_master WHERE substr(name, 1, 7) != 'sqlite_'"
    schema = sorted(database.execute(query))
    [version] = database.execute("PRAGMA user_version").fetchone()
    yield "schema", "\n".join([f"user_version {version}", *(sql for _, _, sql in schema)])
    # A virtual table keeps its index in tables that it names after itself.
    owners = tuple(f"{name}_" for _, name, sql in schema if sql.startswith("CREATE VIRTUAL"))
    for kind, name, sql in schema:
        is_index = name.startswith(owners) and sql.startswith("CREATE TABLE '")
        if kind == "table" and not is_index:
            yield f"table {name}", table_text(database, name)


def sqlite_state(files: list[Path]) -> dict[str, str]:
    """The schema and tables of a database, which comes before its journals. Empty if unreadable.

    It is read from a copy, since to open a database may change its files or wait for a lock.
    """
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(sqlite3.Error):
        copies = [shutil.copyfile(file, Path(folder, file.name)) for file in files]
        with contextlib.closing(sqlite3.connect(copies[0])) as database:
            return dict(parts_of(database))
    return {}
