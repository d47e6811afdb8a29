"""BFCL's rules for a set of calls."""

from __future__ import annotations

from collections.abc import Sequence

from bench.plugin import ToolCall
from bench_plugin_bfcl._task import Expected, Task
from bench_plugin_bfcl._values import value_fault
from bench_plugin_text import excerpt


def calls_fault(calls: Sequence[ToolCall], task: Task) -> str | None:
    """Say what is wrong, if anything is. Each expected call takes the first spare one that fits."""
    expected = task.expected or []
    if len(calls) != len(expected):
        return f"expected {len(expected)} call{'s' * (len(expected) != 1)}, got {len(calls)}"
    spare = list(calls)
    for wanted in expected:
        faults = [_call_fault(call, wanted, task) for call in spare]
        if None not in faults:
            nearest = next((i for i, call in enumerate(spare) if call.name == wanted.name), 0)
            return faults[nearest]
        del spare[faults.index(None)]
    return None


def _call_fault(call: ToolCall, wanted: Expected, task: Task) -> str | None:
    if call.name != wanted.name:
        return f"called {excerpt(call.name)}, not {wanted.name}"
    schema = task.functions[wanted.name]
    properties = schema.get("properties", {})
    needed = [name for name, accepted in wanted.accepted.items() if "" not in accepted]
    for name in (*(schema.get("required") or ()), *needed):
        if name not in call.arguments:
            return f"{call.name}: {name} is missing"
    for name, value in call.arguments.items():
        if name not in properties or name not in wanted.accepted:
            return f"{call.name}: {excerpt(name)} is not expected"
        if fault := value_fault(value, properties[name], wanted.accepted[name], task.language):
            return f"{call.name}: {name} {fault}"
    return None
