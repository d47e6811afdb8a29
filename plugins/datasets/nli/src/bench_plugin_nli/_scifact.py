"""SciFact's verdicts, with the abstracts supplied."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bench.plugin import Sample
from bench_plugin_hub.benchmark import Benchmark, Part, Record

_CLAIM_COLUMNS = ("id", "claim", "evidence_doc_id", "evidence_label", "cited_doc_ids")
_UNDECIDED = "NOT ENOUGH INFO"


def _claims(part: Part) -> Iterator[Record]:
    """The Hub has a row for each rationale; this yields one for each claim."""
    records = part.repository.records
    papers = records("corpus/train/0000.parquet", columns=("doc_id", "title", "abstract"))
    corpus = {str(paper["doc_id"]): paper for paper in papers}
    claims: dict[int, dict[str, Any]] = {}
    for row in records(f"claims/{part.split}/0000.parquet", columns=_CLAIM_COLUMNS):
        claims.setdefault(row["id"], {**row, "rationales": []})["rationales"].append(row)
    return ({**claim, "corpus": corpus} for claim in claims.values())


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    rationales = row["rationales"]
    label = row["evidence_label"]
    if any(rationale["evidence_label"] != label for rationale in rationales):
        raise ValueError(f"claim {row['id']} has two verdicts")
    cited = [each["evidence_doc_id"] for each in rationales] if label else row["cited_doc_ids"]
    ids = list(dict.fromkeys(map(str, cited)))
    abstracts = (
        f"{paper['title']}\n{' '.join(map(str.strip, paper['abstract']))}"
        for paper in (row["corpus"][id] for id in ids)
    )
    yield Sample(
        id=str(row["id"]),
        input={"context": "\n\n".join(abstracts), "question": row["claim"].strip()},
        expected_output=label or _UNDECIDED,
        group=ids[0],
    )


SCIFACT = Benchmark(
    name="scifact",
    family="nli",
    description="Whether cited abstracts support a scientific claim (verdicts only, no retrieval)",
    licence="CC BY 4.0 (claims), ODC-By 1.0 (abstracts)",
    citation="Wadden et al. (2020), Fact or Fiction: Verifying Scientific Claims",
    size=300,
    repo="allenai/scifact",
    revision="refs/convert/parquet",
    split="validation",
    read=_claims,
    columns=_CLAIM_COLUMNS,
    samples=_samples,
    template="{{context}}\n\nClaim: {{question}}\n\n"
    "Does the research above support the claim, contradict it, or not say enough to tell? "
    f"Reply with one of these labels and nothing else: SUPPORT, CONTRADICT, {_UNDECIDED}.",
    max_tokens=32,
    scorer="classify",
    scorer_options={"labels": ["SUPPORT", "CONTRADICT", _UNDECIDED]},
    metric="accuracy",
    notes=(
        "This is three-way accuracy with the abstracts supplied. It does not compare with "
        "SciFact's official F1, which also scores retrieval and rationales.",
    ),
    shot_split="train",
)
