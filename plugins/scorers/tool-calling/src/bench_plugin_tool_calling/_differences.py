"""JSON equivalence, and where it fails."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bench.plugin import ToolCall, as_text
from bench_plugin_text import excerpt


def calls_difference(expected: Sequence[ToolCall], given: Sequence[ToolCall]) -> str | None:
    """Describe how the calls differ, or return `None` if they are the same in some order."""
    if len(given) != len(expected):
        names = excerpt(", ".join(call.name for call in given))
        return (
            f"expected {len(expected)} call{'s' * (len(expected) != 1)}, got {len(given)}: {names}"
        )
    spare, missing = list(given), []
    for wanted in expected:
        same = next((i for i, call in enumerate(spare) if not _call_difference(wanted, call)), None)
        if same is None:
            missing.append(wanted)
        else:
            del spare[same]
    if not missing:
        return None
    nearest = next((call for call in spare if call.name == missing[0].name), spare[0])
    return _call_difference(missing[0], nearest)


def _call_difference(expected: ToolCall, given: ToolCall) -> str | None:
    if given.name != expected.name:
        return f"called {excerpt(given.name)}, not {expected.name}"
    if not isinstance(given.arguments, dict):
        return f"the arguments of {given.name} are not a complete JSON object"
    return _difference(expected.arguments, given.arguments, given.name)


def _difference(expected: Any, given: Any, path: str) -> str | None:
    if isinstance(expected, dict) and isinstance(given, dict):
        if lacking := expected.keys() - given.keys():
            return f"{path}.{min(lacking)} is missing"
        if surplus := given.keys() - expected.keys():
            return f"{path}.{excerpt(min(surplus))} is not expected"
        parts = (_difference(expected[key], given[key], f"{path}.{key}") for key in expected)
        return next(filter(None, parts), None)
    if isinstance(expected, list) and isinstance(given, list) and len(expected) == len(given):
        parts = (_difference(item, given[i], f"{path}[{i}]") for i, item in enumerate(expected))
        return next(filter(None, parts), None)
    # Python takes True for 1; JSON does not.
    if expected == given and isinstance(expected, bool) == isinstance(given, bool):
        return None
    return f"{path} is {_shown(given)}, not {_shown(expected)}"


def _shown(value: Any) -> str:
    return excerpt(f'"{value}"' if isinstance(value, str) else as_text(value), 80)
