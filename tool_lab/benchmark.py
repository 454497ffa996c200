"""Time whole processes side by side with their rivals, and print ratios of medians.

Run it with a Python that has bm25s, rank_bm25 and scikit-learn. It needs os.wait4, so not Windows.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from cli import Parser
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
USAGE = "DATA [options]"
EXAMPLES = [
    "data --only metatool --runs 7",
]


@script
def main(argv: Sequence[str] | None) -> int:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.add_argument(
        "data", metavar="DATA", type=Path, help="the outside data, which docs/development.md lists"
    )
    parser.add_argument(
        "--only",
        action="append",
        choices=list(PARTS),
        metavar="PART",
        help="run only this part, among %(choices)s",
    )
    parser.add_argument(
        "--runs", type=int, default=5, help="the runs behind each median (default: 5)"
    )
    parser.add_argument(
        "--embeddings",
        nargs=2,
        metavar=("URL", "MODEL"),
        default=(),
        help="the server for the part embeddings",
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
