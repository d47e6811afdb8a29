"""The `bbh` scorer against the rule that gives the authors' published accuracies."""

from collections import defaultdict
from statistics import fmean

import pytest

from bench.plugin import Sample
from bench.testing import score


@pytest.fixture(scope="module")
def judged(oracle):
    return [
        (
            row,
            score(
                "bbh", Sample(input=row["input"], expected_output=row["expected"]), row["output"]
            ),
        )
        for row in oracle("bbh")
    ]


def test_verdicts_are_the_official_ones(judged, agreement):
    verdicts = {row["id"]: verdict.value == row["oracle"]["correct"] for row, verdict in judged}
    agreement("bbh", "bbh", verdicts)


def test_each_run_gets_its_published_accuracy(judged):
    runs = defaultdict(list)
    for row, verdict in judged:
        runs[row["task"], row["mode"], row["oracle"]["task_accuracy"]].append(verdict.value)
    assert len(runs) == 11
    for (task, mode, published), values in runs.items():
        assert 100 * fmean(values) == pytest.approx(published, abs=0.005), (task, mode)
