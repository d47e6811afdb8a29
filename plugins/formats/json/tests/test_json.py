import json

import pytest

from bench import BenchError
from bench.plugin import Row, SourceFile
from bench_plugin_json import bench_loaders

ROWS = [{"question": "a?", "answer": "x"}, {"question": "b?", "answer": "y"}]


@pytest.fixture
def load(tmp_path):
    def rows(content, **options):
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        (path := tmp_path / "a.json").write_text(text, encoding="utf-8")
        return list(bench_loaders()["json"](**options).load(SourceFile(path, path.name)).rows)

    return rows


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        {"version": 2, "examples": ROWS, "tags": ["a"]},
        {"name": "n", "test_cases": ROWS},
        {"result": {"items": ROWS}},
        {"question": ["a?", "b?"], "answer": ["x", "y"]},
        {"question": {"0": "a?", "1": "b?"}, "answer": {"0": "x", "1": "y"}},
        {"columns": ["question", "answer"], "index": [0, 1], "data": [["a?", "x"], ["b?", "y"]]},
        "\n".join(map(json.dumps, ROWS)),
    ],
    ids=["list", "wrapped", "cases", "nested", "columns", "pandas", "split", "lines"],
)
def test_rows_are_found_in_the_usual_arrangements(load, content):
    assert [row.values for row in load(content)] == ROWS


def test_keys_of_an_object_of_rows_become_ids(load):
    assert [row.values["id"] for row in load({"q1": ROWS[0], "q2": ROWS[1]})] == ["q1", "q2"]


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [{"role": "user", "content": "hi"}]},
        {"prompt": "Add two numbers.", "test_cases": [{"in": 1, "out": 2}]},
    ],
)
def test_a_lone_row_that_holds_a_list_is_not_taken_for_a_wrapper(load, row):
    assert [found.values for found in load(row)] == [row]


def test_of_several_lists_the_user_picks_one(load):
    splits = {"train": ROWS[:1], "test": ROWS[1:]}
    with pytest.raises(BenchError, match=r"(?s)train, test.*key=train"):
        load(splits)
    assert [row.values for row in load(splits, key="test")] == ROWS[1:]
    with pytest.raises(BenchError, match="Did you mean 'test'"):
        load(splits, key="tests")


@pytest.mark.parametrize("wrap", [False, True])
def test_lines_stay_true_through_a_long_file(load, wrap):
    rows = [{"n": n, "x": n / 8, "text": 'é"\\' * (n % 90)} for n in range(4000)]
    found = load({"rows": rows} if wrap else rows)
    assert [row.values for row in found] == rows
    assert [row.line for row in found] == [2 + wrap + 5 * n for n in range(4000)]


def test_a_bad_item_is_reported_and_the_rest_is_read(load):
    twice, text, row = load('[\n{"a": 1, "a": 2},\n"words",\n{"a": 1.10}\n]')
    assert (twice.where, text.where) == ("a.json:2", "a.json:3")
    assert row == Row({"a": "1.10"}, 4)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[\n{"a": 1}\n{"a": 2}]', "a.json:3: not valid JSON at column 1: expecting ','"),
        ('[\n{"a": 1},\n]', "a.json:3: not valid JSON at column 1"),
        ('[\n{"a": 1},\n{"a": 2}', "a.json:3: not valid JSON: it ends too soon"),
        ('{"rows": [{"a": 1}],\n"rows": []}', "a.json:2: the key 'rows' appears twice"),
        ('[{"a": 1}]\nmore', "a.json:2: not valid JSON at column 1: more follows"),
        ("[" + '{"a": 1},' * 40_000 + "oops]", "a.json:1: not valid JSON at column 360002"),
    ],
    ids=["comma", "trailing", "cut", "twice", "more", "far"],
)
def test_broken_json_is_refused_at_its_place(load, text, said):
    with pytest.raises(BenchError, match=said):
        load(text)
