"""Keeping users' text from becoming markup.

Backslashes are not enough: GitHub and GitLab find mentions, links and emoji after they have read
the Markdown, everywhere but in code. So whatever is not plainly a word goes in a code span.
"""

from __future__ import annotations

import itertools
import re
from typing import Any

from bench.cli import printable
from bench.results import one_line

_TOKEN = re.compile(r"`[^`]+`[.,;:]?(?!\S)|\S+")
_QUOTED = re.compile(r"(?:`([^`]+)`|(.+?))([.,;:]?)")
# Seven hexadecimal digits could be linked as a commit.
_PLAIN = re.compile(
    r"(?!.*[0-9a-fA-F]{7})(?:→|[('\"]?"
    r"(?:[A-Za-z]+(?:['-][A-Za-z]+)*|[+-]?[0-9]+(?:[.,][0-9]+)*%?)[)'\"]?[.,;:?]?)"
)


def code(value: Any, most: int = 80) -> str:
    """Return the value on one line, as a code span that is safe in a table too."""
    # Parsers disagree about an escaped bar in a table, so it gives way to a broken one.
    text = printable(one_line(value, most)).replace("|", "¦") or "(empty)"
    # The shortest that the text lacks, since GitHub takes none of over 80 as a fence.
    taken = {len(run) for run in re.findall("`+", text)}
    fence = "`" * next(length for length in itertools.count(1) if length not in taken)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def prose(text: str, most: int = 400) -> str:
    """Return a sentence that may quote users' text. It must not open a line."""
    parts = []
    for plain, tokens in itertools.groupby(
        _TOKEN.findall(one_line(text, most)), lambda token: bool(_PLAIN.fullmatch(token))
    ):
        words = " ".join(tokens)
        if not plain and (found := _QUOTED.fullmatch(words)):
            words = code(found[1] or found[2], most) + found[3]
        parts.append(words)
    return " ".join(parts)
