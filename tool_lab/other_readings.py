"""Recompute the article's two BM25 rows under the other readings of its unstated details."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
import runfiles
import study
from tool_lab.core.scripts import script
from tool_lab.routers.readings import READINGS, Reading, pick


def counts(rows: Sequence[study.Row], reading: Reading, *, with_names: bool) -> str:
    picks = (pick(row.request, row.options, reading, with_names=with_names) for row in rows)
    outcomes = Counter(map(study.outcome, picks, (row.answer for row in rows)))
    return "/".join(str(outcomes[name]) for name in study.OUTCOMES)


@script
def main(argv: Sequence[str] | None) -> int:
    parser = cli.Parser(__doc__, "DATA", "run/track_b_applied.jsonl")
    parser.add_argument(
        "data", metavar="DATA", type=Path, help="RuDecide's track B, or its 300 skill lines"
    )
    dataset = study.Dataset(parser.parse_args(argv).data, task_lines_only=True)
    rows = list(dataset)
    lines = [
        [name, *(counts(rows, reading, with_names=with_names) for with_names in (False, True))]
        for name, reading in READINGS.items()
    ]
    print(cli.table([["reading", study.DESCRIPTION, study.NAMES], *lines]))
    print(
        f"\nCounts are {'/'.join(study.OUTCOMES)}. Each later line changes one detail of the first."
    )
    shipped = runfiles.load(runfiles.SHIPPED, "baselines").content["inputs"]["dataset"]
    verb = "are" if dataset.digest == shipped else "are not"
    print(f"These {len(rows):,} rows {verb} the ones behind the shipped run.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
