"""The messages before a request, and when two requests are the same one."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from typing import Any

from runfiles import sha256
from tool_lab.core.masking import masked
from tool_lab.core.types import Call, Catalog, Message, Task

RECENT, SHOWN = 4, 130  # A report shows so many messages, and so many characters of each.
PUNCTUATION = ".,!?;:'\"`()«»“”„‘’¿¡。、؟،।"
SPACING = "\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\u1680\u2028\u2029"  # all that NFKC leaves of it
TO_SPACES = {
    **{code: code for code in range(128)},  # `translate` is slow on what its table lacks.
    **dict.fromkeys(map(ord, PUNCTUATION + SPACING), ord(" ")),
}


class History(Sequence[Message]):
    """Messages that are fetched only when a router asks for them. It is never empty."""

    __slots__ = ("digest", "load", "recent")

    def __init__(
        self, load: Callable[[], Sequence[Message]], digest: str, recent: Iterable[str]
    ) -> None:
        self.load, self.digest, self.recent = load, digest, tuple(recent)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.load())

    def __iter__(self) -> Iterator[Message]:
        return iter(self.load())

    def __getitem__(self, index: Any) -> Any:
        return self.load()[index]


def chained(digest: str, message: Message) -> str:
    """The digest of some messages and one more."""
    calls = [(call.name, call.arguments) for call in message.calls]
    return sha256(json.dumps([digest, message.role, message.text, calls]).encode("ascii"))


def history_digest(earlier: Sequence[Message]) -> str:
    return earlier.digest if isinstance(earlier, History) else reduce(chained, earlier, "")


def is_spoken(message: Message) -> bool:
    return message.role in ("user", "assistant") and bool(message.text or message.calls)


def shown(role: str, text: str, calls: Sequence[Call] = ()) -> str:
    """A message as a line of a report. The assistant's question comes at the end of its text."""
    names = list({f"[{call.name:.30}]": 0 for call in calls})[:3]
    room, text = SHOWN - sum(map(len, names)), masked(text)
    if len(text) > room:
        text = text[:room] + "…" if role == "user" else "…" + text[-room:]
    return " ".join([f"{role}:", *names, *text.split()])


def recent_text(earlier: Sequence[Message]) -> str:
    """The last few things that were said, a line each.

    >>> recent_text([Message("system", "Be brief."), Message("assistant", "Shall I\\nbook it?")])
    'assistant: Shall I book it?'
    """
    if isinstance(earlier, History):
        return "\n".join(earlier.recent)
    return "\n".join(shown(*message[:3]) for message in [*filter(is_spoken, earlier)][-RECENT:])


def last_turns(earlier: Sequence[Message], count: int) -> list[Message]:
    """The system text and so many of the user's turns with their replies, or nothing for 0."""
    messages = list(earlier) if count else []
    starts = [n for n, message in enumerate(messages) if message.role == "user"]
    start = starts[-count] if len(starts) > count else 0
    return [m for n, m in enumerate(messages) if n >= start or m.role == "system"]


@cache  # One run asks several times for each request.
def request_text(request: str) -> str:
    """A request without its letter case, spacing and punctuation. Signs such as + and - stay.

    Whatever has learnt from a request has also seen every other one with this text.

    >>> request_text(" Call  MUM, now! "), request_text("2+2") == request_text("2-2")
    ('call mum now', False)
    """
    text = unicodedata.normalize("NFKC", request).casefold()
    plain = text.translate(TO_SPACES)
    while "  " in plain:
        plain = plain.replace("  ", " ")
    return plain.strip() or text.strip()


@lru_cache(maxsize=2**16)
def tools_digest(catalog: Catalog) -> str:
    return sha256(json.dumps(sorted(catalog.descriptions.items())).encode("ascii"))


def request_key(task: Task) -> Hashable:
    """Equal for two tasks that are the same request: its text, earlier turns, system message and
    tools. Copies of a request are no new evidence."""
    earlier = history_digest(task.earlier) if task.earlier else ""
    return request_text(task.request), earlier, task.instructions, tools_digest(task.catalog)


def fingerprint(request: str, earlier: str) -> str:
    """Stands for a request and its `recent_text` in a file that must not show them."""
    texts = json.dumps([request_text(masked(request)), request_text(earlier)])
    return sha256(texts.encode("ascii"))[:12]


def linked_roots(lists: Iterable[frozenset[str]]) -> dict[frozenset[str], str]:
    """One tool's name for each list, the same for lists joined by shared tools (union-find)."""
    parent: dict[str, str] = {}

    def root(name: str) -> str:
        while parent.setdefault(name, name) != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    filled = [names for names in lists if names]
    for names in filled:
        first, *others = map(root, names)
        parent.update(dict.fromkeys(others, first))
    return {names: root(min(names)) for names in filled}
