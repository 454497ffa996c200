"""What assemble.py prints: one request's calls, a run, and the study."""

from __future__ import annotations

import json
import statistics
from collections.abc import Sequence
from pathlib import Path

import cli
from cli import typed
from runfiles import Json
from tool_lab.assembler.study import DEPTHS, LOSSES, Study
from tool_lab.core.types import Call, Decision
from tool_lab.core.wording import duration, plural
from tool_lab.pages.picks_printout import failure_lines
from tool_lab.pages.terminal import block


def calls_json(decision: Decision) -> str:
    def written(calls: Sequence[Call]) -> list[Json]:
        keys = "name", "arguments", "words", "why"
        return [{key: getattr(call, key) for key in keys} for call in calls]

    missing = decision.missing and dict(zip(("tool", "argument"), decision.missing))
    content = {
        "calls": written(decision.calls or ()),
        "confidence": decision.confidence,
        "refusal": decision.reason or None,
        "missing": missing,
        "withheld": written(decision.withheld),
    }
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
    scoring = cli.printable(typed("tool_lab/score_bfcl", bfcl, out, "--out", "scored"))
    return f"{block([*lines, *failure_lines(results), 'To score them, run:'])}\n  {scoring}"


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
    if curve := study["by_threshold"]:
        lines = [["threshold", "replies with a call", "right", "wrong"]]
        for step in curve:
            made, right = step["replies"], step["right"]
            counts = share(made, len(study["rows"])), share(right, made), share(made - right, made)
            lines.append([f"{step['threshold']:g}", *counts])
        area = "" if study["area"] is None else f" (area under the ROC curve: {study['area']:.3f})"
        heading = f"How well the confidence tells right from wrong{area}:"
        tables.insert(1, f"{heading}\n{cli.table(lines)}")
    for columns in (list(groups)[start : start + 5] for start in range(0, len(groups), 5)):
        lines = [["without", *columns]]
        for part in groups[columns[0]]["without"]:
            changes = (groups[name]["without"][part] for name in columns)
            lines.append([part, *map("+{fixed} -{broken}".format_map, changes)])
        heading = "Rows fixed (+) and broken (-) by switching one part off:"
        tables.append(f"{heading}\n{cli.table(lines)}")
    return "\n\n".join(tables)
