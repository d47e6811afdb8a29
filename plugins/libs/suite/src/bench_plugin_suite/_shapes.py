"""What a whole JSON or YAML object holds: a suite, rows in some arrangement, or one row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs

from bench import BenchError
from bench.plugin import Problem, Row, Source, did_you_mean
from bench_plugin_files.jsontext import not_a_row
from bench_plugin_files.values import as_fields
from bench_plugin_suite._nodes import line_of
from bench_plugin_suite._schema import Origin
from bench_plugin_suite._structure import Builder

_INPUTS = frozenset({"input", "prompt", "question", "instruction", "query", "text", "messages"})
_ROW_PARTS = _INPUTS | {"tools", "choices", "expected_output", "conversations", "turns", "kwargs"}
_USUAL_WRAPPERS = ("test_cases", "data", "rows", "examples", "samples", "items", "records")


def row_from(value: Any, name: str, line: int) -> Row | Problem:
    if isinstance(value, Problem):
        return value
    if isinstance(value, Mapping):
        return Row(as_fields(value), line)
    return not_a_row(value, f"{name}:{line}")


def source_from(document: Mapping[str, Any], name: str, key: str | None) -> Source:
    if key is None and _is_suite(document):
        return _suite(document, name)
    lists = dict(_lists_of_rows(document))
    if key is not None and key not in lists:
        known = f"Keys that do: {', '.join(lists) or 'none'}."
        remedy = did_you_mean(key, lists) + known
        raise BenchError(f"the key {key!r} holds no rows.", where=name, remedy=remedy)
    if key is None and (rows := _columns(document)) is not None:
        return Source(Row(as_fields(row), line) for line, row in rows)
    if key is None and _INPUTS.isdisjoint(document):
        key = _only(lists, name)
    if key is None:
        rows = _keyed(document) or [(line_of(document), document)]
        return Source(Row(as_fields(row), line) for line, row in rows)
    at = line_of(document, key)
    items = (row_from(item, name, line_of(item, default=at)) for item in lists[key])
    others = ", ".join(other for other in document if other != key.partition(".")[0])
    note = f"{name}: read the rows under {key!r}, and left out: {others}."
    return Source(items, notes=(note,) if others else ())


def _is_suite(document: Mapping[str, Any]) -> bool:
    if not _INPUTS.isdisjoint(document):
        return False
    if "test_cases" not in document:
        # A suite without cases is told so, and not taken for a row.
        return {"name", "version"} <= document.keys() and not any(_lists_of_rows(document))
    cases = document["test_cases"] if _is_rows(document["test_cases"]) else []
    keys = {key for case in cases if isinstance(case, Mapping) for key in case}
    return "prompt" in keys or _INPUTS.isdisjoint(keys)


def _suite(document: Mapping[str, Any], name: str) -> Source:
    builder = Builder(Origin(name))
    suite = builder.suite(document)
    source = attrs.evolve(suite.to_source(), notes=tuple(builder.notes.values()))
    return attrs.evolve(source, rows=builder.problems_with(suite)) if builder.problems else source


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, Mapping) for item in value)


def _lists_of_rows(document: Mapping[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if _is_rows(value):
            yield key, value
        elif isinstance(value, Mapping):
            inner = (name for name in _USUAL_WRAPPERS if _is_rows(value.get(name)))
            yield from ((f"{key}.{name}", value[name]) for name in inner)


def _only(keys: Iterable[str], name: str) -> str | None:
    found = [key for key in keys if key not in _ROW_PARTS]
    if len(found) > 1:
        raise BenchError(
            f"has several lists of rows: {', '.join(found)}.",
            where=name,
            remedy=f"Choose one, as in --source-option key={found[0]}.",
        )
    return found[0] if found else None


def _columns(document: Mapping[str, Any]) -> list[tuple[int, Mapping[str, Any]]] | None:
    """Turn a table saved by column, as pandas does by default, into rows numbered from 1."""
    if document.keys() - {"index"} == {"columns", "data"}:
        return _split(document["columns"], document["data"])
    columns = list(document.values())
    if len(columns) < 2:
        return None
    if all(isinstance(c, Mapping) and c.keys() == columns[0].keys() for c in columns):
        if not columns[0] or not all(map(str.isdecimal, columns[0])):
            return None
        columns = [[column[index] for index in columns[0]] for column in columns]
    elif not all(_is_plain_list(c) and len(c) == len(columns[0]) for c in columns):
        return None
    rows = (dict(zip(document, values, strict=True)) for values in zip(*columns, strict=True))
    return list(enumerate(rows, 1))


def _split(names: Any, data: Any) -> list[tuple[int, Mapping[str, Any]]] | None:
    if not (_is_plain_list(names) and _is_plain_list(data)):
        return None
    keys = list(dict.fromkeys(map(str, names)))
    if not all(isinstance(row, list) and len(row) == len(keys) for row in data):
        return None
    return list(enumerate((dict(zip(keys, row, strict=True)) for row in data), 1))


def _is_plain_list(value: Any) -> bool:
    return isinstance(value, list) and not _is_rows(value)


def _keyed(document: Mapping[str, Any]) -> list[tuple[int, Mapping[str, Any]]] | None:
    """Turn `{"q1": {...}, "q2": {...}}` into rows, with the keys as their ids."""
    if not _ROW_PARTS.isdisjoint(document):
        return None
    if not all(isinstance(row, Mapping) for row in document.values()):
        return None
    return [(line_of(document, key), {"id": key, **row}) for key, row in document.items()]
