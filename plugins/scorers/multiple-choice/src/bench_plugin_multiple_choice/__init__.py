"""Scores the option that a reply chooses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Scorer


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_multiple_choice._scorer import MultipleChoice

    return {"multiple_choice": MultipleChoice}
