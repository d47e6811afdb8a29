"""The serializer. Every run imports it, so its work is imported on use."""

from __future__ import annotations

from typing import ClassVar

import attrs

from bench import BenchError
from bench.plugin import Export, Serializer


@attrs.frozen
class HtmlSerializer(Serializer):
    suffixes: ClassVar[tuple[str, ...]] = (".html", ".htm")
    needs_report: ClassVar[bool] = True

    def write(self, export: Export) -> None:
        from bench_plugin_html._page import write_html

        if export.report is None:
            raise BenchError("html is a format for reports, not for rows.", where=export.name)
        write_html(export.report, export.stream)
