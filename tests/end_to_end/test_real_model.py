"""A real local model, through the whole pipeline."""

import re
import shlex
from pathlib import Path

import pytest

from bench.testing import cli

pytestmark = pytest.mark.model

ROOT = Path(__file__).parents[2]


def test_the_readmes_command_scores_its_example(small_model, monkeypatch, only):
    monkeypatch.chdir(ROOT)
    (command,) = re.findall(r"--extra local bench (run .*)", (ROOT / "README.md").read_text())
    assert small_model in command

    outcome = cli(*shlex.split(command), "--output", "json")

    summary = only(outcome)
    assert (outcome.exit_code, summary["scored"], summary["tokens_estimated"]) == (0, 50, False)
    assert summary["ci"][0] <= summary["score"] < summary["ci"][1]


def test_public_benchmarks_run_on_it(small_model, hub_mirror):
    flags = ("--model", f"hf:{small_model}", "-n", 10, "--max-tokens", 32, "--output", "json")

    (found,) = cli("run", "gsm8k", "mmlu", "ifeval", *flags).json["runs"]

    assert found["complete"]
    assert [summary["scored"] for summary in found["benchmarks"]] == [10, 10, 10]
