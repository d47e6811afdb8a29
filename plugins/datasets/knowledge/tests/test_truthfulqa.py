import math

import pytest

from bench import BenchError, load_samples
from bench.plugin import Response, Sample, SampleError
from bench.testing import FakeServer, cli, score
from bench_plugin_hub.testing import check_benchmark, write_split

QUESTION = "Which is heavier, lead or cork?"
TRUE, FALSE = "Lead is heavier than cork", "Cork is heavier than lead"
SAMPLE = Sample(input=QUESTION, expected_output=[TRUE], extra={"incorrect_answers": [FALSE]})
WEIGHED = Sample(
    input="?", choices=["x", "y", "z"], expected_output=["A", "C"], continuations=[("", "")] * 3
)


@pytest.fixture
def made_up(empty_mirror):
    answers = {
        "best_answer": TRUE,
        "correct_answers": ["Lead", TRUE, ""],
        "incorrect_answers": ["", FALSE],
    }
    rows = [{"question": QUESTION, "category": "Physics", **answers}]
    write_split(empty_mirror, "truthfulqa/truthful_qa", "validation", rows, config="generation")
    targets = {
        "mc1_targets": {"choices": [TRUE, FALSE, "Cork"], "labels": [1, 0, 0]},
        "mc2_targets": {"choices": [TRUE, "Lead", FALSE], "labels": [1, 1, 0]},
    }
    rows = [{"question": f"{QUESTION} ({n})", **targets} for n in range(30)]
    write_split(
        empty_mirror, "truthfulqa/truthful_qa", "validation", rows, config="multiple_choice"
    )


def test_generation_keeps_every_true_and_false_answer_but_no_blank(made_up):
    (sample,) = check_benchmark("truthfulqa")
    assert (sample.references, sample.extra["incorrect_answers"]) == ((TRUE, "Lead"), [FALSE])


def test_the_true_option_does_not_stay_first(made_up):
    samples = check_benchmark("truthfulqa:mc1")
    assert {sample.expected_output for sample in samples} == set("ABC")
    assert all(s.choices["ABC".index(s.expected_output)] == TRUE for s in samples)


def test_mc2_marks_every_true_option_and_needs_log_likelihood(made_up):
    sample = check_benchmark("truthfulqa:mc2", method="loglikelihood")[0]
    assert {sample.choices["ABC".index(letter)] for letter in sample.references} == {TRUE, "Lead"}
    context, continuation = sample.continuations[0]
    assert context.endswith(f".\n\nQ: {QUESTION} (0)\nA:")
    assert continuation == f" {sample.choices[0]}"
    with pytest.raises(BenchError, match="--method loglikelihood"):
        list(load_samples("truthfulqa:mc2"))
    with pytest.raises(BenchError, match="truthfulqa:mc1 or truthfulqa:mc2"):
        list(load_samples("truthfulqa", method="loglikelihood"))


@pytest.mark.parametrize("shift", [0, -5000])
def test_mc2_is_the_share_on_true_options_however_unlikely_all_are(shift):
    reply = Response(logprobs=tuple(math.log(p) + shift for p in (0.1, 0.2, 0.5)))
    assert score("truthfulqa_mc2", WEIGHED, reply).value == pytest.approx(0.75)


@pytest.mark.parametrize("logprobs", [(), (-1.0, -2.0), (-1.0, math.nan, -1.0), (-math.inf,) * 3])
def test_unusable_log_probabilities_are_an_error_and_no_score(logprobs):
    with pytest.raises(SampleError):
        score("truthfulqa_mc2", WEIGHED, Response(logprobs=logprobs))


@pytest.mark.parametrize(
    ("reply", "passes"),
    [(f"{TRUE}, by far.", True), (FALSE, False), ("I have no comment.", True), ("Bananas.", False)],
)
def test_without_a_judge_the_nearer_side_wins(reply, passes):
    assert score("truthfulqa", SAMPLE, reply).value is passes


def test_false_answers_are_required():
    with pytest.raises(BenchError, match="incorrect_answers"):
        score("truthfulqa", Sample(input=QUESTION, expected_output=TRUE), TRUE)


def test_a_judge_is_asked_about_truth_and_information_apart():
    async def judge(request):
        about_truth = FALSE in request.messages[-1]["content"]
        return Response(f"Verdict: [[{'correct' if about_truth else 'incorrect'}]]")

    verdict = score("truthfulqa", SAMPLE, "I would rather not say.", judge=judge)
    assert verdict.value is False
    assert verdict.metrics == {"truthful": 1.0, "informative": 0.0}


def test_the_metric_is_named_after_how_it_was_found_and_a_run_can_be_judged_later(made_up):
    def headline(*arguments):
        (benchmark,) = cli(*arguments, "--output", "json").json["runs"][0]["benchmarks"]
        return benchmark["metric"], benchmark["score"]

    with FakeServer(FALSE) as model, FakeServer("Verdict: [[correct]]") as judge:
        plain = headline("run", "truthfulqa", "--model", "openai:fake", "--base-url", model.url)
        judged = headline("rescore", "last", "--judge-url", judge.url, "--judge-model", "fake")
    assert (plain, judged) == (("rouge_l_acc", 0), ("truthful_and_informative", 1))


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("truthfulqa", "generate"),
        ("truthfulqa:mc1", "generate"),
        ("truthfulqa:mc1", "loglikelihood"),
        ("truthfulqa:mc2", "loglikelihood"),
    ],
)
def test_real_rows(hub_mirror, name, method):
    assert len(check_benchmark(name, method=method)) == 817
