"""The report's list of each method's errors and questions, with the reason for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from study import NONE
from tool_lab.comparison.advice import score_name
from tool_lab.comparison.cards import reply_text
from tool_lab.comparison.methods import source_of
from tool_lab.comparison.results import Comparison, OutputRow
from tool_lab.comparison.thresholds import policy_of
from tool_lab.comparison.triggers import held_back_lines
from tool_lab.comparison.unread import earlier_turns
from tool_lab.core.masking import masked
from tool_lab.core.types import ASK, Decision, Row, outcome
from tool_lab.pages.error_list import Cell, Texts, error_list
from tool_lab.pages.frame import note

Replies = Mapping[str, Sequence[Decision]]  # of each of the user's systems
DEEDS = {NONE: "refuse it", ASK: "ask about it"}


def threshold_reason(method: str, entry: OutputRow, result: Comparison) -> str:
    """What a threshold did to a row's pick, and whether the one to ship would do the same."""
    record, source = result["thresholds"][method], source_of(method, result["thresholds"])
    tool = entry.get("below_threshold", {}).get(source) or entry["predictions"][source]
    if tool is None or tool == NONE:
        return ""
    judged = entry["predictions"][method]
    shipped = policy_of(record).pick(tool, entry.get("confidence", {}).get(method))
    if judged == shipped:
        return "" if judged == tool else f"Its pick, {tool}, is below the threshold."
    return (
        f"Its pick is {tool}. The held-out threshold, which was fitted without this row, made it "
        f"{DEEDS.get(judged or '', 'act')}. With the one to ship, it would "
        f"{DEEDS.get(shipped or '', 'act')}."
    )


def errors_by_cell(result: Comparison, rows: Sequence[Row]) -> dict[Cell, list[int]]:
    labels = [row.label for row in rows]
    errors: dict[Cell, list[int]] = {}
    for name in result["ranking"]:
        cases: dict[tuple[str, str | None], list[int]] = {}
        for number, (row, entry) in enumerate(zip(rows, result["rows"])):
            pick = entry["predictions"][name]
            if pick not in row.answer and "held_back" not in entry:
                cases.setdefault((labels[number], pick), []).append(number)
        for (label, pick), numbers in cases.items():
            kind = outcome(rows[numbers[0]].answer, pick)
            errors[Cell(name, kind, label, pick or "(no answer)")] = numbers
    return errors


def errors_section(result: Comparison, rows: Sequence[Row], replies: Replies) -> str:
    earlier = earlier_turns(result, rows)
    linked = {
        Cell(name, "wrong", *tools)
        for name, pairs in result["confused_pairs"].items()
        for pair in pairs
        for tools in (pair["tools"], pair["tools"][::-1])
    }

    def describe(cell: Cell, number: int) -> Texts:
        entry, task, method = result["rows"][number], rows[number].task, cell.method
        remark = why = ""
        if "confidence" in entry and method in entry["confidence"]:
            remark = f"{score_name(method, result)} {entry['confidence'][method]:.6g}"
        if "reasons" in entry:
            why = entry["reasons"].get(method, "")
        if method in result["thresholds"]:
            why = threshold_reason(method, entry, result) or why
        got = cell.picked
        if method in replies and (said := reply_text(decision := replies[method][number])):
            got = masked(said if decision.calls else f"{got}\n{said}")
        turns = earlier(task) if task.earlier else ""
        cut = [turns] if "…" in turns else ()
        return Texts(task.id, task.request, cell.expected, got, remark, why, turns, cut)

    remarks = list(held_back_lines(result))
    if any(figures.get("asked") for figures in result["methods"].values()):
        remarks.append("To list the questions to the person, choose the outcome “asked”.")
    return error_list(
        errors_by_cell(result, rows),
        describe,
        "rows.csv",
        linked=linked,
        key_html="".join(map(note, remarks)),
    )
