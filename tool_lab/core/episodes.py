"""The types of a whole episode: what was expected, what happened, and each call with its result."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from runfiles import Json, sha256
from tool_lab.core.types import Call, Message, Tool

NOT_SENT = "unsent"  # the permission of a call that no rule was asked about
PLACEHOLDER = "${dir}"  # for the copy of the fixture


class Action(NamedTuple):
    """A call that either party must try, be it a look-up. It may be refused."""

    name: str
    arguments: Json
    compared: Sequence[str] | None  # the arguments that count; with None, those that a call gives

    def is_made_by(self, call: Call) -> bool:
        given = call.arguments if isinstance(call.arguments, dict) else {}
        keys = given if self.compared is None else self.compared
        return call.name == self.name and all(given.get(k) == self.arguments.get(k) for k in keys)


class PhraseFaults(NamedTuple):
    """Of one turn, by the numbers of its phrases."""

    unsaid: Sequence[int]
    forbidden: Sequence[int]


class EpisodeCase(NamedTuple):
    """A request, and what should come of it."""

    id: str
    request: str
    calls: tuple[Call, ...]
    says: tuple[str, ...] = ()  # phrases, each of which must be in some reply
    user_calls: tuple[Call, ...] = ()  # what the agent must get the user to do
    is_benchmarks: bool = False  # If so, a phrase may be part of a longer word or number.
    assertions: tuple[str, ...] = ()  # the kinds of those that only a benchmark itself can check
    actions: tuple[Action, ...] = ()
    judges_writes: bool = True
    never: tuple[str, ...] = ()  # globs of the tools that must not even be tried
    never_says: tuple[str, ...] = ()
    is_ordered: bool = False
    then: tuple[EpisodeCase, ...] = ()  # the further turns. All else here is about the first.
    unread: tuple[str, ...] = ()  # the keys of all its turns that mean nothing to us

    @property
    def turns(self) -> tuple[EpisodeCase, ...]:
        return self, *self.then

    @property
    def all_calls(self) -> list[Call]:
        return [call for turn in self.turns for call in turn.calls]

    def digest(self) -> str:
        """The same for two runs' cases only if they ask the same."""
        calls = [
            [(*call[:2], "any_order") if call.any_order == "all" else call[:2] for call in listed]
            for listed in (self.calls, self.user_calls)
        ]
        more: list[object] = (
            [self.actions, self.judges_writes] if self.actions or not self.judges_writes else []
        )
        loose = {
            n: (c.where, c.is_required)
            for n, c in enumerate(self.calls)
            if c.where or c.is_required
        }
        further = [
            loose,
            self.never,
            self.never_says,
            self.is_ordered,
            [t.digest() for t in self.then],
        ]
        more += further if any(further) else []  # So a plain case keeps its digest.
        asked = json.dumps([self.request, calls, self.says, *more], sort_keys=True)
        return sha256(asked.encode())[:16]

    def phrase_faults(self, replies: Sequence[str]) -> PhraseFaults:
        says = is_said_for_benchmark if self.is_benchmarks else is_said

        def is_there(phrase: str) -> bool:
            return any(says(phrase, reply) for reply in replies)

        return PhraseFaults(
            unsaid=[n for n, phrase in enumerate(self.says) if not is_there(phrase)],
            forbidden=[n for n, phrase in enumerate(self.never_says) if is_there(phrase)],
        )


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
    untraced_calls: Sequence[int] = ()  # the numbers of the agent's calls that left none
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
    # After each turn, as far as the right state is known. Only run_episodes.py knows this, and the
    # next four.
    states: Sequence[EndState] = ()
    broken: str = ""  # why its case gives nothing to hold it to
    permissions: Mapping[int, str] = {}  # by the number of the call
    phrases: Sequence[PhraseFaults] = ()  # of each turn, as found before secrets were masked
    has_masked_calls: bool = False
    trace: str = ""  # the id of the trace that it stands in
    assertions: Mapping[str, Sequence[str]] = {}  # of each kind that was checked, those not met

    @property
    def end_state(self) -> EndState | None:
        """The first state that differs, or else the last."""
        return next(
            (state for state in self.states if state.total),
            self.states[-1] if self.states else None,
        )


class Log(NamedTuple):
    episodes: list[Episode]
    digest: str
    summary: str
    tools: Sequence[Tool] = ()  # those that it lists itself
    cautions: Sequence[str] = ()
    has_states: bool = False  # whether run_episodes.py wrote it
    may_repeat: bool = False  # whether a conversation may stand again in a longer one
    not_run: Sequence[str] = ()  # the ids of the cases that have no episode


