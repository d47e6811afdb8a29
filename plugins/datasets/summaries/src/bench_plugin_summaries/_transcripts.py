"""Summaries of speech: DialogSum, MeetingBank, and QMSum and SummScreenFD from SCROLLS."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from bench.plugin import Sample
from bench_plugin_hub.benchmark import Benchmark, Part, Record, passage_key


def _merged(rows: Iterable[Record], *, same: str, reference: str) -> Iterable[Record]:
    """Make one row of those that are equal in the column `same`, with all their `references`."""
    merged: dict[str, dict[str, Any]] = {}
    for row in rows:
        references = merged.setdefault(row[same], {**row, "references": []})["references"]
        if (text := row[reference].strip()) and text not in references:
            references.append(text)
    return merged.values()


def _dialogues(part: Part) -> Iterable[Record]:
    rows = part.repository.records(f"{part.split}.csv", columns=part.benchmark.columns)
    return _merged(rows, same="dialogue", reference="summary")


def _dialogsum(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(input={"context": row["dialogue"].strip()}, expected_output=row["references"])


DIALOGSUM = Benchmark(
    name="dialogsum",
    family="summaries",
    description="Short summaries of everyday dialogues, with three references each",
    licence="CC BY-NC-SA 4.0",
    citation="Chen et al. (2021), DialogSum",
    size=500,
    repo="knkarthick/dialogsum",
    unconfirmed="how the paper combines its three references",
    other_splits=("validation",),
    read=_dialogues,
    columns=("dialogue", "summary"),
    samples=_dialogsum,
    template="{{context}}\n\nSummarise this dialogue in one or two sentences and nothing else. "
    "Call the speakers by name where it is known, or else by their tags, such as #Person1#.",
    max_tokens=256,
    scorer="summarization",
    scorer_options={"metric": "rouge_l_f1", "stem": True},
    metric="rouge_l_f1",
    shot_split="train",
)


def _meetingbank(row: Record, part: Part) -> Iterator[Sample]:
    # A uid is CITY_DATE_ITEM, so items of one meeting share all but its end.
    yield Sample(
        id=row["uid"],
        input={"context": row["transcript"].strip()},
        expected_output=row["summary"].strip(),
        group="_".join(row["uid"].split("_")[:2]),
    )


MEETINGBANK = Benchmark(
    name="meetingbank",
    family="summaries",
    description="Minutes of city councils' agenda items, from raw transcripts",
    licence="CC BY-NC-SA 4.0",
    citation="Hu et al. (2023), MeetingBank",
    size=862,
    repo="huuuyeah/meetingbank",
    other_splits=("validation",),
    read=lambda part: part.repository.records(f"{part.split}.json"),
    columns=("uid", "transcript", "summary"),
    samples=_meetingbank,
    template="{{context}}\n\nThis is the transcript of one item of a city council meeting. "
    "Sum the item up as the minutes would, in one short paragraph and nothing else.",
    max_tokens=512,
    scorer="summarization",
    scorer_options={"metric": "rouge_l_f1", "stem": True},
    metric="rouge_l_f1",
    shot_split="train",
)


def _scrolls(part: Part, task: str) -> Iterable[Record]:
    member = f"{task}/{part.split}.jsonl"
    rows = part.repository.records(f"{task}.zip", member, columns=part.benchmark.columns)
    return _merged(rows, same="id", reference="output")


def _qmsum(row: Record, part: Part) -> Iterator[Sample]:
    query, meeting = row["input"].split("\n\n", 1)
    yield Sample(
        id=row["id"],
        input={"context": meeting.strip(), "question": query.strip()},
        expected_output=row["references"],
        group=passage_key(meeting),
    )


QMSUM = Benchmark(
    name="qmsum",
    family="summaries",
    description="Summaries of meetings that answer a query (the SCROLLS form)",
    licence="MIT",
    citation="Zhong et al. (2021), QMSum; Shaham et al. (2022), SCROLLS",
    size=272,
    repo="tau/scrolls",
    unconfirmed="the details of SCROLLS' ROUGE",
    split="validation",
    read=lambda part: _scrolls(part, "qmsum"),
    columns=("id", "input", "output"),
    samples=_qmsum,
    template="{{context}}\n\nQuery: {{question}}\n\n"
    "Answer the query from the meeting above, in one short paragraph and nothing else.",
    max_tokens=512,
    scorer="summarization",
    scorer_options={"metric": "rouge_geomean", "stem": False},
    metric="rouge_geomean",
    shot_split="train",
)


def _summscreenfd(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(
        id=row["id"], input={"context": row["input"].strip()}, expected_output=row["references"]
    )


SUMMSCREENFD = Benchmark(
    name="summscreenfd",
    family="summaries",
    description="Recaps of television episodes, from transcripts (the SCROLLS form)",
    licence="None found",
    citation="Chen et al. (2022), SummScreen; Shaham et al. (2022), SCROLLS",
    size=338,
    repo="tau/scrolls",
    unconfirmed="its size, and the details of SCROLLS' ROUGE",
    split="validation",
    read=lambda part: _scrolls(part, "summ_screen_fd"),
    columns=("id", "input", "output"),
    samples=_summscreenfd,
    template="{{context}}\n\n"
    "Write a recap of this episode's plot, in one paragraph of about 100 words and nothing else.",
    max_tokens=512,
    scorer="summarization",
    scorer_options={"metric": "rouge_geomean", "stem": False},
    metric="rouge_geomean",
    shot_split="train",
)
