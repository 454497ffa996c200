"""What assemble.py prints."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import cli
from runfiles import Json
from tool_lab.analysis.assembler_study import DEPTHS, Study
from tool_lab.analysis.coverage import LOSSES
from tool_lab.assembler.calls import Assembled
from tool_lab.core.stats import percentile
from tool_lab.core.wording import plural
from tool_lab.reports.method_notes import duration
from tool_lab.reports.printout import block
from tool_lab.reports.route_text import failure_lines


def calls_json(found: Assembled) -> str:
    content = {"calls": [call._asdict() for call in found.calls], "refusal": found.refusal or None}
    text = json.dumps(content, ensure_ascii=False, indent=2)
    return text if text.replace("\n", "").isprintable() else json.dumps(content, indent=2)


def run_lines(results: Sequence[Json], bfcl: Path, out: Path) -> str:
    answered = [row for row in results if "error" not in row]
    refused = sum("refusal" in row for row in answered)
    lines = [
        (
            f"Wrote {plural(len(results), 'row')} to {out}: {len(answered) - refused:,} with "
            f"calls, and {refused:,} refusals."
        )
    ]
    if answered:
        tokens = sum(row["input_token_count"] + row["output_token_count"] for row in answered)
        median = percentile([row["latency"] for row in answered], 50)
        lines.append(
            f"The median row took {duration(median)}"
            + (f", and all took {tokens:,} tokens." if tokens else ".")
        )
    return block(
        [*lines, *failure_lines(results), f"To score them: score_bfcl.py {bfcl} {out} --out DIR"]
    )


def share(count: int, among: int) -> str:
    return f"{count:,} ({count / among:.1%})" if among else ""


def study_tables(study: Study) -> str:
    groups = {**study["categories"], **study["pools"]}
    coverage = [["", "rows", "correct", "refused", *(f"covered by {depth}" for depth in DEPTHS)]]
    losses: list[list[object]] = [["", *(kind.replace("_", " ") for kind in LOSSES)]]
    for name, found in groups.items():
        covered = [share(count, found["needing_values"]) for count in found["covered"].values()]
        coverage.append(
            [
                name,
                f"{found['rows']:,}",
                share(found["correct"], found["rows"]),
                f"{found['refused']:,}",
                *covered,
            ]
        )
        losses.append([name, *found["lost"].values()])
    tables = [
        (
            (
                "Rows passed, and rows that a perfect chooser could pass with so many "
                "candidates an argument:"
            ),
            cli.table(coverage),
        ),
        ("Where the other rows are lost:", cli.table(losses)),
    ]
    names = list(groups)
    for columns in (names[start : start + 5] for start in range(0, len(names), 5)):
        rows = [
            [
                part,
                *("+{fixed} -{broken}".format(**groups[name]["without"][part]) for name in columns),
            ]
            for part in groups[columns[0]]["without"]
        ]
        tables.append(
            (
                "Rows fixed (+) and broken (-) by switching one part off:",
                cli.table([["without", *columns], *rows]),
            )
        )
    return "\n\n".join(map("\n".join, tables))
