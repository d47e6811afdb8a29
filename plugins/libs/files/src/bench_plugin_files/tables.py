"""Rows from a grid of text, and a grid's columns from rows."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from attrs import frozen

from bench import BenchError
from bench.plugin import Problem, Row, Source
from bench_plugin_files.cells import Cells
from bench_plugin_files.header import WINDOW, Record, find_header, looks_like_data

_MAY_DECODE = frozenset("{['")


@frozen(kw_only=True)
class Table:
    """Turns a file's records into rows under the names in its header."""

    name: str
    delimited: bool
    """Whether cells are split from a line of text, where a stray delimiter shifts them."""
    header_row: int | None = None
    """The header's line, if the user gave it; 0 when there is none."""

    def source(self, records: Iterable[Record | Problem], notes: Sequence[str] = ()) -> Source:
        rest = iter(records)
        start: list[Record | Problem] = []
        filled = 0
        for record in rest:
            blank = not isinstance(record, Problem) and not any(record[1])
            # One blank row stands for a gap of any height.
            if not blank or filled == len(start) or _is_filled(start[-1]):
                start.append(record)
                filled += not blank
            if filled >= WINDOW + (self.header_row or 0):
                break
        readable = [record for record in start if not isinstance(record, Problem)]
        line, header = self._header(readable)
        if self.header_row is None and any(n < line and any(cells) for n, cells in readable):
            notes = (
                *notes,
                f"{self.name}: the column names are on line {line}; what is above was left out. "
                "If that is wrong, give their line with --source-option header_row=N.",
            )
        notes = (*notes, *self._python_lists(header, readable))
        body = (r for r in start if isinstance(r, Problem) or r[0] > line)
        rows = self._rows(header, self._names(line, header), itertools.chain(body, rest))
        return Source(rows, notes=tuple(notes))

    def _header(self, records: Sequence[Record]) -> Record:
        if self.header_row == 0:
            width = max((len(cells) for _, cells in records), default=0)
            return 0, [f"column_{number + 1}" for number in range(width)]
        if self.header_row is not None:
            for line, cells in records:
                if line == self.header_row and any(cells):
                    return line, cells
            raise BenchError(
                "there are no column names on this line.",
                where=f"{self.name}:{self.header_row}",
                remedy="Correct header_row, which counts from 1, or leave it out.",
            )
        index = find_header(records)
        if index is None:
            return 0, []
        line, cells = records[index]
        if looks_like_data(cells, records[index + 1 :]):
            raise BenchError(
                "this looks like a sample, not like the columns' names.",
                where=f"{self.name}:{line}",
                remedy="Add a header such as input,expected_output, or pass --source-option "
                "header_row=0 to name the columns column_1, column_2... If these are the names, "
                f"pass --source-option header_row={line}.",
            )
        return line, cells

    def _python_lists(self, header: Sequence[str], records: Sequence[Record]) -> Iterator[str]:
        """Warn of how pandas saves a list, which may as well be the answer to a coding question."""
        lines: dict[str, int] = {}
        for line, cells in records:
            for name, cell in zip(header, cells, strict=False):
                if cell.startswith(("['", "[{'", "{'")) and cell.endswith(("]", "}")):
                    lines.setdefault(name, line)
        for name, line in lines.items():
            yield (
                f"{self.name}:{line}: the column {name!r} is in Python's notation, and was read as "
                'text. If it holds lists or objects, write them as JSON: ["a", "b"].'
            )

    def _names(self, line: int, header: Sequence[str]) -> list[str]:
        cells = Cells(untyped=self.delimited)
        names = [_tidy(cell) for cell in header]
        names = [cells.read(name) if name.startswith("'") else name for name in names]
        for name, count in Counter(names).items():
            if name and count > 1:
                raise BenchError(
                    f"{count} columns are named {name!r}.",
                    where=f"{self.name}:{line}",
                    remedy="Give each column a name of its own, or remove the ones not wanted.",
                )
        return names

    def _rows(
        self, header: Sequence[str], names: list[str], records: Iterable[Record | Problem]
    ) -> Iterator[Row | Problem]:
        read = Cells(untyped=self.delimited).read
        width = len(names)
        keys = [name or _unnamed(column, names) for column, name in enumerate(names)]
        for record in records:
            if isinstance(record, Problem):
                yield record
                continue
            line, cells = record
            # Exports that were joined repeat their header.
            if width > 1 and cells == header:
                continue
            if len(cells) > width and (problem := self._overflow(line, cells, names)):
                yield problem
                continue
            values: dict[str, Any] = {}
            texts = {}
            try:
                for key, cell in zip(keys, cells, strict=False):
                    if not (first := cell.lstrip()[:1]):
                        texts[key] = ""
                        continue
                    values[key] = value = read(cell) if first in _MAY_DECODE else cell
                    if type(value) is not str:
                        texts[key] = cell
            except BenchError as error:
                yield error.problems[0].at(f"{self.name}:{line}", f"column {key!r}: ")
            else:
                if values:
                    yield Row(values, line, texts)

    def _overflow(self, line: int, cells: Sequence[str], names: list[str]) -> Problem | None:
        """Empty cells past the header are harmless, unless a comma in a sentence put them there."""
        named = max((column + 1 for column, name in enumerate(names) if name), default=0)
        shifted = any(cell.startswith(" ") and cell.strip() for cell in cells[1:])
        if not shifted and not "".join(cells[named:]).strip():
            return None
        return Problem(
            f"the row has {len(cells)} cells, and the header has {len(names)}.",
            f"{self.name}:{line}",
            "Put double quotes round any cell that holds the delimiter, or name the extra column.",
        )


def _tidy(name: str) -> str:
    return name.strip().strip("\ufeff\u200b")


def _is_filled(record: Record | Problem) -> bool:
    return isinstance(record, Problem) or any(record[1])


def _unnamed(column: int, taken: Sequence[str]) -> str:
    name = f"column_{column + 1}"
    while name in taken:
        name += "_"
    return name


def columns_of(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """Return every key of the rows, in order of first appearance."""
    columns: dict[str, Any] = {}
    for row in rows:
        columns.update(row)
    return list(columns)


def header_cells(columns: Sequence[str], cells: Cells) -> list[str]:
    return [cells.write(name) if name == _tidy(name) else cells.quoted(name) for name in columns]


def row_cells(row: Mapping[str, Any], columns: Sequence[str], cells: Cells) -> list[str]:
    values = [row.get(column) for column in columns]
    written = [cells.write(value) for value in values]
    if values == columns:
        # Otherwise it would be read as a repeated header.
        written[0] = cells.quoted(columns[0])
    return written
