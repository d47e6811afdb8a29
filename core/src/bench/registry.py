"""Looking up what plugins provide, and adding datasets from your own code."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bench._contract.scoring import Scorer
from bench._contract.sources import Dataset
from bench._plugins.registry import plugins

__all__ = [
    "backend_names",
    "dataset_names",
    "find_dataset",
    "find_scorer",
    "input_serializer_names",
    "scorer_names",
]


def dataset_names() -> list[str]:
    return plugins().datasets.names()


def scorer_names() -> list[str]:
    return plugins().scorers.names()


def backend_names() -> list[str]:
    return plugins().backends.names()


def input_serializer_names() -> list[str]:
    return plugins().input_serializers.names()


def find_dataset(name: str, options: Mapping[str, Any] | None = None) -> Dataset:
    """Build the dataset of that name, or raise `BenchError` saying what to install."""
    return plugins().datasets.build(name, options)


def find_scorer(name: str, options: Mapping[str, Any] | None = None) -> Scorer:
    """Build the scorer of that name, or raise `BenchError` saying what to install."""
    return plugins().scorers.build(name, options)
