import gzip
import json
import zipfile

import pytest

from bench import BenchError
from bench.plugin import Problem
from bench_plugin_files import limits

DEEP = "[" * 150 + '"x"' + "]" * 150
ABYSS = "[" * 200_000 + "]" * 200_000


@pytest.fixture
def refusal(read, tmp_path):
    def refused(format_name, content):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with pytest.raises(BenchError) as caught:
            raise BenchError.of(row for row in read(format_name, path) if isinstance(row, Problem))
        return str(caught.value)

    return refused


@pytest.mark.parametrize("value", [DEEP, ABYSS], ids=["deep", "abyss"])
@pytest.mark.parametrize(
    ("format_name", "shape"),
    [
        ("jsonl", '\n{"input": %s}'),
        ("json", '[\n{"input": %s}]'),
        ("json", '{"rows": [\n{"input": %s}]}'),
        ("yaml", "\n- input: %s"),
        ("csv", "input\tanswer\n%s\tx"),
    ],
)
def test_deep_nesting_is_refused_with_its_line(refusal, format_name, shape, value):
    message = refusal(format_name, shape % value)
    assert message.startswith("data:2: ")
    assert "limit of 100 levels" in message


@pytest.mark.parametrize(
    ("format_name", "content"),
    [
        ("jsonl", '\n{"input": "%s"}' % ("x" * 90_000)),
        ("jsonl", '\n{"input": [\n%s"x"]}' % ('"x",\n' * 20_000)),
        ("json", '[\n{"input": "%s"}]' % ("x" * 90_000)),
        ("yaml", "\n- input: |\n" + f"    {'x' * 99}\n" * 900),
        ("csv", 'input,answer\n"' + "x\n" * 45_000),
    ],
    ids=["line", "pretty", "json", "yaml", "csv"],
)
def test_an_outsize_row_is_refused_with_its_line(refusal, monkeypatch, format_name, content):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 80_000)
    assert "data:2: the row is longer than the limit of 80,000" in refusal(format_name, content)


@pytest.mark.parametrize("format_name", ["jsonl", "json", "csv", "parquet"])
def test_a_context_of_two_million_tokens_is_within_the_limits(write, read, format_name):
    rows = [{"input": 'The "grass" is green, again.\n' * 300_000, "expected_output": "green"}]
    assert read(format_name, write(format_name, f".{format_name}", rows)) == rows


@pytest.mark.parametrize("format_name", ["jsonl", "json", "yaml", "csv"])
def test_a_gzip_bomb_is_refused_before_any_row_is_read(refusal, monkeypatch, format_name):
    monkeypatch.setattr(limits, "FREE_UNPACKED_BYTES", 2**20)
    assert "unpacks to more than" in refusal(format_name, gzip.compress(b"\n" * 2**22))


def test_a_workbook_or_parquet_bomb_is_refused(refusal, write, monkeypatch):
    monkeypatch.setattr(limits, "FREE_UNPACKED_BYTES", 2**20)
    book = write("excel", ".xlsx", [{"input": "a"}])
    with zipfile.ZipFile(book, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**23)
    assert "unpacks to more than" in refusal("excel", book.read_bytes())
    parquet = write("parquet", ".parquet", [{"input": "a" * 2**22}])
    assert "unpacks to more than" in refusal("parquet", parquet.read_bytes())


def test_aliases_that_multiply_are_refused(refusal):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "aliases expand to more than" in refusal("yaml", "\n".join(["a0: &a0 x", *levels]))


def test_aliases_cannot_nest_past_the_limit(refusal):
    levels = [f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 200)]
    assert "limit of 100 levels" in refusal("yaml", "\n".join(["a0: &a0 x", *levels]))


@pytest.mark.parametrize("format_name", ["jsonl", "json", "yaml", "csv", "excel", "parquet"])
def test_a_file_cut_short_gives_an_error_that_names_it(refusal, write, format_name):
    suffix = {"excel": ".xlsx", "parquet": ".parquet"}.get(format_name, ".gz")
    rows = [{"input": json.dumps(number)} for number in range(200)]
    assert refusal(format_name, write(format_name, suffix, rows).read_bytes()[:-30]).startswith(
        "data: could not be read"
    )
