"""The one mask, through which all that a script prints or writes must pass.

It hides the secrets that `secrets.py` has found, and whatever has the shape of one: a well-known
kind of key, a private key, a password in an address, or a value after a name such as `API_KEY=`.

A text is masked before it is cut or escaped, since a part of a secret can no longer be found.
"""

from __future__ import annotations

import html
import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TextIO
from urllib.parse import quote, unquote

MASK = "***"
SHORTEST = 3  # A shorter value is a stand-in, as in OPENAI_API_KEY=x.
LONG = 8
SECRET_WORDS = (
    r"(?:api|access|secret|private|auth|app|licen[sc]e)[-_]?keys?(?:[-_]base)?|token|secrets?|"
    r"passw(?:or)?ds?|passphrase"
)
KEY_OPENINGS = r"[srp]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xai-|gsk_|hf_|npm_|AIza|ya29\."
# Each shape has the secret as its last group. It is tried only on a text with one of its hints.
SHAPES = [
    (
        ("private key",),
        re.compile(r"(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z))", re.S),
    ),
    (("://",), re.compile(r"://[^/:@\s]{0,200}:(?!\d+/)([^\s\"'@]{1,500})@")),
    (("bearer ",), re.compile(r"[Bb]earer (?=[\w.~+/-]{0,200}\d)([\w.~+/-]{12,}=*)", re.A)),
    (
        (
            *"sk- sk_ rk- rk_ pk- pk_ ghp_ gho_ ghu_ ghs_ ghr_".split(),
            *"_pat_ glpat- xox xai- hf_ npm_ aiza ya29.".split(),
        ),
        re.compile(rf"(?<![^\W_])((?:{KEY_OPENINGS})(?=[\w-]{{0,200}}\d)[\w-]{{20,}})", re.A),
    ),
    (("akia", "asia"), re.compile(r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b")),
    (("eyj",), re.compile(r"(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})", re.A)),
    (
        ("key", "token", "secret", "passw", "passphrase", "_pass="),
        re.compile(
            # NAME=anything, a quoted password or key, or any of these names before a digit.
            rf"""(?:{SECRET_WORDS.upper()}|_KEY|_PASS)=["']?([^\s"'&;\\]{{3,}})"""
            rf"""|(?i:(?!token)(?:{SECRET_WORDS}))\\?["']? ?[=:] ?\\?["']([^"'\n\\]{{3,200}})"""
            rf"""|(?i:{SECRET_WORDS})\\?["']? ?[=:] ?\\?["']?"""
            r"""(?=[^\s"'&,;]{0,200}\d)([^\s"'&,;\\)}\]]{6,})"""
        ),
    ),
]
HINTED = [(hint, shape) for hints, shape in SHAPES for hint in hints]
# Every shape has one of these, and most prose has none. A hyphen counts only as in a key's opening.
MAY_HAVE_A_SHAPE = re.compile(
    "_|:|=|AKIA|ASIA|AIza|J(?<=yJ)|Bearer |bearer |29|"
    "-(?:-|(?<=[srp]k-)|(?<=pat-)|(?<=xox.-)|(?<=xai-))"
)
NO_VALUE = (MASK, "$", "<", "{", "%")  # masked already, or a variable or a blank to fill in


class Secret(NamedTuple):
    mask: str
    is_unmistakable: bool  # whether even a name or a key of JSON cannot hold it by accident


known: dict[str, Secret] = {}  # by each spelling


def may_be_a_word(secret: str) -> bool:
    """Whether a secret might be a part of an ordinary word or number, as `admin` and `1234` are."""
    return len(secret) < 6 or ((secret.isalpha() or secret.isdigit()) and len(secret) < 2 * LONG)


def hide(secret: str, *, mask: str = MASK, is_sure: bool = True) -> None:
    """From now on, masks this value. One that is not sure may as well be a setting."""
    if len(secret) < SHORTEST or secret.startswith(MASK):
        return
    is_unmistakable = is_sure and len(secret) >= LONG and not may_be_a_word(secret)
    quoted = json.dumps(secret), json.dumps(secret, ensure_ascii=False), repr(secret)
    escaped = [*(text[1:-1] for text in quoted), html.escape(secret)]
    for spelling in (secret, *escaped, unquote(secret), quote(secret, "", errors="replace")):
        earlier = known.get(spelling, Secret(mask, is_unmistakable))
        known[spelling] = Secret(
            MASK if mask == MASK else earlier.mask, is_unmistakable or earlier.is_unmistakable
        )


class Numbering:
    """Gives each secret of one record a mask of its own, so that two are not taken for the same.

    >>> numbering = Numbering()
    >>> [numbering.mask_for(secret) for secret in ("one", "two", "one")]
    ['***', '***2', '***']
    """

    def __init__(self) -> None:
        self.masks: dict[str, str] = {}

    def mask_for(self, secret: str) -> str:
        return self.masks.setdefault(secret, f"{MASK}{len(self.masks) + 1}" if self.masks else MASK)


def masked_values(text: str, also: Iterable[str] = (), numbering: Numbering | None = None) -> str:
    """A text without the known secrets or these others, even where a message cuts one short."""
    masks = dict.fromkeys(also, MASK)
    for secret, (mask, _) in list(known.items()):
        masks[secret] = mask
    for secret in sorted([secret for secret in masks if secret in text], key=len, reverse=True):
        pattern = re.escape(secret)
        if may_be_a_word(secret):  # Then it must stand alone, or after an escape such as \n.
            pattern = rf"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}})){pattern}(?![^\W_])"
        if re.search(pattern, text):
            text = re.sub(pattern, numbering.mask_for(secret) if numbering else masks[secret], text)
    for secret in masks if "..." in text else ():
        for length in range(min(len(secret), 80), SHORTEST, -1):  # as `cli.brief` cuts
            text = text.replace(f"{secret[:length]}...", f"{MASK}...")
    return text


def masked(text: str, also: Iterable[str] = (), numbering: Numbering | None = None) -> str:
    """A text without any secret.

    >>> masked("Run DB_PASSWORD=fish psql postgres://ann:hunter2@db, with max_tokens=100000")
    'Run DB_PASSWORD=*** psql postgres://ann:***@db, with max_tokens=100000'
    """

    def without_secret(match: re.Match[str]) -> str:
        start, end = match.span(match.lastindex or 0)
        if (secret := text[start:end]).startswith(NO_VALUE):
            return match[0]
        mask = numbering.mask_for(secret) if numbering else MASK
        return text[match.start() : start] + mask + text[end : match.end()]

    if also or "..." in text or any(map(text.__contains__, tuple(known))):
        text = masked_values(text, also, numbering)
    if MAY_HAVE_A_SHAPE.search(text):
        lower = text.lower()
        for shape in dict.fromkeys([shape for hint, shape in HINTED if hint in lower]):
            text = shape.sub(without_secret, text)
    return text


def unmistakable_secrets() -> list[str]:
    secrets = [secret for secret, facts in list(known.items()) if facts.is_unmistakable]
    return sorted(secrets, key=len, reverse=True)


def masked_name(name: str) -> str:
    """An id or a name, by which things are matched. A tool keeps the name `postgres` even where
    that is also a password, since the mask would only give it away."""
    for secret in unmistakable_secrets():
        name = name.replace(secret, known[secret].mask)
    return name


def masked_data(value: Any, mask: Callable[[str], str] = masked) -> Any:
    """Parsed JSON with each text masked. Its keys are names."""
    if isinstance(value, dict):
        return {masked_name(key): masked_data(item, mask) for key, item in value.items()}
    if isinstance(value, list):
        return [masked_data(item, mask) for item in value]
    if type(value) is int and str(value) in known and mask is not masked_name:
        return mask(str(value))
    return mask(value) if isinstance(value, str) else value


def masked_bytes(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A file on its way out, whose texts are masked already. This covers its names and ids."""
    masks = {
        secret.encode("utf-8", "backslashreplace"): known[secret].mask.encode()
        for secret in unmistakable_secrets()
    }
    for piece in pieces:
        for secret, mask in masks.items():
            piece = piece.replace(secret, mask)
        yield piece


def is_masked_copy(copy: str, text: str) -> bool:
    """Whether `copy` could be `text` with its secrets masked, here or on another machine.

    >>> [is_masked_copy("Use *** now", text) for text in ("Use abc now", "Use abc later")]
    [True, False]
    """
    if MASK not in copy:
        return copy == text
    first, *middle, last = re.split(r"\*\*\*(?:[0-9a-f]{4}|\d*)", copy)
    position = len(first)
    for part in middle:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text.startswith(first) and text[position:].endswith(last)


class MaskedStream(io.TextIOBase):
    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        self.stream.write(masked(text))
        return len(text)

    def flush(self) -> None:
        self.stream.flush()

    def isatty(self) -> bool:
        return self.stream.isatty()


def print_result(text: str) -> None:
    """Prints what a program will use. A value that only looks like a secret may be its point."""
    stream = sys.stdout.stream if isinstance(sys.stdout, MaskedStream) else sys.stdout
    print(masked_values(text), file=stream)
