"""What check.py shows: one screen of text, and a report with a card for each tool."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tool_lab.checking.baseline import MODEL
from tool_lab.comparison.cards import Before, cards_section
from tool_lab.comparison.errors import errors_section
from tool_lab.comparison.report import key
from tool_lab.comparison.results import Comparison
from tool_lab.comparison.triggers import (
    MOST_SHOWN,
    blind_spots,
    by_name,
    held_back_lines,
    score_line,
    trigger_table,
)
from tool_lab.core.masking import masked
from tool_lab.core.types import Decision, Row
from tool_lab.core.wording import listing
from tool_lab.formats.replies import is_models_own
from tool_lab.gating import printout as gate_text
from tool_lab.gating.results import GateResult
from tool_lab.linting.findings import Lint, findings_by_kind, items_of, kind_heading
from tool_lab.pages.frame import fold, note, page, section, tag
from tool_lab.pages.terminal import block

TOLD_ELSEWHERE = ("untested_tool", "no_none_rows")  # among the blind spots
SCREEN = 24  # lines
FEWEST_TOOLS = 4  # in the table, however much else there is to say


class Checked(NamedTuple):
    lint: Lint
    comparison: Comparison
    gate: GateResult
    before: Before | None


def lint_lines(lint: Lint) -> list[str]:
    parts = []
    for kind, findings in findings_by_kind(lint).items():
        tools = [name for finding in findings for name in finding.get("tools", ())]
        count = sum(len(items_of(finding)) for finding in findings)
        if kind not in TOLD_ELSEWHERE:
            parts.append(f"{kind} ({listing(tools) if 0 < len(tools) < 3 else count})")
    return [f"Lint: {', '.join(parts)}."] if parts else []


def gate_lines(checked: Checked) -> list[str]:
    """The verdict, and then what an author wants to know most."""
    if checked.before is None:
        return []
    gate = checked.gate
    first = [gate_text.headline(gate), *gate_text.gain_lines(gate), *gate_text.change_lines(gate)]
    return list(dict.fromkeys([*first, *gate_text.verdict_lines(gate)]))


def outages(result: Comparison) -> int:
    """How many requests have no answer for a reason that is not the model's."""
    reasons = (entry["reasons"][MODEL] for entry in result["rows"] if "reasons" in entry)
    return sum(not is_models_own(reason) for reason in reasons)


def printout(checked: Checked, out: Path, asked: int) -> str:
    result, before, verdict = checked.comparison, checked.before, gate_lines(checked)
    remarks = [*blind_spots(MODEL, result), *held_back_lines(result), *lint_lines(checked.lint)]
    ending = [f"Open {out / 'report.html'} for each tool's failed requests."]
    if saved := result["data"]["rows"] - asked:
        ending[0] += f" Saved answers were used for {saved:,}."
    if count := outages(result):
        ending.append(f"Run the same command again to ask for the {count:,} unanswered alone.")
    elif not before:
        ending.append(f"After an edit, run this again with --baseline {out} and another --out.")

    def screen(tools: int, gate: Sequence[str]) -> str:
        table = trigger_table(by_name(result, MODEL), before.triggers if before else None, tools)
        opening = "\n".join([block([score_line(MODEL, result)]), *table])
        return "\n\n".join(filter(None, [opening, *map(block, [gate, remarks, ending])]))

    more = "The report has the gate's other remarks."
    screens = [screen(tools, verdict) for tools in range(MOST_SHOWN, FEWEST_TOOLS - 1, -1)]
    screens += [screen(FEWEST_TOOLS, [*verdict[:n], more]) for n in range(len(verdict) - 1, 0, -1)]
    return next((text for text in screens if text.count("\n") < SCREEN), screens[-1])


def lint_section(lint: Lint) -> str:
    parts = []
    for kind, findings in findings_by_kind(lint).items():
        advice = lint["advice"][kind]
        parts += [
            tag("p", kind_heading(kind, findings, 50)),
            note(f"{advice['effect']} {advice['remedy']}"),
        ]
    return section("Lint", *parts) if parts else ""


def changes_section(gate: GateResult) -> str:
    parts = []
    for method in gate["methods"]:
        for title, rows in gate_text.change_tables(method, gate["unit"]):
            items = "".join(
                f"<li>{tag('p', text)}{note(f'{name} · {tool} · was {old}, and is {new}')}</li>"
                for tool, name, old, new, text in rows
            )
            parts.append(fold(title, f'<div class="card"><ol>{items}</ol></div>'))
    return section("Requests whose result changed", *parts) if parts else ""


def report(
    checked: Checked, rows: Sequence[Row], decisions: Sequence[Decision], reading: Sequence[str]
) -> bytes:
    result = checked.comparison
    answer = [*gate_lines(checked), score_line(MODEL, result), *blind_spots(MODEL, result)]
    parts = [
        cards_section(MODEL, result, rows, decisions, checked.before),
        changes_section(checked.gate),
        lint_section(checked.lint),
        section("How the inputs were read", *map(note, map(masked, reading))),
        errors_section(result, rows, {MODEL: decisions}),
    ]
    answer += held_back_lines(result)
    return page(
        "Tool or none: a check",
        "\n".join(answer),
        parts,
        result,
        key_html=fold("What the terms mean", key(result)),
    )
