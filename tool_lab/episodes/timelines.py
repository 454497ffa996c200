"""One episode as a report shows it: what was said and called, and what is at fault."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from typing import Any, NamedTuple

from tool_lab.core.episodes import Difference, EpisodeCase, Step, spans_for
from tool_lab.core.masking import masked
from tool_lab.core.types import Call
from tool_lab.episodes.judging import Judged
from tool_lab.episodes.matching import Toolset, fits
from tool_lab.episodes.results import FAILING, Fault
from tool_lab.episodes.sentences import as_json, difference_line, fault_itself, state_name
from tool_lab.pages.filtered_list import TextPool

SPEAKERS = {"user": "User", "assistant": "Agent"}
Side = Sequence[tuple[int, bool]]  # the number of each line's text, and whether it is marked


class Event(NamedTuple):
    """An entry of a timeline. Its texts are numbers in the page's pool."""

    style: str  # a class of timelines.css
    label: int
    text: int = 0
    result: int = 0
    expected_call: int = -1  # the number of the case's call that it stands for
    sides: tuple[Side, Side] | None = None  # what was expected, and what there is


def call_text(call: Call) -> str:
    loose = f" where {as_json(call.where)}" if call.where else ""
    return f"{call.name} {as_json(call.arguments)}{loose}"


def value_lines(arguments: Any, marked: Set[str]) -> Iterator[tuple[str, bool]]:
    """A line for each argument. One that holds a marked path is opened as far as that path.

    >>> list(value_lines({"to": "Ann", "sums": [1, 2]}, {"sums[1]"}))
    [('to: "Ann"', False), ('sums[0]: 1', False), ('sums[1]: 2', True)]
    """
    leading = {path[: step.start()] for path in marked for step in re.finditer(r"[.\[]", path)}

    def lines(value: Any, path: str) -> Iterator[tuple[str, bool]]:
        if isinstance(value, dict) and path in leading:
            for key, item in value.items():
                yield from lines(item, f"{path}.{key}")
        elif isinstance(value, list) and path in leading:
            for number, item in enumerate(value):
                yield from lines(item, f"{path}[{number}]")
        else:
            yield f"{path}: {as_json(value)}", path in leading or path in marked

    if isinstance(arguments, dict):
        for name, value in arguments.items():
            yield from lines(value, name)
    elif arguments is not None:
        yield as_json(arguments), bool(marked)


