"""GSM8K, MATH and MGSM."""

from collections import Counter

import pytest

from bench import BenchError, load_samples
from bench.plugin import render_prompt
from bench.testing import score
from bench_plugin_hub.testing import check_benchmark, write_split

MATH = "EleutherAI/hendrycks_math"


def test_gsm8k_takes_the_final_number_and_shows_examples_without_calculator_notes(empty_mirror):
    scored = {
        "question": "How many seeds are in 40 packs of 30?",
        "answer": "40*30=<<40*30=1200>>1,200\n#### 1,200",
    }
    shot = {
        "question": "What is left of 5 after 7 go?",
        "answer": "5-7 = <<5-7=-2>>-2 left.\n#### -2",
    }
    write_split(empty_mirror, "openai/gsm8k", "test", [scored], config="main")
    write_split(empty_mirror, "openai/gsm8k", "train", [shot], config="main")
    (sample,) = check_benchmark("gsm8k", shots=1)
    assert sample.expected_output == "1200"
    assert sample.preamble[1]["content"] == "5-7 = -2 left.\nAnswer: -2"


def problem(solution):
    return {"problem": "Halve one.", "level": "Level 1", "type": "Algebra", "solution": solution}


def test_math_takes_the_last_box_and_passes_over_examples_without_one(empty_mirror):
    solution = r"From $\boxed{1}$ we get $\boxed{\frac{1}{2}}$."
    write_split(empty_mirror, MATH, "test", [problem(solution)], config="algebra")
    shots = [problem(r"$\boxed{}$"), problem(r"It is $\boxed{0.5}$.")]
    write_split(empty_mirror, MATH, "train", shots, config="algebra")
    (sample,) = check_benchmark("math:algebra", shots=1)
    assert sample.expected_output == r"\frac{1}{2}"
    assert sample.preamble[1]["content"] == r"It is $\boxed{0.5}$."


def test_a_scored_problem_without_a_box_is_an_error(empty_mirror):
    write_split(empty_mirror, MATH, "test", [problem("Obvious.")], config="algebra")
    with pytest.raises(BenchError, match="no boxed answer"):
        list(load_samples("math:algebra"))


def test_math_500_is_its_own_repository(empty_mirror):
    row = {
        "unique_id": "test/algebra/1.json",
        "problem": "Double 4.",
        "answer": "8",
        "subject": "Algebra",
        "level": 1,
    }
    write_split(empty_mirror, "HuggingFaceH4/MATH-500", "test", [row])
    (sample,) = check_benchmark("math:500")
    assert (sample.id, sample.category) == ("test/algebra/1.json", "Algebra")


def test_mgsm_speaks_the_language_of_its_rows(empty_mirror):
    scored = {"question": "Achtung: Was ist 50 mal 50?", "answer": None, "answer_number": 2500}
    shot = {
        "question": "Frage: Was ist 2 mal 3?",
        "answer": "Lösung: Die Antwort ist 6.",
        "answer_number": 6,
    }
    write_split(empty_mirror, "juletxara/mgsm", "test", [scored], config="de")
    write_split(empty_mirror, "juletxara/mgsm", "train", [shot], config="de")
    (sample,) = check_benchmark("mgsm:de", shots=1)
    example, worked, asked = (message["content"] for message in render_prompt(sample))
    assert example.startswith("Was ist 2 mal 3?")
    assert worked == "Die Antwort ist 6."
    assert asked.startswith("Achtung: Was ist 50 mal 50?\n\nRechne")
    assert score("math", sample, "Die Antwort ist 2.500.").value is True


@pytest.mark.parametrize(
    ("name", "shots", "rows"),
    [
        ("gsm8k", 5, 1319),
        ("gsm8k:socratic", 0, 30),
        ("math", 0, 112),
        ("math:algebra", 1, 16),
        ("math:500", 0, 80),
    ],
)
def test_real_rows(hub_mirror, name, shots, rows):
    assert len(check_benchmark(name, shots=shots)) == rows


def test_real_mgsm_groups_the_translations_of_each_problem(hub_mirror):
    samples = check_benchmark("mgsm", shots=8)
    assert set(Counter(sample.category for sample in samples).values()) == {250}
    assert set(Counter(sample.group for sample in samples).values()) == {11}
