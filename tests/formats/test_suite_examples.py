"""What users of LLM Test Bench's Rust crate do, done in Python, and the manual's own examples."""

import json
import re
from pathlib import Path

import pytest

import bench
from bench import BenchError, templates
from bench.testing import FakeServer, cli
from bench_plugin_starter import get_builtin_dataset, get_builtin_datasets
from bench_plugin_suite import Case, Config, Suite, load_suite, load_suites, parse_suite, save_suite

AS_YAML = """\
name: snippets
description: Small functions
version: "2.0.0"
defaults:
  temperature: 0.7
  max_tokens: 500
test_cases:
  - id: first
    category: coding
    prompt: Show me {{lang}} code to {{job}}
    variables:
      lang: Python
      job: sort some words
    expected: "def sort"
    references:
      - ".sort("
      - "sorted("
"""
AS_DATA = {
    "name": "snippets",
    "description": "Small functions",
    "version": "2.0.0",
    "defaults": {"temperature": 0.7, "max_tokens": 500},
    "test_cases": [
        {
            "id": "first",
            "category": "coding",
            "prompt": "Show me {{lang}} code to {{job}}",
            "variables": {"lang": "Python", "job": "sort some words"},
            "expected": "def sort",
            "references": [".sort(", "sorted("],
        }
    ],
}
REPLY = "def sort_words(words): return sorted(words)"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(AS_DATA))
    (tmp_path / "b.yaml").write_text(AS_YAML)
    return tmp_path


@pytest.fixture
def server():
    with FakeServer(REPLY) as running:
        yield running


def run(server, *arguments):
    result = cli("run", *arguments, "--base-url", server.url, "--output", "json")
    assert result.exit_code == 0, result.stderr
    return result.json["runs"][0]["benchmarks"]


def test_templates_render_list_and_validate_their_variables():
    values = {"lang": "Go", "topic": "channels"}
    assert templates.render("Describe {{lang}} {{topic}}", values) == "Describe Go channels"
    assert templates.extract_variables("{{lang}} {{topic}}") == ["lang", "topic"]
    assert templates.render_optional("Plain") == "Plain"
    with pytest.raises(BenchError, match="'lang', 'topic'"):
        templates.validate("{{lang}} {{topic}}", {})


def test_a_suite_loads_from_a_file_a_folder_or_a_string(folder):
    suite = load_suite(folder / "a.json")
    assert load_suites(folder) == [suite, suite]
    assert parse_suite(json.dumps(AS_DATA)) == parse_suite(AS_YAML) == suite
    case = suite.test_cases[0]
    assert templates.render(case.prompt, case.variables) == "Show me Python code to sort some words"


def test_a_suite_is_built_in_code_and_saved(tmp_path):
    defaults = Config(temperature=0.7, max_tokens=500)
    suite = Suite("snippets", "2.0.0", description="Small functions", defaults=defaults)
    suite.add(Case(**AS_DATA["test_cases"][0]))
    save_suite(suite, tmp_path / "made.json")
    assert json.loads((tmp_path / "made.json").read_text()) == AS_DATA


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"name": ""}, "name must be"),
        ({"test_cases": []}, "no test cases"),
        ({"test_cases": [{"id": "", "prompt": "p"}]}, "id must be"),
        ({"test_cases": [{"id": "a", "prompt": ""}]}, "prompt must be"),
        ({"test_cases": AS_DATA["test_cases"] * 2}, "duplicate id"),
    ],
)
def test_a_suite_that_breaks_a_rule_is_refused_before_any_request(tmp_path, server, change, said):
    (path := tmp_path / "bad.json").write_text(json.dumps(AS_DATA | change))
    with pytest.raises(BenchError, match=said):
        load_suite(path)
    result = cli("run", path, "--model", "openai:fake", "--base-url", server.url)
    assert (result.exit_code, server.count) == (2, 0)
    assert said in result.stderr


@pytest.mark.parametrize("name", ["a.json", "b.yaml"])
def test_a_suite_file_runs_with_its_own_prompt_and_settings(folder, server, name):
    (result,) = run(server, folder / name, "--model", "openai:fake")
    assert (result["name"], result["score"]) == ("snippets", 1)
    assert result["metrics"]["reference_coverage"] == 0.5
    (sent,) = server.requests
    assert [m["content"] for m in sent["messages"]] == ["Show me Python code to sort some words"]
    assert (sent["temperature"], sent["max_tokens"]) == (0.7, 500)


def test_a_case_overrides_the_defaults_and_flags_override_both(tmp_path, server):
    cases = [Case("a", "p"), Case("b", "q", config=Config(temperature=1.5, model="openai:other"))]
    defaults = Config(temperature=0.5, model="openai:usual")
    save_suite(Suite("s", defaults=defaults, test_cases=cases), path := tmp_path / "s.yaml")
    run(server, path)
    run(server, path, "--model", "openai:flag", "--temperature", "1")
    assert sorted((sent["model"], sent["temperature"]) for sent in server.requests) == [
        ("flag", 1),
        ("flag", 1),
        ("other", 1.5),
        ("usual", 0.5),
    ]


def test_a_suite_converted_to_rows_scores_the_same(tmp_path, server, each_format):
    cases = [
        Case("inside-a-word", "p", expected="def sort", config=Config(temperature=0.3)),
        Case("missing", "q", expected="DEF"),
    ]
    save_suite(Suite("s", test_cases=cases), suite := tmp_path / "s.yaml")
    rows = tmp_path / f"rows{each_format[1]}"
    assert cli("convert", suite, rows).exit_code == 0
    (result,) = run(server, rows, "--model", "openai:fake")
    assert result["score"] == 0.5
    assert sorted(sent["temperature"] for sent in server.requests) == [0, 0.3]


def test_the_runner_takes_a_suite_from_python(server):
    result = bench.run(parse_suite(AS_YAML), model="openai:fake", base_url=server.url)
    assert result.runs[0].benchmarks[0].score == 1


def test_the_built_in_suites_run_by_name(server):
    suites = get_builtin_datasets()
    assert get_builtin_dataset("reasoning-tasks") in suites
    results = run(server, *(suite.name for suite in suites), "--model", "openai:fake")
    assert [result["samples"] for result in results] == [7, 5, 4, 6, 6]
    assert [result["unscored"] for result in results] == [0, 0, 0, 0, 2]


def test_the_examples_in_the_manual_work(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "suites.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    (suite,) = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    Path("support-checks.yaml").write_text(suite)
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, {})
    assert Path("support-checks.yaml").read_text().count("# Customers ask this most.") == 1
    assert [case.id for case in load_suite("policy.json").test_cases] == ["refund-window", "hours"]
