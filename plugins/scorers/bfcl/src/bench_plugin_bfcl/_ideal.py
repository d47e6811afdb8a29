"""Building a right reply from the accepted values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bench.plugin import ToolCall
from bench_plugin_bfcl._literals import write_literal
from bench_plugin_bfcl._matching import calls_fault
from bench_plugin_bfcl._task import Expected, Task
from bench_plugin_bfcl._values import value_fault


def right_calls(task: Task) -> list[ToolCall] | None:
    """Return calls that pass, or `None` where the reference contradicts its own schema."""
    if task.any_call:
        return [ToolCall(name, {}) for name in task.functions][:1] or None
    if task.expected is None:
        return None
    calls = [ToolCall(wanted.name, _arguments(wanted, task)) for wanted in task.expected]
    return None if calls_fault(calls, task) else calls


def _arguments(wanted: Expected, task: Task) -> dict[str, Any]:
    function = task.functions[wanted.name]
    arguments = {}
    for name, accepted in wanted.accepted.items():
        if "" in accepted and name not in (function.get("required") or ()):
            continue
        schema: Mapping[str, Any] = function.get("properties", {}).get(name, {})
        values = [*map(_one_choice, accepted), *accepted]
        if task.language != "python":
            values = [write_literal(value, schema, task.language) for value in values]
        passing = (v for v in values if not value_fault(v, schema, accepted, task.language))
        arguments[name] = next(passing, None)
    return arguments


def _one_choice(option: Any) -> Any:
    """Pick a value for each key of an object, whose keys list accepted values in their turn."""
    if isinstance(option, list):
        return list(map(_one_choice, option))
    if not isinstance(option, dict):
        return option
    choices = {
        key: listed if isinstance(listed, list) else [listed] for key, listed in option.items()
    }
    return {key: listed[0] for key, listed in choices.items() if listed and "" not in listed}
