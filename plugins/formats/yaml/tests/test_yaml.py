import io

import pytest
from ruamel.yaml import YAML

from bench import BenchError
from bench.plugin import Export, Row, SourceFile
from bench_plugin_yaml import bench_loaders, bench_serializers

AS_TYPED = ["007", "1.10", "no", "NA", "2024-01-05", "True", "1_000", "0x1F", "12:30", "+1", "1e3"]


@pytest.fixture
def load(tmp_path):
    def rows(text):
        (path := tmp_path / "a.yaml").write_text(text, encoding="utf-8")
        return list(bench_loaders()["yaml"]().load(SourceFile(path, path.name)).rows)

    return rows


@pytest.mark.parametrize("text", AS_TYPED)
def test_unquoted_scalars_stay_as_typed(load, text):
    assert load(f"- a: {text}\n  b:\n  - {text}\n") == [Row({"a": text, "b": [text]}, 1)]


def test_inside_objects_numbers_are_numbers_and_codes_are_text(load):
    (row,) = load("- call: {price: 1.10, zip: 007, on: no, ok: True, day: 2024-01-05, x: null}")
    expected = {"price": 1.1, "zip": "007", "on": "no", "ok": True, "day": "2024-01-05", "x": None}
    assert row.values == {"call": expected}


def test_null_is_no_value_unless_it_is_quoted_or_an_option(load):
    (row,) = load("- {a: null, b: 'null', c: [null, undefined], d: !!str null}")
    assert row.values == {"a": None, "b": "null", "c": ["null", "undefined"], "d": "null"}


def test_anchors_and_merges_work(load):
    rows = load("- &base {input: a, category: c}\n- <<: *base\n  input: b\n")
    assert rows[1] == Row({"input": "b", "category": "c"}, 2)


def test_each_document_may_be_a_row(load):
    rows = load("---\ninput: a\n---\ninput: b\n---\n")
    assert rows == [Row({"input": "a"}, 2), Row({"input": "b"}, 4)]


def test_rows_may_be_wrapped(load):
    assert load("title: t\nrows:\n  - input: a\n") == [Row({"input": "a"}, 3)]


@pytest.mark.parametrize(
    ("item", "said"),
    [
        ("{input: a, input: b}", "appears twice"),
        ("input: {{question}}", "a key must be text"),
        ("input: !!python/object/apply:os.getcwd []", "tag !!python/object/apply:os.getcwd"),
        ("just words", "found text"),
    ],
)
def test_a_bad_item_is_reported_and_the_rest_is_read(load, item, said):
    _, problem, last = load(f"- input: a\n- {item}\n- input: c\n")
    assert (problem.where, last.line) == ("a.yaml:2", 3)
    assert said in problem.message


@pytest.mark.parametrize("line", ["- input: Note: this", "- input: *missing", "- &a [*a]"])
def test_broken_yaml_is_refused_at_its_line(load, line):
    with pytest.raises(BenchError, match=r"a\.yaml:2: "):
        load(f"- input: a\n{line}\n")


@pytest.mark.parametrize("version", [(1, 1), (1, 2)])
def test_what_is_written_means_the_same_to_other_readers(version):
    rows = [{"input": "two\nlines", "expected_output": [*AS_TYPED, "null", "off", "y"], "n": 3}]
    stream = io.BytesIO()
    bench_serializers()["yaml"]().write(Export(stream, "a.yaml", rows))
    other = YAML(typ="safe", pure=True)
    other.version = version
    assert other.load(stream.getvalue()) == rows
    assert stream.getvalue().startswith(b"- input: |-\n    two\n    lines\n")
