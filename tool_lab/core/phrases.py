"""Whether a reply says a phrase, as a person would read the two."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

SAME_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2212", "''\"\"---")
INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
RAISED = re.compile("[\u00b2\u00b3\u00b9\u2070-\u2079\u00bc-\u00be\u2150-\u215e]+")
EMPHASIS = re.compile(r"(?<![\d*])\*+|(?<=\d)\*+(?![\d*])|`+|~~|\b_+|(?<!_)_+\b")
NARROW_GAP = re.compile("(?<=\\d)[\u00a0\u2009\u202f](?=\\d{3}(?!\\d))")  # between thousands
WITH_COMMAS = re.compile(r"(?<!\d)\d+(?:,\d+)+")
THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}")
LETTER = "a-z\u00df-\u024f\u03b1-\u03c9\u0430-\u045f"  # of scripts that put spaces between words
MONEY = "$€£¥₽"


def plain_number(match: re.Match[str]) -> str:
    """A comma stands between thousands, before decimals, or between the numbers of a list."""
    if THOUSANDS.fullmatch(match[0]):
        return match[0].replace(",", "")
    is_decimal = match[0].count(",") == 1 and not match.string.endswith(".", 0, match.start())
    return match[0].replace(",", "." if is_decimal else " ")


@lru_cache(maxsize=256)  # Each phrase of a case is sought in the same replies.
def as_read(text: str) -> str:
    """A text without what only changes its looks.

    >>> as_read("**Two**, at\u00a0$1,200 or 3,5 in 1,2,3")
    'two at $1200 or 3.5 in 1 2 3'
    """
    text = RAISED.sub(r"^\g<0>", NARROW_GAP.sub(",", text))  # Or else 5² would become 52.
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold().translate(SAME_MARKS)
    text = WITH_COMMAS.sub(plain_number, EMPHASIS.sub("", text))
    return " ".join(text.replace(",", " ").split())


def pattern_for(phrase: str) -> str:
    """A word may go on, but not begin earlier. A number must stand whole, with its sign."""
    before = after = ""
    if re.match(f"[{LETTER}]", phrase):
        before = f"(?<![{LETTER}])"
    elif re.match(rf"-[{MONEY}]?\d", phrase):
        before = r"(?<!\d)"
    elif re.match(rf"[{MONEY}]?\d", phrase):
        sign = rf"[^\d{LETTER}%)-]-"  # After a word or a number it is a hyphen.
        before = rf"(?<!\d)(?<![\d {MONEY}-]\.)(?<!{sign})(?<!{sign}[{MONEY}])"
    if phrase[-1].isdigit():
        after = r"(?!\d|\.0*[1-9])"
    return before + re.escape(phrase) + after


def is_said(phrase: str, reply: str) -> bool:
    """
    >>> [is_said("900", reply) for reply in ("$900.00.", "$1900", "900.5", "0.900", "-900")]
    [True, False, False, False, False]
    """
    if not (wanted := as_read(phrase)):
        return phrase in reply
    return bool(re.search(pattern_for(wanted), f" {as_read(reply)}"))


def is_said_for_benchmark(phrase: str, reply: str) -> bool:
    """tau-bench's own rule, under which a phrase may be part of a longer word or number."""
    wanted, said = (t.lower().replace(",", "").replace("\u2019", "'") for t in (phrase, reply))
    return wanted in said
