"""What lint.py prints: each kind of finding once, with what it does and its remedy."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from pathlib import Path

from cli import brief
from tool_lab.analysis.lint.findings import ADVICE, KINDS, Finding, Lint
from tool_lab.core.wording import listing, plural, series
from tool_lab.reports.terminal import block

SHOWN = 4  # examples of each kind
WIDTH = 100
MOST_TOOLS = 128  # in one request to OpenAI
COUNTED = {"similar_tools": "pair", "unmatched_rule": "rule", "leaked_example": "row"}
COUNTED |= {"repeated_request": "request", "conflicting_answers": "request"}


def items_of(finding: Finding) -> list[str]:
    if "rule" in finding:
        return [f"{finding['rule_list']} {brief(finding['rule'])}"]
    names = list(map(brief, finding.get("tools") or finding.get("rows") or ()))
    if "similarity" in finding:
        return [" and ".join(names)]
    if COUNTED.get(finding["kind"]) == "request":
        return [
            f"rows {names[0]} and {names[1] if len(names) == 2 else f'{len(names) - 1:,} others'}"
        ]
    return names


def wrapped(text: str, opening: str = "  ") -> list[str]:
    return textwrap.wrap(
        text,
        WIDTH,
        initial_indent=opening,
        subsequent_indent="  ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def kind_lines(kind: str, findings: Sequence[Finding]) -> list[str]:
    items, advice = [item for finding in findings for item in items_of(finding)], ADVICE[kind]
    shown = "; ".join(items[:SHOWN]) + f"; and {len(items) - SHOWN:,} more" * (len(items) > SHOWN)
    heading = f"{kind}, {plural(len(items), COUNTED.get(kind, 'tool'))}: {shown}" if items else kind
    return [*wrapped(block([heading]), ""), *wrapped(f"{advice['effect']} {advice['remedy']}")]


def size_lines(result: Lint) -> list[str]:
    lines = []
    if len(result["by_task"]) > 1:
        tasks = ", ".join(f"{task} {count:,}" for task, count in result["by_task"].items())
        lines.append(f"Rows by task: {tasks}.")
    if prompt := result["prompt"]:
        tokens = float(f"{prompt['tokens']:.2g}")
        which = "The" if prompt["tools"] == result["tools"] else "The largest"
        lines.append(
            f"{which} list of {plural(prompt['tools'], 'tool')} adds {prompt['characters']:,} "
            f"characters to a prompt, or very roughly {tokens:,.0f} tokens."
            + f" OpenAI takes at most {MOST_TOOLS} tools; see --shortlist of route.py."
            * (prompt["tools"] > MOST_TOOLS)
        )
    return lines


def printout(result: Lint) -> str:
    by_kind: dict[str, list[Finding]] = {}
    for finding in result["findings"]:
        by_kind.setdefault(finding["kind"], []).append(finding)
    parts = [plural(result["tools"], "tool")] * bool(result["tools"])
    parts += [f"{plural(result['rows'], 'row')} ({result['labelled']:,} labelled)"] * bool(
        result["rows"]
    )
    verdict = f"Findings of {plural(len(by_kind), 'kind')}" if by_kind else "No findings"
    notes = size_lines(result)
    if unchecked := [kind for kind in KINDS if kind not in result["checked"]]:
        notes.append(f"Not checked, for lack of their inputs: {', '.join(unchecked)}.")
    if undecided := result["undecided_tools"]:
        notes.append(
            f"Whether {listing(undecided, SHOWN)} can run unasked depends on the arguments, on the "
            "classifier of the mode auto, or on a server that the catalog does not name."
        )
    if (skipped := result["rules_not_applied"]) and "unmatched_rule" in result["checked"]:
        notes.append(f"Rules that were not applied: {listing(skipped, SHOWN)}.")
    blocks = [[f"{verdict} in {series(parts or ['no tools'])}."]]
    blocks += [kind_lines(kind, findings) for kind, findings in by_kind.items()]
    blocks += [[line for note in notes for line in wrapped(block([note]), "")]] * bool(notes)
    return "\n\n".join(map("\n".join, blocks))


def sample_line(size: int, unlabelled: int, rows: int, sheet: Path) -> str:
    among = "rows" if unlabelled == rows else "unlabelled rows, so it speaks for those alone"
    text = (
        f"{sheet} has a random {size:,} of the {unlabelled:,} {among}. Fill in its answers from "
        "the top without a gap, and write none where no tool is needed. Then give it to compare.py "
        "as --labels with --skip-unlabelled."
    )
    return "\n".join(wrapped(block([text]), ""))
