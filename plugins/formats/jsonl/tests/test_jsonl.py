import json

import pytest

from bench.plugin import Row, SourceFile
from bench_plugin_jsonl import bench_loaders


@pytest.fixture
def read(tmp_path):
    def rows(text):
        (path := tmp_path / "a.jsonl").write_text(text, encoding="utf-8")
        source = bench_loaders()["jsonl"]().load(SourceFile(path, path.name))
        return [(r.line, r.values) if isinstance(r, Row) else str(r) for r in source.rows]

    return rows


def test_rows_have_their_own_lines_among_blanks_and_comments(read):
    text = '\n{"a": 1}  \n \n// off\n# off\n\ufeff{"a": 2},\n  {"a": 3}{"a": 4}'
    assert read(text) == [(2, {"a": 1}), (6, {"a": 2}), (7, {"a": 3}), (7, {"a": 4})]


@pytest.mark.parametrize("indent", [0, 2, "\t"])
def test_pretty_printed_objects_are_rows(read, indent):
    row = {"input": [{"content": 'a } " ] {'}, {"content": "\\"}]}
    text = json.dumps(row, indent=indent) + "\n"
    assert read(text * 2) == [(1, row), (text.count("\n") + 1, row)]


def test_numbers_stay_as_typed_except_inside_objects(read):
    assert read('{"a": 1.10, "b": [1.50, 2.5, 1e3], "c": {"x": 1.10}, "d": NaN, "e": 42}') == [
        (1, {"a": "1.10", "b": ["1.50", 2.5, "1e3"], "c": {"x": 1.1}, "d": None, "e": 42})
    ]


def test_only_a_line_feed_ends_a_row(read):
    assert read('{"a": "x\u2028y\x85z"}') == [(1, {"a": "x\u2028y\x85z"})]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"a": "cut', "unterminated string"),
        ('{"a": 1', "never closed"),
        ('{"a": 1,', "never closed"),
        ('{"a": [', "never closed"),
        ('{"a": 1,}', "not valid JSON at column"),
        ("{'a': 1}", "double quotes"),
        ("some words", "not valid JSON at column 1"),
        ('["a"]', "found a list"),
        ('{"a": {"b": 1, "b": 2}}', "'b' appears twice"),
        ('{"a": %s}' % ("9" * 5000), "too many digits"),
    ],
)
def test_a_bad_line_is_reported_and_the_rest_is_read(read, line, said):
    first, problem, *rest = read('{"ok": 1}\n' + line + '\n{"ok": 3}\n{"ok": 4}\n')
    assert problem.startswith("a.jsonl:2: ")
    assert said in problem
    assert (first, rest[-1]) == ((1, {"ok": 1}), (4, {"ok": 4}))


def test_a_fault_in_a_pretty_printed_row_is_reported_once_at_its_line(read):
    problem, row = read('{\n "a": 1,\n "b": oops,\n "c": 3\n}\n{\n "a": 2\n}')
    assert problem.startswith("a.jsonl:3: ")
    assert row == (6, {"a": 2})
