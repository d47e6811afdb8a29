"""Whether an answer equals a reference: by the cheapest means that can tell."""

from __future__ import annotations

import re
from typing import NamedTuple

from bench_plugin_math._notation import as_words, bare, spelling
from bench_plugin_math._numbers import Number, readings, same_number
from bench_plugin_math._workers import symbolically_equal

LONGEST_ANSWER = 2000
_CLOCK = re.compile(r"(?P<hour>[0-9]{1,2})(?::(?P<minute>[0-9]{2}))?(?P<half>[ap]m)?")
_CLOCK_DRESS = r"\\(?:text|mbox|mathrm)|\\[ ,!()]|[{}$*~ ]|(?<=[apm])\."
_IN_WORDS = re.compile(r"\\text\{[A-Za-z ():']+\}? ?(-?[0-9][0-9,./]*%?)(?: [A-Za-z ]+)?\.?\}?")
_QUALIFIED = re.compile(
    r"\b(?:not|or|than|least|most|over|under|minus|negative|root|sin|cos|log)\b", re.IGNORECASE
)


class Comparison(NamedTuple):
    equal: bool
    how: str
    timed_out: bool = False


def compare(reference: str, answer: str, *, language: str, timeout: float) -> Comparison:
    if reference == answer:
        return Comparison(True, "as written")
    if max(len(answer), len(reference)) > LONGEST_ANSWER:
        return Comparison(False, f"as text, being over {LONGEST_ANSWER:,} characters")
    if (same_time := _same_time_of_day(reference, answer)) is not None:
        return Comparison(same_time, "as times of day")
    gold, given = bare(reference), bare(answer)
    # In "1/3 ≈ 0.33" the exact form and the rounded one are both on offer.
    exact, _, rounded = (part.strip() for part in given.partition(r"\approx"))
    forms = [form for form in (exact, rounded) if form] or [given]
    for form in forms:
        comparison = _compare_bare(gold, form, language, timeout)
        if comparison.equal or comparison.timed_out:
            break
    return comparison


def _compare_bare(gold: str, given: str, language: str, timeout: float) -> Comparison:
    # A data file's own numbers follow the English custom unless they cannot.
    gold_numbers = readings(gold) or readings(gold, language)
    if gold_numbers and (given_numbers := _values(given, language)):
        equal = any(same_number(a, b) for a in gold_numbers for b in given_numbers)
        return Comparison(equal, "as numbers")
    if gold and spelling(gold) == spelling(given):
        return Comparison(True, "as written")
    if as_words(gold) or as_words(given):
        a, b = (spelling(text).strip("().").casefold() for text in (gold, given))
        return Comparison(a == b, "as words")
    equal_or_late = symbolically_equal(gold, given, timeout)
    if equal_or_late is None:
        return Comparison(False, f"no proof of equality within {timeout:g} s", timed_out=True)
    return Comparison(equal_or_late, "by math-verify")


def _values(given: str, language: str) -> list[Number]:
    """Read a number, also in `x = 5`, `2 + 3 = 5` or `\\text{He has 5}`, but not `x = 1, x = 5`."""
    if worded := _IN_WORDS.fullmatch(given):
        return [] if _QUALIFIED.search(given) else readings(worded[1], language)
    working, _, result = given.rpartition("=")
    if re.search(r"[<>;]|,(?![0-9]{3})|\\[lgn]e|\b(?:or|and)\b|!$", working):
        return []
    # Against a plain number, the letter of "26g" or "5 m" is a unit rather than a variable.
    return readings(re.sub(r"(?<=[0-9])(?: ?[gmshL]| [AJKNVW])$", "", result.strip()), language)


def _same_time_of_day(reference: str, answer: str) -> bool | None:
    """Compare "4:30 p.m." and its like, or return `None` if that is not what they are."""
    a, b = (_CLOCK.fullmatch(re.sub(_CLOCK_DRESS, "", x.lower())) for x in (reference, answer))
    if not a or not b or not (a["half"] or b["half"] or "00" in (a["minute"], b["minute"])):
        return None
    if a["half"] and b["half"] and a["half"] != b["half"]:
        return False
    return (int(a["hour"]), a["minute"] or "00") == (int(b["hour"]), b["minute"] or "00")
