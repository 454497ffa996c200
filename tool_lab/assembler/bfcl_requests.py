"""BFCL's questions as requests. Its answers are never opened here."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief
from runfiles import Json
from tool_lab.assembler.types import Request
from tool_lab.bfcl.files import read_data
from tool_lab.core.model import Tool

HALVES = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}


class Asked(NamedTuple):
    id: str
    category: str
    request: Request


def asked_in(record: Json, category: str, today: date | None) -> Asked:
    def said(role: str) -> str:
        return "\n".join(
            m["content"] for turn in record["question"] for m in turn if m["role"] == role
        )

    tools = [
        Tool(f["name"], f.get("description") or "", f.get("parameters")) for f in record["function"]
    ]
    return Asked(record["id"], category, Request(said("user"), tools, said("system"), today))


def spread(categories: Sequence[Sequence[Asked]], size: int) -> list[Asked]:
    """As many rows of each category as of any other, where it has them, evenly spaced."""
    shares = [0] * len(categories)
    for _ in range(min(size, sum(map(len, categories)))):
        shares[
            min(
                (n for n, rows in enumerate(categories) if shares[n] < len(rows)),
                key=shares.__getitem__,
            )
        ] += 1
    return [
        rows[n * len(rows) // share]
        for rows, share in zip(categories, shares)
        for n in range(share)
    ]


def read_asked(
    path: Path, tasks: Sequence[str], half: str, sample: int | None, today: date | None
) -> tuple[list[Asked], str]:
    found, digest = read_data(
        path, lambda record, name, _: asked_in(record, name, today), with_answers=False
    )
    for task in tasks:
        if task not in found:
            raise InputError(
                f"{path}: no category {brief(task)}; --task can name {', '.join(found)}"
            )
    chosen = [rows[HALVES[half]] for name, rows in found.items() if name in (tasks or found)]
    if not any(chosen):
        raise InputError(f"{path}: no {half} rows in these categories")
    return spread(chosen, sample) if sample else [row for rows in chosen for row in rows], digest
