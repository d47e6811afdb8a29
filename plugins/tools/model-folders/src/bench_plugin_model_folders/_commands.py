"""The commands. Each imports its work on use, so that `bench --help` stays quick."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from bench.cli import Command, load_plugins, printable, run_flags

_folder = click.argument("folder", default=".", type=click.Path(exists=True, path_type=Path))
_maps = click.option(
    "--map",
    "maps",
    multiple=True,
    metavar="FIELD=COLUMN",
    help="Where a field is, in the files that have this column.",
)
_plugins = click.option(
    "--plugin", "plugins", multiple=True, metavar="FILE_OR_MODULE", help="Load your own plugin."
)


def _show(text: str) -> None:
    click.echo(printable(text))


def _warn(text: str) -> None:
    click.echo(printable(f"Warning: {text}"), err=True)


@click.group()
def model() -> None:
    """Make a model folder."""


@model.command()
@click.argument("name", metavar="ORG/NAME")
@click.option("--model", metavar="BACKEND:NAME", help="The model that the folder evaluates.")
@click.option("--base-url", metavar="URL", help="Its server.")
@click.option("--api-key-env", metavar="NAME", help="The variable that holds its key.")
@click.option("--task-type", metavar="NAME", help="What it does. Inferred if not given.")
@_plugins
def create(name: str, plugins: tuple[str, ...], **settings: str | None) -> None:
    """Write ORG/NAME/config.yaml and ORG/NAME/benchmarks/. Nothing is overwritten."""
    from bench_plugin_model_folders._creating import create_folder

    load_plugins({"plugins": plugins})
    _show(create_folder(name, settings))


@click.command()
@_folder
@click.option("--force", is_flag=True, help="Infer the field mapping again, in place of yours too.")
@_maps
@_plugins
def init(folder: Path, force: bool, maps: tuple[str, ...], **given: Any) -> None:
    """Write a model folder's benchmarks/config.yaml from its data.

    Shows what was inferred, and a sample of each file as it will be sent.
    """
    from bench_plugin_model_folders._remapping import init_folder

    load_plugins(given)
    _show(init_folder(folder, _warn, force=force, maps=maps))


@click.command()
@_folder
@click.option(
    "--reset-prompt", "reset_shared", is_flag=True, help="Take the default system prompt for yours."
)
@click.option(
    "--reset-prompt-of",
    "reset_files",
    multiple=True,
    metavar="NAME",
    help="The same, for a file's own prompt.",
)
@_maps
@_plugins
def remap(folder: Path, plugins: tuple[str, ...], **asked: Any) -> None:
    """Bring benchmarks/config.yaml up to date, keeping your edits."""
    from bench_plugin_model_folders._remapping import remap_folder

    load_plugins({"plugins": plugins})
    _show(remap_folder(folder, _warn, **asked))


@click.command(cls=Command)
@_folder
@click.option(
    "--benchmark",
    "names",
    multiple=True,
    metavar="NAME",
    help="Run only this file of benchmarks/; the suffix may be left out.",
)
@run_flags(
    baseline={
        "is_flag": False,
        "flag_value": "previous",
        "metavar": "[RUN]",
        "help": "Compare with this run; alone, with the previous one.",
    },
    config={"help": "Settings from a further file, over the folder's own."},
    store={"help": "Where runs are kept. Default $BENCH_STORE, or the folder's .bench."},
)
def evaluate(folder: Path, names: tuple[str, ...], **given: Any) -> int:
    """Run a model folder's benchmarks, with a score for each file.

    FOLDER is the model folder or any place inside it; by default, the current one.
    """
    from bench.cli import run_and_report
    from bench_plugin_model_folders._evaluating import evaluation

    load_plugins(given)
    sources, settings = evaluation(folder, names, given, _warn)
    return run_and_report(sources, {**given, "config": None}, config=settings)
