"""How a whole run is read: its reply style, and whether dots in names became underscores."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from cli import InputError, brief, warn
from tool_lab.bfcl.checker import called_as
from tool_lab.core.scripts import repeatable, value_for_each
from tool_lab.formats.call_syntax.attempts import is_call_attempt
from tool_lab.formats.call_syntax.decoders import FENCED, STYLES, Decoded, decode_all
from tool_lab.readers.bfcl.files import Question, Results, read_results

FENCED_SHARE = 0.1


def with_calls(decoded: Sequence[Decoded]) -> int:
    return sum([1 for calls, _ in decoded if calls])


def detect_style(replies: Sequence[Any]) -> tuple[str, list[Decoded]]:
    """The style under which most rows give a well-formed call, and the rows read in it.

    A style with fences reads all that its plain form does, so it must add more than a few rows.
    """
    style, decoded = plain_style(replies)
    for name in FENCED:
        mark, calls = STYLES[name].mark, with_calls(decoded)
        unread = [
            r for r, d in zip(replies, decoded) if type(r) is str and mark in r and not d.calls
        ]
        needed = max(2, calls * FENCED_SHARE) if calls or len(replies) > 2 else 1
        if with_calls(decode_all(unread, name)) >= needed:
            rows = decode_all(replies, name)
            if with_calls(rows) > calls:
                style, decoded = name, rows
    return style, decoded


def plain_style(replies: Sequence[Any]) -> tuple[str, list[Decoded]]:
    typed: dict[type, list[Any]] = {
        kind: [reply for reply in replies if type(reply) is kind] for kind in (str, list)
    }
    ceilings = {  # No style can count more rows than this, so most need not be tried.
        name: len([reply for reply in typed[kind] if (mark in reply if mark else reply)])
        for name, (_, kind, mark) in STYLES.items()
        if kind and name not in FENCED
    }
    order = {name: -number for number, name in enumerate(STYLES)}
    usual = "fc_json" if len(typed[list]) > 1 or not typed[str] else "prompt"
    best, best_rank, best_rows = usual, (0, 0), None
    for name in sorted(ceilings, key=ceilings.__getitem__, reverse=True):
        if (ceilings[name], order[name]) > best_rank:
            rows = decode_all(replies, name)
            if (rank := (with_calls(rows), order[name])) > best_rank:
                best, best_rank, best_rows = name, rank, rows
    if best_rank[0] == 1 and sum(is_call_attempt(reply, ()) for reply in replies) > 2:
        best, best_rows = usual, None  # One row among other tries at a call is a stray.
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


def other_readings(style: str) -> list[str]:
    """The styles that differ from this one only in whether they remove a code fence."""
    return [FENCED[style]] if style in FENCED else [n for n in FENCED if FENCED[n] == style]


def fenced_rows(replies: Sequence[Any], decoded: Sequence[Decoded], style: str) -> int:
    """The rows that hold a call if a code fence is removed, and none if it is not."""
    marked = [n for n, reply in enumerate(replies) if type(reply) is str and "```" in reply]
    readings = [decode_all([replies[n] for n in marked], name) for name in other_readings(style)]
    return sum(
        any(bool(other.calls) != bool(decoded[n].calls) for other in others)
        for n, *others in zip(marked, *readings)
    )


class Reading(TypedDict):
    style: str
    style_from: str
    rows_with_a_call: int
    names: str
    names_from: str
    rows_by_names: dict[str, int]
    rows_decided_by_fences: int


class Run(NamedTuple):
    """A run's rows, in the order of the questions, and how they were read."""

    questions: list[Question]
    replies: list[Any]
    decoded: list[Decoded]
    reading: Reading


def decode_run(
    questions: Mapping[str, Sequence[Question]],
    replies: Mapping[str, Any],
    *,
    style: str | None = None,
    names: str | None = None,
) -> Run:
    present = [
        question for rows in questions.values() for question in rows if question.id in replies
    ]
    texts = [replies[question.id] for question in present]
    chosen, decoded = (style, decode_all(texts, style)) if style else detect_style(texts)
    counts = name_counts(present, decoded)
    reading: Reading = {
        "style": chosen,
        "style_from": "flag" if style else "replies",
        "rows_with_a_call": with_calls(decoded),
        "names": names or max(counts, key=counts.__getitem__),
        "names_from": "flag" if names else "replies",
        "rows_by_names": counts,
        "rows_decided_by_fences": fenced_rows(texts, decoded, chosen),
    }
    return Run(present, texts, decoded, reading)


def reading_line(reading: Reading) -> str:
    style, names = (
        "as asked" if origin == "flag" else "detected"
        for origin in (reading["style_from"], reading["names_from"])
    )
    counts = reading["rows_by_names"]
    line = (
        f"Style {reading['style']} ({style}; {reading['rows_with_a_call']:,} rows hold a call). "
        f"Names with {reading['names']} ({names}; {counts['dots']:,} rows with dots, "
        f"{counts['underscores']:,} without)."
    )
    if fenced := reading.get("rows_decided_by_fences"):
        is_fenced, others = reading["style"] in FENCED, other_readings(reading["style"])
        line += (
            f" Code fences mattered in {fenced:,} of the rows, read here as "
            f"{'calls' if is_fenced else 'broken calls'}. The official checker "
            "removes them for some "
            f"models only; the other reading is --style {' or '.join(others)}."
        )
    return line


CHOICES = {"style": tuple(STYLES), "names": ("dots", "underscores")}


def add_flags(parser: argparse._ActionsContainer) -> None:
    for flag, choices in CHOICES.items():
        purpose = f"the {flag} in a BFCL run's replies (default: detected): {', '.join(choices)}"
        repeatable(parser, f"--{flag}", f"[NAME=]{flag.upper()}", purpose)


def choice(args: argparse.Namespace, flag: str, name: str, names: Collection[str]) -> str | None:
    value = value_for_each(f"--{flag}", getattr(args, flag), dict.fromkeys([*names, name]), "run")[
        name
    ]
    if value and value not in CHOICES[flag]:
        raise InputError(f"--{flag}: {brief(value)} is not one of {', '.join(CHOICES[flag])}")
    return value


def open_run(
    folder: Path,
    questions: Mapping[str, Sequence[Question]],
    args: argparse.Namespace,
    name: str,
    names: Collection[str],
) -> tuple[Run, Results]:
    style, spelling = (choice(args, flag, name, names) for flag in CHOICES)
    results = read_results(folder, questions)
    run = decode_run(questions, results.replies, style=style, names=spelling)
    if not run.reading["rows_with_a_call"]:
        warn(f"{folder}: no reply holds a call in the style {run.reading['style']}; see --style")
    return run, results
