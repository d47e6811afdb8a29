"""HellaSwag: how an everyday scene goes on."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import CHOICE_TEMPLATE, Benchmark, Part, Record


def _without_markers(text: str) -> str:
    """Drop WikiHow's bracketed markers. Stray spaces stay, as published scores depend on them."""
    sentences = text.strip().replace(" [title]", ". ")
    return re.sub(r"\[[^\]\n]*\]", "", sentences).replace("  ", " ")


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    scene = f"{row['activity_label']}: {row['ctx_a']} {row['ctx_b'].capitalize()}"
    yield Sample(
        input={"question": _without_markers(scene)},
        choices=[_without_markers(ending).strip() for ending in row["endings"]],
        expected_output={"0": "A", "1": "B", "2": "C", "3": "D"}[row["label"]],
        category=row["source_id"].partition("~")[0],
        group=row["source_id"],
    )


def _continuations(row: Record, sample: Sample) -> list[tuple[str, str]]:
    return [(sample.input["question"], f" {_without_markers(end)}") for end in row["endings"]]


HELLASWAG = Benchmark(
    name="hellaswag",
    family="knowledge",
    description="Choosing how an everyday scene or how-to goes on",
    licence="MIT",
    citation="Zellers et al. (2019), HellaSwag: Can a Machine Really Finish Your Sentence?",
    size=10_042,
    repo="Rowan/hellaswag",
    revision="218ec52e09a7e7462a5400043bb9a69a41d06b76",
    split="validation",
    other_splits=("train",),
    columns=("activity_label", "ctx_a", "ctx_b", "endings", "label", "source_id"),
    samples=_samples,
    template=f"How does this text most likely go on?\n\n{CHOICE_TEMPLATE}",
    max_tokens=1024,
    scorer="multiple_choice",
    metric="accuracy",
    shot_split="train",
    # All of it, because its two sources may lie one after the other.
    shot_pool=40_000,
    continuations=_continuations,
    likelihood_options={"metric": "acc_norm"},
)
