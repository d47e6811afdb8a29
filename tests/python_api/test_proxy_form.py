import pytest

from bench.testing import FakeServer, cli


@pytest.fixture
def wordy():
    with FakeServer("It may be 1", models=["a", "gpt-4"]) as running:
        yield running


@pytest.fixture
def two(server, wordy, sums):
    """Compares two proxies on two datasets."""

    def invoke(*arguments):
        proxies = ("--proxy", server.url, "--name", "exact", "--proxy", wordy.url[:-3])
        datasets = ("--dataset", sums(4), "--dataset", sums(2, "few.jsonl"))
        return cli(*proxies, *datasets, *arguments)

    return invoke


def test_two_proxies_are_compared_on_two_datasets(two, server, wordy):
    runs = two("--output", "json").json["runs"]
    found = {run["name"]: [each["score"] for each in run["benchmarks"]] for run in runs}
    assert found == {"exact": [1, 1], f"127.0.0.1:{wordy.port}": [0.25, 0.5]}
    assert (server.requests[0]["model"], wordy.requests[0]["model"]) == ("fake", "gpt-4")
    table = two().stdout.partition("Side by side")[2]
    assert all(word in table for word in ("exact", "latency", "tokens", "Pareto", "few"))


@pytest.mark.parametrize(("threshold", "rate"), [(0.4, 0.25), (0.5, 0)])
def test_the_score_field_and_threshold_give_a_pass_rate(two, threshold, rate):
    outcome = two("--score-field", "f1", "--threshold", threshold, "--output", "json")
    exact, wordy = outcome.json["datasets"]["sums"].values()
    assert (outcome.exit_code, exact["pass_rate"], exact["pareto_rank"]) == (0, 1, 1)
    assert (wordy["mean_score"], wordy["pass_rate"]) == (pytest.approx(0.1), rate)


@pytest.mark.parametrize("output", ["table", "markdown"])
def test_the_pass_rate_is_shown(two, output):
    assert "pass rate at 0.7" in two("--score-field", "f1", "--output", output).stdout


def test_an_unknown_score_field_lists_those_given(two):
    outcome = two("--score-field", "f2")
    assert (outcome.exit_code, "f1, exact_match" in outcome.stderr) == (2, True)


def test_the_other_spellings_are_translated(server, sums, tmp_path, only):
    with FakeServer("Verdict: [[correct]]") as judge:
        command = (
            *("--dataset", sums(9), f"--proxy={server.url}", "--model", "llama3:8b"),
            *("--max-examples", 3, "--max-workers", 2, "--cache-dir", tmp_path / "cache"),
            *("--judge-url", judge.url, "--judge-model", "j", "--output", "json"),
        )
        cli(*command)
        summary = only(cli(*command))
    assert (summary["cached"], summary["metrics"]["judge_score"]) == (3, 1)
    assert [request["model"] for request in server.requests + judge.requests] == [
        *["llama3:8b"] * 3,
        *"jjj",
    ]
    assert cli("run", sums(1), "--max-examples", 1).exit_code == 2


def test_a_name_belongs_to_the_proxy_before_it(server, sums):
    proxies = ("--proxy", server.url) * 3
    outcome = cli(*proxies, "--name", "last", "--dataset", sums(1), "--output", "json")
    host = f"127.0.0.1:{server.port}"
    assert [run["name"] for run in outcome.json["runs"]] == [host, f"{host}-2", "last"]
    assert "must follow" in cli("--name", "x", *proxies, "--dataset", sums(1)).stderr


def test_the_form_is_in_the_help_and_needs_both_flags(server):
    assert "--proxy URL" in cli("--help").stdout
    assert "--score-field" in cli("--proxy", server.url, "--help").stdout
    outcome = cli("--proxy", server.url)
    assert (outcome.exit_code, "--dataset" in outcome.stderr) == (2, True)
