"""Writing rows as one sheet, in which no text is a formula."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Sequence
from typing import Any

import xlsxwriter  # type: ignore[import-untyped]

from bench import BenchError
from bench.plugin import Export
from bench_plugin_files.cells import Cells
from bench_plugin_files.tables import columns_of, header_cells, row_cells
from bench_plugin_files.values import whole_characters

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 1_048_576, 16_384, 32_767


def _does_not_fit(export: Export, what: str) -> BenchError:
    remedy = "Write CSV, JSONL or Parquet instead, which have room for it."
    return BenchError(f"Excel cannot hold {what}.", where=export.name, remedy=remedy)


def write_workbook(export: Export) -> None:
    columns = columns_of(export.rows)
    if len(columns) > _MAX_COLUMNS:
        raise _does_not_fit(export, f"more than {_MAX_COLUMNS:,} columns")
    cells = Cells(untyped=False)
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with xlsxwriter.Workbook(export.stream, options) as book:
            sheet = _Sheet(book, export, columns)
            sheet.write(0, header_cells(columns, cells), columns)
            for number, row in enumerate(export.rows, 1):
                sheet.write(number, row_cells(row, columns, cells), [row.get(c) for c in columns])


class _Sheet:
    def __init__(self, book: Any, export: Export, columns: Sequence[str]) -> None:
        self.export, self.columns = export, columns
        self.sheet = book.add_worksheet("rows")
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_column(0, max(len(columns) - 1, 0), 24)
        # The prefix keeps text as text when someone edits the cell.
        self.text = book.add_format({"quote_prefix": True})
        self.heading = book.add_format({"quote_prefix": True, "bold": True})

    def write(self, row: int, cells: Sequence[str], values: Sequence[Any]) -> None:
        if row >= _MAX_ROWS:
            raise _does_not_fit(self.export, f"more than {_MAX_ROWS - 1:,} rows")
        for column, (cell, value) in enumerate(zip(cells, values, strict=True)):
            if len(cell) > _MAX_CHARACTERS / 2 and _length(cell) > _MAX_CHARACTERS:
                what = f"the {self.columns[column]!r} of row {row}"
                raise _does_not_fit(self.export, f"{what}: over {_MAX_CHARACTERS:,} characters")
            if isinstance(value, bool):
                self.sheet.write_boolean(row, column, value)
            elif _is_exact_number(value):
                self.sheet.write_number(row, column, value)
            elif cell:
                style = self.text if row else self.heading
                self.sheet.write_string(row, column, _literal(whole_characters(cell)), style)


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def _is_exact_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and abs(value) < 10**15


def _literal(cell: str) -> str:
    # XlsxWriter takes such text for rich-text XML, and writes it unescaped.
    return Cells.quoted(cell) if cell.startswith("<r>") and cell.endswith("</r>") else cell
