"""A short form of docs/simulation.py. The bounds allow for its sampling error."""

import runpy
from pathlib import Path

import pytest

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "simulation.py"))
CASES = pytest.mark.parametrize(
    ("kind", "n"), [(k, n) for k in SIMULATION["SCORES"] for n in (20, 100)]
)


@CASES
def test_intervals_cover_about_95_percent(kind, n):
    # Twenty samples are only five groups, whose interval is wide on purpose.
    most = 1 if (kind, n) == ("grouped by passage", 20) else 0.98
    assert 0.92 <= SIMULATION["coverage"](kind, n, 1000) <= most


@CASES
def test_equal_models_are_seldom_called_different(kind, n):
    assert SIMULATION["comparisons"](kind, n, 1000, 0)[0] <= 0.065


@CASES
def test_intervals_of_a_difference_cover_it(kind, n):
    assert SIMULATION["comparisons"](kind, n, 1000, 0.2)[1] >= 0.92


def test_looking_after_every_sample_raises_few_false_alarms():
    assert SIMULATION["until_decided"](0.2, 0.2, 2000, 400)[0] <= 0.06


def test_a_ten_point_gap_is_decided_in_a_tenth_of_5000_samples():
    decided, saved, covered = SIMULATION["until_decided"](0.2, 0.1, 5000, 300)

    assert (decided, saved > 0.9, covered > 0.94) == (1, True, True)
