"""Backends for OpenAI's API and the servers that copy it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Backend


@hookimpl
def bench_backends() -> dict[str, type[Backend]]:
    from bench_plugin_openai._backend import Ollama, OpenAI

    return {"openai": OpenAI, "ollama": Ollama}
