"""A chat model in place of the rules: as the chooser, or writing its own calls."""

from __future__ import annotations

import json
from collections.abc import Sequence

from cli import brief
from runfiles import Json
from tool_lab.assembler.choosers.rules import allowed_by
from tool_lab.assembler.context import Context
from tool_lab.assembler.types import (
    LEFT_OUT,
    MOST_CALLS,
    Argument,
    Candidate,
    Choice,
    Offers,
    Plan,
    lacking,
    system_text,
)
from tool_lab.clients.completions import (
    TOO_LONG,
    Chat,
    Completion,
    call_tools,
    fill_schema,
    strict_object,
)
from tool_lab.clients.model_server import Failed
from tool_lab.core.types import Decision, Task, Tool, Usage
from tool_lab.formats.validation import fits
from tool_lab.formats.values import at

WHICH_FUNCTIONS = (
    "List the function of each call that the user's request needs, once for every call. "
    'If no function fits, the list is empty. Reply with JSON: {"calls": [NAME, '
    "...]}.\n\nFunctions:\n"
)
WHICH_VALUES = (
    "Choose each argument's value for the user's request, from its options. Reply with JSON.\n"
)
LONGEST_LABEL = 120


def messages(task: Task, instructions: str = "") -> list[Json]:
    system = "\n\n".join(filter(None, [system_text(task), instructions]))
    asked = {"role": "user", "content": task.request}
    return [{"role": "system", "content": system}, asked] if system else [asked]


def usage_of(*replies: Completion) -> Usage:
    spent = [reply.response.usage for reply in replies]
    return Usage(None, sum(u.tokens or 0 for u in spent), sum(u.prompt_tokens or 0 for u in spent))


def labelled(argument: Argument) -> dict[str, Candidate]:
    """Each candidate under a short text, without the characters that strict schemas refuse."""
    by_label: dict[str, Candidate] = {}
    for number, candidate in enumerate(argument.candidates, 1):
        is_text = candidate.value is LEFT_OUT or isinstance(candidate.value, str)
        text = str(candidate.value) if is_text else json.dumps(candidate.value, ensure_ascii=False)
        text = " ".join(text.replace('"', "'").replace("\\", "/").split())[:LONGEST_LABEL]
        by_label[f"{text} #{number}" if text in by_label or not text else text] = candidate
    return by_label


def ask(chat: Chat, task: Task, instructions: str, schema: Json) -> tuple[Json, Completion]:
    reply, completion = fill_schema(chat, messages(task, instructions), schema, {})
    if not fits(reply, schema, schema):
        raise Failed(f"unreadable reply: {brief(completion.reply.text)} is not among the options")
    return reply, completion


def by_model(chat: Chat, task: Task, context: Context, offers: Offers) -> Plan:
    """A model's plan. It names the functions first and the values next, to keep prompts short."""
    allowed, _, objection = allowed_by(task, context)
    tools, without = {tool.name: tool for tool in allowed}, context.without
    if not tools:
        return Plan([], objection or "no function is on offer")
    # One call too many is allowed, so that the reply is refused and not cut.
    most, least = 1 if "several-calls" in without else MOST_CALLS + 1, int("refusal" in without)
    name_list = {"type": "array", "items": {"type": "string", "enum": list(tools)}}
    schema = strict_object({"calls": {**name_list, "minItems": least, "maxItems": most}})
    listed = "\n".join(f"- {name}: {tool.description}" for name, tool in tools.items())
    reply, first = ask(chat, task, WHICH_FUNCTIONS + listed, schema)
    names = reply["calls"]
    if "several-functions" in without:
        names = [name for name in names if name == names[0]]
    chosen = [tools[name] for name in names]
    options = {tool.name: {a.name: labelled(a) for a in offers(tool)} for tool in chosen}
    if not chosen:
        return Plan([], "the model found that no function fits", usage_of(first))
    if empty := [(tools[n], key) for n in options for key in options[n] if not options[n][key]]:
        return lacking(*empty[0])._replace(usage=usage_of(first))
    if not any(options.values()):
        return Plan([Choice(tool, {}) for tool in chosen], "", usage_of(first))
    calls = {
        f"call_{number}": strict_object(
            {key: {"type": "string", "enum": list(labels)} for key, labels in options[name].items()}
        )
        for number, name in enumerate(names, 1)
    }
    reply, second = ask(chat, task, values_prompt(chosen, options), strict_object(calls))
    choices = [
        Choice(tool, {key: options[tool.name][key][label] for key, label in reply[call].items()})
        for tool, call in zip(chosen, calls)
    ]
    return Plan(choices, "", usage_of(first, second))


def values_prompt(
    chosen: Sequence[Tool], options: dict[str, dict[str, dict[str, Candidate]]]
) -> str:
    lines = [WHICH_VALUES, *(f"call_{n} is {tool.name}." for n, tool in enumerate(chosen, 1))]
    for tool in {tool.name: tool for tool in chosen}.values():
        lines.append(f"\n{tool.name}: {tool.description}")
        for key, labels in options[tool.name].items():
            told = str(at(tool.parameters, "properties", key, "description") or "")[:200]
            lines.append(f"- {key}: {told} Options: {' | '.join(labels)}")
    return "\n".join(lines)


def natively(chat: Chat, task: Task) -> Decision:
    """The model's own calls, as they come: nothing here checks or mends them."""
    made, completion = call_tools(chat, messages(task), task.catalog.callable_tools())
    calls = tuple(call._replace(arguments=call.arguments or {}) for call in made)
    for call in calls:
        if completion.reply.failure == TOO_LONG:
            raise Failed(TOO_LONG)
        if not isinstance(call.arguments, dict):
            raise Failed(f"unreadable arguments: {brief(call.arguments)}")
    refusal = "" if calls else "the model made no call"
    return Decision(calls, reason=refusal, usage=completion.response.usage)
