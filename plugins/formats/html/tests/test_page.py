"""What the file holds before any script runs."""

import json

import lxml.html
import pytest

import bench
from bench.plugin import Row, Source
from bench.results import interval_text
from bench.testing import FakeReply, cli


@pytest.fixture
def read(tmp_path):
    def parse(report):
        report.save(tmp_path / "report.html")
        return lxml.html.fromstring((tmp_path / "report.html").read_bytes())

    return parse


def texts(page, path):
    return [" ".join(node.text_content().split()) for node in page.xpath(path)]


def data_of(page):
    return json.loads(page.get_element_by_id("data").text)


def recorded(outputs, name="cases"):
    rows = (
        {"id": f"s{at}", "input": f"q{at}", "expected_output": "yes", "output": output}
        for at, output in enumerate(outputs)
    )
    return Source(map(Row, rows), name=name, task_type="contains")


def test_each_score_has_its_interval_its_n_and_a_bar_to_match(read, two_runs):
    page, summary = read(two_runs), two_runs.runs[0].benchmarks[0]
    row = page.xpath("//*[@id='scores']//tbody/tr")[1]
    interval = interval_text(summary.ci, summary.range)
    assert texts(row, "td") == [summary.metric, "93.2%", "", interval, "59 of 60"]
    whisker = row.xpath(".//line")[0]
    drawn = [float(whisker.get(end).removesuffix("%")) / 100 for end in ("x1", "x2")]
    assert drawn == pytest.approx(summary.ci, abs=1e-4)
    assert texts(page, "//table[@class='slices']/tbody//td[contains(@class, 'score')]") == [
        *("83.3%", "93.1%"),
        *("83.3%", "93.3%"),
    ]


def test_an_incomplete_run_is_announced_above_the_verdict(read, two_runs):
    alert, verdict = texts(read(two_runs), "//*[@role='alert' or @class='sentence']")
    assert alert.startswith("new is incomplete. Of 60 samples, 1 errored")
    assert verdict == two_runs.comparison.benchmarks[0].sentence


def test_every_command_writes_each_run_once(two_runs, tmp_path):
    printed = cli("compare", "old", "new", "--max-drop", 0.1, "--output", "html").stdout
    assert cli("report", "old", "new", tmp_path / "r.htm").exit_code == 0
    for text in (printed, (tmp_path / "r.htm").read_text(encoding="utf-8")):
        assert data_of(lxml.html.fromstring(text))["runs"] == ["old", "new"]
    (gate,) = texts(lxml.html.fromstring(printed), "//*[@id='gates']//li")
    assert gate == "failed --max-drop on cases: The run is incomplete."


def test_the_confusion_matrix_marks_hits_and_misses(read, ask):
    rows = [{"input": f"{at}", "expected_output": "cat" if at < 4 else "dog"} for at in range(6)]
    page = read(ask(rows, lambda prompt: "cat" if prompt < "3" else "dog", task_type="classify"))
    assert texts(page, "//td[contains(@class, 'hit')]") == ["3", "2"]
    assert texts(page, "//td[contains(@class, 'miss')]") == ["1"]


def test_the_pareto_front_leaves_out_a_run_that_is_dearer_and_worse(read, ask):
    rows = [{"input": f"{at}", "expected_output": "a"} for at in range(8)]
    for name, right, price in (("cheap", "4", 1), ("poor", "2", 5), ("best", "8", 9)):
        ask(rows, lambda q, right=right: "ab"[q >= right], name=name, price=f"{price},{price}")
    (chart,) = read(bench.report("cheap", "poor", "best")).find_class("trade-off")
    assert texts(chart, "p//bdi") == ["cheap", "best"]
    xs, ys = ([float(c.get(axis)[:-1]) for c in chart.iter("circle")] for axis in ("cx", "cy"))
    assert [x / xs[0] for x in xs] == pytest.approx([1, 5, 9], rel=0.01)
    assert ys[2] < ys[0] < ys[1]


