"""Whole processes timed side by side, and larger inputs for them, grown from the real ones."""

from __future__ import annotations

import csv
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cli
from runfiles import ROOT

Command = Sequence[object]
COMPARE, SCORE, ROUTE, ASSEMBLE, CHECK = (
    ROOT / "tool_lab" / f"{name}.py"
    for name in ("compare", "score_bfcl", "route", "assemble", "check")
)


class Bench(NamedTuple):
    data: Path
    work: Path
    runs: int
    server: Sequence[str] = ()  # the URL and the model for embeddings

    @property
    def rudecide(self) -> Path:
        return self.data / "rudecide" / "skills_unseen_catalogs.jsonl"

    @property
    def metatool(self) -> tuple[Path, Path]:
        folder = self.data / "metatool"
        return folder / "all_clean_data.csv", folder / "plugin_des.json"

    def compare(self, requests: Path, catalog: Path, *flags: object) -> Command:
        return [COMPARE, requests, "--catalog", catalog, *flags, "--out", self.work]


def measure(command: Command) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, command)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        cwd=ROOT,
    )
    errors = process.stderr.read().decode(errors="replace") if process.stderr else ""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    # reproduce.py exits 1, and says nothing here, on data that is not the article's.
    if process.returncode and (errors or Path(str(command[0])).name != "reproduce.py"):
        raise cli.InputError(f"{command[0]} failed: {errors[-300:]}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def race(title: str, ours: Command, others: dict[str, Command], runs: int) -> None:
    """Prints time and memory ratios. The commands take turns, so a change in load touches all."""
    commands = {"": ours, **others}
    rounds = [[measure(command) for command in commands.values()] for _ in range(runs)]
    seconds = [statistics.median(time for time, _ in column) for column in zip(*rounds)]
    peaks = [max(peak for _, peak in column) for column in zip(*rounds)]
    print(f"{title}: {seconds[0]:.3f} s, {peaks[0]:.0f} MB")
    for name, taken, peak in zip(others, seconds[1:], peaks[1:]):
        ratios = f"time x{seconds[0] / taken:.2f}, memory x{peaks[0] / peak:.2f}"
        print(f"    {ratios} of {name} ({taken:.3f} s, {peak:.0f} MB)", flush=True)


def output_of(command: Command) -> str:
    done = subprocess.run(
        [sys.executable, *map(str, command)], capture_output=True, text=True, cwd=ROOT
    )
    if done.returncode:
        raise cli.CheckFailed(f"{done.stdout.strip()} {done.stderr[-300:]}")
    return done.stdout.strip()


def more_rows(source: Path, target: Path, times: int, *, distinct: bool = False) -> Path:
    """RuDecide's rows again, under new ids. With `distinct`, no description stands twice."""
    lines = source.read_bytes().splitlines()
    with target.open("w", encoding="utf-8") as file:
        for number in range(times * len(lines)):
            row = json.loads(lines[number % len(lines)])
            row["id"] += f"-{number}"
            row["state"] += f" r{number}"
            if distinct:
                options = row["question"]["criteria"]
                options.update({name: f"{text} d{number}" for name, text in options.items()})
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
    return target


def read_requests(source: Path) -> list[list[str]]:
    with source.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def write_csv(target: Path, header: list[str], rows: Iterable[Sequence[object]]) -> Path:
    with target.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(chain([header], rows))
    return target


def more_requests(source: Path, target: Path, times: int) -> Path:
    requests = read_requests(source)
    rows = ([f"{request} r{copy}", tool] for copy in range(times) for request, tool in requests)
    return write_csv(target, ["query", "tool"], rows)


def large_catalog(source: Path, folder: Path, size: int) -> tuple[Path, Path]:
    """Requests and a catalog, whose descriptions are requests too, to be like real text."""
    rng = random.Random(0)
    texts = [request for request, _ in rng.sample(read_requests(source), 2 * size)]
    catalog, requests = folder / "large.json", folder / "large.csv"
    catalog.write_text(json.dumps({f"tool_{n}": text for n, text in enumerate(texts[:size])}))
    rows = ([text, f"tool_{n}" if n % 5 else "none"] for n, text in enumerate(texts[size:]))
    return write_csv(requests, ["query", "tool"], rows), catalog


def more_bfcl(source: Path, target: Path, times: int) -> Path:
    """A BFCL data folder or run, with each row again under new ids."""
    for path in source.rglob("*.json"):
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with copy.open("w", encoding="utf-8") as file:
            for number in range(times):
                for row in map(json.loads, path.read_bytes().splitlines()):
                    file.write(json.dumps({**row, "id": f"{row['id']}-{number}"}) + "\n")
    return target


def systems_for(source: Path, folder: Path, size: int, systems: int) -> list[Path]:
    """Requests, and then each system's picks with confidences. The systems are nearly equal."""
    rng, requests = random.Random(0), read_requests(source)
    tools = sorted({tool for _, tool in requests})
    answers = [requests[n % len(requests)][1] if n % 4 else "none" for n in range(size)]
    folder.mkdir()
    rows = ([n, f"{requests[n % len(requests)][0]} r{n}", a] for n, a in enumerate(answers))
    files = [write_csv(folder / "rows.csv", ["id", "query", "tool"], rows)]
    for number in range(systems):
        picks = [answer if rng.random() < 0.7 else rng.choice(tools) for answer in answers]
        scores = (
            f"{rng.random() * 0.7 + (0.3 if p == a else 0):.3f}" for p, a in zip(picks, answers)
        )
        header, path = ["id", "prediction", "confidence"], folder / f"system{number}.csv"
        files.append(write_csv(path, header, zip(range(size), picks, scores)))
    return files
