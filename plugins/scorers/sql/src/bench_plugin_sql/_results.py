"""Comparing two results as bags of rows, whose columns may be in any order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

from bench_plugin_sql._database import Rows

Column: TypeAlias = tuple[Any, ...]


def difference(expected: Rows, found: Rows, *, ordered: bool) -> str | None:
    """Say how the results differ, if they do. `found` may be cut after one row too many."""
    if len(found) > len(expected):
        return f"it gives more rows than the reference's {len(expected):,}"
    if len(found) < len(expected):
        return f"it gives {len(found):,} of the reference's {len(expected):,} rows"
    wanted, given = _columns(expected), _columns(found)
    if len(wanted) != len(given):
        return f"the number of columns is {len(given)}, and the reference's {len(wanted)}"
    if Counter(wanted) == Counter(given):
        return None
    if not _can_pair(wanted, given):
        return f"its rows differ: it begins {found[0]!r:.200}, the reference {expected[0]!r:.200}"
    return "it gives the right rows in another order" if ordered else None


def _columns(rows: Rows) -> list[Column]:
    return [tuple(map(_without_noise, column)) for column in zip(*rows, strict=True)]


def _without_noise(value: Any) -> Any:
    # The last digits of a sum depend on the order in which the rows were added.
    return float(f"{value:.12g}") if isinstance(value, float) and not value.is_integer() else value


def _can_pair(wanted: Sequence[Column], given: Sequence[Column]) -> bool:
    """Whether some order of the given columns makes the same bag of rows."""
    pending: list[list[Column]] = [[]]
    while pending:
        placed = pending.pop()
        if len(placed) == len(wanted):
            return True
        target = Counter(zip(*wanted[: len(placed) + 1], strict=True))
        pending += (
            [*placed, column]
            for column in Counter(given) - Counter(placed)
            if Counter(zip(*placed, column, strict=True)) == target
        )
    return False
