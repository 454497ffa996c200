"""What a row expected and why its reply failed, in the notation of the run's own style."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from tool_lab.bfcl.diagnosis import ArgumentFault, as_text, is_template
from tool_lab.readers.bfcl.files import Question

PYTHON_WORDS = {"true": "True", "false": "False", "null": "None"}


class Notation:
    """Writes values as JSON, or with Python's words for a style that is read as Python."""

    def __init__(self, *, is_python: bool) -> None:
        self.words = PYTHON_WORDS if is_python else {}

    def accepted(self, values: Sequence[Any]) -> str:
        """BFCL's list of accepted values, in which "" means left out and an object has such lists.

        >>> Notation(is_python=True).accepted([[{"a": [1, True]}], ""])
        '[{a: 1 | True}] | (left out)'
        """
        return " | ".join(["(left out)" if value == "" else self.value(value) for value in values])

    def value(self, value: Any) -> str:
        if type(value) in (int, float):
            return repr(value)
        if isinstance(value, list):
            return f"[{', '.join(map(self.value, value))}]"
        if is_template(value):
            keys = (f"{key}: {self.accepted(options)}" for key, options in value.items())
            return "{" + ", ".join(keys) + "}"
        text = as_text(value)
        return self.words.get(text, text)

    def expected_calls(self, question: Question) -> str:
        return "\n".join(
            f"{tool}({', '.join(f'{n}={self.accepted(values)}' for n, values in given.items())})"
            for call in question.expected
            for tool, given in call.items()
        )

    def complaint(self, fault: ArgumentFault) -> str:
        given, allowed = fault.get("given", ""), fault["allowed"]
        if fault["fault"] == "unexpected":
            return f"is given as {given}, and is not expected."
        if fault["fault"] == "missing":
            choices = self.accepted([value for value in allowed if value != ""])
            return f"is missing; allowed: {choices}." if choices else "is missing."
        if not allowed:
            return f"is {given}, and BFCL's answer allows no value at all."
        is_stray_text = given.startswith('"') and not any(type(v) is str and v for v in allowed)
        line = (
            f"is read as the text {given}"
            if is_stray_text
            else f"is {self.words.get(given, given)}"
        )
        line += f", where the type must be {fault['needs']}" if "needs" in fault else ""
        line += f"; allowed: {self.accepted(allowed)}."
        word = self.words.get(given.strip('"').lower()) if is_stray_text else None
        if word and any(value is None or type(value) is bool for value in allowed):
            line += f" This style is read as Python, so it needs the bare word {word}."
        return line

    def fault_lines(self, faults: Sequence[ArgumentFault], *, with_tool: bool) -> Iterator[str]:
        for fault in faults:
            for part in fault.get("inside", [fault]):
                name = f"{part['argument']} of {part['tool']}" if with_tool else part["argument"]
                yield f"{name} {self.complaint(part)}"
