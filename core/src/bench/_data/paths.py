"""Dotted paths into rows and JSON replies."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

MISSING: Any = object()


def lookup(data: Any, path: str) -> Any:
    """Follow `a.b.0` or `a.b[0]`; a key that itself holds dots wins. Return `MISSING` if absent."""
    if isinstance(data, Mapping) and path in data:
        return data[path]
    first, dot, rest = re.sub(r"\[(-?\d+)\]", r".\1", path).lstrip(".").partition(".")
    if isinstance(data, Mapping):
        found = data.get(first, MISSING)
    elif isinstance(data, (list, tuple)) and re.fullmatch(r"-?\d+", first):
        found = data[int(first)] if -len(data) <= int(first) < len(data) else MISSING
    else:
        return MISSING
    return lookup(found, rest) if dot else found


def find_in_reply(text: str, path: str) -> Any:
    """Follow a path in the last JSON value of a reply that has it, fenced or not."""
    decoder, found, start = json.JSONDecoder(parse_float=str), MISSING, 0
    opening = re.compile(r'\{\s*"|\[')
    # Bounded, since each failed try on a long, broken reply may read to its end.
    for _ in range(200):
        if not (match := opening.search(text, start)):
            break
        try:
            value, start = decoder.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            start = match.start() + 1
            continue
        if (inner := lookup(value, path.removeprefix("$"))) is not MISSING:
            found = json.loads(text[match.start() : start])
            whole = lookup(found, path.removeprefix("$"))
            # A number on its own keeps its spelling: 1.10 is not 1.1 to a text scorer.
            found = inner if isinstance(whole, float) else whole
    return found
