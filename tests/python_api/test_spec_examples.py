"""The examples of the specification, read from it, with only the program's name changed."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from bench.testing import FakeServer, cli


@pytest.fixture
def spec(shared):
    text = (shared / "spec" / "datasets.txt").read_text(encoding="utf-8")
    return re.sub("context[-_]bench", "bench", text)


def between(text, first, last):
    start = text.index(first)
    return text[start : text.index(last, start) + len(last)]


def command_lines(spec, server):
    local = spec.replace("http://localhost:7878", server.url.removesuffix("/v1"))
    return [shlex.split(line)[1:] for line in local.splitlines() if line.startswith("bench --")]


def test_its_command_lines_run(spec, hub_mirror, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [line for line in spec.splitlines() if line.startswith('{"id": "ex-')]
    (tmp_path / "my_data.jsonl").write_text("\n".join(rows), encoding="utf-8")
    with FakeServer("Paris") as server:
        *commands, _ = command_lines(spec, server)
        outcomes = [cli(*command) for command in commands]
    assert [outcome.exit_code for outcome in outcomes] == [0] * 6
    assert "50.0%" in outcomes[-1].stdout


def test_its_python_runs(spec, hub_mirror):
    class System:
        name = "mine"

        def process(self, example):
            return {**example, "response": "Paris"}

    scope = {"my_system": System()}
    exec(between(spec, "from bench.registry import load_dataset", '("mmlu:anatomy")'), scope)
    assert {example["dataset"] for example in scope["dataset"]} == {"mmlu:anatomy"}
    exec(between(spec, "from bench import evaluate", '"f1")],\n)'), scope)
    assert scope["result"].summary["mine"]["mean_score"] == 0.5


def test_its_registered_dataset_runs(spec, server, tmp_path):
    source = between(spec, "from bench.registry import register_dataset", "load_my_dataset)")
    # The text has lost its indent, and a line of dots stands for more rows.
    source = source.replace("\nreturn", "\n    return").replace("\n...\n", "\n")
    (plugin := tmp_path / "mine.py").write_text(source)
    command = [*command_lines(spec, server)[-1], "--plugin", plugin, "--output", "json"]
    done = subprocess.run([sys.executable, "-m", "bench", *command], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["runs"][0]["benchmarks"][0]["name"] == "my-data"
