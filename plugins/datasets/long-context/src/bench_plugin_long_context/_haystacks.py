"""Cutting a haystack of a given length from a book, with a needle at a given depth."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

from bench.plugin import BenchError

TokenStarts: TypeAlias = Callable[[str], Sequence[int]]
"""Returns where in a text each of its tokens starts."""

_CHARACTERS_PER_TOKEN = 4


def token_starts(tokenizer: str | None) -> TokenStarts:
    if tokenizer is None:
        return lambda text: range(0, len(text), _CHARACTERS_PER_TOKEN)
    from tokenizers import Tokenizer

    path = Path(tokenizer).expanduser()
    file = path / "tokenizer.json" if path.is_dir() else path
    try:
        on_disk = path.exists() or path.suffix == ".json"
        loaded = Tokenizer.from_file(str(file)) if on_disk else Tokenizer.from_pretrained(tokenizer)
    except Exception as error:  # The library raises nothing narrower.
        raise BenchError(
            f"cannot load the tokenizer {tokenizer!r}: {error}",
            remedy="Give a model's name on the Hub, its folder, or its tokenizer.json.",
        ) from error
    loaded.no_truncation()
    loaded.no_padding()
    return lambda text: [at for at, _ in loaded.encode(text, add_special_tokens=False).offsets]


class Book:
    def __init__(self, name: str, text: str, starts_of: TokenStarts) -> None:
        self._name, self._text = name, text
        self._starts = starts_of(text)
        self._line_ends = [0, *(found.start() for found in re.finditer("\n", text))]

    def _offset(self, token: int) -> int:
        return self._starts[token] if token < len(self._starts) else len(self._text)

    def haystack(
        self, length: int, needle: str, depth: float, distractor: tuple[str, float] | None = None
    ) -> str:
        """Return `length` tokens of the book, and the needle after `depth` (0 to 1) of them.

        The needle ends the first line that reaches that depth, and the window slides so that the
        depth is exact. The distractor ends the line nearest to its own depth.
        """
        before = round(length * depth)
        line = bisect_left(self._line_ends, self._offset(before))
        spot = self._line_ends[line] if line < len(self._line_ends) else len(self._text)
        first = bisect_left(self._starts, spot) - before
        if first < 0 or first + length > len(self._starts):
            raise BenchError(
                f"it has {len(self._starts):,} tokens, too few for a haystack of {length:,}.",
                where=self._name,
                remedy="Choose a shorter length.",
            )
        start, end = min(spot, self._offset(first)), self._offset(first + length)
        insertions = [(spot, needle)]
        if distractor:
            target = self._offset(first + round(length * distractor[1]))
            others = [at for at in self._line_ends if start < at < end and at != spot]
            nearest = min(others, key=lambda at: abs(at - target), default=end)
            insertions.append((nearest, distractor[0]))
        pieces = []
        for at, sentence in sorted(insertions):
            pieces += [self._text[start:at], f" {sentence}\n"]
            start = at + self._text.startswith("\n", at)
        return "".join([*pieces, self._text[start:end]])
