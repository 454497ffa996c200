"""report.html for episodes, with their faults first and then each task."""

from __future__ import annotations

from pathlib import Path

from tool_lab.core.wording import p_value, plural
from tool_lab.episodes.printout import calls_line, kinds_table, runs_table, tools_table
from tool_lab.episodes.results import EpisodeScores, Run
from tool_lab.episodes.sentences import (
    TERMS,
    agents,
    failing_kinds,
    judged_count,
    method_lines,
    opening_lines,
    permission_lines,
    unjudged_lines,
)
from tool_lab.episodes.study import Study
from tool_lab.episodes.task_list import task_list
from tool_lab.pages.charts import bar, textures
from tool_lab.pages.filtered_list import filter_address, filter_link
from tool_lab.pages.frame import fold, glossary, note, page, panel, section, table, tag

MOST_ROWS = 200


def pass_rates(scores: EpisodeScores) -> str:
    bars = []
    for name, run in scores["runs"].items():
        if total := judged_count(run):
            figure = f"{run['passed']:,}/{total:,}"
            bars.append(
                bar(name, figure, {"correct": run["passed"] / total}, interval=run["interval"])
            )
    rows = [["pair", "tasks", "better", "worse", "difference", "p", "clear"]]
    rows += [
        [
            f"{pair['other']} against {pair['base']}",
            *(f"{count:,}" for count in (pair["tasks"], pair["better"], pair["worse"])),
            f"{pair['difference']:+.1%}",
            p_value(pair["sign_flip_p"]),
            "yes" if pair["is_clear"] else "no",
        ]
        for pair in scores["pairs"]
    ]
    return section(
        "Episodes passed",
        *bars,
        note("The whiskers are 95% intervals, with the task as the unit."),
        table(runs_table(scores)),
        fold("Each pair of runs, task by task", table(rows)),
        *map(note, method_lines(scores)),
    )


def run_faults(name: str, run: Run, among: dict[str, str]) -> list[str]:
    """One run's faults. Each count leads to its episodes, `among` those that these filters fit."""
    tools = set(run["by_tool"])

    def of_kind(kind: str, column: str = "episodes") -> str:
        return filter_address(**among, kind=kind) if column in ("count", "episodes") else ""

    def of_tool(tool: str, kind: str) -> str:
        return filter_address(**among, kind=kind, tool=tool) if tool in tools else ""

    bars = [
        bar(
            kind,
            f"{count:,}",
            {"wrong": count / run["failed"]},
            interval=None,
            height=10,
            address=of_kind(kind),
        )
        for kind, count in failing_kinds(run).items()
    ]
    failed = f"Of {plural(run['failed'], 'failed episode')}, those with each fault"
    return [
        '<div class="panels">',
        panel(failed, "".join(bars)) if bars else "",
        panel("Faults by kind", table(kinds_table(name, run), address=of_kind)),
        "</div>",
        table(tools_table(run, MOST_ROWS), address=of_tool) if tools else "",
        note(f"{calls_line(name, run)} A refused call fails nothing by itself."),
    ]


def faults(scores: EpisodeScores) -> str:
    parts, runs = [], agents(scores)
    for name, run in runs.items():
        among = {"run": name} if len(runs) > 1 else {}
        parts += [tag("h3", name) if among else "", *run_faults(name, run, among)]
    return section("Faults by kind and tool", *parts, fold("What the terms mean", glossary(TERMS)))


def unjudged_episodes(scores: EpisodeScores) -> str:
    parts = []
    for name, run in agents(scores).items():
        if lines := unjudged_lines(run["rows"], MOST_ROWS):
            parts += [tag("h3", name), *(tag("p", line) for line in lines)]
    if not parts:
        return ""
    listed = filter_link("List them.", verdict="unjudged")
    return section("Unjudged episodes", f"<p>These count in no rate. {listed}</p>", *parts)


def permissions(scores: EpisodeScores) -> str:
    lines = list(permission_lines(scores))
    rows = [
        [
            name,
            let_through["id"],
            str(let_through["trial"]),
            let_through["tool"],
            let_through["kind"],
        ]
        for name, run in agents(scores).items()
        for let_through in run.get("let_through", ())
    ]
    listed = table([["run", "case", "trial", "tool", "fault"], *rows[:MOST_ROWS]])
    rest = note(f"episodes.json lists all {len(rows):,}.") if len(rows) > MOST_ROWS else ""
    details = fold("The erroneous writes that go through unasked", listed, rest) if rows else ""
    return section("Permissions", *(tag("p", line) for line in lines), details) if lines else ""


def report(study: Study) -> bytes:
    scores = study.scores
    parts = [textures(), faults(scores), unjudged_episodes(scores), pass_rates(scores)]
    parts += [permissions(scores), task_list(study)]
    answer = "\n".join(" ".join(line.split("\n")) for line in opening_lines(scores))
    assets = Path(__file__).with_name("timelines")
    return page("Tool or none: episodes", answer, parts, scores, assets=assets)
