"""Reading settings from a file, for `--config`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Protocol


class ConfigReader(Protocol):
    suffixes: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def read(self, path: Path, warn: Callable[[str], None]) -> Mapping[str, Any]:
        """Return the file's settings, under the names that `bench.run` takes."""
