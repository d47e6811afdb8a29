"""The loader and the serializer."""

from __future__ import annotations

import re
from typing import ClassVar

from attrs import frozen

from bench.plugin import Export, Loader, Serializer, Source, SourceFile
from bench_plugin_files.jsontext import dumps
from bench_plugin_files.records import opens_with_records
from bench_plugin_files.text import TextFile, head, text_output


@frozen
class JsonLoader(Loader):
    suffixes: ClassVar[tuple[str, ...]] = (".json",)

    key: str | None = None
    encoding: str | None = None

    def claim(self, file: SourceFile) -> float:
        start = head(file).lstrip()
        if re.match(r'\[\s*(\{\s*["}]|\]\s*$)', start):
            return 1.0
        if not re.match(r'\{\s*["}]', start) or opens_with_records(start):
            return 0.0
        # One line in a .jsonl file is a row, unless it is plainly a wrapper of rows.
        wraps = re.search(r'"(test_cases|data|rows|examples)"\s*:\s*\[\s*\{', start)
        return 0.95 if wraps and not re.search(r'\n\{\s*"', start) else 0.8

    def load(self, file: SourceFile) -> Source:
        from bench_plugin_suite.documents import read_json

        return read_json(TextFile.check(file, self.encoding), self.key)


@frozen
class JsonSerializer(Serializer):
    suffixes: ClassVar[tuple[str, ...]] = (".json",)

    def write(self, export: Export) -> None:
        with text_output(export) as stream:
            stream.write("[")
            for number, row in enumerate(export.rows):
                stream.write(",\n  " if number else "\n  ")
                stream.write(dumps(row, indent=True).replace("\n", "\n  "))
            stream.write("\n]\n")
