"""Entailment in contracts, and verification of scientific claims."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_nli._contract_nli import CONTRACT_NLI
    from bench_plugin_nli._scifact import SCIFACT

    return as_datasets(CONTRACT_NLI, SCIFACT)
