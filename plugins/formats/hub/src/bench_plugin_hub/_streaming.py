"""Any data set's rows, streamed through `datasets`, which knows every layout on the Hub."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import datasets  # type: ignore[import-untyped]

from bench.plugin import BenchError, Row, Source, did_you_mean
from bench_plugin_hub._failures import explain
from bench_plugin_hub.repository import mirror_folder

_USUAL_SPLITS = ("test", "validation", "dev")


def stream(id: str, config: str | None, split: str | None, revision: str | None) -> Source:
    folder = mirror_folder(id, revision)
    if folder is None:
        from bench_plugin_hub._online import current_commit

        path, revision = id, current_commit(id, revision)
    else:
        path, revision = str(folder), None
    with _explained(id, revision):
        splits = _open(path, id, config, revision)
        split = _choose_split(id, [str(name) for name in splits], split)
    provenance = {"id": id, "revision": revision} | ({"mirror": path} if folder else {})
    return Source(
        _rows(splits[split], id, revision),
        name=f"{id}:{config}" if config else id,
        metadata={**provenance, "config": config, "split": split},
    )


def _open(path: str, id: str, config: str | None, revision: str | None) -> Any:
    try:
        return datasets.load_dataset(path, config, revision=revision, streaming=True)
    except ValueError:
        known = datasets.get_dataset_config_names(path, revision=revision)
        if config in known or (config is None and len(known) == 1):
            raise
        raise BenchError(
            f"{id} has no config {config!r}." if config else f"{id} has several configs.",
            remedy=f"{did_you_mean(config or '', known)}"
            f"Write hub:{id}:CONFIG with one of: {', '.join(known)}.",
        ) from None


def _choose_split(id: str, known: list[str], wanted: str | None) -> str:
    usual = [name for name in _USUAL_SPLITS if name in known] or (known if len(known) == 1 else [])
    if wanted is None and usual:
        return usual[0]
    if wanted is not None and wanted in known:
        return wanted
    raise BenchError(
        f"{id} has no split {wanted or 'test'!r}.",
        remedy=f"Pass --split with one of: {', '.join(known)}.",
    )


def _rows(split: Any, id: str, revision: str | None) -> Iterator[Row]:
    features = split.features or {}
    if media := [name for name, feature in features.items() if _is_media(feature)]:
        raise BenchError(
            f"its column {media[0]!r} holds images, sound or documents, and bench sends only text.",
            where=id,
            remedy="Save the text columns to a file, and run that.",
        )
    with _explained(id, revision):
        for number, row in enumerate(split, 1):
            yield Row({key: _named(value, features.get(key)) for key, value in row.items()}, number)


def _is_media(feature: Any) -> bool:
    if isinstance(feature, dict):
        return any(map(_is_media, feature.values()))
    if hasattr(feature, "feature"):
        return _is_media(feature.feature)
    # Every kind of media, and only media, is stored as a file's bytes or path.
    return str(getattr(feature, "pa_type", "")).startswith("struct<bytes")


def _named(value: Any, feature: Any) -> Any:
    """Replace class labels' numbers by their names. A negative one marks a withheld label."""
    if value is None:
        return None
    if isinstance(feature, datasets.ClassLabel):
        return feature.int2str(value) if value >= 0 else None
    if isinstance(feature, dict):
        return {key: _named(item, feature.get(key)) for key, item in value.items()}
    if hasattr(feature, "feature"):
        return [_named(item, feature.feature) for item in value]
    return value


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep the library's logs off the terminal, and its requests to the Hub alone."""
    config, level = datasets.config, datasets.logging.get_verbosity()
    before = config.HF_UPDATE_DOWNLOAD_COUNTS, config.USE_PARQUET_EXPORT
    # One pings a counter, the other asks the dataset viewer; each is a host of its own.
    config.HF_UPDATE_DOWNLOAD_COUNTS = config.USE_PARQUET_EXPORT = False
    datasets.logging.set_verbosity(logging.CRITICAL)
    try:
        yield
    finally:
        config.HF_UPDATE_DOWNLOAD_COUNTS, config.USE_PARQUET_EXPORT = before
        datasets.logging.set_verbosity(level)


@contextmanager
def _explained(id: str, revision: str | None) -> Iterator[None]:
    try:
        with _quiet():
            yield
    except BenchError:
        raise
    except Exception as error:
        if "scripts are no longer supported" in str(error):
            raise BenchError(
                f"{id} is loaded by a script, which bench never runs.",
                remedy="Try its converted copy: --source-option revision=refs/convert/parquet.",
            ) from error
        raise explain(error, id, revision) or BenchError(
            f"it cannot be read: {error}",
            where=id,
            remedy="Download its files, and run bench on those.",
        ) from error
