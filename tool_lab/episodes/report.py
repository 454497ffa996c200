"""report.html for episodes, with each failed one as a timeline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from pathlib import Path

from tool_lab.clients.forks import side_by_side
from tool_lab.core.episodes import Step
from tool_lab.core.types import Call
from tool_lab.core.wording import cut, p_value
from tool_lab.episodes.judging import Judged
from tool_lab.episodes.printout import calls_line, kinds_table, runs_table, tools_table
from tool_lab.episodes.results import FAILING, EpisodeScores, Fault
from tool_lab.episodes.sentences import (
    TERMS,
    agents,
    as_json,
    difference_line,
    fault_text,
    judged_count,
    method_lines,
    opening_lines,
    permission_lines,
    unjudged_lines,
)
from tool_lab.episodes.study import Study
from tool_lab.pages.charts import bar, textures
from tool_lab.pages.error_list import fair_sample, menu
from tool_lab.pages.frame import fold, glossary, link, note, page, panel, section, table, tag

SPEAKERS = {"user": "User", "assistant": "Agent"}
MOST_TEXT, MOST_RESULT, MOST_ARGUMENTS = 400, 120, 1500


def call_text(call: Call) -> str:
    loose = f" where {as_json(call.where)}" if call.where else ""
    return f"{call.name} {cut(as_json(call.arguments) + loose, MOST_ARGUMENTS)}"


def sides(expected: str, actual: str, remark: str, *, is_fault: bool) -> str:
    cells = "".join(tag("code", text) if text else "<i>nothing</i>" for text in (expected, actual))
    style = "sides fault" if is_fault else "sides"
    return f'<li class="{style}">{tag("b", remark)}{cells}</li>'


def step_html(judged: Judged, step: Step, fault: Fault | None, *, is_write: bool) -> str:
    made = call_text(step.call)
    if (is_write and not step.is_refused) or (fault and fault["kind"] == "forbidden"):
        wanted = judged.partners.get(step.number)
        expected = "" if wanted is None else call_text(judged.case.all_calls[wanted])
        remark = fault_text(fault) if fault else "no fault"
        return sides(expected, made, remark, is_fault=fault is not None)
    result = cut(step.result.text, MOST_RESULT) if step.result else "(no result)"
    label = "Refused" if step.is_refused else "Look-up"
    return f'<li class="aside"><b>{label}</b> {escape(f"{cut(made, MOST_TEXT)} → {result}")}</li>'


def events(judged: Judged, writes: set[str]) -> Iterator[str]:
    faults = {fault["call"]: fault for fault in reversed(judged.faults) if "call" in fault}
    steps = iter(judged.steps)
    for role, text, calls, *_ in judged.episode.messages:
        if text and role in SPEAKERS:
            yield f"<li><b>{SPEAKERS[role]}</b> {escape(cut(text, MOST_TEXT))}</li>"
        for call in calls:
            if role == "user":
                yield f'<li class="aside"><b>User calls</b> {escape(call_text(call))}</li>'
            else:
                step = next(steps)
                yield step_html(judged, step, faults.get(step.number), is_write=call.name in writes)


def closing(judged: Judged) -> Iterator[str]:
    """The faults that belong to no call, and the end state."""
    for fault in (fault for fault in judged.faults if "call" not in fault):
        if fault["kind"] == "missed" and "expected_call" in fault:
            expected = call_text(judged.case.all_calls[fault["expected_call"]])
            yield sides(expected, "", fault_text(fault), is_fault=True)
        else:
            yield f'<li class="fault">{tag("b", fault_text(fault))}</li>'
    if state := judged.episode.end_state:
        for difference in state.differences:
            expected, actual = ("" if t is None else t or "(empty)" for t in difference[1:])
            yield sides(
                expected, actual, f"End state: {difference_line(difference)}", is_fault=True
            )
        if more := state.total - len(state.differences):
            yield f"<li>{more:,} more parts of the end state differ.</li>"


def data_list(names: Sequence[str]) -> str:
    return escape(as_json(list(dict.fromkeys(names))))


def timeline(run: str, judged: Judged, writes: set[str]) -> str:
    failing = [fault for fault in judged.faults if fault["kind"] in FAILING]
    kinds = [fault["kind"] for fault in failing]
    tools = [fault["tool"] for fault in failing if "tool" in fault]
    causes = dict.fromkeys(f"{fault['kind']} {fault.get('tool', '')}".strip() for fault in failing)
    title = f"{run} · {judged.episode.id} · trial {judged.episode.trial}"
    disputed = (
        note("The log's own reward passes this episode.") if judged.episode.logged_pass else ""
    )
    return "".join(
        [
            f'<details class="episode" data-run="{data_list([run])}"',
            f' data-kind="{data_list(kinds)}" data-tool="{data_list(tools)}">',
            f"<summary>{tag('b', title)} {escape(cut(', '.join(causes), MOST_TEXT))}</summary>",
            (
                note(f"Case: {cut(judged.case.request, MOST_ARGUMENTS)}")
                if judged.case.request
                else ""
            ),
            disputed,
            '<ol class="timeline">',
            *events(judged, writes),
            *closing(judged),
            "</ol></details>",
        ]
    )


MOST_TIMELINES, MOST_ROWS = 2000, 200
FILLS = {"missed": "missed", "spurious": "spurious", "wrong": "wrong", "arguments": "wrong"}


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


def faults(scores: EpisodeScores) -> str:
    parts = []
    for name, run in agents(scores).items():
        counts = {kind: run["by_kind"][kind]["episodes"] for kind in FAILING}
        bars = [
            bar(
                kind,
                f"{n:,}",
                {FILLS.get(kind, "unanswered"): n / judged_count(run)},
                interval=None,
                details=(),
                height=10,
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
            (table(tools_table(run, MOST_ROWS)) if run["by_tool"] else ""),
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


def failed_episodes(study: Study) -> str:
    failed = {
        name: [judged for judged in run if judged.failed] for name, run in study.episodes.items()
    }
    kept = fair_sample(failed, MOST_TIMELINES)
    total, held = (sum(map(len, runs.values())) for runs in (failed, kept))
    if not total:
        return ""
    scope = (
        f"All {total:,} are here" if held == total else f"An even sample of the {total:,} is here"
    )
    shown, half = [(name, judged) for name, run in kept.items() for judged in run], held // 2

    def drawn(part: Sequence[tuple[str, Judged]]) -> str:
        return "\n".join([timeline(name, judged, study.tools.writes) for name, judged in part])

    return section(
        "The failed episodes",
        f'<p class="note">{scope}, with long texts cut short. Each write has the expected call on',
        f"its left. {link('episodes.json', 'episodes.json')} has every fault.</p>",
        f'<div id="filters">{menu("run", "Run")}{menu("kind", "Fault")}{menu("tool", "Tool")}',
        '<label>Words or id<input id="text" type="search" autocomplete="off"></label></div>',
        '<p id="count" role="status"></p>',
        *side_by_side(partial(drawn, shown[:half]), partial(drawn, shown[half:]), pays=held > 400),
    )


def report(study: Study) -> bytes:
    scores = study.scores
    parts = [textures(), pass_rates(scores), unjudged_episodes(scores)]
    parts += [faults(scores), permissions(scores)]
    answer = "\n".join(" ".join(line.split("\n")) for line in opening_lines(scores))
    parts.append(failed_episodes(study))
    return page(
        "Tool or none: episodes",
        answer,
        parts,
        scores,
        assets=Path(__file__).with_name("timelines"),
    )
