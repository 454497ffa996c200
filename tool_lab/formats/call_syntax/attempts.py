"""Whether a text is an attempt at a call, and why such an attempt could not be read.

A try is structured data, or starts like a call, or holds a marker such as <tool_call>, a call or an
offered tool's name in square brackets, a list of bare names, a tool's name and then a line of JSON,
or JSON keys for both a name and arguments.
"""

from __future__ import annotations

import keyword
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from tool_lab.formats.call_syntax.decoders import FENCED, STYLES, Oversized, decode

MARKERS = (
    *("<tool_call>", "<|python_tag|>", "[TOOL_CALLS]", "<function=", "```tool_code"),
    *("to=functions.", "<｜tool▁call", "<|tool_call", "<|tool▁call", "<function_call", "<invoke "),
)
JSON_NAME = re.compile(r"""["'](?:name|tool_name|function)["']\s*:""")
JSON_ARGUMENTS = re.compile(r"""["'](?:parameters|arguments)["']\s*:""")
OPENING = re.compile(
    r"""[\s`]*(?:(?:json|python)\s+)?(?:\[\s*["']?)?(?:[\w.]+\(|\{\s*["'](?:name|type)["'])"""
)
BRACKETED_CALL = re.compile(r"""\[["']?[A-Za-z_][\w.]*\((?:\)["']?\]|\w+\s*=)""")
BRACKETED_NAME = re.compile(r"""\[\s*["']?([\w.-]+)["']?\s*[\],(]""")
NAME_THEN_JSON = re.compile(
    r"""^[ \t`*]*([\w.-]+)[ \t`*:]{0,20}\s*(?:```\w*\s*)?\{\s*["'}]""", re.M
)
CALLED = re.compile(r"""(?<![\w.-])([\w.-]+)\(|["']([\w.-]+)["']\s*[:,]\s*["'{]""")
PROGRAM = re.compile(r"^[ \t]*(?:def|function|class|import|from) +\w", re.M)
NAMES_ALONE = re.compile(r"\s*\[\s*[A-Za-z_][\w.]*(?:\s*,\s*[A-Za-z_][\w.]*)+\s*\]\s*")


def without_thinking(reply: str) -> str:
    """A call that was only thought of was not made."""
    return reply.rpartition("</think>")[2]


def fenced_names(text: str) -> Iterator[str]:
    """The names that a code fence calls, or quotes before arguments, unless it is a program."""
    for code in text.split("```")[1::2]:
        if not PROGRAM.search(code):
            yield from (called or quoted for called, quoted in CALLED.findall(code))


def looks_like_a_call(reply: Any, tools: Collection[str]) -> bool:
    if type(reply) is Oversized:
        return True
    if type(reply) is list:
        return any(looks_like_a_call(item, tools) for item in reply)
    if type(reply) is not str:
        return type(reply) is dict
    text = without_thinking(reply).replace("\\_", "_")  # Some models escape it, as for Markdown.
    if not any(map(text.__contains__, "({<[=")):
        return False
    written = chain(BRACKETED_NAME.findall(text), NAME_THEN_JSON.findall(text), fenced_names(text))
    return bool(
        any(marker in text for marker in MARKERS)
        or OPENING.match(text)
        or BRACKETED_CALL.search(text)
        or NAMES_ALONE.fullmatch(text)
        or (JSON_NAME.search(text) and JSON_ARGUMENTS.search(text))
        or names_a_tool(written, tools)
    )


def names_a_tool(words: Iterable[str], tools: Collection[str]) -> bool:
    names = {word.removeprefix("functions.") for word in words}
    return bool(names) and any(tool in names or tool.replace(".", "_") in names for tool in tools)


TAGS = (*MARKERS, "<tool_use>", "<use_mcp_tool>", "<start_function_call>", "<TOOLCALL>")
NAME = r"([\w.-]+)"
USES = [  # The ways in which a name is called, and not just mentioned.
    re.compile(rf"""(?<![\w.-]){NAME}\((?:\s*\w+\s*=|["'{{)])"""),
    re.compile(rf"""["'](?:name|tool|tool_name|function|action)["'] ?: ?["']{NAME}"""),
    re.compile(rf"(?:<tool_name>|\bto=|\bcall:|^Action: ?|<(?=[\w.-]+>)){NAME}", re.M),
    re.compile(rf"\A\[?{NAME}(?:\]|\(.*\)\]?)\Z"),
    NAME_THEN_JSON,
]


def holds_a_call(text: str, tools: Collection[str]) -> bool:
    """
    >>> texts = "I will mail(to='x')", "[fax(n=1)]", "print(1)", "See [mail](a), or [mail]."
    >>> [holds_a_call(text, ["mail"]) for text in texts]
    [True, True, False, False]
    """
    if not any(map(text.__contains__, "({<[=:")):
        return False
    bare = text.replace("\\_", "_").strip("` \n").removeprefix("json").lstrip()
    is_data = bare.startswith(("[", "{")) and JSON_ARGUMENTS.search(bare)
    if is_data or BRACKETED_CALL.match(bare) or any(tag in text for tag in TAGS):
        return True
    names = [name for use in USES for name in use.findall(bare)]
    return names_a_tool([*names, *(name.rpartition(".")[2] for name in names)], tools)


