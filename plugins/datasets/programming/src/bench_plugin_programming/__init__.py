"""HumanEval and MBPP."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_programming._benchmarks import HUMANEVAL, MBPP

    return as_datasets(HUMANEVAL, MBPP)
