"""A chat model as a router: it calls a tool natively, or it chooses a name under a schema."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cli import brief
from study import NONE
from tool_lab.core.model import Pick, Router, Task, unanswered
from tool_lab.core.values import at
from tool_lab.routers.completions import (
    Chat,
    call_tools,
    fill_schema,
    strict_object,
    value_probability,
)
from tool_lab.routers.server import Failed

# A seal records this number. Raise it with any change to what the model is sent.
PROMPT_VERSION = 1
CHOOSE = (
    "Choose the one tool that the user's request needs, or none if it needs none of them. "
    'Reply with JSON: {"tool": NAME}.\n\nTools:\n'
)


def by_native_call(chat: Chat, task: Task) -> Pick:
    messages = [{"role": "user", "content": task.request}]
    found = call_tools(chat, messages, task.catalog.callable_tools())
    name = found.calls[0][0] if found.calls else NONE
    if found.calls and name.casefold() == NONE:
        name += "()"  # A call stays a call, even to a tool that the model made up.
    return Pick(name, seconds=found.answered.seconds, tokens=found.answered.tokens)


def by_choice(chat: Chat, task: Task) -> Pick:
    options = dict(task.catalog.descriptions)
    options[NONE] = options.get(NONE) or "No tool is needed, or none of these fits."
    listed = "\n".join(f"- {name}: {' '.join(text.split())}" for name, text in options.items())
    messages = [
        {"role": "system", "content": CHOOSE + listed},
        {"role": "user", "content": task.request},
    ]
    schema = strict_object({"tool": {"type": "string", "enum": list(options)}})
    reply, found = fill_schema(chat, messages, schema, {"logprobs": True})
    name = at(reply, "tool")
    if not isinstance(name, str) or name not in options:
        raise Failed(f"unreadable reply: {brief(found.text)} names none of the options")
    sure = value_probability(found, "tool")
    return Pick(name, sure, seconds=found.answered.seconds, tokens=found.answered.tokens)


WAYS = {"tools": by_native_call, "choice": by_choice}


def chat_router(chat: Chat, ask: Callable[[Chat, Task], Pick]) -> Router:
    def pick(task: Task) -> Pick:
        try:
            return ask(chat, task) if task.catalog.callable_tools() else Pick(NONE)
        except Failed as failure:
            return unanswered(str(failure))

    def route(tasks: Sequence[Task]) -> list[Pick]:
        return list(map(pick, tasks))

    return route
