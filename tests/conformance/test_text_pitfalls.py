import pytest

from bench.plugin import Sample
from bench.testing import score


@pytest.mark.parametrize("scorer", ["classify", "qa", "completion", "tool_calling"])
def test_pitfalls(scorer, oracle, agreement):
    rows = [row for row in oracle("pitfalls") if row["task_type"] == scorer]
    samples = [Sample(input=row["input"], expected_output=row["expected_output"]) for row in rows]
    verdicts = {
        row["id"]: score(scorer, sample, row["output"], corpus=samples).value is row["correct"]
        for row, sample in zip(rows, samples, strict=True)
    }
    agreement("pitfalls", scorer, verdicts)
