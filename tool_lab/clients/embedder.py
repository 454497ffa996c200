"""Texts as vectors from an OpenAI-compatible server, and the file that keeps them between runs."""

from __future__ import annotations

import contextlib
import math
import sqlite3
import threading
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple, Union

from cli import InputError, brief, warn
from runfiles import sha256
from tool_lab.clients.model_server import Failed, Server
from tool_lab.core.types import Usage
from tool_lab.formats.values import objects

FILE_NAME = "route-vectors.sqlite"
SAME = 0.02  # A batch's size moves a unit vector by less than this, and another model by far more.
TABLE = """CREATE TABLE IF NOT EXISTS vectors (
    model TEXT, text TEXT, vector BLOB, seconds REAL, tokens INTEGER, PRIMARY KEY (model, text)
)"""


class Embedded(NamedTuple):
    vector: Sequence[float]  # of length 1
    usage: Usage  # its share of its batch's


def digest(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass"))


class KeptVectors:
    """Those of one model on one server. Threads and other runs may share the file."""

    def __init__(self, folder: Path, url: str, model: str) -> None:
        self.path, self.model = folder / FILE_NAME, digest(f"{url} {model}")

    @contextlib.contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        try:
            with contextlib.closing(sqlite3.connect(self.path, timeout=60)) as opened, opened:
                opened.execute(TABLE)
                yield opened
        except sqlite3.Error as error:
            raise InputError(
                f"{self.path}: cannot keep vectors there ({error}); if you delete it, they are "
                "asked for again"
            ) from None

    def open(self, probe: Embedded | None) -> None:
        """Drops them all if a fixed text has moved: a name may have come to mean another model."""
        if probe is None:
            return
        now, before = probe.vector, self.get([""]).get("", probe).vector
        if len(now) != len(before) or math.dist(now, before) > SAME:
            warn("the model now gives other vectors, so the kept ones are dropped", "note")
            with self.database() as database:
                database.execute("DELETE FROM vectors WHERE model = ?", [self.model])
        self.put({"": probe})  # No text that is embedded is empty.

    def get(self, texts: Iterable[str]) -> dict[str, Embedded]:
        query = "SELECT vector, seconds, tokens FROM vectors WHERE model = ? AND text = ?"
        with self.database() as database:
            return {
                text: Embedded(array("f", vector), Usage(*usage))
                for text in texts
                for vector, *usage in database.execute(query, [self.model, digest(text)])
            }

    def put(self, vectors: Mapping[str, Embedded]) -> None:
        rows = (
            (self.model, digest(text), array("f", vector).tobytes(), usage.seconds, usage.tokens)
            for text, (vector, usage) in vectors.items()
        )
        with self.database() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?, ?)", rows)


BATCH = 32
SHORT_TEXT = 500
PROBE = "Is this still the same model?"
Result = Union[Embedded, Failed]


def unit(values: object) -> Sequence[float] | None:
    if not isinstance(values, list) or not set(map(type, values)) <= {int, float}:
        return None
    try:
        length = math.hypot(*values)
    except OverflowError:
        return None
    return array("f", [value / length for value in values]) if 0 < length < math.inf else None


def embed(server: Server, texts: Sequence[str]) -> list[Result]:
    """Embeds a batch. One that the server refuses is halved, until the bad text stands alone."""
    try:
        body = {"input": list(texts), "encoding_format": "float"}
        response = server.ask("/embeddings", body)
    except Failed as failure:
        if failure.is_about_input and len(texts) > 1:
            return embed(server, texts[: len(texts) // 2]) + embed(server, texts[len(texts) // 2 :])
        hint = (
            "; add --max-chars N, and run the command again"
            if failure.is_about_input and len(texts[0]) > SHORT_TEXT
            else ""
        )
        return [Failed(f"{failure}{hint}", is_about_input=failure.is_about_input)] * len(texts)
    items = objects(response.body.get("data"))
    vectors = {
        str(item.get("index", n)): unit(item.get("embedding")) for n, item in enumerate(items)
    }
    (seconds, tokens, _), size = response.usage, sum(map(len, texts))
    return [
        Embedded(
            vector, Usage((seconds or 0) / len(texts), tokens and round(tokens * len(text) / size))
        )
        if len(items) == len(texts) and (vector := vectors.get(str(number)))
        else Failed(
            "unreadable reply: no embedding for this text", is_about_input=len(items) == len(texts)
        )
        for number, text in enumerate(texts)
    ]


def is_cut(server: Server, text: str) -> bool:
    """Whether a server counts fewer tokens than a text has words, or ignores further words."""
    [whole], [longer] = embed(server, [text]), embed(server, [f"{text} and a few more words"])
    if isinstance(whole, Failed) or not whole.usage.tokens:
        return False
    is_same = isinstance(longer, Embedded) and longer.usage.tokens == whole.usage.tokens
    return is_same or whole.usage.tokens < 0.8 * len(text.split())


class Embedder:
    """Threads may share it. Each text is embedded once, whoever needs it first."""

    def __init__(self, server: Server, max_chars: int | None, kept: KeptVectors | None) -> None:
        self.server, self.max_chars, self.lock = server, max_chars, threading.Lock()
        self.known: dict[str, Future[Result]] = {}
        self.longest_whole = SHORT_TEXT  # No text of up to this length is taken to be cut.
        self.kept, self.has_probed = kept, False

    def results(self, texts: Sequence[str]) -> list[Result]:
        texts = [text[: self.max_chars] or " " for text in texts]  # OpenAI takes no empty text.
        with self.lock:
            if self.kept and not self.has_probed:
                [probe], self.has_probed = embed(self.server, [PROBE]), True
                self.kept.open(None if isinstance(probe, Failed) else probe)
            new = [text for text in dict.fromkeys(texts) if text not in self.known]
            self.known.update({text: Future() for text in new})
        try:
            found = self.kept.get(new) if self.kept else {}
            for text, embedded in found.items():
                self.known[text].set_result(embedded)
            self.look_for_a_cut(list(found))
            missing = [text for text in new if text not in found]
            for start in range(0, len(missing), BATCH):
                batch = missing[start : start + BATCH]
                results = dict(zip(batch, embed(self.server, batch)))
                if self.kept:
                    self.kept.put(
                        {t: result for t, result in results.items() if isinstance(result, Embedded)}
                    )
                for text, result in results.items():
                    self.known[text].set_result(result)
                self.look_for_a_cut(batch)
        except BaseException as error:  # Other threads are waiting for these.
            for text in new:
                if not self.known[text].done():
                    self.known[text].set_exception(error)
            raise
        return [self.known[text].result() for text in texts]

    def look_for_a_cut(self, batch: Sequence[str]) -> None:
        """Warns if the longest text so far was cut, which Ollama does without a word."""
        embedded = [text for text in batch if isinstance(self.known[text].result(), Embedded)]
        text = max(embedded, key=len, default="")
        if len(text) <= self.longest_whole or self.server.has_warned:
            return
        self.longest_whole = len(text)
        if is_cut(self.server, text):
            self.server.warn_once(
                f"the server cut a text of {len(text):,} characters, {brief(text)}, and may cut "
                "others: their ends count for nothing. Use a model with a longer context, or "
                "choose the cut yourself with --max-chars"
            )
