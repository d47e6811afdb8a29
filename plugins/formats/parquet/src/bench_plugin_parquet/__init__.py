"""Reads and writes Parquet."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Loader, Serializer


@hookimpl
def bench_loaders() -> dict[str, type[Loader]]:
    from bench_plugin_parquet._format import ParquetLoader

    return {"parquet": ParquetLoader}


@hookimpl
def bench_serializers() -> dict[str, type[Serializer]]:
    from bench_plugin_parquet._format import ParquetSerializer

    return {"parquet": ParquetSerializer}
