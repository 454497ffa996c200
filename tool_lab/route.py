"""Run one router over requests, labelled or not, and write its picks under a seal."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cli import Parser
from tool_lab.core.scripts import (
    exit_with,
    interrupted_by_signals,
    parsed_arguments,
    script,
)
from tool_lab.pages.picks_printout import overlap_lines, printout
from tool_lab.readers.flags import (
    add_catalog_flag,
    add_request_flags,
    labelled_examples,
    read_data,
    request_options,
)
from tool_lab.routers.sealed_picks import check_out, run_router
from tool_lab.routers.selection import Run, add_router_flags, chosen_router

USAGE = "DATA [--catalog PATH]... ROUTER --out FILE [options]"
EXAMPLES = [
    "examples/requests.csv --catalog examples/catalog.json \\\n    "
    "--python examples/router.py:route --out picks.jsonl",
]


def arguments() -> argparse.ArgumentParser:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.add_argument(
        "data", metavar="DATA", type=Path, help="requests, logs, transcripts or BFCL"
    )
    parser.add_argument(
        "--out",
        metavar="FILE",
        type=Path,
        required=True,
        help="the file for the picks, ending in .jsonl or .csv",
    )
    add_catalog_flag(parser)
    add_router_flags(parser)
    add_request_flags(parser)
    return parser


@script
def main(argv: Sequence[str] | None) -> int:
    args = parsed_arguments(arguments(), argv)
    spec = request_options(args)._replace(with_answers=False)
    code = Path((args.python or "").rpartition(":")[0])
    inputs = [args.data, code, args.examples, *(path for _, path in spec.catalogs)]
    check_out(args.out, list(filter(None, inputs)))
    with interrupted_by_signals(), contextlib.ExitStack() as cleanup:
        requests = read_data(args.data, spec)
        run, summary = Run(requests.tasks, cleanup, args.out.parent), requests.summary
        if args.examples and args.embeddings:
            examples = labelled_examples(args.examples, request_options(args), requests)
            run = run._replace(examples=examples.rows, examples_digest=examples.digests["dataset"])
            summary = [*summary, *examples.summary, *overlap_lines(examples.rows, requests.tasks)]
        configured = chosen_router(args, run)
        finished = run_router(configured, requests.tasks, args.out, args.jobs, restart=args.restart)
        print(printout(finished, args.out, summary, has_threshold=args.threshold is not None))
    return int(any("error" in record for record in finished.records))


if __name__ == "__main__":
    exit_with(main())
