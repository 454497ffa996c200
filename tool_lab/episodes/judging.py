"""One episode's verdict. Each turn is judged by itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cli import brief
from tool_lab.core.episodes import (
    EndState,
    Episode,
    EpisodeCase,
    PhraseFaults,
    Step,
    spans_for,
    steps_of,
)
from tool_lab.core.masking import masked
from tool_lab.core.types import Message
from tool_lab.core.wording import plural
from tool_lab.episodes.faults import (
    accepted,
    benchmarks_faults,
    call_faults,
    forbidden_calls,
    named_calls,
    order_faults,
    phrase_faults,
    refusal,
    user_faults,
    writes_among,
)
from tool_lab.episodes.matching import Calls, Toolset, fits, right_pairs
from tool_lab.episodes.results import FAILING, Fault
from tool_lab.episodes.traces import Traces, unseen_faults
from tool_lab.formats.patterns import UncheckableError
from tool_lab.formats.replies import replies_in


class Judged(NamedTuple):
    episode: Episode
    case: EpisodeCase
    steps: list[Step]
    partners: dict[int, int]  # the number of a call, and that of the expected one in its place
    unexpected: list[str]
    faults: Sequence[Fault] = ()
    detours: Sequence[str] = ()  # the tool of each unexpected write that the end state excuses
    unjudged: str = ""  # why it is neither passed nor failed

    @property
    def failed(self) -> bool:
        return any(fault["kind"] in FAILING for fault in self.faults)

    @property
    def differing_turn(self) -> int | None:
        """In a case with several turns, the first after which the state differs."""
        differing = (turn for turn, state in enumerate(self.episode.states) if state.total)
        return next(differing, None) if self.case.then else None

    @property
    def passed(self) -> bool:
        return not (self.unjudged or self.failed)


def unreadable_arguments(actual: Calls) -> str:
    """A log that cut a write's arguments off does not tell what the server got."""
    for call in actual.values():
        if isinstance(call.arguments, str) and call.arguments.lstrip().startswith(("{", "[")):
            return f"the arguments of a call of {call.name} are cut off, or are not valid JSON"
    return ""


class Turn(NamedTuple):
    """What one turn was to do, and what it did."""

    case: EpisodeCase
    expected: Calls  # all of them, by their numbers within the whole case
    steps: Sequence[Step]
    phrases: PhraseFaults
    state: EndState | None


def turns_of(episode: Episode, case: EpisodeCase, steps: Sequence[Step]) -> Iterator[Turn]:
    first_call, is_on_track = 0, True
    for number, (turn, span) in enumerate(zip(case.turns, spans_for(case, episode.messages))):
        if number < len(episode.phrases):
            phrases = episode.phrases[number]
        else:
            said = episode.messages[span.start : span.stop] if turn.says or turn.never_says else ()
            phrases = turn.phrase_faults(replies_in(said))
        # Once the state has gone wrong, it says nothing of what a later turn did.
        state = episode.states[number] if is_on_track and number < len(episode.states) else None
        own_steps = [step for step in steps if step.position in span] if case.then else steps
        yield Turn(turn, dict(enumerate(turn.calls, first_call)), own_steps, phrases, state)
        first_call += len(turn.calls)
        is_on_track = bool(state and not state.total)


