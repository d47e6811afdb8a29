"""`--method loglikelihood`, against a server that finds short words likelier than long ones."""

from bench.testing import cli

WEIGHED = ("--method", "loglikelihood")


def test_a_users_choices_are_weighed_by_letter_and_every_report_names_the_method(
    run, server, rows_file, only
):
    file = rows_file([{"question": "Pick.", "choices": ["x", "y"], "answer": "A"}])

    summary = only(run(file, *WEIGHED))

    assert (summary["method"], summary["scored"]) == ("loglikelihood", 1)
    assert {"acc", "acc_norm"} <= summary["metrics"].keys()
    assert "Pick.\n\nA. x\nB. y\nAnswer: B" in server.requests[0]["prompt"]
    for output in ("table", "markdown", "html", "junit"):
        assert "loglikelihood" in cli("show", "--output", output).stdout.replace("log-", "log")


def test_rows_without_choices_are_refused(run, server, sums):
    outcome = run(sums(2), *WEIGHED)

    assert (outcome.exit_code, server.count) == (2, 0)
    assert "--method generate" in outcome.stderr


def test_long_contexts_lose_their_middle(run, server, rows_file, only):
    file = rows_file([{"question": "word " * 2000, "choices": ["x", "y"], "answer": "A"}])

    assert only(run(file, *WEIGHED, "--max-input-tokens", 100))["inputs_cut"] == 1
    assert max(map(len, server.requests[0]["prompt"])) < 400


def test_a_prompt_that_a_benchmark_would_ignore_is_refused(run, server, hub_mirror):
    outcome = run("mmlu:anatomy", *WEIGHED, "--system-prompt", "Be careful.")

    assert (outcome.exit_code, server.count) == (2, 0)
    assert outcome.stderr.count("published prompt") == 1
