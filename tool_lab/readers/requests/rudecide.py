"""RuDecide's rows as flat records. The stages' own reader settles what a row means."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import study
from cli import InputError, brief
from tool_lab.core.types import Catalog, described
from tool_lab.core.wording import listing
from tool_lab.formats.columns import Record
from tool_lab.formats.files import ReadOptions, scalar
from tool_lab.formats.tables import Table, is_rudecide
from tool_lab.readers.conversations.logs import INSTRUCTIONS


def rudecide_records(
    table: Table, tasks: Sequence[str], options: ReadOptions
) -> tuple[list[Record], set[str]]:
    """The chosen tasks' rows, each with a catalog as its `tools`, and the ids of all rows."""
    choices: dict[str, list[int]] = {}
    ids = set()
    for number, (where, fields) in enumerate(table.records):
        if not is_rudecide(fields):
            raise InputError(f"{where}: unlike the first row, this one is not in RuDecide's format")
        ids.add(scalar(fields.get("id", ""), where, "the id"))
        if fields["question"].get("type", "choice") == "choice":
            choices.setdefault(str(fields.get("task", study.TASK)), []).append(number)
    chosen = tasks or (list(choices) if len(choices) == 1 else [study.TASK])
    for task in chosen:
        if task not in choices:
            hint = f"; --task can name {listing(choices, 20)}" if choices else ""
            raise InputError(f"{table.path}: no usable rows of a choice task {brief(task)}{hint}")
    records = [table.records[n] for n in sorted({n for task in chosen for n in choices[task]})]
    catalogs: dict[tuple[str, ...], Catalog] = {}
    further = options.none_labels - {study.NONE}
    for where, fields in records:
        row = study.rudecide_row({**fields, "id": "", "answer": study.NONE}, where)
        key = (*row.options, *row.options.values())
        if key not in catalogs:
            names = [study.NONE if name.casefold() in further else name for name in row.options]
            catalogs[key] = described(dict(zip(names, row.options.values())), literal=True)
        instructions = fields.pop("question").get("instructions")
        fields[INSTRUCTIONS] = sys.intern(instructions) if isinstance(instructions, str) else ""
        fields.update(request=fields.pop("state"), tools=catalogs[key])
    return records, ids
