"""Does the model pick your tools, and did your edit help?

It lists the live servers or skills, lints them, runs the model, scores it, and gates it against
the baseline. Exit 0 if it passes or there is no baseline, 1 if it is worse, and 2 with no verdict.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cli import CheckFailed, InputError, Parser, warn
from runfiles import json_bytes, sha256
from tool_lab.checking.baseline import MODEL, PICKS, TOOLS, Baseline, check_out, read_baseline
from tool_lab.checking.summary import Checked, outages, printout, report
from tool_lab.comparison.methods import Method, Settings
from tool_lab.comparison.prices import add_cost_flags, kind_prices, prices_of, tool_prices
from tool_lab.comparison.sheets import rows_csv
from tool_lab.comparison.study import compare
from tool_lab.comparison.systems import about_tested_skill
from tool_lab.comparison.unread import add_hold_back_flag, holding_of
from tool_lab.core.masking import masked_bytes
from tool_lab.core.outputs import write_outputs
from tool_lab.core.scripts import (
    exit_with,
    interrupted_by_signals,
    named_paths,
    parsed_arguments,
    repeatable,
    script,
)
from tool_lab.core.seal import sealed_facts
from tool_lab.core.wording import listing
from tool_lab.episodes.running.servers import add_fixture_flag, place_for
from tool_lab.formats.columns import Record
from tool_lab.gating.flags import add_rule_flags, check_never, exit_code, rules_of, stopped
from tool_lab.gating.folders import gate_comparisons
from tool_lab.gating.picks import check_rules
from tool_lab.gating.printout import markdown
from tool_lab.gating.results import GateResult
from tool_lab.gating.verdict import without_verdict
from tool_lab.linting.checks import audit
from tool_lab.linting.inputs import Audited
from tool_lab.readers.catalogs.client_configs import gather_all
from tool_lab.readers.catalogs.tool_lists import catalog_bytes
from tool_lab.readers.flags import (
    add_reading_flags,
    labelled_examples,
    read_options,
    request_options,
)
from tool_lab.readers.pick_columns import PickColumns
from tool_lab.readers.predictions import Predictions, in_row_order, picks_in
from tool_lab.readers.requests.dataset import Requests, read_requests
from tool_lab.readers.results import comparison_in
from tool_lab.routers.sealed_picks import SealedRun, run_router
from tool_lab.routers.selection import Run, add_router_flags, chosen_router

USAGE = "DATA --catalog SOURCE... ROUTER --out DIR [options]"
EXAMPLES = [
    "examples/requests.csv --catalog examples/mcp.json \\\n    "
    "--python examples/router.py:route --hold-back 0.4 --out before",
    "requests.csv --catalog .mcp.json \\\n    "
    "--chat http://127.0.0.1:11434/v1 --model MODEL --baseline before --out after",
]


def arguments() -> argparse.ArgumentParser:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.add_argument("data", metavar="DATA", type=Path, help="requests with their answers")
    parser.add_argument(
        "--catalog",
        metavar="[NAME=]SOURCE",
        nargs="+",
        action="extend",
        required=True,
        help="an MCP client's configuration, a folder of skills, or a file of tools",
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="the folder to write"
    )
    parser.add_argument(
        "--baseline",
        metavar="DIR",
        type=Path,
        help="compare with the --out folder of an earlier check",
    )
    add_hold_back_flag(parser)
    add_fixture_flag(parser)
    add_router_flags(parser)
    gate = parser.add_argument_group("the gate")
    add_rule_flags(gate)
    add_cost_flags(gate)
    reading = add_reading_flags(parser)
    repeatable(reading, "--labels", "FILE", "take the answers from this file, joined by id")
    reading.add_argument(
        "--skip-unlabelled", action="store_true", help="leave out the rows with no answer"
    )
    parser.set_defaults(prefer_catalog=True)  # It is the live descriptions that are being tested.
    return parser


def live_requests(args: argparse.Namespace) -> tuple[Requests, bytes]:
    """The labelled requests, with the tools as they are now, and the file of those tools."""
    with place_for(args.fixture, args.timeout) as place:
        listed = gather_all(named_paths(args.catalog), read_options(args), args.timeout, place)
    if listed.failed:
        raise InputError(f"no tools from {listing(listed.failed)}, so nothing was checked")
    if not listed.catalog.tools:
        raise InputError("--catalog: no source lists any tool")
    tools_file = b"".join(masked_bytes(catalog_bytes(listed.catalog, listed.digests, ())))
    spec = request_options(args)._replace(labels=args.labels, skip_unlabelled=args.skip_unlabelled)
    requests = read_requests(args.data, spec, listed.catalog)
    known = [number for number, row in enumerate(requests.rows) if row.answer]
    if not known:
        raise InputError(f"{args.data}: no row has an answer; label some, or add --labels FILE")
    return requests._replace(
        rows=[requests.rows[number] for number in known],
        groups=requests.groups and [requests.groups[number] for number in known],
        digests={**requests.digests, "catalog": sha256(tools_file)},
        summary=[*listed.summary, *requests.summary],
    ), tools_file


def run_model(args: argparse.Namespace, requests: Requests) -> tuple[SealedRun, Method]:
    with contextlib.ExitStack() as cleanup:
        run = Run(requests.tasks, cleanup, args.out)
        if args.examples and args.embeddings:
            examples = labelled_examples(args.examples, request_options(args), requests)
            run = run._replace(examples=examples.rows, examples_digest=examples.digests["dataset"])
        router, caches = chosen_router(args, run), [args.baseline / PICKS] if args.baseline else []
        finished = run_router(
            router, requests.tasks, args.out / PICKS, args.jobs, restart=args.restart, caches=caches
        )
    if all("error" in record for record in finished.records):
        raise InputError(f"no request was answered: {finished.records[0]['error']}")
    # With no confidences, no threshold is fitted: what the model did is all that is judged.
    records = {record["id"]: Record(PICKS, record) for record in finished.records}
    layout = PickColumns("prediction", has_details=True)
    picks, _ = picks_in(records, requests.rows, layout, read_options(args))
    picks = dict(about_tested_skill(Predictions(picks, None, ""), requests))
    decisions = in_row_order(PICKS, picks, requests.rows, allow_missing=False)
    sealed = sealed_facts(args.out / PICKS)
    return finished, Method(decisions, seal=finished.seal, is_agent=True, sealed=sealed)


def settings(args: argparse.Namespace, requests: Requests, baseline: Baseline | None) -> Settings:
    by_tool, record = tool_prices(args.tool_cost, dict.fromkeys(t.catalog for t in requests.tasks))
    return Settings(
        controls={},
        prices=prices_of(kind_prices(args.cost), by_tool),
        tool_prices=record,
        has_ids=requests.identity.column is not None,
        holding=holding_of(args.hold_back, args.out, baseline.comparison if baseline else None),
    )


def gate_files(result: GateResult) -> dict[str, list[bytes]]:
    return {"gate.json": list(json_bytes(dict(result))), "gate.md": [markdown(result)]}


def check(args: argparse.Namespace, inputs: Sequence[Path]) -> GateResult:
    check_never(args)
    baseline = read_baseline(args.baseline) if args.baseline else None
    requests, tools_file = live_requests(args)
    rules, chosen = rules_of(args), settings(args, requests, baseline)
    check_rules(rules, requests.tasks, baseline.comparison if baseline else None)
    lint = audit(Audited(requests, requests.rows, {}), None, None, requests.digests)
    finished, model = run_model(args, requests)
    digests = {**requests.digests, f"predictions:{MODEL}": sha256((args.out / PICKS).read_bytes())}
    result = compare(requests.rows, requests.groups, {MODEL: model}, digests, chosen)
    figures, sheet = b"".join(json_bytes(dict(result))), b"".join(rows_csv(result, requests.rows))
    verdict = without_verdict([{"kind": "no_baseline"}], rules, {})
    if baseline:
        new = comparison_in(args.out / "comparison.json", figures, sheet)
        verdict = gate_comparisons(baseline.comparison, new, rules)
    checked = Checked(lint, result, verdict, baseline.before if baseline else None)
    files = {
        "comparison.json": [figures],
        "rows.csv": [sheet],
        TOOLS: [tools_file],
        "lint.json": list(json_bytes(dict(lint))),
        "report.html": [report(checked, requests.rows, model.decisions, requests.summary)],
        **gate_files(verdict),
    }
    write_outputs(args.out, files, inputs)
    print(printout(checked, args.out, finished.asked))
    if not baseline and outages(result) * 10 > len(requests.rows):
        raise InputError("over a tenth of the requests got no answer, so this is no baseline yet")
    return verdict


@script
def main(argv: Sequence[str] | None) -> int:
    args = parsed_arguments(arguments(), argv)
    if args.baseline and args.out.exists() and args.out.resolve() == args.baseline.resolve():
        raise InputError("--out would replace the baseline; choose another folder")
    inputs = [args.data, *map(Path, args.labels), *(path for _, path in named_paths(args.catalog))]
    inputs += [args.examples] if args.examples else []
    check_out(args.out, inputs)
    if not args.baseline and (args.never or args.fail_if or args.strict):
        warn("with no --baseline nothing is gated, so the gate's flags have no effect", "note")

    def leave_no_verdict(reason: str) -> None:
        write_outputs(args.out, gate_files(stopped(reason, rules_of(args))), inputs)

    # However this run ends, an earlier "Passed" must not be taken for its result.
    leave_no_verdict("The check did not finish.")
    try:
        with interrupted_by_signals():
            verdict = check(args, inputs)
    except (InputError, CheckFailed) as error:
        leave_no_verdict(str(error))
        raise InputError(str(error)) from None  # Exit 1 would say that the tools got worse.
    return exit_code(verdict) if args.baseline else 0


if __name__ == "__main__":
    exit_with(main())
