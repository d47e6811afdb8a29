"""Finding the row that names a table's columns, below any titles and notes."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

Record = tuple[int, Sequence[str]]
"""A line's number, and its cells."""

WINDOW = 60
"""How many rows are looked at."""

_USUAL_WORDS = (
    "id input question prompt query q instruction context text messages expected answer answers "
    "reference label target ideal output category choices"
)
_USUAL = frozenset(_USUAL_WORDS.split())


def _filled(cells: Sequence[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def usual_names(cells: Sequence[str]) -> int:
    """Count the cells that read like the name of a benchmark's column."""
    names = (cell.strip().lower() for cell in cells if len(cell) < 40)
    words = (re.split(r"[ _.-]+", name) for name in names if re.fullmatch(r"[\w .-]+", name))
    return sum(len(parts) <= 2 and not _USUAL.isdisjoint(parts) for parts in words)


def find_header(records: Sequence[Record]) -> int | None:
    """Return the header's index among the first records, or `None` if they are all blank."""
    rows = [(i, filled) for i, (_, cells) in enumerate(records) if (filled := _filled(cells))]
    if not rows:
        return None
    widths = sorted(len(cells) for _, cells in rows)
    is_wide = widths[len(widths) // 2] > 1 or len(rows[-1][1]) > 1
    best, most = None, 0
    for position, (index, cells) in enumerate(rows):
        if (count := usual_names(cells)) > most and _can_be_header(cells, is_wide):
            after_gap = position > 0 and rows[position - 1][0] < index - 1
            if all(_is_title(row, cells, after_gap) for _, row in rows[:position]):
                best, most = index, count
    return _by_shape(records, rows) if best is None else best


def _can_be_header(cells: Sequence[str], is_wide: bool) -> bool:
    # Alone above wider rows, "Question bank" is a title, and "question" a column.
    is_title = is_wide and len(cells) == 1 and " " in cells[0]
    return not is_title and not _is_remark(cells)


def _is_remark(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].endswith(":") and not cells[-1].endswith(":"))


def _is_title(row: Sequence[str], header: Sequence[str], after_gap: bool) -> bool:
    return (
        len(row) < len(header)
        or _is_remark(row)
        or (len(row) == 1 and after_gap)
        or (usual_names(header) > 1 and (after_gap or not usual_names(row)))
    )


def _by_shape(records: Sequence[Record], rows: Sequence[tuple[int, Sequence[str]]]) -> int:
    """Pass over remarks and lone cells, and over a narrower block that a blank row sets apart."""
    rows = list(itertools.dropwhile(lambda row: _is_remark(row[1]), rows)) or rows

    def mostly_wider(position: int, width: int) -> bool:
        wider = [len(cells) > width for _, cells in rows[position:]]
        return wider[0] and sum(wider) > len(wider) / 2

    for position in range(1, len(rows) - 1):
        widest = max(len(cells) for _, cells in rows[:position])
        if rows[position - 1][0] < rows[position][0] - 1 and mostly_wider(position, widest):
            return rows[position][0]
    for position, (index, cells) in enumerate(rows[:-1]):
        # A data frame's index has no name, which leaves one name above two columns.
        if len(records[index][1]) == 2 and not records[index][1][0]:
            return index
        if len(cells) > 1:
            return index if mostly_wider(position, 1) else rows[0][0]
    return rows[0][0]


def looks_like_data(header: Sequence[str], below: Sequence[Record]) -> bool:
    """Say whether the supposed header is rather the first sample of a table that has none."""
    if usual_names(header) > 1:
        return False
    for column, name in enumerate(cell.strip() for cell in header):
        values = [cells[column].strip() for _, cells in below if cells[column:] and cells != header]
        if not name or not values:
            continue
        asks = name.endswith("?") and sum(value.endswith("?") for value in values) > len(values) / 2
        is_number = re.fullmatch(r"-?[\d.,]+", name)
        if (asks or is_number or name in values) and not _USUAL.intersection(
            map(str.lower, header)
        ):
            return True
    return False
