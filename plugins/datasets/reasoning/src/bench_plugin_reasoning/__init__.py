"""Benchmarks of reasoning and mathematics."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset, Scorer


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_reasoning._bbh import BBH
    from bench_plugin_reasoning._drop import DROP
    from bench_plugin_reasoning._gsm8k import GSM8K
    from bench_plugin_reasoning._math import MATH
    from bench_plugin_reasoning._mgsm import MGSM

    return as_datasets(GSM8K, DROP, MATH, MGSM, BBH)


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_reasoning._scorers import Bbh, Drop

    return {"drop": Drop, "bbh": Bbh}
