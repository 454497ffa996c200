"""The conversations in a trace.

Each span of a model repeats all that came before it. So a span is dropped once a later one holds
it, and memory follows the conversations and not the file.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cli import InputError
from runfiles import Json
from tool_lab.core.episodes import steps_of
from tool_lab.core.tool_names import endings
from tool_lab.core.types import Call, Message
from tool_lab.core.wording import cut
from tool_lab.formats.failures import has_failed
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import result_text
from tool_lab.formats.replies import ending_fault
from tool_lab.readers.conversations.kinds import ModelCall, Span, SpanFormat, ToolRun
from tool_lab.readers.conversations.reader import Conversation, messages_of_list, signature
from tool_lab.readers.conversations.registry import formats_of

NOT_LOGGED = "{..."  # arguments that leave a write unjudged, as any that are cut off do
MOST_OPEN = 16  # So many agents of one trace may be under way at once.
TOOL_NAME = re.compile(r"(?:^|\.)tool(?:_?[Cc]all)?[._]name$")


class Step(NamedTuple):
    """A model's call, which stands for all the earlier ones that it holds."""

    where: str
    first_start: str
    start: str
    call: ModelCall
    error: str

    @property
    def said(self) -> Sequence[Json]:
        """Its request without the system text, which may change from call to call."""
        sent = self.call.sent
        return sent[1:] if sent[0].get("role") == "system" else sent

    def holds(self, earlier: Step) -> bool:
        before, now = earlier.said, self.said
        if (len(before), earlier.start) > (len(now), self.start) or now[: len(before)] != before:
            return False
        made = self.calls_in(earlier.call.received)
        return not made or made == self.calls_in(now[len(before) :])[: len(made)]

    def calls_in(self, items: Sequence[Json]) -> list[tuple[str, object]]:
        replies = [item for item in items if item.get("role") != "tool"]
        return [call[:2] for m in messages_of_list(replies, self.where) for call in m.calls]


class Trace:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.runs: list[tuple[str, ToolRun, str]] = []  # each with its start and its error

    def add(self, step: Step) -> None:
        for position in reversed(range(max(0, len(self.steps) - MOST_OPEN), len(self.steps))):
            other = self.steps[position]
            if longer := (step if step.holds(other) else other if other.holds(step) else None):
                first_start = min(step.first_start, other.first_start)
                self.steps[position] = longer._replace(first_start=first_start)
                return
        self.steps.append(step)


class Thread(NamedTuple):
    """One agent's calls within a trace."""

    steps: list[Step]
    messages: list[Message]

    def add(self, step: Step, messages: Sequence[Message]) -> None:
        """Takes what is new in a step whose request was trimmed, rewritten or handed on."""
        known = Counter(map(signature, self.messages))
        for message in messages:
            key = signature(message)
            known[key] -= 1
            if known[key] < 0 and (message.role != "system" or not self.steps):
                self.messages.append(message)
        self.steps.append(step)


def threads_of(steps: Iterable[Step]) -> list[Thread]:
    """Steps belong together if they share a text of the user's, or a call."""
    threads: list[Thread] = []
    by_sign: dict[Hashable, Thread] = {}
    for step in sorted(steps, key=lambda step: step.start):
        messages = messages_of_list([*step.call.sent, *step.call.received], step.where)
        signs: list[Hashable] = [m.text for m in messages if m.role == "user"]
        signs += [(call.id, call.name) for m in messages for call in m.calls if call.id]
        signs += [("result", m.call_id) for m in messages if m.role == "tool" and m.call_id]
        thread = next((by_sign[sign] for sign in signs if sign in by_sign), None)
        if thread is None:
            threads.append(thread := Thread([], []))
        thread.add(step, messages)
        by_sign.update(dict.fromkeys(signs, thread))
        by_sign.update({("result", c.id): thread for m in messages for c in m.calls if c.id})
    return sorted(threads, key=lambda thread: min(step.first_start for step in thread.steps))


def before_the_reply(messages: list[Message], work: Sequence[Message]) -> None:
    has_reply = bool(messages) and messages[-1].role == "assistant" and not messages[-1].calls
    place = len(messages) - 1 if has_reply else len(messages)
    messages[place:place] = work