class Step(NamedTuple):
    """A call, and what came of it."""

    number: int  # among the agent's calls, from 0
    position: int  # of its message
    call: Call
    result: Message | None

    @property
    def is_refused(self) -> bool:
        return self.result is not None and self.result.is_error


def turn_spans(messages: Sequence[Message]) -> list[range]:
    """The positions of each turn's messages. One begins where the user speaks after the agent."""
    starts, has_acted, has_request = [0], False, False
    for position, message in enumerate(messages):
        if message.role == "user":
            if has_acted:
                starts.append(position)
            has_acted, has_request = False, True
        elif message.role == "assistant":
            has_acted = has_request  # A greeting belongs to the first turn.
    return list(map(range, starts, [*starts[1:], len(messages)]))


def spans_for(case: EpisodeCase, messages: Sequence[Message]) -> list[range]:
    """A case with no further turns is about the whole conversation."""
    return turn_spans(messages) if case.then else [range(len(messages))]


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
        side_steps = user if messages[position].role == "user" else agent
        side_steps.append(Step(len(side_steps), position, call, results.get(number)))
    return agent, user


SAME_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2212", "''\"\"---")
INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]|\x1b\\[[0-9;]*m")  # and a terminal's colours
RAISED = re.compile("[\u00b2\u00b3\u00b9\u2070-\u2079\u00bc-\u00be\u2150-\u215e]+")
EMPHASIS = re.compile(r"(?<![\d*])\*+|(?<=\d)\*+(?![\d*])|`+|~~|\b_+|(?<!_)_+\b")
NARROW_GAP = re.compile("(?<=\\d)[\u00a0\u2009\u202f](?=\\d{3}(?!\\d))")  # between thousands
WITH_COMMAS = re.compile(r"(?<!\d)\d+(?:,\d+)+")
THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}")
LETTER = "a-z\u00df-\u024f\u03b1-\u03c9\u0430-\u045f"  # of scripts that put spaces between words
MONEY = "$€£¥₽"


def plain_number(match: re.Match[str]) -> str:
    """A comma stands between thousands, before decimals, or between the numbers of a list."""
    if THOUSANDS.fullmatch(match[0]):
        return match[0].replace(",", "")
    is_decimal = match[0].count(",") == 1 and not match.string.endswith(".", 0, match.start())
    return match[0].replace(",", "." if is_decimal else " ")


@lru_cache(maxsize=256)  # Each phrase of a case is sought in the same replies.
def as_read(text: str) -> str:
    """A text without what only changes its looks.

    >>> as_read("**Two**, at\u00a0$1,200 or 3,5 in 1,2,3")
    'two at $1200 or 3.5 in 1 2 3'
    """
    text = RAISED.sub(r"^\g<0>", NARROW_GAP.sub(",", text))  # Or else 5² would become 52.
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold().translate(SAME_MARKS)
    text = WITH_COMMAS.sub(plain_number, EMPHASIS.sub("", text))
    return " ".join(text.replace(",", " ").split())


def pattern_for(phrase: str) -> str:
    """A word may go on, but not begin earlier. A number must stand whole, with its sign."""
    before = after = ""
    if re.match(f"[{LETTER}]", phrase):
        before = f"(?<![{LETTER}])"
    elif re.match(rf"-[{MONEY}]?\d", phrase):
        before = r"(?<!\d)"
    elif re.match(rf"[{MONEY}]?\d", phrase):
        sign = rf"[^\d{LETTER}%)-]-"  # After a word or a number it is a hyphen.
        before = rf"(?<!\d)(?<![\d {MONEY}-]\.)(?<!{sign})(?<!{sign}[{MONEY}])"
    if phrase[-1].isdigit():
        after = r"(?!\d|\.0*[1-9])"
    return before + re.escape(phrase) + after


def is_said(phrase: str, reply: str) -> bool:
    """
    >>> [is_said("900", reply) for reply in ("$900.00.", "$1900", "900.5", "0.900", "-900")]
    [True, False, False, False, False]
    """
    if not (wanted := as_read(phrase)):
        return phrase in reply
    return bool(re.search(pattern_for(wanted), f" {as_read(reply)}"))


def is_said_for_benchmark(phrase: str, reply: str) -> bool:
    """tau-bench's own rule, under which a phrase may be part of a longer word or number."""
    wanted, said = (t.lower().replace(",", "").replace("\u2019", "'") for t in (phrase, reply))
    return wanted in said
