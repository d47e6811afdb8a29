"""The predictions file and the report, against the `swebench` package's own code."""

import json
import re
import shlex
from pathlib import Path

import pytest
import typer.main
from swebench.cli.cli import app
from swebench.harness.constants import APPLY_PATCH_FAIL, RUN_EVALUATION_LOG_DIR
from swebench.harness.reporting import make_run_report
from swebench.harness.utils import get_predictions_from_file

import bench
from bench.plugin import render_prompt
from bench.testing import FakeServer, cli, score
from bench_plugin_hub.testing import check_benchmark, write_split

REPO = "SWE-bench/SWE-bench_Lite"
PATCH = "--- a/mill.py\n+++ b/mill.py\n@@ -1 +1 @@\n-wheel = 'é'\n+wheel = 2\n"
FATES = ["resolved", "failing", "silent", "unappliable", "offline", "crashed", "skipped"]


def row(fate):
    return {
        "repo": "ash/mill",
        "instance_id": f"ash__mill-{fate}",
        "base_commit": "c0ffee",
        "patch": PATCH,
        "test_patch": "SECRET test",
        "problem_statement": f"The wheel is stuck.\r\nIt is {fate}.",
        "hints_text": "SECRET hint",
        "created_at": "2020-01-01T00:00:00Z",
        "version": "1.10",
        "FAIL_TO_PASS": ["SECRET_test"],
        "PASS_TO_PASS": [],
        "environment_setup_commit": "c0ffee",
    }


@pytest.fixture
def run(empty_mirror, monkeypatch):
    """Runs the made-up set, and leaves predictions.jsonl in the current folder."""
    write_split(empty_mirror, REPO, "test", list(map(row, FATES)))
    (empty_mirror / "work").mkdir()
    monkeypatch.chdir(empty_mirror / "work")

    def reply(body):
        return "No idea." if "silent" in body["messages"][-1]["content"] else f"```\n{PATCH}```"

    with FakeServer(reply) as server:
        model = ("--model", "openai:org/coder", "--base-url", server.url)
        result = cli("run", "swebench-lite", *model, "--name", "first")
    assert result.exit_code == 0
    Path("predictions.jsonl").write_text(cli("show", "first", "--output", "swebench").stdout)
    return result


def predictions():
    read = get_predictions_from_file("predictions.jsonl", REPO, "test")
    return {prediction["instance_id"]: prediction for prediction in read}


def evaluate(submitted, dataset=FATES):
    """Leave the logs that the containers would, and let the harness write its report."""
    logs = {"unappliable": APPLY_PATCH_FAIL, "offline": "Could not resolve host: example.com"}
    for id, prediction in submitted.items():
        fate = id.removeprefix("ash__mill-")
        if prediction["model_patch"]:
            model = prediction["model_name_or_path"].replace("/", "__")
            folder = RUN_EVALUATION_LOG_DIR / "r1" / model / id
            folder.mkdir(parents=True)
            (folder / "run_instance.log").write_text(logs.get(fate, "Traceback"))
            (folder / "patch.diff").write_text(prediction["model_patch"], encoding="utf-8")
            if fate in ("resolved", "failing", "offline"):
                (folder / "report.json").write_text(
                    json.dumps({id: {"resolved": fate == "resolved"}})
                )
    return make_run_report(submitted, list(map(row, dataset)), "r1")


def rescore(report, *flags):
    return cli("rescore", "first", "--scorer-option", f"report={report}", *flags)


def outcomes(report):
    result = rescore(report, "--save", "rows.jsonl")
    rows = map(json.loads, Path("rows.jsonl").read_text(encoding="utf-8").splitlines())
    return result, {r["id"].removeprefix("ash__mill-"): (r["status"], r["correct"]) for r in rows}


@pytest.mark.parametrize("name", ["swebench", "swebench-verified", "swebench-lite"])
def test_the_model_sees_the_issue_and_no_solution(empty_mirror, name):
    for suffix in ("", "_Verified", "_Lite"):
        write_split(empty_mirror, f"SWE-bench/SWE-bench{suffix}", "test", [row("open")])
    (sample,) = check_benchmark(name, has_gold=False)
    (message,) = render_prompt(sample)
    assert "ash/mill, at commit c0ffee.\n\nThe wheel is stuck.\nIt is open." in message["content"]
    assert "SECRET" not in repr(sample)
    assert sample.extra["version"] == "1.10"


