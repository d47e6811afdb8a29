"""Which of a repository's files hold a split."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from bench_plugin_hub._formats import is_data_file


def card_configs(card: str) -> list[dict[str, Any]]:
    """Return the configs in a data set card's front matter."""
    front = re.match(r"\s*---\s*\n(.*?)\n---[ \t\r]*(?:\n|\Z)", card, re.DOTALL)
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    data = yaml.load(front[1], loader) if front else None  # noqa: S506 - both loaders are safe
    configs = data.get("configs") if isinstance(data, dict) else None
    return [c for c in configs or () if isinstance(c, dict) and "config_name" in c]


def split_files(
    configs: Sequence[Mapping[str, Any]], files: Collection[str], config: str | None, split: str
) -> list[str]:
    """Return the split's files in order, or raise `LookupError` saying what is missing."""
    chosen = _choose(configs, config)
    data_files = sorted(filter(is_data_file, files))
    if "data_files" in chosen:
        by_split = _declared(chosen["data_files"], chosen.get("data_dir", ""), data_files)
    elif not configs and any(file.startswith(f"{config}/") for file in data_files):
        # Conversions to Parquet have no card, and keep each config in a folder of its name.
        by_split = _inferred(data_files, str(config))
    elif configs or config in (None, "default"):
        by_split = _inferred(data_files, chosen.get("data_dir", ""))
    else:
        raise LookupError(f"it has no config {config!r}.")
    if not by_split.get(split):
        known = ", ".join(name for name, found in by_split.items() if found) or "none"
        owner = f"its config {config!r}" if config else "it"
        raise LookupError(f"{owner} has no files for the split {split!r} (it has: {known}).")
    _check_shards(by_split[split], files)
    return by_split[split]


def _choose(configs: Sequence[Mapping[str, Any]], name: str | None) -> Mapping[str, Any]:
    if not configs or (name is None and len(configs) == 1):
        return configs[0] if configs else {}
    for config in configs:
        if config["config_name"] == (name or "default") or (name is None and config.get("default")):
            return config
    known = ", ".join(str(config["config_name"]) for config in configs)
    raise LookupError(f"it has no config {name or 'default'!r} (it has: {known}).")


def _declared(entries: Any, folder: str, files: Sequence[str]) -> dict[str, list[str]]:
    by_split: dict[str, list[str]] = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        split, paths = (
            (entry["split"], entry["path"]) if isinstance(entry, dict) else ("train", entry)
        )
        for path in paths if isinstance(paths, list) else [paths]:
            pattern = Path(folder, path).parts
            found = [file for file in files if _matches(file.split("/"), pattern)]
            by_split.setdefault(split, []).extend(found)
    return by_split


def _matches(names: Sequence[str], pattern: Sequence[str]) -> bool:
    if not pattern:
        return not names
    if pattern[0] == "**":
        return any(_matches(names[skip:], pattern[1:]) for skip in range(len(names) + 1))
    return bool(names) and fnmatchcase(names[0], pattern[0]) and _matches(names[1:], pattern[1:])


def _inferred(files: Sequence[str], folder: str) -> dict[str, list[str]]:
    """Let `datasets` tell the splits from the files' names, on empty stand-ins for the files."""
    from datasets.data_files import get_data_patterns  # type: ignore[import-untyped]

    with tempfile.TemporaryDirectory() as root:
        for file in files:
            Path(root, file).parent.mkdir(parents=True, exist_ok=True)
            Path(root, file).touch()
        try:
            patterns = get_data_patterns(Path(root, folder).as_posix())
        except FileNotFoundError:
            return {}
    entries = [{"split": str(split), "path": paths} for split, paths in patterns.items()]
    return {split: sorted(set(found)) for split, found in _declared(entries, folder, files).items()}


def _check_shards(chosen: Sequence[str], files: Collection[str]) -> None:
    """A half-copied split would otherwise be scored as if it were whole."""
    for file in chosen:
        if shard := re.fullmatch(r"(.*)-\d{5}-of-(\d{5}).*", file):
            stem, count = shard[1], int(shard[2])
            alike = re.compile(rf"{re.escape(stem)}-\d{{5}}-of-{shard[2]}.*")
            present = sum(1 for other in files if alike.fullmatch(other))
            if present < count:
                raise LookupError(f"only {present} of the {count} files {stem}-* are there.")
