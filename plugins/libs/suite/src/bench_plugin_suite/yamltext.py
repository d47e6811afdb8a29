"""YAML that people edit by hand, for other plugins: read with its lines, and changed in place."""

from __future__ import annotations

from typing import Any

from bench import BenchError
from bench_plugin_suite._nodes import line_of
from bench_plugin_suite._yaml_editor import edited
from bench_plugin_suite._yaml_reader import YamlReader
from bench_plugin_suite._yaml_writer import block

__all__ = ["block", "edited", "line_of", "read_mapping"]


def read_mapping(text: str, name: str) -> dict[str, Any]:
    """Read one mapping, which may be empty. `bench_plugin_files.values.as_data` makes it plain."""
    reader = YamlReader(text, name)
    parts = [part for part in reader.parts() if part[1] is not None]
    if reader.problems:
        raise BenchError.of(reader.problems)
    for at, (line, value, is_item) in enumerate(parts):
        if at or is_item or not isinstance(value, dict):
            raise BenchError(
                "expected one set of keys and values.",
                where=f"{name}:{line}",
                remedy="Write each as `key: value`, with a space after the colon.",
            )
    return parts[0][1] if parts else {}
