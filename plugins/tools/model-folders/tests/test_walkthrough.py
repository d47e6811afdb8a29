"""The manual's walk-through, and the examples of the layout that model folders follow."""

import json
import re
import shlex
from pathlib import Path

import pytest

from bench.testing import cli

MANUAL = Path(__file__).resolve().parents[4] / "docs" / "model-folders.md"


@pytest.mark.docs
def test_the_manual_runs_as_printed(workplace, server, monkeypatch):
    manual = MANUAL.read_text(encoding="utf-8").replace("http://localhost:8000/v1", server.url)
    for kind, name, body in re.findall(r'(?ms)^```(\w+)(?: title="(.*?)")?\n(.*?)^```', manual):
        if kind == "console":
            for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", body):
                program, *arguments = shlex.split(line)
                if program == "cd":
                    monkeypatch.chdir(*arguments)
                    continue
                outcome = cli(*arguments)
                assert outcome.exit_code == 0, outcome.stderr
                assert "out of date" not in outcome.stderr
                assert re.match(
                    "(?s)" + ".*".join(map(re.escape, shown.split("...\n"))), outcome.stdout
                )
        elif kind == "diff":
            old, new = ("".join(re.findall(f"(?m)^[{sign}](.*\n)", body)) for sign in "-+")
            text = Path(name).read_text()
            assert f"\n{old}" in text
            Path(name).write_text(text.replace(f"\n{old}", f"\n{new}"))
        else:
            Path(name).write_text(body)
    assert "# Agreed with the support desk.\n" in Path("benchmarks/config.yaml").read_text()
    edited = [r["messages"] for r in server.requests if "You sort" in r["messages"][0]["content"]]
    assert len(edited) == 4, "both tickets, before and after the task type changed"


def test_every_edit_survives_from_create_to_the_second_evaluation(folder):
    folder.add("tickets", "reports", "actions")
    folder.ok("init")
    folder.edit_prompt()
    folder.edit("field_map:\n", "# Checked in May.\nx-owner: desk\nfield_map:  # As exported.\n")
    folder.edit("      input: prompt\n", "      input: prompt  # Not the title.\n")
    folder.edit("Answer with one SQL", "Tables: t0, t1, t2.\n      Answer with one SQL")
    edits = folder.config.read_text().partition("\ngenerated:")[0]
    for task_type in ("classify", "qa"):
        folder.set_task_type(task_type)
        folder.ok("remap")
        assert folder.scores() == {"actions": 1, "reports": 1, "tickets": 1}
        assert folder.config.read_text().startswith(edits)
        assert folder.prompt_sent_with("Ticket").startswith("You work for Acme.")
        assert folder.prompt_sent_with("Count").startswith("Tables: t0, t1, t2.")
        assert "Acme" not in folder.prompt_sent_with("Track")
    assert (
        "f1"
        in folder.evaluate("--benchmark", "tickets").json["runs"][0]["benchmarks"][0]["metrics"]
    )


@pytest.fixture
def spec(shared):
    return (shared / "spec" / "model-folders.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("task_type", ["auto", "classify", "qa"])
@pytest.mark.parametrize("together", [False, True])
def test_every_line_of_the_spec_scores_as_printed(folder, spec, task_type, together):
    groups = re.findall(r'(?m)(?:^\{"input".*\n)+', spec)
    assert len(groups) == 6
    answers = {}
    for row in map(json.loads, "".join(groups).splitlines()):
        asked, answer = row["input"], row["expected_output"]
        asked = asked if isinstance(asked, str) else asked[-1]["content"]
        answers[asked] = answer if isinstance(answer, str) else json.dumps(answer)
    folder.server.reply = lambda request: answers[request["messages"][-1]["content"]]
    for at, lines in enumerate(["".join(groups)] if together else groups):
        (folder.root / f"benchmarks/{at}.jsonl").write_text(lines)
    folder.set_task_type(task_type)
    folder.ok("init")
    scores = folder.scores()
    assert sorted(scores.values()) == [pytest.approx(0.915), *[1] * (1 if together else 5)]
    assert "up to date" in folder.ok("remap").stdout


@pytest.mark.parametrize("task_type", ["auto", "qa", "sql"])
def test_the_specs_config_works_as_printed(folder, spec, task_type):
    printed = re.search(r"(?m)^field_map:\n(?:  .*\n)+\nsystem_prompt: \|\n(?:  .*\n)+", spec)[0]
    folder.set_task_type(task_type)
    folder.add("reports")
    folder.config.write_text(printed)
    assert "remap" not in folder.evaluate().stderr
    folder.ok("remap")
    assert folder.config.read_text().startswith(printed)
    assert folder.scores() == {"reports": 1}
    assert folder.prompt_sent_with("Count") == folder.data()["system_prompt"]
