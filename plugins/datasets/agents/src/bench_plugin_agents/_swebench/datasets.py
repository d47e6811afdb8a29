"""The three sets. The model sees the issue, and none of the patch, the tests or the hints."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve, frozen

from bench.plugin import DatasetQuery, Sample, Source
from bench_plugin_hub.benchmark import Benchmark, HubDataset, Part, Record


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(
        id=row["instance_id"],
        input={"context": row["problem_statement"].replace("\r\n", "\n").strip()},
        expected_output=row["patch"],
        category=row["repo"],
        extra={column: row[column] for column in ("repo", "base_commit", "version")},
    )


_FULL = Benchmark(
    name="swebench",
    family="agents",
    description="Patches for real issues in twelve Python projects",
    licence="MIT for the code; issues and patches keep their projects' licences",
    citation="Jimenez et al. (2024), SWE-bench",
    size=2_294,
    repo="SWE-bench/SWE-bench",
    unconfirmed="a licence for the data",
    other_splits=("dev",),
    columns=("instance_id", "repo", "base_commit", "version", "problem_statement", "patch"),
    samples=_samples,
    template="This issue was filed against {{repo}}, at commit {{base_commit}}.\n\n{{context}}\n\n"
    "Write a patch that resolves it. Reply with one unified diff that `git apply` accepts at the "
    "root of the repository, in a ```diff block.",
    max_tokens=4096,
    scorer="swebench",
    metric="resolved",
    notes=(
        "The model sees the issue but not the code, so scores do not compare with those of "
        "agents or of retrieval, unless yours fetches the repository itself.",
    ),
)
SETS = (
    _FULL,
    evolve(
        _FULL,
        name="swebench-verified",
        description="The 500 SWE-bench issues that engineers checked to be solvable",
        citation=f"{_FULL.citation}; the selection is OpenAI's (2024)",
        size=500,
        repo="SWE-bench/SWE-bench_Verified",
        other_splits=(),
    ),
    evolve(
        _FULL,
        name="swebench-lite",
        description="300 self-contained SWE-bench issues",
        size=300,
        repo="SWE-bench/SWE-bench_Lite",
    ),
)


@frozen
class SweBenchDataset(HubDataset):
    def load(self, query: DatasetQuery) -> Source:
        harness = {"dataset": self.benchmark.repo, "split": query.split or self.benchmark.split}
        return evolve(HubDataset.load(self, query), scorer_options={"swebench": harness})
