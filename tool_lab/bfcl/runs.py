"""How a whole run is read: its reply style, and whether dots in names became underscores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tool_lab.bfcl.checker import called_as
from tool_lab.bfcl.decoders import STYLES, Decoded, decode_all
from tool_lab.bfcl.files import Question


def with_calls(decoded: Sequence[Decoded]) -> int:
    return sum([1 for calls, _ in decoded if calls])


def detect_style(replies: Sequence[Any]) -> tuple[str, list[Decoded]]:
    """The style under which most rows give a well-formed call, and the rows read in it."""
    typed: dict[type, list[Any]] = {
        kind: [reply for reply in replies if type(reply) is kind] for kind in (str, list)
    }
    ceilings = {  # No style can count more rows than this, so most need not be tried.
        name: len([reply for reply in typed[kind] if (mark in reply if mark else reply)])
        for name, (_, kind, mark) in STYLES.items()
        if kind
    }
    if ceilings["gemini_prompt"]:
        ceilings["gemini_prompt"] = ceilings["prompt"]
    order = {name: -number for number, name in enumerate(STYLES)}
    best, best_rank, best_rows = "fc_json" if typed[list] else "prompt", (0, 0), None
    for name in sorted(ceilings, key=ceilings.__getitem__, reverse=True):
        if (ceilings[name], order[name]) > best_rank:
            rows = decode_all(replies, name)
            if (rank := (with_calls(rows), order[name])) > best_rank:
                best, best_rank, best_rows = name, rank, rows
    return best, best_rows or decode_all(replies, best)


def name_counts(questions: Sequence[Question], decoded: Sequence[Decoded]) -> dict[str, int]:
    """The rows that call a dotted tool by its own name, and those that use underscores."""
    counts = {"dots": 0, "underscores": 0}
    for question, (calls, _) in zip(questions, decoded):
        if calls and (dotted := [tool for tool in question.tools if "." in tool]):
            names = {name for name, _ in calls}
            counts["dots"] += not names.isdisjoint(dotted)
            respelled = [called_as(tool, underscores=True) for tool in dotted]
            counts["underscores"] += not names.isdisjoint(respelled)
    return counts


class Run(NamedTuple):
    """A run's rows, in the order of the questions, and how they were read."""

    questions: list[Question]
    replies: list[Any]
    decoded: list[Decoded]
    reading: dict[str, Any]


def decode_run(
    questions: Mapping[str, Sequence[Question]],
    replies: Mapping[str, Any],
    style: str | None = None,
    names: str | None = None,
) -> Run:
    present = [found for rows in questions.values() for found in rows if found.id in replies]
    texts = [replies[found.id] for found in present]
    chosen, decoded = (style, decode_all(texts, style)) if style else detect_style(texts)
    counts = name_counts(present, decoded)
    reading = {
        "style": chosen,
        "style_from": "flag" if style else "replies",
        "rows_with_a_call": with_calls(decoded),
        "names": names or max(counts, key=counts.__getitem__),
        "names_from": "flag" if names else "replies",
        "rows_by_names": counts,
    }
    return Run(present, texts, decoded, reading)
