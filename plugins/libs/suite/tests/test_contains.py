import pytest

from bench import BenchError
from bench.plugin import Sample
from bench.testing import score
from bench_plugin_suite import bench_scorers

FRAGMENTS = {"references": ["[::-1]", "reversed()"]}


def test_expected_is_a_plain_substring():
    sample = Sample(input="q", expected_output="def reverse", extra=FRAGMENTS)
    verdict = score("contains", sample, "def reverse_string(s): return s[::-1]")
    assert (verdict.value, verdict.metrics) == (True, {"reference_coverage": 0.5})


def test_references_are_not_alternative_answers():
    sample = Sample(input="q", expected_output="def reverse", extra=FRAGMENTS)
    verdict = score("contains", sample, "s[::-1] or reversed()")
    assert (verdict.value, verdict.metrics) == (False, {"reference_coverage": 1.0})


def test_without_expected_the_coverage_is_the_score():
    verdict = score("contains", Sample(input="q", extra=FRAGMENTS), "s[::-1]")
    assert (verdict.value, verdict.extracted) == (0.5, ["[::-1]"])
    assert "lacks 'reversed()'" in verdict.reason


@pytest.mark.parametrize("empty", [{}, {"expected_output": ""}, {"extra": {"references": [""]}}])
def test_a_case_with_neither_is_unscored(empty):
    assert score("contains", Sample(input="q", **empty), "anything").value is None


def test_case_matters_unless_it_is_ignored():
    sample = Sample(input="q", expected_output=["Oslo", "STRASSE"])
    assert score("contains", sample, "straße").value is False
    assert score("contains", sample, "straße", options={"ignore_case": True}).value is True


def test_reasoning_is_not_searched():
    verdict = score("contains", Sample(input="q", expected_output="Oslo"), "<think>Oslo</think>")
    assert (verdict.value, verdict.no_answer) == (False, True)


def test_references_that_are_not_text_are_refused():
    with pytest.raises(BenchError, match="references must be texts"):
        score("contains", Sample(input="q", extra={"references": [{"url": "x"}]}), "x")


def test_it_claims_rows_that_list_references():
    scorer = bench_scorers()["contains"]()
    assert scorer.claim([Sample(input="a"), Sample(input="b", extra=FRAGMENTS)]) == 0.9
    assert scorer.claim([Sample(input="a", extra={"references": "see page 4"})]) == 0
