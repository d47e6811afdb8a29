"""A backend that runs Hugging Face models in this process."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Backend


@hookimpl
def bench_backends() -> dict[str, type[Backend]]:
    from bench_plugin_transformers._backend import HuggingFace

    return {"hf": HuggingFace}
