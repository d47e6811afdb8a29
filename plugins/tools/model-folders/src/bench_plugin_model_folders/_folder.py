"""Finding a model folder, its data files and the settings that its user wrote."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from attrs import frozen

from bench import BenchError
from bench.plugin import Problem, data_files, did_you_mean
from bench_plugin_model_folders._config import Config, laid_over
from bench_plugin_model_folders._schema import Warn

BENCHMARKS = "benchmarks"


def config_in(folder: Path) -> Path:
    usual, other = folder / "config.yaml", folder / "config.yml"
    return other if other.exists() and not usual.exists() else usual


def _root_above(start: Path) -> Path:
    here = Path(os.path.normpath(start.absolute()))
    for folder in (here, *here.parents):
        if config_in(folder).is_file() and (folder / BENCHMARKS).is_dir():
            # As the user would type it, since messages name its files.
            return folder if start.is_absolute() else Path(os.path.relpath(folder))
    remedy = "Go there or give its path. `bench model create ORG/NAME` makes one."
    if below := sorted(start.glob(f"*/*/{BENCHMARKS}")):
        remedy = f"Did you mean {below[0].parent}? {remedy}"
    message = f"this is not in a model folder, which has a config.yaml and {BENCHMARKS}/."
    raise BenchError(message, where=str(here), remedy=remedy)


@frozen
class Folder:
    root: Path
    files: dict[str, Path]
    benchmarks: Config
    """The config that holds the generated values."""
    configs: list[Config]
    """All of them, each winning over those before it."""

    @classmethod
    def open(cls, start: Path, warn: Warn, *, further_config: Path | None = None) -> Self:
        root = _root_above(start)
        paths = [config_in(root), config_in(root / BENCHMARKS), further_config]
        configs: list[Config] = []
        problems: list[Problem] = []
        for path in filter(None, paths):
            try:
                configs.append(
                    Config.read(path, warn, within=None if path is further_config else root)
                )
            except BenchError as error:
                problems += error.problems
        if problems:
            raise BenchError.of(problems)
        files = {path.name: path for path in data_files(root / BENCHMARKS)}
        if not files:
            remedy = "Put in a file of test cases, such as cases.jsonl."
            raise BenchError("holds no data file.", where=str(root / BENCHMARKS), remedy=remedy)
        for config in configs:
            for name, section in config.files.items():
                if section.written and name not in files:
                    where, hint = config.document.where("per_file", name), did_you_mean(name, files)
                    warn(f"{where}: there is no file {name!r}, so this is ignored. {hint}".strip())
        return cls(root, files, configs[1], configs)

    def named(self, names: Iterable[str]) -> list[str]:
        """Return the files that these names mean, with or without suffix or folder."""
        found: list[str] = []
        for name in (Path(name).name for name in names):
            same = [name] if name in self.files else [f for f in self.files if name in _stems(f)]
            if len(same) != 1:
                what = "several benchmarks are" if same else "no benchmark is"
                hint = "" if same else did_you_mean(name, self.files)
                raise BenchError(
                    f"{what} named {name!r}.",
                    where=str(self.root / BENCHMARKS),
                    remedy=f"{hint}Name one of: {', '.join(same or self.files)}.",
                )
            found += same
        return list(dict.fromkeys(found))

    def written(self, name: str | None = None) -> dict[str, Any]:
        """Return the settings that the user wrote for one file alone, or for all."""
        settings: dict[str, Any] = {}
        for config in self.configs:
            settings = laid_over(settings, config.section(name).settings)
        return settings

    def where(self, name: str | None, key: str, *inner: str) -> str:
        """Return the file and line of a setting that `written` gives."""
        place = () if name is None else ("per_file", name)
        for config in reversed(self.configs):
            section = config.section(name)
            if key in section.settings:
                key = key if section.written.get(key) is not None else f"{key}_file"
                return config.document.where(*place, key, *inner)
        return str(self.benchmarks.document.path)


def _stems(file_name: str) -> tuple[str, str]:
    unpacked = file_name.removesuffix(".gz")
    return unpacked, Path(unpacked).stem
