"""Writes a report as one HTML file, and adds `bench view`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    import click

    from bench.plugin import Serializer


@hookimpl
def bench_serializers() -> dict[str, type[Serializer]]:
    from bench_plugin_html._format import HtmlSerializer

    return {"html": HtmlSerializer}


@hookimpl
def bench_commands() -> dict[str, click.Command]:
    from bench_plugin_html._command import view

    return {"view": view}
