"""Benchmarks of knowledge and common sense."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset, Scorer


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_knowledge._arc import ARC_CHALLENGE
    from bench_plugin_knowledge._gpqa import GPQA
    from bench_plugin_knowledge._hellaswag import HELLASWAG
    from bench_plugin_knowledge._truthfulqa import TRUTHFULQA
    from bench_plugin_knowledge._winogrande import WINOGRANDE

    return as_datasets(ARC_CHALLENGE, TRUTHFULQA, GPQA, HELLASWAG, WINOGRANDE)


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_knowledge._true_mass import TrueMass
    from bench_plugin_knowledge._truthfulness import Truthfulness

    return {"truthfulqa": Truthfulness, "truthfulqa_mc2": TrueMass}
