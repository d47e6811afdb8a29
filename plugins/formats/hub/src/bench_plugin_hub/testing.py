"""Testing a benchmark's declaration, on made-up rows and on real ones."""

# ruff: noqa: S101

from __future__ import annotations

import json
import math
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow  # type: ignore[import-untyped]
import pyarrow.parquet  # type: ignore[import-untyped]
import yaml
from attrs import evolve

import bench
from bench.plugin import Corpus, DatasetQuery, Response, Sample, Scorer, as_text, render_prompt
from bench.registry import find_dataset, find_scorer
from bench.testing import FakeServer, cli, score
from bench_plugin_hub.benchmark import LETTERS, Record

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
    """Assert what every benchmark promises, and return its samples.

    `settings` are those of `bench.load_samples`: `shots`, `split`, `method`, `seed` and
    `source_options`.
    """
    samples = list(bench.load_samples(name, **settings))
    assert len({sample.id for sample in samples}) == len(samples), "ids are not unique"
    assert samples == list(bench.load_samples(name, **settings)), "a second reading differs"
    for sample in samples:
        _check_prompt(sample)
    _check_positions(samples)
    if has_gold:
        _check_scores(_scorers(name, samples, settings), samples[:score_at_most], gold, broken)
    _check_run(name, min(len(samples), 2), settings)
    return samples


def _check_prompt(sample: Sample) -> None:
    shown = _text_sent(sample)
    parts = sample.input if isinstance(sample.input, Mapping) else {}
    texts = [parts[key] for key in ("context", "question") if isinstance(parts.get(key), str)]
    for text in (*texts, *sample.choices):
        assert text.strip() in shown, f"{sample.id}: the prompt lacks {text[:80]!r}"
    # A passage may well hold the answer; the reference and the row's other columns may not add it.
    bare = _text_sent(evolve(sample, expected_output="", extra=dict.fromkeys(sample.extra, "")))
    for text in sample.references:
        assert shown.count(text) <= bare.count(text), f"{sample.id}: the prompt gives away {text!r}"


def _text_sent(sample: Sample) -> str:
    return "\n".join(as_text(message.get("content")) for message in render_prompt(sample))


def _check_positions(samples: Sequence[Sample]) -> None:
    letters = [sample.references[:1] for sample in samples if sample.choices]
    if len(letters) >= 20:
        commonest = Counter(letters).most_common(1)[0]
        assert commonest[1] < 0.9 * len(letters), f"the answer is nearly always {commonest[0]}"


def _scorers(
    name: str, samples: Sequence[Sample], settings: Mapping[str, Any]
) -> dict[str, Scorer]:
    base, _, config = name.partition(":")
    query = {key: value for key, value in settings.items() if key != "source_options"}
    dataset = find_dataset(base, settings.get("source_options"))
    options = dataset.load(DatasetQuery(config=config or None, **query)).scorer_options
    return {
        kind: find_scorer(kind, options.get(kind)).prepare(
            Corpus([sample for sample in samples if sample.task_type == kind])
        )
        for kind in {str(sample.task_type) for sample in samples}
    }


def _check_scores(
    scorers: Mapping[str, Scorer],
    samples: Sequence[Sample],
    gold: Callable[[Sample], str | Response] | None,
    broken: Collection[str],
) -> None:
    for sample in samples:
        scorer = scorers[str(sample.task_type)]
        if sample.continuations:
            right, wrong = _weighed(sample, towards=True), _weighed(sample, towards=False)
        else:
            reply = gold(sample) if gold else scorer.ideal_reply(sample)
            right = reply if isinstance(reply, Response) else Response(reply or "")
            wrong = Response()
        verdict = score(scorer, sample, right)
        full_marks = math.isclose(verdict.value or 0, scorer.traits().range[1])
        assert full_marks or sample.id in broken, f"{sample.id}: the gold gets {verdict}"
        assert not (full_marks and sample.id in broken), f"{sample.id}: its gold is not broken"
        assert not score(scorer, sample, wrong).value, f"{sample.id}: no answer gets marks"


def _weighed(sample: Sample, *, towards: bool) -> Response:
    """Return log-probabilities that lie wholly on the right options, or wholly on the others."""
    letters = LETTERS[: len(sample.continuations)]
    favoured = [(letter in sample.references) == towards for letter in letters]
    return Response(logprobs=tuple(-1.0 if chosen else -1e6 for chosen in favoured))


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
