"""A user's regular expression, searched for in bounded time.

`re` backtracks, cannot be stopped from a thread, and takes hours over some ordinary patterns. So it
only parses here. The search then carries all positions at once, as the bits of one integer.
"""

from __future__ import annotations

import importlib
import re
import sys
import warnings
from functools import lru_cache
from typing import Any

PARSER = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
MOST_STEPS = 50_000
CLASSES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
# JSON Schema's patterns are JavaScript's, where `$` is the very end and `\b` knows only ASCII.
ANCHORS = {"BEGINNING": r"\A", "END": r"\Z", "BOUNDARY": r"\b", "NON_BOUNDARY": r"\B"}


class UncheckableError(Exception):
    """The answer cannot be had within the limits, or the pattern is of a kind that is not read."""


@lru_cache(maxsize=256)
def parsed(pattern: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return PARSER.parse(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))


def class_item(kind: str, detail: Any) -> str:
    if kind == "CATEGORY":
        short = CLASSES[detail.name.rpartition("_")[2]]
        return short.upper() if "NOT" in detail.name else short
    if kind == "RANGE":
        return "-".join(re.escape(chr(end)) for end in detail)
    return "^" if kind == "NEGATE" else re.escape(chr(detail))


def one_step(kind: str, detail: Any) -> str:
    """A pattern of its own for one character or one anchor, over which `re` is quick."""
    if kind == "AT":
        return ANCHORS[detail.name.removeprefix("AT_").removesuffix("_STRING")]
    if kind == "IN":
        return f"[{''.join(class_item(name.name, item) for name, item in detail)}]"
    if kind in ("LITERAL", "NOT_LITERAL"):
        return f"[{'^' if kind == 'NOT_LITERAL' else ''}{re.escape(chr(detail))}]"
    return {"ANY": "."}[kind]


class Search:
    def __init__(self, text: str) -> None:
        self.text, self.steps = text, 0
        self.places: dict[tuple[int, int], int] = {}  # where each step can be taken

    def ends(self, nodes: Any, starts: int, flags: int) -> int:
        """Where a match of these nodes can end, if it begins at any of `starts`."""
        self.steps += 1 + len(nodes)
        if self.steps > MOST_STEPS:
            raise UncheckableError
        for node in nodes:
            starts = starts and self.after(node, starts, flags)
        return starts

    def after(self, node: Any, starts: int, flags: int) -> int:
        kind, detail = node[0].name, node[1]
        if kind == "SUBPATTERN":
            return self.ends(detail[3], starts, (flags | detail[1]) & ~detail[2])
        if kind == "BRANCH":
            ends = 0
            for branch in detail[1]:
                ends |= self.ends(branch, starts, flags)
            return ends
        if kind in ("MAX_REPEAT", "MIN_REPEAT"):
            return self.repeated(detail, starts, flags)
        if kind in ("ASSERT", "ASSERT_NOT"):
            held = self.looked_at(detail, starts, flags)
            return starts & (held if kind == "ASSERT" else ~held)
        if (key := (id(node), flags)) not in self.places:
            matches = re.finditer(one_step(kind, detail), self.text, re.A | flags & (re.I | re.S))
            self.places[key] = sum(1 << match.start() for match in matches)
            self.steps += len(self.text) // 10
        return (starts & self.places[key]) << int(kind != "AT")

    def repeated(self, detail: Any, starts: int, flags: int) -> int:
        least, most, nodes = detail
        for _ in range(least):
            if not (starts := self.ends(nodes, starts, flags)):
                break
        ends = starts
        for _ in range(most - least):
            if not (starts := self.ends(nodes, starts, flags) & ~ends):
                break
            ends |= starts
        return ends

    def looked_at(self, detail: Any, starts: int, flags: int) -> int:
        direction, nodes = detail
        if direction < 0:
            return self.ends(nodes, (2 << len(self.text)) - 1, flags)
        each = (1 << n for n in range(starts.bit_length()) if starts >> n & 1)
        return sum(start for start in each if self.ends(nodes, start, flags))


def is_found(pattern: str, text: str) -> bool:
    """
    >>> is_found("^([a-z]+ ?)*$", "long journey " * 20 + "!"), is_found(r"\\d{2,}", "a12")
    (False, True)
    """
    try:
        nodes = parsed(pattern)
        return bool(Search(text).ends(nodes, (2 << len(text)) - 1, nodes.state.flags))
    except (re.error, KeyError, OverflowError, RecursionError):  # KeyError: as for a backreference
        raise UncheckableError from None


def is_readable(pattern: object) -> bool:
    """Whether `is_found` knows every part of a pattern."""

    def walk(nodes: Any) -> None:
        for operator, detail in nodes:
            if operator.name == "BRANCH":
                inner = detail[1]
            elif operator.name in (
                "SUBPATTERN",
                "MAX_REPEAT",
                "MIN_REPEAT",
                "ASSERT",
                "ASSERT_NOT",
            ):
                inner = [detail[-1]]
            else:
                inner = []
                one_step(operator.name, detail)
            for part in inner:
                walk(part)

    try:
        walk(parsed(pattern))
    except (re.error, TypeError, KeyError, OverflowError, RecursionError):
        return False
    return True
