"""The name and description in a SKILL.md file: the part of YAML that front matter uses."""

from __future__ import annotations

import os
import re
import textwrap
from pathlib import Path

from cli import InputError, warn
from tool_lab.core.text import Source

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
KEY = re.compile(r"""^["']?([\w-]+)["']?[ \t]*:""", re.M)
COMMENT = re.compile(r"(^|[ \t])#.*", re.M)
BLOCK = re.compile(r"([|>])[-+0-9]*[ \t]*(?:#.*)?(?:\n|\Z)")
QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'""", re.S)
ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
ESCAPES = dict(zip("0abtnvfreN_LP", "\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029"))


def skill_files(folder: Path) -> list[Path]:
    """In the same order on every system. Skills are often links, so those are followed, once."""
    found, seen = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        folders.sort()
        if real in seen:
            folders.clear()
        else:
            found += [Path(parent, name) for name in sorted(files) if name.lower() == "skill.md"]
        seen.add(real)
    if not found:
        raise InputError(f"{folder}: holds no SKILL.md; name a skills folder or a catalog file")
    return found


def read_skill(source: Source) -> tuple[str, str]:
    """A skill with no name takes its folder's."""
    front = FRONT_MATTER.match(source.text)
    if not front and source.text.lstrip().startswith("---"):
        raise InputError(f"{source.path}: the front matter never ends; close it with a --- line")
    if not front:
        warn(f"{source.path} has no front matter, so this skill has no description")
    _, *parts = KEY.split(textwrap.dedent(front[1]) if front else "")
    fields: dict[str, str] = {}
    for key, raw in zip(map(str.lower, parts[::2]), parts[1::2]):
        if key in fields:
            raise InputError(f"{source.path}: {key!r} is given twice; keep one")
        if key in ("name", "description"):
            fields[key] = yaml_scalar(raw, f"{source.path}, {key}")
    return fields.get("name") or source.path.absolute().parent.name, fields.get("description", "")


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
    """One line break is a space, and each further one stays a line break."""
    lines = "\n".join(line.strip() for line in text.split("\n"))
    return re.sub(r"\n(\n*)", lambda breaks: breaks[1] or " ", lines)


def unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPES.get(code, code)
