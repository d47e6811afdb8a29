"""Finding LaTeX boxes in one pass."""

from __future__ import annotations

import re
from typing import NamedTuple

# A backslash that went unescaped through JSON turns `\boxed` into a backspace and "oxed".
_BOXED = r"(?:\\b|\x08)oxed"
_FBOX = r"\\(?:fbox|framebox)"


class Box(NamedTuple):
    start: int
    end: int
    content: str


def boxes(text: str) -> list[Box]:
    """Return the closed boxes that hold something, in order; of nested ones, the innermost."""
    return _boxes(text, _BOXED, "oxed") or _boxes(text, _FBOX, "box")


def _boxes(text: str, command: str, telltale: str) -> list[Box]:
    if telltale not in text:
        return []
    found: list[Box] = []
    unclosed: list[re.Match[str]] = []
    last_box_start = -1
    tokens = (
        rf"(?P<box>{command} {{0,3}}\{{)|{command} (?P<bare>[^\s${{}}]{{1,40}})|\\[\\{{}}]|[{{}}]"
    )
    for token in re.finditer(tokens, text):
        if token["bare"]:
            found.append(Box(token.start(), token.end(), token["bare"].rstrip(".,")))
        elif token["box"] or token[0] == "{":
            unclosed.append(token)
        elif token[0] == "}" and unclosed and (opening := unclosed.pop())["box"]:
            if last_box_start > opening.start():
                continue
            last_box_start = opening.start()
            if content := text[opening.end() : token.start()].strip():
                found.append(Box(opening.start(), token.end(), content))
    return found
