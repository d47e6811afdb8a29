"""The loader and the serializer."""

from __future__ import annotations

from typing import ClassVar

from attrs import frozen

from bench.plugin import Export, Loader, Serializer, Source, SourceFile

_SUFFIXES = (".parquet", ".pq")


@frozen
class ParquetLoader(Loader):
    suffixes: ClassVar[tuple[str, ...]] = _SUFFIXES

    def claim(self, file: SourceFile) -> float:
        with file.path.open("rb") as stream:
            return float(stream.read(4) == b"PAR1")

    def load(self, file: SourceFile) -> Source:
        from bench_plugin_parquet._reading import read_rows

        return Source(read_rows(file))


@frozen
class ParquetSerializer(Serializer):
    suffixes: ClassVar[tuple[str, ...]] = _SUFFIXES

    def write(self, export: Export) -> None:
        from bench_plugin_parquet._writing import write_rows

        write_rows(export)
