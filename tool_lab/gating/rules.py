"""What the gates of picks and of episodes share: the user's rules, and one figure's change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cli import InputError
from tool_lab.core.wording import plural
from tool_lab.stats.paired import Test


class Rules(NamedTuple):
    methods: Sequence[str]
    figures: Sequence[str]
    is_strict: bool
    never: Sequence[str]  # tools and classes


class Figure(NamedTuple):
    name: str
    old: float
    new: float
    rise: Test
    fall: Test
    could_miss: float | None  # Any smaller rise may well pass. None: so may any rise at all.
    is_gated: bool
    fails: bool


def check_overlap(compared: int, size: int, noun: str, remedy: str) -> None:
    if not compared or 2 * compared < size:
        raise InputError(
            f"no verdict: only {compared:,} of {plural(size, noun)} can be compared, which is "
            f"under half; {remedy}"
        )
