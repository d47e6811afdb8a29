"""Testing a benchmark's declaration, on made-up rows and on real ones."""

# ruff: noqa: S101

from __future__ import annotations

import json
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow  # type: ignore[import-untyped]
import pyarrow.parquet  # type: ignore[import-untyped]
import yaml

from bench.plugin import Sample, as_text, render_prompt
from bench.testing import FakeServer, check_dataset, cli
from bench_plugin_hub.benchmark import Record

__all__ = ["check_benchmark", "write_file", "write_split"]

_SETTINGS = ("shots", "split", "method", "seed", "source_options")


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


def check_benchmark(name: str, **arguments: Any) -> list[Sample]:
    """Run `bench.testing.check_dataset`, check the prompts and a whole run, and return the samples.

    It takes `check_dataset`'s arguments, with the dataset's options as `source_options`.
    """
    settings = {key: arguments.pop(key) for key in _SETTINGS if key in arguments}
    query = {key: value for key, value in settings.items() if key != "source_options"}
    samples = check_dataset(name, options=settings.get("source_options"), **arguments, **query)
    for sample in samples:
        _check_prompt(sample)
    _check_run(name, min(len(samples), 2), settings)
    return samples


def _check_prompt(sample: Sample) -> None:
    shown = "\n".join(as_text(message.get("content")) for message in render_prompt(sample))
    parts = sample.input if isinstance(sample.input, Mapping) else {}
    for text in (parts.get("context"), parts.get("question")):
        if isinstance(text, str):
            assert text.strip() in shown, f"{sample.id}: the prompt lacks {text[:80]!r}"


def _check_run(name: str, count: int, settings: Mapping[str, Any]) -> None:
    flags = [f"--{key}={value}" for key, value in settings.items() if key != "source_options"]
    for key, value in settings.get("source_options", {}).items():
        flags.append(f"--source-option={key}={as_text(value)}")
    with FakeServer() as server, tempfile.TemporaryDirectory() as store:
        flags += ["--model=openai:fake", f"--base-url={server.url}", f"--store={store}"]
        done = cli("run", name, "-n", str(count), "--output=json", *flags)
    assert done.exit_code == 0, done.stderr
    (benchmark,) = done.json["runs"][0]["benchmarks"]
    assert (benchmark["samples"], benchmark["errors"]) == (count, 0), benchmark