def test_estimated_tokens_and_external_scores_are_marked(read, ask):
    uncounted = FakeReply(body={"choices": [{"message": {"content": "a"}}]})
    page = read(ask([{"input": "q", "expected_output": "a"}], lambda prompt: uncounted))
    assert texts(page, "//table[@class='tokens']//*[contains(@class, 'tag')]") == ["estimated"]
    page = read(bench.score([{"input": "q", "output": "a", "external_quality_score": 7}]))
    assert texts(page, "//td[contains(@class, 'score')]") == ["7.00 external"]


def test_a_run_with_nothing_scored_shows_no_score(read, ask):
    report = ask([{"input": "q", "expected_output": "a"}, {"input": "r"}], str)
    broken = ask([{"input": "q", "expected_output": "a"}], lambda q: FakeReply("no", status=400))
    page = read(bench.report(report.runs[0], broken.runs[0]))
    assert texts(page, "//td[contains(@class, 'score')]") == ["0.0%", "–"]
    assert "No comparison" in texts(page, "//*[@class='notice']")[0]


def test_lone_benchmarks_pair_whatever_their_names(read):
    runs = [bench.score(recorded(["yes", last], last)).runs[0] for last in ("yes", "no")]
    data = data_of(read(bench.compare(*runs)))
    assert [each["name"] for each in data["benchmarks"]] == ["yes / no"]
    assert len(data["samples"]) == 2


def test_a_confidential_benchmark_leaves_no_text_in_the_file(read, ask, tmp_path):
    rows = [{"id": "s0", "input": "hush-question", "expected_output": "hush-reference"}]
    reply = FakeReply("hush-reply", reasoning="hush-reasoning")
    runs = [ask(rows, lambda prompt: reply, confidential=True).runs[0] for _ in range(3)]
    assert len(data_of(read(bench.report(*runs)))["samples"]) == 1
    assert b"hush" not in (tmp_path / "report.html").read_bytes()


def test_a_long_text_loses_only_its_middle_and_the_page_says_so(read):
    page = read(bench.score(recorded(["A" * 15_000 + "Z" * 15_000])))
    cut = f"{'A' * 10_000}\n[… 10,000 characters left out …]\n{'Z' * 10_000}"
    assert cut in data_of(page)["texts"]
    assert "over 20,000 characters" in texts(page, "//*[@id='samples']/p")[0]


def test_many_long_texts_are_all_cut_alike_to_bound_the_file(read, monkeypatch):
    monkeypatch.setattr("bench_plugin_html._texts._TOTAL", 50_000)
    page = read(bench.score(recorded(f"{at}<{'x' * 9000}>{at}" for at in range(10, 50))))
    kept = data_of(page)["texts"]
    replies = [text for text in kept if "left out" in text and text[:2] == text[-2:]]
    assert sum(map(len, kept)) <= 50_000
    assert len({text[:2] for text in replies}) == 40
    for text in replies:
        head, gap, tail = text.split("\n")
        assert len(head) + int(gap.split()[1].replace(",", "")) + len(tail) == 9006
    assert texts(page, "//*[@id='samples']/p")[0].startswith("To keep this file small")


def test_a_very_large_run_lists_flips_and_failures_first_and_says_so(read, monkeypatch):
    monkeypatch.setattr("bench_plugin_html._samples._MOST_ATTEMPTS", 24)

    def run(wrong):
        outputs = ["no" if at in wrong else "yes" for at in range(100)]
        return bench.score(recorded(outputs), recorded(["yes"] * 2, "small")).runs[0]

    page = read(bench.compare(run({90, 99}), run({95, 99})))
    listed = [(row[0], row[1]) for row in data_of(page)["samples"]]
    assert len(listed) == 12
    assert {(0, "s90"), (0, "s95"), (0, "s99"), (1, "s0"), (1, "s1")} <= set(listed)
    assert texts(page, "//*[@id='samples']/p")[0].startswith("cases: 10 of 100 samples")
