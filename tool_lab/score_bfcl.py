"""Score BFCL runs as the official checker does, and show what its one percentage hides."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from runfiles import FORMAT, Json, json_bytes
from tool_lab.analysis.bfcl_scores import by_category, repeats, run_figures, run_pairs
from tool_lab.bfcl.diagnosis import judged_rows
from tool_lab.bfcl.files import Question, read_questions
from tool_lab.bfcl.flags import add_flags, load_run
from tool_lab.core.files import write_outputs
from tool_lab.reports.bfcl_page import report
from tool_lab.reports.bfcl_tables import printout

CHECKER = "bfcl-eval 2026.3.23"


def named_runs(values: Sequence[str]) -> dict[str, tuple[str, Path]]:
    """Each run's key, its system and its folder. A system's later repeats are NAME#2, NAME#3..."""
    runs: dict[str, tuple[str, Path]] = {}
    for value in values:
        system, equals, folder = value.partition("=")
        if not equals or os.path.isdir(value):
            system, folder = os.path.basename(os.path.abspath(value)), value
        if not system or not folder:
            raise cli.InputError(f"{cli.brief(value)}: write RESULTS, or NAME=RESULTS")
        key, repeat = system, 1
        while key in runs:
            repeat += 1
            key = f"{system}#{repeat}"
        runs[key] = system, Path(os.path.expanduser(folder))
    return runs


def scores(questions: dict[str, list[Question]], digest: str, args: argparse.Namespace) -> Json:
    named = named_runs(args.results)
    systems = {key: system for key, (system, _) in named.items()}
    inputs, runs, scored = {"dataset": digest}, {}, {}
    for key, (system, folder) in named.items():
        names = dict.fromkeys(systems.values())
        run, inputs[f"run:{key}"] = load_run(folder, questions, args, system, names)
        rows = judged_rows(run)
        scored[key] = by_category(run.questions, rows)
        figures = run_figures(scored[key], questions)
        runs[key] = {"system": system, "reading": run.reading, **figures, "rows": rows}
    readings = ("{}:{style},{names}".format(key, **run["reading"]) for key, run in runs.items())
    signature = [f"tool-or-none:score_bfcl:{FORMAT}", f"as:{CHECKER}", f"dataset:{digest[:8]}"]
    return {
        "format": FORMAT,
        "stage": "score_bfcl",
        "inputs": inputs,
        "signature": "|".join([*signature, *readings]),
        "runs": runs,
        "pairs": run_pairs(scored, systems, questions),
        "repeats": repeats(scored, systems, questions),
    }


@cli.command
def main(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bfcl", metavar="BFCL", type=Path, help="its data folder, or its wheel")
    parser.add_argument("results", metavar="[NAME=]RESULTS", nargs="+", help="one run's folder")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="output folder")
    add_flags(parser)
    args = parser.parse_args(argv)
    questions, digest = read_questions(args.bfcl)
    result = scores(questions, digest, args)
    files = {"bfcl-scores.json": json_bytes(result), "report.html": [report(result, questions)]}
    written = write_outputs(args.out, files, [args.bfcl])
    print(f"{printout(result)}\n{written}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
