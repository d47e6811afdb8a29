import datetime
import io

import openpyxl
import pytest

from bench import BenchError
from bench.plugin import Export, Row, SourceFile
from bench_plugin_excel import bench_loaders, bench_serializers

TABLE = [["question", "answer"], ["Why?", "so"]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def load(tmp_path):
    def source(book, **options):
        book.save(path := tmp_path / "a.xlsx")
        return bench_loaders()["excel"](**options).load(SourceFile(path, path.name))

    return source


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (42, "General", "42"),
        (42.0, "General", "42"),
        (0.1 + 0.2, "General", "0.3"),
        (-0.00001, "General", "-0.00001"),
        (7, "000", "007"),
        (1.1, "0.00", "1.10"),
        (3.14159, "0.00", "3.14159"),
        (0.5, "0%", "50%"),
        (1, "0%", "100%"),
        (0.075, "0.00%", "7.50%"),
        (1234.5, "#,##0.00", "1234.5"),
        ("007", "@", "007"),
        (True, "General", "TRUE"),
        (datetime.datetime(2024, 1, 5), "dd/mm/yyyy", "2024-01-05"),
        (datetime.datetime(2024, 1, 5, 9, 30), "yyyy-mm-dd hh:mm", "2024-01-05 09:30:00"),
        (datetime.time(9, 30), "h:mm", "09:30"),
        (datetime.time(9, 30, 5), "h:mm:ss", "09:30:05"),
    ],
)
def test_a_cell_is_the_text_that_was_typed(load, value, number_format, text):
    book = workbook(Data=[TABLE[0], ["Why?", value]])
    book["Data"]["B2"].number_format = number_format
    assert [row.values["answer"] for row in load(book).rows] == [text]


def test_a_table_below_a_title_and_away_from_the_corner_has_true_lines(load):
    book = workbook(Data=[[], [None, "Quiz"], [], *([None, *row] for row in TABLE)])
    book["Data"].merge_cells("B2:C2")
    assert list(load(book).rows) == [Row({"question": "Why?", "answer": "so"}, 5)]


def test_a_cell_merged_down_the_page_belongs_to_each_row(load):
    book = workbook(Data=[["category", "input"], ["maths", "a"], [None, "b"], [None, "c"]])
    book["Data"].merge_cells("A2:A3")
    assert [row.values.get("category") for row in load(book).rows] == ["maths", "maths", None]


def test_errors_and_uncalculated_formulas_are_not_read_as_blanks(load):
    error, formula, row = load(
        workbook(Data=[TABLE[0], ["a", "#N/A"], ["b", "=1+1"], TABLE[1]])
    ).rows
    assert str(error).startswith("a.xlsx:2: the cell B2 holds the error #N/A")
    assert str(formula).startswith("a.xlsx:3: the cell B3 holds a formula")
    assert row.line == 4


def test_the_one_sheet_that_holds_a_benchmark_is_picked_and_named(load):
    book = workbook(
        Empty=[], Notes=[["Read me"], ["Fill in the next sheet"]], Data=TABLE, Old=TABLE
    )
    book["Old"].sheet_state = "hidden"
    source = load(book)
    assert len(list(source.rows)) == 1
    assert source.notes == ("a.xlsx: read the sheet 'Data'. --sheet picks another: 'Notes'.",)


def test_of_several_likely_sheets_the_user_picks_one(load):
    book = workbook(Train=TABLE, Test=[*TABLE, ["How?", "thus"]])
    with pytest.raises(BenchError, match=r"(?s)'Train', 'Test'.*--sheet"):
        load(book)
    assert [len(list(load(book, sheet=name).rows)) for name in ("test", "1")] == [2, 1]
    with pytest.raises(BenchError, match="Did you mean 'Test'"):
        load(book, sheet="Tests")


def test_a_stray_cell_in_the_far_corner_is_refused_before_memory_is_spent(load):
    book = workbook(Data=TABLE)
    book["Data"]["XFD1048576"] = "x"
    with pytest.raises(BenchError, match="the cell XFD1048576"):
        load(book)


def test_damage_inside_the_archive_is_an_error_that_names_the_file(tmp_path):
    workbook(Data=TABLE).save(path := tmp_path / "a.xlsx")
    content = bytearray(path.read_bytes())
    start = content.index(b"sheet1.xml") + 10
    content[start : start + 20] = b"\xff" * 20
    path.write_bytes(content)
    with pytest.raises(BenchError, match=r"a\.xlsx: could not be read as a workbook"):
        list(bench_loaders()["excel"]().load(SourceFile(path, path.name)).rows)


def written(rows):
    stream = io.BytesIO()
    bench_serializers()["excel"]().write(Export(stream, "a.xlsx", rows))
    return openpyxl.load_workbook(stream).active


def test_written_text_is_text_and_numbers_are_numbers():
    row = {"a": "=1+1", "b": "-5", "c": "@x", "d": "https://example.org", "e": 0.5, "f": 10**18}
    assert [(cell.value, cell.data_type) for cell in written([row])[2]] == [
        *((row[key], "s") for key in "abcd"),
        (0.5, "n"),
        (str(10**18), "s"),
    ]


def test_text_too_long_for_a_cell_is_refused_and_not_cut():
    with pytest.raises(BenchError, match="the 'input' of row 2: over 32,767 characters"):
        written([{"input": "a"}, {"input": "a" * 32_768}])
