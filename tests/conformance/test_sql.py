"""Published queries, run again on Spider's databases."""

from bench.plugin import Sample
from bench.testing import score


def test_verdicts_match_spiders_execution_match(oracle, shared, agreement):
    agreed = {}
    for row in oracle("spider"):
        db = str(shared / "oracles" / row["db"])
        sample = Sample(input=row["input"], expected_output=row["expected"], extra={"db": db})
        verdict = score("sql", sample, row["output"])
        agreed[row["id"]] = verdict.value == row["oracle"]["exec_match_keep_distinct"]
    agreement("spider", "sql", agreed)
