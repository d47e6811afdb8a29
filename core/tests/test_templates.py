import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import BenchError, templates


def test_variables_are_filled_whatever_the_inner_spaces():
    values = {"lang": "Python", "the topic": "typing"}

    assert templates.render("{{lang}}: {{  the topic }}", values) == "Python: typing"


@pytest.mark.parametrize(
    "text",
    [
        '{"a": {"b": 1}}',
        '{{"a": 1}}',
        "int m[2][2] = {{1, 2}, {3, 4}};",
        "style={{color: 'red'}}",
        "{{}} {{ }} {name} {{0}}",
    ],
)
def test_braces_in_code_and_json_are_left_alone(text):
    assert templates.render_optional(text) == text


def test_a_backslash_escapes_a_variable():
    assert templates.render(r"\{{x}} is {{x}}", {"x": 1}) == "{{x}} is 1"
    assert templates.extract_variables(r"\{{x}}") == []


@given(st.text() | st.sampled_from(["{{b}}", r"\{{b}}", r"\1"]))
def test_a_value_is_never_expanded(value):
    assert templates.render("{{a}}|{{b}}", {"a": value, "b": "B"}) == f"{value}|B"


def test_variables_are_listed_once_in_order():
    assert templates.extract_variables("{{b}} {{a}} {{ b }} {{größe}}") == ["b", "a", "größe"]


def test_all_missing_variables_are_named_at_once():
    with pytest.raises(BenchError, match=r"(?s)'topik', 'level'.*Did you mean 'topic'"):
        templates.validate("{{topik}} {{lang}} {{level}}", {"lang": "C", "topic": "x"})
