import pytest

from bench.plugin import Sample
from bench.testing import aggregate, score


@pytest.mark.parametrize(
    ("references", "metric", "field", "published"),
    [
        (1, "bleu", "bleu_ref_a", 32.55800352143171),
        (1, "chrf", "chrf_ref_a", 57.72636427265462),
        (2, "bleu", "bleu", 48.79924845171131),
        (2, "chrf", "chrf", 65.40604064200296),
    ],
)
def test_scores_are_wmts(references, metric, field, published, oracle, agreement):
    scores, verdicts = [], {}
    for row in oracle("wmt"):
        sample = Sample(input=row["input"], expected_output=row["expected"][:references])
        scores.append(score("translation", sample, row["output"], options={"metric": metric}))
        verdicts[row["id"]] = scores[-1].value == pytest.approx(row["oracle"][field], abs=1e-4)
    agreement(f"wmt (sentence {field})", "translation", verdicts)
    corpus = aggregate("translation", scores).metrics[metric]
    agreement(f"wmt (corpus {field})", "translation", {field: abs(corpus - published) < 1e-9})
