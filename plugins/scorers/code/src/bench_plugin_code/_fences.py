"""Markdown fences around Python, as models write them, which is looser than CommonMark."""

from __future__ import annotations

import re
import textwrap
from typing import NamedTuple

_OPENING = re.compile(r"(?<![`~])(`{3,}|~{3,})[ \t]*([\w+#.-]*)[ \t]*$")
_ONE_LINE = re.compile(r"```(?:python )?([^`]+)```")
_PYTHON = re.compile(r"(i?py(thon)?[\d.]*)?", re.IGNORECASE)


class Block(NamedTuple):
    code: str
    closed: bool


def python_blocks(text: str) -> list[Block]:
    """Return the blocks that are marked as Python or not marked at all."""
    blocks = []
    lines = iter(text.split("\n"))
    for line in lines:
        if inline := _ONE_LINE.search(line):
            blocks.append(Block(inline[1].strip(), closed=True))
        elif opening := _OPENING.search(line):
            fence, body, closed = opening[1], [], False
            for inner in lines:
                # A fence indented further is inside a docstring.
                nested = inner.lstrip().startswith(fence) and _indent(inner) > _indent(line) + 3
                closed = inner.rstrip().endswith(fence) and not nested
                body.append(inner.rstrip().rstrip(fence[0]) if closed else inner)
                if closed:
                    break
            if _PYTHON.fullmatch(opening[2]):
                blocks.append(Block(textwrap.dedent("\n".join(body)).strip("\n"), closed))
    return blocks


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
