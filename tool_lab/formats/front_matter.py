"""The part of YAML that a skill's front matter uses.

Texts may be plain, quoted, folded or blocks. Anchors, tags and flow collections are read as plain
text, with a warning.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection

from cli import InputError, brief, warn
from tool_lab.formats.files import Source

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
# Any line that starts at the margin and has a colon, whatever the key is made of.
KEY = re.compile(
    r"""^["']?([\w-]+|[^\s#"'-][^\n]{0,200}?(?=["']?[ \t]*:(?:\s|\Z)))["']?[ \t]*:""", re.M
)
PROSE = ("description", "when_to_use")
UNPARSED = {"&": "an anchor", "*": "an alias", "!": "a tag", "{": "a flow map", "[": "a flow list"}
COMMENT = re.compile(r"(^|[ \t])#.*", re.M)
BLOCK = re.compile(r"([|>])[-+0-9]*[ \t]*(?:#.*)?(?:\n|\Z)")
QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'""", re.S)
ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
ESCAPES = dict(zip("0abtnvfreN_LP", "\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029"))


def front_matter(source: Source, wanted: Collection[str]) -> dict[str, str]:
    front = FRONT_MATTER.match(source.text)
    if not front and source.text.lstrip().startswith("---"):
        raise InputError(f"{source.path}: the front matter never ends; close it with a --- line")
    text = textwrap.dedent(front[1]) if front else ""
    if text.lstrip().startswith("{") or re.search(r"^<<:", text, re.M):
        warn(f"{source.path}: a YAML flow map or merge is not parsed; write one key: value a line")
    _, *parts = KEY.split(text)
    fields: dict[str, str] = {}
    for key, raw in zip(map(str.lower, parts[::2]), parts[1::2]):
        if key in fields:
            raise InputError(f"{source.path}: {key!r} is given twice; keep one")
        if key in wanted:
            fields[key] = yaml_scalar(raw, f"{source.path}, {key}")
            warn_of_doubts(raw.strip(), f"{source.path}, {key}", is_prose=key in PROSE)
    return fields


def first_paragraph(source: Source) -> str:
    """That of the body, which follows any front matter."""
    front = FRONT_MATTER.match(source.text)
    body = source.text[front.end() :] if front else source.text
    return " ".join(re.split(r"\n[ \t]*\n", body.strip(), maxsplit=1)[0].lstrip("#").split())


def warn_of_doubts(text: str, where: str, *, is_prose: bool) -> None:
    if text[:1] in UNPARSED:
        warn(
            f"{where}: {UNPARSED[text[0]]} is YAML that is not parsed, so it is read as plain text"
        )
    elif is_prose and text[:1] not in "\"'|>" and (cut := re.search(r"(?:\A|\S[ \t]+)(#.*)", text)):
        warn(
            f"{where}: YAML takes {brief(cut[1])} for a comment; put the text in quotes to keep it"
        )


def yaml_scalar(raw: str, where: str) -> str:
    r"""All that follows a key, up to the next one.

    >>> yaml_scalar(" >-\n  two\n  lines\n", ""), yaml_scalar(" 'it''s' # why\n", "")
    ('two lines', "it's")
    """
    text = re.sub(r"\A(\s*#.*)*\s*", "", raw)
    if block := BLOCK.match(text):
        body = textwrap.dedent(re.sub(r"(?m)^#.*", "", text[block.end() :])).strip()
        return body if block[1] == "|" else unfolded(body)
    if text[:1] in ("'", '"'):
        quoted = QUOTED.match(text)
        if not quoted:
            raise InputError(f"{where}: the quote is never closed; close it")
        if not COMMENT.sub("", text[quoted.end() :]).strip():
            if quoted[1] is None:
                return unfolded(quoted[2]).replace("''", "'")
            return ESCAPE.sub(unescaped, unfolded(re.sub(r"\\\n[ \t]*", "", quoted[1])))
    plain = unfolded(COMMENT.sub("", text).strip())
    return "" if plain in ("~", "null") else plain


def unfolded(text: str) -> str:
    """YAML's folded text: one line break is a space, and each further one stays."""
    lines = "\n".join(line.strip() for line in text.split("\n"))
    return re.sub(r"\n(\n*)", lambda breaks: breaks[1] or " ", lines)


def unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPES.get(code, code)
