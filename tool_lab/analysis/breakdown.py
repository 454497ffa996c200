"""Where the errors are: by group, by tool and by writing system."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache

import study
from runfiles import Json
from study import NONE, Row
from tool_lab.readers.predictions import Guess

OUTCOMES = (*study.OUTCOMES, "unanswered")
MOST_CONFUSED = 10


def counted(outcomes: Iterable[str]) -> dict[str, int]:
    found = Counter(outcomes)
    return {name: found[name] for name in OUTCOMES}


def outcomes_by(
    label: str, keys: Sequence[object], outcomes: Mapping[str, Sequence[str]]
) -> list[Json]:
    """Each method's counts among the rows of each key, the commonest key first."""
    cells = {method: Counter(zip(keys, found)) for method, found in outcomes.items()}
    return [
        {
            label: key,
            "rows": size,
            "methods": {
                method: {name: found.get((key, name), 0) for name in OUTCOMES}
                for method, found in cells.items()
            },
        }
        for key, size in Counter(keys).most_common()
    ]


def most_confused(rows: Sequence[Row], guesses: Sequence[Guess]) -> list[Json]:
    """One tool taken for another. Errors that involve `none` show in the counts by tool."""
    pairs = Counter(
        (row.answer, guess.pick)
        for row, guess in zip(rows, guesses)
        if row.answer != NONE and guess.pick not in (row.answer, NONE, None)
    )
    return [
        {"answer": answer, "pick": pick, "rows": count}
        for (answer, pick), count in pairs.most_common(MOST_CONFUSED)
    ]


@cache
def letter_script(letter: str) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name


@lru_cache(maxsize=2**14)
def script(text: str) -> str | None:
    """The writing system of most of the letters."""
    if text.isascii():
        return "LATIN" if text.lower() != text.upper() else None
    letters = Counter(map(letter_script, filter(str.isalpha, unicodedata.normalize("NFC", text))))
    return max(letters, key=letters.__getitem__, default=None)


def script_relation(row: Row) -> str:
    """Whether the request and the right tool's description are in the same script."""
    if row.answer == NONE:
        return "no_tool_needed"
    request, description = script(row.request), script(row.options[row.answer])
    if request is None or description is None:
        return "no_letters"
    return "same" if request == description else "different"
