"""Finding and reading a data set's files, in a mirror."""

import gzip
import json

import pytest

from bench import BenchError
from bench_plugin_hub.repository import open_repository
from bench_plugin_hub.testing import write_file, write_split

ID = "aviary/birds"


def card(*configs):
    return f"---\n{json.dumps({'configs': configs})}\n---\n# Birds\n"


def rows(*arguments, **keywords):
    return list(open_repository(ID).rows(*arguments, **keywords))


@pytest.mark.parametrize(
    "layout",
    [
        {"test.jsonl": 1, "train.jsonl": 2},
        {"birds_test.parquet": 1, "birds_train.parquet": 2},
        {"data/test-00000-of-00001.parquet": 1, "data/train-00000-of-00001.parquet": 2},
        {"birds/test/0000.parquet": 1, "birds/train/0000.parquet": 2},
        {"test.json": 1, "train.json": 2, "dataset_infos.json": 3, ".cache/test.json": 4},
    ],
)
def test_without_a_card_splits_are_told_by_their_names(empty_mirror, layout):
    for file, number in layout.items():
        write_file(empty_mirror, ID, file, [{"n": number}])
    assert rows("test") == [{"n": 1}]


def test_a_conversion_keeps_each_config_in_its_folder(empty_mirror):
    write_file(empty_mirror, ID, "owls/train/0000.parquet", [{"n": 1}])
    write_file(empty_mirror, ID, "gulls/train/0000.parquet", [{"n": 2}])
    assert rows("train", "gulls") == [{"n": 2}]
    with pytest.raises(BenchError, match="no config 'terns'"):
        rows("train", "terns")


def test_the_card_decides_which_files_are_a_split(empty_mirror):
    for number, file in enumerate(["a/x-1.jsonl", "a/x-0.jsonl", "a/x-old/2.jsonl", "b/c/d.jsonl"]):
        write_file(empty_mirror, ID, file, [{"n": number}])
    plain = {"config_name": "plain", "data_files": "b/**/*.jsonl"}
    files = [{"split": "test", "path": ["a/x-*"]}]
    write_file(
        empty_mirror,
        ID,
        "README.md",
        card(plain, {"config_name": "x", "default": True, "data_files": files}),
    )
    assert rows("test") == [{"n": 1}, {"n": 0}]
    assert rows("train", "plain") == [{"n": 3}]
    with pytest.raises(BenchError, match=r"no config 'y' \(it has: plain, x\)"):
        rows("test", "y")
    with pytest.raises(BenchError, match=r"split 'dev' \(it has: test\)"):
        rows("dev")


def test_a_split_that_lacks_a_shard_is_refused(empty_mirror):
    write_file(empty_mirror, ID, "data/test-00000-of-00002.parquet", [{"n": 1}])
    with pytest.raises(BenchError, match=r"(?s)only 1 of the 2 files.*hf download aviary/birds"):
        rows("test")


@pytest.mark.parametrize(
    "encode",
    [
        lambda data: json.dumps(data, indent=1).encode(),
        lambda data: b"\xef\xbb\xbf" + "\r\n\r\n".join(map(json.dumps, data)).encode(),
        lambda data: "\n".join(json.dumps(row, ensure_ascii=False) for row in data).encode(),
    ],
)
def test_json_comes_back_unaltered_however_long_its_rows(empty_mirror, encode):
    data = [
        {"x": 8.854e-12, "y": [0.3, 10**30], "text": "]\u2028[é" * size} for size in (1, 10**6, 2)
    ]
    write_file(empty_mirror, ID, "README.md", "")
    (empty_mirror / ID / "rows.json").write_bytes(encode(data))
    (empty_mirror / ID / "rows.json.gz").write_bytes(gzip.compress(encode(data), 1))
    repository = open_repository(ID)
    assert list(repository.records("rows.json")) == data == list(repository.records("rows.json.gz"))


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("rows.json", '[{"n": 1},'),
        ("rows.json", '{"n": 1}\n{"n"'),
        ("rows.json", "[1, 2]"),
        ("rows.csv", "a,b\n1,2\n3\n"),
        ("rows.csv", 'a,b\n1,"cut'),
        ("rows.parquet", "version https://git-lfs.github.com/spec/v1"),
    ],
)
def test_a_damaged_file_is_an_error_and_not_a_shorter_benchmark(empty_mirror, file, content):
    write_file(empty_mirror, ID, file, content)
    with pytest.raises(BenchError, match=rf"(?s){ID}/{file}: it cannot be read.*fetch it again"):
        list(open_repository(ID).records(file))


def test_csv_cells_stay_text(empty_mirror):
    write_file(empty_mirror, ID, "test.csv", 'a,b\r\nNA,"007,\n1"\r\n')
    assert rows("test") == [{"a": "NA", "b": "007,\n1"}]


def test_zips_and_lines_are_read_in_place(empty_mirror):
    write_file(empty_mirror, ID, "all.zip", [{"n": 1}], member="data/owls.jsonl")
    write_file(empty_mirror, ID, "test.src", "one\u2028still one\r\n\nthree\n")
    repository = open_repository(ID)
    assert list(repository.records("all.zip", "data/owls.jsonl")) == [{"n": 1}]
    assert list(repository.lines("test.src")) == ["one\u2028still one", "", "three"]
    with pytest.raises(BenchError, match=r"all\.zip holds no data/gulls\.jsonl"):
        list(repository.records("all.zip", "data/gulls.jsonl"))
    with pytest.raises(BenchError, match="has no file other"):
        repository.path("other")


def test_only_the_columns_asked_for_are_read(empty_mirror):
    write_split(
        empty_mirror, ID, "test", [{"book": {"title": "Owls", "text": "..."}, "n": 1, "x": 2}]
    )
    assert rows("test", columns=["book.title", "n"]) == [{"book": {"title": "Owls"}, "n": 1}]


@pytest.mark.parametrize("column", ["author", "book.author"])
def test_changed_columns_are_named(empty_mirror, column):
    write_split(empty_mirror, ID, "test", [{"book": {"title": "Owls"}, "n": 1}])
    with pytest.raises(BenchError, match=f"'{column}' not found among 'book', 'n'"):
        rows("test", columns=["n", column])


def test_a_set_that_the_mirror_lacks_comes_with_the_command_that_fetches_it(empty_mirror):
    with pytest.raises(BenchError, match=f"hf download {ID} --repo-type dataset --revision v1"):
        open_repository(ID, "v1")


@pytest.mark.parametrize("id", ["birds", "../birds", "aviary/..", "/etc/birds", "a/b/c", ""])
def test_an_id_is_an_owner_and_a_name(empty_mirror, id):
    with pytest.raises(BenchError, match="owner/name"):
        open_repository(id)
