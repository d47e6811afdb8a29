"""Calling tools, and mending code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset, Scorer, Serializer


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_agents._apigen import APIGEN
    from bench_plugin_agents._bfcl import BFCL, BfclDataset
    from bench_plugin_agents._swebench.datasets import SETS, SweBenchDataset
    from bench_plugin_hub.benchmark import as_datasets

    swebench = {declared.name: SweBenchDataset(declared) for declared in SETS}
    return {"bfcl": BfclDataset(BFCL), **as_datasets(APIGEN), **swebench}


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_agents._bfcl_totals import BfclLeaderboard
    from bench_plugin_agents._swebench.scorer import SweBench

    return {"bfcl_leaderboard": BfclLeaderboard, "swebench": SweBench}


@hookimpl
def bench_serializers() -> dict[str, type[Serializer]]:
    from bench_plugin_agents._swebench.predictions import Predictions

    return {"swebench": Predictions}
