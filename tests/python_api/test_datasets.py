import json
import os
import subprocess
import sys

import attrs
import pytest

import bench
from bench.registry import dataset_names, load_dataset, register_dataset
from bench.testing import FakeServer

# The mirror has only some of these benchmarks' configs, or none of their files.
CONFIGS = {"longbench": "longbench:qasper", "infinitebench": "infinitebench:passkey"}
ABSENT = {"hub", "apigen", "gpqa", "meetingbank", "nolima"}
NAMES = [CONFIGS.get(name, name) for name in dataset_names() if name not in ABSENT]


def as_run(result):
    (run,) = result.report.runs
    (record,) = run.details["benchmarks"]
    asked = [
        (
            r.messages,
            attrs.evolve(
                r.sample,
                example=None,
                line=0,
                turns=(*r.sample.turns,),
                choices=(*r.sample.choices,),
            ),
        )
        for r in run.results()
    ]
    keys = {name: scorer["key"] for name, scorer in record["scorers"].items()}
    return record["name"], record["average"], keys, asked, [row.scores for row in result.rows]


@pytest.mark.parametrize("name", NAMES)
def test_loaded_examples_are_run_as_their_benchmark_is(name, hub_mirror):
    examples = json.loads(json.dumps(load_dataset(name, n=2)))
    for example in examples:
        assert all(example[key] and isinstance(example[key], str) for key in ("id", "context"))
        assert example["dataset"] == name
        assert example.get("answer") in example.get("answers", [None])
        assert isinstance(example.get("answer", ""), str)

    def oracle(example):
        return example.get("answer", "Hello")

    by_name = bench.evaluate(oracle, name, max_examples=2)
    assert as_run(bench.evaluate(oracle, examples)) == as_run(by_name)


def test_a_mix_whose_ids_collide_keeps_each_benchmarks_scorer(hub_mirror, capitals):
    sums, choices = load_dataset("gsm8k")[:3], load_dataset("mmlu:anatomy")[:3]
    assert choices[0]["answer"] == choices[0]["choices"]["ABCD".index(choices[0]["correct_letter"])]
    mix = [{**example, "id": at} for part in (sums, choices) for at, example in enumerate(part)]
    result = bench.evaluate(lambda e: e.get("correct_letter", e["answer"]), mix + capitals)
    assert [row.dataset for row in result.rows] == ["gsm8k"] * 3 + ["mmlu:anatomy"] * 3 + [
        "data"
    ] * 4
    fields = ["math_equiv"] * 3 + ["mc_accuracy"] * 3 + ["f1"] * 4
    assert [row.scores[field] for row, field in zip(result.rows, fields, strict=True)] == [1] * 10


@pytest.mark.parametrize("name", ["hotpotqa", "natural-questions"])
def test_edits_reach_the_prompt_and_the_scorer(name, hub_mirror):
    first = load_dataset(name)[0]
    edited = {**first, "context": "A new document.", "answer": "zebra"}
    with FakeServer("zebra") as server:
        assert bench.evaluate(bench.OpenAIProxy(server.url), [edited]).rows[0].score == 1
    sent = server.requests[0]["messages"][-1]["content"]
    assert (sent.count("A new document."), sent.count(first["question"])) == (1, 1)


def test_chats_and_lists_of_calls_come_back_whole(rows_file):
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Lights on"}]
    calls = [{"name": "light", "parameters": {"room": room}} for room in ("hall", "den")]
    path = rows_file([{"input": chat, "expected_output": calls, "task_type": "tool_calling"}])
    (example,) = load_dataset(path)
    assert "Lights on" in example["context"]
    assert example["answers"] == [example["answer"]]
    (result,) = bench.evaluate(lambda e: e["answer"], [example]).report.runs[0].results()
    assert (result.sample.input, result.sample.expected_output, result.score) == (chat, calls, 1)


def test_own_sets_may_share_ids_if_they_are_tagged(capitals, reader):
    rows = [{**row, "dataset": tag} for tag in "ab" for row in capitals]
    assert [row.dataset for row in bench.evaluate(reader, rows).rows] == [*"aaaabbbb"]
    with pytest.raises(bench.BenchError, match="duplicate id"):
        bench.evaluate(reader, capitals * 2)


def test_frames_hub_datasets_suites_and_lists_of_names_are_datasets(capitals, reader, rows_file):
    import datasets
    import pandas

    for data in (pandas.DataFrame(capitals), datasets.Dataset.from_list(capitals)):
        assert bench.evaluate(reader, data, max_examples=3).summary["first_word"]["n"] == 3
    result = bench.evaluate(reader, [rows_file(capitals), "reasoning-tasks"])
    assert {row.dataset for row in result.rows} == {"cases", "reasoning-tasks"}


PLUGIN = """
from bench.registry import load_dataset, register_dataset

def sums(config="1"):
    for n in range(int(config)):
        yield {"id": n, "context": f"What is {n} + 1?", "answer": str(n + 1)}

register_dataset("sums", sums)
assert load_dataset("sums") == [{**row, "dataset": "sums"} for row in sums()]
"""


@pytest.mark.parametrize("by_flag", [True, False])
def test_the_command_line_sees_registered_datasets(by_flag, server, tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    command = ["--proxy", server.url, "--dataset", "sums:3", "--output", "json"]
    done = subprocess.run(
        [sys.executable, "-m", "bench", *command, *["--plugin", plugin] * by_flag],
        env=os.environ | ({} if by_flag else {"BENCH_PLUGINS": str(plugin)}),
        capture_output=True,
        check=True,
    )
    (summary,) = json.loads(done.stdout)["runs"][0]["benchmarks"]
    assert (summary["name"], summary["scored"], summary["score"]) == ("sums:3", 3, 1)


@pytest.mark.parametrize(("name", "message"), [("gsm8k", "has a dataset"), ("a.b", "cannot be")])
def test_a_name_that_could_not_be_used_is_refused(name, message):
    with pytest.raises(bench.BenchError, match=message):
        register_dataset(name, list)
