import json
import math

import pytest
from scipy import stats

import bench
from bench import metrics
from bench.results import EvalRow


def rows_with(values, **columns):
    return [
        EvalRow(system="s", example_id=at, scores={} if v is None else {"x": v}, **columns)
        for at, v in enumerate(values)
    ]


def test_intervals_agree_with_scipy():
    found = metrics.MeanScore("x").compute(rows_with([1] * 7 + [0] * 3 + [None]))
    wilson = stats.binomtest(7, 10).proportion_ci(method="wilson")
    assert list(found.values()) == pytest.approx([0.7, wilson.low, wilson.high, 10])
    values = [3, 10, -4, 8, 21]
    found = metrics.MeanScore("x").compute(rows_with(values))
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found["ci_low"], found["ci_high"]) == pytest.approx(student, rel=1e-3)


def test_repeats_do_not_narrow_the_interval():
    rows, mean = rows_with([1, 0, 1, 1]), metrics.MeanScore("x")
    assert mean.compute(rows * 5) == mean.compute(rows)


def test_passing_starts_at_the_threshold():
    rows = rows_with([0.5, 0.49, 1, None], input_tokens=8, output_tokens=2)
    assert metrics.PassRate("x", 0.5).compute(rows)["pass_rate"] == pytest.approx(2 / 3)
    assert metrics.CostOfPass("x", 0.5).compute(rows) == {"cost_of_pass": 15, "num_passing": 2}
    assert metrics.CostOfPass("x", 2).compute(rows)["cost_of_pass"] == math.inf


def test_latency_percentiles():
    rows = [EvalRow(system="s", example_id=n, latency=n) for n in range(101)]
    assert list(metrics.Latency().compute(rows).values()) == pytest.approx([50, 50, 95, 99])


def test_headlines_on_unlike_scales_are_not_averaged():
    rows = [
        EvalRow(system="s", example_id=1, dataset="a", score=1, range=(0, 1)),
        EvalRow(system="s", example_id=1, dataset="b", score=8, range=(1, 10)),
    ]
    assert metrics.MeanScore().compute(rows)["mean_score"] is None
    assert metrics.PerDatasetBreakdown().compute(rows) == {"dataset:a": 1, "dataset:b": 8}


def test_pareto_ranks_across_systems(capitals, reader):
    systems = [reader, lambda e: e["context"], lambda e: "Oslo is my best guess", lambda e: 1 / 0]
    result = bench.evaluate(systems, capitals, metrics=[metrics.ParetoRank()])
    assert [figures["pareto_rank"] for figures in result.summary.values()] == [1, 2, 2, None]


def test_own_metrics_never_meet_errors_and_no_figure_replaces_another(capitals):
    class Least:
        name = "least"

        def compute(self, rows):
            return {"least": min(row.scores["contains"] for row in rows)}

    def system(example):
        return example["context"] if example["id"] > 1 else None

    asked = [metrics.MeanScore("contains"), metrics.MeanScore("exact_match"), Least()]
    figures = bench.evaluate(system, capitals, metrics=asked).summary["system"]
    assert (figures["mean_score"], figures["mean_score:exact_match"], figures["least"]) == (1, 0, 1)


@pytest.fixture
def result(capitals):
    class Marked:
        name = "<b>[red]"

        def process(self, example):
            return example["answer"] if example["dataset"] == "odd" else "no"

    rows = [{**row, "dataset": "odd" if row["id"] % 2 else "even"} for row in capitals]
    asked = [metrics.PerDatasetBreakdown("f1"), metrics.CostOfPass()]
    return bench.evaluate(Marked(), rows, metrics=asked)


def test_a_filtered_result_is_summarised_anew(result):
    (whole,), (odd,) = result.summary.values(), result.filter(dataset="odd").summary.values()
    assert (whole["mean_score"], whole["dataset:odd"], whole["dataset:even"]) == (0.5, 1, 0)
    assert (odd["mean_score"], odd["n"]) == (1, 2)
    assert [row.example_id for row in result.filter(example_id="2").rows] == [2]
    with pytest.raises(bench.BenchError, match="Did you mean 'system'"):
        result.filter(sytem="x")


def test_a_result_is_written_as_strict_json_and_as_a_frame(result, tmp_path):
    result.filter(dataset="even").to_json(tmp_path / "result.json")
    data = json.loads((tmp_path / "result.json").read_text(), parse_constant=pytest.fail)
    assert data["summary"]["<b>[red]"]["cost_of_pass"] is None
    assert [row["example_id"] for row in data["rows"]] == [2, 4]
    assert result.to_dataframe()["f1"].tolist() == [1, 0, 1, 0]


def test_the_display_keeps_names_as_text(result):
    assert all(text in str(result) for text in ("<b>[red]", "0.500", "0.150 to 0.850"))
    assert "&lt;b&gt;[red]" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
