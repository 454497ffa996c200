"""How an end state differs from the expected one, as lines to read."""

from __future__ import annotations

from tool_lab.core.episodes import Difference
from tool_lab.core.wording import cut


def difference_line(difference: Difference) -> str:
    """
    >>> difference_line(Difference("a.txt", "one\\ntwo\\n", "one\\n2\\n"))
    "a.txt lacks 'two', and has '2'"
    """
    part, expected, actual = difference
    if expected is None or actual is None:
        return f"{part} {'is missing' if actual is None else 'should not be there'}"
    clauses = []
    for verb, text, other in (("lacks", expected, actual), ("has", actual, expected)):
        shared = set(other.split("\n"))
        if lines := [
            repr(cut(line, 80)) for line in text.split("\n") if line and line not in shared
        ]:
            more = f" and {len(lines) - 3} more" if len(lines) > 3 else ""
            clauses.append(f"{verb} {', '.join(lines[:3])}{more}")
    return f"{part} {', and '.join(clauses) or 'differs'}"
