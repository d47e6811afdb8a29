import pytest

from bench.plugin import Sample
from bench.testing import check_scorer, score

SAMPLE = Sample(input="How many metres are in two kilometres?", expected_output="2000")


def test_it_keeps_the_contract():
    check_scorer("tolerance", [SAMPLE])


@pytest.mark.parametrize(
    ("reply", "near"),
    [
        ("2 km is 2,050 m.", True),
        ("2e3", True),
        ("2101", False),
        ("-2000", False),
        ("Many.", False),
    ],
)
def test_the_last_number_must_be_within_a_twentieth(reply, near):
    assert score("tolerance", SAMPLE, reply).value is near
