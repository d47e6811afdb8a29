"""JSON and YAML files as sources, for those formats' plugins."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

import attrs

from bench import BenchError
from bench.plugin import Problem, Row, Source
from bench_plugin_files.records import read_records
from bench_plugin_files.text import TextFile
from bench_plugin_suite._json_reader import JsonReader
from bench_plugin_suite._shapes import row_from, source_from


def read_json(text: TextFile, key: str | None = None) -> Source:
    """Read a suite, a list of rows, or an object that holds rows (under `key`, if given)."""
    with text.open() as stream:
        reader = JsonReader(stream, text.name)
        opener = reader.peek()
        if opener in ("[", ""):
            return Source(_json_list(text), notes=text.notes)
        document = reader.document()
        if opener != "{" or reader.peek() == "{":
            return Source(read_records(text), notes=text.notes)
        reader.finish()
    return _noted(source_from(document, text.name, key), text)


def _json_list(text: TextFile) -> Iterator[Row | Problem]:
    with text.open() as stream:
        reader = JsonReader(stream, text.name)
        while reader.peek() == "[":
            for line, item in reader.items():
                yield row_from(item, text.name, line)
        reader.finish()


def read_yaml(text: TextFile, key: str | None = None) -> Source:
    """Read what `read_json` does, or several documents that are each a row or a list of rows."""
    parts = _yaml_parts(text)
    start = list(itertools.islice(parts, 2))
    if len(start) == 1 and isinstance(start[0][1], Mapping) and not start[0][2]:
        return _noted(source_from(start[0][1], text.name, key), text)
    rows = (row_from(value, text.name, line) for line, value, _ in itertools.chain(start, parts))
    return Source(rows, notes=text.notes)


def _yaml_parts(text: TextFile) -> Iterator[tuple[int, Any, bool]]:
    from bench_plugin_suite._yaml_reader import YamlReader

    # The parser is slow, so a line that is over the limit is looked for first.
    for _ in text.lines():
        pass
    with text.open() as stream:
        reader = YamlReader(stream, text.name)
        for line, value, is_item in reader.parts():
            if reader.problems and not is_item:
                raise BenchError.of(reader.problems)
            if reader.problems:
                yield from ((line, problem, True) for problem in reader.problems)
                reader.problems.clear()
            elif value is not None:
                yield line, value, is_item


def _noted(source: Source, text: TextFile) -> Source:
    return attrs.evolve(source, notes=(*text.notes, *source.notes))


def write_yaml(rows: Iterable[Mapping[str, Any]], stream: TextIO) -> None:
    from bench_plugin_suite._yaml_writer import block

    remaining, written = iter(rows), False
    while batch := list(itertools.islice(remaining, 100)):
        stream.write(block(batch))
        written = True
    if not written:
        stream.write("[]\n")
