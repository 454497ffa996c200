"""report.html for episodes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tool_lab.analysis.episodes.faults import Judged
from tool_lab.analysis.episodes.results import FAILING, EpisodeScores
from tool_lab.analysis.episodes.scores import Study
from tool_lab.clients.forks import side_by_side
from tool_lab.core.wording import p_value
from tool_lab.reports import svg
from tool_lab.reports.episodes.sentences import (
    TERMS,
    agents,
    judged_count,
    method_lines,
    opening_lines,
    permission_lines,
    unjudged_lines,
)
from tool_lab.reports.episodes.tables import calls_line, kinds_table, runs_table, tools_table
from tool_lab.reports.episodes.timelines import timeline
from tool_lab.reports.error_list import fair_sample, menu
from tool_lab.reports.page import fold, glossary, link, note, page, panel, section, table, tag

MOST_TIMELINES, MOST_ROWS = 2000, 200
FILLS = {"missed": "missed", "spurious": "spurious", "wrong": "wrong", "arguments": "wrong"}


def pass_rates(scores: EpisodeScores) -> str:
    bars = []
    for name, run in scores["runs"].items():
        if total := judged_count(run):
            figure = f"{run['passed']:,}/{total:,}"
            bars.append(svg.bar(name, figure, {"correct": run["passed"] / total}, run["interval"]))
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


def faults(scores: EpisodeScores) -> str:
    parts = []
    for name, run in agents(scores).items():
        counts = {kind: run["by_kind"][kind]["episodes"] for kind in FAILING}
        bars = [
            svg.bar(
                kind, f"{n:,}", {FILLS.get(kind, "unanswered"): n / judged_count(run)}, None, (), 10
            )
            for kind, n in counts.items()
            if n
        ]
        parts += [
            tag("h3", name),
            tag("p", calls_line(name, run)),
            '<div class="panels">',
            panel("Episodes with each fault", "".join(bars) or note("None failed.")),
            panel("Faults by kind", table(kinds_table(name, run))),
            "</div>",
            table(tools_table(run, MOST_ROWS)) * bool(run["by_tool"]),
        ]
    return section("Faults by kind and tool", *parts, glossary(TERMS))


def unjudged_episodes(scores: EpisodeScores) -> str:
    parts = []
    for name, run in agents(scores).items():
        if lines := unjudged_lines(run["rows"], MOST_ROWS):
            parts += [tag("h3", name), *(tag("p", line) for line in lines)]
    if not parts:
        return ""
    return section("Unjudged episodes", note("These count in no rate."), *parts)


def permissions(scores: EpisodeScores) -> str:
    lines = list(permission_lines(scores))
    rows = [
        [name, one["id"], str(one["trial"]), one["tool"], one["kind"]]
        for name, run in agents(scores).items()
        for one in run.get("let_through", ())
    ]
    listed = table([["run", "case", "trial", "tool", "fault"], *rows[:MOST_ROWS]])
    rest = note(f"episodes.json lists all {len(rows):,}.") * (len(rows) > MOST_ROWS)
    details = fold("The erroneous writes that go through unasked", listed, rest) * bool(rows)
    return section("Permissions", *(tag("p", line) for line in lines), details) if lines else ""


def failed_episodes(study: Study) -> str:
    failed = {name: [one for one in own if one.failed] for name, own in study.episodes.items()}
    kept = fair_sample(failed, MOST_TIMELINES)
    total, held = (sum(map(len, runs.values())) for runs in (failed, kept))
    if not total:
        return ""
    scope = (
        f"All {total:,} are here" if held == total else f"An even sample of the {total:,} is here"
    )
    shown, half = [(name, one) for name, own in kept.items() for one in own], held // 2

    def drawn(part: Sequence[tuple[str, Judged]]) -> str:
        return "\n".join([timeline(name, one, study.tools.writes) for name, one in part])

    return section(
        "The failed episodes",
        f'<p class="note">{scope}, with long texts cut short. Each write has the expected call on',
        f"its left. {link('episodes.json', 'episodes.json')} has every fault.</p>",
        f'<div id="filters">{menu("run", "Run")}{menu("kind", "Fault")}{menu("tool", "Tool")}',
        '<label>Words or id<input id="text" type="search" autocomplete="off"></label></div>',
        '<p id="count" role="status"></p>',
        *side_by_side(partial(drawn, shown[:half]), partial(drawn, shown[half:]), held > 400),
    )


def report(study: Study) -> bytes:
    scores = study.scores
    parts = [svg.textures(), pass_rates(scores), unjudged_episodes(scores)]
    parts += [faults(scores), permissions(scores)]
    answer = "\n".join(" ".join(line.split("\n")) for line in opening_lines(scores))
    parts.append(failed_episodes(study))
    return page("Tool or none: episodes", answer, parts, scores, own="episodes/timelines")
