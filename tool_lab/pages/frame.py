"""The page that every report is: one file, no outside request, and users' text kept as text.

Each function here takes plain text, unless its parameter is named `html`, and returns HTML.
"""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TypedDict

FOLDER = Path(__file__).parent
HEADING = re.compile(r'<section id="([^"]*)">\n<h2>(.*)</h2>')


def tag(name: str, text: str, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(text)}</{name}>"


def note(text: str) -> str:
    return tag("p", text, "note")


def link(address: str, text: str) -> str:
    return f'<a href="{escape(address)}">{escape(text)}</a>'


def section(title: str, *html: str) -> str:
    anchor = "-".join(re.findall("[a-z]+", title.lower()))
    return "\n".join([f'<section id="{anchor}">', tag("h2", title), *html, "</section>"])


def panel(title: str, html: str) -> str:
    return f'<div class="panel">{tag("h3", title)}{html}</div>'


def fold(summary: str, *html: str) -> str:
    return "\n".join(["<details>", tag("summary", summary), *html, "</details>"])


def glossary(terms: Mapping[str, str]) -> str:
    lines = (f"<li>{tag('b', term)}: {escape(text)}</li>" for term, text in terms.items())
    return f'<ul class="terms">{"".join(lines)}</ul>'


def table(
    rows: Sequence[Sequence[str]],
    mark: str = "",
    *,
    address: Callable[[str, str], str] | None = None,
) -> str:
    """A table whose first row is its header, and whose next may bear a `mark`.

    `address` gives where a count leads, or "", from the names of its row and its column.
    Each cell carries its column's name, so that a narrow screen can stack a wide table.
    """

    def content(row: str, column: str, cell: str) -> str:
        target = address(row, column) if address and cell.partition(" ")[0] not in ("", "0") else ""
        return link(target, cell) if target else escape(cell)

    header, *body = rows
    lines = ["<tr>" + "".join([tag("th", name) for name in header]) + "</tr>"]
    for number, (first, *cells) in enumerate(body):
        badge = f" {tag('mark', mark)}" if mark and not number else ""
        rest = [
            f'<td data-name="{escape(column)}">{content(first, column, cell)}</td>'
            for column, cell in zip(header[1:], cells)
        ]
        opening = '<tr class="marked">' if badge else "<tr>"
        lines.append(f"{opening}<td>{escape(first)}{badge}</td>{''.join(rest)}</tr>")
    kind = "wide" if len(header) > 4 else "narrow"
    return f'<div class="scroll"><table class="{kind}">\n' + "\n".join(lines) + "\n</table></div>"


class Signed(TypedDict):
    """What every result has, and the foot of its page shows."""

    inputs: dict[str, str]
    signature: str


def page(
    title: str,
    answer: str,
    html: Sequence[str],
    result: Signed,
    *,
    key_html: str = "",
    assets: Path = FOLDER / "error_list",
) -> bytes:
    """The whole file. `answer` may have several lines, of which the first is the headline.

    `assets` is the stem of the .css and the .js of the page's own kind of list.
    """
    headline, *more = answer.split("\n")
    headings = [match.groups() for match in map(HEADING.match, html) if match]
    contents = "".join(f'<a href="#{anchor}">{heading}</a>' for anchor, heading in headings)
    script, style = (
        shared.read_text("utf-8") + assets.with_suffix(shared.suffix).read_text("utf-8")
        for shared in (FOLDER / "filtered_list.js", FOLDER / "page.css")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # The browser itself then refuses any request, and any script but this one.
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}'"
    inputs = [f"<p>{escape(name)}: {tag('code', d)}</p>" for name, d in result["inputs"].items()]
    parts = [
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">',
        f"{tag('title', title)}<style>\n{style}</style></head><body><main>",
        tag("h1", title),
        tag("p", headline, "answer"),
        *(tag("p", line, ("caution" if line.startswith("Caution") else "")) for line in more),
        key_html,
        f'<nav aria-label="Contents">{contents}</nav>',
        *filter(None, html),
        "</main><footer><h3>Inputs (SHA-256)</h3>",
        *inputs,
        f"<h3>Settings, to quote with a result</h3>{tag('code', result['signature'])}</footer>",
        f"<script>{script}</script></body></html>\n",
    ]
    return b"\n".join([part.encode("utf-8", "backslashreplace") for part in parts])
