"""Formats as users meet them: detected, mapped and converted."""

import json
import subprocess
import sys

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bench
from bench.testing import cli

ROWS = [
    {"id": "007", "input": 'Say "1.10", twice;\nplease.', "expected_output": "1.10"},
    {"id": "b", "input": "=2+2 in Zürich?", "expected_output": ["4", "four"], "category": "no"},
    {"id": "c", "input": [{"role": "user", "content": "Hi"}], "expected_output": "null"},
]


def samples(path, **options):
    return [attrs.evolve(sample, line=0) for sample in bench.load_samples(path, **options)]


@pytest.mark.parametrize("suffix", ["", ".txt", ".jsonl", ".json", ".yaml", ".csv", ".xlsx", ".pq"])
def test_the_content_decides_the_format_whatever_the_suffix(each_format, write, tmp_path, suffix):
    path = tmp_path / f"data{suffix}"
    path.write_bytes(write(*each_format, ROWS).read_bytes())
    found = [(s.id, s.input, s.expected_output) for s in samples(path)]
    assert found == [(row["id"], row["input"], row["expected_output"]) for row in ROWS]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"input": "Why?", "examples": [{"a": 1}]}\n'),
        ("a.jsonl", '{\n "name": "s",\n "test_cases": [{"id": "a", "prompt": "Why?"}]\n}'),
        ("a.jsonl", '```json\n{"input": "Why?"}\n```\n'),
        ("a.txt", "# Checks\nname: s\ntest_cases:\n- id: a\n  prompt: Why?\n"),
        ("a.txt", "Source: tickets\n\nquestion;answer\nWhy?;a, b\n"),
        ("a.txt", "prompt\nWhy?\n"),
        ("a.yaml", "[{input: 'Why?'}]  # flow style\n"),
        ("a.xls", "question\tanswer\nWhy?\tso\n"),
    ],
)
def test_files_that_could_be_taken_for_another_format(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert [sample.input for sample in samples(tmp_path / name)] == ["Why?"]


def test_a_broken_first_line_is_reported_as_json(tmp_path):
    (path := tmp_path / "a.jsonl").write_text("input,answer\n" + '{"input": "a", "b": "c"}\n' * 3)
    with pytest.raises(bench.BenchError, match=r"a\.jsonl:1: not valid JSON"):
        samples(path)


@pytest.mark.parametrize(("name", "suffix"), [("csv", ".tsv.gz"), ("excel", ".xlsx")])
def test_standard_input_is_a_source(write, name, suffix):
    command = [sys.executable, "-m", "bench", "convert", "-", "-"]
    printed = subprocess.check_output(command, input=write(name, suffix, ROWS).read_bytes())
    assert [json.loads(line)["id"] for line in printed.splitlines()] == ["007", "b", "c"]


words = st.sampled_from(["007", "1.10", "no", "null", "-5", "=a", '{"a": 1}', '["a"]', "é,\n\"'"])
calls = st.fixed_dictionaries(
    {"name": words, "parameters": st.dictionaries(words, st.floats(0, 9))}
)
rows = st.fixed_dictionaries(
    {
        "input": words | words.map(lambda text: [{"role": "user", "content": text}]),
        "expected_output": words | st.lists(words, max_size=2) | calls,
        "task_type": st.just("contains"),
    },
    optional={
        "category": words,
        "choices": st.lists(words, min_size=2, max_size=3),
        # Excel keeps 15 digits of a number.
        "external_quality_score": st.floats(0, 1).map(lambda score: round(score, 15)),
        "config": st.just({"temperature": 0.5, "stop": ["\n"]}),
        "references": st.lists(words, min_size=1, max_size=2),
    },
)


@settings(max_examples=10)
@given(rows=st.lists(rows, min_size=1, max_size=5))
def test_converting_keeps_the_samples(each_format, write, rows):
    original = write("jsonl", ".original.jsonl", rows)
    converted = original.with_name(f"converted{each_format[1]}")
    result = cli("convert", original, converted)
    assert result.exit_code == 0, result.stderr
    assert samples(converted) == samples(original)


def test_a_conversion_that_fails_leaves_the_old_file(write, tmp_path):
    (target := tmp_path / "a.xlsx").write_text("before")
    result = cli("convert", write("jsonl", ".jsonl", [{"input": "a" * 40_000}]), target)
    assert (result.exit_code, target.read_text()) == (2, "before")
    assert "Excel cannot hold" in result.stderr
