"""Make whole calls from values that stand in the request: for BFCL, or for one request of yours."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from cli import InputError, brief
from runfiles import Json, json_bytes
from tool_lab.analysis.assembler_study import study
from tool_lab.assembler import runs
from tool_lab.assembler.bfcl_requests import HALVES, read_asked
from tool_lab.assembler.calls import assemble
from tool_lab.assembler.model import by_model, natively
from tool_lab.assembler.rules import by_rules
from tool_lab.assembler.types import PARTS, Request
from tool_lab.assembler.words import MOST_CHARACTERS
from tool_lab.bfcl.files import read_questions
from tool_lab.core.child import interrupted_by_sigterm
from tool_lab.core.files import write_outputs
from tool_lab.core.journal import Journal
from tool_lab.core.values import comma_list
from tool_lab.readers.flags import add_file_flags, named_paths, read_options, repeatable
from tool_lab.readers.request_columns import Spec
from tool_lab.readers.requests import read_catalogs
from tool_lab.reports.assembler_text import calls_json, run_lines, study_tables
from tool_lab.routers.flags import add_model_flags, at_least, chat_of
from tool_lab.routers.server import Failed


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    many = parser.add_argument_group("for BFCL")
    many.add_argument("bfcl", metavar="BFCL", type=Path, nargs="?", help="its data folder or wheel")
    many.add_argument("--out", metavar="DIR", type=Path, help="the folder for the run")
    repeatable(many, "--task", "A,B", "the categories (default: all that are there)")
    many.add_argument("--rows", choices=list(HALVES), default="all", help="by position, from 0")
    many.add_argument("--sample", metavar="N", type=at_least(1), help="a fixed, even spread")
    many.add_argument("--study", action="store_true", help="also measure each part of the rules")
    one = parser.add_argument_group("for one request")
    repeatable(one, "--catalog", "[NAME=]PATH", "your tools, with their parameters")
    one.add_argument("--request", metavar="TEXT")
    one.add_argument("--system", metavar="TEXT", default="", help="a system message")
    add_file_flags(one)
    parser.add_argument(
        "--today", metavar="YYYY-MM-DD", type=date.fromisoformat, help="for relative dates"
    )
    repeatable(parser, "--without", "PART", f"switch off: {', '.join(PARTS)}")
    parser.add_argument("--chat", metavar="URL", help="let a model choose, in place of the rules")
    parser.add_argument("--native", action="store_true", help="let that model write its own calls")
    add_model_flags(parser)
    return parser


def maker(args: argparse.Namespace, without: frozenset[str]) -> tuple[runs.Maker, Json]:
    for part in without.difference(PARTS):
        raise InputError(f"--without: {brief(part)} is not one of {', '.join(PARTS)}")
    settings = {"without": sorted(without), "today": args.today and str(args.today)}
    if not args.chat:
        if args.native or args.model:
            raise InputError("--native and --model go with --chat URL")
        return partial(assemble, chooser=by_rules, without=without), {
            "chooser": "rules",
            **settings,
        }
    if args.study or (args.native and without):
        raise InputError("--study measures the rules, and --native has no parts to switch off")
    chat, server = chat_of(args)
    if args.native:
        return partial(natively, chat), {"chooser": "native", **server}
    chooser = partial(by_model, chat)
    return partial(assemble, chooser=chooser, without=without), {
        "chooser": "model",
        **server,
        **settings,
    }


def one_request(args: argparse.Namespace, make: runs.Maker) -> int:
    catalog, _, summaries = read_catalogs(Spec(read_options(args), named_paths(args.catalog)), [])
    cli.warn(" ".join(summaries), "note")
    if len(args.request) > MOST_CHARACTERS and not args.native:
        cli.warn(
            f"values are taken from the first {MOST_CHARACTERS:,} characters of the request only"
        )
    try:
        print(
            calls_json(
                make(Request(args.request, catalog.callable_tools(), args.system, args.today))
            )
        )
    except Failed as failure:
        raise cli.CheckFailed(f"the model gave no answer: {failure}") from None
    return 0


def bfcl_run(
    args: argparse.Namespace, make: runs.Maker, settings: Json, without: frozenset[str]
) -> int:
    rows, digest = read_asked(args.bfcl, comma_list(args.task), args.rows, args.sample, args.today)
    runs.check_folder(args.out, bool(args.chat), args.restart)
    if args.chat:
        journal = Journal(args.out / runs.JOURNAL, {**settings, "questions": digest}, args.restart)
        results = runs.with_a_model(rows, make, journal, args.jobs)
    else:
        results = runs.by_rules_alone(rows, make)
    files = runs.run_files(rows, results, digest, settings)
    measured = study(rows, *read_questions(args.bfcl), without) if args.study else None
    files[runs.STUDY] = json_bytes(dict(measured)) if measured else None
    write_outputs(args.out, files if args.chat else {**files, runs.JOURNAL: None}, [])
    print(
        *[study_tables(measured)] if measured else [],
        run_lines(results, args.bfcl, args.out),
        sep="\n\n",
    )
    return int(any("error" in row for row in results))


@cli.command
def main(argv: Sequence[str] | None) -> int:
    args = arguments().parse_args(argv)
    without = frozenset(part.replace("_", "-") for part in comma_list(args.without))
    make, settings = maker(args, without)
    with interrupted_by_sigterm():
        if args.bfcl and args.out and not args.catalog and args.request is None:
            return bfcl_run(args, make, settings, without)
        if args.catalog and args.request is not None and not (args.bfcl or args.out or args.study):
            return one_request(args, make)
    raise InputError("give either BFCL --out DIR, or --catalog PATH --request TEXT")


if __name__ == "__main__":
    sys.exit(main())
