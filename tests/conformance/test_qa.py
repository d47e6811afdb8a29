import pytest

from bench.plugin import Sample
from bench.testing import score


def test_f1_and_exact_match_are_squads(oracle, agreement):
    verdicts = {}
    for row in oracle("qa_f1"):
        sample = Sample(input=row["input"], expected_output=row["expected"])
        metrics = score("qa", sample, row["output"]).metrics
        official = pytest.approx((row["oracle"]["em"], row["oracle"]["f1"]), abs=1e-6)
        verdicts[row["id"]] = (metrics["exact_match"], metrics["f1"]) == official
    agreement("qa_f1", "qa", verdicts)
