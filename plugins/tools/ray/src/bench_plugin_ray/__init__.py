"""The `ray` executor: local models and heavy scorers on a Ray cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Executor


@hookimpl
def bench_executors() -> dict[str, type[Executor]]:
    from bench_plugin_ray._executor import RayExecutor

    return {"ray": RayExecutor}
