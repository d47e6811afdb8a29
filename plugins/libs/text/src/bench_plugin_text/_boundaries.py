"""Whether a stretch of folded text is whole, or a piece of a longer word or number."""

from __future__ import annotations

import re
import unicodedata

from bench_plugin_text._scripts import has_unspaced_script, is_mark

# Every rule looks only this far, so a reply full of near misses is still read in linear time.
_REACH = 8
_CURRENCY = "$€£¥₹"
_HAN_NUMERALS = frozenset("〇零一二三四五六七八九十百千万萬亿億两兩")
_HAN_MULTIPLIERS = frozenset("百千万萬亿億")
_CONTRACTIONS = frozenset({"s", "t", "d", "m", "ll", "re", "ve"})
_UNIT = r"(?:[kcmn]m|[km]?g|ml|[kmgt]b|[kmg]?hz|kwh?|mph|kph|ft|lbs?|oz|ms|min|[ap]m)\b"
# "And", "in", "to" and "the" are written as part of the next word in Arabic and Hebrew.
_PROCLITICS = r"(?:^|\W)(?:[وف]?[بلك]?(?:ال)?|[وف]?لل|ו?ש?[בלמכ]?ה?)$"


def stands_alone(text: str, start: int, end: int) -> bool:
    found = text[start:end]
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    return (not before or before[-1] == " " or _starts_here(before, found)) and (
        not after or after[0] == " " or _ends_here(found, after)
    )


def _starts_here(before: str, found: str) -> bool:
    previous, first = before[-1], found[0]
    if found.lstrip(_CURRENCY + ".")[:1].isdecimal() and _continues_a_number(before, found):
        return False
    if first in "-." and found[1:2].isdecimal():
        return not previous.isdecimal()
    if previous == "'":
        return not (found in _CONTRACTIONS and before[-2:-1].isalpha())
    if previous == "_":
        return not _one_word(before.rstrip("_")[-1:], first)
    if not _one_word(previous, first):
        return True
    return len(found) > 2 and first >= "א" and re.search(_PROCLITICS, before) is not None


def _ends_here(found: str, after: str) -> bool:
    last, following = found[-1], after[0]
    if last.isdecimal():
        if _number_goes_on(found, after):
            return False
        if following.isalpha() and re.match(_UNIT, after):
            return True
    elif last.isalpha() and following in "+#'":
        # C++, C#, A+ and can't are other words than C, A and can.
        return re.match(r"\+\+|[+#](?![a-z0-9(])|'t\b", after) is None
    if following == "_":
        return not _one_word(last, after.lstrip("_")[:1])
    # Korean particles are written as part of the word before.
    return not is_mark(following) and (_is_hangul(following) or not _one_word(last, following))


def _continues_a_number(before: str, found: str) -> bool:
    unpriced = before.rstrip(_CURRENCY)
    if unpriced.endswith("-"):
        # After a letter or digit it is a hyphen ("3-5", "F-16"); otherwise it is a minus sign.
        earlier = unpriced[-2:-1]
        return not (earlier in ("-", "%") or _one_word(earlier, "0"))
    previous, earlier = before[-1], before[-2:-1]
    if not found[0].isdecimal():
        return False
    if previous == ".":
        return not (earlier.isalpha() or earlier == ".")
    if previous in "/:":
        return earlier.isdecimal() and not _is_year(found[:4])
    return previous == "^" or (previous == "," and earlier.isdecimal())


def _number_goes_on(found: str, after: str) -> bool:
    if after[0] in _HAN_MULTIPLIERS:
        return not after.startswith(("千米", "千克", "千瓦"))
    if after[0] not in ".,/:^" or not after[1:2].isdecimal():
        return False
    if after[0] == "/" and _is_year(found[-4:]):
        return False
    # "36.00" is 36 and "9:00" is 9, but "1.000" may be a thousand.
    return re.match(r"[.,:]00?(?![.,:]?\d)", after) is None


def _is_year(digits: str) -> bool:
    return len(digits) == 4 and digits.isdecimal()


def _one_word(left: str, right: str) -> bool:
    """Say whether two neighbouring characters can only belong to the same word."""
    if not ((left.isalnum() or is_mark(left)) and (right.isalnum() or is_mark(right))):
        return False
    if left.isascii() and right.isascii():
        return True
    if has_unspaced_script(left + right):
        both_numerals = left in _HAN_NUMERALS and right in _HAN_NUMERALS
        return both_numerals or (_is_katakana(left) and _is_katakana(right))
    if left.isalpha() and right.isalpha():
        return _script(left) == _script(right)
    return _is_hangul(left) == _is_hangul(right)


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _is_hangul(char: str) -> bool:
    return "가" <= char <= "힣"


def _is_katakana(char: str) -> bool:
    return "ァ" <= char <= "ー"
