"""The same real model, embedded and behind a real server, through the command."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from bench.testing import cli

pytestmark = pytest.mark.model

ROWS = [
    {"input": "Which city is the capital of France?", "expected_output": "Paris"},
    {"input": "Which city is the capital of Japan?", "expected_output": "Tokyo"},
    {"input": "What is my neighbour's cat called?", "expected_output": "Quillon"},
]


@pytest.fixture
def served(small_model):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", small_model]
    command += ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    with subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as server:
        yield f"http://127.0.0.1:{port}"
        server.terminate()


def test_a_served_model_says_what_the_embedded_one_says(small_model, served, tmp_path):
    cases = tmp_path / "cases.jsonl"
    cases.write_text("".join(json.dumps(row) + "\n" for row in ROWS))

    def run(model, *flags):
        saved = tmp_path / f"{model.partition(':')[0]}.jsonl"
        flags += ("--task-type", "qa", "--system-prompt", "", "--max-tokens", "12")
        done = cli("run", cases, "--model", model, *flags, "--output", "json", "--save", saved)
        assert done.exit_code == 0, done.stderr
        assert done.json["runs"][0]["benchmarks"][0]["score"] == pytest.approx(2 / 3)
        rows = map(json.loads, saved.read_text().splitlines())
        return {row["id"]: (row["output"], row["truncated"], row["input_tokens"]) for row in rows}

    embedded = run(f"hf:{small_model}")
    assert run(f"openai:{small_model}", "--base-url", served, "--wait", "180") == embedded
    wrong = cli("run", cases, "--model", "openai:other", "--base-url", served)
    assert (wrong.exit_code, "no model 'other'" in wrong.stderr) == (2, True)