class Timelines:
    """Turns episodes into events, whose texts go into one pool."""

    def __init__(self, tools: Toolset, pool: TextPool) -> None:
        self.tools, self.pool = tools, pool

    def call_side(self, call: Call, fault: Fault, *, is_expected: bool) -> Side:
        mismatches = fault.get("mismatches", ())
        marked = {mismatch["argument"] for mismatch in mismatches}
        exact = call.arguments
        if call.where:
            exact = {key: value for key, value in exact.items() if key not in call.where}
        lines = [(call.name, fault["kind"] != "arguments"), *value_lines(exact, marked)]
        lines += [(f"{k} must fit {as_json(s)}", k in marked) for k, s in call.where.items()]
        if not is_expected:
            lines += [
                (f"{m['argument']} is missing", True) for m in mismatches if "is_missing" in m
            ]
        return [(self.pool.masked(line), is_marked) for line, is_marked in lines]

    def fault_event(self, case: EpisodeCase, faults: Sequence[Fault], step: Step | None) -> Event:
        """For all the faults of one call, or for one that has no call."""
        label, fault = self.pool.masked("; ".join(map(fault_itself, faults))), faults[0]
        wanted = fault.get("expected_call", -1)
        if wanted < 0 and step is None:
            return Event("fault", label)
        sides = (
            self.call_side(case.all_calls[wanted], fault, is_expected=True) if wanted >= 0 else [],
            self.call_side(step.call, fault, is_expected=False) if step else [],
        )
        if fault["kind"] == "order":  # That call was made, and has an event of its own.
            return Event("fault", label, expected_call=wanted)
        return Event("fault", label, 0, self.result_of(step) if step else 0, wanted, sides)

    def result_of(self, step: Step) -> int:
        return self.pool.masked(step.result.text or "(empty)" if step.result else "(no result)")

    def write_label(self, judged: Judged, step: Step) -> str:
        """For a write with no fault."""
        if step.is_refused:
            return "Write, refused"
        if judged.unjudged or not judged.case.judges_writes:
            return "Write, not judged"
        if (wanted := judged.partners.get(step.number)) is not None:
            expected, names = judged.case.all_calls[wanted], self.tools.names
            is_same_tool = names[expected.name] == names[step.call.name]
            if is_same_tool and fits(expected._replace(name=step.call.name), step.call):
                return "Write, as expected"
        return "Write, not as in the case, but the end state is right"

    def step_event(self, judged: Judged, step: Step) -> Event:
        if step.call.name in self.tools.writes:
            style = "write refused" if step.is_refused else "write"
            label = self.write_label(judged, step)
        else:
            style, label = "aside", "Look-up, refused" if step.is_refused else "Look-up"
        text, wanted = self.pool.masked(call_text(step.call)), judged.partners.get(step.number, -1)
        return Event(style, self.pool.as_is(label), text, self.result_of(step), wanted)

    def difference_event(self, difference: Difference, when: str) -> Event:
        expected, actual = (
            [] if text is None else masked(text or "(empty)").split("\n") for text in difference[1:]
        )
        shared = set(expected).intersection(actual)
        left, right = (
            [(self.pool.as_is(line), line not in shared) for line in lines]
            for lines in (expected, actual)
        )
        label = self.pool.masked(f"{when}: {difference_line(difference)}")
        return Event("fault", label, sides=(left, right))

    def state_events(self, judged: Judged) -> Iterator[Event]:
        if state := judged.episode.end_state:
            when = state_name(judged.differing_turn).capitalize()
            yield from (self.difference_event(part, when) for part in state.differences)
            if more := state.total - len(state.differences):
                yield Event("fault", self.pool.as_is(f"{more:,} more parts of the state differ."))

    def events(self, judged: Judged) -> Iterator[Event]:
        case, messages, pool = judged.case, judged.episode.messages, self.pool
        faults = [fault for fault in judged.faults if fault["kind"] in FAILING]
        of_calls: dict[int, list[Fault]] = {}
        of_turns: dict[int | None, list[Fault]] = {}
        for fault in faults:
            if "call" in fault:
                of_calls.setdefault(fault["call"], []).append(fault)
            else:
                of_turns.setdefault(fault.get("turn"), []).append(fault)
        # Where a phrase is at fault, the replies are the evidence, so they are shown whole.
        reply_style = "whole" if any("phrase" in fault for fault in faults) else "said"
        steps = iter(judged.steps)
        for turn, span in enumerate(spans_for(case, messages)):
            if case.then:
                yield Event("turn", pool.as_is(f"Turn {turn + 1}"))
            for role, text, calls, *_ in messages[span.start : span.stop]:
                if text and role in SPEAKERS:
                    style = "said" if role == "user" else reply_style
                    yield Event(style, pool.as_is(SPEAKERS[role]), pool.masked(text))
                for call in calls:
                    if role == "user":
                        yield Event("aside", pool.as_is("User calls"), pool.masked(call_text(call)))
                    elif (step := next(steps)).number in of_calls:
                        yield self.fault_event(case, of_calls[step.number], step)
                    else:
                        yield self.step_event(judged, step)
            yield from (self.fault_event(case, [fault], None) for fault in of_turns.get(turn, ()))
            if turn == (judged.differing_turn or 0):
                yield from self.state_events(judged)
        yield from (self.fault_event(case, [fault], None) for fault in of_turns.get(None, ()))
        if judged.unjudged:
            yield Event("unjudged", pool.as_is(f"Unjudged: {judged.unjudged}"))

    def demands(self, case: EpisodeCase) -> list[int]:
        """What a case asks for, a line each."""
        lines = []
        for number, turn in enumerate(case.turns, 1):
            writes = [c for c in turn.calls if c.name in self.tools.writes or c.is_required]
            asked = [
                *([f"Call {call_text(call)}" for call in writes] or ["Write nothing."]),
                *(["Make those calls in that order."] if turn.is_ordered else []),
                *(f"Say “{phrase}”." for phrase in turn.says),
                *(f"Never say “{phrase}”." for phrase in turn.never_says),
                *(f"Never try {glob}." for glob in turn.never),
            ]
            lines += [f"Turn {number}: {line}" if case.then else line for line in asked]
        return list(map(self.pool.masked, lines))
