"""Model folders, which keep a model's settings beside its benchmarks, and YAML config files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    import click

    from bench.plugin import ConfigReader


@hookimpl
def bench_commands() -> dict[str, click.Command]:
    from bench_plugin_model_folders._commands import evaluate, init, model, remap

    return {"model": model, "init": init, "remap": remap, "evaluate": evaluate}


@hookimpl
def bench_config_readers() -> dict[str, type[ConfigReader]]:
    from bench_plugin_model_folders._reader import YamlConfig

    return {"yaml": YamlConfig}
