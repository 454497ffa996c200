"""Find what will spoil a result in your tools, rules and requests, before any router has run."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from cli import InputError, Parser, brief
from runfiles import json_bytes
from tool_lab.comparison.sheets import ToLabel, free_label_sheet, to_label_csv
from tool_lab.core.outputs import write_outputs
from tool_lab.core.scripts import at_least, comma_list, repeatable, script
from tool_lab.linting.checks import audit, fair_sample
from tool_lab.linting.findings import KINDS, NEEDS, Lint, printout, sample_line
from tool_lab.linting.inputs import read_audited
from tool_lab.pages.terminal import block, reading_lines
from tool_lab.readers.flags import (
    add_catalog_flag,
    add_request_flags,
    read_examples,
    request_options,
)
from tool_lab.readers.permissions import read_permissions

NO_SERVER = "the rules name MCP servers, and the tools do not; give them as --catalog SERVER=FILE"
USAGE = "[DATA] [--catalog PATH]... [options]"
EXAMPLES = [
    "examples/requests.csv --catalog examples/catalog.json",
]


def arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.add_argument(
        "data", metavar="DATA", type=Path, nargs="?", help="requests, labelled or not"
    )
    add_catalog_flag(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, help="a folder for lint.json")
    repeatable(
        parser,
        "--labels",
        "FILE|logged",
        "take the answers from this file, or from the log's own calls",
    )
    parser.add_argument(
        "--permissions",
        metavar="FILE",
        type=Path,
        help="look for gaps in these allow, ask and deny rules",
    )
    parser.add_argument(
        "--examples",
        metavar="FILE",
        type=Path,
        help="look for the requests among these examples, which a router learns from",
    )
    parser.add_argument(
        "--sample",
        metavar="COUNT",
        type=at_least(1),
        help="write so many random rows to label into --out",
    )
    parser.add_argument("--seed", type=int, default=0, help="the seed of that sample (default: 0)")
    repeatable(
        parser,
        "--fail-on",
        "KINDS",
        f"exit 1 if there is a finding of these kinds: {', '.join(KINDS)}",
    )
    add_request_flags(parser)
    args = parser.parse_args(argv)
    args.fail_on = comma_list(args.fail_on)
    if unknown := [kind for kind in args.fail_on if kind not in KINDS]:
        raise InputError(f"--fail-on: {brief(unknown[0])} is not one of {', '.join(KINDS)}")
    if not args.data and (not args.catalog or args.sample or args.examples or args.labels):
        raise InputError("give DATA, the requests; --catalog PATH alone takes only --permissions")
    if args.sample and not args.out:
        raise InputError("--sample: add --out DIR, the folder for the sheet")
    return args


def check(result: Lint, args: argparse.Namespace) -> None:
    if unchecked := [kind for kind in args.fail_on if kind not in result["checked"]]:
        needs = "; ".join(f"{kind} needs {NEEDS[kind]}" for kind in unchecked)
        raise InputError(f"--fail-on: a check could not be made: {needs}")
    present = {finding["kind"] for finding in result["findings"]}
    if failed := [kind for kind in args.fail_on if kind in present]:
        raise cli.CheckFailed(f"--fail-on: there are findings of {', '.join(failed)}")


@script
def main(argv: Sequence[str] | None) -> int:
    args = arguments(argv)
    spec = request_options(args)._replace(labels=args.labels, skip_unlabelled=True, is_audit=True)
    data = read_audited(args.data, spec)
    inputs, summaries = dict(data.requests.digests), list(data.requests.summary)
    permissions = examples = None
    if args.permissions:
        permissions = read_permissions(args.permissions)
        inputs["permissions"] = permissions.digest
    if args.examples:
        examples = read_examples(args.examples, spec, data.requests)
        inputs["examples"] = examples.digests["dataset"]
        summaries += examples.summary
    result = audit(data, permissions, examples.rows if examples else None, inputs)
    if permissions and "unmatched_rule" not in result["checked"]:
        cli.warn(f"{args.permissions} was not checked: {NO_SERVER}")

    files, blocks = {"lint.json": json_bytes(dict(result))}, [printout(result)]
    waiting = [row.task for row in data.tool_rows if not row.answer]
    if args.sample and not waiting:
        cli.warn(f"--sample: {args.data} has no unlabelled row, so there is nothing to draw")
    elif args.sample:
        sample, sheet = fair_sample(waiting, args.sample, args.seed), free_label_sheet(args.out)
        files[sheet] = to_label_csv(ToLabel([], [(task, []) for task in sample], 0))
        blocks.append(sample_line(len(sample), len(waiting), len(data.tool_rows), args.out / sheet))
    read = [
        args.data,
        args.permissions,
        args.examples,
        *args.labels,
        *(p for _, p in spec.catalogs),
    ]
    blocks.append(reading_lines(summaries))
    if args.out:
        blocks.append(block([write_outputs(args.out, files, map(Path, filter(None, read)))]))
    print(*blocks, sep="\n\n")
    check(result, args)
    return 0


if __name__ == "__main__":
    sys.exit(main())
