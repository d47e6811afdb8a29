import pytest

from bench.plugin import Sample
from bench.testing import score


@pytest.mark.parametrize(
    ("reference", "reply", "f1", "exact"),
    [
        ("yes", "Yes.", 1, 1),
        ("yes", "Yes, both are", 0, 0),
        ("No Doubt", "no", 0, 0),
        ("noanswer", "noanswer given", 0, 0),
        ("No Doubt", "No Doubt, a band", 0.8, 0),
        ("the Lower Weir", "weir", 2 / 3, 0),
        ("Jean-Luc", "Jean Luc", 0, 0),
    ],
)
def test_hotpotqa_gives_no_partial_credit_on_yes_or_no(reference, reply, f1, exact):
    verdict = score("hotpotqa", Sample(input="q", expected_output=reference), reply)
    assert verdict.value == pytest.approx(f1)
    assert verdict.metrics["exact_match"] == exact


@pytest.mark.parametrize(
    ("references", "reply", "exact", "f1"),
    [
        (["jean luc"], "Jean-Luc", True, 1),
        (["jeanluc"], "Jean-Luc", False, 0),
        (["o neill"], "O’Neill", True, 1),
        (["o neill"], "O´Neill", True, 1),
        (["snake case"], "snake_case", True, 1),
        (["team"], "The A-Team", True, 1),
        (["tin", "sn"], "Sn.", True, 1),
        (["tin", "white tin ore"], "tin ore", False, 0.8),
    ],
)
def test_triviaqa_turns_punctuation_into_spaces(references, reply, exact, f1):
    verdict = score("triviaqa", Sample(input="q", expected_output=references), reply)
    assert verdict.value is exact
    assert verdict.metrics["f1"] == pytest.approx(f1)


def test_silence_does_not_match_an_alias_that_normalises_to_nothing():
    sample = Sample(input="q", expected_output=["The The"])
    assert score("triviaqa", sample, "The The").value is True
    silent = score("triviaqa", sample, " ")
    assert (silent.value, silent.no_answer) == (False, True)


def test_the_headline_can_be_the_other_measure():
    sample = Sample(input="q", expected_output="lower weir")
    assert score("hotpotqa", sample, "weir", options={"metric": "exact_match"}).value is False
    assert score("triviaqa", sample, "weir", options={"metric": "f1"}).value == pytest.approx(2 / 3)
