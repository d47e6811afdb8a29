"""IFEval, AlpacaEval and MT-Bench."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_instructions._benchmarks import ALPACA_EVAL, IFEVAL, MT_BENCH

    return as_datasets(ALPACA_EVAL, IFEVAL, MT_BENCH)
