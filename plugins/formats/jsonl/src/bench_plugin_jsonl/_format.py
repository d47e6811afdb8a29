"""The loader and the serializer."""

from __future__ import annotations

from typing import ClassVar

from attrs import frozen

from bench.plugin import Export, Loader, Serializer, Source, SourceFile
from bench_plugin_files.jsontext import dumps
from bench_plugin_files.records import opens_with_records, read_records
from bench_plugin_files.text import TextFile, head, text_output

_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines")


@frozen
class JsonlLoader(Loader):
    suffixes: ClassVar[tuple[str, ...]] = _SUFFIXES

    encoding: str | None = None

    def claim(self, file: SourceFile) -> float:
        start = head(file)
        if opens_with_records(start):
            return 1.0
        return 0.4 if start.lstrip().startswith("{") or '\n{"' in start else 0.0

    def load(self, file: SourceFile) -> Source:
        text = TextFile.check(file, self.encoding)
        return Source(read_records(text), notes=text.notes)


@frozen
class JsonlSerializer(Serializer):
    suffixes: ClassVar[tuple[str, ...]] = _SUFFIXES

    def write(self, export: Export) -> None:
        with text_output(export) as stream:
            for row in export.rows:
                line = dumps(row)
                if not line.isascii():
                    # Valid in JSON, but many readers split lines at them.
                    for separator in "\x85\u2028\u2029":
                        line = line.replace(separator, f"\\u{ord(separator):04x}")
                stream.write(line + "\n")
