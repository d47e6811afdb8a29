"""Looking at Python source without running it."""

from __future__ import annotations

import ast
import symtable
import threading
import warnings
from collections.abc import Iterator
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)

_NAME = "<inspected code>"
# Python 3.11's syntax trees share one depth counter between threads.
_LOCK = threading.Lock()

warnings.filterwarnings("ignore", module=_NAME)


def parse(source: str) -> ast.Module | SyntaxError:
    """Return the tree of a program that would compile, or else why it would not."""
    try:
        with _LOCK:
            compile(source, _NAME, "exec", dont_inherit=True)
            return ast.parse(source, _NAME)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))


def literal(source: str) -> Any:
    """Return the value that a literal stands for, or `None` if the text is not one."""
    try:
        with _LOCK:
            return ast.literal_eval(source)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None


def statements(source: str) -> list[ast.stmt]:
    """Return the top-level statements; there are none in prose, even such as "Sorry"."""
    tree = parse(source)
    if isinstance(tree, SyntaxError):
        return []
    idle = (ast.Name, ast.Constant, ast.Tuple, ast.Compare)
    return [s for s in tree.body if not (isinstance(s, ast.Expr) and isinstance(s.value, idle))]


def executed(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes that importing would reach, going into no definition or `__main__` guard."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        guarded = isinstance(node, ast.If) and "__name__" in _names(node.test)
        if not guarded and not isinstance(node, DEFINITIONS):
            pending += ast.iter_child_nodes(node)


def bound(statement: ast.stmt) -> set[str]:
    """Return the global names that a statement gives a meaning to. A stub gives none."""
    names = set()
    for node in executed(statement):
        if isinstance(node, DEFINITIONS) and not _is_stub(node):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def globals_used(source: str) -> set[str]:
    names, pending = set(), [symtable.symtable(source, _NAME, "exec")]
    while pending:
        table = pending.pop()
        names |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
        pending += table.get_children()
    return names


def _names(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _is_stub(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    return isinstance(node, FUNCTIONS) and all(
        isinstance(line, ast.Pass)
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        or (isinstance(line, ast.Raise) and "NotImplementedError" in _names(line))
        for line in node.body
    )
