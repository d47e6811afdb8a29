"""The multiple_choice scorer against MMLU-Pro's script and against people's reading."""

import pytest

from bench.plugin import Sample
from bench.testing import score


def chosen(row):
    sample = Sample(input=row["input"], expected_output="A", choices=row["choices"])
    return score("multiple_choice", sample, row["output"]).extracted


@pytest.mark.parametrize(
    ("name", "kind", "target"), [("mmlu_pro", "stated", 1.0), ("mc_human", "choice", 0.98)]
)
def test_the_letter_is_the_published_one(oracle, agreement, name, kind, target):
    rows = [row for row in oracle(name) if row["oracle"]["kind"] == kind]
    verdicts = {row["id"]: chosen(row) == row["oracle"]["letter"] for row in rows}
    agreement(f"{name} ({kind})", "multiple_choice", verdicts, target=target)


def test_a_refusal_is_not_taken_for_a_choice(oracle, agreement):
    rows = [row for row in oracle("mc_human") if row["oracle"]["kind"] == "refusal"]
    verdicts = {row["id"]: chosen(row) in (None, row["oracle"]["letter"]) for row in rows}
    agreement("mc_human (refusal)", "multiple_choice", verdicts, target=0.98)


def test_pitfalls(oracle, agreement):
    rows = [row for row in oracle("pitfalls") if row["task_type"] == "multiple_choice"]
    verdicts = {
        row["id"]: (chosen(row) == row["expected_output"]) is row["correct"] for row in rows
    }
    agreement("pitfalls", "multiple_choice", verdicts)
