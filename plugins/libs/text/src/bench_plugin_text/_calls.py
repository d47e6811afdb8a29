"""Reading tool calls, in the shapes that providers and chat templates give them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from bench.plugin import Response, ToolCall
from bench_plugin_text._objects import decode, written_objects

_NAME_KEYS = ("name", "function", "tool", "tool_name", "function_name", "action")
_ARGUMENT_KEYS = (
    "parameters",
    "arguments",
    "args",
    "params",
    "input",
    "tool_input",
    "action_input",
)
_ENVELOPE_KEYS = ("function", "function_call", "functionCall", "tool_call", "tool_calls", "calls")
_BOOKKEEPING_KEYS = frozenset({"type", "id", "call_id", "index"})
_MAX_ENVELOPES = 6

# The name stands before the arguments in Llama's and Mistral's formats, and in ReAct.
_NAME_BEFORE = (
    r"(?:<function=([\w.-]+)>|\[TOOL_CALLS\] ?([\w.-]+)(?:\[ARGS\])?"
    r"|Action: ?([\w.-]+)\s+Action Input:)\s*\Z"
)
_NAME_WITHIN = r"""["']name["']\s*:\s*["']([\w.-]+)["']"""
_ARGUMENTS_WITHIN = r"""["'](?:parameters|arguments)["']\s*:"""


def read_tool_calls(response: Response) -> list[ToolCall]:
    """Return a reply's native calls or, if it has none, those that its text spells out as JSON.

    A call that is cut off or malformed is kept, with text in place of its arguments.
    """
    if response.tool_calls:
        return [ToolCall(call.name, _arguments(call.arguments)) for call in response.tool_calls]
    calls: list[ToolCall] = []
    for lead_in, written in written_objects(response.text):
        if named := re.search(_NAME_BEFORE, lead_in[-200:]):
            calls.append(ToolCall(named[1] or named[2] or named[3], _arguments(written)))
        elif (value := decode(written)) is not None:
            calls += calls_in_json(value) or ()
        elif (name := re.search(_NAME_WITHIN, written)) and re.search(_ARGUMENTS_WITHIN, written):
            calls.append(ToolCall(name[1], written))
    return calls


def calls_in_json(value: Any) -> list[ToolCall] | None:
    """Return the calls that JSON data or JSON text describes, or `None` if it is anything else."""
    return _calls(value, _MAX_ENVELOPES)


def _calls(value: Any, depth: int) -> list[ToolCall] | None:
    if not depth:
        return None
    if isinstance(value, str):
        return _calls(decode(value), depth - 1)
    if isinstance(value, (list, tuple)):
        parts = [_calls(item, depth - 1) for item in value]
        return None if None in parts else [call for part in parts for call in part or ()]
    if not isinstance(value, Mapping):
        return None
    if call := _call(value):
        return [call]
    inner = next((value[key] for key in _ENVELOPE_KEYS if value.get(key) is not None), None)
    return _calls(inner, depth - 1)


def _call(fields: Mapping[str, Any]) -> ToolCall | None:
    name_key = next((key for key in _NAME_KEYS if isinstance(fields.get(key), str)), None)
    if name_key is None or not fields[name_key].strip():
        return None
    for key in _ARGUMENT_KEYS:
        if key in fields:
            arguments = _arguments(fields[key])
            is_definition = (
                "description" in fields
                and isinstance(arguments, dict)
                and "properties" in arguments
            )
            return None if is_definition else ToolCall(fields[name_key], arguments)
    # Without arguments it may be mere data, such as {"name": "Ada"} or {"name": "x", "size": 3}.
    name = fields[name_key]
    is_alone = fields.keys() - _BOOKKEEPING_KEYS == {name_key}
    is_identifier = " " not in name and (name[0].islower() or not name.istitle() or "_" in name)
    return ToolCall(name, {}) if is_alone and is_identifier else None


def _arguments(given: Any) -> Any:
    if not isinstance(given, str):
        return {} if given is None else given
    if given.strip() in ("", "null"):
        return {}
    decoded = decode(given)
    return decoded if isinstance(decoded, dict) else given
