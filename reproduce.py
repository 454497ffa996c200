"""Set our figures beside the article's, and exit 1 on any difference."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

import cli
import runfiles
import study
from analyze_errors import analyze_errors, changes
from analyze_public import analyze_public
from baselines import baselines
from routing_ablation import routing_ablation
from runfiles import Json, StageFile, load

# CapyAgent, SR-2026-04, edition 2.1. Used for the printed comparison and for nothing else.
PUBLISHED = {
    "first": (26, 59, 28, 187),
    "always_none": (66, 0, 234, 0),
    "bm25_description": (99, 34, 49, 118),
    "bm25_name_description": (111, 36, 46, 107),
}
PUBLISHED_PAIRED = {"both_correct": 96, "fixed": 15, "broken": 3, "both_wrong": 186}

DATA_URL = (
    "https://raw.githubusercontent.com/smolnikov-k/rudecide/"
    "10713af21eb5772be20ee8a6ab8263d49c1171ac/data/track_b_applied.jsonl"
)
DATA_SHA256 = "a9638dd72945ea1aeb23cff5ca5fd8af30c7586430563c7f066a9de1232f1482"
MAX_DOWNLOAD = 64 * 2**20


def download(url: str, digest: str, target: Path, timeout: float = 60) -> Path:
    import http.client  # Imported here, so that no other command loads any network code.
    import urllib.request

    remedy = "get the file another way and pass it with --data"
    try:
        with urllib.request.urlopen(url, timeout=timeout) as reply:
            data = reply.read(MAX_DOWNLOAD)
    except (OSError, http.client.HTTPException) as error:
        raise cli.InputError(f"{url}: the download failed ({error}); {remedy}") from None
    if runfiles.sha256(data) != digest:
        raise cli.CheckFailed(f"{url}: SHA-256 {runfiles.sha256(data)}, not {digest}; {remedy}")
    runfiles.write_files({target: [data]})
    return target


def run_stages(data: Path, run: Path, force: bool = False) -> StageFile:
    """All four files are replaced, or none is. Returns stage 3, which has every pick."""
    study.check_rereadable(data)
    dataset = study.Dataset(data, task_lines_only=True)
    contents = [baselines(dataset)]  # Bad data stops here, before any folder is made.
    stages: list[Callable[[StageFile], Json]]
    stages = [analyze_public, partial(routing_ablation, dataset), analyze_errors]
    written: list[StageFile] = []

    def pieces(path: Path) -> Iterator[bytes]:
        """One stage's bytes. The next stage then runs, so no whole file is held in memory."""
        content, digest = contents.pop(), hashlib.sha256()
        for piece in runfiles.json_bytes(content):
            digest.update(piece)
            yield piece
        if stages:
            written[:] = [StageFile(path, content, digest.hexdigest())]
            contents.append(stages.pop(0)(written[0]))

    paths = [run / name for name in runfiles.FILES.values()]
    runfiles.write_files({path: pieces(path) for path in paths}, force)
    return written[0]


def recount(ablation: StageFile) -> Json:
    rows = study.stored_rows(ablation, study.METHODS)
    return {"methods": study.tally(rows, study.METHODS), "paired": changes(rows)["paired"]}


def matches_article(tables: Json) -> bool:
    """Print each count beside the published one."""
    agree = []

    def beside(ours: int, published: int) -> str:
        agree.append(ours == published)
        return f"{ours} {'=' if ours == published else '!='} {published}"

    lines = [["ours = published", *study.OUTCOMES, "accuracy"]]
    for method, published in PUBLISHED.items():
        ours = tables["methods"][method].values()
        shares = [f"{first / (first + sum(rest)):.1%}" for first, *rest in (ours, published)]
        sign = " = " if shares[0] == shares[1] else " != "
        lines.append([method, *map(beside, ours, published), sign.join(shares)])
    print(cli.table(lines))
    print(f"\nRow by row, from {study.DESCRIPTION} to {study.NAMES}:")
    print(cli.table([(k, beside(tables["paired"][k], n)) for k, n in PUBLISHED_PAIRED.items()]))
    print(f"\n{sum(agree)} of {len(agree)} counts match the article.")
    return all(agree)


def matches_shipped(ours: StageFile, shipped: StageFile, tables: Json | None = None) -> bool:
    """Print, each by itself, whether the data, the picks and the tables are the shipped run's."""
    digests = [stage.content["inputs"]["dataset"] for stage in (ours, shipped)]
    pairs = zip_longest(*(study.stored_rows(stage, study.METHODS) for stage in (ours, shipped)))
    changed = [
        (new or old)["id"]
        for new, old in pairs
        if not (new and old and all(new[key] == old[key] for key in ("id", "predictions")))
    ]
    differences = {
        "data": digests[0] != digests[1] and "SHA-256 {}, not {}".format(*digests),
        "picks": changed and f"{len(changed)} rows, first {cli.brief(changed[0])}",
        "tables": (tables or recount(ours)) != recount(shipped) and "see the counts above",
    }
    print(f"\nAgainst the shipped run, {runfiles.SHIPPED.name}:")
    for name, difference in differences.items():
        print(f"  {name + ':':8}" + (f"DIFFER ({difference})" if difference else "match"))
    return not any(differences.values())


@cli.command
def main(argv: Sequence[str] | None) -> int:
    usage, example = (
        "[--data FILE | --download] [--out RUN]",
        "--data track_b_applied.jsonl --out run",
    )
    parser = runfiles.writer_parser(__doc__, usage, "", example)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--data", metavar="FILE", type=Path, help="recompute from RuDecide's track B"
    )
    source.add_argument("--download", action="store_true", help="download that file into RUN first")
    parser.add_argument("--out", metavar="RUN", type=Path, help="the run's folder (default: run)")
    args = parser.parse_args(argv)
    shipped = load(runfiles.SHIPPED, "routing_ablation")
    if not (args.data or args.download):
        if args.out:
            raise cli.InputError("--out needs --data FILE or --download: a recount writes nothing")
        matched = matches_article(recount(shipped))
        print("The shipped picks were recounted, not recomputed. To recompute them, run either:")
        command = cli.typed("reproduce")
        print(f"  {command} {example}")
        print(f"  {command} --download --out run  # not yet tried against the real address")
        return 0 if matched else 1
    run = args.out or Path("run")
    data = args.data or download(DATA_URL, DATA_SHA256, run / "track_b_applied.jsonl")
    ours = run_stages(data, run, args.force)
    tables = recount(ours)
    checks = [matches_article(tables), matches_shipped(ours, shipped, tables)]
    print(f"The picks were recomputed. All four stages are in {cli.printable(str(run))}.")
    return 0 if all(checks) else 1


if __name__ == "__main__":
    sys.exit(main())
