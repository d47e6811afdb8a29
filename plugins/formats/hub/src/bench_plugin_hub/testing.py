"""Testing a benchmark's declaration, on made-up rows and on real ones."""

# ruff: noqa: S101

from __future__ import annotations

import json
import zipfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import pyarrow  # type: ignore[import-untyped]
import pyarrow.parquet  # type: ignore[import-untyped]
import yaml

from bench.plugin import DatasetQuery, Response, Sample, Source
from bench.testing import score
from bench_plugin_hub._shots import _question
from bench_plugin_hub.benchmark import Record

__all__ = ["check_benchmark", "write_file", "write_split"]


def write_split(
    mirror: Path, repo: str, split: str, rows: Sequence[Record], *, config: str = "default"
) -> None:
    """Add a split to a mirror, as Parquet that the data set's card declares."""
    file = f"{config}/{split}-00000-of-00001.parquet"
    write_file(mirror, repo, file, rows)
    card = mirror / repo / "README.md"
    configs = yaml.safe_load(card.read_text().strip("-\n"))["configs"] if card.exists() else []
    entry = next((c for c in configs if c["config_name"] == config), None)
    if entry is None:
        configs.append(entry := {"config_name": config, "data_files": []})
    if (declared := {"split": split, "path": file}) not in entry["data_files"]:
        entry["data_files"].append(declared)
    card.write_text(f"---\n{json.dumps({'configs': configs})}\n---\n")


def write_file(
    mirror: Path,
    repo: str,
    file: str,
    content: str | Sequence[Record],
    *,
    member: str | None = None,
) -> None:
    """Add a file to a mirror, or a member to a zip there. Rows become Parquet or JSON Lines."""
    path = mirror / repo / file
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str):
        if file.endswith(".parquet"):
            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(content)), path)
            return
        content = "".join(json.dumps(row) + "\n" for row in content)
    if member is None:
        path.write_bytes(content.encode())
    else:
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(member, content)


def check_benchmark(
    name: str,
    *,
    gold: Callable[[Sample], str | Response] | None = None,
    has_gold: bool = True,
    broken: Collection[str] = (),
    score_at_most: int | None = None,
    **settings: Any,
) -> list[Sample]:
    """Assert what every benchmark promises, and return its samples."""
    from bench._plugins.registry import plugins

    def loaded() -> tuple[Source, list[Sample]]:
        base, _, config = name.partition(":")
        dataset = plugins().datasets.build(base, settings.get("source_options"))
        query = {k: v for k, v in settings.items() if k != "source_options"}
        source = dataset.load(DatasetQuery(config=config or None, **query))
        return source, [row for row in source.rows if isinstance(row, Sample)]

    source, samples = loaded()
    ids = [sample.id for sample in samples]
    assert len(set(ids)) == len(ids), "ids are not unique"
    assert samples == loaded()[1], "a second reading differs"
    for sample in samples[:score_at_most] if has_gold else ():
        _question(sample)
        kind = sample.task_type or ""
        options = source.scorer_options.get(kind)
        reply = gold(sample) if gold else plugins().scorers.build(kind, options).ideal_reply(sample)
        verdict = score(kind, sample, reply or "", options=options)
        assert (verdict.value == 1) == (sample.id not in broken), (sample.id, verdict)
        assert not score(kind, sample, "", options=options).value, sample.id
    return samples
