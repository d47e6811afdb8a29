"""A stream of JSON objects: one to a line as a rule, but also pretty-printed or run together."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from bench import BenchError
from bench.plugin import Problem, Row
from bench_plugin_files import limits
from bench_plugin_files.jsontext import Decoder, not_a_row, syntax_problem
from bench_plugin_files.text import TextFile
from bench_plugin_files.values import as_fields

# Files that were joined keep their byte-order marks, and rows cut from a list keep their commas.
_BETWEEN = re.compile(r"(?:[\s,\ufeff\x1a]+|(?:#|//).*)*+")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')


def opens_with_records(start: str) -> bool:
    """Say whether the start of a file shows one JSON object followed by another."""
    position = _skip(start, 0)
    if not start.startswith("{", position):
        return False
    try:
        _, end = json.JSONDecoder().raw_decode(start, position)
    except (ValueError, RecursionError):
        return re.search(r'\}[ \t]*\n\s*\{\s*"', start) is not None
    return start.startswith("{", _skip(start, end))


def read_records(text: TextFile) -> Iterator[Row | Problem]:
    decoder = Decoder()
    decode = decoder.decode
    pending: _Pending | None = None
    for number, line in text.lines():
        if pending and pending.is_cut_off_by(line):
            yield from pending.rows(decoder)
            pending = None
        if pending is None:
            try:
                value, end = decode(line)
            except (ValueError, BenchError):
                pass
            else:
                if type(value) is dict and line[end:] == "\n":
                    yield Row(value if decoder.is_plain else as_fields(value), number)
                    continue
            if _skip(line, 0) == len(line):
                continue
            pending = _Pending(text.name, number)
        pending.add(line)
        if pending.depth <= 0:
            yield from pending.rows(decoder)
            pending = None
    if pending:
        yield from pending.rows(decoder)


def _skip(text: str, position: int) -> int:
    match = _BETWEEN.match(text, position)
    return match.end() if match else position


class _Pending:
    """The lines of a record that does not fill exactly one, or that is broken."""

    def __init__(self, name: str, line: int) -> None:
        self.name, self.line = name, line
        self.lines: list[str] = []
        self.depth = self.size = 0
        self.awaits_value = False

    def add(self, line: str) -> None:
        self.lines.append(line)
        self.size += len(line)
        if self.size > limits.MAX_ROW_CHARACTERS:
            raise limits.row_too_large(f"{self.name}:{self.line}")
        if bare := _STRING.sub('"', line).rstrip():
            self.depth += bare.count("{") + bare.count("[") - bare.count("}") - bare.count("]")
            self.awaits_value = bare[-1] in "[,:"

    def is_cut_off_by(self, line: str) -> bool:
        return line.startswith("{") and not self.awaits_value

    def rows(self, decoder: Decoder) -> Iterator[Row | Problem]:
        text = "".join(self.lines).rstrip()
        line, counted, end = self.line, 0, 0
        while (start := _skip(text, end)) < len(text):
            line += text.count("\n", counted, start)
            counted, where = start, f"{self.name}:{line}"
            try:
                value, end = decoder.decode(text, start)
            except json.JSONDecodeError as error:
                # An error at the opening of the next row is this row's.
                if error.pos < len(text) and not text.startswith("\n{", error.pos - 1):
                    where = f"{self.name}:{self.line + error.lineno - 1}"
                    yield syntax_problem(error, where, error.colno)
                else:
                    remedy = "Close its brackets. Was it cut short?"
                    yield Problem("not valid JSON: the row is never closed.", where, remedy)
                return
            except BenchError as error:
                yield error.problems[0].at(where)
                return
            if not isinstance(value, dict):
                yield not_a_row(value, where)
                return
            yield Row(as_fields(value), line)
