"""JSON Schema from the function descriptions of BFCL and xLAM, which only resemble it."""

from __future__ import annotations

import json
import re
from typing import Any

from bench_plugin_hub.benchmark import Record

_JSON_TYPES = {
    "str": "string",
    "string": "string",
    "int": "integer",
    "integer": "integer",
    "float": "number",
    "number": "number",
    "bool": "boolean",
    "boolean": "boolean",
    "list": "array",
    "array": "array",
    "tuple": "array",
    "set": "array",
    "dict": "object",
    "object": "object",
}
_LANGUAGES = {"java": "Java", "javascript": "JavaScript"}


def _python_schema(schema: Record) -> dict[str, Any]:
    # BFCL's checker wants text where the type is `any`.
    kind = _JSON_TYPES.get(schema.get("type", ""), "string")
    converted = {**{key: value for key, value in schema.items() if key != "optional"}, "type": kind}
    if "properties" in schema:
        converted["properties"] = {k: _python_schema(v) for k, v in schema["properties"].items()}
    if "items" in schema:
        converted["items"] = _python_schema(schema["items"])
    elif kind == "array":
        converted["items"] = {}  # Providers refuse an array without.
    if kind != "string" and any(isinstance(value, str) for value in schema.get("enum", ())):
        # No value could meet both the type and the list, which strict servers enforce.
        listed = json.dumps(converted.pop("enum"), ensure_ascii=False)
        converted["description"] = f"{schema.get('description', '')} Values: {listed}".strip()
    return converted


def _source_text_schema(schema: Record, language: str) -> dict[str, Any]:
    """Java and JavaScript arguments are checked as source text, so all are strings."""
    kind = schema.get("type") or "any"
    hint = f"Give the {_LANGUAGES[language]} source text of a value of type {kind}."
    if "items" in schema:
        hint += f" Its elements are of type {schema['items'].get('type')}."
    if "properties" in schema:
        hint += f" Its entries: {json.dumps(schema['properties'], ensure_ascii=False)}"
    default = {"default": schema["default"]} if "default" in schema else {}
    return {"type": "string", "description": f"{schema.get('description', '')} {hint}", **default}


def bfcl_tool(function: Record, language: str) -> dict[str, Any]:
    parameters = _python_schema({**function["parameters"], "type": "dict"})
    if language in _LANGUAGES:
        declared = function["parameters"]["properties"].items()
        parameters["properties"] = {k: _source_text_schema(v, language) for k, v in declared}
    return {**function, "parameters": parameters}


def _annotation_schema(annotation: str) -> dict[str, Any]:
    """Read a type such as `List[int], optional`. What JSON has no one type for is left open."""
    head, inner = re.findall(r"\s*(\w*)(?:\[(.*))?", annotation)[0]
    if head == "Optional":
        return _annotation_schema(inner)
    kind = _JSON_TYPES.get(head.lower())
    if kind == "array":
        members = {word.strip() for word in inner.partition("]")[0].split(",")} - {"..."}
        is_mixed = head.lower() == "tuple" and len(members) > 1
        return {"type": kind, "items": {} if is_mixed else _annotation_schema(inner)}
    return {"type": kind} if kind else {}


def xlam_tool(tool: Record) -> dict[str, Any]:
    properties, required = {}, []
    for name, parameter in tool["parameters"].items():
        properties[name] = {key: value for key, value in parameter.items() if key != "type"}
        properties[name] |= _annotation_schema(parameter["type"])
        # The key `default` proves nothing: it often holds an example of a required value.
        if not re.search("optional|default", parameter["type"], re.IGNORECASE):
            required.append(name)
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"name": tool["name"], "description": tool["description"], "parameters": parameters}
