"""Stage 3: add BM25 on each option's name and description."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import cli
import runfiles
import study
from runfiles import Json, StageFile


def routing_ablation(dataset: study.Dataset, analysis: StageFile) -> Json:
    picks = {row.id: study.bm25_pick(row.request, row.options, with_names=True) for row in dataset}
    expected = analysis.content["inputs"]["dataset"]
    if dataset.digest != expected:
        raise cli.InputError(
            f"{dataset.path}: not the dataset that stage 1 read (SHA-256 {dataset.digest}, "
            f"not {expected}); give that file, or start again with `{cli.typed('baselines')}`"
        )
    return output(analysis, picks)


def output(analysis: StageFile, picks: Mapping[str, str]) -> Json:
    """Stage 2's rows, with the new method's pick (by id) beside the others."""
    earlier = study.stored_rows(analysis, study.BASELINES)
    unmatched = picks.keys() ^ {row["id"] for row in earlier}
    if unmatched:
        row_id = cli.brief(min(unmatched))
        raise cli.CheckFailed(f"{analysis.path}: the row {row_id} is missing, or is not in stage 3")
    rows = [
        study.judged(row, {**row["predictions"], study.NAMES: picks[row["id"]]}) for row in earlier
    ]
    return {
        **runfiles.header("routing_ablation", analysis),
        "parameters": {
            "task": study.stored(analysis, "parameters", "task", str),
            "document": "the name, a space and the description, for none too",
        },
        "methods": study.tally(rows, study.METHODS),
        "rows": rows,
    }


@cli.command
def main(argv: Sequence[str] | None) -> int:
    parser = runfiles.writer_parser(__doc__, "DATA RUN", "examples/tasks.jsonl run")
    parser.add_argument("data", metavar="DATA", type=Path, help="the file that stage 1 read")
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder of stages 1 and 2")
    args = parser.parse_args(argv)
    analysis = runfiles.load(args.run, "analyze_public")
    task = study.stored(analysis, "parameters", "task", str)
    result = routing_ablation(study.Dataset(args.data, task), analysis)
    runfiles.save(args.run, result, args.force)
    print(study.outcome_table(result["methods"]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
