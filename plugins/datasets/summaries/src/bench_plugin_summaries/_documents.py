"""Summaries of written texts: Multi-News and GovReport."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from bench.plugin import BenchError, Sample
from bench_plugin_hub.benchmark import Benchmark, Part, Record


def _paired_lines(part: Part) -> Iterator[Record]:
    repository = part.repository
    stem = "data/val" if part.split == "validation" else f"data/{part.split}"
    files = f"{stem}.src.cleaned", f"{stem}.tgt"
    for document, summary in zip_longest(*map(repository.lines, files)):
        if document is None or summary is None:
            raise BenchError(
                f"{files[0]} and {files[1]} differ in length, so their lines do not pair.",
                where=repository.id,
                remedy=repository.changed_remedy,
            )
        yield {"document": document, "summary": summary}


def _multi_news(row: Record, part: Part) -> Iterator[Sample]:
    lines = (line.strip() for line in row["document"].split("NEWLINE_CHAR"))
    articles = filter(None, map(str.strip, "\n".join(lines).split("|||||")))
    numbered = (f"Article {number}:\n{text}" for number, text in enumerate(articles, 1))
    yield Sample(
        input={"context": "\n\n".join(numbered)},
        expected_output=row["summary"].strip().removeprefix("–").strip() or None,
    )


MULTI_NEWS = Benchmark(
    name="multi-news",
    family="summaries",
    description="One summary of several news articles",
    licence="Non-commercial research and education",
    citation="Fabbri et al. (2019), Multi-News",
    size=5_622,
    repo="alexfabbri/multi_news",
    other_splits=("validation",),
    read=_paired_lines,
    columns=("document", "summary"),
    samples=_multi_news,
    template="{{context}}\n\n"
    "Write one news summary of these articles, in about 220 words of prose and nothing else.",
    max_tokens=768,
    scorer="summarization",
    scorer_options={"metric": "rouge_l_f1", "stem": True},
    metric="rouge_l_f1",
    shot_split="train",
)


def _govreport(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(input={"context": row["report"].strip()}, expected_output=row["summary"].strip())


GOVREPORT = Benchmark(
    name="govreport",
    family="summaries",
    description="Page-long summaries of United States government reports",
    licence="CC BY 4.0",
    citation="Huang et al. (2021), Efficient Attentions for Long Document Summarization",
    size=973,
    repo="ccdv/govreport-summarization",
    unconfirmed="its licence",
    other_splits=("validation",),
    hub_config="document",
    columns=("report", "summary"),
    samples=_govreport,
    template="{{context}}\n\nSummarise this report in about 550 words of prose and nothing else.",
    max_tokens=1536,
    scorer="summarization",
    scorer_options={"metric": "rouge_l_f1", "stem": True},
    metric="rouge_l_f1",
    shot_split="train",
    shot_pool=200,
)
