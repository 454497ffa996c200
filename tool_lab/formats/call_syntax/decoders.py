"""Each reply style that we read, decoded into calls.

prompt          [f(x=1)]
fc_json         [{"f": "{...}"}], with the arguments as JSON text
fc_dict         [{"f": {"x": 1}}]
tool_call_tags  JSON between <tool_call> lines
llama           text: {"name": "f", "parameters": {"x": 1}}
json_text       text: [{"name": "f", "arguments": {"x": 1}}]
cohere          [{"tool_name": "f", "parameters": {"x": 1}}]
gemini_prompt   prompt, in a tool_code fence
phi             prompt, in a python or json fence
hammer          json_text, in a fence
gemini          fc_dict, but prose is a wrong format; only when asked for
"""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cli import progress
from runfiles import MAX_DEPTH, too_deep
from tool_lab.formats.call_syntax.python_syntax import Evaluator, parse, prompt_calls

FAILED = "ast_decoder:decoder_failed"
ILL_FORMED = "ast_decoder:decoder_wrong_output_format"
# Whatever text or JSON a model gives, a decoder fails on it in one of these ways.
FAULTS = (
    SyntaxError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    MemoryError,
)
WrittenCall = tuple[
    Any, dict[Any, Any]
]  # A name, which a reply may give as any value, and arguments.


class Oversized(NamedTuple):
    """Stands for a reply past the limits, which is not parsed."""

    start: str


class Decoded(NamedTuple):
    calls: Sequence[WrittenCall]
    error: str | None = None


def loads(text: str) -> Any:
    value = json.loads(text)
    if (
        len(text) > 2 * MAX_DEPTH
        and text.count("[") + text.count("{") > MAX_DEPTH
        and too_deep(value)
    ):
        raise RecursionError
    return value


def json_arguments(reply: Any) -> Any:
    firsts = [next(iter(item.items()), (None, "")) for item in reply]  # "" is no JSON: it fails.
    return [{name: loads(text)} for name, text in firsts]


def parsed_arguments(reply: Any) -> Any:
    if type(reply) is not list:
        raise TypeError
    return reply


def gemini(reply: Any) -> Any:
    return reply if type(reply) is list else [reply]


def gemini_prompt(reply: str) -> Any:
    return prompt_calls(reply.replace("```tool_code\n", "").replace("\n```", ""))


def phi(reply: str) -> Any:
    return prompt_calls(re.sub(r"\A```(?:json|python)", "", reply.strip()))


def hammer(reply: str) -> Any:
    return json_text(re.sub(r"\A\s*```(?:json)?|```\s*\Z", "", reply))


def cohere(reply: Any) -> Any:
    return [{c["tool_name"]: c["parameters"]} for c in reply] if type(reply) is list else []


def tags(reply: str) -> Any:
    calls = []
    rest = 0
    while (start := reply.find("<tool_call>\n", rest)) >= 0:
        start += len("<tool_call>\n")
        if (rest := reply.find("\n</tool_call>", start)) < 0:
            break
        try:
            block = loads(reply[start:rest])
        except ValueError:
            continue
        if type(block["arguments"]) is not dict:
            raise TypeError
        calls.append({block["name"]: block["arguments"]})
    return calls


def json_text(reply: str) -> Any:
    try:
        value = loads(reply)
    except ValueError:
        value = [loads(piece) for piece in reply.split(";")]
    return [{c["name"]: c["arguments"]} for c in (value if type(value) is list else [value])]


def llama(reply: str) -> Any:
    text = reply.replace("<|python_tag|>", "")
    value = [loads(piece) for piece in text.split(";")] if ";" in text else python_value(text)
    return [{c["name"]: c["parameters"]} for c in ([value] if type(value) is dict else value)]


def python_value(text: str) -> Any:
    return Evaluator().value(parse(text.lstrip(" \t")))


class Style(NamedTuple):
    decoder: Callable[[Any], Any]
    kind: type | None  # The type of a reply that holds a call. None: used only when asked for.
    mark: str = ""  # Text that such a reply must hold.


PYTHON_STYLES = ("prompt", "llama", "gemini_prompt", "phi")  # They have no true, false or null.
STYLES = {  # On a tie, the earlier style is taken.
    "prompt": Style(prompt_calls, str, "("),
    "fc_json": Style(json_arguments, list),
    "fc_dict": Style(parsed_arguments, list),
    "tool_call_tags": Style(tags, str, "<tool_call>"),
    "llama": Style(llama, str, "parameters"),
    "json_text": Style(json_text, str, "arguments"),
    "cohere": Style(cohere, list),
    "gemini_prompt": Style(gemini_prompt, str, "```tool_code"),
    "phi": Style(phi, str, "```"),
    "hammer": Style(hammer, str, "```"),
    "gemini": Style(gemini, None),
}
FENCED = {"gemini_prompt": "prompt", "phi": "prompt", "hammer": "json_text"}  # and without a fence


def decode(reply: Any, style: str) -> Decoded:
    try:
        items = STYLES[style].decoder(reply)
    except FAULTS:
        return Decoded((), FAILED)
    calls: list[WrittenCall] = []
    for item in items:
        if type(item) is not dict or len(item) != 1:
            return Decoded((), ILL_FORMED)
        calls += item.items()
        if type(calls[-1][1]) is not dict:
            return Decoded((), ILL_FORMED)
    return Decoded(calls)


def decode_all(replies: Sequence[Any], style: str) -> list[Decoded]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python's parser remarks on odd escapes and numbers.
        return [decode(reply, style) for reply in progress(replies, f"decoding as {style}")]
