"""What bench generated, kept in the config itself so that a fresh clone can tell it from edits."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Self

from attrs import frozen

RECORD_KEY = "generated"
SHARED = "shared"
"""The record's name for the top level. No data file has it, as it lacks a suffix."""

# A file's kind is its task type, several joined by `+`, or one of these.
SUITE = "suite"
UNSCORED = "unscored"
EXTERNAL = "pre-scored"


def is_one_task_type(kind: str) -> bool:
    return kind not in (SUITE, UNSCORED, EXTERNAL) and "+" not in kind


def digest(key: str, value: Any) -> str:
    # Stripped, because editors and formatters change a block's last line end.
    text = json.dumps([key, value.strip() if isinstance(value, str) else value])
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def digests(values: Mapping[str, Any]) -> set[str]:
    """Each field of the map counts alone, so that editing one leaves the others generated."""
    found = {digest(key, value) for key, value in values.items() if key != "field_map"}
    fields = values.get("field_map", {})
    return found | {digest(f"field_map.{field}", columns) for field, columns in fields.items()}


@frozen
class Stamp:
    """One line of the record: a task type, then the hashes of the values generated for it."""

    kind: str
    digests: frozenset[str]

    @classmethod
    def parse(cls, line: str) -> Self:
        kind, _, rest = line.partition(" ")
        return cls(kind, frozenset(rest.split()))

    def __str__(self) -> str:
        return " ".join([self.kind, *sorted(self.digests)])

    def has(self, key: str, value: Any) -> bool:
        return digest(key, value) in self.digests

    def or_earlier(self, earlier: Stamp | None) -> Stamp:
        """Keep the earlier line if it says all that this does: an edit is no reason to write."""
        covered = earlier and earlier.kind == self.kind and self.digests <= earlier.digests
        return earlier if earlier and covered else self

    def split(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the user's values, and the generated ones."""
        users: dict[str, Any] = {}
        generated: dict[str, Any] = {}
        for key, value in values.items():
            if key == "field_map" and isinstance(value, dict):
                ours = {f: c for f, c in value.items() if self.has(f"field_map.{f}", c)}
                generated[key] = ours
                if theirs := {f: c for f, c in value.items() if f not in ours}:
                    users[key] = theirs
            else:
                (generated if self.has(key, value) else users)[key] = value
        return users, generated
