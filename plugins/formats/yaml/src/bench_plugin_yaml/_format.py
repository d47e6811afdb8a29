"""The loader and the serializer."""

from __future__ import annotations

import re
from typing import ClassVar

from attrs import frozen

from bench.plugin import Export, Loader, Serializer, Source, SourceFile
from bench_plugin_files.text import TextFile, head, text_output

_SUFFIXES = (".yaml", ".yml")
_ENTRY = r"""(- +)?(\w[\w .-]*|"[^"]*"|'[^']*'):( |$)|- +[{&]|-$"""


@frozen
class YamlLoader(Loader):
    suffixes: ClassVar[tuple[str, ...]] = _SUFFIXES

    key: str | None = None
    encoding: str | None = None

    def claim(self, file: SourceFile) -> float:
        lines = (line.rstrip() for line in head(file).split("\n", 200)[:200])
        content = [line for line in lines if line and not line.lstrip().startswith("#")]
        if not content:
            return 0.0
        if content[0].startswith("%YAML"):
            return 1.0
        content = [line for line in content if not line.startswith("---")] or content
        if not re.match(_ENTRY, content[0].lstrip()):
            return 0.35 if content[0].startswith(("{", "[")) else 0.0
        # A table may open with a title such as "Source: tickets", but its rows are not entries.
        outer = [line for line in content if not line.startswith((" ", "- "))]
        entries = sum(bool(re.match(_ENTRY, line)) for line in outer)
        return 0.85 if entries >= 0.8 * len(outer) else 0.2

    def load(self, file: SourceFile) -> Source:
        from bench_plugin_suite.documents import read_yaml

        return read_yaml(TextFile.check(file, self.encoding), self.key)


@frozen
class YamlSerializer(Serializer):
    suffixes: ClassVar[tuple[str, ...]] = _SUFFIXES

    def write(self, export: Export) -> None:
        from bench_plugin_suite.documents import write_yaml

        with text_output(export) as stream:
            write_yaml(export.rows, stream)
