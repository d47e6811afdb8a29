"""Choosing how BLEU splits the target language into words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, TypeAlias

from bench_plugin_text import has_unspaced_script, split_words

Tokenizer: TypeAlias = Literal["auto", "13a", "zh", "char", "intl", "none"]


def tokenizer_for(reference: str) -> Tokenizer:
    if not has_unspaced_script(reference):
        return "13a"
    words = split_words(reference)
    unspaced = list(filter(has_unspaced_script, words))
    if 3 * len(unspaced) < len(words):
        return "13a"
    # "zh" splits only Chinese characters, and would leave kana and Thai in long runs.
    return "char" if re.search("[\u0e00-\u17ff\u3041-\u30ff]", "".join(unspaced)) else "zh"


def common_tokenizer(references: Iterable[str]) -> Tokenizer:
    """Return the one that suits most references, or `auto` for a mix of languages."""
    votes = Counter(map(tokenizer_for, references))
    return next((name for name, count in votes.items() if count >= 0.8 * votes.total()), "auto")
