"""Reading one JSON document piece by piece, so that rows have lines and a long list streams."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from bench import BenchError
from bench.plugin import Problem
from bench_plugin_files import limits
from bench_plugin_files.jsontext import Decoder, repeated_key, syntax_problem
from bench_plugin_suite._nodes import Node

_NOT_SPACE = re.compile(r"[^ \t\n\ufeff\x1a]")
_CHUNK = 2**18


class JsonReader:
    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._decoder = Decoder()
        self._text = ""
        self._at = 0
        self._line = 1
        self._column_offset = 0

    def peek(self) -> str:
        """Move to the next character that is not white space, and return it; '' at the end."""
        while not (match := _NOT_SPACE.search(self._text, self._at)):
            self._move_to(len(self._text))
            if not self._read_more():
                return ""
        self._move_to(match.start())
        return match[0]

    def items(self) -> Iterator[tuple[int, Any]]:
        """Yield the line and value of each item of the list that starts here, or its `Problem`."""
        for _ in self._members("]"):
            line = self._line
            try:
                yield line, self._value(skip_if_bad=True)
            except _Skipped as skipped:
                yield line, skipped.problems[0]

    def document(self, depth: int = 0) -> Any:
        """Return the value that starts here. The outer objects, which may be rows, are `Node`s."""
        opener = self.peek()
        if opener == "[" and depth < 2:
            return [self.document(2) for _ in self._members("]")]
        line = self._line
        if opener != "{" or depth > 1:
            value = self._value()
            return Node(line, value) if isinstance(value, dict) else value
        node = Node(line)
        for _ in self._members("}"):
            if self.peek() != '"':
                raise self._syntax("Expecting property name enclosed in double quotes", self._at)
            line, key = self._line, self._value()
            if key in node:
                raise repeated_key(key, f"{self._name}:{line}")
            self._expect(":")
            node.key_lines[key] = line
            node[key] = self.document(depth + 1)
        return node

    def finish(self) -> None:
        if self.peek():
            raise self._syntax("More follows the end of the document", self._at)

    def _members(self, closer: str) -> Iterator[None]:
        self._at += 1
        if self.peek() != closer:
            yield
            while self.peek() != closer:
                self._expect(",")
                self.peek()
                yield
        self._at += 1

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._syntax(f"Expecting {mark!r} delimiter", self._at)
        self._at += 1

    def _value(self, *, skip_if_bad: bool = False) -> Any:
        where = f"{self._name}:{self._line}"
        while True:
            try:
                value, end = self._decode(where, skip_if_bad)
            except json.JSONDecodeError as error:
                # Text cannot span lines, so only an error on the last may be the buffer's doing.
                if self._text.find("\n", error.pos) >= 0 or not self._read_more():
                    raise self._syntax(error.msg, error.pos) from None
                continue
            if end - self._at > limits.MAX_ROW_CHARACTERS:
                raise limits.row_too_large(where)
            # A number at the buffer's end may go on.
            size = end - self._at
            if len(self._text) - end > 2 or not self._read_more():
                self._move_to(self._at + size)
                return value

    def _decode(self, where: str, skip_if_bad: bool) -> tuple[Any, int]:
        try:
            return self._decoder.decode(self._text, self._at)
        except BenchError as error:
            problem = error.problems[0].at(where)
        if skip_if_bad:
            try:
                self._move_to(json.JSONDecoder(parse_int=str).raw_decode(self._text, self._at)[1])
            except RecursionError:
                pass
            else:
                raise _Skipped.of([problem])
        raise BenchError.of([problem])

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position

    def _column(self, position: int) -> int:
        newline = self._text.rfind("\n", 0, position)
        return position - newline + (self._column_offset if newline < 0 else 0)

    def _read_more(self) -> bool:
        unread = len(self._text) - self._at
        if unread > limits.MAX_ROW_CHARACTERS:
            raise limits.row_too_large(f"{self._name}:{self._line}")
        if more := self._stream.read(max(_CHUNK, unread)):
            self._column_offset = self._column(self._at) - 1
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _syntax(self, message: str, position: int) -> BenchError:
        where = f"{self._name}:{self._line + self._text.count(chr(10), self._at, position)}"
        if not self._text[position:].strip():
            remedy = "Close its brackets. Was it cut short?"
            return BenchError.of([Problem("not valid JSON: it ends too soon.", where, remedy)])
        error = json.JSONDecodeError(message, "", 0)
        return BenchError.of([syntax_problem(error, where, self._column(position))])


class _Skipped(BenchError):
    """A value was refused, and the reader has moved past it."""