def outer_threads(threads: Sequence[Thread]) -> list[Thread]:
    """One that runs in the course of another is its subagent, whose calls count as that one's."""
    outer: list[Thread] = []
    for thread in threads:
        if outer and thread.steps[-1].start < outer[-1].steps[-1].start:
            work = (m for m in thread.messages if m.calls or m.unread or m.role == "tool")
            before_the_reply(
                outer[-1].messages, [m._replace(text="") if m.calls else m for m in work]
            )
        else:
            outer.append(thread)
    return outer


def add_runs(threads: Sequence[Thread], runs: Iterable[tuple[str, ToolRun, str]]) -> None:
    """A tool's span tells whether its call failed, and may show one that no model's span does."""
    waiting: dict[str, list[tuple[list[Message], Call, Message | None]]] = {}
    for _, messages in threads:
        for step in steps_of(messages)[0]:
            waiting.setdefault(step.call.name, []).append((messages, step.call, step.result))
    errors: set[int] = set()
    added: list[tuple[list[Message], list[Message]]] = []
    for _, run, error in sorted(runs, key=lambda timed: timed[0]):
        # A server's span has the tool's own name, where the model saw a prefix before it.
        names = (name for name in waiting if run.name in endings(name))
        name = run.name if run.name in waiting else next(names, run.name)
        arguments, calls = cell_value(run.arguments), waiting.get(name, [])
        fitting = [c for c in calls if c[1].id == run.call_id != ""]
        fitting = fitting or [c for c in calls if c[1].arguments == arguments] or calls
        text = error or result_text(run.result)
        result = Message("tool", text, is_error=bool(error) or has_failed(text))
        if fitting:
            calls.remove(found := fitting[0])
            messages, call, logged = found
            if logged is None:
                added.append((messages, [result._replace(call_id=call.id)]))
            elif error:
                errors.add(id(logged))
        elif name not in waiting:  # Two tracers may each write a span for one call.
            made = Message(
                "assistant",
                calls=(Call(name, NOT_LOGGED if arguments is None else arguments, run.call_id),),
            )
            added.append((threads[-1].messages, [made, result._replace(call_id=run.call_id)]))
    for _, messages in threads:
        messages[:] = [m._replace(is_error=True) if id(m) in errors else m for m in messages]
    for messages, work in added:
        before_the_reply(messages, work)


def failure_of(step: Step) -> str:
    if step.error:
        return cut(f"error: {step.error}", 200)
    if not step.call.received:
        return "the model's span has no output"
    return ending_fault(step.call.ending) if step.call.ending else ""


def conversations_of(key: str, trace: Trace) -> Iterator[Conversation]:
    threads = outer_threads(threads_of(trace.steps))
    add_runs(threads, trace.runs)
    for number, (steps, messages) in enumerate(threads, 1):
        offered = next((step.call.tools for step in steps if step.call.tools), None)
        yield Conversation(
            where=steps[-1].where,
            fields={"id": key if number == 1 else f"{key}:{number}"},
            messages=messages,
            failure=failure_of(steps[-1]),
            tools=cell_value(offered),
            has_response=True,
            trace=key,
        )


def content_of(span: Span, formats: Sequence[SpanFormat]) -> ModelCall | ToolRun | None:
    """A span may have the attributes of several libraries, and the messages of only one."""
    remedies = []
    for known in formats:
        content = known.read(span)
        if isinstance(content, ToolRun) or (content and content.sent):
            return content
        if content:
            remedies.append(known.remedy)
    if remedies:
        raise InputError(
            f"{span.where}: the span of a model has no messages; {', or '.join(remedies)}, and "
            "trace the run again"
        )
    # A library that we do not know may still show that a tool ran.
    names = (str(value) for key, value in span.attributes.items() if TOOL_NAME.search(key))
    return next(map(ToolRun, names), None)


def trace_conversations(spans: Iterable[Span], where: str) -> list[Conversation]:
    traces: dict[str, Trace] = {}
    formats = formats_of(SpanFormat)
    for span in spans:
        if content := content_of(span, formats):
            trace = traces.get(span.trace) or traces.setdefault(span.trace, Trace())
            if isinstance(content, ToolRun):
                trace.runs.append((span.start, content, span.error))
            else:
                trace.add(Step(span.where, span.start, span.start, content, span.error))
    conversations: list[Conversation] = []
    for key in list(traces):
        if (trace := traces.pop(key)).steps:
            conversations += conversations_of(key, trace)
    if not conversations:
        raise InputError(
            f"{where}: no span of a model is in it; docs/inputs.md lists the tracing libraries "
            "that are read"
        )
    return conversations
