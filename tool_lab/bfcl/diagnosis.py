"""What the official verdict leaves out: what a reply was, and which arguments made a call fail."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict

from cli import InputError, brief, progress
from runfiles import Json
from tool_lab.bfcl.checker import among, argument_error, call_error, called_as, row_error
from tool_lab.bfcl.detection import Run
from tool_lab.formats.call_syntax.attempts import is_call_attempt, why_broken
from tool_lab.formats.call_syntax.decoders import Decoded, Oversized, WrittenCall
from tool_lab.readers.bfcl.files import REFUSALS, Question

MAX_GIVEN = 300
encode = json.JSONEncoder(ensure_ascii=False).encode


class EveryFault(TypedDict):
    tool: str
    argument: str
    fault: Literal["missing", "unexpected", "type", "value"]
    allowed: list[Any]  # in BFCL's notation, where "" lets the argument be left out


class ArgumentFault(EveryFault, total=False):
    given: str  # as JSON, or as Python writes it where JSON would hide its type
    needs: str  # for a fault of the type: the schema's
    inside: list[ArgumentFault]  # for an object or a list of them: each key at fault, by its path


def written(value: object) -> str:
    """A reply's value as a short text. A reply in Python's syntax may hold what JSON cannot."""
    try:
        text = encode(value)
        text = text if type(value) is str or json.loads(text) == value else repr(value)
    except (TypeError, ValueError):
        text = "(a value that JSON cannot hold)"
    return text if len(text) <= MAX_GIVEN else f"{text[:MAX_GIVEN]}..."


def key_faults(value: Json, template: Json, outer: ArgumentFault) -> Iterator[ArgumentFault]:
    """The keys of an object that do not fit one of the accepted ones."""
    for key in dict.fromkeys([*value, *template]):
        fault: ArgumentFault = {
            "tool": outer["tool"],
            "argument": f"{outer['argument']}.{key}",
            "fault": "missing",
            "allowed": template.get(key, []),
        }
        if key in value:
            fault["fault"] = "value" if key in template else "unexpected"
            fault["given"] = written(value[key])
        if not among(value.get(key, ""), fault["allowed"]):
            yield fault


def inner_faults(value: Any, outer: ArgumentFault) -> list[ArgumentFault]:
    """What keeps an object, or a list of them, from the accepted value that it is nearest to."""
    options = []
    for accepted in outer["allowed"]:
        is_list = type(value) is type(accepted) is list and len(value) == len(accepted)
        pairs = list(zip(value, accepted)) if is_list else [(value, accepted)]
        if all(type(item) is dict and is_template(template) for item, template in pairs):
            faults: list[ArgumentFault] = []
            for number, (item, template) in enumerate(pairs):
                place = outer.copy()
                place["argument"] += f"[{number}]" if is_list else ""
                faults += key_faults(item, template, place)
            options.append(faults)
    return min(options, key=len, default=[])


def is_template(value: Any) -> bool:
    return type(value) is dict and all(type(options) is list for options in value.values())


def type_name(schema: Json) -> str:
    items = schema.get("items", {}).get("type")
    return f"{schema['type']} of {items}" if items else str(schema["type"]).replace("any", "string")


def faults_of(arguments: Mapping[Any, Any], schema: Json, expected: Json) -> list[ArgumentFault]:
    """Every argument of one call that the official checker would stop at."""
    [answer] = expected.values()
    tool, properties = schema["name"], schema["parameters"]["properties"]
    required = schema["parameters"].get("required", ())
    faults: list[ArgumentFault] = []
    for name in dict.fromkeys([*arguments, *required, *answer]):
        allowed = answer.get(name, [])
        fault: ArgumentFault = {
            "tool": tool,
            "argument": str(name),
            "fault": "missing",
            "allowed": allowed,
        }
        if name not in arguments:
            if name not in required and "" in allowed:
                continue
        elif name not in properties or name not in answer:
            fault["fault"] = "unexpected"
        elif error := argument_error(arguments[name], properties[name], allowed):
            fault["fault"] = "type" if error.startswith("type_error") else "value"
            if fault["fault"] == "type":
                fault["needs"] = type_name(properties[name])
            elif inside := inner_faults(arguments[name], fault):
                fault["inside"] = inside
        else:
            continue
        if name in arguments:
            fault["given"] = written(arguments[name])
        faults.append(fault)
    return faults


def argument_faults(
    question: Question, calls: Sequence[WrittenCall], *, underscores: bool
) -> list[ArgumentFault]:
    """The faults of a row whose calls name the right tools.

    Calls that pass are claimed as the checker claims them. Each expected call that is left is then
    set against the remaining call to its tool that differs least.
    """
    if len(calls) == 1:
        return faults_of(calls[0][1], question.schemas[0], question.expected[0])
    unclaimed, unmet, faults = list(calls), [], []
    for schema, expected in zip(question.schemas, question.expected):
        errors = (call_error(call, schema, expected, underscores=underscores) for call in unclaimed)
        if (fitting := next((n for n, error in enumerate(errors) if not error), None)) is None:
            unmet.append((schema, expected))
        else:
            del unclaimed[fitting]
    for schema, expected in unmet:
        options = {
            number: faults_of(arguments, schema, expected)
            for number, (name, arguments) in enumerate(unclaimed)
            if name == called_as(schema["name"], underscores=underscores)
        }
        nearest = min(options, key=lambda number: len(options[number]))
        faults += options[nearest]
        del unclaimed[nearest]
    return faults


API_FAILURE = "Error during inference: "
NO_CALL = ("refusal", "broken_call", "api_failure")
FAILURES = ("wrong_tool", "wrong_count", "wrong_arguments", "unreadable", "refused", "api_failure")
FAILURE_OF = {"refusal": "refused", "broken_call": "unreadable", "api_failure": "api_failure"}
MAX_SHOWN = 2000
UNREAD = "(too long or too deep to read)"
as_text = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Passed(TypedDict):
    id: str
    valid: bool
    error_type: str | None
    reply: str


class RowVerdict(Passed, total=False):
    failure: str
    expected: str
    got: str
    why: str
    arguments: list[ArgumentFault]


def reply_kind(question: Question, reply: Any, decoded: Decoded) -> str:
    if decoded.calls:
        return "call"
    if reply is None or (type(reply) is str and reply.startswith(API_FAILURE)):
        return "api_failure"
    return "broken_call" if is_call_attempt(reply, question.tools) else "refusal"


def failure(question: Question, decoded: Decoded, kind: str, *, underscores: bool) -> str:
    if question.category in REFUSALS:
        return "spurious_call"
    if kind != "call":
        return FAILURE_OF[kind]
    if len(decoded.calls) != len(question.schemas):
        return "wrong_count"
    wanted = [called_as(schema["name"], underscores=underscores) for schema in question.schemas]
    given = [name for name, _ in decoded.calls]
    same_tools = given == wanted or Counter(given) == Counter(wanted)
    return "wrong_arguments" if same_tools else "wrong_tool"


def shortened(text: str) -> str:
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}... ({len(text):,} characters)"


def is_shortened(text: str) -> bool:
    return len(text) > MAX_SHOWN or text.startswith(UNREAD)


def shown(reply: Any) -> str:
    if type(reply) is Oversized:
        return f"{UNREAD} {reply.start}..."
    if type(reply) is not str:
        return shortened(as_text(reply))
    thinking, ending, said = reply.rpartition("</think>")
    if ending:  # The reply comes first, or a long thought would push it out.
        thinking = thinking.replace("<think>", "", 1).strip()
        reply = (said.strip() or "(nothing)") + (
            f"\n\n(Thought before that: {thinking})" if thinking else ""
        )
    return shortened(reply)


def judged_rows(run: Run) -> list[RowVerdict]:
    """Each row's verdict. One that failed, or passed with no real refusal, shows its texts."""
    underscores = run.reading["names"] == "underscores"
    rows = []
    for question, reply, decoded in progress(zip(*run[:3]), "checking"):
        kind, faults = reply_kind(question, reply, decoded), []
        try:
            error = row_error(question, decoded, underscores=underscores)
            how = failure(question, decoded, kind, underscores=underscores) if error else ""
            if how == "wrong_arguments":
                faults = argument_faults(question, decoded.calls, underscores=underscores)
        except (LookupError, TypeError, AttributeError, ValueError) as fault:
            raise InputError(
                f"the schema or answer of {brief(question.id)} is not as BFCL v4 has it "
                f"({brief(fault)}); give the data unchanged"
            ) from None
        row: RowVerdict = {
            "id": question.id,
            "valid": not error,
            "error_type": error,
            "reply": kind,
        }
        if error:
            row["failure"] = how
        if faults:
            row["arguments"] = faults
        if error or kind not in ("call", "refusal"):
            unchecked = "no call" if question.category in REFUSALS else "any call"
            row["expected"] = as_text(question.expected) if question.expected else unchecked
            row["got"] = shown(reply)
        if kind == "broken_call":
            row["why"] = why_broken(reply, run.reading["style"], question.tools)
        rows.append(row)
    return rows
