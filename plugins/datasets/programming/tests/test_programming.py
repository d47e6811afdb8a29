import pytest

from bench.testing import score
from bench_plugin_hub.testing import check_benchmark, write_split

MBPP = "google-research-datasets/mbpp"


def full_row(number):
    return {
        "task_id": number,
        "text": f"Write a class for crate {number}.",
        "code": "class Crate:\r\n  size = 3\r\n",
        "test_list": ["assert crate.size == 3"],
        "test_setup_code": "crate = Crate()",
        "challenge_test_list": ["assert False"],
    }


def test_humaneval_calls_its_tests_and_keeps_the_prompts_imports(empty_mirror):
    row = {
        "task_id": "HumanEval/0",
        "prompt": 'import math\n\n\ndef side(area):\n    """Of a square."""\n',
        "canonical_solution": "    return math.sqrt(area)\n",
        "test": "def check(candidate):\n    assert candidate(9) == 3\n",
        "entry_point": "side",
    }
    write_split(empty_mirror, "openai/openai_humaneval", "test", [row])
    (sample,) = check_benchmark("humaneval")
    assert sample.id == "HumanEval/0"
    assert score("code", sample, "```python\ndef side(a): return math.isqrt(a)\n```").value is True
    assert score("code", sample, "    return area").value is False


def test_mbpp_is_the_sanitized_set_and_shows_the_asserts(empty_mirror):
    row = {
        "source_file": "made-up",
        "task_id": 11,
        "prompt": "Write a function for a third.",
        "code": "def third(n):\n  return n / 3",
        "test_imports": ["import math"],
        "test_list": ["assert math.isclose(third(1), 0.33, rel_tol=0.1)", "assert third(3) == 1"],
    }
    write_split(empty_mirror, MBPP, "test", [row], config="sanitized")
    (sample,) = check_benchmark("mbpp")
    assert sample.input["tests"].splitlines() == row["test_list"]


def test_full_mbpp_runs_its_set_up_and_draws_examples_from_task_2(empty_mirror):
    write_split(empty_mirror, MBPP, "test", [full_row(11)], config="full")
    write_split(empty_mirror, MBPP, "prompt", list(map(full_row, range(1, 5))), config="full")
    (sample,) = check_benchmark("mbpp:full", shots=2)
    first, answer, second, _ = (message["content"] for message in sample.preamble)
    assert "crate 2" in first
    assert "crate 3" in second
    assert answer == "```python\nclass Crate:\n  size = 3\n```"


def test_every_canonical_humaneval_solution_passes(hub_mirror):
    assert len(check_benchmark("humaneval")) == 164


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
@pytest.mark.parametrize(("name", "size"), [("mbpp", 257), ("mbpp:full", 500)])
def test_the_real_mbpp_solutions_pass(hub_mirror, name, size):
    samples = check_benchmark(name, score_at_most=20)
    assert len(samples) == size
    with_more = [
        s for s in samples if s.extra.get("test_imports") or s.extra.get("test_setup_code")
    ]
    assert {score("code", sample, sample.expected_output).value for sample in with_more} == {True}
