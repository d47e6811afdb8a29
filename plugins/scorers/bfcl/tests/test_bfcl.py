import json

import pytest

from bench.plugin import BenchError, Response, Sample, ToolCall
from bench.testing import score
from bench_plugin_bfcl import bench_scorers

Bfcl = bench_scorers()["bfcl"]


def array(items, kind="array"):
    return {"type": kind, "items": {"type": items}}


def asked(schema, *accepted, language="python"):
    """Expects one call of geo.f(x) for each list of accepted values."""
    schema = {"type": schema} if isinstance(schema, str) else schema
    function = {"name": "geo.f", "parameters": {"properties": {"x": schema}, "required": []}}
    return Sample(
        input="",
        expected_output=[{"geo.f": {"x": values}} for values in accepted],
        extra={"functions": [function], "language": language},
    )


@pytest.mark.parametrize(
    ("schema", "accepted", "arguments", "correct"),
    [
        ("string", ["St. Ives"], "x='st ives'", True),
        ("string", ["St. Ives"], "x='Ives'", False),
        ("string", ["km", ""], "", True),
        ("string", ["km"], "", False),
        ("string", ["km"], "'km'", False),
        ("string", ["km"], "x='km', y=1", False),
        ("float", [2.0], "x=2", True),
        ("float", [-0.25], "x=-1/4", True),
        ("integer", [2], "x=2.0", False),
        ("integer", [1], "x=True", False),
        ("integer", [2], "x='2'", False),
        (array("float"), [[1.0, 3.0]], "x=[1, 3]", False),
        (array("string"), [["a b", "c"]], "x=['AB', 'c']", True),
        (array("string"), [["a", "c"]], "x=['c', 'a']", False),
        (array("integer", "tuple"), [[1, 2]], "x=(1, 2)", True),
        (array("integer"), [[1, 2]], "x=(1, 2)", False),
        (array("float"), ["rows['a']"], "x=rows['a']", True),
        (array("float"), ["my_rows"], "x='myrows'", False),
        ("dict", [{"a": [1], "b": ["on", ""]}], "x={'a': 1}", True),
        ("dict", [{"a": [1], "b": ["on"]}], "x={'a': 1}", False),
        ("dict", [{"a": [1]}], "x={'a': 1, 'c': 2}", False),
        (array("dict"), [[{"a": [1]}, {"a": [2, 3]}]], "x=[{'a': 1}, {'a': 3}]", True),
    ],
)
def test_arguments_follow_bfcls_rules(schema, accepted, arguments, correct):
    sample = asked(schema, accepted)
    assert score("bfcl", sample, f"[geo.f({arguments})]").value is correct
    assert score("bfcl", sample, Bfcl().ideal_reply(sample)).value is True


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        ("[geo.f(x=2), geo.f(x=1)]", True),
        ("```\ngeo.f(x=1), geo.f(x=2)\n```", True),
        ("[geo.f(x=1), geo.f(x=1)]", False),
        ("[geo.f(x=1)]", False),
        ("[geo_f(x=1), geo_f(x=2)]", False),
        (Response(tool_calls=(ToolCall("geo_f", {"x": 2}), ToolCall("geo_f", '{"x": 1}'))), True),
    ],
)
def test_parallel_calls_match_in_any_order(reply, correct):
    assert score("bfcl", asked("integer", [1], [2]), reply).value is correct


@pytest.mark.parametrize(
    "value",
    [
        "9**9**9**9",
        "'a' * 10**10",
        "1/0",
        "1e999",
        "(-1)**0.5",
        "{[]: 1}",
        "-" * 50_000 + "1",
        "b''",
    ],
    ids=range(8),
)
def test_what_is_no_plain_value_is_not_decoded(value):
    assert score("bfcl", asked("integer", [1]), f"[geo.f(x={value})]").no_answer


