"""Run the article's study on your own tools, requests and router."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from cli import InputError, brief
from runfiles import json_bytes
from tool_lab.analysis.comparison import THRESHOLDED, Guesses, Settings, comparison
from tool_lab.analysis.prices import parse_prices
from tool_lab.bfcl.files import is_bfcl
from tool_lab.bfcl.flags import add_flags
from tool_lab.core.files import write_outputs
from tool_lab.readers.bfcl_rows import bfcl_requests, run_predictions
from tool_lab.readers.catalogs import Reading, none_labels, read_catalog
from tool_lab.readers.predictions import column_predictions, in_row_order, number, read_predictions
from tool_lab.readers.requests import COLUMNS, Requests, read_requests
from tool_lab.reports.comparison_page import report
from tool_lab.reports.printout import printout
from tool_lab.reports.spreadsheets import csv_bytes
from tool_lab.routers.controls import CONTROLS


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)

    def repeatable(flag: str, metavar: str, purpose: str) -> None:
        parser.add_argument(flag, metavar=metavar, help=purpose, action="append", default=[])

    parser.add_argument("data", metavar="DATA", type=Path, help="labelled requests, or BFCL")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="output folder")
    repeatable("--catalog", "PATH", "tools as JSON, CSV or a folder of SKILL.md; repeatable")
    repeatable(
        "--predictions",
        "NAME=FILE",
        "a system's picks: a file, a column of DATA or a BFCL run; repeatable",
    )
    repeatable("--methods", "A,B", f"the controls to run (default: {', '.join(CONTROLS)})")
    repeatable("--cost", "spurious=5,missed=1,wrong=5", "each error's price (default: 1)")
    repeatable("--threshold", "[NAME=]VALUE", "apply this refusal threshold instead of fitting one")
    repeatable("--pair", "A,B", "the two methods that the printout judges")
    repeatable("--task", "A,B", "RuDecide tasks or BFCL categories")
    repeatable("--none-label", "LABEL", "another label that means no tool; '' for an empty cell")
    parser.add_argument("--allow-missing", action="store_true", help="count such rows unanswered")
    parser.add_argument("--encoding", help="for files that are not Unicode, such as cp1251")
    for role, usual in COLUMNS.items():
        parser.add_argument(f"--{role}-column", metavar="NAME", help=f"default: {', '.join(usual)}")
    add_flags(parser)
    return parser


def comma_list(values: Sequence[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def named_sources(values: Sequence[str]) -> dict[str, str]:
    """Each system's name, and the file or column with its picks."""
    sources = {}
    for value in values:
        name, equals, source = value.partition("=")
        if not equals:
            name, source = Path(value).name if Path(value).is_dir() else Path(value).stem, value
        if not name or not source or "," in name or name.endswith(THRESHOLDED):
            raise InputError(f"--predictions {brief(value)}: write NAME=FILE, with a plain NAME")
        if name in CONTROLS or name in sources:
            raise InputError(f"--predictions: the name {brief(name)} is taken; choose another")
        sources[name] = str(Path(source).expanduser()) if source.startswith("~/") else source
    return sources


def settings(args: argparse.Namespace, systems: Sequence[str]) -> Settings:
    chosen = comma_list(args.methods) if args.methods else CONTROLS
    controls = [name for name in dict.fromkeys(chosen) if name not in systems]
    for name in controls:
        if name not in CONTROLS:
            raise InputError(f"--methods: {brief(name)} is not one of {', '.join(CONTROLS)}")
    if not controls and not systems:
        raise InputError("--methods: nothing to compare; name a control, or add --predictions")
    thresholds = {}
    for text in args.threshold:
        name, _, value = text.rpartition("=")
        thresholds[name] = number(value, "--threshold", "value")
    return Settings(controls, parse_prices(args.cost), thresholds, comma_list(args.pair))


def reading(args: argparse.Namespace) -> Reading:
    try:
        "a".encode(args.encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding: {brief(args.encoding)} is unknown; try cp1251") from None
    return Reading(args.encoding, none_labels(args.none_label))


def read_inputs(
    args: argparse.Namespace, sources: dict[str, str]
) -> tuple[Requests, Guesses, dict[str, str]]:
    """The rows, each system's guesses in their order, and the digest of every input."""
    flags = reading(args)
    catalog, digests = read_catalog(list(map(Path, args.catalog)), flags)
    named = {role: name for role in COLUMNS if (name := getattr(args, f"{role}_column"))}
    # Only BFCL has runs, so with other data a folder that shares a column's name is no rival.
    is_path = Path.exists if is_bfcl(args.data) else lambda p: p.exists() and not p.is_dir()
    columns = [source for source in sources.values() if not is_path(Path(source))]
    tasks = comma_list(args.task)
    if not is_bfcl(args.data):
        requests = read_requests(args.data, catalog or None, flags, named, tasks, columns)
    elif catalog or named:
        raise InputError(f"{args.data}: read as BFCL, which takes no --catalog and no column flags")
    else:
        requests = bfcl_requests(args.data, tasks)
    inputs = {"dataset": requests.digest}
    inputs.update({f"catalog:{n}" if n > 1 else "catalog": d for n, d in enumerate(digests, 1)})
    systems = {}
    for name, source in sources.items():
        path, key = Path(source), f"predictions:{name}"
        if source in columns:
            guesses = column_predictions(source, requests, flags, alone=len(columns) == 1)
        elif path.is_dir():
            guesses, inputs[key] = run_predictions(path, requests, args, name, list(sources))
        else:
            guesses, inputs[key] = read_predictions(path, requests, flags)
        systems[name] = in_row_order(source, guesses, requests.rows, args.allow_missing)
    return requests, systems, inputs


@cli.command
def main(argv: Sequence[str] | None) -> int:
    args = arguments().parse_args(argv)
    sources = named_sources(args.predictions)
    chosen = settings(args, list(sources))
    requests, systems, inputs = read_inputs(args, sources)
    result = comparison(requests, systems, inputs, chosen)
    files = {
        "comparison.json": json_bytes(result),
        "rows.csv": csv_bytes(result, requests.rows),
        "report.html": [report(result, requests.rows, chosen.prices)],
    }
    written = write_outputs(
        args.out, files, map(Path, [args.data, *args.catalog, *sources.values()])
    )
    print(printout(result))
    print(written)
    return 0


if __name__ == "__main__":
    sys.exit(main())
