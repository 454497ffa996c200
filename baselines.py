"""Stage 1: pick the first option, always none, and by BM25 on descriptions."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

import bm25
import cli
import runfiles
import study
from runfiles import Json
from study import NONE

PARAMETERS = {
    "k1": bm25.K1,
    "b": bm25.B,
    "idf": "ln(1 + (N - n + 0.5) / (n + 0.5))",
    "words": r"\w+ after NFC and lower-casing",
    "repeated_query_word": "counts once",
    "none_is_scored": True,
    "score_decimals": bm25.DECIMALS,
    "tie": "earliest option",
    "all_scores_zero": NONE,
}


def baselines(dataset: study.Dataset) -> Json:
    rows, distinct = [], set()
    for row in dataset:
        pick = study.bm25_pick(row.request, row.options, with_names=False)
        rows.append(picked(row.id, row.answer, study.first_pick(row.options), pick))
        distinct.add(fingerprint(row))
    repeats = len(rows) - len(distinct)
    return output(rows, dataset.task, dataset.digest, dataset.rows_in_file, repeats)


def picked(row_id: str, answer: str, first: str, by_description: str) -> Json:
    picks = {"first": first, "always_none": NONE, study.DESCRIPTION: by_description}
    return {"id": row_id, "answer": answer, "predictions": picks}


def fingerprint(row: study.Row) -> bytes:
    """Equal for rows that differ in their id alone, so repeats are found with no text kept."""
    texts = [normalize("NFC", row.request), row.answer, *row.options]
    texts += map(composed, row.options.values())
    return hashlib.sha256("\0".join(texts).encode("utf-16-le", "surrogatepass")).digest()


@lru_cache(maxsize=4096)  # Rows draw their options from a few catalogs.
def composed(description: str) -> str:
    return normalize("NFC", description)


def output(rows: list[Json], task: str, digest: str, rows_in_file: int, repeats: int) -> Json:
    return {
        "format": runfiles.FORMAT,
        "stage": "baselines",
        "inputs": {"dataset": digest},
        "parameters": {"task": task, **PARAMETERS},
        "data": {
            "rows_in_file": rows_in_file,
            "rows_used": len(rows),
            "none_rows": sum(row["answer"] == NONE for row in rows),
            "exact_repeats": repeats,
        },
        "rows": rows,
    }


@cli.command
def main(argv: Sequence[str] | None) -> int:
    parser = runfiles.writer_parser(__doc__, "DATA RUN [--task NAME]", "examples/tasks.jsonl run")
    parser.add_argument("data", metavar="DATA", type=Path, help="JSON Lines in RuDecide's format")
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder for baselines.json")
    parser.add_argument(
        "--task",
        metavar="NAME",
        default=study.TASK,
        help="the task whose rows are read (default: %(default)s)",
    )
    args = parser.parse_args(argv)
    result = baselines(study.Dataset(args.data, args.task))
    runfiles.save(args.run, result, args.force)
    print(cli.table([(fact.replace("_", " "), count) for fact, count in result["data"].items()]))
    print("\n" + study.outcome_table(study.tally(result["rows"], study.BASELINES)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
