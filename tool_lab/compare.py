"""Set your router beside the controls, price its errors, and see what to ship."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from cli import InputError, brief
from runfiles import json_bytes
from tool_lab.analysis.comparison import compare
from tool_lab.analysis.methods import Method, Settings
from tool_lab.analysis.prices import kind_prices, prices_of, tool_prices
from tool_lab.analysis.to_label import to_label
from tool_lab.bfcl.flags import add_flags
from tool_lab.core.files import write_outputs
from tool_lab.core.values import comma_list, named, number
from tool_lab.readers.flags import add_request_flags, read_data, repeatable, request_spec
from tool_lab.readers.label_sheets import free_label_sheet
from tool_lab.readers.requests import Requests
from tool_lab.readers.systems import add_system_flags, column_sources, named_sources, read_systems
from tool_lab.reports.comparison_page import report
from tool_lab.reports.printout import printout, reading_lines, to_label_lines
from tool_lab.reports.spreadsheets import rows_csv, to_label_csv
from tool_lab.routers.controls import CONTROLS, Control


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, help="requests, a log, or BFCL")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="output folder")
    reading = add_request_flags(parser)
    for flag, metavar, purpose in [
        ("--predictions", "NAME=FILE", "a system's picks: a file, a column of DATA or a BFCL run"),
        ("--labels", "FILE|logged", "the answers, joined by id; or the log's own calls"),
        ("--methods", "A,B", f"the controls to run (default: {', '.join(CONTROLS)})"),
        ("--cost", "spurious=5,missed=1,wrong=5", "each error's price (default: 1)"),
        ("--tool-cost", "TOOL=50,@destructive=20", "the price of picking that tool in error"),
        ("--threshold", "[NAME=]VALUE", "apply this refusal threshold instead of fitting one"),
        ("--pair", "A,B", "print the paired tests of these two methods"),
    ]:
        repeatable(parser, flag, metavar, purpose)
    parser.add_argument("--skip-unlabelled", action="store_true", help="leave out empty answers")
    add_system_flags(reading)
    add_flags(reading)
    return parser


def chosen_controls(args: argparse.Namespace, systems: Sequence[str]) -> dict[str, Control]:
    names = [name for name in comma_list(args.methods) or CONTROLS if name not in systems]
    for name in names:
        if name not in CONTROLS:
            raise InputError(f"--methods: {brief(name)} is not one of {', '.join(CONTROLS)}")
    return {name: CONTROLS[name] for name in names}


def settings(args: argparse.Namespace, requests: Requests, systems: Sequence[str]) -> Settings:
    by_tool, record = tool_prices(args.tool_cost, dict.fromkeys(r.catalog for r in requests.rows))
    return Settings(
        chosen_controls(args, systems),
        prices_of(kind_prices(args.cost), by_tool),
        {name: number(text, "--threshold", "value") for name, text in map(named, args.threshold)},
        comma_list(args.pair),
        record,
    )


@cli.command
def main(argv: Sequence[str] | None) -> int:
    args = arguments().parse_args(argv)
    sources = named_sources(args.predictions, CONTROLS)
    spec = request_spec(args)._replace(
        reserved=column_sources(args.data, sources),
        labels=args.labels,
        skip_unlabelled=args.skip_unlabelled,
    )
    requests = read_data(args.data, spec)
    systems = read_systems(args, sources, requests)
    chosen = settings(args, requests, list(systems))
    inputs = {
        **requests.digests,
        **{f"predictions:{n}": s.digest for n, s in systems.items() if s.digest},
    }

    known = [bool(row.answer) for row in requests.rows]
    rows = list(compress(requests.rows, known))
    if not rows:
        raise InputError(f"{args.data}: no row has an answer; label some, or add --labels FILE")
    methods = {
        name: Method(list(compress(s.picks, known)), seal=s.seal) for name, s in systems.items()
    }
    groups = requests.groups and list(compress(requests.groups, known))
    result = compare(rows, groups, methods, inputs, chosen)

    files: dict[str, Iterable[bytes] | None] = {
        "comparison.json": json_bytes(dict(result)),
        "rows.csv": rows_csv(result, rows),
        "report.html": [report(result, rows, chosen.prices)],
    }
    blocks = [printout(result, bool(args.pair))]
    sheet = free_label_sheet(args.out)
    files[sheet] = None  # An earlier run's blank sheet does not belong with these files.
    if not all(known):
        unknown = [not flag for flag in known]
        picks = {name: list(compress(system.picks, unknown)) for name, system in systems.items()}
        waiting = to_label(list(compress(requests.tasks, unknown)), picks, chosen, result)
        files[sheet] = to_label_csv(waiting)
        blocks.append(to_label_lines(waiting, args.out / sheet))
    read = [args.data, *(path for _, path in spec.catalogs), *sources.values(), *args.labels]
    written = write_outputs(args.out, files, map(Path, read))
    blocks.append(reading_lines([*requests.summary, *(s.summary for s in systems.values())]))
    print(*blocks, written, sep="\n\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
