"""The stages, the controls, the scorer and lint.py, against rivals and on ten times the rows."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

from runfiles import ROOT
from study import NONE
from tool_lab.benchmarks.timing import (
    COMPARE,
    SCORE,
    Bench,
    Command,
    large_catalog,
    measure,
    more_bfcl,
    more_requests,
    more_rows,
    output_of,
    race,
    systems_for,
)
from tool_lab.linting.checks import SIMILAR, similar_pairs

RIVALS = ("-m", "tool_lab.benchmarks.rivals")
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


def check_picks(ours: Path, *inputs: Path) -> None:
    print(
        f"    picks against bm25s: {output_of([*RIVALS, 'agreement', ours, *inputs])}", flush=True
    )


def baselines(bench: Bench) -> None:
    for title, data in {
        "300 rows": bench.rudecide,
        "30,000 rows": more_rows(bench.rudecide, bench.work / "rows.jsonl", 100),
        "30,000 rows, no text twice": more_rows(
            bench.rudecide, bench.work / "new.jsonl", 100, distinct=True
        ),
    }.items():
        rivals: dict[str, Command] = {
            name: [*RIVALS, name, data] for name in ("bm25s", "rank_bm25")
        }
        runs = bench.runs * (5 if data == bench.rudecide else 1)  # Short runs vary more.
        race(f"baselines.py, {title}", [ROOT / "baselines.py", data, bench.work], rivals, runs)
        check_picks(bench.work / "baselines.json", data)


def one_catalog(bench: Bench, title: str, requests: Path, catalog: Path) -> None:
    rival: dict[str, Command] = {"bm25s, picks only": [*RIVALS, "bm25s", requests, catalog]}
    compare = bench.compare(requests, catalog)
    race(f"{title}, compare.py", [*compare, "--methods", "bm25_description"], rival, bench.runs)
    check_picks(bench.work / "comparison.json", requests, catalog)
    race(f"{title}, compare.py with all five controls", compare, rival, bench.runs)


def metatool(bench: Bench) -> None:
    ours, rival = ([*RIVALS, library, *bench.metatool] for library in ("ours", "bm25s"))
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


def growth(bench: Bench) -> None:
    def compare(rows: int, systems: int) -> Command:
        folder = bench.work / f"{rows}-{systems}"
        data, *files = systems_for(bench.metatool[0], folder, rows, systems)
        flags = [word for path in files for word in ("--predictions", path)]
        flags += ["--cost", "spurious=5,missed=1,wrong=5", "--methods", "always_none"]
        return bench.compare(data, bench.metatool[1], *flags)

    many, tenth = compare(200_000, 2), compare(20_000, 2)
    race("compare.py, two systems on 200,000 rows", many, {"20,000": tenth}, bench.runs)
    many, tenth = compare(5000, 60), compare(5000, 6)
    race("compare.py, 60 systems on 5,000 rows", many, {"6": tenth}, bench.runs)


LOOSELY_SIMILAR = 0.25
LINT = ROOT / "tool_lab" / "lint.py"


def confused_pairs(bench: Bench, method: str) -> Counter[frozenset[str]]:
    measure(bench.compare(*bench.metatool, "--methods", method))
    rows = json.loads((bench.work / "comparison.json").read_bytes())["rows"]
    pairs = (frozenset([row["answer"], row["predictions"][method]]) for row in rows)
    return Counter(pair for pair in pairs if len(pair) == 2 and NONE not in pair)


def with_a_rule_each(bench: Bench, count: int) -> Command:
    """lint.py on so many tools. Half the rules name a tool, and half have a wildcard."""
    tools = [{"name": f"tool_{n}", "description": f"word{n}"} for n in range(count)]
    rules = [f"mcp__s__tool_{n}" if n % 2 else f"mcp__s__tool_{n}*" for n in range(count)]
    catalog, settings = (bench.work / f"{name}-{count}.json" for name in ("tools", "rules"))
    catalog.write_text(json.dumps({"tools": tools}))
    settings.write_text(
        json.dumps({"permissions": {"allow": rules[::3], "deny": rules[1::3], "ask": rules[2::3]}})
    )
    return [LINT, "--catalog", f"s={catalog}", "--permissions", settings, "--out", bench.work]


def rules(bench: Bench) -> None:
    many, few = with_a_rule_each(bench, 10_000), with_a_rule_each(bench, 1_000)
    race("lint.py, 10,000 tools with a rule each", many, {"a tenth of them": few}, bench.runs)


def lint(bench: Bench) -> None:
    requests, catalog = large_catalog(bench.metatool[0], bench.work, 10_000)
    ours = [LINT, requests, "--catalog", catalog, "--out", bench.work]
    race(
        "lint.py, 10,000 tools", ours, {"compare.py": bench.compare(requests, catalog)}, bench.runs
    )
    descriptions = json.loads(bench.metatool[1].read_bytes())
    possible = len(descriptions) * (len(descriptions) - 1) // 2
    for method in ("subword", "learned"):
        confused = confused_pairs(bench, method)
        worst = {pair for pair, _ in confused.most_common(possible // 100)}
        for least in (SIMILAR, LOOSELY_SIMILAR):
            named = {frozenset(pair[:2]) for pair in similar_pairs(descriptions, least)}
            share = sum(confused[pair] for pair in named) / sum(confused.values())
            print(
                f"{method}, cosine from {least}: {len(named)} of {possible:,} pairs, "
                f"{len(named & worst)} among the most confused 1%, with {share:.1%} of wrong picks"
            )
