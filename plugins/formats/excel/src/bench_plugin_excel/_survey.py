"""What calamine does not tell of an .xlsx sheet: its extent, number formats and broken cells.

It reads an error, or a formula that was never calculated, as an empty cell, and it allocates the
whole rectangle that holds a sheet's values.
"""

from __future__ import annotations

import functools
import zipfile
from collections.abc import Callable
from xml.parsers import expat

from attrs import Factory, define

from bench import BenchError
from bench.plugin import Problem, SourceFile
from bench_plugin_excel._display import PLAIN_FORMAT
from bench_plugin_files.limits import check_unpacked

MAX_CELLS = 50_000_000
_BUILT_IN_FORMATS = {"2": "0.00", "9": "0%", "10": "0.00%"}

Attributes = dict[str, str]


@define
class Survey:
    formats: dict[tuple[int, int], str] = Factory(dict)
    """By row and column, from 0."""
    faults: dict[int, Problem] = Factory(dict)
    """By row."""


def check_size(file: SourceFile) -> None:
    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacked(unpacked, packed=file.path.stat().st_size, where=file.name)


def survey(file: SourceFile, sheet: str) -> Survey:
    """Look through a sheet. Other kinds of workbook give an empty survey."""
    if not zipfile.is_zipfile(file.path):
        return Survey()
    with zipfile.ZipFile(file.path) as archive:
        part = _sheet_part(archive, sheet)
        scanner = _Scanner(file.name, _number_formats(archive))
        if part:
            _parse(archive, part, scanner.start, scanner.end, scanner.text)
    return scanner.found


def _parse(
    archive: zipfile.ZipFile,
    part: str,
    start: Callable[[str, Attributes], None],
    end: Callable[[str], None] | None = None,
    text: Callable[[str], None] | None = None,
) -> None:
    def refuse(*_: object) -> None:
        raise ValueError("it declares XML entities")

    if part in archive.namelist():
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.EntityDeclHandler = text, refuse
        parser.buffer_text = True
        with archive.open(part) as stream:
            parser.ParseFile(stream)


@functools.lru_cache(maxsize=256)
def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


def _elements(archive: zipfile.ZipFile, part: str) -> list[tuple[str, Attributes]]:
    found: list[tuple[str, Attributes]] = []
    _parse(archive, part, lambda tag, attributes: found.append((_local(tag), attributes)))
    return found


def _sheet_part(archive: zipfile.ZipFile, sheet: str) -> str | None:
    links = {
        a.get("Id"): a.get("Target") for _, a in _elements(archive, "xl/_rels/workbook.xml.rels")
    }
    for tag, attributes in _elements(archive, "xl/workbook.xml"):
        if tag == "sheet" and attributes.get("name") == sheet:
            link = {_local(key): value for key, value in attributes.items()}.get("id")
            target = links.get(link) or ""
            return target[1:] if target.startswith("/") else f"xl/{target}"
    return None


def _number_formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return the plain number formats, by the index of the style that uses them."""
    codes, in_cell_styles = dict(_BUILT_IN_FORMATS), False
    styles: list[str] = []
    for tag, attributes in _elements(archive, "xl/styles.xml"):
        if tag == "numFmt" and not styles:
            codes[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
        elif tag in ("cellXfs", "cellStyleXfs"):
            in_cell_styles = tag == "cellXfs"
        elif tag == "xf" and in_cell_styles:
            styles.append(codes.get(attributes.get("numFmtId", ""), ""))
    return {str(index): code for index, code in enumerate(styles) if PLAIN_FORMAT.fullmatch(code)}


@functools.lru_cache(maxsize=2**14)
def _column(letters: str) -> int:
    return functools.reduce(lambda number, c: number * 26 + ord(c) - 64, letters.upper(), 0) - 1


class _Scanner:
    def __init__(self, name: str, formats: dict[str, str]) -> None:
        self.name, self.formats = name, formats
        self.found = Survey()
        self.row = self.column = self.last_row = self.last_column = -1
        self.cell: Attributes = {}
        self.has_formula = self.has_value = self.in_value = False
        self.value = ""

    def start(self, tag: str, attributes: Attributes) -> None:
        tag = _local(tag)
        if tag == "c":
            self.cell, self.value = attributes, ""
            self.has_formula = self.has_value = False
            place = attributes.get("r", "")
            letters = place.rstrip("0123456789")
            self.column = _column(letters) if letters else self.column + 1
            self.row = int(place[len(letters) :]) - 1 if letters else self.row
        elif tag in ("v", "is"):
            self.has_value = self.in_value = True
        elif tag == "f":
            self.has_formula = True
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1

    def text(self, text: str) -> None:
        if self.in_value:
            self.value = text

    def end(self, tag: str) -> None:
        self.in_value = False
        if _local(tag) != "c" or not (self.has_value or self.has_formula):
            return
        where = f"{self.name}:{self.row + 1}"
        cell = self.cell.get("r", "on this row")
        self.last_row = max(self.last_row, self.row)
        self.last_column = max(self.last_column, self.column)
        if (self.last_row + 1) * (self.last_column + 1) > MAX_CELLS:
            raise BenchError(
                f"the cell {cell} takes the sheet over the limit of {MAX_CELLS:,} cells.",
                where=where,
                remedy="Delete stray cells far from the table, or save the sheet as CSV.",
            )
        if self.cell.get("t") == "e":
            message = f"the cell {cell} holds the error {self.value}."
            remedy = "Mend its formula or, if it is text, type it again after an apostrophe."
            self.found.faults[self.row] = Problem(message, where, remedy)
        elif self.has_formula and not self.value and self.cell.get("t") != "str":
            message = f"the cell {cell} holds a formula that was never calculated."
            remedy = "Open the workbook in a spreadsheet and save it, or store the cell as text."
            self.found.faults[self.row] = Problem(message, where, remedy)
        elif code := self.formats.get(self.cell.get("s", "")):
            self.found.formats[self.row, self.column] = code
