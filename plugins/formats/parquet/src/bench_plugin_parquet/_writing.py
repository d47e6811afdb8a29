"""Rows as typed columns, with JSON for a column whose values no one type would keep."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from bench.plugin import Export
from bench_plugin_files.jsontext import dumps
from bench_plugin_files.values import as_data

_GROUP_ROWS, _GROUP_CHARACTERS = 20_000, 2**25


def write_rows(export: Export) -> None:
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    for row in export.rows:
        for name, value in row.items():
            kinds[name].add(_kind(value))
    schema = pa.schema([(name, _type(found - {"null"})) for name, found in kinds.items()])
    with pq.ParquetWriter(export.stream, schema, compression="zstd") as writer:
        for group in _groups(export.rows):
            arrays = [_array([row.get(f.name) for row in group], f.type) for f in schema]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _kind(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return "texts" if all(isinstance(item, str) for item in value) else "other"
    if type(value) is int:
        return "int" if abs(value) < 2**53 else "other"
    return "null" if value is None else type(value).__name__


def _type(kinds: set[str]) -> Any:
    for allowed, arrow_type in (
        ({"str"}, pa.string()),
        ({"bool"}, pa.bool_()),
        ({"int"}, pa.int64()),
        ({"int", "float"}, pa.float64()),
        ({"texts"}, pa.list_(pa.string())),
    ):
        if kinds <= allowed:
            return arrow_type
    return pa.json_()


def _array(values: list[Any], arrow_type: Any) -> Any:
    if isinstance(arrow_type, pa.JsonType):
        values = [None if value is None else dumps(value) for value in values]
    try:
        return pa.array(values, arrow_type)
    except UnicodeEncodeError:
        return pa.array(as_data(values), arrow_type)


def _groups(rows: Iterable[Mapping[str, Any]]) -> Iterator[list[Mapping[str, Any]]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += sum(len(str(value)) for value in row.values())
        if len(group) >= _GROUP_ROWS or size >= _GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
