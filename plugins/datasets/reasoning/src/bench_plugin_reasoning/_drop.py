"""DROP: counting, sorting and arithmetic over a paragraph."""

from __future__ import annotations

from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import Benchmark, Part, Record, passage_key
from bench_plugin_reasoning._scorers import DROP_INSTRUCTION, Drop


def _spans(number: str, spans: list[str], date: Record) -> tuple[str, ...]:
    if number:
        return (number,)
    return tuple(spans) or (" ".join(filter(None, [date["day"], date["month"], date["year"]])),)


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    first, others = row["answer"], row["validated_answers"]
    answers = dict.fromkeys(
        [
            _spans(first["number"], first["spans"], first["date"]),
            *map(_spans, others["number"], others["spans"], others["date"]),
        ]
    )
    # The answers are alternatives, but one with several spans needs them all.
    accepted = [list(spans) if spans[1:] else spans[0] for spans in answers if spans[0].strip()]
    if accepted or part.split == part.query.split:
        yield Sample(
            input={"context": row["passage"], "question": row["question"]},
            expected_output=accepted or None,
            group=passage_key(row["passage"]),
            extra={"query_id": row["query_id"]},
        )


DROP = Benchmark(
    name="drop",
    family="reasoning",
    description="Counting, sorting and arithmetic over a paragraph",
    licence="CC BY-SA 4.0",
    citation="Dua et al. (2019), DROP",
    size=9536,
    repo="EleutherAI/drop",
    revision="619386fc7ffe6dace3cc6d3483c69b164ebf6bf3",
    unconfirmed="the repository's file layout",
    split="validation",
    columns=("passage", "question", "query_id", "answer", "validated_answers"),
    samples=_samples,
    template="{{context}}\n\nQuestion: {{question}}\n\n" + DROP_INSTRUCTION,
    max_tokens=1024,
    scorer="drop",
    metric="f1",
    shot_split="train",
    # Rows are grouped by passage, so a small pool would hold few of them.
    shot_pool=20_000,
    worked_answer=lambda row, sample: Drop().ideal_reply(sample) or "",
)
