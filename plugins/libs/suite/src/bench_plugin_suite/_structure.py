"""Between a file's data and a suite."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import attrs

from bench import BenchError
from bench.plugin import Problem, as_text, did_you_mean
from bench_plugin_files.values import Typed, as_data, kind_of
from bench_plugin_suite._nodes import line_of
from bench_plugin_suite._schema import Case, Config, Origin, Suite

T = TypeVar("T", Suite, Case, Config)

_KEYS: dict[type, tuple[str, ...]] = {
    cls: tuple(name for name in attrs.fields_dict(cls) if name not in ("extra", "line", "origin"))
    for cls in (Suite, Case, Config)
}
_TEXTS = {"name", "version", "description", "id", "prompt", "category", "expected", "model"}
_HINTS = {
    "expected": "Give one text. Fragments that must all appear go in `references`.",
    "prompt": "In YAML, quote a prompt that opens with a bracket or holds a colon.",
}


def _as_typed(value: Any) -> Any:
    """Return a scalar as text, and anything else as data, for its field's check to judge."""
    if isinstance(value, Typed):
        return value.text
    return as_text(value) if isinstance(value, (bool, int, float)) else as_data(value)


def _as_number(value: Any, *, whole: bool) -> Any:
    """Take "0.7" and 500.0 for the numbers that they plainly mean."""
    if isinstance(value, str) and re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        value = float(value)
    return int(value) if whole and isinstance(value, float) and value.is_integer() else value


class Builder:
    """Builds a suite from all that is sound in a document, and lists what is not."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self.problems: list[Problem] = []
        self.notes: dict[str, str] = {}
        """By the unknown key that each is about."""

    def suite(self, document: Any) -> Suite:
        suite = self._build(Suite, document, "", 0)
        if suite is None:
            raise BenchError.of(self.problems)
        suite.origin = self._origin
        return suite

    def problems_with(self, suite: Suite) -> list[Problem]:
        """Return the problems met in building, and those of the cases that could be built."""
        rows = suite.to_source().rows if suite.test_cases else ()
        found = [*self.problems, *(row for row in rows if isinstance(row, Problem))]
        # They name one file, so a shorter place is an earlier line.
        return sorted(found, key=lambda problem: (len(problem.where), problem.where))

    def _where(self, line: int) -> str:
        return f"{self._origin.name}:{line}" if line else self._origin.name

    def _build(self, cls: type[T], data: Any, label: str, line: int) -> T | None:
        if not isinstance(data, Mapping):
            message = f"{label}expected names with values, found {kind_of(data)}."
            remedy = f"The names are: {', '.join(_KEYS[cls])}."
            self.problems.append(Problem(message, self._where(line), remedy))
            return None
        values: dict[str, Any] = {"extra": {}}
        sound = True
        for key, attribute in attrs.fields_dict(cls).items():
            if key not in _KEYS[cls]:
                continue
            at = line_of(data, key, default=line)
            try:
                value = self._field(key, data.get(key), label, at)
                if value is not None and attribute.validator:
                    attribute.validator(None, attribute, value)
                    values[key] = value
                elif attribute.default is attrs.NOTHING:
                    raise BenchError(f"{key} is missing.", remedy=_missing(key, data, cls))
            except BenchError as error:
                message, remedy = error.problems[0].message, error.problems[0].remedy
                remedy = remedy or _HINTS.get(key, "")
                self.problems.append(Problem(label + message, self._where(at), remedy))
                sound = False
        for key in data:
            if key not in _KEYS[cls]:
                values["extra"][key] = as_data(data[key])
                where = self._where(line_of(data, key, default=line))
                note = f"{where}: {key!r} is not one of a suite's keys, and changes nothing. "
                self.notes.setdefault(key, (note + did_you_mean(key, _KEYS[cls])).strip())
        if cls is Suite:
            # Built even so, for its cases to be checked in the same go.
            return cls(**{"name": self._origin.name, **values})
        return cls(**values) if sound else None

    def _field(self, key: str, value: Any, label: str, line: int) -> Any:
        if value is None or (isinstance(value, Typed) and value.value is None):
            return None
        if key in _TEXTS:
            return _as_typed(value)
        if key in ("temperature", "top_p", "max_tokens"):
            return _as_number(as_data(value), whole=key == "max_tokens")
        if key in ("references", "stop"):
            return [_as_typed(item) for item in (value if isinstance(value, list) else [value])]
        if key == "variables" and isinstance(value, Mapping):
            return {name: _as_typed(item) for name, item in value.items() if item is not None}
        if key in ("config", "defaults"):
            return self._build(Config, value, f"{label}{key}: ", line)
        if key == "test_cases" and isinstance(value, list):
            cases = (self._case(item, number, line) for number, item in enumerate(value, 1))
            return [case for case in cases if case]
        return as_data(value)

    def _case(self, data: Any, number: int, line: int) -> Case | None:
        name = _as_typed(data.get("id")) if isinstance(data, Mapping) else None
        line = line_of(data, default=line)
        case = self._build(Case, data, f"case {name or number!r}: ", line)
        if case:
            case.line = line
        return case


def _missing(key: str, data: Mapping[str, Any], cls: type) -> str:
    others = (name for name in data if name not in _KEYS[cls])
    near = next((name for name in others if did_you_mean(name, [key])), None)
    return f"Is {near!r} a misspelling of it?" if near else "Add it."


def to_data(item: Suite | Case | Config) -> dict[str, Any]:
    """Return what a file would hold: only the fields that are set."""
    data = {}
    for key in _KEYS[type(item)]:
        value = getattr(item, key)
        if isinstance(value, Config):
            value = to_data(value)
        elif isinstance(value, (list, tuple)):
            value = [to_data(entry) if isinstance(entry, Case) else entry for entry in value]
        # An empty `stop` is set: it takes away the suite's.
        if value not in (None, {}, []) or (key == "stop" and value is not None):
            data[key] = value
    return data | item.extra
