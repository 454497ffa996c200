"""Make whole calls from values that stand in the request: for BFCL, or for one request of yours."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from itertools import chain

import cli
from cli import InputError, Parser, brief
from runfiles import Json, json_bytes
from tool_lab.assembler.bfcl_folder import (
    JOURNAL,
    STUDY,
    check_folder,
    open_journal,
    result_rows,
    run_files,
)
from tool_lab.assembler.choosers.model import by_model, natively
from tool_lab.assembler.choosers.rules import by_rules
from tool_lab.assembler.confidence import add_threshold_flag, threshold_of
from tool_lab.assembler.printout import calls_json, run_lines, study_tables
from tool_lab.assembler.router import assembler
from tool_lab.assembler.study import Rules, study
from tool_lab.assembler.types import PARTS
from tool_lab.clients.model_flags import add_model_flags, chat_of
from tool_lab.core.masking import print_result
from tool_lab.core.outputs import write_outputs
from tool_lab.core.scripts import (
    at_least,
    comma_list,
    exit_with,
    interrupted_by_signals,
    named_paths,
    parsed_arguments,
    repeatable,
    script,
)
from tool_lab.core.types import Message, Router, Task
from tool_lab.readers.bfcl.files import read_questions
from tool_lab.readers.bfcl.rows import HALVES, SIDES, read_sample
from tool_lab.readers.flags import add_file_flags, read_options
from tool_lab.readers.requests.offered import read_catalogs
from tool_lab.readers.requests.roles import RequestOptions
from tool_lab.routers.chat import one_by_one
from tool_lab.routers.settings import masked_settings

USAGE = "(--catalog PATH --request TEXT | BFCL --out DIR) [options]"
EXAMPLES = [
    "--catalog examples/timers.json \\\n    --request 'Start a timer for ten minutes'",
    "bfcl/data --out assembled",
]


def arguments() -> argparse.ArgumentParser:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    single = parser.add_argument_group("for one request")
    repeatable(single, "--catalog", "[NAME=]PATH", "your tools, with their parameters")
    single.add_argument("--request", metavar="TEXT", help="what the user asks for")
    single.add_argument(
        "--system", metavar="TEXT", default="", help="a system message to take values from"
    )
    many = parser.add_argument_group("for BFCL")
    many.add_argument(
        "bfcl", metavar="BFCL", type=Path, nargs="?", help="the data folder of BFCL, or its wheel"
    )
    many.add_argument("--out", metavar="DIR", type=Path, help="the folder for the run")
    repeatable(many, "--task", "NAMES", "run only these categories")
    many.add_argument(
        "--rows",
        choices=[*HALVES, *SIDES],
        default="all",
        help="take half of the rows, by their position or by their function's side",
    )
    many.add_argument(
        "--sample", metavar="COUNT", type=at_least(1), help="take so many rows, evenly spread"
    )
    many.add_argument("--study", action="store_true", help="also measure each part of the rules")
    parser.add_argument(
        "--today",
        metavar="YYYY-MM-DD",
        type=date.fromisoformat,
        help="the date from which words such as tomorrow are counted",
    )
    add_threshold_flag(parser)
    repeatable(
        parser, "--without", "PART", f"switch off these parts of the rules: {', '.join(PARTS)}"
    )
    parser.add_argument("--chat", metavar="URL", help="let a model choose, in place of the rules")
    parser.add_argument("--native", action="store_true", help="let that model write its own calls")
    add_model_flags(parser)
    add_file_flags(parser.add_argument_group("how the files are read"))
    return parser


def chosen_router(args: argparse.Namespace, without: frozenset[str]) -> tuple[Router, Json]:
    if unknown := without.difference(PARTS):
        raise InputError(f"--without: {brief(min(unknown))} is not one of {', '.join(PARTS)}")
    settings: Json = {"without": sorted(without), "today": args.today and str(args.today)}
    if not args.chat:
        if args.native or args.model:
            raise InputError("--native and --model go with --chat URL")
        settings.update(threshold=threshold_of(args))
        router = assembler(by_rules, without, args.today, threshold_of(args))
        return router, {"chooser": "rules", **settings}
    if args.threshold is not None:
        raise InputError("--threshold: only the rules give a confidence, so leave out --chat")
    if args.study or (args.native and without):
        raise InputError("--study measures the rules, and --native has no parts to switch off")
    chat, server = chat_of(args)
    if args.native:
        return one_by_one(partial(natively, chat)), {"chooser": "native", **server}
    router = assembler(partial(by_model, chat), without, args.today)
    return router, {"chooser": "model", **server, **settings}


def one_request(args: argparse.Namespace, router: Router) -> int:
    catalog, *_, summaries = read_catalogs(
        RequestOptions(read_options(args), named_paths(args.catalog)), []
    )
    cli.warn(" ".join(summaries), "note")
    [decision] = router([Task("", args.request, catalog, (Message("system", args.system),))])
    if decision.calls is None:
        raise cli.CheckFailed(f"the model gave no answer: {decision.reason}")
    print_result(calls_json(decision))
    return 0


def bfcl_run(
    args: argparse.Namespace, router: Router, settings: Json, without: frozenset[str]
) -> int:
    categories, digest = read_sample(args.bfcl, comma_list(args.task), args.rows, args.sample)
    tasks, journal = list(chain(*categories.values())), None
    check_folder(args.out, has_model=bool(args.chat), restart=args.restart)
    if args.chat:
        journal = open_journal(args.out, {**settings, "questions": digest}, restart=args.restart)
    results = result_rows(tasks, router, journal, args.jobs)
    files = run_files(categories, results, digest, settings)
    measured = None
    if args.study:
        rules = Rules(without, args.today, threshold_of(args))
        measured = study(tasks, *read_questions(args.bfcl), rules)
    files[STUDY] = json_bytes(dict(measured)) if measured else None
    write_outputs(args.out, files if args.chat else {**files, JOURNAL: None}, [])
    tables = f"{study_tables(measured)}\n\n" if measured else ""
    print(tables + run_lines(results, args.bfcl, args.out))
    return int(any("error" in row for row in results))


@script
def main(argv: Sequence[str] | None) -> int:
    args = parsed_arguments(arguments(), argv)
    without = frozenset(part.replace("_", "-") for part in comma_list(args.without))
    with interrupted_by_signals():
        router, settings = chosen_router(args, without)
        if args.bfcl and args.out and not args.catalog and args.request is None:
            return bfcl_run(args, router, masked_settings(settings), without)
        if args.catalog and args.request is not None and not (args.bfcl or args.out or args.study):
            return one_request(args, router)
    raise InputError("give either BFCL --out DIR, or --catalog PATH --request TEXT")


if __name__ == "__main__":
    exit_with(main())
