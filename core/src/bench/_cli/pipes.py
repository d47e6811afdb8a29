"""Ending quietly when the reader of standard output has gone."""

from __future__ import annotations

from typing import Any

import click

BROKEN_PIPE = 141


class PipeAware(click.Command):
    """click itself would exit with status 1, which is that of a failed gate."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            ctx.exit(BROKEN_PIPE)
