"""Run one router over requests, labelled or not, and write its picks under a seal."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cli import InputError
from tool_lab.core.scripts import (
    at_least,
    exit_with,
    interrupted_by_signals,
    parsed_arguments,
    script,
)
from tool_lab.core.types import Decision, Task, refused_below
from tool_lab.formats.values import number
from tool_lab.pages.terminal import overlap_lines, printout
from tool_lab.readers.flags import add_request_flags, read_data, read_examples, request_options
from tool_lab.routers.controls import shortlisted
from tool_lab.routers.sealed_picks import check_out, run_router
from tool_lab.routers.selection import ConfiguredRouter, Run, add_router_flags, chosen_router


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", metavar="DATA", type=Path, help="requests, logs, transcripts or BFCL"
    )
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="the picks: .jsonl or .csv"
    )
    add_request_flags(parser)
    parser.add_argument("--threshold", metavar="X", help="refuse where the confidence is below it")
    parser.add_argument(
        "--shortlist",
        metavar="K",
        type=at_least(1),
        help="show the router only the K best-matching tools",
    )
    add_router_flags(parser)
    return parser


def with_limits(configured: ConfiguredRouter, args: argparse.Namespace) -> ConfiguredRouter:
    router = shortlisted(configured.router, args.shortlist) if args.shortlist else configured.router
    threshold = None if args.threshold is None else number(args.threshold, "--threshold", "value")

    def route(tasks: Sequence[Task]) -> Sequence[Decision]:
        decisions = router(tasks)
        return decisions if threshold is None else [refused_below(threshold, d) for d in decisions]

    settings = {**configured.settings, "threshold": threshold, "shortlist": args.shortlist}
    return configured._replace(router=route, settings=settings)


@script
def main(argv: Sequence[str] | None) -> int:
    args = parsed_arguments(arguments(), argv)
    spec = request_options(args)._replace(with_answers=False)
    code = Path((args.python or "").rpartition(":")[0])
    inputs = [args.data, code, args.examples, *(path for _, path in spec.catalogs)]
    check_out(args.out, list(filter(None, inputs)))
    with interrupted_by_signals(), contextlib.ExitStack() as cleanup:
        requests = read_data(args.data, spec)
        run, summary = Run(requests.tasks, cleanup), requests.summary
        if args.examples and args.embeddings:
            examples = read_examples(args.examples, request_options(args), requests)
            if not (labelled := [row for row in examples.rows if row.answer]):
                raise InputError(f"{args.examples}: no example has an answer")
            run = run._replace(examples=labelled, examples_digest=examples.digests["dataset"])
            summary = [*summary, *examples.summary, *overlap_lines(labelled, requests.tasks)]
        configured = with_limits(chosen_router(args, run), args)
        finished = run_router(configured, requests.tasks, args.out, args.jobs, restart=args.restart)
        print(printout(finished, args.out, summary, has_threshold=args.threshold is not None))
    return int(any("error" in record for record in finished.records))


if __name__ == "__main__":
    exit_with(main())
