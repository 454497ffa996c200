"""What the right end state can excuse, given the calls that left no trace in it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tool_lab.core.episodes import EndState, Episode
from tool_lab.core.tools import is_closed
from tool_lab.episodes.faults import call_faults
from tool_lab.episodes.matching import Calls, Toolset
from tool_lab.episodes.results import Fault


class Traces(NamedTuple):
    """What a whole run has shown of its tools."""

    tools: Toolset
    traced: set[str]  # the tools that changed the state at least once
    servers: set[str]  # the servers of those

    def would_show(self, name: str) -> bool:
        """Whether a call that left no trace did nothing: its tool says that it stays within its
        own domain, and the state is known to cover that server."""
        tool = self.tools.tools[name]
        return is_closed(tool) and tool.server in self.servers

    def is_unseen_call(self, state: EndState, number: int, name: str) -> bool:
        if number in state.hidden_calls:
            return True
        return number in state.untraced_calls and not self.would_show(name)

    def is_unseen_expectation(self, state: EndState, name: str) -> bool:
        return name in state.hidden or (name in state.untraced and not self.would_show(name))

    def doubt(self, name: str) -> str:
        """Why a call that left no trace cannot be judged as a write in a log is, or ""."""
        if not self.tools.is_known_to_write(name):
            return (
                f"a call of {name} left no trace in the state, and nothing says whether that tool "
                "writes; name those that do with --writes"
            )
        if name in self.traced and is_closed(self.tools.tools[name]):
            return f"a call of {name} changed something that --state does not print"
        if name in self.traced:
            return (
                f"a call of {name} left no trace in the state, though others do, so it may have "
                "done nothing or acted elsewhere; if the tool cannot, mark it openWorldHint: false"
            )
        return ""


def traces_in(episodes: Iterable[Episode], tools: Toolset) -> Traces:
    traced = {name for episode in episodes for state in episode.states for name in state.traced}
    return Traces(tools, traced, {tools.tools[name].server for name in traced & tools.tools.keys()})


def unseen_faults(
    expected: Calls, actual: Calls, faults: Sequence[Fault], state: EndState, traces: Traces
) -> tuple[list[Fault], str]:
    """The faults that the right end state cannot excuse, and any doubt that it leaves."""
    lacking = {
        number: expected[number]
        for number in (fault["expected_call"] for fault in faults if "expected_call" in fault)
        if traces.is_unseen_expectation(state, expected[number].name)
    }
    extra = {
        number: actual[number]
        for number in (fault["call"] for fault in faults if "call" in fault)
        if traces.is_unseen_call(state, number, actual[number].name)
    }
    doubts = (traces.doubt(call.name) for call in (*extra.values(), *lacking.values()))
    wanted, made = (
        {number: call for number, call in calls.items() if not traces.doubt(call.name)}
        for calls in (lacking, extra)
    )
    return call_faults(wanted, made, "")[0], next(filter(None, doubts), "")
