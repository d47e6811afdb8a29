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


def test_without_the_database_no_wrong_query_passes(oracle, agreement):
    wrong = [row for row in oracle("spider") if not row["oracle"]["exec_match_keep_distinct"]]
    agreed = {}
    for row in wrong:
        sample = Sample(input=row["input"], expected_output=row["expected"])
        agreed[row["id"]] = score("sql", sample, row["output"]).value is False
    agreement("spider (wrong queries, no db)", "sql", agreed)
