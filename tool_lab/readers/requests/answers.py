"""The right answers: from a column, a file of labels, a log's own calls, or a trigger set."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from cli import InputError, brief, typed, warn
from study import NONE
from tool_lab.core.requests import request_key, request_text
from tool_lab.core.types import Answer, Catalog, Row, Task
from tool_lab.core.wording import listing, plural
from tool_lab.formats.columns import Record, column_key, words_of
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.replies import NO_TEXT, Reply, decision_of, reply_in
from tool_lab.formats.values import at, objects
from tool_lab.readers.conversations.picks import ONLY_IGNORED
from tool_lab.readers.names import Names, could_mean_none

ANSWER_COLUMNS = ("answer", "tool", "expected", "label", "expected_tool")
TRIGGER = "should_trigger"
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class WrittenAnswer(NamedTuple):
    """An answer as it was written. An empty value is one that nobody gave."""

    where: str
    value: Any = ""
    is_trigger: bool = False


def written_answers(records: Collection[Record], column: str | None) -> list[WrittenAnswer]:
    if column is None:
        return [WrittenAnswer(where, "", False) for where, _ in records]
    if column.endswith(("_tools", "Tools")):
        for record in records:
            check_not_all_of_several(record, column)
    is_trigger = column_key(column) == TRIGGER
    return [WrittenAnswer(where, fields.get(column, ""), is_trigger) for where, fields in records]


def check_not_all_of_several(record: Record, column: str) -> None:
    """DeepEval expects every tool of its list, while several answers of ours mean any one."""
    tools = cell_value(record.fields.get(column))
    if words_of(column) != ["expected", "tools"] or not isinstance(tools, list):
        return
    is_deepevals = objects(tools) or not {"tools_called", "toolsCalled"}.isdisjoint(record.fields)
    if is_deepevals and len({str(at(tool, "name") or tool) for tool in tools}) > 1:
        raise InputError(
            f"{record.where}: {brief(column)} asks for all of several tools, and only a first pick "
            f"is judged here. Give this file to `{typed('tool_lab/score_episodes')}` as --cases, "
            "with a log of the agent. If any one of them is right, write a|b"
        )


def named_in(value: object) -> object:
    """An answer as a name. That of a logged reply is its pick, or "" if it has none."""
    return decision_of(value, ()).pick or "" if isinstance(value, Reply) else value


def mentioned(cells: Iterable[WrittenAnswer]) -> set[str]:
    """Every name that the answers might hold, case-folded, before any catalog is known."""
    texts = {str(named_in(cell.value)).casefold() for cell in cells}
    return texts | {word.strip() for text in texts for word in re.split(r"""[|'",\[\]]""", text)}


def skill_in_question(where: str, catalog: Catalog, skill: str | None, names: Names) -> str:
    skills = [tool.name for tool in catalog.callable_tools()]
    name = names.option(skill, catalog, "--skill") if skill else skills[0] if skills else ""
    if name not in skills or (len(skills) > 1 and not skill):
        cause = f"{where}: {TRIGGER} is about one skill"
        if skill:
            cause = f"--skill: the model is offered no skill {brief(skill)}"
        raise InputError(f"{cause}; name it with --skill NAME, one of {listing(skills)}")
    return name


def tested_skill(
    rows: Sequence[Row], cells: Sequence[WrittenAnswer], names: Names, skill: str | None
) -> str:
    """The skill that a trigger set is about, or "" for other answers."""
    for row, cell in zip(rows, cells):
        if cell.is_trigger and row.answer:
            return skill_in_question(cell.where, row.task.catalog, skill, names)
    return ""


def triggered(cell: WrittenAnswer, catalog: Catalog, skill: str | None, names: Names) -> Answer:
    """The answer of a should_trigger row, where false means anything but that skill."""
    name = skill_in_question(cell.where, catalog, skill, names)
    wanted = TRUTH.get(str(cell.value).casefold().removesuffix(".0"))
    if wanted is None:
        raise InputError(f"{cell.where}: {TRIGGER} must be true or false, not {brief(cell.value)}")
    return (
        (name,)
        if wanted
        else (NONE, *(other for other in catalog.tools if other not in (name, NONE)))
    )


def answer_of(cell: WrittenAnswer, catalog: Catalog, names: Names, skill: str | None) -> Answer:
    if cell.is_trigger:
        return () if cell.value in ("", None) else triggered(cell, catalog, skill, names)
    value = cell.value
    if isinstance(value, Reply):
        value = names.decision(value, catalog, cell.where).pick or ""
    elif reply := reply_in(cell_value(value), cell.where):
        value = pick_of_message(reply, catalog, names, cell.where)
    answer = names.answer(value, catalog, cell.where)
    if answer == ("",):
        return ()
    for name in answer:
        if name != NONE and name not in catalog.tools:
            hint = (
                "; or pass over such calls with --ignore-calls unlisted"
                if isinstance(cell.value, Reply)
                else ""
            )
            raise InputError(f"{cell.where}: {unknown_answer(name, catalog.tools)}{hint}")
    return answer


def pick_of_message(reply: Reply, catalog: Catalog, names: Names, where: str) -> str:
    """The first call of a message that is given as the right one, or `none` if it has no call."""
    decision = names.decision(reply, catalog, where)
    if decision.pick is None and decision.reason not in (NO_TEXT, ONLY_IGNORED):
        raise InputError(
            f"{where}: the answer is a message that cannot be read ({decision.reason})"
        )
    return decision.pick or NONE


def unknown_answer(answer: str, options: Collection[str]) -> str:
    import difflib

    spellings = {name.casefold()[:200]: name for name in [*options, NONE]}
    nearest = difflib.get_close_matches(answer.casefold()[:200], spellings, 1, 0.6)
    parts = [part.strip() for part in re.split("[,;/+]| or ", answer.casefold())]
    if could_mean_none(answer):
        remedy = f"if it means no tool, add --none-label {brief(answer)}"
    elif len(parts) > 1 and all(part in spellings for part in parts):
        remedy = f"if any of them is right, write {'|'.join(parts)}"
    elif nearest:
        remedy = f"did you mean {brief(spellings[nearest[0]])}?"
    else:
        remedy = f"add that tool to the catalog, which has {listing(options, 5) or 'none'}"
    return f"the answer {brief(answer)} is not among the tools on offer; {remedy}"


def labelled_rows(
    tasks: Sequence[Task],
    cells: Sequence[WrittenAnswer],
    names: Names,
    skill: str | None,
    *,
    strict: bool,
) -> list[Row]:
    """The tasks with their answers. Unless `strict`, an unlabelled row has an empty one."""
    rows = [
        Row(task, answer_of(cell, task.catalog, names, skill)) for task, cell in zip(tasks, cells)
    ]
    empty = [cell for cell, row in zip(cells, rows) if not row.answer]
    if empty and strict and isinstance(empty[0].value, Reply):
        raise InputError(
            f"{empty[0].where}: the logged reply gives no answer "
            f"({decision_of(empty[0].value, ()).reason}); add --skip-unlabelled to leave out the "
            f"{plural(len(empty), 'row')} without one"
        )
    if empty and strict:
        raise InputError(
            f"{empty[0].where}: the 'answer' is empty or missing ({plural(len(empty), 'row')} in "
            "all); add --skip-unlabelled if nobody has labelled it yet, or --none-label '' if "
            "empty means no tool"
        )
    return rows


def warn_of_conflicts(rows: Sequence[Row]) -> None:
    first: dict[Hashable, Row] = {}
    conflicts = {}
    uses = Counter([request_text(row.task.request) for row in rows])
    for row in (row for row in rows if uses[request_text(row.task.request)] > 1):
        earlier = first.setdefault(request_key(row.task), row)
        if earlier is not row and set(earlier.answer) != set(row.answer):
            conflicts[earlier.task.id] = earlier, row
    if conflicts:
        pair = next(iter(conflicts.values()))
        both = " and ".join(f"{brief(row.task.id)} ({brief(row.label)})" for row in pair)
        warn(
            f"{brief(pair[0].task.request)} has the same tools and different answers in the rows "
            f"{both}; {plural(len(conflicts), 'request')} in all. If both are right, write a|b"
        )
