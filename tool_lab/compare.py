"""Set your router beside the controls, price its errors, and see what to ship."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cli import InputError, Parser
from runfiles import json_bytes
from tool_lab.bfcl.detection import add_flags
from tool_lab.clients.forks import side_by_side
from tool_lab.comparison.limits import read_limits
from tool_lab.comparison.methods import (
    EXPORTABLE,
    NAMES,
    Method,
    Settings,
    TrainingSet,
    control_names,
    controls_of,
    without_judged,
    without_secrets,
)
from tool_lab.comparison.prices import add_cost_flags, kind_prices, prices_of, tool_prices
from tool_lab.comparison.printout import printout, to_label_lines
from tool_lab.comparison.report import report
from tool_lab.comparison.results import Comparison
from tool_lab.comparison.sheets import (
    free_label_sheet,
    is_by_disagreement,
    rows_csv,
    to_label,
    to_label_csv,
)
from tool_lab.comparison.study import compare
from tool_lab.comparison.systems import (
    add_system_flags,
    column_sources,
    named_sources,
    read_systems,
)
from tool_lab.comparison.unread import add_hold_back_flag, holding_of
from tool_lab.core.outputs import write_outputs
from tool_lab.core.scripts import comma_list, exit_with, named, named_paths, repeatable, script
from tool_lab.core.types import Row
from tool_lab.formats.values import number
from tool_lab.pages.terminal import block, reading_lines
from tool_lab.readers.conversations.logs import LOGGED
from tool_lab.readers.flags import (
    add_catalog_flag,
    add_request_flags,
    all_tools,
    read_data,
    read_examples,
    read_options,
    request_options,
)
from tool_lab.readers.requests.dataset import Requests
from tool_lab.routers.controls import CONTROLS, real_tools
from tool_lab.routers.learned import LEARNED

USAGE = "DATA [--catalog PATH]... --out DIR [options]"
EXAMPLES = [
    "examples/requests.csv --catalog examples/catalog.json \\\n    "
    "--predictions router=examples/predictions.csv --cost spurious=3 --out compared",
]


def arguments() -> argparse.ArgumentParser:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.add_argument(
        "data", metavar="DATA", type=Path, help="requests, logs, transcripts or BFCL"
    )
    add_catalog_flag(parser)
    purpose = "a system's picks: a file, a column of DATA or a BFCL run; repeat it for each system"
    repeatable(parser, "--predictions", "NAME=FILE", purpose)
    add_cost_flags(parser)
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="the folder to write"
    )
    routers = parser.add_argument_group("the methods")
    routers.add_argument(
        "--examples",
        metavar="FILE",
        type=Path,
        help="labelled requests to teach the control learned",
    )
    for flag, metavar, purpose in [
        ("--methods", "NAMES", f"run only these controls, among {', '.join(NAMES)}"),
        ("--export", "METHOD=FILE.py", "write subword or learned as a standalone router"),
        (
            "--limit",
            "KEY=SHARE,...",
            "the highest share of requests with an error, as in spurious=0.01,@destructive=0.001",
        ),
        ("--threshold", "[NAME=]VALUE", "refuse below this confidence, and fit no threshold"),
        ("--pair", "NAME,NAME", "print the paired tests of these two methods"),
    ]:
        repeatable(routers, flag, metavar, purpose)
    answers = parser.add_argument_group("the answers")
    purpose = "take the answers from this file, joined by id, or from the log's own calls"
    repeatable(answers, "--labels", "FILE|logged", purpose)
    answers.add_argument(
        "--skip-unlabelled", action="store_true", help="leave out the rows with no answer"
    )
    add_hold_back_flag(answers)
    reading = add_request_flags(parser)
    add_system_flags(reading)
    add_flags(reading)
    return parser


def export_paths(values: Sequence[str], controls: Sequence[str]) -> dict[str, Path]:
    paths = dict(named_paths(values))
    for name, path in paths.items():
        if name not in EXPORTABLE or name not in controls or path.suffix != ".py":
            raise InputError(
                "--export: write subword=FILE.py or learned=FILE.py, for a method of this run"
            )
        from tool_lab.comparison.export import check_replaceable

        check_replaceable(path)
    return paths


def settings(
    args: argparse.Namespace, requests: Requests, names: Sequence[str], training: TrainingSet
) -> Settings:
    catalogs = dict.fromkeys(row.task.catalog for row in requests.rows)
    by_tool, record = tool_prices(args.tool_cost, catalogs)
    prices = prices_of(kind_prices(args.cost), by_tool)
    given = {
        name: number(text, "--threshold", "value") for name, text in map(named, args.threshold)
    }
    controls = controls_of(names, training, catalogs)
    pair, has_ids = comma_list(args.pair), requests.identity.column is not None
    limits = read_limits(args.limit, catalogs)
    unlabelled = sum(not row.answer for row in requests.rows)
    # A sheet that is filled in to its end is the whole sample again, unless rows were deleted.
    sheets = [*map(Path, args.labels if unlabelled else ()), args.data] if limits else []
    is_chosen = any(
        path.is_file() and is_by_disagreement(path, read_options(args)) for path in sheets
    )
    return Settings(
        controls=controls,
        prices=prices,
        thresholds=given,
        pair=pair,
        tool_prices=record,
        by_folds=not args.examples,
        has_ids=has_ids,
        limits=limits,
        unlabelled=unlabelled,
        is_chosen=is_chosen,
        has_logged_labels=LOGGED in args.labels,
        holding=holding_of(args.hold_back, args.out),
    )


def outputs(
    result: Comparison,
    rows: Sequence[Row],
    requests: Requests,
    chosen: Settings,
    exports: dict[str, Path],
    systems: dict[str, Method],
) -> dict[str | Path, Iterable[bytes] | None]:
    def tables() -> tuple[bytes, bytes]:
        return b"".join(json_bytes(dict(result))), b"".join(rows_csv(result, rows))

    page = partial(report, result, rows, {name: m.decisions for name, m in systems.items()})
    both = side_by_side(tables, page, pays=len(rows) >= 5000)
    (figures, sheet), html = both
    files: dict[str | Path, Iterable[bytes] | None]
    files = {"comparison.json": [figures], "rows.csv": [sheet], "report.html": [html]}
    for name, path in exports.items():
        from tool_lab.comparison.export import exported

        tools = real_tools(all_tools(requests))
        files[path.absolute()] = [exported(name, result, tools, chosen.controls[name].model)]
    return files


@script
def main(argv: Sequence[str] | None) -> int:
    args = arguments().parse_args(argv)
    sources = named_sources(args.predictions, CONTROLS)
    spec = request_options(args)._replace(
        reserved=column_sources(args.data, sources),
        labels=args.labels,
        skip_unlabelled=args.skip_unlabelled,
    )
    requests = read_data(args.data, spec)
    systems = read_systems(args, sources, requests)
    names = control_names(comma_list(args.methods), systems, has_examples=bool(args.examples))
    exports = export_paths(args.export, names)
    inputs = {
        **requests.digests,
        **{f"predictions:{n}": s.digest for n, s in systems.items() if s.digest},
    }
    summaries = [*requests.summary, *(system.summary for system in systems.values())]

    known = [bool(row.answer) for row in requests.rows]
    rows = list(compress(requests.rows, known))
    if not rows:
        raise InputError(f"{args.data}: no row has an answer; label some, or add --labels FILE")
    training = TrainingSet(rows)
    if args.examples:
        examples = read_examples(args.examples, spec, requests)
        training = without_judged(examples.rows, rows)
        inputs["examples"] = examples.digests["dataset"]
        summaries += [*examples.summary, training.remark]
    if LEARNED in exports:
        training = without_secrets(training)
    chosen = settings(args, requests, names, training)._replace(exported=list(exports))
    methods = {
        name: Method(
            list(compress(s.decisions, known)), seal=s.seal, is_agent=s.is_agent, sealed=s.sealed
        )
        for name, s in systems.items()
    }
    result = compare(
        rows, requests.groups and list(compress(requests.groups, known)), methods, inputs, chosen
    )

    files = outputs(result, rows, requests, chosen, exports, methods)
    blocks = [printout(result, args.out, with_pair=bool(args.pair))]
    sheet = free_label_sheet(args.out)
    files[sheet] = None  # An earlier run's blank sheet does not belong with these files.
    if not all(known):
        unknown = [not flag for flag in known]
        picks = {
            name: list(compress(system.decisions, unknown)) for name, system in systems.items()
        }
        waiting = to_label(list(compress(requests.tasks, unknown)), picks, chosen, result)
        files[sheet] = to_label_csv(waiting)
        blocks.append(to_label_lines(waiting, args.out / sheet))
    read = [args.data, args.examples, *sources.values(), *args.labels]
    read += [path for _, path in spec.catalogs]
    written = write_outputs(args.out, files, map(Path, filter(None, read)))
    print(*blocks, reading_lines(summaries), block([written]), sep="\n\n")
    return 0


if __name__ == "__main__":
    exit_with(main())
