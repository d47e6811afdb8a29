from collections import Counter

import pytest

import bench
from bench.testing import FakeServer, cli
from bench_plugin_hub.testing import check_benchmark, write_file


def accuracy(name, reply):
    with FakeServer(reply) as server:
        run = cli("run", name, "--model", "openai:m", "--base-url", server.url, "--output", "json")
    return run.json["runs"][0]["benchmarks"][0]["score"]


def test_contract_nli_takes_the_hypothesis_from_the_front(empty_mirror):
    contract = "1. Keep it secret.\n\n2. Make no copies."
    rows = [
        {"id": f"1_nda-{n}", "pid": "", "input": f"{claim}\n\n{contract}", "output": label}
        for n, (claim, label) in enumerate(
            [("Copies are allowed.", "Contradiction"), ("It lasts a year.", "Not mentioned")]
        )
    ]
    member = "contract_nli/validation.jsonl"
    write_file(empty_mirror, "tau/scrolls", "contract_nli.zip", rows, member=member)
    first, second = check_benchmark("contract-nli")
    assert first.input == {"context": contract, "question": "Copies are allowed."}
    assert first.group == second.group
    assert accuracy("contract-nli", "NotMentioned") == 0.5


def write_scifact(mirror, *claims):
    corpus = [
        {"doc_id": n, "title": title, "abstract": ["We looked. ", "We saw."], "structured": False}
        for n, title in enumerate(["Bees", "Ants", "Moths"], 1)
    ]
    rows = [
        {
            "id": id,
            "claim": f"Claim {id} holds.",
            "evidence_doc_id": document,
            "evidence_label": label,
            "evidence_sentences": [1] if label else [],
            "cited_doc_ids": cited,
        }
        for id, document, label, cited in claims
    ]
    write_file(mirror, "allenai/scifact", "corpus/train/0000.parquet", corpus)
    write_file(mirror, "allenai/scifact", "claims/validation/0000.parquet", rows)


def test_scifact_makes_one_sample_of_a_claims_rationales(empty_mirror):
    write_scifact(
        empty_mirror,
        (5, "1", "SUPPORT", [1, 2, 3]),
        (5, "1", "SUPPORT", [1, 2, 3]),
        (5, "2", "SUPPORT", [1, 2, 3]),
        (6, "", "", [3]),
        (7, "1", "CONTRADICT", [1]),
    )
    supported, undecided, contradicted = check_benchmark("scifact")
    assert supported.input["context"] == "Bees\nWe looked. We saw.\n\nAnts\nWe looked. We saw."
    assert undecided.input["context"].startswith("Moths")
    assert (undecided.id, undecided.expected_output) == ("6", "NOT ENOUGH INFO")
    assert supported.group == contradicted.group
    assert accuracy("scifact", "Refutes.") == pytest.approx(1 / 3, abs=1e-4)


def test_a_claim_with_two_verdicts_is_an_error(empty_mirror):
    write_scifact(empty_mirror, (5, "1", "SUPPORT", [1, 2]), (5, "2", "CONTRADICT", [1, 2]))
    with pytest.raises(bench.BenchError, match="claim 5 has two verdicts"):
        list(bench.load_samples("scifact"))


def test_real_contracts(hub_mirror):
    samples = check_benchmark("contract-nli")
    assert (len(samples), len({sample.group for sample in samples})) == (50, 3)
    assert len({sample.input["question"] for sample in samples}) == 17


def test_real_claims(hub_mirror):
    verdicts = Counter(sample.expected_output for sample in check_benchmark("scifact", shots=2))
    assert verdicts == {"SUPPORT": 2, "CONTRADICT": 1, "NOT ENOUGH INFO": 2}
