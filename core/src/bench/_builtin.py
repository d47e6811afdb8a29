"""The core's own components, announced as anyone else's are."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench._plugins.markers import hookimpl

if TYPE_CHECKING:
    from bench._contract.executors import Executor
    from bench._contract.models import Backend
    from bench._contract.sources import InputSerializer


@hookimpl
def bench_input_serializers() -> dict[str, type[InputSerializer]]:
    from bench._data.input_serializers import Auto, Chat, Json, KeyValue, Text

    return {"auto": Auto, "text": Text, "chat": Chat, "json": Json, "key_value": KeyValue}


@hookimpl
def bench_executors() -> dict[str, type[Executor]]:
    from bench._run.local_executor import LocalExecutor

    return {"local": LocalExecutor}


@hookimpl
def bench_backends() -> dict[str, type[Backend]]:
    from bench._evaluate.backend import Python

    return {"python": Python}
