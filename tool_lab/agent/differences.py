"""How two states differ, in as few lines as show it. The agent may never have read these files."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Collection, Sequence

from tool_lab.agent.states import State
from tool_lab.clients.program_files import SETTINGS
from tool_lab.core.episodes import Difference
from tool_lab.core.masking import masked
from tool_lab.core.secrets import SURE_NAME, learn, learn_variables, masked_file_text, pairs_in

MOST_SHOWN, MOST_DIFFERENCES = 1000, 20
MOST_MATCHED = 2000  # lines, since matching takes the square of their number
SECRET_FILE = re.compile(
    r"(?:^|/)(?:\.env[^/]*|[^/]*\.(?:env|pem|key|p12|pfx|tfvars)|id_[a-z0-9]+|\.(?:netrc|npmrc|"
    r"pypirc|pgpass|htpasswd)|[^/]*(?:secret|credential|passw)[^/]*)\Z|(?:^|/)\.?secrets?/",
    re.I,
)
PRESENT, HIDDEN = "(it is there)", "(not shown, since it may hold secrets)"


def learn_from_files(state: State) -> None:
    """Takes note of the secrets in .env and in settings, which an agent may read and repeat."""
    for part, text in state.items():
        if SECRET_FILE.search(part):
            learn_variables(pairs_in(text))
            learn(text.splitlines())
        elif part.lower().endswith(SETTINGS):
            learn_variables(pair for pair in pairs_in(text) if SURE_NAME.search(pair[0]))


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (place for place, (a, b) in enumerate(zip(old, new)) if a != b)
    return next(differing, min(len(old), len(new)))


def changed_lines(expected: str, actual: str) -> tuple[str, str]:
    """
    >>> changed_lines("a\\nb\\nc\\nd", "a\\nB\\nc")
    ('b\\nd', 'B')
    """
    old, new = expected.split("\n"), actual.split("\n")
    start = shared_start(old, new)
    old, new = old[start : start + MOST_MATCHED], new[start : start + MOST_MATCHED]
    changes = [c for c in difflib.SequenceMatcher(None, old, new).get_opcodes() if c[0] != "equal"]
    lost = [line or "(an empty line)" for _, i, j, _, _ in changes for line in old[i:j]]
    added = [line or "(an empty line)" for _, _, _, i, j in changes for line in new[i:j]]
    return "\n".join(lost), "\n".join(added)


def excerpts(expected: str, actual: str) -> list[str]:
    """Two long texts, cut to the place where they begin to differ."""
    same = shared_start(expected, actual)
    start = same - 40 if same > 60 else 0
    end = start + MOST_SHOWN
    opening = "…" if start else ""
    return [opening + t[start:end] + ("…" if len(t) > end else "") for t in (expected, actual)]


def shown_sides(part: str, expected: str | None, actual: str | None) -> Sequence[str | None]:
    if expected is None or actual is None:
        return [None if text is None else PRESENT for text in (expected, actual)]
    if SECRET_FILE.search(part):
        return HIDDEN, HIDDEN
    mask = masked if ".git: " in part else masked_file_text  # Git's digests look like keys.
    # First as wholes, since a private key is known only by its first line.
    lines = changed_lines(masked(expected), masked(actual))
    return excerpts(*map(mask, lines))


def differences(
    expected: State, actual: State, parts: Collection[str], emptied: Callable[[str], str]
) -> list[Difference]:
    """The first few of these parts."""
    found = []
    for part in sorted(parts)[:MOST_DIFFERENCES]:
        texts = (text and emptied(text) for text in (expected.get(part), actual.get(part)))
        found.append(Difference(masked(part), *shown_sides(part, *texts)))
    return found