def test_until_a_report_is_in_only_the_side_metrics_are_known(run):
    (result,) = cli("show", "first", "--output", "json").json["runs"][0]["benchmarks"]
    assert (result["score"], result["unscored"], result["metric"]) == (None, 7, "resolved")
    assert result["metrics"]["patch_parses"] == pytest.approx(6 / 7, abs=1e-4)


def test_the_harness_accepts_the_printed_command(run):
    printed = re.search(r"swebench eval .*", run.stdout + run.stderr)[0]
    command = typer.main.get_command(app).commands["eval"]
    given = command.make_context("eval", shlex.split(printed)[2:]).params
    assert (given["dataset"], given["split"]) == (REPO, "test")
    assert given["predictions"] == "predictions.jsonl"
    assert cli("show", given["run_id"]).exit_code == 0


def test_the_harness_reads_the_predictions(run):
    read = predictions()
    assert len(read) == 7
    assert read["ash__mill-failing"] == {
        "instance_id": "ash__mill-failing",
        "model_name_or_path": "openai_org/coder",
        "model_patch": PATCH,
    }
    assert read["ash__mill-silent"]["model_patch"] == ""


def test_the_report_decides_and_the_harnesss_own_failures_are_errors(run):
    submitted = predictions()
    del submitted["ash__mill-skipped"]
    result, verdicts = outcomes(evaluate(submitted))
    assert verdicts == {
        "resolved": ("scored", True),
        "failing": ("scored", False),
        "silent": ("scored", False),
        "unappliable": ("scored", False),
        "offline": ("error", None),
        "crashed": ("error", None),
        "skipped": ("unscored", None),
    }
    assert result.exit_code == 3
    assert "on trust" not in result.stdout + result.stderr


def test_a_report_without_its_logs_is_taken_with_a_warning(run):
    report = evaluate(predictions()).rename("renamed.json")
    result, verdicts = outcomes(report)
    assert verdicts["crashed"] == verdicts["unappliable"] == ("scored", False)
    assert verdicts["offline"] == ("error", None)
    assert "on trust" in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("id", "patch", "complaint"),
    [
        ("ash__mill-resolved", PATCH.replace("2", "3"), "another patch"),
        ("ash__mill-resolved", "", "had none there"),
        ("ash__mill-silent", PATCH, "had one there"),
        ("ash__mill-foreign", PATCH, "not among this run's instances"),
    ],
)
def test_a_report_for_other_predictions_is_refused(run, id, patch, complaint):
    submitted = predictions()
    submitted[id] = {**submitted["ash__mill-failing"], "instance_id": id, "model_patch": patch}
    result = rescore(evaluate(submitted, [*FATES, "foreign"]))
    assert result.exit_code == 2
    assert complaint in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(None, "cannot read"), ("{", "not JSON"), ('{"a": {"resolved": true}}', "not a SWE-bench")],
)
def test_a_file_that_is_no_report_is_refused(run, content, complaint):
    if content is not None:
        Path("report.json").write_text(content)
    result = rescore("report.json")
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_repeats_and_other_benchmarks_make_no_predictions(run):
    Path("sums.jsonl").write_text('{"input": "What is 1 + 1?", "expected_output": "2"}\n')
    with FakeServer() as server:
        model = ("--model", "openai:m", "--base-url", server.url)
        for source, complaint in {
            "swebench-lite": "one patch",
            "sums.jsonl": "no SWE-bench",
        }.items():
            cli("run", source, *model, "--repeats", "2")
            result = cli("show", "last", "--output", "swebench")
            assert (result.exit_code, result.stdout) == (2, "")
            assert complaint in result.stderr


@pytest.mark.parametrize(
    ("name", "count"), [("swebench", 45), ("swebench-verified", 23), ("swebench-lite", 24)]
)
def test_real_gold_patches_come_out_of_a_reply_unchanged(hub_mirror, name, count):
    samples = check_benchmark(name, has_gold=False)
    assert len(samples) == count
    for sample in samples:
        found = score("swebench", sample, f"Try:\n```diff\n{sample.expected_output}```\nDone.")
        assert found.extracted == sample.expected_output
        assert found.metrics == {"patch_parses": 1, "touches_right_files": 1}
        assert not any(score("swebench", sample, "").metrics.values())


def test_the_real_dev_split_loads(hub_mirror):
    assert len(list(bench.load_samples("swebench-lite", split="dev"))) == 6
