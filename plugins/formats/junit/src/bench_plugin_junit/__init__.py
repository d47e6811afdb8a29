"""Writes a report as JUnit XML, for CI systems."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Serializer


@hookimpl
def bench_serializers() -> dict[str, type[Serializer]]:
    from bench_plugin_junit._format import JunitSerializer

    return {"junit": JunitSerializer}
