import json
from collections import Counter

import pytest

from bench.plugin import Response
from bench.testing import FakeServer, cli, score
from bench_plugin_hub.testing import check_benchmark, write_file, write_split

JSON = ("--output", "json")


def test_ifeval_hands_the_scorer_each_instructions_own_arguments(empty_mirror):
    row = {
        "key": 7,
        "prompt": "Describe fog without commas, and use the word grey.",
        "instruction_id_list": ["punctuation:no_comma", "keywords:existence"],
        "kwargs": [{"keywords": None}, {"keywords": ["grey"]}],
    }
    write_file(empty_mirror, "google/IFEval", "ifeval_input_data.jsonl", [row])
    (sample,) = check_benchmark("ifeval", gold=lambda sample: "It is grey.")
    assert (sample.id, sample.extra["kwargs"]) == ("7", [{}, {"keywords": ["grey"]}])
    assert score("ifeval", sample, "Grey, and damp.").value is False


@pytest.mark.parametrize(("name", "opponent"), [("alpaca-eval", "new"), ("alpaca-eval:v1", "old")])
def test_alpaca_eval_has_each_versions_opponent(empty_mirror, name, opponent):
    for file, by in {"alpaca_eval": "old", "alpaca_eval_gpt4_baseline": "new"}.items():
        row = {"dataset": "koala", "instruction": "Name a tea.", "output": by * 3, "generator": by}
        write_file(empty_mirror, "tatsu-lab/alpaca_eval", f"{file}.json", json.dumps([row]))
    (sample,) = check_benchmark(name, has_gold=False)
    assert (sample.expected_output, sample.category) == (opponent * 3, "koala")


def test_mt_bench_is_two_turns_and_each_is_judged_by_its_own_reference(empty_mirror):
    rows = [
        {
            "prompt_id": 5,
            "category": "math",
            "prompt": ["6*7?", "Half?"],
            "reference": ["42", "21"],
        },
        {"prompt_id": 6, "category": "writing", "prompt": ["A haiku.", "Again."], "reference": []},
    ]
    write_split(empty_mirror, "HuggingFaceH4/mt_bench_prompts", "train", rows)
    sums, haiku = check_benchmark("mt-bench", has_gold=False)
    assert (list(sums.turns), sums.params.temperature, haiku.params.temperature) == (
        ["Half?"],
        0,
        0.7,
    )
    shown = []

    async def judge(request):
        shown.append(request.messages[-1]["content"].splitlines())
        return Response(f"Rating: [[{4 * len(shown)}]]")

    assert score("judge", sums, "a", "b", judge=judge).value == 6
    assert [("42" in lines, "21" in lines) for lines in shown] == [(True, False), (False, True)]


def test_the_real_ifeval_rows_can_all_be_checked(hub_mirror):
    samples = check_benchmark("ifeval", has_gold=False)
    assert (len(samples), sum(len(sample.extra["kwargs"]) for sample in samples)) == (541, 834)
    assert not any(score("ifeval", sample, "").value for sample in samples)


def test_the_real_alpaca_eval_versions_pair_up(hub_mirror):
    new, old = (check_benchmark(f"alpaca-eval:{v}", has_gold=False) for v in ("v2", "v1"))
    assert len(new) == 805
    assert [(sample.id, sample.input) for sample in new] == [(s.id, s.input) for s in old]
    assert {sample.extra["opponent"] for sample in new} == {"gpt4_1106_preview"}


def test_the_real_mt_bench_rows_are_all_two_turn_conversations(hub_mirror):
    samples = check_benchmark("mt-bench", has_gold=False)
    assert list(Counter(sample.category for sample in samples).values()) == [10] * 8
    assert {len(sample.turns) for sample in samples} == {1}
    assert sum("turn_references" in sample.extra for sample in samples) == 29


def test_replies_made_without_a_judge_are_judged_later(empty_mirror):
    row = {"prompt_id": 1, "category": "writing", "prompt": ["A haiku.", "Again."], "reference": []}
    write_split(empty_mirror, "HuggingFaceH4/mt_bench_prompts", "train", [row])

    def rate(body):
        return "Rating: [[3]]" if "Again." in body["messages"][-1]["content"] else "Rating: [[9]]"

    with FakeServer("Old pond.") as model, FakeServer(rate) as judge:
        asked = cli("run", "mt-bench", "--model", "openai:x", "--base-url", model.url, *JSON)
        judged = cli("rescore", "last", "--judge-url", judge.url, "--judge-model", "j", *JSON)
    (before,), (after,) = (result.json["runs"][0]["benchmarks"] for result in (asked, judged))
    assert (asked.exit_code, before["score"], before["unscored"]) == (0, None, 1)
    assert "bench rescore" in asked.stdout + asked.stderr
    said = [message["content"] for message in model.requests[1]["messages"]]
    assert (said, model.count) == (["A haiku.", "Old pond.", "Again."], 2)
    assert (after["score"], after["range"]) == (6, [1, 10])
    assert (after["metrics"]["turn_1"], after["metrics"]["turn_2"]) == (9, 3)
