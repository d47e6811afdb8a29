"""Questions on one long text: NarrativeQA, QuALITY and QASPER."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import (
    CHOICE_TEMPLATE,
    LETTERS,
    Benchmark,
    Part,
    Record,
    passage_key,
)
from bench_plugin_reading._passages import distinct, titled

_NARRATIVE_COLUMNS = ("document.id", "document.kind", "question.text", "answers")


def _narrativeqa(row: Record, part: Part) -> Iterator[Sample]:
    document = row["document"]
    story = document["text"] if part.config == "story" else document["summary"]["text"]
    if not story.strip():
        raise ValueError("its story is empty")
    yield Sample(
        input={"context": story.strip(), "question": row["question"]["text"].strip()},
        expected_output=distinct(answer["text"] for answer in row["answers"]),
        category=document["kind"],
        group=document["id"],
    )


NARRATIVEQA = Benchmark(
    name="narrativeqa",
    family="reading",
    description="Questions on books and film scripts, asked of their summaries",
    licence="Apache 2.0",
    citation="Kočiský et al. (2018), The NarrativeQA Reading Comprehension Challenge",
    size=10_557,
    repo="deepmind/narrativeqa",
    revision="2e643e7363944af1c33a652d1c87320d0871c4e4",
    unconfirmed="the paper's normalisation",
    other_splits=("validation",),
    variants={
        "summary": {},
        "story": {"columns": (*_NARRATIVE_COLUMNS, "document.text"), "shot_split": None},
    },
    columns=(*_NARRATIVE_COLUMNS, "document.summary.text"),
    samples=_narrativeqa,
    template="{{context}}\n\nQuestion: {{question}}\n\n"
    "Answer from the story above, with a phrase or one short sentence and nothing else.",
    max_tokens=128,
    scorer="summarization",
    scorer_options={"metric": "rouge_l_f1", "stem": False},
    metric="rouge_l_f1",
    shot_split="train",
)


@functools.lru_cache(maxsize=1)  # An article's questions come one after another.
def _article_text(article: str) -> str:
    if not re.match(r"\s*<(?:!doctype|\?xml|html|body|div|p|h\d)\b", article, re.IGNORECASE):
        return article.strip()
    from bench_plugin_reading._html import plain_text

    return plain_text(article)


def _quality(row: Record, part: Part) -> Iterator[Sample]:
    article = _article_text(row["article"])
    options = [option.strip() for option in row["options"]]
    letters = dict(enumerate(LETTERS[: len(options)], 1))
    yield Sample(
        id=row["question_unique_id"] or "",
        input={"context": article, "question": row["question"].strip()},
        choices=options,
        expected_output=letters[int(row["gold_label"])],
        category=None if row["difficult"] is None else ("easy", "hard")[int(row["difficult"])],
        group=passage_key(article),
    )


QUALITY = Benchmark(
    name="quality",
    family="reading",
    description="Four-option questions on stories and articles of about 5,000 words",
    licence="CC BY 4.0; the articles under their own terms",
    citation="Pang et al. (2022), QuALITY",
    size=2_086,
    repo="tasksource/QuALITY",
    revision="4892b065e6a40f44fa61bc406df4c35fe91e9290",
    unconfirmed="a third party's copy; its column types, and whether articles are HTML",
    split="validation",
    columns=("article", "question", "question_unique_id", "options", "gold_label", "difficult"),
    samples=_quality,
    template="{{context}}\n\nQuestion: " + CHOICE_TEMPLATE,
    max_tokens=1024,
    scorer="multiple_choice",
    metric="accuracy",
    shot_split="train",
)


def _qasper_reference(annotation: Record) -> str:
    if annotation["unanswerable"]:
        return "Unanswerable"
    written = ", ".join(annotation["extractive_spans"]) or annotation["free_form_answer"]
    return written or {True: "Yes", False: "No", None: ""}[annotation["yes_no"]]


def _qasper(row: Record, part: Part) -> Iterator[Sample]:
    body, questions = row["full_text"], row["qas"]
    sections = zip(body["section_name"], map("\n".join, body["paragraphs"]), strict=True)
    paper = titled([(None, row["title"]), ("Abstract", row["abstract"]), *sections])
    for id, question, answers in zip(
        questions["question_id"], questions["question"], questions["answers"], strict=True
    ):
        yield Sample(
            id=f"{row['id']}/{id}",
            input={"context": paper, "question": question.strip()},
            expected_output=distinct(map(_qasper_reference, answers["answer"])) or None,
            group=row["id"],
        )


QASPER = Benchmark(
    name="qasper",
    family="reading",
    description="Readers' questions on whole NLP papers",
    licence="CC BY 4.0",
    citation="Dasigi et al. (2021), A Dataset of Information-Seeking Questions and Answers",
    size=1_005,
    repo="allenai/qasper",
    revision="06806e4608976fc2fac0a090ac425d5b2b29caf4",
    split="validation",
    other_splits=("test",),
    read=lambda part: part.repository.records(f"qasper/{part.split}/0000.parquet"),
    columns=("id", "title", "abstract", "full_text", "qas"),
    samples=_qasper,
    template="{{context}}\n\nQuestion: {{question}}\n\n"
    "Answer from the paper above, with a phrase or one sentence and nothing else. To a yes-or-no "
    'question, reply "Yes" or "No". If the paper does not say, reply "Unanswerable".',
    max_tokens=256,
    scorer="qa",
    scorer_options={"metric": "f1"},
    metric="f1",
    shot_split="train",
)
