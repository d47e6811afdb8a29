"""The math scorer against published verdicts on GSM8K and MATH."""

import pytest

from bench.plugin import Sample
from bench.testing import score


def passes(row, reference):
    return score("math", Sample(input=row["input"], expected_output=reference), row["output"]).value


@pytest.mark.parametrize(
    ("name", "target"), [("gsm8k", 1.0), ("gsm8k_chat", 0.99), ("math", 0.99), ("math_gpt4", 0.99)]
)
def test_verdicts_are_the_corrected_published_ones(oracle, agreement, name, target):
    verdicts = {}
    for row in oracle(name):
        truth = row["oracle"]
        if not truth.get("ambiguous"):
            right = truth.get("corrected", truth["correct"])
            verdicts[row["id"]] = passes(row, row["expected"]) is right
    agreement(name, "math", verdicts, target=target)


def test_pitfalls(oracle, agreement):
    rows = [row for row in oracle("pitfalls") if row["task_type"] == "math"]
    verdicts = {row["id"]: passes(row, row["expected_output"]) is row["correct"] for row in rows}
    agreement("pitfalls", "math", verdicts)