class Findings:
    """All that the turns of one episode show."""

    def __init__(self, traces: Traces) -> None:
        self.traces, self.tools = traces, traces.tools
        self.partners: dict[int, int] = {}
        self.unexpected: list[str] = []
        self.detours: list[str] = []
        self.doubt = ""  # It leaves unjudged an episode with no fault.
        self.obstacle = ""  # And this leaves any unjudged.

    def write_faults(self, turn: Turn) -> list[Fault]:
        """An end state decides all that it can show, and the calls decide the rest."""
        tools, state = self.tools, turn.state
        expected = writes_among(turn.expected.items(), tools)
        actual = writes_among(accepted(turn.steps), tools)
        faults, partners = call_faults(expected, actual, f"the case {brief(turn.case.id)}")
        self.partners.update(partners)
        self.obstacle = self.obstacle or unreadable_arguments(actual)
        attempts = writes_among(((s.number, s.call) for s in turn.steps if s.is_refused), tools)
        self.unexpected += [fault["tool"] for fault in faults if "call" in fault]
        self.unexpected += [
            call.name
            for call in attempts.values()
            if not any(fits(e, call) for e in expected.values())
        ]
        kept = faults
        if not turn.case.judges_writes:
            kept = []
        elif state and not state.total:
            kept, doubt = unseen_faults(expected, actual, faults, state, self.traces)
            self.doubt = self.doubt or doubt
        elif state and not faults:
            return [{"kind": "state", "reason": "the calls fit, but the end state differs"}]
        at_fault = {fault.get("call") for fault in kept}
        self.detours += [f["tool"] for f in faults if "call" in f and f["call"] not in at_fault]
        return kept

    def demand_faults(self, turn: Turn, known: Sequence[Fault]) -> Iterator[Fault]:
        """Those of `required` and `ordered`, which no end state excuses."""
        judged = (
            (number, call)
            for number, call in turn.expected.items()
            if call.is_required or (turn.case.is_ordered and call.name in self.tools.writes)
        )
        if not (expected := named_calls(judged, self.tools)):
            return
        made = named_calls(accepted(turn.steps), self.tools)
        right = right_pairs(expected, made, f"the case {brief(turn.case.id)}")
        told = {fault.get("expected_call") for fault in known}
        for wanted, call in expected.items():
            if call.is_required and wanted not in right and wanted not in told:
                yield {"kind": "missed", "tool": call.name, "expected_call": wanted}
        if turn.case.is_ordered:
            yield from order_faults({n: call for n, call in expected.items() if n in right}, made)

    def turn_faults(self, turn: Turn) -> list[Fault]:
        faults = self.write_faults(turn)
        faults += [*self.demand_faults(turn, faults)]
        if turn.case.never:
            faults += forbidden_calls(turn.case, turn.steps, self.tools)
        return [*faults, *phrase_faults(turn.case, turn.phrases)]


def turns_doubt(episode: Episode, case: EpisodeCase) -> str:
    logged = len(spans_for(case, episode.messages))
    if logged == len(case.turns):
        return ""
    return f"the log has {plural(logged, 'turn')} of the user's, and its case {len(case.turns)}"


def never_doubt(episode: Episode, case: EpisodeCase, tools: Toolset) -> str:
    """In a run we know every tool, so a name that fits none is misspelt, or is beyond our sight."""
    globs = (glob for turn in case.turns for glob in turn.never if episode.states)
    unknown = tools.fitting_none(glob for glob in globs if "*" not in glob)
    return f"its `never` names {brief(unknown[0])}, which no server offers" if unknown else ""


def judge_episode(episode: Episode, case: EpisodeCase, traces: Traces) -> Judged:
    tools, found = traces.tools, Findings(traces)
    steps, user_steps = steps_of(episode.messages)
    faults: list[Fault] = []
    refusals: list[Fault] = []
    try:
        for number, turn in enumerate(turns_of(episode, case, steps)):
            own = found.turn_faults(turn)
            refused = [refusal(step, tools) for step in turn.steps if step.is_refused]
            for fault in (*own, *refused) if case.then else ():
                fault["turn"] = number
            faults += own
            refusals += refused
    except UncheckableError:
        found.obstacle = "a value is too large to be checked against its `where`"
    unclear = next((tools.doubts[s.call.name] for s in steps if s.call.name in tools.doubts), "")
    judged = Judged(episode, case, steps, found.partners, found.unexpected)
    if reason := episode.unjudged or episode.broken or found.obstacle or unclear:
        return judged._replace(unjudged=masked(reason))
    if case.judges_writes and (case.user_calls or user_steps):
        faults += user_faults(case, user_steps, tools)
    faults += benchmarks_faults(case, episode)
    if episode.unfinished:
        faults.append({"kind": "unfinished", "reason": masked(episode.unfinished)})
    doubt = found.doubt or turns_doubt(episode, case) or never_doubt(episode, case, tools)
    if unchecked := [kind for kind in case.assertions if kind not in episode.assertions]:
        doubt = f"its task has {' and '.join(unchecked)}, and the log lacks their results"
    if doubt and not faults:
        return judged._replace(unjudged=doubt)
    return judged._replace(faults=[*faults, *refusals], detours=found.detours)


def judged_idle(episode: Episode, case: EpisodeCase, traces: Traces) -> Judged:
    """The verdict on an agent that makes no call and says nothing."""
    states = [
        state._replace(differences=(), total=int(state.needs_change)) for state in episode.states
    ]
    silence = [Message("user"), Message("assistant")] * len(case.turns)
    return judge_episode(Episode(episode.id, episode.trial, silence, states=states), case, traces)
