"""Measures each part of the assembler alone. Only this study opens BFCL's answers."""

from __future__ import annotations

import json
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import cli
from cli import progress
from runfiles import FORMAT, Json
from tool_lab.assembler.candidates import offers
from tool_lab.assembler.choosers.rules import by_rules
from tool_lab.assembler.context import context_of
from tool_lab.assembler.router import assembler
from tool_lab.assembler.types import LEFT_OUT, MOST_CANDIDATES, PARTS, Argument, Offers
from tool_lab.bfcl.checker import argument_error, call_error, row_error
from tool_lab.core.types import Call, Catalog, Decision, Task
from tool_lab.core.wording import duration, plural
from tool_lab.formats.call_syntax.decoders import Decoded
from tool_lab.pages.terminal import block, failure_lines
from tool_lab.readers.bfcl.files import CALLS, CATEGORIES, LIVE_CALLS, REPORTED, Question

LOSSES = ["not_a_candidate", "false_refusal", "wrong_function", "wrong_count", "wrong_value"]
LOSSES += ["spurious_call"]


def is_right(value: Any, name: str, schema: Json, answer: Json) -> bool:
    """Whether a value passes the official checker's rules for one argument."""
    if value is LEFT_OUT:
        return "" in answer.get(name, [""])
    return name in answer and not argument_error(
        value, schema["parameters"]["properties"][name], answer[name]
    )


def rank_of(argument: Argument, schema: Json, answer: Json) -> int | None:
    ranks = enumerate(argument.candidates, 1)
    return next(
        (n for n, candidate in ranks if is_right(candidate.value, argument.name, schema, answer)),
        None,
    )


def candidates_needed(question: Question, catalog: Catalog, offers: Offers) -> int | None:
    """How far down the lists a perfect chooser must look. None if some value is not there."""
    deepest = 1
    for schema, expected in zip(question.schemas, question.expected):
        [answer] = expected.values()
        arguments = offers(catalog.tools[schema["name"]])
        unlisted = answer.keys() - {argument.name for argument in arguments}
        ranks = [rank_of(argument, schema, answer) for argument in arguments]
        if None in ranks or any("" not in answer[name] for name in unlisted):
            return None
        deepest = max([deepest, *filter(None, ranks)])
    return deepest


def is_valid(question: Question, calls: Sequence[Call]) -> bool:
    return not row_error(question, Decoded([call[:2] for call in calls]), underscores=False)


def wrong_calls(question: Question, calls: Sequence[Call]) -> int:
    """How many of the calls are none of the expected ones, each of which excuses one."""
    if is_valid(question, calls):
        return 0
    left = [call[:2] for call in calls]
    for schema, expected in zip(question.schemas, question.expected):
        for call in [
            offered
            for offered in left
            if not call_error(offered, schema, expected, underscores=False)
        ][:1]:
            left.remove(call)
    return len(left)


def loss(question: Question, calls: Sequence[Call], *, is_covered: bool) -> str:
    """For a row that failed, the first of LOSSES that holds."""
    if not question.expected:
        return "spurious_call" if calls else "false_refusal"
    if not is_covered or not calls:
        return "false_refusal" if is_covered else "not_a_candidate"
    wanted = Counter(schema["name"] for schema in question.schemas)
    made = Counter(call.name for call in calls)
    if made.keys() - wanted.keys():
        return "wrong_function"
    return "wrong_value" if made == wanted else "wrong_count"


DEPTHS = (1, 3, 10, MOST_CANDIDATES)
POOLS = {"five categories": REPORTED, "four call categories": CALLS[:4], "live calls": LIVE_CALLS}
POOLS["all"] = CATEGORIES


class Change(TypedDict):
    fixed: int
    broken: int


class Measured(TypedDict):
    rows: int
    correct: int
    refused: int
    calls: int
    wrong_calls: int
    needing_values: int  # the rows that coverage is about
    covered: dict[str, int]  # by the number of candidates for each argument
    lost: dict[str, int]
    without: dict[str, Change]


class RowStudy(TypedDict):
    id: str
    valid: bool
    candidates_needed: int | None
    lost: str | None
    changed_without: list[str]


class Study(TypedDict):
    format: int
    stage: str
    inputs: dict[str, str]
    categories: dict[str, Measured]
    pools: dict[str, Measured]
    rows: list[RowStudy]


class StudiedRow(NamedTuple):
    question: Question
    calls: int
    wrong_calls: int
    row: RowStudy


def studied_row(
    task: Task, question: Question, without: frozenset[str], today: date | None
) -> StudiedRow:
    def calls_without(parts: frozenset[str]) -> Sequence[Call]:
        return assembler(by_rules, parts, today)([task])[0].calls or ()

    calls = calls_without(without)
    valid, needed = is_valid(question, calls), None
    if question.expected:
        needed = candidates_needed(question, task.catalog, offers(context_of(task, without, today)))
    others = (part for part in PARTS if part not in without)
    changed = [p for p in others if is_valid(question, calls_without(without | {p})) != valid]
    row: RowStudy = {
        "id": task.id,
        "valid": valid,
        "candidates_needed": needed,
        "lost": None if valid else loss(question, calls, is_covered=needed is not None),
        "changed_without": changed,
    }
    return StudiedRow(question, len(calls), wrong_calls(question, calls), row)


