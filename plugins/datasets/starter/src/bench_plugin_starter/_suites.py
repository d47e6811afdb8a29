"""The starter suites as named datasets."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from bench import BenchError
from bench.plugin import Dataset, DatasetInfo, DatasetQuery, Source, did_you_mean

if TYPE_CHECKING:
    from bench_plugin_suite import Suite

# Repeated from the files, so that listing datasets parses no YAML.
STARTERS = {
    "coding-tasks": (7, "Smoke test: short programs on strings, loops and algorithms."),
    "reasoning-tasks": (5, "Smoke test: logic puzzles and word problems."),
    "summarization-tasks": (4, "Smoke test: summaries that keep the main facts."),
    "instruction-following": (6, "Smoke test: replies in a required form."),
    "creative-writing": (6, "Smoke test: short pieces written to a brief."),
}


def load(name: str) -> Suite:
    from bench_plugin_suite import load_suite

    if name not in STARTERS:
        remedy = f"{did_you_mean(name, STARTERS)}There are: {', '.join(STARTERS)}."
        raise BenchError(f"no starter suite is named {name!r}.", remedy=remedy)
    return load_suite(Path(__file__).parent / "data" / f"{name}.yaml")


@frozen
class Starter(Dataset):
    _name: str

    def info(self) -> DatasetInfo:
        size, description = STARTERS[self._name]
        return DatasetInfo(
            description=description, family="starter", size=size, metric="score", licence="MIT"
        )

    def load(self, query: DatasetQuery) -> Source:
        if query.config or query.split or query.shots or query.method != "generate":
            raise BenchError(
                f"{self._name} has no configs, splits, shots or log-likelihood method.",
                remedy=f"Run it as plain {self._name}.",
            )
        return load(self._name).to_source()
