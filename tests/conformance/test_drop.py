"""The `drop` scorer against the official script's verdicts."""

import json

import pytest

from bench.plugin import Sample
from bench.testing import score


def agrees(row, reply):
    verdict = score("drop", Sample(input=row["input"], expected_output=row["expected"]), reply)
    official = row["oracle"]
    same_f1 = verdict.value == pytest.approx(official["f1"], abs=1e-9)
    return same_f1 and verdict.metrics["exact_match"] == official["em"]


@pytest.mark.parametrize("name", ["drop", "quoref"])
def test_replies_get_the_official_exact_match_and_f1(name, oracle, agreement):
    agreement(name, "drop", {row["id"]: agrees(row, row["output"]) for row in oracle(name)})


def test_spans_given_as_a_list_are_aligned_as_officially(oracle):
    rows = oracle("quoref")
    assert [row["id"] for row in rows if not agrees(row, json.dumps(row["output_spans"]))] == []
