"""A row's code prompt and tests."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Any

from attrs import frozen

from bench.plugin import BenchError, Sample
from bench_plugin_code._execution import Program
from bench_plugin_code._syntax import DEFINITIONS, bound, executed, globals_used, parse, statements

_FORMS = "Give test (which defines check) with entry_point, or test_list, a list of asserts."


@frozen(kw_only=True)
class Task:
    prompt: str
    """The input, if it is Python; else empty."""
    indent: str
    """The indent of the body that the prompt leaves open; else empty."""
    wanted: frozenset[str]
    """The names that the tests need."""
    before: Mapping[str, str]
    after: Mapping[str, str]
    entry_point: str | None

    def program(self, code: str, *, continues_prompt: bool) -> Program:
        parts = {"<prompt>": _closed(self.prompt), "<reply>": code}
        if continues_prompt:
            parts = {"<reply>": self.prompt + code}
        return Program({**self.before, **parts, **self.after}, self.entry_point)


def read_task(sample: Sample) -> Task:
    """Raise `BenchError` for tests that could not run, or that anything would pass."""
    imports, setup, test, asserts = (
        _source(sample.extra, column)
        for column in ("test_imports", "test_setup_code", "test", "test_list")
    )
    tests = "\n".join(filter(None, (test, asserts)))
    if not tests:
        raise BenchError("the row has no tests.", remedy=_FORMS)
    entry_point = _entry_point(sample.extra.get("entry_point"), tests)
    given = {name for line in statements(f"{imports}\n{setup}\n{tests}") for name in bound(line)}
    wanted = (globals_used(setup) | globals_used(tests)) - given
    if entry_point:
        wanted = {re.split(r"\W", entry_point)[0]}
    prompt = _code_prompt(sample.input)
    return Task(
        prompt=prompt,
        indent=_open_indent(prompt),
        wanted=frozenset(wanted),
        before={"<imports>": imports},
        after={"<set-up>": setup, "<tests>": tests},
        entry_point=entry_point,
    )


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _source(extra: Mapping[str, Any], column: str) -> str:
    value = extra.get(column) or ""
    lines = value if isinstance(value, (list, tuple)) else [value]
    if not all(isinstance(line, str) for line in lines):
        raise BenchError(f"{column} must be Python source, or a list of it.", remedy=_FORMS)
    source = unix_lines("\n".join(line.strip() for line in lines)).strip()
    if isinstance(error := parse(source), SyntaxError):
        raise BenchError(
            f"{column} is not valid Python: {error.msg} (its line {error.lineno}).",
            remedy="Mend the test. Only Python can be run.",
        )
    return source


def _entry_point(name: Any, tests: str) -> str | None:
    """Return the function to hand to `check`, or `None` where the tests run by themselves."""
    nodes = [node for line in statements(tests) for node in executed(line)]
    functions = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
    if "check" in functions and name:
        if not isinstance(name, str) or not re.fullmatch(
            r"[^\W\d]\w*(\(\))?(\.\w+)*", name.strip()
        ):
            raise BenchError(f"entry_point must name a function; got {name!r}.", remedy=_FORMS)
        return name.strip()
    called = {n.func.id for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
    asserted = any(
        isinstance(node, (ast.Assert, ast.Raise))
        or (isinstance(node, ast.Attribute) and node.attr.startswith("assert"))
        for node in nodes
    )
    if not asserted and not called & functions:
        raise BenchError("nothing runs the row's tests, so any reply would pass.", remedy=_FORMS)
    return None


def _code_prompt(value: Any) -> str:
    text = value.get("context") if isinstance(value, Mapping) else value
    if not isinstance(text, str):
        return ""
    text = unix_lines(text).rstrip() + "\n"
    is_code = any(isinstance(line, DEFINITIONS) for line in statements(_closed(text)))
    return text if is_code else ""


def _closed(prompt: str) -> str:
    """Give a body to a prompt that ends with a bare signature."""
    if isinstance(parse(prompt), SyntaxError):
        return f"{prompt}{_indent_of(prompt.splitlines()[-1])}    pass\n"
    return prompt


def _open_indent(prompt: str) -> str:
    closed = _closed(prompt)
    body = statements(closed)
    if not body or not isinstance(body[-1], DEFINITIONS):
        return ""
    last: ast.stmt = body[-1]
    while isinstance(last, DEFINITIONS):
        last = last.body[-1]
    return _indent_of(closed.split("\n")[last.lineno - 1])


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
