import itertools
import subprocess
import sys
from fractions import Fraction

import pytest

from bench import BenchError
from bench.plugin import DatasetQuery
from bench.testing import score
from bench_plugin_starter import bench_datasets, get_builtin_dataset, get_builtin_datasets


def test_there_are_five_suites_of_the_stated_sizes_and_temperatures():
    suites = get_builtin_datasets()
    assert [(s.name, len(s.test_cases), s.defaults.temperature) for s in suites] == [
        ("coding-tasks", 7, 0.0),
        ("reasoning-tasks", 5, 0.7),
        ("summarization-tasks", 4, 0.5),
        ("instruction-following", 6, 0.3),
        ("creative-writing", 6, 0.9),
    ]
    listed = [(d.info().size, d.info().description) for d in bench_datasets().values()]
    assert listed == [(len(suite.test_cases), suite.description) for suite in suites]


@pytest.mark.parametrize("name", ["coding-tasks", "reasoning-tasks", "instruction-following"])
def test_repeating_the_prompt_passes_no_case(name):
    for sample in bench_datasets()[name].load(DatasetQuery()).rows:
        assert score("contains", sample, sample.input).value < 1, sample.id


def test_the_programs_to_trace_print_what_is_expected():
    cases = [c for c in get_builtin_dataset("coding-tasks").test_cases if "trace" in c.id]
    programs = "\n".join(case.render().partition("\n\n")[2] for case in cases)
    printed = subprocess.check_output([sys.executable, "-c", programs], text=True)
    assert printed.split() == [case.expected for case in cases] != []


def fewest_crossings():
    states = {(2, 2)}
    for trips in itertools.count(1):
        sign = -1 if trips % 2 else 1
        moved = {
            (a + sign * x, c + sign * y) for a, c in states for x, y in [(1, 0), (0, 1), (0, 2)]
        }
        states = {state for state in moved if all(0 <= people <= 2 for people in state)}
        if (0, 0) in states:
            return trips
    return None


def test_the_puzzles_have_the_expected_answers_and_no_others():
    (age,) = [4 * n for n in range(100) if 4 * n + 6 == 3 * (n + 6)]
    (third,) = [
        order[2]
        for order in itertools.permutations(["Ayo", "Bruno", "Chen", "Dara"])
        if order.index("Ayo") + 1 == order.index("Chen") > order.index("Bruno")
        and "Dara" in order[1:3]
    ]
    minutes = 1 / (Fraction(1, 20) + Fraction(1, 30) - Fraction(1, 60))
    answers = [f"[{answer}]" for answer in (3 * 2**6 + 1, age, fewest_crossings(), third, minutes)]
    assert [c.expected for c in get_builtin_dataset("reasoning-tasks").test_cases] == answers


def test_what_a_suite_cannot_honour_is_refused():
    with pytest.raises(BenchError, match="Did you mean 'coding-tasks'"):
        get_builtin_dataset("coding")
    with pytest.raises(BenchError, match="no configs, splits, shots"):
        bench_datasets()["coding-tasks"].load(DatasetQuery(shots=5))
