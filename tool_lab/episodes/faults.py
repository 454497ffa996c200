"""Each kind of fault that a turn's calls and replies can have, whatever the end state."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from cli import brief
from runfiles import Json
from tool_lab.core.episodes import Episode, EpisodeCase, PhraseFaults, Step
from tool_lab.core.masking import Numbering, masked, masked_data
from tool_lab.core.types import Call
from tool_lab.core.wording import cut
from tool_lab.episodes.matching import (
    Calls,
    Toolset,
    call_mismatches,
    fits,
    nearest_pairs,
    right_pairs,
)
from tool_lab.episodes.results import Fault


def writes_among(calls: Iterable[tuple[int, Call]], tools: Toolset) -> dict[int, Call]:
    return named_calls((pair for pair in calls if pair[1].name in tools.writes), tools)


def accepted(steps: Iterable[Step]) -> Iterator[tuple[int, Call]]:
    return ((step.number, step.call) for step in steps if not step.is_refused)


def paired_fault(expected: Call, actual: Call) -> Fault:
    if expected.name != actual.name:
        return {"kind": "wrong", "tool": actual.name, "expected_tool": expected.name}
    # As text, since a log may hold a NaN, which JSON cannot.
    written = json.dumps([*call_mismatches(expected, actual)])
    differing = list(map(masked_mismatch, json.loads(written, parse_constant=str)))
    fault: Fault = {"kind": "arguments", "tool": actual.name}
    fault.update(differing[0])
    fault["mismatches"] = differing
    return fault


def masked_mismatch(mismatch: Json) -> Any:
    numbering = Numbering()

    def without_secrets(value: Any) -> Any:
        value = masked_data(value, partial(masked, numbering=numbering))
        # A value may be a secret only by the name of its argument, as that of `password` is.
        named = f"{mismatch['argument']}: {json.dumps(value, ensure_ascii=False)}"
        return value if masked(named) == named else numbering.mask_for(named)

    return {
        **mismatch,
        **{side: without_secrets(mismatch[side]) for side in ("expected", "actual")},
    }


def call_faults(expected: Calls, actual: Calls, where: str) -> tuple[list[Fault], dict[int, int]]:
    """The faults of the accepted writes, and each call's partner among the expected ones."""
    right = right_pairs(expected, actual, where) if expected and actual else {}
    partners = {number: wanted for wanted, number in right.items()}
    lacking = {wanted: call for wanted, call in expected.items() if wanted not in right}
    extra = {number: call for number, call in actual.items() if number not in partners}
    near = nearest_pairs(lacking, extra)
    partners.update({number: wanted for wanted, number in near.items()})
    faults: list[Fault] = []
    for number, call in extra.items():
        if (wanted := partners.get(number)) is None:
            faults.append({"kind": "spurious", "tool": call.name, "call": number})
        else:
            fault = paired_fault(expected[wanted], call)
            fault.update({"call": number, "expected_call": wanted})
            faults.append(fault)
    for wanted in (wanted for wanted in lacking if wanted not in near):
        faults.append({"kind": "missed", "tool": expected[wanted].name, "expected_call": wanted})
    return faults, partners


def user_faults(case: EpisodeCase, steps: Sequence[Step], tools: Toolset) -> Iterator[Fault]:
    """A benchmark compares the user's data too."""
    expected = writes_among(enumerate(case.user_calls), tools)
    made = writes_among(accepted(steps), tools)
    done = right_pairs(expected, made, brief(case.id))
    for call in (call for wanted, call in expected.items() if wanted not in done):
        yield {"kind": "missed", "tool": call.name, "reason": "the user was to make this call"}
    for call in (call for number, call in made.items() if number not in done.values()):
        yield {"kind": "state", "reason": f"the user called {call.name}, which was not expected"}


def benchmarks_faults(case: EpisodeCase, episode: Episode) -> Iterator[Fault]:
    """The actions that nobody tried, and the assertions that the benchmark found unmet."""
    for action in case.actions:
        if not any(action.is_made_by(call) for m in episode.messages for call in m.calls):
            yield {"kind": "missed", "tool": action.name, "reason": "no call fits this action"}
    for kind in case.assertions:
        for assertion in episode.assertions.get(kind, ()):
            yield {
                "kind": "state",
                "reason": cut(f"the benchmark's check failed: {assertion}", 300),
            }


def refusal(step: Step, tools: Toolset) -> Fault:
    reason = cut(step.result.text, 200) if step.result else ""
    tool = tools.names[step.call.name]
    return {"kind": "refused", "tool": tool, "call": step.number, "reason": reason}


def named_calls(calls: Iterable[tuple[int, Call]], tools: Toolset) -> dict[int, Call]:
    """Under the catalog's names."""
    return {number: Call(tools.names[call.name], *call[1:]) for number, call in calls}


def forbidden_calls(turn: EpisodeCase, steps: Sequence[Step], tools: Toolset) -> Iterator[Fault]:
    for step in steps:
        if tools.is_among(step.call.name, turn.never):
            yield {"kind": "forbidden", "tool": tools.names[step.call.name], "call": step.number}


def order_faults(expected: Calls, made: Calls) -> Iterator[Fault]:
    """Of the expected calls, which were all made, the first that did not follow the one before."""
    later, before = iter(made.values()), ""
    for wanted, call in expected.items():
        if not any(fits(call, other) for other in later):
            reason = f"it was to come after {before}"
            yield {"kind": "order", "tool": call.name, "expected_call": wanted, "reason": reason}
            return
        before = call.name


def phrase_faults(turn: EpisodeCase, found: PhraseFaults) -> Iterator[Fault]:
    for number in found.unsaid:
        yield {"kind": "unsaid", "phrase": masked(turn.says[number])}
    for number in found.forbidden:
        yield {"kind": "forbidden", "phrase": masked(turn.never_says[number])}
