"""Time whole processes side by side with bm25s and rank_bm25, and print ratios of medians.

Run it with a Python that has both libraries. It needs os.wait4, so not Windows.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from runfiles import ROOT
from tool_lab.benchmarks.data import large_catalog, more_bfcl, more_requests, more_rows

Command = Sequence[object]
RIVALS, COMPARE, SCORE = (
    ROOT / "tool_lab" / name for name in ("benchmarks/rivals.py", "compare.py", "score_bfcl.py")
)
PARSE_ONLY = """
import json, sys
rows = [json.loads(line) for name in sys.argv[1:] for line in open(name, encoding="utf-8")]
"""
PARSE_AND_DROP = """
import json, sys
for name in sys.argv[1:]:
    for line in open(name, encoding="utf-8"):
        json.loads(line)
"""


class Bench(NamedTuple):
    data: Path
    work: Path
    runs: int

    @property
    def rudecide(self) -> Path:
        return self.data / "rudecide" / "skills_unseen_catalogs.jsonl"

    @property
    def metatool(self) -> tuple[Path, Path]:
        folder = self.data / "metatool"
        return folder / "all_clean_data.csv", folder / "plugin_des.json"


def measure(command: Command) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    errors = process.stderr.read().decode(errors="replace") if process.stderr else ""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    # reproduce.py exits 1, and says nothing here, on data that is not the article's.
    if process.returncode and (errors or Path(str(command[0])).name != "reproduce.py"):
        raise cli.InputError(f"{command[0]} failed: {errors[-300:]}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def race(title: str, ours: Command, others: dict[str, Command], runs: int) -> None:
    """The commands take turns, so that a change in the machine's load touches them all."""
    commands = {"": ours, **others}
    rounds = [[measure(command) for command in commands.values()] for _ in range(runs)]
    seconds = [statistics.median(time for time, _ in column) for column in zip(*rounds)]
    peaks = [max(peak for _, peak in column) for column in zip(*rounds)]
    print(f"{title}: {seconds[0]:.3f} s, {peaks[0]:.0f} MB")
    for name, taken, peak in zip(others, seconds[1:], peaks[1:]):
        ratios = f"time x{seconds[0] / taken:.2f}, memory x{peaks[0] / peak:.2f}"
        print(f"    {ratios} of {name} ({taken:.3f} s, {peak:.0f} MB)", flush=True)


def check_picks(ours: Path, *inputs: Path) -> None:
    command = [sys.executable, *map(str, [RIVALS, "agreement", ours, *inputs])]
    done = subprocess.run(command, capture_output=True, text=True)
    print(f"    picks against bm25s: {done.stdout.strip()}", flush=True)
    if done.returncode:
        raise cli.CheckFailed(f"the picks differ from those of bm25s {done.stderr[-300:]}")


def baselines(bench: Bench) -> None:
    for title, data in {
        "300 rows": bench.rudecide,
        "30,000 rows": more_rows(bench.rudecide, bench.work / "rows.jsonl", 100),
        "30,000 rows, no text twice": more_rows(
            bench.rudecide, bench.work / "new.jsonl", 100, True
        ),
    }.items():
        rivals: dict[str, Command] = {name: [RIVALS, name, data] for name in ("bm25s", "rank_bm25")}
        runs = bench.runs * (5 if data == bench.rudecide else 1)  # Short runs vary more.
        race(f"baselines.py, {title}", [ROOT / "baselines.py", data, bench.work], rivals, runs)
        check_picks(bench.work / "baselines.json", data)


def one_catalog(bench: Bench, title: str, requests: Path, catalog: Path) -> None:
    rival: dict[str, Command] = {"bm25s, picks only": [RIVALS, "bm25s", requests, catalog]}
    compare = [COMPARE, requests, "--catalog", catalog, "--out", bench.work]
    race(f"{title}, compare.py", [*compare, "--methods", "bm25_description"], rival, bench.runs)
    check_picks(bench.work / "comparison.json", requests, catalog)
    race(f"{title}, compare.py with all five controls", compare, rival, bench.runs)


def metatool(bench: Bench) -> None:
    ours, rival = ([RIVALS, library, *bench.metatool] for library in ("ours", "bm25s"))
    race("MetaTool, picks only", ours, {"bm25s": rival}, bench.runs)
    one_catalog(bench, "MetaTool", *bench.metatool)


def large(bench: Bench) -> None:
    one_catalog(bench, "10,000 tools", *large_catalog(bench.metatool[0], bench.work, 10_000))


def bfcl(bench: Bench) -> None:
    data = bench.data / "bfcl" / "data"
    for run in sorted((bench.data / "bfcl" / "results").iterdir()):
        files = [*data.rglob("*.json"), *run.rglob("*.json")]
        parsing: dict[str, Command] = {
            "parsing the files": ["-c", PARSE_ONLY, *files],
            "parsing and dropping each row": ["-c", PARSE_AND_DROP, *files],
        }
        command = [SCORE, data, run, "--out", bench.work]
        race(f"score_bfcl.py, {run.name}", command, parsing, 3 * bench.runs)


def every_script(bench: Bench, times: int) -> dict[str, Command]:
    work = bench.work / f"times-{times}"
    work.mkdir()
    rows = more_rows(bench.rudecide, work / "rows.jsonl", 100 * times)
    requests = more_requests(bench.metatool[0], work / "requests.csv", times)
    data = more_bfcl(bench.data / "bfcl" / "data", work / "bfcl", times)
    run = more_bfcl(min((bench.data / "bfcl" / "results").iterdir()), work / "replies", times)
    return {
        "baselines.py": [ROOT / "baselines.py", rows, work],
        "analyze_public.py": [ROOT / "analyze_public.py", work],
        "routing_ablation.py": [ROOT / "routing_ablation.py", rows, work],
        "analyze_errors.py": [ROOT / "analyze_errors.py", work],
        "reproduce.py": [ROOT / "reproduce.py", "--data", rows, "--out", work],
        "verify.py": [ROOT / "verify.py", work, "--data", rows],
        "compare.py": [COMPARE, requests, "--catalog", bench.metatool[1], "--out", work],
        "score_bfcl.py": [SCORE, data, run, "--out", work],
    }


def scaling(bench: Bench) -> None:
    tenth, whole = every_script(bench, 1), every_script(bench, 10)
    for name, command in whole.items():
        race(f"{name}, ten times the rows", command, {"a tenth of them": tenth[name]}, bench.runs)


PARTS = {part.__name__: part for part in (baselines, metatool, bfcl, large, scaling)}


@cli.command
def main(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, help="see docs/development.md")
    parser.add_argument("--only", action="append", choices=list(PARTS), help="repeatable")
    parser.add_argument("--runs", type=int, default=5, help="for each median (default: 5)")
    args = parser.parse_args(argv)
    if args.runs < 1:
        raise cli.InputError("--runs: give 1 or more")
    for name in args.only or PARTS:
        with tempfile.TemporaryDirectory() as work:
            PARTS[name](Bench(args.data, Path(work), args.runs))
    return 0


if __name__ == "__main__":
    sys.exit(main())
