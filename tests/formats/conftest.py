"""Reading and writing rows through each format's own hooks."""

import importlib

import pytest

from bench.plugin import Export, Row, SourceFile


def _component(hook, name):
    return getattr(importlib.import_module(f"bench_plugin_{name}"), hook)()[name]()


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")

    def write_rows(format_name, suffix, rows):
        path = folder / f"rows{suffix}"
        with path.open("wb") as stream:
            _component("bench_serializers", format_name).write(Export(stream, path.name, rows))
        return path

    return write_rows


@pytest.fixture(scope="session")
def read():
    """Returns each row's values, and each problem as it is."""

    def read_rows(format_name, path):
        source = _component("bench_loaders", format_name).load(SourceFile(path, path.name))
        return [row.values if isinstance(row, Row) else row for row in source.rows]

    return read_rows


@pytest.fixture(
    params=[
        ("jsonl", ".jsonl"),
        ("jsonl", ".jsonl.gz"),
        ("json", ".json"),
        ("json", ".json.gz"),
        ("yaml", ".yaml"),
        ("yaml", ".yml.gz"),
        ("csv", ".csv"),
        ("csv", ".tsv"),
        ("csv", ".tsv.gz"),
        ("excel", ".xlsx"),
        ("parquet", ".parquet"),
    ],
    ids=lambda pair: pair[1],
    scope="session",
)
def each_format(request):
    """A format's name, and a suffix that it writes."""
    return request.param
