"""Choosing a workbook's sheet, and reading it as text."""

from __future__ import annotations

import contextlib
import itertools
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bench import BenchError
from bench.plugin import Problem, Source, SourceFile, did_you_mean
from bench_plugin_excel._display import displayed
from bench_plugin_excel._survey import Survey, check_size, survey
from bench_plugin_files.header import WINDOW, Record, find_header, usual_names
from bench_plugin_files.tables import Table

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


@contextlib.contextmanager
def _explained(file: SourceFile) -> Iterator[None]:
    try:
        yield
    except PasswordError:
        remedy = "Save a copy without the password."
        raise BenchError("is protected by a password.", where=file.name, remedy=remedy) from None
    except (CalamineError, ExpatError, LookupError, ValueError, *_ZIP_ERRORS) as error:
        raise BenchError(
            f"could not be read as a workbook: {error}.",
            where=file.name,
            remedy="Open it in a spreadsheet, and save it again as .xlsx or CSV.",
        ) from error


def read_workbook(file: SourceFile, sheet: str | None, header_row: int | None) -> Source:
    with _explained(file), file.path.open("rb") as stream:
        check_size(file)
        # From a stream, so that the content and not the suffix tells the kind of workbook.
        with CalamineWorkbook.from_filelike(stream) as book:
            name, records, notes = _choose(file, book, sheet)
    table = Table(name=file.name, delimited=False, header_row=header_row)
    return table.source(records, [f"{file.name}: read the sheet {name!r}. {n}" for n in notes])


def _choose(
    file: SourceFile, book: CalamineWorkbook, wanted: str | None
) -> tuple[str, Iterator[Record | Problem], list[str]]:
    sheets = [meta for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        name = _named(file, [meta.name for meta in sheets], wanted)
        return name, _records(file, book, name), []
    filled, tables = {}, []
    for meta in sheets:
        if meta.visible == SheetVisibleEnum.Visible:
            records = _records(file, book, meta.name)
            start = list(itertools.islice(records, WINDOW))
            readable = [record for record in start if not isinstance(record, Problem)]
            if (index := find_header(readable)) is not None:
                filled[meta.name] = itertools.chain(start, records)
                tables.append((meta.name, readable[index][1]))
    if not filled:
        return "", iter(()), []
    # A sheet of notes has one column; any other table may be the benchmark.
    likely = [name for name, header in tables if sum(map(bool, header)) > 1 or usual_names(header)]
    if len(likely) > 1:
        likely = [name for name, header in tables if usual_names(header)]
    if len(filled) > 1 and len(likely) != 1:
        raise BenchError(
            f"has several sheets with data: {', '.join(map(repr, filled))}.",
            where=file.name,
            remedy=f"Choose one, as in --sheet {(likely or list(filled))[0]!r}.",
        )
    name = (likely or list(filled))[0]
    others = ", ".join(repr(other) for other in filled if other != name)
    return name, filled[name], [f"--sheet picks another: {others}."] if others else []


def _named(file: SourceFile, names: list[str], wanted: str) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise BenchError(
        f"has no sheet named {wanted!r}.",
        where=file.name,
        remedy=f"{did_you_mean(wanted, names)}Its sheets: {', '.join(map(repr, names))}.",
    )


def _records(file: SourceFile, book: CalamineWorkbook, name: str) -> Iterator[Record | Problem]:
    found = survey(file, name)
    sheet = book.get_sheet_by_name(name)
    if sheet.start is None:
        return iter(found.faults.values())
    grid = sheet.to_python(skip_empty_area=True)
    top, left = sheet.start
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        # A cell merged down the page, such as a category, belongs to each of its rows.
        if first >= top and first - top < len(grid) and 0 <= column - left < len(grid[0]):
            for row in grid[first - top + 1 : last - top + 1]:
                if any(value != "" for value in row):
                    row[column - left] = grid[first - top][column - left]
    return _as_text(grid, top, left, found)


def _as_text(
    grid: list[list[Any]], top: int, left: int, found: Survey
) -> Iterator[Record | Problem]:
    formats = found.formats
    for row, values in enumerate(grid, top):
        if fault := found.faults.pop(row, None):
            yield fault
        else:
            cells = enumerate(values, left)
            yield row + 1, [displayed(value, formats.get((row, column))) for column, value in cells]
    yield from found.faults.values()
