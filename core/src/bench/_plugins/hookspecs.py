"""The hooks. Those that announce components are called once, when that kind is first needed.

A component is announced as its class, or as an instance whose fields are then the defaults.
"""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import TYPE_CHECKING

from bench._plugins.markers import hookspec

if TYPE_CHECKING:
    from collections.abc import Mapping

    import click

    from bench._contract.configs import ConfigReader
    from bench._contract.executors import Executor
    from bench._contract.exports import Serializer
    from bench._contract.models import Backend
    from bench._contract.scoring import Scorer
    from bench._contract.sources import Dataset, InputSerializer, Loader
    from bench._results.records import Result
    from bench._results.runs import Run


@hookspec
def bench_loaders() -> Mapping[str, type[Loader] | Loader]:
    """Announce file formats that can be read."""


@hookspec
def bench_serializers() -> Mapping[str, type[Serializer] | Serializer]:
    """Announce formats that rows or reports can be written in."""


@hookspec
def bench_scorers() -> Mapping[str, type[Scorer] | Scorer]:
    """Announce scorers. Each name is also a task type."""


@hookspec
def bench_backends() -> Mapping[str, type[Backend] | Backend]:
    """Announce backends, each named by the part of `--model` before the colon."""


@hookspec
def bench_datasets() -> Mapping[str, type[Dataset] | Dataset]:
    """Announce named sources."""


@hookspec
def bench_input_serializers() -> Mapping[str, type[InputSerializer] | InputSerializer]:
    """Announce ways to turn a structured input into a prompt."""


@hookspec
def bench_executors() -> Mapping[str, type[Executor] | Executor]:
    """Announce places to run embedded models and heavy scorers."""


@hookspec
def bench_config_readers() -> Mapping[str, type[ConfigReader] | ConfigReader]:
    """Announce formats of the file that `--config` names."""


@hookspec
def bench_commands() -> Mapping[str, click.Command]:
    """Announce subcommands of `bench`. `bench --help` calls this, so import little."""


@hookspec
def bench_run_started(run: Run) -> None:
    """A run was started or resumed."""


@hookspec
def bench_sample_finished(run: Run, result: Result) -> None:
    """One attempt at a sample was scored, left unscored, or failed."""


@hookspec
def bench_run_finished(run: Run) -> None:
    """A run reached its end or was stopped; `run.status` tells which."""
