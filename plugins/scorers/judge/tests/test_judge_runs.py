"""The judge in whole runs."""

import json

import pytest

from bench.testing import FakeServer, cli

CAPITALS = {"France": "Paris", "Japan": "Tokyo", "Italy": "Rome"}


@pytest.fixture
def answers(tmp_path):
    rows = [
        {"input": f"What is the capital of {a}?", "expected_output": b, "output": f"It is {b}."}
        for a, b in CAPITALS.items()
    ]
    path = tmp_path / "capitals.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.model
def test_a_real_local_model_judges(answers, small_model, tmp_path):
    saved = tmp_path / "verdicts.jsonl"
    options = ["--task-type", "judge", "--scorer-option", "max_tokens=40", "--save", saved]
    result = cli("score", answers, "--judge", f"hf:{small_model}", "--output", "json", *options)
    rows = [json.loads(line) for line in saved.read_text().splitlines()]
    scored = [row for row in rows if row["status"] == "scored"]
    unread = [row for row in rows if row["status"] != "scored"]
    assert scored, rows
    assert {(row["correct"], row["extracted"]) for row in scored} == {(True, "correct")}
    # So small a model may lose the thread. That must not count against the answer.
    assert all(row["status"] == "error" and row["score"] is None for row in unread)
    (benchmark,) = result.json["runs"][0]["benchmarks"]
    assert (benchmark["score"], benchmark["errors"]) == (1, len(unread))
    assert result.exit_code == (3 if unread else 0)


def test_an_unreadable_judge_leaves_the_sample_out_and_the_run_incomplete(answers):
    def judge(body):
        shown = body["messages"][1]["content"]
        return "Hm." if "Tokyo" in shown else "Verdict: [[correct]]"

    with FakeServer(judge) as server:
        options = ["--task-type", "judge", "--judge-url", server.url, "--judge-model", "j"]
        result = cli("score", answers, *options, "--output", "json")
    (found,) = result.json["runs"][0]["benchmarks"]
    assert (result.exit_code, found["score"], found["scored"], found["errors"]) == (3, 1, 2, 1)
    assert server.count == 2 + 3
