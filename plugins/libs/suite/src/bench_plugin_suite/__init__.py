"""Test suites: named lists of prompts, each with what a good reply contains."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Scorer
    from bench_plugin_suite._files import load_suite, load_suites, parse_suite, save_suite
    from bench_plugin_suite._schema import Case, Config, Suite

__all__ = ["Case", "Config", "Suite", "load_suite", "load_suites", "parse_suite", "save_suite"]


def __getattr__(name: str) -> Any:
    # Imported on use, because every command imports this module.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "_schema" if name[0].isupper() else "_files"
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_suite._contains import Contains

    return {"contains": Contains}
