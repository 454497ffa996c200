"""The types of a whole episode: what was expected, what happened, and each call with its result."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from runfiles import sha256
from tool_lab.core.phrases import is_said, is_said_for_benchmark
from tool_lab.core.types import Call, Message, Tool

NOT_SENT = "unsent"  # the permission of a call that no rule was asked about
PLACEHOLDER = "${dir}"  # for the copy of the fixture


class EpisodeCase(NamedTuple):
    """A request, and what should come of it."""

    id: str
    request: str
    calls: tuple[Call, ...]
    says: tuple[str, ...] = ()  # phrases, each of which must be in some reply
    user_calls: tuple[Call, ...] = ()  # what the agent must get the user to do
    is_benchmarks: bool = False  # If so, a phrase may be part of a longer word or number.
    unjudged: tuple[str, ...] = ()  # a benchmark's further criteria, which a log cannot show

    def digest(self) -> str:
        """The same for two runs' cases only if they ask the same."""
        calls = [
            [(*call[:2], "any_order") if call.any_order == "all" else call[:2] for call in listed]
            for listed in (self.calls, self.user_calls)
        ]
        asked = json.dumps([self.request, calls, self.says], sort_keys=True)
        return sha256(asked.encode())[:16]

    def unsaid_in(self, replies: Sequence[str]) -> list[int]:
        """The numbers of the phrases that are in no reply."""
        says = is_said_for_benchmark if self.is_benchmarks else is_said
        return [
            number
            for number, phrase in enumerate(self.says)
            if not any(says(phrase, reply) for reply in replies)
        ]


class Difference(NamedTuple):
    """One part of an end state that is not as expected. None stands for a part that is absent."""

    part: str
    expected: str | None
    actual: str | None


class EndState(NamedTuple):
    differences: Sequence[Difference]  # the first few
    total: int
    needs_change: bool  # whether the expected calls leave another state than doing nothing does
    untraced: Sequence[str] = ()  # the tools of the expected calls that left no trace in it
    traced: Sequence[str] = ()  # the tools that were seen to change it
    untraced_calls: Sequence[int] | None = ()  # the numbers of the agent's calls that left none
    # Of `untraced` and `untraced_calls`, those that changed a file which the state leaves out.
    hidden: Sequence[str] = ()
    hidden_calls: Sequence[int] = ()


class Episode(NamedTuple):
    id: str
    trial: int
    messages: Sequence[Message]
    unfinished: str = ""  # why the agent did not bring it to an end
    case: EpisodeCase | None = None
    logged_pass: bool | None = None  # the log's own verdict, which never decides ours
    unjudged: str = ""  # why the messages do not show what the agent would have done
    end_state: EndState | None = None  # This and the rest are known only to run_episodes.py.
    broken: str = ""  # why its case gives nothing to hold it to
    permissions: Mapping[int, str] = {}  # by the number of the call
    unsaid: Sequence[int] | None = None  # as found before secrets were masked
    has_masked_calls: bool = False


class Log(NamedTuple):
    episodes: list[Episode]
    digest: str
    summary: str
    tools: Sequence[Tool] = ()  # those that it lists itself
    cautions: Sequence[str] = ()
    has_states: bool = False  # whether run_episodes.py wrote it


class Step(NamedTuple):
    """A call, and what came of it."""

    number: int  # among the agent's calls, from 0
    position: int  # of its message
    call: Call
    result: Message | None

    @property
    def is_refused(self) -> bool:
        return self.result is not None and self.result.is_error


def steps_of(messages: Sequence[Message]) -> tuple[list[Step], list[Step]]:
    """The agent's calls and the user's, each with its result.

    Ids repeat in real logs, so a result goes to the nearest message before it that still waits
    for one with its id, or else to the first call of the latest message that still waits at all.
    """
    made: list[tuple[int, Call]] = []
    results: dict[int, Message] = {}
    waiting: dict[str, list[int]] = {}  # by id, with the next to be answered last
    latest: list[int] = []
    for position, message in enumerate(messages):
        if message.calls:
            latest = list(range(len(made) + len(message.calls) - 1, len(made) - 1, -1))
            made += [(position, call) for call in message.calls]
            for number in latest:
                waiting.setdefault(made[number][1].id, []).append(number)
        elif message.role == "tool":
            for queue in (waiting.get(message.call_id, []) if message.call_id else [], latest):
                while queue and queue[-1] in results:
                    queue.pop()
                if queue:
                    results[queue.pop()] = message
                    break
    agent: list[Step] = []
    user: list[Step] = []
    for number, (position, call) in enumerate(made):
        own = user if messages[position].role == "user" else agent
        own.append(Step(len(own), position, call, results.get(number)))
    return agent, user
