"""`bench validate`."""

import pytest

import bench
from bench.testing import cli


def warnings_for(file, **settings):
    (found,) = bench.validate(file, **settings)
    assert not found.errors
    return "\n".join(map(str, found.warnings))


def test_every_error_is_listed_with_its_line(rows_file):
    good = {"question": "Pick", "choices": ["x", "y"], "answer": "A"}
    rows = [good, *["broken"] * 30, {**good, "answer": "Z"}, {**good, "question": ""}]

    outcome = cli("validate", rows_file(rows), "--output", "json")

    lines = [int(e["where"].rpartition(":")[2]) for e in outcome.json["sources"][0]["errors"]]
    assert (outcome.exit_code, lines) == (2, list(range(2, 34)))


def test_a_sound_file_has_no_warnings(sums):
    outcome = cli("validate", sums(50))

    assert outcome.exit_code == 0
    assert "50 samples, 0 errors, 0 warnings" in outcome.stdout


@pytest.mark.parametrize(
    ("pairs", "warning"),
    [
        ([("a", "x"), ("b", "y")], "only 2 samples, so a score may be off by up to 41 points"),
        ([("a", "x"), ("b", "y"), ("a", "x")], "duplicate inputs (1): lines 1 and 3"),
        ([("a", "x"), ("a", "y")], "conflicting references (1): lines 1 and 2"),
        ([("a", "no reply"), ("b", "No_Reply"), ("c", "no reply")], "'no reply' and 'No_Reply'"),
        (
            [("a", "x"), ("b", "x"), ("c", "x"), ("d", "y")],
            "commonest answer, 'x', would score 75.0%",
        ),
        ([("a", "x"), ("b", None)], "without a reference (1): line 2"),
    ],
)
def test_what_spoils_a_benchmark_is_warned_of(rows_file, pairs, warning):
    assert warning in warnings_for(rows_file({"input": q, "expected_output": a} for q, a in pairs))


def test_cases_that_the_system_prompt_gives_away_are_warned_of(sums):
    found = warnings_for(sums(3), system_prompt="Example: what is 2 + 1? 3")

    assert "appear in the system prompt (1): line 3" in found


def test_references_that_fail_their_own_scorer_are_warned_of(rows_file):
    task = {"input": "Double it.", "test_list": ["assert double(2) == 4"]}
    rows = [{**task, "expected_output": f"def double(n): return n {how}"} for how in ("* 2", "+ 1")]

    assert "fail their own scorer (1): line 2" in warnings_for(rows_file(rows), unsafe_code=True)
