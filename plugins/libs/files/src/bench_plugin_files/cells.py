"""How a value is kept in a table's cell, so that it reads back unchanged.

A leading apostrophe marks text, as it does in a spreadsheet: `'=A1` and `'{"a": 1}` are those
texts. Text that a cell cannot hold as it is follows the apostrophe as a JSON string: `'"a\\rb"`.
"""

from __future__ import annotations

import json
import re
from typing import Any

from bench import BenchError
from bench_plugin_files.jsontext import Decoder, dumps
from bench_plugin_files.values import as_field, whole_characters

_FORMULA_OPENERS = ("=", "+", "-", "@", "\t")
# In "'==' or 'is'?" the first apostrophe opens a quotation, and marks nothing.
_QUOTATION = re.compile(r"'(?:[^'\n]|(?<=\w)'(?=\w))*+(?<=\S)'")
# Workbooks spell characters as _x000D_, and libraries differ on text that looks like that.
_WORKBOOK_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f]|" + _WORKBOOK_ESCAPE.pattern)


def _json(value: Any) -> str:
    return _WORKBOOK_ESCAPE.sub(r"\\u005f", dumps(value))


class Cells:
    """Reads and writes cells. `untyped` is for formats whose text a spreadsheet may evaluate."""

    def __init__(self, *, untyped: bool) -> None:
        self._openers = _FORMULA_OPENERS if untyped else ()
        self._decoder = Decoder()

    def read(self, cell: str) -> Any:
        """Return a cell's text, or the object or list in it. Raises `BenchError` for bad JSON."""
        if cell.startswith("'"):
            return self._unmarked(cell)
        structure = self._structure(cell)
        return cell if structure is None else structure

    def write(self, value: Any) -> str:
        if value is None or value == "":
            return ""
        if not isinstance(value, str):
            return _json(value)
        value = whole_characters(value)
        if value.isspace() or _UNSTORABLE.search(value):
            return self.quoted(value)
        marked = value.startswith(self._openers) or self._looks_structured(value)
        cell = f"'{value}" if marked else value
        misread = cell.startswith("'") and self._unmarked(cell) != value
        return self.quoted(value) if misread else cell

    @staticmethod
    def quoted(text: str) -> str:
        return "'" + _json(text)

    def _unmarked(self, cell: str) -> str:
        rest = cell[1:]
        if rest.startswith('"') and rest.endswith('"'):
            try:
                return whole_characters(json.loads(rest))
            except ValueError:
                return cell
        if rest.startswith(self._openers):
            return cell if _QUOTATION.match(cell) else rest
        return rest if self._looks_structured(rest) else cell

    def _looks_structured(self, text: str) -> bool:
        try:
            return self._structure(text) is not None
        except BenchError:
            return True

    def _structure(self, cell: str) -> Any:
        text = cell.strip()
        if text[:1] + text[-1:] not in ("{}", "[]"):
            return None
        try:
            value, end = self._decoder.decode(text)
        except ValueError:
            return None
        # "[1, 2]" is as likely the answer to a question as a list of answers.
        is_structure = not value or any(isinstance(item, (str, dict, list)) for item in value)
        return as_field(value) if is_structure and end == len(text) else None
