"""Finding JSON in prose, in one pass."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

_OPENING = r"""\{\s*+["'}]"""
_OPENING_OF_RECORDS = rf"{_OPENING}|\[\s*+{_OPENING}"
# "[1]" is a footnote.
_OPENING_OF_ANY = _OPENING + r"""|\[\s*+(?!\d+\])[-\d"'{\[\]]"""
# A string that never closes takes the rest of the text, so nothing is scanned twice.
_STRING = r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?"""
_PYTHON_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_STRING_OR_CONSTANT = (
    r"""(?s)"(?:[^"\\]++|\\.)*+"?|'((?:[^'\\]++|\\.)*+)('?)|\b(?:True|False|None)\b"""
)


def read_json(text: str, *, arrays: bool = False, in_prose: bool = True) -> Any:
    """Return the object or array that a reply gives, or `None`.

    It is the whole text, or else the last code block that is one, or else the last object or
    array of objects in the prose. There, with `arrays`, any array counts.
    """
    whole = [text, *reversed(text.split("```")[1::2])] if in_prose else [text]
    for at, part in enumerate(whole):
        value = decode(re.sub(r"\A[A-Za-z]\w*", "", part) if at else part)
        if isinstance(value, (dict, list)):
            return value
    if not in_prose:
        return None
    found = list(_written(text, _OPENING_OF_ANY if arrays else _OPENING_OF_RECORDS))
    return decode(found[-1][1]) if found else None


def written_objects(text: str) -> Iterator[tuple[str, str]]:
    """Yield each outermost `{...}` after the text that leads up to it. The last may be unclosed."""
    return _written(text, _OPENING)


def _written(text: str, openings: str) -> Iterator[tuple[str, str]]:
    opening, position = re.compile(openings), 0
    while found := opening.search(text, position):
        end = _end_of_value(text, found.start())
        yield text[position : found.start()], text[found.start() : end]
        position = end


def _end_of_value(text: str, start: int) -> int:
    opens, closes = ("[", "]") if text[start] == "[" else ("{", "}")
    depth = 0
    for token in re.compile(rf"(?s)\{opens}|\{closes}|{_STRING}").finditer(text, start):
        depth += (token[0] == opens) - (token[0] == closes)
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
