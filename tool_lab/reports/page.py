"""The page that both reports are: one file, no outside request, and users' text kept as text.

Each function here takes plain text, unless its parameter is named `html`, and returns HTML.
"""

from __future__ import annotations

import binascii
import hashlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from runfiles import Json

T = TypeVar("T")
MAX_LISTED = 5000
MAX_TEXT = 600


class Mistake(NamedTuple):
    outcome: str
    label: str
    request: str
    expected: str
    got: str


def escape(text: str) -> str:
    return (
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    )


def tag(name: str, text: str, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(text)}</{name}>"


def note(text: str) -> str:
    return tag("p", text, "note")


def section(title: str, *html: str) -> str:
    return "\n".join(["<section>", tag("h2", title), *html, "</section>"])


def folded(summary: str, *html: str) -> str:
    return "\n".join(["<details>", tag("summary", summary), *html, "</details>"])


def table(rows: Sequence[Sequence[str]]) -> str:
    lines = [
        "<tr>" + "".join([tag("td" if number else "th", cell) for cell in row]) + "</tr>"
        for number, row in enumerate(rows)
    ]
    return '<div class="scroll"><table>\n' + "\n".join(lines) + "\n</table></div>"


def fair_sample(errors: Mapping[str, Sequence[T]]) -> dict[str, Sequence[T]]:
    """At most MAX_LISTED in all, shared equally between methods and spread evenly over rows."""
    room, kept = MAX_LISTED, dict(errors)
    for waiting, name in zip(
        range(len(errors), 0, -1), sorted(errors, key=lambda n: len(errors[n]))
    ):
        rows, share = errors[name], room // waiting
        if len(rows) > share:
            kept[name] = [rows[number * len(rows) // share] for number in range(share)]
        room -= len(kept[name])
    return kept


def clipped(text: str) -> str:
    return escape(text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "…")


def menu(key: str, label: str, names: Sequence[str]) -> str:
    options = "".join(f'<option value="{escape(name)}">{escape(name)}</option>' for name in names)
    return (
        f'<label>{label}<select id="{key}"><option value="">all</option>{options}</select></label>'
    )


def error_list(
    errors: Mapping[str, Sequence[T]], describe: Callable[[str, T], Mistake], full_file: str
) -> str:
    items, outcomes = [], set()
    for name, rows in fair_sample(errors).items():
        method = escape(name)
        for row in rows:
            outcome, label, request, expected, got = describe(name, row)
            outcomes.add(outcome)
            outcome = escape(outcome)
            items.append(
                f'<li data-method="{method}" data-outcome="{outcome}">'
                f"<p><b>{outcome}</b> · {method} · {clipped(label)}</p><p>{clipped(request)}</p>"
                f"<p>{clipped(expected)}</p><p>{clipped(got)}</p></li>"
            )
    total = sum(map(len, errors.values()))
    scope = f"All {total:,} are here, with long texts cut short. {full_file} has every row."
    if len(items) < total:
        scope = (
            f"This page holds at most {MAX_LISTED:,} errors, so these are {len(items):,} of "
            f"{total:,}, spread evenly over the rows. {full_file} has them all."
        )
    return section(
        "The errors",
        note(scope),
        '<div id="filters">',
        menu("method", "Method", list(errors)),
        menu("outcome", "Outcome", sorted(outcomes)),
        '<label>Text<input id="text" type="search"></label></div>',
        '<p id="count" class="note" role="status"></p><ol id="errors">',
        *items,
        '</ol><button id="more" type="button" hidden>Show more</button>',
    )


def asset(suffix: str) -> str:
    return Path(__file__).with_name(f"page{suffix}").read_text("utf-8")


def page(title: str, answer: str, html: Sequence[str], result: Json) -> bytes:
    script = asset(".js")
    digest = binascii.b2a_base64(hashlib.sha256(script.encode()).digest(), newline=False).decode()
    # The browser itself then refuses any request, and any script but this one.
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}'"
    inputs = [f"<p>{escape(name)}: {tag('code', d)}</p>" for name, d in result["inputs"].items()]
    parts = [
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">',
        f"{tag('title', title)}<style>\n{asset('.css')}</style></head><body><main>",
        tag("h1", title),
        tag("p", answer, "answer"),
        *html,
        "</main><footer><h3>Inputs (SHA-256)</h3>",
        *inputs,
        f"<h3>Settings, to quote with a result</h3>{tag('code', result['signature'])}</footer>",
        f"<script>{script}</script></body></html>\n",
    ]
    return b"\n".join([part.encode("utf-8", "backslashreplace") for part in parts])
