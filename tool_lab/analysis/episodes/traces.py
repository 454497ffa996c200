"""Which writes an end state can vouch for. A letter that is sent leaves the files as they were."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from tool_lab.analysis.episodes.toolset import Toolset
from tool_lab.core.episodes import EndState, Episode
from tool_lab.core.tool_classes import is_closed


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
        if state.untraced_calls is None:  # Not recorded, so each call goes by its tool.
            return name not in self.traced and not self.would_show(name)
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
    traced: set[str] = set()
    for episode in episodes:
        if not (state := episode.end_state):
            continue
        traced.update(state.traced)
        if state.untraced_calls is None and episode.case:  # Then only the expected calls tell.
            expected = {tools.names[c.name] for c in episode.case.calls if c.name in tools.writes}
            traced.update(expected.difference(state.untraced))
    return Traces(tools, traced, {tools.tools[name].server for name in traced & tools.tools.keys()})