def test_code_in_a_reply_is_never_run(tmp_path):
    marker = tmp_path / "ran"
    for value in (f"open({str(marker)!r}, 'w')", f"0 + open({str(marker)!r}, 'w').write('x')"):
        assert score("bfcl", asked("integer", [1]), f"[geo.f(x={value})]").value is False
    assert not marker.exists()


@pytest.mark.parametrize(
    ("reply", "no_call_is_right", "any_call_is_right"),
    [
        ("None of these fits.", True, False),
        ("[]", True, False),
        ("[geo.f(x=1)]", False, True),
        ("<think>Let me see", False, False),
    ],
)
def test_irrelevance_and_relevance(reply, no_call_is_right, any_call_is_right):
    irrelevant = asked("integer")
    relevant = Sample(input="", extra={**irrelevant.extra, "any_call": True})
    assert score("bfcl", irrelevant, reply).value is no_call_is_right
    assert score("bfcl", relevant, reply).value is any_call_is_right


def test_a_row_without_a_reference_is_unscored():
    assert score("bfcl", Sample(input=""), "[f()]").value is None


@pytest.mark.parametrize(
    ("language", "schema", "accepted", "source", "correct"),
    [
        ("java", "long", 7, "7L", True),
        ("java", "long", 7, "7", False),
        ("java", "float", 0.5, "0.5f", True),
        ("java", "boolean", True, "true", True),
        ("java", "integer", "Mode.FAST", "Mode.FAST", True),
        ("java", array("String", "Array"), ["a,b", "c"], 'new String[]{"a,b", "c"}', True),
        (
            "java",
            array("integer", "ArrayList"),
            [1, 2],
            "new ArrayList<>(Arrays.asList(1, 2))",
            True,
        ),
        (
            "java",
            array("integer", "ArrayList"),
            [1],
            "new ArrayList<Integer>() {{ add(1); }}",
            True,
        ),
        ("java", "HashMap", {"n": [5]}, 'new HashMap<String, Object>() {{ put("n", 5); }}', True),
        ("java", "HashMap", {"n": [5]}, 'new HashMap<String, Object>() {{ put("n", 6); }}', False),
        ("javascript", "String", "go", "'go'", True),
        ("javascript", "Bigint", 7, "7n", True),
        ("javascript", array("float"), [1.0, 2.5], "[1, 2.5]", True),
        ("javascript", "dict", {"u": ["a:b"], "n": [[1, 2]]}, "{u: 'a:b', n: [1, 2]}", True),
        ("javascript", "dict", {"n": [1]}, "{n: 2}", False),
    ],
)
def test_java_and_javascript_arguments_are_source_text(language, schema, accepted, source, correct):
    sample = asked(schema, [accepted], language=language)
    native = Response(tool_calls=(ToolCall("geo.f", {"x": source}),))
    assert score("bfcl", sample, native).value is correct
    assert score("bfcl", sample, f"[geo.f(x={source})]").value is correct
    assert score("bfcl", sample, Bfcl().ideal_reply(sample)).value is True


def test_what_was_extracted_is_json_data():
    extracted = score("bfcl", asked("dict", [{}]), "geo.f(x={(1, 2): 3, 'a': (4,)})").extracted
    assert json.dumps(extracted) == '[{"name": "geo.f", "arguments": {"x": {"a": [4]}}}]'


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"expected_output": [{"name": "f", "parameters": {}}]}, "--task-type tool_calling"),
        ({"expected_output": [{"f": {}}]}, "not among the row's functions"),
        ({"extra": {"functions": ["f"]}}, "not a list of function schemas"),
        ({"extra": {"language": "go"}}, "python, java, javascript"),
    ],
)
def test_a_row_in_another_form_is_refused(fields, message):
    with pytest.raises(BenchError, match=message):
        score("bfcl", Sample(input="", **fields), "")


def test_only_bfcls_form_is_claimed():
    plain = Sample(
        input="", expected_output=[{"name": "f", "parameters": {}}], tools=[{"name": "f"}]
    )
    assert (Bfcl().claim([asked("integer", [1])]), Bfcl().claim([plain])) == (0.95, 0)
