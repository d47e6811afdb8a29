import pytest

from bench.plugin import Sample
from bench.testing import score
from bench_plugin_completion import bench_scorers


@pytest.mark.parametrize(
    ("reply", "correct", "no_answer"),
    [(" Grey, mostly.", True, False), ("greyhound", False, False), ("\n", False, True)],
)
def test_the_ending_must_be_there_as_whole_words(reply, correct, no_answer):
    sample = Sample(input="Elephants are", expected_output=["gray", "grey"])
    verdict = score("completion", sample, reply)
    assert (verdict.value, verdict.no_answer) == (correct, no_answer)


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        ("A baby cat is called a", True),
        ("Look before you ___", True),
        ("What is a baby cat called?", False),
        ("what is glass made of", False),
    ],
)
def test_only_unfinished_sentences_are_claimed(text, claimed):
    claim = bench_scorers()["completion"]().claim([Sample(input=text, expected_output="x")])
    assert (claim > 0.1) is claimed
