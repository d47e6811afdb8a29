"""MMLU and MMLU-Pro."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_mmlu._mmlu import MMLU
    from bench_plugin_mmlu._mmlu_pro import MMLU_PRO

    return as_datasets(MMLU, MMLU_PRO)
