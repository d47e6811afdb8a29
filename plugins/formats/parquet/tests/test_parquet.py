import datetime
import io
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bench import BenchError
from bench.plugin import Export, Row, SourceFile
from bench_plugin_parquet import bench_loaders, bench_serializers


@pytest.fixture
def load(tmp_path):
    def rows(table, **options):
        pq.write_table(table, path := tmp_path / "a.parquet", **options)
        return list(bench_loaders()["parquet"]().load(SourceFile(path, path.name)).rows)

    return rows


@pytest.mark.parametrize(
    ("array", "value"),
    [
        (pa.array([42.0]), 42),
        (pa.array([0.1], pa.float32()), 0.1),
        (pa.array([Decimal("1.10")]), "1.10"),
        (pa.array([Decimal("0.00000010")]), "0.00000010"),
        (pa.array([datetime.date(2024, 1, 5)]), "2024-01-05"),
        (pa.array([datetime.datetime(2024, 1, 5)], pa.timestamp("ns")), "2024-01-05"),
        (pa.array(["é".encode()]), "é"),
        (pa.array(["yes"]).dictionary_encode(), "yes"),
        (pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int64())), {"k": 1}),
        (pa.array([["a", None]], pa.large_list(pa.string())), ["a", None]),
    ],
)
def test_values_become_json_data(load, array, value):
    (row,) = load(pa.table({"a": array}))
    assert repr(row.values["a"]) == repr(value)


def test_an_object_does_not_gain_the_keys_of_other_rows(load):
    rows = [{"call": {"city": "Oslo"}}, {"call": {"days": 2}}]
    assert [row.values for row in load(pa.Table.from_pylist(rows))] == rows


def test_rows_are_numbered_across_groups_and_missing_values_are_absent(load):
    table = pa.table({"a": ["x", "y"], "b": [None, float("nan")], "__index_level_0__": [7, 8]})
    assert load(table, row_group_size=1) == [Row({"a": "x"}, 1), Row({"a": "y"}, 2)]


def test_binary_data_is_reported_by_row_and_column(load):
    (problem,) = load(pa.table({"image": [b"\xff\xd8"]}))
    assert str(problem).startswith("a.parquet:1: column 'image': holds bytes")


def test_two_columns_of_one_name_are_refused(load):
    with pytest.raises(BenchError, match="2 columns are named 'a'"):
        load(pa.table([[1], [2]], names=["a", "a"]))


def test_columns_are_written_with_the_types_that_other_tools_expect():
    rows = [{"a": "x", "b": 1, "c": 1, "d": True, "e": ["x"], "f": "x"}, {"c": 0.5, "f": ["x"]}]
    stream = io.BytesIO()
    bench_serializers()["parquet"]().write(Export(stream, "a.parquet", rows))
    types = [pa.string(), pa.int64(), pa.float64(), pa.bool_(), pa.list_(pa.string()), pa.json_()]
    assert pq.read_schema(stream).types == types
