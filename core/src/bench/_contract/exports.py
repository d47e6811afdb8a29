"""Writing rows and reports."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, Protocol

from attrs import frozen

if TYPE_CHECKING:
    from bench._results.report import Report


@frozen
class Export:
    """What to write, and where. The core replaces the real file atomically afterwards."""

    stream: BinaryIO
    """Leave it open."""
    name: str
    """The file's name, for its suffix (`.tsv`, `.gz`); empty for standard output."""
    rows: Iterable[Mapping[str, Any]]
    """JSON data, streamed afresh each time that it is iterated. Rows may differ in their keys."""
    report: Report | None = None
    """The runs that the rows belong to; `None` when a source is being converted."""


class Serializer(Protocol):
    """Writes one file format. Subclass it as a frozen attrs class."""

    suffixes: ClassVar[tuple[str, ...]] = ()
    """Lower case, with the dot; `.gz` is not part of one."""
    needs_report: ClassVar[bool] = False

    @abstractmethod
    def write(self, export: Export) -> None: ...
