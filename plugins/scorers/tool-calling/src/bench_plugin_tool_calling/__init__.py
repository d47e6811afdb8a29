"""The `tool_calling` task type."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Scorer


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_tool_calling._scorer import ToolCalling

    return {"tool_calling": ToolCalling}
