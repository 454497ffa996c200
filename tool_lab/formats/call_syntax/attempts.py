"""Whether a reply is an attempt at a call, and why such an attempt could not be read."""

from __future__ import annotations

import keyword
import re
from collections.abc import Collection, Container
from typing import Any

from tool_lab.formats.call_syntax.decoders import FENCED, STYLES, Oversized, decode

MARKERS = (
    *("<tool_call>", "<|python_tag|>", "[TOOL_CALLS]", "<function=", "```tool_code"),
    *("to=functions.", "<｜tool▁call", "<|tool_call", "<|tool▁call", "<function_call", "<invoke "),
    *("<tool_use>", "<use_mcp_tool>", "<start_function_call>", "<TOOLCALL>"),
)
JSON_NAME = re.compile(r"""["'](?:name|tool_name|function)["']\s*:""")
JSON_ARGUMENTS = re.compile(r"""["'](?:parameters|arguments)["']\s*:""")
OPENING = re.compile(
    r"""[\s`]*(?:(?:json|python)\s+)?(?:\[\s*["']?)?(?:[\w.]+\(|\{\s*["'](?:name|type)["'])"""
)
# These are calls whatever name they have.
SHAPES = [
    re.compile(r"""\[["']?[A-Za-z_][\w.]*\((?:\)["']?\]|\w+\s*=)"""),  # ... [mail(to=
    re.compile(r"""\A(?:\[\s*["']?[\w.]+\(|[\w.]+\(\s*\w+\s*=)"""),  # [mail(  or  mail(to=
    re.compile(r"\A\[\s*[A-Za-z_][\w.]*(?:\s*,\s*[A-Za-z_][\w.]*)+\s*\]\Z"),  # [mail, post]
]
NAME = r"([\w.-]+)"
# These are calls if the name is a tool's. To mention a tool within a sentence is none of them.
USES = [
    re.compile(rf"""(?<![\w.-]){NAME}\((?:\s*\w+\s*=|["'{{)])"""),
    re.compile(rf"""["'](?:name|tool|tool_name|function|action)["'] ?: ?["']{NAME}"""),
    re.compile(rf"(?:<tool_name>|\bto=|\bcall:|^Action: ?|<(?=[\w.-]+>)){NAME}", re.M),
    re.compile(rf"\A{NAME}\(.*\)\Z"),
    re.compile(rf"""^\[\s*["']?{NAME}["']?\s*[\],(]""", re.M),
    re.compile(rf"""^[ \t`*]*{NAME}[ \t`*:]{{0,20}}\s*(?:```\w*\s*)?\{{\s*["'}}]""", re.M),
]
USE_IN_A_FENCE = re.compile(rf"""(?<![\w.-]){NAME}\(|["']{NAME}["']\s*[:,]\s*["'{{]""")
FEW_TOOLS = 50  # To look for so many names is quicker than to find every use of a name.
PROGRAM = re.compile(r"^[ \t]*(?:def|function|class|import|from) +\w", re.M)


def without_thinking(reply: str) -> str:
    """A call that was only thought of was not made."""
    return reply.rpartition("</think>")[2]


def used_names(text: str) -> set[str]:
    """The names that a text uses as one calls a tool. A program in a code fence is an answer."""
    pieces = text.split("```")
    pieces[1::2] = ["" if PROGRAM.search(code) else code for code in pieces[1::2]]
    prose = unfenced("```".join(pieces))
    names = {name for use in USES for name in use.findall(prose)}
    for code in pieces[1::2]:
        names.update(called or quoted for called, quoted in USE_IN_A_FENCE.findall(code))
    return {
        spelling
        for name in names
        for spelling in (name, name.removeprefix("functions."), name.rpartition(".")[2])
    }


def unfenced(text: str) -> str:
    return text.strip("` \n").removeprefix("json").removeprefix("python\n").lstrip()


def is_call_attempt(reply: Any, tools: Collection[str]) -> bool:
    """Whether a reply that holds no readable call tried to make one, and so is no refusal.

    >>> texts = "I will mail(to='x')", "[fax(n=1)]", "print(1)", "See [mail](a), or [mail]."
    >>> [is_call_attempt(text, ["mail"]) for text in texts]
    [True, True, False, False]
    """
    if isinstance(reply, list):
        return any(is_call_attempt(item, tools) for item in reply)
    if not isinstance(reply, str):
        return isinstance(reply, (dict, Oversized))
    text = without_thinking(reply).replace("\\_", "_")  # Some models escape it, as for Markdown.
    if not any(mark in text for mark in "({<[=:"):
        return False
    bare = unfenced(text)
    if any(marker in text for marker in MARKERS) or any(shape.search(bare) for shape in SHAPES):
        return True
    if JSON_ARGUMENTS.search(bare) and (bare.startswith(("[", "{")) or JSON_NAME.search(bare)):
        return True

    def has_a_tool(place: Container[str]) -> bool:
        return any(tool in place or tool.replace(".", "_") in place for tool in tools)

    if len(tools) <= FEW_TOOLS and not has_a_tool(text):
        return False
    return bool(names := used_names(text)) and has_a_tool(names)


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
        place = "in a code fence, among other text" if "```" in text else "among other text"
        return f"the call stands {place}"
    fault = syntax_fault(text, style) if len(text) <= MAX_READ else ""
    return fault or f"its syntax or its keys are not those of the style {style}"
