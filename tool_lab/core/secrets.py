"""Finds the keys, tokens and passwords in what the user gave, so that `masking.py` can hide them.

Whatever starts a program or asks a server calls `learn` with all that it passes on.

A secret is the value of a header, a password in an address, a word that mixes letters and digits as
a key does, or the value of a flag, variable, query parameter or JSON key whose name ends in a word
such as key, token, secret or password.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from runfiles import sha256
from tool_lab.core.masking import LONG, MASK, SECRET_WORDS, hide, masked

SURE_NAME = re.compile(
    rf"(?:{SECRET_WORDS}|auth(?:orization)?|cred(?:ential)?s?|cookie|bearer|"
    r"(?<![a-z])(?:pat|pwd?))[-_]?\d*\Z",
    re.I,
)
# These may also name what is no secret, as in --model-key.
SECRET_NAME = re.compile(
    rf"{SURE_NAME.pattern}|(?:key|pass|(?<![a-z])(?:sig|signature|dsn|pin|salt))[-_]?\d*\Z", re.I
)
SETTING_NAME = re.compile(
    r"(?:sort|primary|partition|foreign|cache|public|project|group|hot|mon)[-_]?key\Z"
    r"|(?:by|com)pass\Z",
    re.I,
)
# A variable may say what it is for after the secret's word, as API_KEY_STAGING does.
QUALIFIED_NAME = re.compile(
    rf"(?:{SECRET_WORDS})_(?!(?:\w+_)?(?:file|path|dir|ur[il]|endpoint|id|name|user|type|mode|"
    r"header|field|env|limit|budget|length|count|ttl|timeout|expir\w+|store|provider)\Z)\w+\Z",
    re.I,
)
SWITCHES = {"true", "false", "yes", "off", "none", "null"}
# A name and its value, as in ?key=1&, "key": "1", Key: Bearer 1, key = 1 and --key 1.
PAIR = re.compile(
    r"""(?<![\w-])(?=(?:(-[\w-]+) +|([\w-]+)["']? *[=:] *)(["']?)"""
    r"(?:(?:Bearer|Basic|Token) +)?(.{1,500}))",
    re.I,
)
URL_PASSWORD = re.compile(r"://(?:[^/:@\s]*:(?!\d+/)(\S{1,500})|([^/:@\s]+))@")
HEADER_FLAGS = ("-H", "--header", "--headers")
USER_FLAGS = ("-u", "--user")
WORD = re.compile(r"[\w+-]{16,}=*", re.A)


def looks_random(word: str) -> bool:
    """Whether letters and digits are mixed as in a key, and not as in a model's or file's name.

    >>> [looks_random(word) for word in ("sk-4f9a1c77b2e05d38", "Qwen3-4B-Instruct-2507")]
    [True, False]
    """
    runs = [run for run in re.findall(r"[A-Za-z0-9]+", word) if len(run) >= 12]
    changes = (len(re.findall(r"[0-9]+|[A-Za-z]+", run)) for run in runs)
    return max(changes, default=0) >= 4 or bool(re.search(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}", word))


def is_secret_name(name: str) -> bool:
    return bool(SECRET_NAME.search(name)) and not SETTING_NAME.search(name)


def hide_doubtful(value: str) -> None:
    """What may as well be a setting, such as a checkpoint's name, keeps four digits of its digest
    in its mask. So two runs that differ in it are still told apart."""
    mask = MASK + sha256(value.encode("utf-8", "replace"))[:4]
    hide(value, mask=mask, is_sure=looks_random(value))


def hide_named(name: str, value: str) -> None:
    if not is_secret_name(name) or value.casefold() in SWITCHES or os.path.exists(value):
        return
    if SURE_NAME.search(name):
        hide(value)
    else:
        hide_doubtful(value)


def hide_passwords(text: str) -> None:
    for password, token in URL_PASSWORD.findall(text):
        if password or len(token) >= LONG:  # A shorter one is a user, as in ssh://git@host.
            hide(password or token)


def pairs_in(text: str) -> Iterator[tuple[str, str]]:
    for pair in PAIR.finditer(text):
        is_query = text.endswith(("?", "&"), 0, pair.start())
        ends = pair[3] or (r"[\s&\"']" if is_query else r"[\s\"']")
        yield pair[1] or pair[2], re.split(ends, pair[4])[0]


def learn(words: Sequence[str]) -> None:
    """Takes note of the secrets in a command line, an address or JSON."""
    for flag, word in zip(["", *words], words):
        name, _, value = word.partition("=")
        if flag.startswith("-") and not word.startswith("-"):
            hide_named(flag, word)
        if re.fullmatch(r"[\w-]+", name):
            hide_named(name, value)
        if flag in HEADER_FLAGS or name in HEADER_FLAGS:
            learn_header(word.partition(":")[2])
        if flag in USER_FLAGS and "://" not in word:
            hide(word.partition(":")[2])
        for name, value in pairs_in(word):
            hide_named(name, value)
        hide_passwords(word)
        for piece in re.split(r"[\s=]", word) if not os.path.exists(word) else ():
            for token in filter(looks_random, [] if os.path.exists(piece) else WORD.findall(piece)):
                hide_doubtful(token)


def learn_header(value: str) -> None:
    """Takes a header's value for a secret whatever the header is called, but for a media type."""
    last = value.strip().rpartition(" ")[2]
    if len(last) >= LONG and not re.match(r"(application|text)/", last):
        hide(last)


def learn_variables(variables: Iterable[tuple[str, str]]) -> None:
    """Takes note of secrets by their names, whatever the values look like."""
    for name, written in variables:
        value = written.strip()
        is_path = os.path.isabs(value) and os.path.exists(value)  # as that of PWD is
        is_named = is_secret_name(name) or QUALIFIED_NAME.search(name)
        if is_named and not is_path and value.casefold() not in SWITCHES:
            hide(value, is_sure=bool(SURE_NAME.search(name)) or looks_random(value))
        hide_passwords(value)


def learn_fields(value: object, name: str = "") -> None:
    """Takes note of what parsed JSON holds under a secret's name, or among its headers."""
    if isinstance(value, dict):
        for key, item in value.items():
            if "header" in name.lower() and isinstance(item, str):
                learn_header(item)
            if name in ("env", "environment") and isinstance(item, (str, int)):
                learn_variables([(key, str(item))])
            else:
                learn_fields(item, key)
    elif isinstance(value, list):
        for item in value:
            learn_fields(item, name)
    elif isinstance(value, str):
        hide_named(name, value)
        hide_passwords(value)


def masked_file_text(text: str) -> str:
    """Lines of a file, without anything that a command line would hold for a secret. No verdict
    rests on them, so a doubt costs nothing."""
    named = [value for name, value in pairs_in(text) if is_secret_name(name) and value]
    return masked(text, [*named, *filter(looks_random, WORD.findall(text))])
