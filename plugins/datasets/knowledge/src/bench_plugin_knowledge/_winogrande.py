"""WinoGrande: which of two names or things fills a blank."""

from __future__ import annotations

from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import CHOICE_TEMPLATE, Benchmark, Part, Record


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(
        input={"question": row["sentence"]},
        choices=[row["option1"], row["option2"]],
        expected_output={"1": "A", "2": "B"}[row["answer"]],
    )


def _continuations(row: Record, sample: Sample) -> list[tuple[str, str]]:
    # The option is part of the context: what is weighed is the rest of the sentence.
    before, after = row["sentence"].split("_", 1)
    return [(before + option, f" {after.strip()}") for option in sample.choices]


WINOGRANDE = Benchmark(
    name="winogrande",
    family="knowledge",
    description="Filling a blank with one of two names or things",
    licence="CC BY",
    citation="Sakaguchi et al. (2020), WinoGrande",
    size=1267,
    repo="allenai/winogrande",
    revision="01e74176c63542e6b0bcb004dcdea22d94fb67b5",
    hub_config="winogrande_xl",
    split="validation",
    other_splits=("train",),
    columns=("sentence", "option1", "option2", "answer"),
    samples=_samples,
    template=f"What belongs in the blank (_) of this sentence?\n\n{CHOICE_TEMPLATE}",
    max_tokens=1024,
    scorer="multiple_choice",
    metric="accuracy",
    shot_split="train",
    continuations=_continuations,
)
