"""Stage 4: set the two BM25 variants side by side, row by row."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import cli
import runfiles
import study
from runfiles import Json, StageFile
from study import DESCRIPTION, NAMES, OUTCOMES

PAIRED = {  # (correct on descriptions, correct with names)
    (True, True): "both_correct",
    (False, True): "fixed",
    (True, False): "broken",
    (False, False): "both_wrong",
}


def analyze_errors(ablation: StageFile) -> Json:
    rows = study.stored_rows(ablation, study.METHODS)
    remedy = f"run `{cli.typed('routing_ablation')}` again"
    for row in rows:
        if row.get("outcomes") != study.judged(row, row["predictions"])["outcomes"]:
            raise cli.CheckFailed(
                f"{ablation.path}: the outcomes of row {cli.brief(row['id'])} do not follow from "
                f"its picks and its answer; {remedy}"
            )
    counts = study.tally(rows, study.METHODS)
    for method in study.METHODS:
        if study.stored(ablation, "methods", method, dict) != counts[method]:
            raise cli.CheckFailed(
                f"{ablation.path}: methods.{method} does not follow from the rows, which give "
                f"{counts[method]}; {remedy}"
            )
    return {**runfiles.header("analyze_errors", ablation), "methods": counts, **changes(rows)}


def changes(rows: Sequence[Json]) -> Json:
    """What adding the names did, from the picks and the answers alone."""
    ids: dict[str, list[str]] = {cell: [] for cell in PAIRED.values()}
    transitions = {before: dict.fromkeys(OUTCOMES, 0) for before in OUTCOMES}
    for row in rows:
        before = study.outcome(row["predictions"][DESCRIPTION], row["answer"])
        after = study.outcome(row["predictions"][NAMES], row["answer"])
        ids[PAIRED[before == "correct", after == "correct"]].append(row["id"])
        transitions[before][after] += 1
    return {
        "compared": {"base": DESCRIPTION, "other": NAMES},
        "paired": {cell: len(found) for cell, found in ids.items()},
        "transitions": transitions,
        "fixed_ids": ids["fixed"],
        "broken_ids": ids["broken"],
    }


def print_tables(result: Json) -> None:
    print(study.outcome_table(result["methods"]))
    print(f"\nRow by row, from {DESCRIPTION} to {NAMES}:")
    print(cli.table(list(result["paired"].items())) + "\n")
    turns = [[before, *after.values()] for before, after in result["transitions"].items()]
    print(cli.table([["from \\ to", *OUTCOMES], *turns]))
    for cell in ("fixed", "broken"):
        ids = result[f"{cell}_ids"]
        rest = [f"and {len(ids) - 20} more in the file"] if len(ids) > 20 else []
        print(f"\n{cell} ({len(ids)}):", *map(cli.printable, ids[:20]), *rest, sep="\n  ")


@cli.command
def main(argv: Sequence[str] | None) -> int:
    parser = runfiles.writer_parser(__doc__, "RUN [OUT.json]", "./2026-11-01 error-analysis.json")
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder of stages 1 to 3")
    parser.add_argument(
        "out",
        metavar="OUT.json",
        type=Path,
        nargs="?",
        help="the file to write (default: RUN/error-analysis.json)",
    )
    args = parser.parse_args(argv)
    *earlier, default = (args.run / name for name in runfiles.FILES.values())
    out = args.out or default
    if out.exists() and any(path.exists() and path.samefile(out) for path in earlier):
        raise cli.InputError(f"{out}: an earlier stage wrote this file; name another output")
    result = analyze_errors(runfiles.load(args.run, "routing_ablation"))
    runfiles.write_files({out: runfiles.json_bytes(result)}, args.force)
    print_tables(result)
    return 0


if __name__ == "__main__":
    sys.exit(main())
