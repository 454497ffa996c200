"""lint.py on a large catalog, and how well its similar tools foretell a router's wrong picks."""

from __future__ import annotations

import json
from collections import Counter

from runfiles import ROOT
from study import NONE
from tool_lab.analysis.lint.similar import SIMILAR, similar_pairs
from tool_lab.benchmarks.data import large_catalog
from tool_lab.benchmarks.timing import Bench, Command, measure, race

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
