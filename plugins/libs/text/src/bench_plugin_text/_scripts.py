"""Where words begin and end in the world's scripts.

Patterns are kept as text and compiled on first use: their ranges take milliseconds to compile,
which a run on ASCII need not pay.
"""

from __future__ import annotations

import functools
import re
import unicodedata

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff"
_THAI_LAO_TIBETAN_BURMESE_KHMER = "\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u109f\u1780-\u17ff"
UNSPACED = f"[{_HAN}{_KANA}{_THAI_LAO_TIBETAN_BURMESE_KHMER}]"


def has_unspaced_script(text: str) -> bool:
    """Say whether the text holds a script that puts no spaces between words, such as Chinese."""
    return not text.isascii() and re.search(UNSPACED, text) is not None


def is_mark(char: str) -> bool:
    """Say whether this is an accent or vowel sign, which `\\w` wrongly leaves out of words."""
    return char >= "\u0300" and unicodedata.category(char).startswith("M")


@functools.lru_cache(maxsize=8192)
def _kind(char: str) -> str:
    if is_mark(char):
        return "m"
    if not char.isalnum():
        return " "
    return "u" if has_unspaced_script(char) else "w"


def split_words(text: str) -> list[str]:
    """Return the runs of letters and digits, in any script.

    Where a script has no spaces, each character counts as a word, with the marks that it carries.
    """
    if text.isascii():
        return re.findall("[A-Za-z0-9]+", text)
    kinds = "".join(map(_kind, text))
    return [text[word.start() : word.end()] for word in re.finditer("um*|w[wm]*", kinds)]
