"""The parts that the scripts' printouts share."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence

import cli
from tool_lab.core.masking import masked

WIDTH = 100


def block(lines: Iterable[str], indent: str = "") -> str:
    """Sentences that fit the screen. Each is masked first, while its secrets are still whole."""
    wrapper = textwrap.TextWrapper(
        WIDTH,
        initial_indent=indent,
        subsequent_indent=f"{indent}  ",
        break_on_hyphens=False,
        break_long_words=False,
    )
    return "\n".join(wrapper.fill(cli.printable(masked(line))) for line in lines)


def fitted_table(rows: Sequence[Sequence[str]]) -> str:
    """A table. The columns that do not fit the screen go into another, below it."""

    def part(start: int, end: int) -> str:
        return cli.table([[row[0], *row[start:end]] for row in rows if any(row[start:end])])

    parts, start = [], 1
    for end in range(2, len(rows[0])):
        if max(map(len, part(start, end + 1).split("\n"))) > WIDTH:
            parts.append(part(start, end))
            start = end
    return "\n\n".join([*parts, part(start, len(rows[0]))])


def reading_lines(summaries: Iterable[str]) -> str:
    return "How the inputs were read:\n" + block(summaries, "  ")
