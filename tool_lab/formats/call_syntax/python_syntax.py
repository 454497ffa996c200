"""Replies in Python's syntax. They are parsed and walked, and never executed."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from runfiles import MAX_DEPTH

MAX_OPERATORS = 10_000
MAX_BITS = 4096
MAX_ITEMS = 100_000
BINARY: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
UNARY: dict[type, Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
}
NUMBERS = (int, float, complex)


def parse(text: str) -> ast.expr:
    # A long chain such as 1+1+1... can overflow the C stack of Python's own parser.
    if len(text) > MAX_OPERATORS and sum(map(text.count, "+-*/%@&|^<>.([{")) > MAX_OPERATORS:
        raise ValueError("too many operators")
    return ast.parse(text, "<reply>", "eval").body


def prompt_calls(reply: str) -> list[dict[str, Any]]:
    """
    >>> prompt_calls("geo.area(1, side=2+3, unit=cm)")
    [{'geo.area': {'side': 5, 'unit': 'cm'}}]
    """
    text = reply.strip("`\n ")
    text = text if text.startswith("[") else "[" + text
    text = text if text.endswith("]") else text + "]"
    if "(" not in text and text[1].isalpha():
        raise ValueError("prose")
    tree = parse(text)
    if not isinstance(tree, ast.List):
        raise ValueError("not a list")
    evaluator = Evaluator()
    return [call(node, evaluator, 0) for node in tree.elts]


def call(node: ast.expr, evaluator: Evaluator, depth: int) -> dict[str, Any]:
    if not isinstance(node, ast.Call):
        raise ValueError("not a call")
    parts, part = [], node.func
    while isinstance(part, ast.Attribute):
        parts.append(part.attr)
        part = part.value
    if isinstance(part, ast.Name):
        parts.append(part.id)
    arguments = {word.arg: argument(word.value, evaluator, depth + 1) for word in node.keywords}
    return {".".join(reversed(parts)): arguments}


def argument(node: Any, evaluator: Evaluator, depth: int) -> Any:
    """A value as BFCL's prompt decoder reads it, oddities included."""
    kind = type(node)
    if kind is ast.Constant:
        return "..." if node.value is ... else node.value
    if depth > MAX_DEPTH:
        raise ValueError("nested too deep")
    if kind is ast.List or kind is ast.Tuple:
        items = [argument(item, evaluator, depth + 1) for item in node.elts]
        return items if kind is ast.List else tuple(items)
    if kind is ast.Dict:
        return {
            argument(key, evaluator, depth + 1): argument(value, evaluator, depth + 1)
            for key, value in zip(node.keys, node.values)
        }
    if kind is ast.Name:
        return node.id
    if kind is ast.UnaryOp and type(node.operand) is ast.Constant:
        return operator.neg(node.operand.value)  # type: ignore[arg-type]  # Even for `+5`.
    if kind is ast.BinOp:
        return evaluator.value(node, depth)
    if kind is ast.Call and node.keywords:
        return call(node, evaluator, depth)
    if kind is ast.Call or kind is ast.Subscript:
        return ast.unparse(node)
    raise ValueError("not a value")


def items_in(value: object, room: int) -> int:
    """Every item at every depth. Counting stops once there is no room."""
    count, pending = 0, [value]
    while pending and count <= room:
        part = pending.pop()
        if isinstance(part, (str, bytes, list, tuple, dict, set)):
            count += len(part)
        if isinstance(part, (list, tuple, dict)):
            pending += part.items() if isinstance(part, dict) else part
    return count


class Evaluator:
    """Literals and operators, within one budget for a whole reply. Names and calls fail.

    >>> Evaluator().value(parse("[2**3, 'ab' * 2]"))
    [8, 'abab']
    """

    room = MAX_ITEMS

    def value(self, node: Any, depth: int = 0) -> Any:
        kind = type(node)
        if kind is ast.Constant:
            return node.value
        if depth > MAX_DEPTH:
            raise ValueError("nested too deep")
        depth += 1
        if kind is ast.Dict:
            pairs = zip(node.keys, node.values)
            return {self.value(key, depth): self.value(item, depth) for key, item in pairs}
        if kind is ast.List or kind is ast.Tuple:
            items = [self.value(item, depth) for item in node.elts]
            return items if kind is ast.List else tuple(items)
        if kind is ast.Set:
            return {self.value(item, depth) for item in node.elts}
        if kind is ast.UnaryOp:
            operand = self.value(node.operand, depth)
            return UNARY[type(node.op)](int(operand) if type(operand) is bool else operand)
        if kind is ast.BinOp:
            left, right = self.value(node.left, depth), self.value(node.right, depth)
            self.afford(type(node.op), left, right)
            return BINARY[type(node.op)](left, right)
        raise ValueError("not a literal or arithmetic")

    def afford(self, op: type, left: Any, right: Any) -> None:
        """Refuse a result that would be too large, before it is computed."""
        if isinstance(left, int) and isinstance(right, int):
            bits = max(left.bit_length(), right.bit_length())
            if op is ast.Pow and abs(left) > 1:
                bits = max(bits, (left.bit_length() - 1) * right)
            elif op is ast.LShift:
                bits += right
            if bits > MAX_BITS:
                raise ValueError("number too large")
        elif op is ast.Mod and isinstance(left, (str, bytes)):
            raise ValueError("formatting is not arithmetic")
        elif not (isinstance(left, NUMBERS) and isinstance(right, NUMBERS)):
            times = [max(n, 1) for n in (left, right) if op is ast.Mult and isinstance(n, int)]
            self.room -= items_in([left, right], self.room) * max(times, default=1)
            if self.room < 0:
                raise ValueError("too many items")
