"""The serializer. Every run imports it, so its work is imported on use."""

from __future__ import annotations

from typing import ClassVar

import attrs

from bench import BenchError
from bench.plugin import Export, Serializer


@attrs.frozen
class JunitSerializer(Serializer):
    suffixes: ClassVar[tuple[str, ...]] = (".xml",)
    needs_report: ClassVar[bool] = True

    def write(self, export: Export) -> None:
        from bench_plugin_junit._suites import write_junit

        if export.report is None:
            raise BenchError("junit is a format for reports, not for rows.", where=export.name)
        write_junit(export.report, export.stream)
