"""A backend for Anthropic's Messages API."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Backend


@hookimpl
def bench_backends() -> dict[str, type[Backend]]:
    from bench_plugin_anthropic._backend import Anthropic

    return {"anthropic": Anthropic}
