"""The verdict of bfcl-eval 2026.3.23 on one row, written from a description of its behaviour.

Each function returns the official `error_type`, or None for a pass. Types are exact (a bool is no
int), equality is Python's, and "" among the accepted values marks an optional parameter.

Model text is never executed, so a reply fails to decode where the official checker would run it:
arithmetic that calls a builtin (`edge_7`), any Python but literals and operators inside arithmetic
or a Llama reply, and % on a string. So does arithmetic past about 4,096 bits or 100,000 items, and
a reply past 1,000,000 characters, 100 levels, or 10,000 operators and brackets. A non-dict in an
optional list of dicts (`edge_95`) crashes the official checker, and here fails its row. Python
syntax is that of the running interpreter, so a very odd reply may read differently on another.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from runfiles import Json
from tool_lab.formats.call_syntax.decoders import Decoded, WrittenCall
from tool_lab.readers.bfcl.files import REFUSALS, Question

TYPES: dict[str, type] = {
    "string": str,
    "any": str,
    "integer": int,
    "float": float,
    "boolean": bool,
    "array": list,
    "tuple": list,
    "dict": dict,
}
IGNORED = str.maketrans("'", '"', " ,./-_*^")


def row_error(question: Question, decoded: Decoded, *, underscores: bool) -> str | None:
    calls, category = decoded.calls, question.category
    if category in REFUSALS:
        return "irrelevance_error:decoder_success" if calls else None
    if category == "live_relevance":
        return None if calls else "relevance_error:decoder_failed"
    if decoded.error:
        return decoded.error
    if "parallel" in category:
        return parallel_error(question, calls, underscores=underscores)
    if len(calls) != 1:
        return f"{'multiple' if 'multiple' in category else 'simple'}_function_checker:wrong_count"
    return call_error(calls[0], question.schemas[0], question.expected[0], underscores=underscores)


def parallel_error(
    question: Question, calls: Sequence[WrittenCall], *, underscores: bool
) -> str | None:
    """The error of several calls. Each expected one takes the first that fits, for good."""
    if len(calls) != len(question.expected):
        return "parallel_function_checker_no_order:wrong_count"
    unclaimed = list(calls)
    for schema, expected in zip(question.schemas, question.expected):
        for position, call in enumerate(unclaimed):
            if not call_error(call, schema, expected, underscores=underscores):
                del unclaimed[position]
                break
        else:
            return "parallel_function_checker_no_order:cannot_find_match"
    return None


def called_as(name: str, *, underscores: bool) -> str:
    return name.replace(".", "_") if underscores else name


def call_error(call: WrittenCall, schema: Json, expected: Json, *, underscores: bool) -> str | None:
    name, arguments = call
    if name != called_as(schema["name"], underscores=underscores):
        return "simple_function_checker:wrong_func_name"
    [answer] = expected.values()
    properties = schema["parameters"]["properties"]
    for parameter in schema["parameters"].get("required", ()):
        if parameter not in arguments:
            return "simple_function_checker:missing_required"
    for parameter, value in arguments.items():
        if parameter not in properties or parameter not in answer:
            return "simple_function_checker:unexpected_param"
        if error := argument_error(value, properties[parameter], answer[parameter]):
            return error
    return "simple_function_checker:missing_optional" if left_out(arguments, answer) else None


def left_out(given: dict[Any, Any], template: Json) -> bool:
    return any(key not in given and "" not in accepted for key, accepted in template.items())


def answer_type(accepted: Sequence[Any]) -> type | None:
    for value in accepted:
        if value != "":
            return type(value)
    return None


def argument_error(value: Any, schema: Json, accepted: list[Any]) -> str | None:
    wanted, kind = TYPES[schema["type"]], type(value)
    if kind is int and wanted is float:
        value, kind = float(value) if value.bit_length() < 1024 else value, float
    elif kind is tuple and schema["type"] == "tuple":
        value, kind = list(value), list
    answered = answer_type(accepted)
    if (kind is not wanted and kind is not answered) or (wanted is list and not accepted):
        return "type_error:simple"
    items = TYPES[schema["items"]["type"]] if wanted is list else None
    if kind is list and items and not any(admits(entry, value, items) for entry in accepted):
        return "type_error:nested"
    if answered not in (None, wanted) or wanted in (int, float, bool):  # No normalising here.
        return None if value in accepted else "value_error:others"
    if wanted is str:
        return None if among(value, accepted) else "value_error:string"
    if wanted is dict:
        return dict_error(value, accepted)
    if items is dict:
        return dict_list_error(value, accepted)
    lists = (list(map(normal, entry)) for entry in accepted if type(entry) in (list, str))
    return None if list(map(normal, value)) in lists else "value_error:list/tuple"


def admits(entry: Any, values: list[Any], items: type) -> bool:
    return type(entry) is not list or set(map(type, values)) <= {items, answer_type(entry)}


def normal(value: Any) -> Any:
    return value.translate(IGNORED).lower() if type(value) is str else value


def among(value: Any, accepted: list[Any]) -> bool:
    return value in accepted or normal(value) in map(normal, accepted)


def dict_error(value: Any, templates: Sequence[Any]) -> str | None:
    """The error of an object: none if a template fits, and else that of the last template."""
    if type(value) is not dict:
        return "type_error:nested"  # The official checker crashes here.
    error: str | None = "dict_checker:unclear"
    for template in templates:
        if type(template) is dict:
            faults = (
                "value_error:dict_value" if key in template else "value_error:dict_key"
                for key, item in value.items()
                if key not in template or not among(item, template[key])
            )
            error = "value_error:dict_key" if left_out(value, template) else next(faults, None)
            if not error:
                break
    return error


def dict_list_error(values: list[Any], accepted: Sequence[Any]) -> str | None:
    error = None
    for templates in accepted:
        if len(templates or ()) != len(values):
            error = "value_error:list_dict_count"
            continue
        faults = (dict_error(value, [template]) for value, template in zip(values, templates or ()))
        error = next(filter(None, faults), None)
        if not error:
            break
    return error
