"""What the JSON and YAML readers hand on: plain data whose objects know their lines."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


class Node(dict[str, Any]):
    def __init__(self, line: int, values: Mapping[str, Any] | None = None) -> None:
        super().__init__(values or {})
        self.line = line
        self.key_lines: dict[str, int] = {}


def line_of(value: Any, key: str = "", *, default: int = 0) -> int:
    return value.key_lines.get(key, value.line) if isinstance(value, Node) else default