def measured(studied: Sequence[StudiedRow], parts: Sequence[str]) -> Measured:
    rows = [item.row for item in studied]
    needed = [depth for row in rows if (depth := row["candidates_needed"])]
    losses = Counter(row["lost"] for row in rows)
    changes = Counter((part, row["valid"]) for row in rows for part in row["changed_without"])
    return {
        "rows": len(rows),
        "correct": losses[None],
        "refused": sum(not item.calls for item in studied),
        "calls": sum(item.calls for item in studied),
        "wrong_calls": sum(item.wrong_calls for item in studied),
        "needing_values": sum(bool(item.question.expected) for item in studied),
        "covered": {str(depth): sum(n <= depth for n in needed) for depth in DEPTHS},
        "lost": {kind: losses[kind] for kind in LOSSES},
        "without": {p: {"fixed": changes[p, False], "broken": changes[p, True]} for p in parts},
    }


def study(
    tasks: Sequence[Task],
    questions: Mapping[str, Sequence[Question]],
    digest: str,
    without: frozenset[str],
    today: date | None,
) -> Study:
    by_id = {question.id: question for rows in questions.values() for question in rows}
    studied = [studied_row(t, by_id[t.id], without, today) for t in progress(tasks, "studying")]
    parts = [part for part in PARTS if part not in without]

    def within(groups: Mapping[str, Sequence[str]]) -> dict[str, Measured]:
        members = {
            name: [item for item in studied if item.question.category in names]
            for name, names in groups.items()
        }
        return {name: measured(some, parts) for name, some in members.items() if some}

    return {
        "format": FORMAT,
        "stage": "assemble_study",
        "inputs": {"dataset": digest},
        "categories": within({name: [name] for name in questions}),
        "pools": within(POOLS),
        "rows": [item.row for item in studied],
    }


def calls_json(decision: Decision) -> str:
    calls = [
        {"name": c.name, "arguments": c.arguments, "words": c.words, "why": c.why}
        for c in decision.calls or ()
    ]
    missing = decision.missing and dict(zip(("tool", "argument"), decision.missing))
    content = {"calls": calls, "refusal": decision.reason or None, "missing": missing}
    text = json.dumps(content, ensure_ascii=False, indent=2)
    return text if text.replace("\n", "").isprintable() else json.dumps(content, indent=2)


def run_lines(results: Sequence[Json], bfcl: Path, out: Path) -> str:
    answered = [row for row in results if "error" not in row]
    refused = sum("refusal" in row for row in answered)
    counts = f"{len(answered) - refused:,} with calls, and {refused:,} refusals"
    lines = [f"Wrote {plural(len(results), 'row')} to {out}: {counts}."]
    if answered:
        tokens = sum(row["input_token_count"] + row["output_token_count"] for row in answered)
        median = duration(statistics.median_low(row["latency"] for row in answered))
        spent = f", and all took {tokens:,} tokens" if tokens else ""
        lines.append(f"The median row took {median}{spent}.")
    scoring = f"To score them: score_bfcl.py {bfcl} {out} --out DIR"
    return block([*lines, *failure_lines(results), scoring])


def share(count: int, among: int) -> str:
    return f"{count:,} ({count / among:.1%})" if among else ""


def study_tables(study: Study) -> str:
    groups = {**study["categories"], **study["pools"]}
    scores = [["", "rows", "correct", "refused", "calls", "wrong calls"]]
    coverage = [["", *(f"covered by {depth}" for depth in DEPTHS)]]
    losses: list[list[object]] = [["", *(kind.replace("_", " ") for kind in LOSSES)]]
    for name, group in groups.items():
        covered = [share(count, group["needing_values"]) for count in group["covered"].values()]
        correct = share(group["correct"], group["rows"])
        rows, refused, calls = (f"{n:,}" for n in (group["rows"], group["refused"], group["calls"]))
        wrong = share(group["wrong_calls"], group["calls"])
        scores.append([name, rows, correct, refused, calls, wrong])
        coverage += [[name, *covered]] if group["needing_values"] else []
        losses.append([name, *group["lost"].values()])
    tables = [
        f"Rows passed, and how many of the calls that were made are wrong:\n{cli.table(scores)}",
        "Rows that a perfect chooser could pass with so many candidates an argument:\n"
        + cli.table(coverage),
        f"Where the other rows are lost:\n{cli.table(losses)}",
    ]
    for columns in (list(groups)[start : start + 5] for start in range(0, len(groups), 5)):
        lines = [["without", *columns]]
        for part in groups[columns[0]]["without"]:
            changes = (groups[name]["without"][part] for name in columns)
            lines.append([part, *map("+{fixed} -{broken}".format_map, changes)])
        tables.append(
            f"Rows fixed (+) and broken (-) by switching one part off:\n{cli.table(lines)}"
        )
    return "\n\n".join(tables)
