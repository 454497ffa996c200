"""A failed episode as a timeline, with what was expected beside what happened."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tool_lab.analysis.episodes.faults import Judged
from tool_lab.analysis.episodes.results import FAILING, Fault
from tool_lab.core.episodes import Step
from tool_lab.core.types import Call
from tool_lab.core.wording import cut
from tool_lab.reports.episodes.differences import difference_line
from tool_lab.reports.episodes.sentences import as_json, fault_text
from tool_lab.reports.page import escape, note, tag

SPEAKERS = {"user": "User", "assistant": "Agent"}
MOST_TEXT, MOST_RESULT, MOST_ARGUMENTS = 400, 120, 1500


def call_text(call: Call) -> str:
    return f"{call.name} {cut(as_json(call.arguments), MOST_ARGUMENTS)}"


def sides(expected: str, actual: str, remark: str, is_fault: bool) -> str:
    cells = "".join(tag("code", text) if text else "<i>nothing</i>" for text in (expected, actual))
    return f'<li class="sides{" fault" * is_fault}">{tag("b", remark)}{cells}</li>'


def step_html(one: Judged, step: Step, fault: Fault | None, is_write: bool) -> str:
    made = call_text(step.call)
    if is_write and not step.is_refused:
        wanted = one.partners.get(step.number)
        expected = "" if wanted is None else call_text(one.case.calls[wanted])
        remark = fault_text(fault) if fault else "no fault"
        return sides(expected, made, remark, fault is not None)
    result = cut(step.result.text, MOST_RESULT) if step.result else "(no result)"
    label = "Refused" if step.is_refused else "Look-up"
    return f'<li class="aside"><b>{label}</b> {escape(f"{cut(made, MOST_TEXT)} → {result}")}</li>'


def events(one: Judged, writes: set[str]) -> Iterator[str]:
    faults = {fault["call"]: fault for fault in one.faults if "call" in fault}
    steps = iter(one.steps)
    for role, text, calls, *_ in one.episode.messages:
        if text and role in SPEAKERS:
            yield f"<li><b>{SPEAKERS[role]}</b> {escape(cut(text, MOST_TEXT))}</li>"
        for call in calls:
            if role == "user":
                yield f'<li class="aside"><b>User calls</b> {escape(call_text(call))}</li>'
            else:
                step = next(steps)
                yield step_html(one, step, faults.get(step.number), call.name in writes)


def closing(one: Judged) -> Iterator[str]:
    """The faults that belong to no call, and the end state."""
    for fault in (fault for fault in one.faults if "call" not in fault):
        if "expected_call" in fault:
            yield sides(call_text(one.case.calls[fault["expected_call"]]), "", "missed", True)
        else:
            yield f'<li class="fault">{tag("b", fault_text(fault))}</li>'
    if state := one.episode.end_state:
        for difference in state.differences:
            expected, actual = ("" if t is None else t or "(empty)" for t in difference[1:])
            yield sides(expected, actual, f"End state: {difference_line(difference)}", True)
        if more := state.total - len(state.differences):
            yield f"<li>{more:,} more parts of the end state differ.</li>"


def data_list(names: Sequence[str]) -> str:
    return escape(as_json(list(dict.fromkeys(names))))


def timeline(run: str, one: Judged, writes: set[str]) -> str:
    failing = [fault for fault in one.faults if fault["kind"] in FAILING]
    kinds = [fault["kind"] for fault in failing]
    tools = [fault["tool"] for fault in failing if "tool" in fault]
    causes = dict.fromkeys(f"{fault['kind']} {fault.get('tool', '')}".strip() for fault in failing)
    title = f"{run} · {one.episode.id} · trial {one.episode.trial}"
    disputed = note("The log's own reward passes this episode.") * bool(one.episode.logged_pass)
    return "".join(
        [
            f'<details class="episode" data-run="{data_list([run])}"',
            f' data-kind="{data_list(kinds)}" data-tool="{data_list(tools)}">',
            f"<summary>{tag('b', title)} {escape(cut(', '.join(causes), MOST_TEXT))}</summary>",
            note(f"Case: {cut(one.case.request, MOST_ARGUMENTS)}") * bool(one.case.request),
            disputed,
            '<ol class="timeline">',
            *events(one, writes),
            *closing(one),
            "</ol></details>",
        ]
    )
