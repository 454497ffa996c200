"""A report's card for each tool: its description, its score, and the requests that went wrong."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from study import NONE
from tool_lab.comparison.results import Comparison, Trigger
from tool_lab.comparison.triggers import by_name, error_count, instead_text, untriggered
from tool_lab.core.masking import masked
from tool_lab.core.types import Decision, Row, Tool
from tool_lab.core.wording import cut, plural
from tool_lab.formats.picks import arguments_text
from tool_lab.pages.filtered_list import filter_link
from tool_lab.pages.frame import fold, note, section, table, tag

MOST_CARDS, MOST_FAILURES = 1000, 10
LONGEST_DESCRIPTION, MAX_TEXT = 20_000, 600


class Before(NamedTuple):
    """The baseline's side of the cards."""

    triggers: Mapping[str, Trigger]
    tools: Mapping[str, Tool] | None  # None if the baseline has no catalog


def reply_text(decision: Decision) -> str:
    """What a model called, with the arguments, and what it said."""
    calls = [
        call.name if call.arguments is None else f"{call.name} {arguments_text(call)}"
        for call in decision.calls or ()
    ]
    said = [f"“{decision.reply}”"] if decision.reply else []
    return "\n".join(calls + said)


def labelled(label: str, text: str) -> str:
    return f"<div>{note(label)}{tag('blockquote', cut(text, LONGEST_DESCRIPTION))}</div>"


def before_and_now(what: str, old: str, new: str) -> str:
    sides = labelled(f"{what} before", old) + labelled(f"{what} now", new)
    return f'<div class="panels">{sides}</div>'


def description_html(name: str, tool: Tool | None, before: Before | None) -> str:
    def description(tool: Tool | None) -> str:
        return (tool.description or "(no description)") if tool else "(not among the tools)"

    def schema(tool: Tool) -> str:
        return json.dumps(tool.parameters or {}, ensure_ascii=False, indent=1)

    old = tool if before is None or before.tools is None else before.tools.get(name)
    if description(old) == description(tool):
        html = tag("blockquote", cut(description(tool), LONGEST_DESCRIPTION))
    else:
        html = before_and_now("Description", description(old), description(tool))
    if old and tool and (old.parameters or {}) != (tool.parameters or {}):
        html += fold("Its arguments changed", before_and_now("Schema", schema(old), schema(tool)))
    return html


def score_html(new: Trigger, old: Trigger | None) -> str:
    def cells(label: str, trigger: Trigger) -> list[str]:
        right = trigger["needed"] - trigger["missed"] - trigger["unanswered"]
        score = f"{right:,} of {trigger['needed']:,}" if trigger["needed"] else "not tested"
        return [label, score, f"{trigger['needless']:,}", instead_text(trigger)]

    rows = [["run", "right", "needless", "got instead"]]
    return table([*rows, *([cells("before", old)] if old else []), cells("now", new)])


def failure_html(row: Row, decision: Decision) -> str:
    got = decision.pick or f"no answer ({decision.reason})"
    remark = note(cut(f"{row.task.id} · needed {row.label}, got {got}", MAX_TEXT))
    request, reply = tag("p", cut(row.task.request, MAX_TEXT)), reply_text(decision)
    quote = tag("blockquote", cut(reply, MAX_TEXT)) if reply not in ("", decision.pick) else ""
    return f"<li>{request}{remark}{quote}</li>"


def failures_html(method: str, trigger: Trigger, failures: Sequence[tuple[Row, Decision]]) -> str:
    name = trigger["tool"]
    items = "".join(failure_html(*failure) for failure in failures[:MOST_FAILURES])
    parts = [f"<ol>{items}</ol>"] if items else []
    if len(failures) > MOST_FAILURES:
        missed = filter_link("missed", method=method, expected=name)
        needless = filter_link("needless", method=method, picked=name)
        parts.append(f'<p class="note">The list of errors has the rest: {missed}, {needless}.</p>')
    if held := error_count(trigger) - len(failures):
        parts.append(note(f"Held back: {plural(held, 'error')}."))
    return "".join(parts)


def cards_section(
    method: str,
    result: Comparison,
    rows: Sequence[Row],
    decisions: Sequence[Decision],
    before: Before | None,
) -> str:
    catalogs = dict.fromkeys(row.task.catalog for row in rows)
    tools = {tool.name: tool for catalog in catalogs for tool in catalog.callable_tools()}
    failures: dict[str, list[tuple[Row, Decision]]] = {}
    for row, entry, decision in zip(rows, result["rows"], decisions):
        if decision.pick not in row.answer and "held_back" not in entry:
            needed = () if NONE in row.answer else row.answer
            for name in (*needed, decision.pick or NONE):
                failures.setdefault(name, []).append((row, decision))
    triggers = by_name(result, method)
    old_tools = before.tools if before and before.tools is not None else tools

    def is_edited(name: str) -> bool:
        old, new = (listed[name][1:3] if name in listed else None for listed in (old_tools, tools))
        return old != new

    def card(name: str) -> str:
        new = triggers.get(name) or untriggered(name)
        old = before.triggers.get(name) or untriggered(name) if before else None
        parts = [
            tag("h3", masked(name)),
            description_html(name, tools.get(name), before),
            score_html(new, old),
            failures_html(method, new, failures.get(name, [])),
        ]
        return f'<article class="card">{"".join(parts)}</article>'

    names = sorted({**triggers, **tools, **old_tools}, key=is_edited, reverse=True)
    order = "Those that were edited come first, and then those" if before else "First come those"
    rest = len(names) - MOST_CARDS
    return section(
        f"The tools, as {method} uses them",
        note(f"{order} with the most errors. A wrong pick is on the cards of both tools."),
        *map(card, names[:MOST_CARDS]),
        note(f"comparison.json has the scores of {rest:,} more.") if rest > 0 else "",
    )
