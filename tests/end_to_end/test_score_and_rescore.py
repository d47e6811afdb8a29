"""Scoring recorded answers, and scoring stored ones again."""

import pytest

import bench
from bench.testing import FakeServer, cli


def score(*arguments):
    return cli("score", *arguments, "--output", "json")


def rescore(*arguments):
    return cli("rescore", "last", *arguments, "--output", "json")


def test_an_empty_recorded_answer_is_wrong_and_a_missing_one_is_an_error(rows_file, only):
    outputs = [{"output": "Paris"}, {"output": ""}, {"output": None}]
    file = rows_file({"id": n, "input": "Q", "answer": "Paris", **o} for n, o in enumerate(outputs))

    outcome = score(file, "--task-type", "qa")

    summary = only(outcome)
    assert (summary["scored"], summary["score"], summary["no_answer"]) == (2, 0.5, 1)
    assert (summary["errors"], outcome.exit_code) == (1, 3)


def test_a_blank_cell_is_an_empty_answer(tmp_path, only):
    (tmp_path / "a.csv").write_text("Question,Expected,Model Response\nQ1,Paris,Paris\nQ2,Rome,\n")

    summary = only(score(tmp_path / "a.csv"))

    assert (summary["scored"], summary["score"]) == (2, 0.5)


def test_a_file_without_answers_says_how_to_go_on(sums):
    outcome = score(sums(2))

    assert outcome.exit_code == 2
    assert "--map output=" in outcome.stderr


@pytest.mark.parametrize(
    ("output", "expected", "correct"),
    [
        ('Sure:\n```json\n{"why": "not spam", "result": {"label": "ham"}}\n```', "ham", True),
        ('{"why": "maybe ham", "result": {"label": "spam"}}', "ham", False),
        ('{"result": {"label": 1.10}}', "1.10", True),
        ("ham", "ham", False),
    ],
)
def test_extract_scores_one_field_of_a_json_reply(rows_file, only, output, expected, correct):
    file = rows_file([{"input": "Q", "expected_output": expected, "output": output}])

    summary = only(score(file, "--task-type", "classify", "--extract", "result.label"))

    assert summary["score"] == correct


def test_side_scorers_add_metrics_and_leave_the_headline(rows_file, only):
    file = rows_file([{"input": "Q", "expected_output": "Paris", "output": "It is Paris."}])

    summary = only(score(file, "--task-type", "classify", "--scorer", "qa"))

    assert (summary["score"], summary["metrics"]["qa"], summary["metrics"]["f1"]) == (0, 1, 0.5)


def test_a_rows_own_task_type_wins(rows_file):
    row = {"expected_output": "Paris", "output": "It is Paris."}
    file = rows_file([{"input": "a", "task_type": "qa", **row}, {"input": "b", **row}])

    score(file, "--task-type", "classify")
    assert [result.correct for result in bench.open_run().results()] == [True, False]
    rescore("--task-type", "translation")
    assert [r.sample.task_type for r in bench.open_run().results()] == ["qa", "translation"]


def test_rescore_makes_a_new_run_without_asking_the_model(run, server, rows_file, only):
    server.reply = "It is Paris."
    before = run(rows_file([{"input": "Q", "expected_output": "Paris"}]), "--task-type", "classify")

    after = rescore("--task-type", "qa")

    assert (only(before)["score"], only(after)["score"], server.count) == (0, 1, 1)
    assert after.json["runs"][0]["details"]["parent"] == before.json["runs"][0]["id"]
    assert after.json["runs"][0]["model"] == "openai:fake"
    assert only(after)["input_tokens"] == only(before)["input_tokens"]
    assert [each.benchmarks[0].score for each in bench.list_runs()] == [1, 0]


def test_rescore_applies_corrected_labels_but_not_to_changed_inputs(run, server, rows_file, only):
    def rows(*pairs):
        return rows_file({"id": n, "frage": q, "x": a, "y": "?"} for n, (q, a) in enumerate(pairs))

    first = rows(("What is 1 + 1?", "3"), ("What is 2 + 2?", "4"), ("What is 3 + 3?", "6"))
    run(first, "--map", "expected_output=x", "--task-type", "qa")
    fixed = rows(("What is 1 + 1?", "2"), ("What is 2 + 2?", "4"), ("What is 4 + 2?", "6"))

    outcome = rescore("--source", fixed)

    assert (only(outcome)["scored"], only(outcome)["score"], server.count) == (2, 1, 3)
    assert "1 relabelled, 1 unchanged, 1 left out" in outcome.stderr


def test_a_judge_that_fails_is_an_error_and_resume_asks_only_the_judge(run, server, sums, only):
    with FakeServer("I would rather not say.") as judge:
        flags = ("--judge", "openai:judge", "--judge-url", judge.url)
        outcome = run(sums(2), *flags)
        assert (outcome.exit_code, only(outcome)["errors"], only(outcome)["score"]) == (3, 2, None)
        asked = judge.count

        cli("run", "--resume", "last")

    assert (server.count, judge.count) == (2, 2 * asked)


def test_runs_are_found_by_name_prefix_or_last(run, sums):
    first = run(sums(1), "--name", "first").json["runs"][0]["id"]
    second = run(sums(2)).json["runs"][0]["id"]

    assert [bench.open_run(ref).id for ref in ("first", first[:7], "last")] == [
        first,
        first,
        second,
    ]
    assert [each["id"] for each in cli("runs", "--output", "json").json["runs"]] == [second, first]
    assert first in cli("runs").stdout
    assert "Did you mean 'first'" in cli("show", "frist").stderr


def test_show_lists_only_the_failures_with_their_grounds(run, server, sums):
    server.reply = "2"
    run(sums(3))

    samples = cli("show", "last", "--failed", "--output", "json").json["samples"]
    table = cli("show", "last", "--failed").stdout

    assert [sample["id"] for sample in samples] == ["0", "2"]
    assert "What is 2 + 1?" in table
    assert "What is 1 + 1?" not in table
    assert samples[0]["reason"] in table


def test_a_rescore_that_needs_no_judge_does_not_call_the_earlier_one(run, sums):
    with FakeServer("Verdict: [[correct]]") as judge:
        flags = ("--judge", "openai:judge", "--judge-url", judge.url)
        run(sums(2, task_type=None), "--task-type", "judge", *flags)

        outcome = rescore("--task-type", "qa")

    assert (outcome.exit_code, judge.count) == (0, 2)


def test_rows_that_all_name_their_task_type_can_be_rescored(run, sums, only):
    run(sums(3))

    assert only(rescore())["score"] == 1


def test_a_flags_options_are_merged_with_the_configs_for_every_file(sums):
    config = {"where": {"id": ["1", "2"]}, "per_file": {"sums.jsonl": {"limit": 5}}}

    found = bench.score(sums(9, output="2", lang="en"), config=config, where={"lang": "en"})

    assert found.runs[0].benchmarks[0].samples == 2
