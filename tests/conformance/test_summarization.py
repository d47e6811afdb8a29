import pytest

from bench.plugin import Sample
from bench.testing import score

NAMES = {
    "rouge1": "rouge_1_f1",
    "rouge2": "rouge_2_f1",
    "rougeL": "rouge_l_f1",
    "rougeLsum": "rouge_lsum_f1",
}


@pytest.mark.parametrize("variant", ["stem", "nostem"])
def test_rouge_is_rouge_scores(variant, oracle, agreement):
    verdicts = {}
    for row in oracle("rouge"):
        sample = Sample(input=row["input"], expected_output=row["expected"])
        ours = score("summarization", sample, row["output"], options={"stem": variant == "stem"})
        official = {NAMES[name]: f1 for name, (_, _, f1) in row["oracle"][variant].items()}
        verdicts[row["id"]] = ours.metrics == pytest.approx(official, abs=1e-6)
    agreement(f"rouge ({variant})", "summarization", verdicts)
