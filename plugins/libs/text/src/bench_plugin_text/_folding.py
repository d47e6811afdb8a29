"""Removing the differences between two spellings that a reader would not count."""

from __future__ import annotations

import re
import unicodedata

from bench_plugin_text._scripts import UNSPACED

_INVISIBLE = "\u00ad\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufe0e\ufe0f\ufeff"
_BEFORE_NFKC = str.maketrans(
    {
        **dict.fromkeys(_INVISIBLE, ""),
        **dict.fromkeys("‘’‛ʼ´", "'"),
        **dict.fromkeys("“”„‟", '"'),
        **dict.fromkeys("‐‑‒–−", "-"),
        # NFKC would glue these to the word or number before them.
        **{sign: f" {sign}" for sign in "™℠¼½¾⅓⅔⅛⅜⅝⅞"},
    }
)
_AFTER_NFKC = str.maketrans({"⁄": "/", "ı": "i", "٫": ".", "٬": ","})
# Hebrew and Arabic vowel points and Russian stress marks may be written or not. Folding a
# Turkish İ leaves a dot behind.
_OPTIONAL_MARKS = (
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u0652\u0670]"
    "|(?<=[\u0430-\u044f])\u0301|(?<=i)\u0307"
)
_SPACE_IN_UNSPACED_TEXT = f" (?:(?={UNSPACED})|(?<={UNSPACED} ))"


def fold(text: str) -> str:
    """Return the text with case, spacing, width, and the style of quotes and digits evened out.

    Accents and symbols stay, because they tell words apart.
    """
    if text.isascii():
        return " ".join(text.lower().split())
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text.translate(_BEFORE_NFKC))
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    text = re.sub(_OPTIONAL_MARKS, "", text).translate(_AFTER_NFKC).replace("−", "-")
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    text = " ".join(text.split())
    return text if text.isascii() else re.sub(_SPACE_IN_UNSPACED_TEXT, "", text)
