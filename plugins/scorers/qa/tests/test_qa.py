import pytest

import bench
from bench.plugin import BenchError, Response, Sample
from bench.testing import score
from bench_plugin_qa import bench_scorers

QA = bench_scorers()["qa"]


def asked(expected):
    return Sample(input="?", expected_output=expected)


def test_any_reference_counts_and_is_recorded():
    verdict = score("qa", asked(["Mumbai", "Bombay"]), "The city of Bombay.")
    assert (verdict.value, verdict.extracted) == (True, "Bombay")
    assert verdict.metrics == {"f1": 0.5, "exact_match": 0, "recall": 1, "contains": 1}


@pytest.mark.parametrize(
    ("metric", "value"), [("accuracy", True), ("f1", 0.5), ("exact_match", False)]
)
def test_the_headline_is_the_chosen_metric(metric, value):
    verdict = score("qa", asked("Bombay"), "The city of Bombay.", options={"metric": metric})
    assert (verdict.value, type(verdict.value)) == (value, type(value))
    assert QA(metric).traits().metric == metric


def test_f1_counts_characters_where_there_are_no_spaces():
    assert score("qa", asked("长江"), "是长江。").metrics["f1"] == pytest.approx(0.8)


@pytest.mark.parametrize(("reply", "exact"), [("A.", 1), ("the", 0), ("", 0)])
def test_a_reference_that_squad_would_erase_is_still_compared(reply, exact):
    metrics = score("qa", asked("A"), reply).metrics
    assert metrics["exact_match"] == metrics["f1"] == exact


def test_a_reply_cut_off_while_reasoning_is_no_answer():
    verdict = score("qa", asked("Lima"), Response("<think>Lima, or", truncated=True))
    assert (verdict.value, verdict.no_answer) == (False, True)
    assert "cut off" in verdict.reason


def test_a_list_without_answers_is_refused():
    with pytest.raises(BenchError, match="no answer in it"):
        score("qa", asked([" "]), "anything")


def test_it_is_the_fallback_only_where_there_are_references():
    assert (QA().claim([asked("x")]), QA().claim([asked(None)])) == (0.1, 0)


@pytest.mark.parametrize(("reference", "notes"), [({"a": 1, "b": 2}, 1), ("Lima", 0)])
def test_an_object_that_was_compared_as_text_is_pointed_out(reference, notes):
    rows = [{"input": "?", "expected_output": reference, "output": '{"b": 2, "a": 1}'}]

    (summary,) = bench.score(rows, task_type="qa").runs[0].benchmarks

    assert sum("task_type json_match" in note for note in summary.notes) == notes
