"""SQuAD's way to compare a short answer with a reference."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

_ASCII_PUNCTUATION = rb"""!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"""
_ARTICLE = re.compile(r"\b(?:an?|the)\b")


class Overlap(NamedTuple):
    precision: float
    recall: float
    f1: float


def squad_normalise(text: str) -> str:
    """Lower the case, and drop ASCII punctuation, English articles and extra spaces."""
    # Deleting from bytes is several times quicker than str.translate.
    encoded = text.lower().encode("utf-8", "surrogatepass")
    bare = encoded.translate(None, _ASCII_PUNCTUATION).decode("utf-8", "surrogatepass")
    return " ".join(_ARTICLE.sub(" ", bare).split())


def token_overlap(
    answer_tokens: Sequence[Hashable], reference_tokens: Sequence[Hashable]
) -> Overlap:
    """Compare two bags of tokens. All three figures are 0 if none is shared, or there are none."""
    unmatched: dict[Hashable, int] = {}
    for token in reference_tokens:
        unmatched[token] = unmatched.get(token, 0) + 1
    shared = 0
    for token in answer_tokens:
        if unmatched.get(token):
            unmatched[token] -= 1
            shared += 1
    if not shared:
        return Overlap(0.0, 0.0, 0.0)
    precision, recall = shared / len(answer_tokens), shared / len(reference_tokens)
    return Overlap(precision, recall, 2 * precision * recall / (precision + recall))
