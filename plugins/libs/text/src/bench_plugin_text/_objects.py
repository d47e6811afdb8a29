"""Finding JSON objects in prose, in one pass."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

_OPENING = r"""\{\s*+["'}]"""
# A string that never closes takes the rest of the text, so nothing is scanned twice.
_BRACE_OR_STRING = r"""(?s)[{}]|"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?"""
_PYTHON_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_STRING_OR_CONSTANT = (
    r"""(?s)"(?:[^"\\]++|\\.)*+"?|'((?:[^'\\]++|\\.)*+)('?)|\b(?:True|False|None)\b"""
)


def written_objects(text: str) -> Iterator[tuple[str, str]]:
    """Yield each outermost `{...}` after the text that leads up to it. The last may be unclosed."""
    opening, position = re.compile(_OPENING), 0
    while found := opening.search(text, position):
        end = _end_of_object(text, found.start())
        yield text[position : found.start()], text[found.start() : end]
        position = end


def _end_of_object(text: str, start: int) -> int:
    depth = 0
    for token in re.compile(_BRACE_OR_STRING).finditer(text, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth:
            return token.end()
    return len(text)


def decode(text: str) -> Any:
    """Return the value of JSON text, or of JSON as Python prints it; `None` if it is neither."""
    try:
        try:
            return json.loads(text, strict=False, parse_constant=str)
        except ValueError:
            return json.loads(re.sub(_STRING_OR_CONSTANT, _as_json, text), parse_constant=str)
    except (ValueError, RecursionError):
        return None


def _as_json(token: re.Match[str]) -> str:
    if not token[2]:
        return _PYTHON_CONSTANTS.get(token[0], token[0])
    requoted = {'"': '\\"', "\\'": "'"}
    return '"' + re.sub(r'\\.|"', lambda part: requoted.get(part[0], part[0]), token[1]) + '"'
