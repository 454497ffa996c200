"""A small router, to show route.py's --python. It picks the tool whose text shares most stems."""

from __future__ import annotations

import re


def stems(text: str) -> set[str]:
    """The first five letters of each longer word, so that "booking" meets "bookings"."""
    return {word[:5] for word in re.findall(r"[^\W_]{4,}", text.lower())}


def route(request: str, tools: dict[str, str]) -> tuple[str | None, float]:
    """A tool's name, or None for no tool, and a confidence."""
    asked = stems(request)
    shared = {name: len(asked & stems(f"{name} {text}")) for name, text in tools.items()}
    best = max(shared, key=shared.__getitem__, default=None)
    if best is None or not shared[best]:
        return None, 0.0
    return best, round(shared[best] / len(asked), 3)
