"""One chat completion, with tools or under a schema."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cli import InputError, brief
from runfiles import STRICT, Json
from tool_lab.clients.model_server import Failed, Response, Server
from tool_lab.core.types import Call, Decision, Tool
from tool_lab.formats.replies import (
    CUT_SHORT,
    NOT_ENDED,
    Reply,
    decision_of,
    response_fault,
    response_messages,
)
from tool_lab.formats.schemas import portable_parameters
from tool_lab.formats.values import at, is_number, objects

ALLOWED = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # by OpenAI and by Gemini
TOO_LONG = f"{CUT_SHORT}; raise --max-tokens"


class Chat(NamedTuple):
    server: Server
    max_tokens: int = 1024
    extra: Mapping[str, Any] = {}  # further keys of every request, such as reasoning_effort


class Completion(NamedTuple):
    reply: Reply
    response: Response


def allowed_names(names: Sequence[str]) -> dict[str, str]:
    """Each name that is sent, and the tool's own. No two tools get the same one.

    >>> allowed_names(["a.b", "a_b", "да", "3d"])
    {'a_b_2': 'a.b', 'a_b': 'a_b', '__': 'да', '_3d': '3d'}
    """
    taken, own_names = set(filter(ALLOWED.fullmatch, names)), {}
    for name in names:
        sent = name
        if not ALLOWED.fullmatch(name):
            sent = stem = re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", name)[:58]
            number = 1
            while sent in taken:
                sent = f"{stem}_{(number := number + 1)}"
        taken.add(sent)
        own_names[sent] = name
    return own_names


def complete(chat: Chat, messages: list[Json], more: Json, also_sent: str = "") -> Completion:
    limit = {} if "max_completion_tokens" in chat.extra else {"max_tokens": chat.max_tokens}
    body = {"messages": messages, "temperature": 0, **limit, **more, **chat.extra}
    prompt = " ".join([also_sent, *(message["content"] or "" for message in messages)])
    response = chat.server.ask("/chat/completions", body, prompt)
    choice = at(response.body, "choices", 0)
    if not isinstance(choice, dict):
        raise Failed("unreadable reply: it has no message")
    # Unlike a log, a server has no excuse for leaving out how the reply ended.
    whole = {"choices": [{"finish_reason": None, **choice}]}
    failure = response_fault(whole).replace(CUT_SHORT, TOO_LONG)
    return Completion(Reply(response_messages(whole, "the reply"), failure), response)


def as_function(tool: Tool) -> Json:
    parameters = portable_parameters(tool.parameters)
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def offer_tools(
    chat: Chat, messages: list[Json], tools: Sequence[Tool]
) -> tuple[Decision, Completion]:
    """Offers a model some tools. Gives what it decided, under the tools' own names."""
    names = allowed_names([tool.name for tool in tools])
    offered = [as_function(tool._replace(name=sent)) for sent, tool in zip(names, tools)]
    listed = " ".join(f"{tool.name} {tool.description}" for tool in tools)
    completion = complete(chat, messages, {"tools": offered} if offered else {}, listed)
    decision = decision_of(completion.reply, names)
    if decision.calls:
        calls = (call._replace(name=names.get(call.name, call.name)) for call in decision.calls)
        decision = decision._replace(calls=tuple(calls))
    return decision, completion


def call_tools(
    chat: Chat, messages: list[Json], tools: Sequence[Tool]
) -> tuple[tuple[Call, ...], Completion]:
    """The calls that a model makes. A reply that is no answer is a failure."""
    decision, completion = offer_tools(chat, messages, tools)
    if decision.calls is None:
        raise Failed(decision.reason)
    return decision.calls, completion


def fill_schema(
    chat: Chat, messages: list[Json], schema: Json, more: Json
) -> tuple[Json, Completion]:
    """The object with which the reply begins. The caller still has to check it."""
    if "response_format" in chat.extra:
        raise InputError("--extra: 'response_format' would replace the question; take it out")
    form = {
        "type": "json_schema",
        "json_schema": {"name": "choice", "strict": True, "schema": schema},
    }
    completion = complete(chat, messages, {"response_format": form, **more})
    text, failure = completion.reply.text, completion.reply.failure
    # A small model may close its object, and then write prose or blanks up to the limit.
    with contextlib.suppress(InputError, ValueError, RecursionError):
        value, _ = STRICT.raw_decode(re.sub(r"\A```\w*\s*", "", text))
        if isinstance(value, dict) and failure in ("", TOO_LONG, NOT_ENDED):
            return value, completion
    raise Failed(failure or f"unreadable reply: {brief(text)}")


def strict_object(properties: Json) -> Json:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def value_probability(completion: Completion, key: str) -> float | None:
    """The probability of the tokens that spell this key's text, where the server gives them.

    The closing quote counts: it is what tells a name from a longer one that it begins.
    """
    tokens = objects(at(completion.response.body, "choices", 0, "logprobs", "content"))
    texts = [str(token.get("token", "")) for token in tokens]
    whole = "".join(texts)
    after_thinking = max(whole.rfind(completion.reply.text), whole.rfind("</think>"), 0)
    value = re.compile(rf'"{key}"\s*:\s*"((?:[^"\\]|\\.)*"?)').search(whole, after_thinking)
    if value is None:
        return None
    logs, start = [], 0
    for token, text in zip(tokens, texts):
        if start < value.end(1) and start + max(1, len(text)) > value.start(1):
            logs.append(token.get("logprob"))
        start += len(text)
    numbers = [log for log in logs if log is not None and is_number(log) and log <= 1e-6]
    return round(min(1.0, math.exp(math.fsum(numbers))), 9) if logs and logs == numbers else None
