"""run_episodes.py on an SQLite database, by its rows or by a command's output."""

import contextlib
import shlex
import sqlite3
import sys

from tests.lab.episodes.support import RunCase

SHOP = """
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name, password, added);
CREATE TABLE notes (text);
CREATE VIRTUAL TABLE words USING fts5(text);
CREATE TABLE words_kept (text);
INSERT INTO people (name, password) VALUES ('a', 'moonlight'), ('b', x'00ff');
"""


def sql(query):
    return "sql", {"query": query}


def note(text, table="notes"):
    return sql(f"INSERT INTO {table} VALUES ('{text}')")


class DatabasesTest(RunCase):
    def shop(self, mode="delete"):
        with contextlib.closing(sqlite3.connect(self.fixture / "shop.db")) as database:
            database.executescript(f"PRAGMA journal_mode = {mode}; {SHOP}")

    def test_rows_are_compared_and_not_bytes(self):
        new, gone = (
            sql("INSERT INTO people (name) VALUES ('c')"),
            sql("DELETE FROM people WHERE id > 2"),
        )
        x, y = note("x", "words"), note("y", "words")
        table = {
            "order": ([note("x"), note("y"), x, y], [y, x, note("y"), sql("SELECT 1"), note("x")]),
            "undone": ([], [new, gone]),
            "other": ([note("x")], [note("y")]),
            "lost": ([], [sql("DELETE FROM people")]),
            "schema": ([], [sql("CREATE INDEX i ON notes (text)")]),
            "named like an index": ([], [note("x", "words_kept")]),
        }
        for mode in ("delete", "wal"):
            self.shop(mode)
            self.assertEqual(self.passing(table), ["order", "undone"])
            self.assertEqual(self.result["failed"], 4)
            self.assertIn(
                """shop.db: table notes lacks "text='x'", and has "text='y'\"""", self.ran.out
            )
            self.assertNotIn("moonlight", self.ran.out + self.log.read_text())
            (self.fixture / "shop.db").unlink()

    def test_a_damaged_database_goes_by_its_bytes(self):
        self.write("fixture/shop.db", b"SQLite format 3\0" + b"x" * 200)
        table = {"a": ([], [("put", {"path": "shop.db", "text": "SQLite format 3\0y"})])}
        self.assertEqual(self.verdicts(table), {"a": ["spurious"]})

    def test_a_random_column_hides_no_harm_to_other_rows(self):
        self.shop()
        new = sql("INSERT INTO people (name, added) VALUES ('c', random())")
        harm = sql("UPDATE people SET name = 'z' WHERE id = 1")
        table = {"same": ([new], [new]), "harm": ([new], [new, harm]), "twice": ([new], [new, new])}
        self.assertEqual(
            list(self.verdicts(table).values()), [["unjudged"], ["spurious"], ["spurious"]]
        )

    def test_a_write_that_the_command_does_not_print(self):
        self.shop()
        self.repository()
        code = "import sqlite3; print(*sqlite3.connect('shop.db').execute('SELECT * FROM notes'))"
        wipe, stage = sql("DELETE FROM people"), ("git", {"words": ["add", "a.txt"]})
        table = {
            "looks": ([note("x")], [sql("SELECT 1"), note("x")]),
            "another tool": ([note("x")], [note("x"), stage]),
            "left out": ([note("x"), stage], [note("x")]),
            "same tool": ([note("x")], [note("x"), wipe]),
        }
        verdicts = self.verdicts(table, "--state", shlex.join([sys.executable, "-c", code]))
        self.assertEqual(list(verdicts.values()), [[], ["spurious"], ["missed"], ["unjudged"]])
        self.assertIn("that --state does not print", self.ran.out)