QUOTED = re.compile(r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|(["'].*)""", re.S)
MAX_READ = 20_000
WRAPPERS = re.compile(r"<\|python_tag\|>|</?tool_call>|\[TOOL_CALLS\]")
# Each is looked for in the reply with $ in the place of every quoted text. The first one counts.
IN_ANY_STYLE = {
    r"(?<![\w.])0\d": "a number begins with a zero",
    r"[\w$]\s*=\s*[\w$]+\s*=": "an argument has two equals signs",
    r"\\|\$\s*[\w$]|\w\$|\b(?!lambda)\w+ +[\w{$]": "a comma is missing, or a quote is stray",
    r":[^{}\[\]():,]*,\s*\$\s*[,}]": "an object has a key with no value",
}
IN_PYTHON = {
    r"\]\(": "it is a Markdown link, and no call",
    r"\)\s*\]\s*,?\s*\[|^\[[\w.]+\]\s*,?\s*\[": "the calls stand in several lists, not in one",
    r"\blambda\b": "a value is a lambda, which must be given as text",
    rf"\b(?:{'|'.join(keyword.kwlist)})\s*=": "an argument is named as a keyword of Python",
    r"\[[^][{}()]*:": "a list has keys, as only an object may",
    r"\w\[\]": "an argument has no equals sign",
    r"=[^=()\[\]{}]*,\s*[-\w$.]+\s*[,)]": "a value with no name follows a named one",
    r"\)\s*,\s*[\w.]+\s*[=,\]]|^\[[\w.]+\s*[,\]]": "something other than a call stands in the list",
    r"[=[]\s*[A-Za-z_]\w*[-+*/.]\w|\bfor\b|\bif\b": "a value is Python code, and no plain value",
}
IN_JSON = {
    r"\w\(": "it mixes JSON with calls in Python's syntax",
    r"^\{\$:\s*\$,\s*\$:\s*\$\}$": "the arguments are a text, where an object is needed",
}


def brackets_fault(bare: str) -> str:
    waiting = []
    for bracket in re.findall(r"[()\[\]{}]", bare):
        if bracket in "([{":
            waiting.append(")]}"["([{".index(bracket)])
        elif not waiting or waiting.pop() != bracket:
            return "a bracket closes where another should, or where none is open"
    return "a bracket is never closed, as in a reply that was cut short" if waiting else ""


def syntax_fault(text: str, style: str) -> str:
    """What is amiss in a reply that begins as a call does."""
    if any(QUOTED.findall(text)):
        return "a quote is never closed"
    bare = QUOTED.sub(lambda quoted: "$" if quoted[0][0] == '"' else "$'", text)
    if fault := brackets_fault(bare):
        return fault
    is_python = FENCED.get(style, style) == "prompt"
    if style == "llama" and ";" not in text:
        if re.search(r"\b(?:true|false|null)\b", bare):
            return "this style reads a reply as Python, which has no true, false or null"
        if re.search(r"\},\s*\n", bare):
            return "this style reads a reply as Python, which allows no line break between calls"
    elif not is_python and re.search(r"\b(?:True|False|None)\b|(?<!\w)\(|'", bare):
        return "it has Python's True, None, tuples or quotes, where JSON is needed"
    bare = bare.replace("'", "")
    patterns = {**(IN_PYTHON if is_python else IN_JSON), **IN_ANY_STYLE}
    return next((cause for pattern, cause in patterns.items() if re.search(pattern, bare)), "")


def why_broken(reply: Any, style: str, tools: Collection[str]) -> str:
    if type(reply) is Oversized:
        return "too long or too deep to read"
    if type(reply) is not str:
        return f"data in another shape than the style {style} has"
    whole = without_thinking(reply).replace("<|python_tag|>", "").strip()
    text = WRAPPERS.sub("", whole).strip()
    if text.startswith("<think>"):
        return "the reply ends while the model is still thinking"
    if style == "llama" and text.count(";") > QUOTED.sub("", text).count(";"):
        return "a text holds a semicolon, and this style cuts a reply at every one"
    if text.startswith("```") and style not in FENCED:
        return "it stands in a code fence, which this style does not remove"
    others = (name for name, known in STYLES.items() if known.kind is str and known.mark in whole)
    if other := next(
        (name for name in others if name != style and decode(whole, name).calls), None
    ):
        return f"it is written in the style {other}, and the run is read as {style}"
    if "\\_" in text:
        return "an underscore is escaped with a backslash"
    if "(" not in text and "{" not in text and any(tool in text for tool in tools):
        return "it names a tool and gives no arguments"
    if text[:1] not in "[{<" and not OPENING.match(text):
        return f"the call stands {'in a code fence, ' * ('```' in text)}among other text"
    fault = syntax_fault(text, style) if len(text) <= MAX_READ else ""
    return fault or f"its syntax or its keys are not those of the style {style}"
