from pathlib import Path

import pytest
from ruamel.yaml import YAML

from bench.testing import cli


def written(name="a/b"):
    return YAML(typ="safe").load(Path(name, "config.yaml"))


def test_the_config_holds_what_was_given(workplace):
    flags = ("--model", "ollama:llama3.2:1b", "--task-type", "qa", "--api-key-env", "DESK_KEY")
    assert cli("model", "create", "a/b", *flags, "--base-url", "http://127.0.0.1:1").exit_code == 0
    assert written() == {
        "id": "a/b",
        "task_type": "qa",
        "model": "ollama:llama3.2:1b",
        "base_url": "http://127.0.0.1:1",
        "api_key_env": "DESK_KEY",
    }
    assert list(Path("a/b/benchmarks").iterdir()), "git would drop an empty folder"


def test_nothing_is_overwritten(workplace):
    Path("a/b/benchmarks").mkdir(parents=True)
    Path("a/b/benchmarks/x.jsonl").write_text("mine")
    assert cli("model", "create", "a/b", "--task-type", "qa").exit_code == 0
    again = cli("model", "create", "a/b", "--task-type", "sql")
    assert (again.exit_code, written()["task_type"]) == (2, "qa")
    assert Path("a/b/benchmarks/x.jsonl").read_text() == "mine"


@pytest.mark.parametrize("name", ["../x", "a/..", "/a/b", "a", "a/b/c", "a\\..\\b/c", "", "link/b"])
def test_a_name_cannot_leave_the_working_folder(workplace, tmp_path_factory, name):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    Path("link").symlink_to(elsewhere)
    outcome = cli("model", "create", name)
    assert (outcome.exit_code, "ORG/NAME" in outcome.stderr) == (2, True)
    assert [path.name for path in (*workplace.iterdir(), *elsewhere.iterdir())] == ["link"]


@pytest.mark.parametrize(
    ("flag", "value", "said"),
    [
        ("--task-type", "clasify", "Did you mean 'classify'?"),
        ("--model", "gpt", "openai:gpt"),
        ("--model", "opnai:gpt", "Did you mean 'openai'?"),
        ("--api-key-env", "sk-SECRET", "name of an environment variable"),
        ("--base-url", "http://me:SECRET@127.0.0.1:1", "credentials"),
    ],
)
def test_a_bad_flag_creates_nothing(workplace, flag, value, said):
    outcome = cli("model", "create", "a/b", flag, value)
    assert (outcome.exit_code, list(workplace.iterdir())) == (2, [])
    assert said in outcome.stderr
    assert "SECRET" not in outcome.stderr


def test_a_model_is_asked_for_where_it_belongs(workplace):
    cli("model", "create", "a/b")
    Path("a/b/benchmarks/x.csv").write_text("input,expected_output\nTwo and two?,four\n")
    line = Path("a/b/config.yaml").read_text().splitlines().index("model:") + 1
    assert f"a/b/config.yaml:{line}: no model is named" in cli("evaluate", "a/b").stderr


def test_a_models_path_is_rewritten_to_work_from_the_config(workplace):
    Path("weights").mkdir()
    cli("model", "create", "a/b", "--model", "hf:./weights")
    assert written()["model"] == "hf:../../weights"
