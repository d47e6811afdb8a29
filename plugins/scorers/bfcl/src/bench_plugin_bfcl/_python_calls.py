"""Reading `[f(a=1), g(b="x")]`. The text is parsed, and nothing in it is ever run."""

from __future__ import annotations

import ast
import operator
import warnings
from collections.abc import Callable
from typing import Any

from bench.plugin import ToolCall

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_LARGEST_NUMBER = 10**308
_LARGEST_EXPONENT = 400


def python_calls(listed: str) -> list[ToolCall] | None:
    """Return the calls in a Python list, or `None` if it is anything else."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Of escapes such as "\d".
            tree = ast.parse(listed, mode="eval").body
        if not isinstance(tree, (ast.List, ast.Tuple)):
            return None
        return [_call(node) for node in tree.elts]
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
        return None


def _call(node: ast.expr) -> ToolCall:
    if not isinstance(node, ast.Call):
        raise ValueError("not a call")
    # As in BFCL, positional arguments are passed over.
    arguments = {keyword.arg or "**": _value(keyword.value) for keyword in node.keywords}
    return ToolCall(ast.unparse(node.func), arguments)


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | bool() | None):
            return node.value
        case ast.Constant(value=value) if value is Ellipsis:
            return "..."
        case ast.List(elts=items):
            return list(map(_value, items))
        case ast.Tuple(elts=items):
            return tuple(map(_value, items))
        case ast.Dict(keys=keys, values=values):
            return dict(zip(map(_value, keys), map(_value, values), strict=True))
        case ast.Call(keywords=[_, *_]):
            inner = _call(node)
            return {inner.name: inner.arguments}
        case ast.Name() | ast.Call() | ast.Subscript():
            return ast.unparse(node)
        case _:
            return _number(node)


def _number(node: ast.expr | None) -> int | float:
    """Work out a number such as `-3` or `1/6`, within bounds that keep it instant."""
    match node:
        case ast.Constant(value=result):
            pass
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            result = -_number(operand)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            result = _number(operand)
        case ast.BinOp(op=sign) if type(sign) in _OPERATORS:
            left, right = _number(node.left), _number(node.right)
            if isinstance(sign, ast.Pow) and abs(right) > _LARGEST_EXPONENT:
                raise OverflowError
            result = _OPERATORS[type(sign)](left, right)
        case _:
            result = None
    if not isinstance(result, (int, float)) or not abs(result) <= _LARGEST_NUMBER:
        raise ValueError("not a number")
    return result
