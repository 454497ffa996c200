"""Stage 2: give each pick its outcome (correct, spurious, missed or wrong), and count them."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import cli
import runfiles
import study
from runfiles import Json, StageFile


def analyze_public(baselines: StageFile) -> Json:
    rows = study.stored_rows(baselines, study.BASELINES)
    return {
        **runfiles.header("analyze_public", baselines),
        "parameters": {"task": study.stored(baselines, "parameters", "task", str)},
        "methods": study.tally(rows, study.BASELINES),
        "rows": [study.judged(row, row["predictions"]) for row in rows],
    }


@cli.command
def main(argv: Sequence[str] | None) -> int:
    parser = runfiles.writer_parser(__doc__, "RUN", "run")
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder with baselines.json")
    args = parser.parse_args(argv)
    result = analyze_public(runfiles.load(args.run, "baselines"))
    runfiles.save(args.run, result, args.force)
    print(study.outcome_table(result["methods"]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
