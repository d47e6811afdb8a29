"""The serializer. Every run imports it, so its work is imported on use."""

from __future__ import annotations

from typing import ClassVar

import attrs

from bench import BenchError
from bench.plugin import Export, Serializer


@attrs.frozen
class MarkdownSerializer(Serializer):
    suffixes: ClassVar[tuple[str, ...]] = (".md",)
    needs_report: ClassVar[bool] = True

    def write(self, export: Export) -> None:
        from bench_plugin_markdown._comment import write_markdown

        if export.report is None:
            raise BenchError("markdown is a format for reports, not for rows.", where=export.name)
        write_markdown(export.report, export.stream)
