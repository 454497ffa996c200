"""Time whole processes side by side with their rivals, and print ratios of medians.

Run it with a Python that has bm25s, rank_bm25 and scikit-learn. It needs os.wait4, so not Windows.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from tool_lab.benchmarks import agents, models, picking
from tool_lab.benchmarks.logs import episodes, traces, transcripts
from tool_lab.benchmarks.models import embeddings
from tool_lab.benchmarks.picking import lint, rules
from tool_lab.benchmarks.timing import Bench
from tool_lab.core.scripts import script

PICKING = [picking.baselines, picking.metatool, picking.bfcl, picking.large, picking.scaling]
MODELS = [models.route, models.check, models.learned, models.assembler, embeddings]
LOGS = [transcripts, traces, episodes]
LINTING = [lint, rules]
AGENTS = [agents.relay, agents.jobs]
PARTS = {
    part.__name__: part for part in [*PICKING, picking.growth, *LINTING, *MODELS, *LOGS, *AGENTS]
}


@script
def main(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, help="see docs/development.md")
    parser.add_argument("--only", action="append", choices=list(PARTS), help="repeatable")
    parser.add_argument("--runs", type=int, default=5, help="for each median (default: 5)")
    parser.add_argument(
        "--embeddings", nargs=2, metavar=("URL", "MODEL"), default=(), help="for that part"
    )
    args = parser.parse_args(argv)
    if args.runs < 1:
        raise cli.InputError("--runs: give 1 or more")
    for name in args.only or PARTS:
        with tempfile.TemporaryDirectory() as work:
            PARTS[name](Bench(args.data.resolve(), Path(work), args.runs, args.embeddings))
    return 0


if __name__ == "__main__":
    sys.exit(main())
