"""Five small suites that show whether a model is connected and broadly sane."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset
    from bench_plugin_suite import Suite

__all__ = ["get_builtin_dataset", "get_builtin_datasets"]


def get_builtin_dataset(name: str) -> Suite:
    """Return a fresh copy of one starter suite, such as `coding-tasks`."""
    from bench_plugin_starter._suites import load

    return load(name)


def get_builtin_datasets() -> list[Suite]:
    from bench_plugin_starter._suites import STARTERS, load

    return [load(name) for name in STARTERS]


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_starter._suites import STARTERS, Starter

    return {name: Starter(name) for name in STARTERS}
