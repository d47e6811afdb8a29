from collections import Counter

import pytest

from bench import BenchError, load_samples
from bench.plugin import render_prompt
from bench_plugin_hub.testing import check_benchmark, write_split

ORGANS = ["The heart", "The liver", "The femur", "The retina"]


def question(text, answer, subject="anatomy"):
    return {"question": text, "subject": subject, "choices": ORGANS, "answer": answer}


def pro_question(number, options, answer, **more):
    row = {"question_id": number, "question": "Which holds a queue?", "options": options}
    return {
        **row,
        "answer": answer,
        "answer_index": 0,
        "cot_content": "",
        "category": "computer science",
        **more,
    }


@pytest.fixture
def anatomy(empty_mirror):
    scored = [question(" Which is a bone? ", 2), question("Which is a bone?", 2)]
    shots = [question("Which pumps?", 0), question("Which sees?", 3)]
    write_split(empty_mirror, "cais/mmlu", "test", scored, config="anatomy")
    write_split(empty_mirror, "cais/mmlu", "dev", shots, config="anatomy")


def test_a_subject_keeps_its_repeated_questions(anatomy):
    samples = check_benchmark("mmlu:anatomy", shots=2)
    assert [sample.expected_output for sample in samples] == ["C", "C"]
    assert [message["content"] for message in render_prompt(samples[0])[1::2]] == [
        "Answer: A",
        "Answer: D",
    ]


def test_log_likelihood_weighs_letters_in_the_published_format(anatomy):
    sample = next(iter(load_samples("mmlu:anatomy", method="loglikelihood", shots=1)))
    options = "A. The heart\nB. The liver\nC. The femur\nD. The retina\n"
    context = (
        "The following are multiple choice questions (with answers) about anatomy.\n\n"
        f"Which pumps?\n{options}Answer: A\n\nWhich is a bone?\n{options}Answer:"
    )
    assert list(map(tuple, sample.continuations)) == [(context, f" {x}") for x in "ABCD"]


def test_a_subject_that_bench_does_not_know_is_not_dropped_in_silence(empty_mirror):
    write_split(empty_mirror, "cais/mmlu", "test", [question("?", 0, "alchemy")], config="all")
    with pytest.raises(BenchError, match="unknown value 'alchemy'"):
        list(load_samples("mmlu"))


def test_a_withheld_label_is_not_read_as_a_letter(empty_mirror):
    write_split(empty_mirror, "cais/mmlu", "test", [question("?", -1)], config="anatomy")
    with pytest.raises(BenchError, match="row 1"):
        list(load_samples("mmlu:anatomy"))


def test_pro_hides_the_telltale_space_and_drops_padding(empty_mirror):
    worked = "A: A deque has two ends. The answer is (B)."
    padded = pro_question(1, ["A set", "A deque", "N/A", "N/A"], "B", cot_content=worked)
    write_split(empty_mirror, "TIGER-Lab/MMLU-Pro", "validation", [padded])
    scored = pro_question(70, ["A hash", "A bit", " A ring buffer"], "C")
    write_split(empty_mirror, "TIGER-Lab/MMLU-Pro", "test", [scored])
    (sample,) = check_benchmark("mmlu-pro:computer_science", shots=1)
    assert (sample.id, sample.expected_output) == ("computer_science/70", "C")
    assert list(sample.choices) == ["A hash", "A bit", "A ring buffer"]
    asked, answered = (message["content"] for message in sample.preamble)
    assert "N/A" not in asked
    assert answered == "A deque has two ends. The answer is (B)."


def test_real_mmlu_has_every_subject_with_the_same_samples_as_alone(hub_mirror):
    samples = check_benchmark("mmlu", shots=5)
    assert len(Counter(sample.category for sample in samples)) == 57
    among_all = [(s.id, s.input, s.preamble) for s in samples if s.category == "virology"]
    assert among_all == [
        (s.id, s.input, s.preamble) for s in load_samples("mmlu:virology", shots=5)
    ]


def test_real_mmlu_by_log_likelihood(hub_mirror):
    assert check_benchmark("mmlu", method="loglikelihood")


def test_real_mmlu_pro_has_every_field(hub_mirror):
    samples = check_benchmark("mmlu-pro", shots=5)
    assert len({sample.category for sample in samples}) == 14
    assert all(option == option.strip() for sample in samples for option in sample.choices)
