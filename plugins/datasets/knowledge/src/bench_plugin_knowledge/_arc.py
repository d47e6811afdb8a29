"""ARC-Challenge: school science questions."""

from __future__ import annotations

from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import CHOICE_TEMPLATE, LETTERS, Benchmark, Part, Record


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    # Some rows are labelled with digits, so the letter comes from the key's position.
    position = row["choices"]["label"].index(row["answerKey"])
    yield Sample(
        id=row["id"] or "",
        input={"question": row["question"]},
        choices=row["choices"]["text"],
        expected_output=LETTERS[position],
    )


def _continuations(row: Record, sample: Sample) -> list[tuple[str, str]]:
    return [(f"Question: {row['question']}\nAnswer:", f" {text}") for text in sample.choices]


ARC_CHALLENGE = Benchmark(
    name="arc-challenge",
    family="knowledge",
    description="School science questions that word matching gets wrong",
    licence="CC BY-SA 4.0",
    citation="Clark et al. (2018), Think you have Solved Question Answering? Try ARC",
    size=1172,
    repo="allenai/ai2_arc",
    revision="210d026faf9955653af8916fad021475a3f00453",
    hub_config="ARC-Challenge",
    other_splits=("validation", "train"),
    columns=("id", "question", "choices", "answerKey"),
    samples=_samples,
    template=CHOICE_TEMPLATE,
    max_tokens=1024,
    scorer="multiple_choice",
    metric="accuracy",
    shot_split="train",
    continuations=_continuations,
    likelihood_options={"metric": "acc_norm"},
)
