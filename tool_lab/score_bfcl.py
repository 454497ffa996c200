"""Score BFCL runs as the official checker does, and show what its one percentage hides."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cli import Parser
from runfiles import json_bytes
from tool_lab.bfcl.detection import add_flags, open_run
from tool_lab.bfcl.printout import printout
from tool_lab.bfcl.report import report
from tool_lab.bfcl.scores import scores
from tool_lab.core.outputs import write_outputs
from tool_lab.core.scripts import default_name, exit_with, named, script
from tool_lab.pages.terminal import block
from tool_lab.readers.bfcl.files import read_questions

USAGE = "BFCL [NAME=]RESULTS... --out DIR [options]"
EXAMPLES = [
    "bfcl/data old=results/old new=results/new --out scored",
]


def named_runs(values: Sequence[str]) -> dict[str, tuple[str, Path]]:
    """Each run's key, its system and its folder. A system's later repeats are NAME#2, NAME#3..."""
    runs: dict[str, tuple[str, Path]] = {}
    for value in values:
        system, folder = named(value, path=True)
        system = system or default_name(folder)
        key, repeat = system, 1
        while key in runs:
            repeat += 1
            key = f"{system}#{repeat}"
        runs[key] = system, Path(folder).expanduser()
    return runs


@script
def main(argv: Sequence[str] | None) -> int:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.add_argument(
        "bfcl", metavar="BFCL", type=Path, help="the data folder of BFCL, or its wheel"
    )
    parser.add_argument("results", metavar="[NAME=]RESULTS", nargs="+", help="one run's folder")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="the folder to write"
    )
    add_flags(parser)
    args = parser.parse_args(argv)
    questions, digest = read_questions(args.bfcl)
    folders = named_runs(args.results)
    systems = {key: system for key, (system, _) in folders.items()}
    inputs, runs = {"dataset": digest}, {}
    for key, (system, folder) in folders.items():
        runs[key], results = open_run(
            folder, questions, args, system, dict.fromkeys(systems.values())
        )
        inputs[f"run:{key}"] = results.digest
    result = scores(questions, runs, systems, inputs)
    files = {
        "bfcl-scores.json": json_bytes(dict(result)),
        "report.html": [report(result, questions)],
    }
    written = write_outputs(args.out, files, [args.bfcl])
    print(printout(result), block([written]), sep="\n\n")
    return 0


if __name__ == "__main__":
    exit_with(main())
