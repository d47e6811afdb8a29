"""ContractNLI, in the form that SCROLLS gives it."""

from __future__ import annotations

from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import Benchmark, Part, Record, passage_key


def _rows(part: Part) -> Iterator[Record]:
    return part.repository.records("contract_nli.zip", f"contract_nli/{part.split}.jsonl")


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    hypothesis, contract = row["input"].split("\n\n", 1)
    yield Sample(
        id=row["id"],
        input={"context": contract.strip(), "question": hypothesis.strip()},
        expected_output=row["output"],
        group=passage_key(contract),
    )


CONTRACT_NLI = Benchmark(
    name="contract-nli",
    family="nli",
    description="Whether a non-disclosure agreement entails a hypothesis (the SCROLLS form)",
    licence="CC BY 4.0",
    citation="Koreeda and Manning (2021), ContractNLI; Shaham et al. (2022), SCROLLS",
    size=1_037,
    repo="tau/scrolls",
    unconfirmed="the normalisation in SCROLLS' exact match",
    split="validation",
    read=_rows,
    columns=("id", "input", "output"),
    samples=_samples,
    template="{{context}}\n\nHypothesis: {{question}}\n\n"
    "Does the contract above entail the hypothesis, contradict it, or not mention it? "
    "Reply with one of these labels and nothing else: Entailment, Contradiction, Not mentioned.",
    max_tokens=32,
    scorer="classify",
    scorer_options={"labels": ["Entailment", "Contradiction", "Not mentioned"]},
    metric="accuracy",
    shot_split="train",
)
