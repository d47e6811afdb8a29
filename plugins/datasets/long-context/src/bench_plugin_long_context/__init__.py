"""Benchmarks of long inputs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset, Scorer


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_long_context._infinitebench import INFINITEBENCH
    from bench_plugin_long_context._longbench import LONGBENCH
    from bench_plugin_long_context._longbench_v2 import LONGBENCH_V2
    from bench_plugin_long_context._nolima import NOLIMA, NoLiMaDataset

    return {**as_datasets(LONGBENCH, LONGBENCH_V2, INFINITEBENCH), "nolima": NoLiMaDataset(NOLIMA)}


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_long_context._nolima_scorer import NoLiMa
    from bench_plugin_long_context._scorers import InfiniteBench, LongBench, LongBenchV2

    return {
        "longbench": LongBench,
        "longbench_v2": LongBenchV2,
        "infinitebench": InfiniteBench,
        "nolima": NoLiMa,
    }
