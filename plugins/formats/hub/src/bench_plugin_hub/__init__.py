"""Data sets on the Hugging Face Hub. Benchmarks build on `bench_plugin_hub.benchmark`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset


@hookimpl
def bench_datasets() -> dict[str, type[Dataset]]:
    from bench_plugin_hub._any_dataset import AnyDataset

    return {"hub": AnyDataset}
