"""LongBench v2: hard four-option questions on very long texts."""

from __future__ import annotations

from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import Benchmark, Part, Record, passage_key

_OPTIONS = ("choice_A", "choice_B", "choice_C", "choice_D")
_SLICES = ("sub_domain", "difficulty", "length")


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(
        id=row["_id"],
        input={"context": row["context"].strip(), "question": row["question"].strip()},
        choices=[row[column].strip() for column in _OPTIONS],
        expected_output=row["answer"],
        category=row["domain"],
        group=passage_key(row["context"]),
        extra={column: row[column] for column in _SLICES},
    )


LONGBENCH_V2 = Benchmark(
    name="longbench-v2",
    family="long-context",
    description="Hard four-option questions on texts of 8,000 to two million words",
    licence="Apache 2.0",
    citation="Bai et al. (2024), LongBench v2",
    size=503,
    repo="zai-org/LongBench-v2",
    revision="2b48e494f2c7a2f0af81aae178e05c7e1dde0fe9",
    unconfirmed="its licence",
    split="train",
    variants={
        "reasoning": {
            "template": "{{context}}\n\nQuestion: {{question}}\n\n{{choices}}\n\n"
            "Work out the best option from the text above. "
            'Close with "The correct answer is (X)", where X is its letter.',
            "max_tokens": 1024 + 128,
        }
    },
    read=lambda part: part.repository.records("data.json"),
    columns=("_id", "domain", "context", "question", "answer", *_OPTIONS, *_SLICES),
    samples=_samples,
    template="{{context}}\n\nQuestion: {{question}}\n\n{{choices}}\n\nPick the best option from "
    'the text above. Reply only "The correct answer is (X)", where X is its letter.',
    max_tokens=128,
    scorer="longbench_v2",
    metric="accuracy",
)
