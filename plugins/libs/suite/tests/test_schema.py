import json

import pytest

from bench import BenchError
from bench.plugin import Params
from bench_plugin_suite import Case, Config, Suite, load_suites, parse_suite, save_suite


def test_a_case_overrides_the_defaults_setting_by_setting():
    suite = parse_suite(
        "name: s\ndefaults: {temperature: 0.70, max_tokens: 50, stop: END, model: 'openai:a'}\n"
        "test_cases:\n- {id: a, prompt: p}\n"
        "- {id: b, prompt: p, config: {temperature: 0, top_p: .5, stop: [], model: 'openai:b'}}\n"
    )
    assert [(s.model, s.params, s.line) for s in suite.to_source().rows] == [
        ("openai:a", Params(temperature=0.7, max_tokens=50, stop=("END",)), 4),
        ("openai:b", Params(temperature=0, max_tokens=50, top_p=0.5), 5),
    ]


@pytest.mark.parametrize("tokens", ["50", "50.0", "'50'"])
def test_settings_may_be_quoted_or_have_a_decimal_point(tokens):
    text = "name: s\ntest_cases: [{id: a, prompt: p}]\n"
    text += f"defaults: {{top_p: '0.5', max_tokens: {tokens}}}"
    assert parse_suite(text).defaults == Config(top_p=0.5, max_tokens=50)


def test_text_fields_stay_as_typed():
    suite = parse_suite(
        "name: 2024\nversion: 1.10\ntest_cases:\n- id: 007\n  prompt: '{{a}} {{b}} {{c}}'\n"
        "  variables: {a: 1.50, b: no, c: null}\n  expected: 42\n  references: [1., true]\n"
    )
    (case,) = suite.test_cases
    assert (suite.name, suite.version, case.id, case.expected) == ("2024", "1.10", "007", "42")
    assert (case.render(), case.references) == ("1.50 no null", ["1.", "true"])


def test_fields_written_out_as_null_are_absent():
    case = dict.fromkeys(["category", "variables", "expected", "references", "config", "metadata"])
    data = {"name": "s", "defaults": None, "test_cases": [{"id": "a", "prompt": "p", **case}]}
    text = json.dumps(data)
    assert (
        parse_suite(text) == parse_suite(f"---\n{text}") == Suite("s", test_cases=[Case("a", "p")])
    )


def test_every_mistake_is_reported_at_once_with_its_line():
    text = """\
name: ""
defaults:
  temperature: hot
test_cases:
  - id: a
    prompt: "{{x}} and {{y}}"
  - id: b
    promt: p
  - id: c
    prompt: p
    expected: [x, y]
    config:
      max_tokens: 0
  - id: a
    prompt: p
  - words
"""
    with pytest.raises(BenchError) as caught:
        parse_suite(text, name="s.yaml")
    said = [(problem.where, problem.message[:42]) for problem in caught.value.problems]
    assert said == [
        ("s.yaml:1", "name must be some text, not ''."),
        ("s.yaml:3", "defaults: temperature must be a number fro"),
        ("s.yaml:4", "case 5: expected names with values, found "),
        ("s.yaml:5", "case 'a': the template has no value for 'x"),
        ("s.yaml:7", "case 'b': prompt is missing."),
        ("s.yaml:11", "case 'c': expected must be text, not ['x',"),
        ("s.yaml:13", "case 'c': config: max_tokens must be a who"),
        ("s.yaml:14", "duplicate id 'a': it is already used on li"),
    ]
    assert "Is 'promt' a misspelling" in str(caught.value)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Suite(""),
        lambda: Suite("s").validate(),
        lambda: Case("", "p"),
        lambda: Case("a", " "),
        lambda: Case("a", "p", references="abc"),
        lambda: Config(temperature=2.5),
        lambda: Config(top_p=True),
        lambda: setattr(Case("a", "p"), "prompt", ""),
        lambda: Suite("s", test_cases=[Case("a", "p")]).add(Case("a", "q")),
    ],
)
def test_suites_built_in_code_are_checked_too(make):
    with pytest.raises(BenchError):
        make()


def test_filtering_leaves_the_suite_whole():
    suite = Suite("s", test_cases=[Case("a", "p", category="x"), Case("b", "p", category="y")])
    assert [case.id for case in suite.filter("y").test_cases] == ["b"]
    assert len(suite.test_cases) == 2


def test_a_bad_suite_does_not_replace_the_file(tmp_path):
    (path := tmp_path / "s.json").write_text("before")
    with pytest.raises(BenchError, match="no value for 'x'"):
        save_suite(Suite("s", test_cases=[Case("a", "{{x}}")]), path)
    with pytest.raises(BenchError, match="saved as JSON or YAML"):
        save_suite(Suite("s", test_cases=[Case("a", "p")]), tmp_path / "s.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]


def test_a_folder_reports_each_of_its_bad_files(tmp_path):
    (tmp_path / "a.json").write_text('{"name": "a"}')
    (tmp_path / "b.yaml").write_text("- input: a")
    with pytest.raises(
        BenchError, match=r"(?s)a\.json: the suite has no test.*b\.yaml: this is not"
    ):
        load_suites(tmp_path)
