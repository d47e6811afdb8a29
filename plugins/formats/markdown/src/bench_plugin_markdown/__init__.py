"""Writes a report as Markdown, for a pull request."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Serializer


@hookimpl
def bench_serializers() -> dict[str, type[Serializer]]:
    from bench_plugin_markdown._format import MarkdownSerializer

    return {"markdown": MarkdownSerializer}
