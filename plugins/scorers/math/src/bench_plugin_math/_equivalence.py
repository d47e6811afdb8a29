"""Whether an answer equals a reference: by the cheapest means that can tell."""

from __future__ import annotations

import re
from typing import NamedTuple

from bench_plugin_math._notation import as_words, bare, spelling
from bench_plugin_math._numbers import Number, readings, same_number
from bench_plugin_math._workers import symbolically_equal

LONGEST_ANSWER = 2000


class Comparison(NamedTuple):
    equal: bool
    how: str
    timed_out: bool = False


def compare(reference: str, answer: str, *, language: str, timeout: float) -> Comparison:
    if reference == answer:
        return Comparison(True, "as written")
    if max(len(answer), len(reference)) > LONGEST_ANSWER:
        return Comparison(False, f"as text, being over {LONGEST_ANSWER:,} characters")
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
    gold_numbers = (readings(gold) or readings(gold, language))[:1]
    if gold_numbers and re.fullmatch(r"[-0-9., ]+ [a-z]+", gold):
        gold_numbers = readings(gold)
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
    """Read a number, also as the end of `x = 5` or `2 + 3 = 5`, but not of `x = 1, x = 5`."""
    working, _, result = given.rpartition("=")
    if re.search(r"[<>;]|,(?![0-9]{3})|\\[lgn]e|\b(?:or|and)\b|!$", working):
        return []
    return readings(result.strip(), language)
