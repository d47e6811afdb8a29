"""A metric beside the headline has the interval that it would have as the headline."""

import random

import pytest
from statsmodels.stats.proportion import proportion_confint

import bench
from bench.results import metric_text

WORDS = ["red", "green", "blue", "black", "white"]


def replies(count, group_size):
    draw = random.Random(3)
    return [
        {
            "id": n,
            "input": f"q{n}",
            "expected_output": "red green",
            "output": " ".join(draw.sample(WORDS, draw.randint(1, 2))),
            # Every seventh row stands alone, as files that are only partly grouped exist.
            "group": n // group_size if group_size and n % 7 else None,
        }
        for n in range(count)
    ]


def summary_of(rows, **settings):
    return bench.score(rows, task_type="qa", **settings).runs[0].benchmarks[0]


@pytest.mark.parametrize("metric", ["f1", "exact_match"])
@pytest.mark.parametrize("group_size", [0, 1, 6])
def test_a_side_metric_has_the_headlines_interval(metric, group_size):
    rows = replies(120, group_size)

    headline = summary_of(rows, scorer_options={"qa": {"metric": metric}})
    beside = summary_of(rows)

    assert beside.metrics[metric] == pytest.approx(headline.score)
    assert beside.metric_cis[metric] == pytest.approx(headline.ci, abs=1e-9)


def test_repeats_do_not_narrow_a_side_metrics_interval():
    rows = replies(40, 0)
    said = {row["input"]: row.pop("output") for row in rows}

    def answer(example):
        return said[example["input"]]

    def interval(repeats):
        result = bench.evaluate([answer], rows, task_type="qa", repeats=repeats, temperature=1)
        return result.report.runs[0].benchmarks[0].metric_cis["f1"]

    assert interval(4) == pytest.approx(interval(1))


def test_a_metric_of_some_samples_gives_its_own_n():
    rows = [
        {"input": f"q{n}", "expected_output": "a", "output": "ab"[n % 2], "task_type": kind}
        for n, kind in enumerate(["qa"] * 10 + ["completion"] * 30)
    ]

    (summary,) = bench.score(rows).runs[0].benchmarks

    assert summary.metric_samples["qa.exact_match"] == 10
    assert summary.metric_cis["qa.exact_match"] == pytest.approx(
        proportion_confint(5, 10, method="wilson")
    )
    assert metric_text(summary, "qa.exact_match") == "0.500 (0.237–0.763, n = 10)"
