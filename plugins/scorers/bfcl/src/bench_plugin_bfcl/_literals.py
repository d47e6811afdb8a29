"""Java and JavaScript values, which reach the checker as source text.

Text that is no literal of the declared type stays text, since it may be a variable's name.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

_WHOLE = r"(-?\d{1,40})"
_DECIMAL = r"(-?\d{1,40}(?:\.\d+)?(?:[eE][+-]?\d{1,2})?)"
_NUMBERS: dict[tuple[str, str], tuple[str, type, str]] = {
    ("java", "byte"): (_WHOLE, int, ""),
    ("java", "short"): (_WHOLE, int, ""),
    ("java", "integer"): (_WHOLE, int, ""),
    ("java", "long"): (_WHOLE, int, "L"),
    ("java", "float"): (_DECIMAL, float, "f"),
    ("java", "double"): (_DECIMAL, float, ""),
    ("javascript", "integer"): (_WHOLE, int, ""),
    ("javascript", "Bigint"): (_WHOLE, int, "n"),
    ("javascript", "float"): (_DECIMAL, float, ""),
}
_BOOLEANS = {"true": True, "false": False}
_PIECE = r"""(?s)"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?|[()\[\]{},;:]"""
_GENERIC = r"(?:<[\w\s,.<>?\[\]]*+)?"
_LISTS = {
    "Array": (r"new\s+[\w.]+\s*\[\]\s*\{(.*)\}",),
    "ArrayList": (
        rf"new\s+ArrayList{_GENERIC}\(\s*Arrays\.asList\((.*)\)\s*\)",
        rf"new\s+ArrayList{_GENERIC}\(()\)",
    ),
    "array": (r"\[(.*)\]", r"new\s+Array\((.*)\)"),
}
_MAX_DEPTH = 20


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for piece in re.finditer(_PIECE, text):
        if piece[0] == separator and not depth:
            parts.append(text[start : piece.start()])
            start = piece.end()
        elif len(piece[0]) == 1:
            depth += (piece[0] in "([{") - (piece[0] in ")]}")
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def read_literal(text: str, schema: Mapping[str, Any], language: str) -> Any:
    kind = str(schema.get("type"))
    if number := _NUMBERS.get((language, kind)):
        pattern, convert, suffix = number
        found = re.fullmatch(pattern + suffix, text, re.IGNORECASE)
        return convert(found[1]) if found else text
    if kind.lower() == "boolean":
        return _BOOLEANS.get(text, text)
    if kind in _LISTS:
        items = _items(text.strip(), kind)
        item_schema = schema.get("items") or {}
        return text if items is None else [_item(item, item_schema, language) for item in items]
    if kind == "HashMap":
        puts = _initialiser_calls(text.strip(), "HashMap", "put")
        pairs = [split_outside_brackets(put, ",") for put in puts or ()]
        if puts is None or any(len(pair) < 2 for pair in pairs):
            return text
        return {unquoted(key): _untyped(", ".join(value)) for key, *value in pairs}
    if kind == "dict" and text.lstrip().startswith("{"):
        return _untyped(text.strip())
    return unquoted(text) if (language, kind) == ("javascript", "String") else text


def _items(text: str, kind: str) -> list[str] | None:
    for pattern in _LISTS[kind]:
        if found := re.fullmatch(pattern, text, re.DOTALL):
            return split_outside_brackets(found[1], ",")
    return _initialiser_calls(text, kind, "add")


def _initialiser_calls(text: str, kind: str, method: str) -> list[str] | None:
    """Return the arguments of each call in `new Kind<>() {{ method(...); ... }}`."""
    made = re.fullmatch(rf"new\s+{kind}{_GENERIC}\s*+\(\)\s*+(\{{.*\}})?", text, re.DOTALL)
    if not made:
        return None
    statements = split_outside_brackets((made[1] or "").strip("{} \t\r\n"), ";")
    calls = [re.fullmatch(rf"{method}\((.*)\)", line, re.DOTALL) for line in statements]
    return [call[1] for call in calls if call]


def _item(text: str, schema: Mapping[str, Any], language: str) -> Any:
    if schema.get("type") in ("String", "char"):
        return _untyped(text) if text.startswith("[") else unquoted(text)
    if schema.get("type", "any") == "any" or text.startswith(("[", "{")):
        return _untyped(text)
    return read_literal(text, schema, language)


def _untyped(text: str, depth: int = _MAX_DEPTH) -> Any:
    brackets = text[:1] + text[-1:] if depth else ""
    if brackets == "[]":
        return [_untyped(item, depth - 1) for item in split_outside_brackets(text[1:-1], ",")]
    if brackets == "{}":
        entries = [split_outside_brackets(e, ":") for e in split_outside_brackets(text[1:-1], ",")]
        pairs = (entry for entry in entries if len(entry) > 1)
        return {unquoted(key): _untyped(":".join(value), depth - 1) for key, *value in pairs}
    if whole := re.fullmatch(_WHOLE + "[lL]?", text):
        return int(whole[1])
    if decimal := re.fullmatch(_DECIMAL + "[fF]?", text):
        return float(decimal[1])
    return _BOOLEANS.get(text, unquoted(text))


def write_literal(value: Any, schema: Mapping[str, Any], language: str) -> str:
    """Return source text that `read_literal` reads as this value."""
    kind = str(schema.get("type"))
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and language == "java":
        puts = " ".join(f"put({_source(key)}, {_source(item)});" for key, item in value.items())
        return "new HashMap<String, Object>() {{ " + puts + " }}"
    if isinstance(value, list) and language == "java":
        item_schema = schema.get("items") or {}
        items = ", ".join(
            _source(item) if isinstance(item, str) else write_literal(item, item_schema, language)
            for item in value
        )
        array = f"new Object[]{{{items}}}"
        return array if kind == "Array" else f"new ArrayList<>(Arrays.asList({items}))"
    number = _NUMBERS.get((language, kind))
    return _source(value) + (number[2] if number else "")


def _source(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
