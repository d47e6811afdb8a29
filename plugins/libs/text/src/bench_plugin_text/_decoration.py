"""Taking a short answer out of its wrapping."""

from __future__ import annotations

import re

_CLOSERS = {
    **{mark: mark for mark in "*_`\"'＂"},
    "“": "”“",
    "”": "”",
    "„": "“”",
    "‘": "’",
    "’": "’",
    "‚": "‘’",
    "«": "»",
    "»": "«",
    "‹": "›",
    "「": "」",
    "『": "』",
}
_END_PUNCTUATION = frozenset(".,;:!?…。．｡，、；：！？؟،؛۔।॥։።။។")
_INVISIBLE = frozenset("\u200b\u200e\u200f\u2060\ufeff")
_FENCE = r"(?s)(```|~~~)(?:[\w+-]*[ \t]*\r?\n)?(.*)\1"
# A heading, quotation or bullet. Before a number the sign is part of the answer: "> 50", "- 3".
_LINE_MARKER = r"(?:#{1,6}|[>*+•-])[ \t]+(?=[^\W\d]|[*`\"'“])"


def strip_decoration(text: str) -> str:
    """Remove wrapping quotes and markdown, end punctuation and outer spaces. Case stays.

    Symbols that may be part of an answer stay (`C++`, `-5`, `_id`), and so does an answer that is
    nothing but punctuation.
    """
    text = text.strip()
    if not text or (text[0].isalnum() and text[-1].isalnum()):
        return text
    if fenced := re.fullmatch(_FENCE, text):
        text = fenced[2].strip() or fenced[0].strip(fenced[1]).strip()
    if marker := re.match(_LINE_MARKER, text):
        text = text[marker.end() :]
    start, end = 0, len(text)
    while end - start > 1:
        first, last = text[start], text[end - 1]
        if first.isspace() or first in _INVISIBLE or first in "¿¡":
            start += 1
        elif last.isspace() or last in _INVISIBLE:
            end -= 1
        elif last in _CLOSERS.get(first, "") and end - start > 2:
            start, end = start + 1, end - 1
        elif last in _END_PUNCTUATION:
            end -= 1
        else:
            break
    bare = text[start:end]
    if end - start == 1 and not bare.isalnum():
        # "??" and "***" are answers in themselves, and differ from "?" and "*".
        return text if not text.strip(bare) else bare
    return bare
