"""Arrow's values as JSON data."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from bench import BenchError
from bench.plugin import Problem, Row, SourceFile
from bench_plugin_files import limits
from bench_plugin_files.jsontext import Decoder
from bench_plugin_files.values import as_field

Converter = Callable[[Any], Any]


def read_rows(file: SourceFile) -> Iterator[Row | Problem]:
    """Yield the rows, numbered from 1 in place of lines."""
    try:
        with pq.ParquetFile(file.path) as parquet:
            yield from _rows(file, parquet)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise BenchError(
            f"could not be read as Parquet: {str(error).strip().rstrip('.')}.",
            where=file.name,
            remedy="Check that it was copied whole, and is not a Git LFS pointer.",
        ) from error


def _rows(file: SourceFile, parquet: Any) -> Iterator[Row | Problem]:
    schema = parquet.schema_arrow
    for name, count in Counter(schema.names).items():
        if count > 1:
            remedy = "Give each column a name of its own."
            raise BenchError(f"{count} columns are named {name!r}.", where=file.name, remedy=remedy)
    # pandas saves an index that has no name under this one.
    fields = [field for field in schema if not field.name.startswith("__index_level_")]
    converters = {field.name: _converter(field.type, file.name) for field in fields}
    line = 0
    for batch in _batches(file, parquet, list(converters)):
        is_large = batch.nbytes > limits.MAX_ROW_CHARACTERS
        for record in batch.to_pylist():
            line += 1
            values = {}
            try:
                for name, stored in record.items():
                    if stored is not None and (value := converters[name](stored)) is not None:
                        values[name] = value
            except BenchError as error:
                yield error.problems[0].at(f"{file.name}:{line}", f"column {name!r}: ")
                continue
            if is_large and sum(len(str(v)) for v in values.values()) > limits.MAX_ROW_CHARACTERS:
                raise limits.row_too_large(f"{file.name}:{line}")
            if values:
                yield Row(values, line)


def _batches(file: SourceFile, parquet: Any, columns: list[str]) -> Iterator[Any]:
    packed = file.path.stat().st_size
    groups = range(parquet.num_row_groups)
    sizes = [parquet.metadata.row_group(group).total_byte_size for group in groups]
    limits.check_unpacked(sum(sizes), packed=packed, where=file.name)
    for group, size in enumerate(sizes):
        # A repeated value is stored once, so each row may be as large as its whole group.
        rows = max(16, min(1024, 2**30 // max(size, 1)))
        yield from parquet.iter_batches(rows, row_groups=[group], columns=columns)


def _converter(kind: Any, where: str, depth: int = 0) -> Converter:
    """Return what turns a value of this type, other than null, into JSON data."""
    if depth > limits.MAX_DEPTH:
        raise limits.too_deep(where)

    def inner(item_kind: Any) -> Converter:
        convert = _converter(item_kind, where, depth + 1)
        return lambda value: None if value is None else convert(value)

    if pa.types.is_dictionary(kind):
        return inner(kind.value_type)
    if pa.types.is_struct(kind):
        # A struct has the keys of every row's object, with null for those that this row lacks.
        members = {field.name: inner(field.type) for field in kind}
        return lambda value: {k: members[k](item) for k, item in value.items() if item is not None}
    if pa.types.is_map(kind):
        entry = inner(kind.item_type)
        return lambda pairs: {str(key): entry(item) for key, item in pairs}
    if hasattr(kind, "value_type"):
        member = inner(kind.value_type)
        return lambda items: [member(item) for item in items]
    if isinstance(kind, pa.JsonType):
        decoder = Decoder()
        return lambda text: _decoded(decoder, text)
    return _single if pa.types.is_float32(kind) else _scalar


def _decoded(decoder: Decoder, text: str) -> Any:
    try:
        return as_field(decoder.decode(text.strip())[0])
    except ValueError as error:
        raise BenchError(f"not valid JSON: {error}.", remedy="Mend the value.") from None


def _single(value: float) -> Any:
    # Arrow prints the shortest digits that give this 32-bit number: 0.1, not 0.10000000149.
    return _scalar(float(pa.scalar(value, pa.float32()).cast(pa.string()).as_py()))


def _scalar(value: Any) -> Any:
    if isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        # One missing value turns a data frame's whole numbers into floats.
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            remedy = "Remove the column: images and other binary data cannot be sent or scored."
            raise BenchError("holds bytes that are not text.", remedy=remedy) from None
    return f"{value:f}" if isinstance(value, Decimal) else str(value).removesuffix(" 00:00:00")
