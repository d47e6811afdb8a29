"""YAML's events as data, with lines, scalars as typed, and bounds on nesting and aliases."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from bench import BenchError
from bench.plugin import Problem
from bench_plugin_files import limits
from bench_plugin_files.jsontext import repeated_key
from bench_plugin_files.values import Typed, decimal
from bench_plugin_suite._nodes import Node

MAX_ALIASED_VALUES = 5_000_000
MAX_ALIASED_CHARACTERS = 1_000_000_000

_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", _STANDARD + "str", _STANDARD + "timestamp"}
_OTHER_TAGS = {_STANDARD + name for name in ("int", "float", "bool", "null", "map", "seq")}
_NUMBER = re.compile(r"[-+]?(?:(0|[1-9][0-9]{0,99})|(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)"
                     r"(?:[eE][-+]?[0-9]+)?)")  # fmt: skip
_WORDS: dict[str, Any] = {
    "": None,
    "~": None,
    ".nan": None,
    "true": True,
    "false": False,
    **{word: Typed(None, word) for word in ("null", "Null", "NULL")},
    **{word: Typed(True, word) for word in ("True", "TRUE")},
    **{word: Typed(False, word) for word in ("False", "FALSE")},
}
_QUOTE_IT = "Check the indentation, and quote text that holds ': ' or opens with a symbol."


def parse_events(source: str | TextIO, name: str) -> Iterator[Any]:
    try:
        yield from YAML(typ="safe", pure=True).parse(source)
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        context = getattr(error, "context_mark", None)
        what = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if context and mark and context.line != mark.line:
            what += f", {getattr(error, 'context', '')} from line {context.line + 1}"
        where = f"{name}:{mark.line + 1}" if mark else name
        raise BenchError(f"not valid YAML: {what}.", where=where, remedy=_QUOTE_IT) from None


def _plain_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if not (match := _NUMBER.fullmatch(text)):
        return text
    if match[1] is None:
        return decimal(text)
    return int(text) if str(int(text)) == text else Typed(int(text), text)


class _Anchored(NamedTuple):
    value: Any
    values: int
    characters: int
    height: int


class YamlReader:
    def __init__(self, source: str | TextIO, name: str) -> None:
        self._events, self._name = parse_events(source, name), name
        self._anchors: dict[str, _Anchored] = {}
        self._values = self._characters = self._deepest = 0
        self._aliased_values = self._aliased_characters = 0
        self.problems: list[Problem] = []
        """Faults that the reader went on from. The caller takes them out."""

    def parts(self) -> Iterator[tuple[int, Any, bool]]:
        """Yield each document, or each item of one that is a list: line, value, and which it is."""
        for event in self._events:
            if isinstance(event, events.SequenceStartEvent):
                while not isinstance(item := next(self._events), events.SequenceEndEvent):
                    yield item.start_mark.line + 1, self._value(item, 1), True
            elif isinstance(event, events.NodeEvent):
                yield event.start_mark.line + 1, self._value(event, 0), False

    def _where(self, event: Any) -> str:
        return f"{self._name}:{event.start_mark.line + 1}"

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            return self._alias(event, depth)
        if event.tag and event.tag not in _TEXT_TAGS | _OTHER_TAGS:
            message = f"the tag {event.tag.replace(_STANDARD, '!!')} is not supported."
            remedy = "Remove it. Quote text that opens with '!'."
            self.problems.append(Problem(message, self._where(event), remedy))
        values, characters, deepest = self._values, self._characters, self._deepest
        self._values, self._deepest = values + 1, depth
        value = self._content(event, depth)
        size = self._characters - characters
        if depth and size > limits.MAX_ROW_CHARACTERS and not isinstance(value, list):
            raise limits.row_too_large(self._where(event))
        if event.anchor:
            height = self._deepest - depth
            self._anchors[event.anchor] = _Anchored(value, self._values - values, size, height)
        self._deepest = max(deepest, self._deepest)
        return value

    def _content(self, event: Any, depth: int) -> Any:
        if isinstance(event, events.ScalarEvent):
            self._characters += len(event.value)
            is_text = event.tag in _TEXT_TAGS or (event.style and not event.tag)
            return event.value if is_text else _plain_scalar(event.value)
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep(self._where(event))
        if isinstance(event, events.MappingStartEvent):
            return self._mapping(event, depth + 1)
        items = []
        while not isinstance(item := next(self._events), events.SequenceEndEvent):
            items.append(self._value(item, depth + 1))
        return items

    def _mapping(self, start: Any, depth: int) -> Node:
        node = Node(start.start_mark.line + 1)
        merged: list[Any] = []
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            key = self._value(event, depth)
            value = self._value(next(self._events), depth)
            if isinstance(key, (dict, list)):
                remedy = "Quote text that opens with a bracket, as in prompt: '{{question}}'."
                message = "a key must be text, not a list or an object."
                self.problems.append(Problem(message, self._where(event), remedy))
                continue
            if not isinstance(key, str):
                key = key.text if isinstance(key, Typed) else json.dumps(key)
            sources = value if isinstance(value, list) else [value]
            is_merge = key == "<<" and not getattr(event, "style", None)
            if is_merge and all(isinstance(source, dict) for source in sources):
                merged += sources
            elif key in node:
                self.problems += repeated_key(key, self._where(event)).problems
            else:
                node[key], node.key_lines[key] = value, event.start_mark.line + 1
        for source in merged:
            node.update({key: value for key, value in source.items() if key not in node})
        return node

    def _alias(self, event: Any, depth: int) -> Any:
        anchored = self._anchors.get(event.anchor)
        if anchored is None:
            raise BenchError(
                f"*{event.anchor} refers to no finished value above it.",
                where=self._where(event),
                remedy=f"Mark a value with &{event.anchor}, or quote text that opens with '*'.",
            )
        self._values += anchored.values
        self._characters += anchored.characters
        self._aliased_values += anchored.values
        self._aliased_characters += anchored.characters
        self._deepest = max(self._deepest, depth + anchored.height)
        if self._deepest > limits.MAX_DEPTH + 1:
            raise limits.too_deep(self._where(event))
        if (
            self._aliased_values > MAX_ALIASED_VALUES
            or self._aliased_characters > MAX_ALIASED_CHARACTERS
        ):
            raise BenchError(
                f"aliases expand to more than the limit of {MAX_ALIASED_VALUES:,} values or "
                f"{MAX_ALIASED_CHARACTERS:,} characters.",
                where=self._where(event),
                remedy="Use fewer aliases inside values that are aliased themselves.",
            )
        return anchored.value
