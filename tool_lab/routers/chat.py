"""A chat model as a router: it calls a tool natively, or it chooses a name under a schema."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from cli import brief
from runfiles import Json
from study import NONE
from tool_lab.clients.completions import (
    Chat,
    allowed_names,
    fill_schema,
    offer_tools,
    strict_object,
    value_probability,
)
from tool_lab.clients.model_server import Failed
from tool_lab.core.types import Catalog, Decision, Message, Router, Task, calls_to, unanswered
from tool_lab.formats.messages import chat_form
from tool_lab.formats.values import at

# A seal records this number. Raise it with any change to what the model is sent.
PROMPT_VERSION = 3
TOO_LONG = re.compile(r"context|too (long|large)|tokens", re.I)
NO_TOOL = "No tool is needed, or none of these fits."
CHOOSE = (
    "Choose the one tool that the user's request needs, or none if it needs none of them. "
    'Reply with JSON: {"tool": NAME}.\n\nTools:\n'
)


def as_sent(messages: Sequence[Message], catalog: Catalog) -> list[Json]:
    """Messages for a server, with tools named as they are offered."""
    called = [call.name or "unknown" for message in messages for call in message.calls]
    names = dict.fromkeys([*(tool.name for tool in catalog.callable_tools()), *called])
    sent = {sent: name for name, sent in allowed_names(list(names)).items()} if called else {}
    return chat_form(messages, sent.__getitem__)


def messages_for(task: Task, system: str, question: str = "") -> list[Json]:
    """All the system texts, the earlier turns and the request."""
    told = [*task.catalog.instructions().values(), question]
    earlier = [Message("system", system), *task.earlier, *(Message("system", t) for t in told)]
    return [*as_sent(earlier, task.catalog), {"role": "user", "content": task.request}]


def by_native_call(chat: Chat, system: str, task: Task) -> Decision:
    messages = messages_for(task, system)
    decision, completion = offer_tools(chat, messages, task.catalog.callable_tools())
    if decision.calls is None:
        return decision._replace(reply=completion.reply.text)
    calls = tuple(  # A call stays a call, even to a tool that the model made up and named `none`.
        call._replace(name=f"{call.name}()") if call.name.casefold() == NONE else call
        for call in decision.calls
    )
    return Decision(calls, usage=completion.response.usage, reply=completion.reply.text)


def by_choice(chat: Chat, system: str, task: Task) -> Decision:
    options = dict(task.catalog.descriptions)
    options[NONE] = options.get(NONE) or NO_TOOL
    listed = "\n".join(f"- {name}: {' '.join(text.split())}" for name, text in options.items())
    messages = messages_for(task, system, CHOOSE + listed)
    schema = strict_object({"tool": {"type": "string", "enum": list(options)}})
    reply, completion = fill_schema(chat, messages, schema, {"logprobs": True})
    name = at(reply, "tool")
    if not isinstance(name, str) or name not in options:
        raise Failed(f"unreadable reply: {brief(completion.reply.text)} names none of the options")
    return Decision(
        calls_to(name), value_probability(completion, "tool"), usage=completion.response.usage
    )


WAYS = {"tools": by_native_call, "choice": by_choice}


def one_by_one(decide: Callable[[Task], Decision]) -> Router:
    """A router that takes each task alone. A model that fails leaves that task unanswered."""

    def attempt(task: Task) -> Decision:
        try:
            return decide(task)
        except Failed as failure:
            is_long = failure.is_about_input and task.earlier and TOO_LONG.search(str(failure))
            remedy = "; send fewer turns with --earlier N" if is_long else ""
            return unanswered(f"{failure}{remedy}")

    return lambda tasks: list(map(attempt, tasks))


def chat_router(chat: Chat, system: str, ask: Callable[[Chat, str, Task], Decision]) -> Router:
    return one_by_one(
        lambda task: ask(chat, system, task) if task.catalog.callable_tools() else Decision(())
    )
