"""A model folder to work in, and a model that knows every answer."""

import json
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from bench.testing import FakeServer, cli

LABELS = ("double_charge", "late_delivery")
ROWS = {
    "tickets": [{"input": f"Ticket {n}", "expected_output": LABELS[n % 2]} for n in range(6)],
    "moods": [
        {"input": f"Review {n}", "expected_output": ("very_glad", "quite_cross")[n % 2]}
        for n in range(4)
    ],
    "reports": [
        {"prompt": f"Count table {n}", "sql": f"SELECT COUNT(*) FROM t{n}"} for n in range(3)
    ],
    "actions": [
        {
            "input": [{"role": "user", "content": f"Track {n}"}],
            "expected_output": {"name": "track", "parameters": {"order": n}},
        }
        for n in range(2)
    ],
    "facts": [
        {"input": f"Which river runs through {town}?", "expected_output": river}
        for town, river in (("Cairo", "Nile"), ("Rome", "Tiber"), ("Vienna", "Danube"))
    ],
}


def _answer(request):
    asked = request["messages"][-1]["content"]
    for rows in ROWS.values():
        for question, reference in (row.values() for row in rows):
            if asked == (question if isinstance(question, str) else question[0]["content"]):
                return reference if isinstance(reference, str) else json.dumps(reference)
    return "No idea."


class Folder:
    """The model folder, which is also the working folder."""

    def __init__(self, root, server):
        self.root, self.server = root, server
        self.model_config, self.config = root / "config.yaml", root / "benchmarks/config.yaml"

    def add(self, *names):
        for name in names:
            self.write(f"{name}.jsonl", ROWS[name])

    def write(self, name, rows):
        text = "".join(f"{json.dumps(row)}\n" for row in rows)
        (self.root / "benchmarks" / name).write_text(text)

    def ok(self, *arguments):
        outcome = cli(*arguments)
        assert outcome.exit_code == 0, outcome.stderr
        return outcome

    def refused(self, *arguments):
        """Returns the error of a command, which must have changed and sent nothing."""
        before = {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}
        count, outcome = self.server.count, cli(*arguments)
        assert outcome.exit_code == 2, outcome.stdout + outcome.stderr
        assert {p: p.read_bytes() for p in self.root.rglob("*") if p.is_file()} == before
        assert self.server.count == count
        return outcome.stdout + outcome.stderr

    def evaluate(self, *flags):
        self.server.requests.clear()
        return self.ok("evaluate", *flags, "--output", "json")

    def scores(self, *flags):
        (run,) = self.evaluate(*flags).json["runs"]
        return {each["name"]: each["score"] for each in run["benchmarks"]}

    def prompt_sent_with(self, text):
        """Returns the one system prompt that went with inputs that hold this text."""
        chats = [request["messages"] for request in self.server.requests]
        (prompt,) = {
            chat[0]["content"] if chat[0]["role"] == "system" else None
            for chat in chats
            if text in chat[-1]["content"]
        }
        return prompt

    def data(self):
        return YAML(typ="safe").load(self.config)

    def edit(self, old, new, path=None):
        path = path or self.config
        text = path.read_bytes().decode()
        assert old in text
        path.write_bytes(text.replace(old, new, 1).encode())

    def edit_prompt(self):
        self.edit("\nsystem_prompt: |\n", "\nsystem_prompt: |\n  You work for Acme.\n")

    def set_task_type(self, name):
        line = next(x for x in self.model_config.read_text().splitlines() if x[:9] == "task_type")
        self.edit(line, f"task_type: {name}", self.model_config)

    def append(self, text, path=None):
        """Returns `file:line` of the first line added."""
        path = path or self.config
        before = path.read_text() if path.exists() else ""
        path.write_text(before + text)
        return f"{path.relative_to(self.root)}:{len(before.splitlines()) + 1}"


@pytest.fixture
def rows():
    return ROWS


@pytest.fixture
def server():
    with FakeServer(_answer) as running:
        yield running


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    monkeypatch.delenv("BENCH_STORE")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def folder(workplace, server, monkeypatch):
    made = cli("model", "create", "acme/desk", "--base-url", server.url, "--task-type", "classify")
    assert made.exit_code == 0, made.stderr
    monkeypatch.chdir("acme/desk")
    return Folder(Path.cwd(), server)
