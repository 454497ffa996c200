"""Figures and lists as messages, printouts and reports write them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import islice

from cli import brief
from tool_lab.core.masking import masked


def amount(value: float) -> str:
    """A count, a cost or a price: 1,258 or 2.25."""
    if abs(value) < 1:
        return f"{value:.3g}"
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def span(interval: Sequence[float] | None) -> str:
    """An interval of a rate."""
    return f"{interval[0] * 100:.1f}-{interval[1]:.1%}" if interval else "none"


def p_value(p: float | None) -> str:
    if p is None:
        return "not computed"
    return f"{p:.4g}" if p > 1e-300 else "< 1e-300"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Collection[str], most: int = 10) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(brief(masked(item)) for item in islice(items, most)) + rest


def cut(text: str, most: int) -> str:
    """The beginning of a user's text. It is masked first, while each secret is still whole."""
    text = masked(text)
    return text if len(text) <= most else text[:most] + "…"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{amount(seconds * 1000)} ms" if seconds < 1 else f"{seconds:.1f} s"


def series(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
