import pytest

import bench
from bench.plugin import Sample, render_prompt
from bench.testing import score
from bench_plugin_hub.testing import check_benchmark, write_file

FUNCTIONS = ["load", "load_all", "Cache.get", "save"]
ANSWERS = {
    "passkey": ["04711"],
    "number_string": ["5566677778"],
    "kv_retrieval": ["9f1c-44e0"],
    "longbook_sum_eng": ["Ann sails away.\nShe comes home."],
    "longbook_qa_eng": ['"Port Ash"', "Ash"],
    "longbook_qa_chn": ["码头。"],
    "longbook_choice_eng": ["save"],
    "longdialogue_qa_eng": ["OLD TOM", "THOMAS"],
    "math_find": [88],
    "math_calc": [[-1, 4]],
    "code_run": [-12],
    "code_debug": ["load_all"],
}


def write_task(mirror, task, answer):
    row = {
        "id": 0,
        "context": "2 - 3 + 5" if task == "math_calc" else "A long text.",
        "input": "What is it?",
        "answer": answer,
        "options": FUNCTIONS if task in ("code_debug", "longbook_choice_eng") else [],
    }
    write_file(mirror, "xinrongzhang2022/InfiniteBench", f"{task}.jsonl", [row])


def test_every_task_runs(empty_mirror):
    for task, answer in ANSWERS.items():
        write_task(empty_mirror, task, answer)
    samples = {sample.category: sample for sample in check_benchmark("infinitebench")}
    assert samples.keys() == ANSWERS.keys()
    assert samples["code_debug"].expected_output == "B"
    assert samples["longbook_choice_eng"].expected_output == "D"
    assert samples["longdialogue_qa_eng"].references == ("OLD TOM", "THOMAS")
    assert [samples[task].params.max_tokens for task in ("passkey", "math_calc")] == [6, 30_000]


@pytest.mark.parametrize(("answer", "example"), [([-1, 4], "[9, 6]"), ([2, -1, 4], "[2, 9, 6]")])
def test_math_calc_asks_for_the_first_operand_only_if_the_gold_has_it(
    empty_mirror, answer, example
):
    write_task(empty_mirror, "math_calc", answer)
    (sample,) = bench.load_samples("infinitebench:math_calc")
    assert example in render_prompt(sample)[-1]["content"]


def test_an_answer_that_is_no_option_is_an_error(empty_mirror):
    write_task(empty_mirror, "code_debug", ["elsewhere"])
    with pytest.raises(bench.BenchError, match="none of its options"):
        list(bench.load_samples("infinitebench:code_debug"))


@pytest.mark.parametrize(
    ("task", "gold", "reply", "value"),
    [
        ("passkey", "04711", "It is 04711. Or 5.", True),
        ("passkey", "04711", "4711", False),
        ("number_string", "556", "1. 556", False),
        ("kv_retrieval", "9f-44", '{"key": "9f-44"}.', True),
        ("kv_retrieval", "9f-44", "9f-440", False),
        ("longbook_qa_eng", ["Oslo", '"Port Ash"'], "the ash", 2 / 3),
        ("longbook_qa_chn", "旧码头。", "码头！", 0.8),
        ("longbook_sum_eng", "ann sails\nbo stays", "bo stays\nann sails", 1.0),
        ("longbook_sum_eng", "ann sails", "ann sailing", 0.5),
        ("longdialogue_qa_eng", ["OLD TOM", "THOMAS"], "Old Tom.", True),
        ("longdialogue_qa_eng", ["OLD TOM", "THOMAS"], "It's Thomas", True),
        ("longdialogue_qa_eng", "ANN", "Joanna", False),
        ("math_find", "88", "88.0 or 7", True),
        ("math_find", "88", "88.5", False),
        ("math_calc", "[-1, 4, 6, 9]", "[-1, 4, 7, 9]", 0.5),
        ("math_calc", "[-1, 4, 6, 9]", "1", 0.25),
        ("math_calc", "[1]", "9" * 5000, 0.0),
        ("code_run", "-12", "f(3) returns `-12`.", True),
        ("code_run", "-12", "12", False),
        ("code_run", "-12", "-12 it is", False),
        ("longbook_choice_eng", "B", "B. load_all", True),
        ("longbook_choice_eng", "B", "Based on the book, the answer is D", False),
        ("longbook_choice_eng", "D", "Based on the book, the answer is D", True),
        ("longbook_choice_eng", "D", "save", True),
        ("longbook_choice_eng", "D", "I would say D.", True),
        ("code_debug", "B", "B: it loops", True),
        ("code_debug", "B", "The answer is: `load_all`", True),
        ("code_debug", "A", "The answer is: `load_all`", False),
        ("code_debug", "C", "Cache.get", True),
        ("code_debug", "D", "I would say D.", False),
    ],
)
def test_each_task_has_its_own_metric(task, gold, reply, value):
    sample = Sample(input="q", expected_output=gold, choices=FUNCTIONS, extra={"task": task})
    verdict = score("infinitebench", sample, reply)
    assert verdict.value == pytest.approx(value)
    assert type(verdict.value) is type(value)


def test_real_rows(hub_mirror):
    samples = check_benchmark("infinitebench:passkey")
    assert [sample.id for sample in samples] == ["passkey/0", "passkey/290", "passkey/589"]
    assert all(sample.expected_output in sample.input["context"] for sample in samples)
