"""A chat model in place of the rules: as the chooser, or writing its own calls."""

from __future__ import annotations

import json
from collections.abc import Sequence

from cli import brief
from runfiles import Json
from tool_lab.assembler.calls import Assembled
from tool_lab.assembler.context import Context
from tool_lab.assembler.types import (
    LEFT_OUT,
    MOST_CALLS,
    Argument,
    Call,
    Candidate,
    Choice,
    Decision,
    Offers,
    Request,
)
from tool_lab.core.model import Tool
from tool_lab.core.schemas import fits
from tool_lab.core.values import at
from tool_lab.routers.completions import (
    CUT_SHORT,
    Chat,
    Completion,
    call_tools,
    fill_schema,
    strict_object,
)
from tool_lab.routers.server import Failed

WHICH_FUNCTIONS = (
    "List the function of each call that the user's request needs, once for every call. "
    'If no function fits, the list is empty. Reply with JSON: {"calls": [NAME, '
    "...]}.\n\nFunctions:\n"
)
WHICH_VALUES = (
    "Choose each argument's value for the user's request, from its options. Reply with JSON.\n"
)
LONGEST_LABEL = 120


def messages(request: Request, instructions: str = "") -> list[Json]:
    system = "\n\n".join(filter(None, [request.system, instructions]))
    return [
        *[{"role": "system", "content": system}] * bool(system),
        {"role": "user", "content": request.text},
    ]


def tokens_of(*replies: Completion) -> tuple[int, int]:
    read = sum(reply.answered.prompt_tokens or 0 for reply in replies)
    return read, sum(reply.answered.tokens or 0 for reply in replies) - read


def labelled(argument: Argument) -> dict[str, Candidate]:
    """Each candidate under a short text, without the characters that strict schemas refuse."""
    found: dict[str, Candidate] = {}
    for number, one in enumerate(argument.candidates, 1):
        is_text = one.value is LEFT_OUT or isinstance(one.value, str)
        text = str(one.value) if is_text else json.dumps(one.value, ensure_ascii=False)
        text = " ".join(text.replace('"', "'").replace("\\", "/").split())[:LONGEST_LABEL]
        found[f"{text} #{number}" if text in found or not text else text] = one
    return found


def ask(chat: Chat, request: Request, instructions: str, schema: Json) -> tuple[Json, Completion]:
    reply, completion = fill_schema(chat, messages(request, instructions), schema, {})
    if not fits(reply, schema, schema):
        raise Failed(f"unreadable reply: {brief(completion.text)} is not among the options")
    return reply, completion


def by_model(chat: Chat, request: Request, context: Context, offers: Offers) -> Decision:
    """It names the functions first and picks their values next, to keep each prompt short."""
    tools, without = {tool.name: tool for tool in request.tools}, context.without
    if not tools:
        return Decision([], "no function is on offer")
    size = {
        "minItems": int("refusal" in without),
        "maxItems": 1 if "several-calls" in without else MOST_CALLS,
    }
    schema = strict_object(
        {"calls": {"type": "array", "items": {"type": "string", "enum": list(tools)}, **size}}
    )
    listed = "\n".join(f"- {name}: {tool.description}" for name, tool in tools.items())
    reply, first = ask(chat, request, WHICH_FUNCTIONS + listed, schema)
    names = [
        name
        for name in reply["calls"]
        if "several-functions" not in without or name == reply["calls"][0]
    ]
    chosen = [tools[name] for name in names]
    options = {tool.name: {a.name: labelled(a) for a in offers(tool)} for tool in chosen}
    lacking = [
        f"{name} needs {key}"
        for name in options
        for key, found in options[name].items()
        if not found
    ]
    if lacking or not chosen:
        why = (
            f"{lacking[0]}, and there is no candidate for it"
            if lacking
            else "the model found that no function fits"
        )
        return Decision([], why, tokens_of(first))
    if not any(options.values()):
        return Decision([Choice(tool, {}) for tool in chosen], "", tokens_of(first))
    calls = {
        f"call_{number}": strict_object(
            {key: {"type": "string", "enum": list(found)} for key, found in options[name].items()}
        )
        for number, name in enumerate(names, 1)
    }
    reply, second = ask(chat, request, values_prompt(chosen, options), strict_object(calls))
    choices = [
        Choice(tool, {key: options[tool.name][key][label] for key, label in reply[call].items()})
        for tool, call in zip(chosen, calls)
    ]
    return Decision(choices, "", tokens_of(first, second))


def values_prompt(
    chosen: Sequence[Tool], options: dict[str, dict[str, dict[str, Candidate]]]
) -> str:
    lines = [
        WHICH_VALUES,
        *(f"call_{number} is {tool.name}." for number, tool in enumerate(chosen, 1)),
    ]
    for tool in {tool.name: tool for tool in chosen}.values():
        lines.append(f"\n{tool.name}: {tool.description}")
        for key, found in options[tool.name].items():
            told = str(at(tool.parameters, "properties", key, "description") or "")[:200]
            lines.append(f"- {key}: {told} Options: {' | '.join(found)}")
    return "\n".join(lines)


def natively(chat: Chat, request: Request) -> Assembled:
    """The model's own calls, as they come: nothing here checks or mends them."""
    found = call_tools(chat, messages(request), request.tools)
    calls = []
    for name, written in found.calls:
        try:
            arguments = json.loads(written or "{}") if not isinstance(written, dict) else written
        except (ValueError, TypeError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict) or found.is_cut:
            raise Failed(CUT_SHORT if found.is_cut else f"unreadable arguments: {brief(written)}")
        calls.append(Call(name, arguments, {}))
    return Assembled(calls, "" if calls else "the model made no call", tokens_of(found))
